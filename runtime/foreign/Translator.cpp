// Where the flags may be needed, tests are made of PEXT, NOT, LEA and JRCXZ, which keep them.
#include "foreign/Translator.h"

#include "platform/Image.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace specc {
namespace {

enum Register : uint8_t { Rcx = 1, Rdx = 2, Rbx = 3, Rsi = 6, Rdi = 7, R11 = 11 };
enum Opcode : uint8_t { And = 0x23, Store = 0x89, Load = 0x8b, LoadAddress = 0x8d };

/// The prefix for the GS segment.
constexpr uint8_t InShadow = 0x65;

uint8_t rexFor(unsigned Register, unsigned Extension = 0) {
  return 0x48 | Register / 8 << 2 | Extension;
}

constexpr size_t ZoneSize = 64 * MiB;
static_assert(layout::TaskStack.size() == ZoneSize && layout::Translations.size() == ZoneSize);

constexpr Address ColdCode = layout::Translations.Begin + ZoneSize / 2;

/// Functions are aligned, so the lowest bits of their addresses say little.
constexpr size_t BucketSpacing = 4;

/// A check keeps a register just below the red zone, where no handler comes: they have another
/// stack.
constexpr int32_t SpillOffset = -136;
constexpr int32_t BelowSpill = 144;

Address endOf(const x86::Instruction &Step) {
  return addressOf(Step.Bytes.data()) + Step.Bytes.size();
}
Address targetOf(const x86::Instruction &Step) { return endOf(Step) + Step.Distance; }

std::optional<x86::Instruction> decodeAt(Address At) {
  return x86::decode({pointerTo<uint8_t>(At), image().Translatable.around(At).End - At});
}

/// Whether the flags are surely set again before they are read. The ABI lets a callee change them,
/// but assembly may pass them to a helper of its own.
bool areFlagsDead(std::optional<x86::Instruction> Step) {
  using x86::Flow;
  constexpr unsigned MostSteps = 32;
  bool HasCalled = false;
  for (unsigned Taken = 0; Step && Taken < MostSteps; ++Taken) {
    if (Step->Does != x86::Flags::Keeps)
      return Step->Does == x86::Flags::Sets;
    if (Step->Goes == Flow::Return || Step->Goes == Flow::IndirectJump)
      return HasCalled;
    if (Step->Goes == Flow::IndirectCall)
      return true;
    HasCalled |= Step->Goes == Flow::Call;
    Step = decodeAt(Step->Goes == Flow::Next || Step->Goes >= Flow::Copy ? endOf(*Step)
                                                                         : targetOf(*Step));
  }
  return false;
}

bool needsCheck(const x86::Instruction &Step) {
  bool ReadsConstant = Step.isRelative() && Step.Uses == x86::Use::Read &&
                       (image().Constants.contains(targetOf(Step), Step.Size) ||
                        image().LibraryConstants.contains(targetOf(Step), Step.Size));
  return Step.Uses != x86::Use::None && !Step.isOnStack() && !ReadsConstant;
}

void link(uint8_t *End, const void *Target) {
  auto Distance = int32_t(addressOf(Target) - addressOf(End));
  std::memcpy(End - sizeof Distance, &Distance, sizeof Distance);
}

} // namespace

void Translator::emit(std::span<const uint8_t> Bytes) { Next = std::ranges::copy(Bytes, Next).out; }

template <typename Number> void Translator::emitNumber(Number Value) {
  emit(std::bit_cast<std::array<uint8_t, sizeof Value>>(Value));
}

void Translator::emitRelative(std::initializer_list<uint8_t> Bytes, const void *Target) {
  emit(Bytes);
  emitNumber(int32_t(addressOf(Target) - addressOf(Next) - sizeof(int32_t)));
}

void Translator::emitConstant(unsigned Register, uint64_t Value) {
  emit({rexFor(0, Register / 8), uint8_t(0xb8 + Register % 8)});
  emitNumber(Value);
}

void Translator::emitMove(uint8_t Opcode, unsigned Register, const uint64_t &Variable) {
  emitRelative({rexFor(Register), Opcode, uint8_t(Register % 8 << 3 | 5)}, &Variable);
}

void Translator::emitExtract(const uint64_t &Mask) {
  emitRelative({0xc4, 0xe2, 0xf2, 0xf5, 0x0d}, &Mask); // pext Mask, %rcx, %rcx
}

void Translator::emitRequest(Request Asked) {
  emit({0x48, 0x8d, 0xa4, 0x24}); // lea -BelowSpill(%rsp), %rsp
  emitNumber(-BelowSpill);
  emit({0x68}); // push
  emitNumber(Asked);
  emitRelative({0xff, 0x15}, &Shared->Server); // call
  emit({0x48, 0x8d, 0xa4, 0x24});
  emitNumber(BelowSpill + 8);
}

template <typename Emitter> void Translator::unlessZero(Emitter Emit) {
  emit({0xe3, 0}); // jrcxz
  uint8_t *From = Next;
  Emit();
  From[-1] = Next - From;
}

Translator::Translator(Address Server)
    : Shared(pointerTo<Variables>(layout::Translations.Begin)),
      Next(pointerTo<uint8_t>(alignUp(addressOf(Shared + 1), PageSize))),
      Cold(pointerTo<uint8_t>(ColdCode)) {
  Shared->Server = Server;
  Shared->Fold = layout::ShadowSize - 1;
  Shared->Bucket = (Buckets - 1) * BucketSpacing;
  Shared->Zone = ~(ZoneSize - 1);
  for (size_t Size = 1; Size <= 8; ++Size) {
    Shared->Permission[0][Size] = Shared->Permission[0][Size - 1] << 8 | SPECC_MAY_READ;
    Shared->Permission[1][Size] = Shared->Permission[1][Size - 1] << 8 | SPECC_MAY_WRITE;
  }

  Miss = Next;
  Shared->Landings.fill(addressOf(Miss));
  emitRequest({Request::Resolve});
  emitRelative({0xff, 0x25}, &Shared->Resolved); // jmp

  // The callee must find its arguments on the stack, and return into translated code.
  Entry = addressOf(Next);
  emitRelative({0x8f, 0x05}, &Shared->Caller); // pop
  emitMove(Store, Rcx, Shared->SavedRcx);
  emitMove(Load, Rcx, Shared->Wanted);
  emitDispatch(true);
  emitRelative({0xff, 0x35}, &Shared->Caller); // push
  emit({0xc3});
}

Address Translator::entryFor(Address Function) {
  Shared->Wanted = Function;
  return Entry;
}

/// Goes to the copy of the code at RCX, whose own value has been saved.
void Translator::emitDispatch(bool Calls) {
  emitMove(Store, Rdx, Shared->SavedRdx);
  emitMove(Store, Rcx, Shared->Wanted);
  emitExtract(Shared->Bucket);
  emitMove(LoadAddress, Rdx, Shared->Landings[0]);
  emit({0xff, uint8_t(Calls ? 0x14 : 0x24), 0xca}); // call or jmp *(%rdx,%rcx,8)
}

void Translator::resolve(Address Replacement) {
  Address &Landing = Copies[~wanted()]; // No code lies at the complement of an address.
  if (Landing == 0) {
    Landing = addressOf(Next);
    emitMove(Load, Rcx, Shared->Wanted);
    emitConstant(Rdx, -wanted());
    emit({0x48, 0x8d, 0x0c, 0x11}); // lea (%rcx,%rdx), %rcx
    unlessZero([&] { emitRelative({0xe9}, Miss); });
    emitMove(Load, Rcx, Shared->SavedRcx);
    emitMove(Load, Rdx, Shared->SavedRdx);
    if (layout::Translations.contains(Replacement)) {
      emitRelative({0xe9}, pointerTo(Replacement));
    } else {
      emit({0xff, 0x25, 0, 0, 0, 0}); // jmp through the next word
      emitNumber(Replacement);
    }
  }
  Shared->Resolved = Shared->Landings[wanted() / BucketSpacing % Buckets] = Landing;
  if (layout::Translations.contains(Replacement))
    for (auto [Each, Last] = Callers.equal_range(wanted()); Each != Last;
         Each = Callers.erase(Each))
      link(Each->second, pointerTo(Replacement));
}

/// Puts the operand or its address in the register.
void Translator::emitOperand(uint8_t Opcode, unsigned Register, const x86::Instruction &Step) {
  if (!Step.isRelative()) {
    emit({rexFor(Register, Step.Extension), Opcode,
          uint8_t((Step.Operand[0] & 0xc7) | Register % 8 << 3)});
    return emit(Step.Operand.subspan(1));
  }
  emitConstant(Register, targetOf(Step));
  if (Opcode == Load)
    emitLoadThrough(Register, 0);
}

void Translator::emitLoadThrough(unsigned Register, uint8_t Offset) {
  emit({rexFor(Register, Register / 8), Load, uint8_t(0x44 | Register % 8 << 3),
        uint8_t(0x20 | Register % 8), Offset});
}

void Translator::emitSpill(uint8_t Opcode, unsigned Register) {
  emit({rexFor(Register), Opcode, uint8_t(0x84 | Register % 8 << 3), 0x24});
  emitNumber(SpillOffset);
}

void Translator::emitAccessRequest(const x86::Instruction &Step) {
  emitSpill(Store, Rcx);
  emitOperand(LoadAddress, Rcx, Step);
  emitRequest({Request::Access, Step.Uses, Step.Size});
  emitSpill(Load, Rcx);
}

const uint64_t &Translator::permissionFor(const x86::Instruction &Step, unsigned Offset) const {
  return Shared->Permission[Step.Uses == x86::Use::Read ? 0 : 1][std::min(Step.Size - Offset, 8U)];
}

/// As compiled code tests: by the summary of an aligned word, or else byte by byte.
bool Translator::emitLowTests(const x86::Instruction &Step) {
  constexpr int32_t FarthestDisplacement = 1 << 30;
  uint8_t ModRm = Step.Operand[0];
  size_t Head = (ModRm & 7) == 4 ? 2 : 1;
  std::span<const uint8_t> Tail = Step.Operand.subspan(Head);
  int32_t Displacement = Tail.size() == 1 ? std::bit_cast<int8_t>(Tail[0]) + 0 : 0;
  if (Tail.size() == sizeof Displacement)
    std::memcpy(&Displacement, Tail.data(), sizeof Displacement);
  bool FromStack = Head == 2 && (Step.Operand[1] & 7) == 4 && (Step.Extension & 1) == 0;
  if (Step.isRelative() || FromStack || !std::has_single_bit(Step.Size) ||
      Displacement > FarthestDisplacement)
    return false;

  bool Reads = Step.Uses == x86::Use::Read;
  unsigned Unit = Step.Size < 4 ? 1 : std::min<unsigned>(Step.Size, 8);
  uint8_t Needed = Unit == 8   ? (Reads ? SPECC_MAY_READ_8 : SPECC_MAY_WRITE_8)
                   : Unit == 4 ? (Reads ? SPECC_MAY_READ_4 : SPECC_MAY_WRITE_4)
                               : uint8_t(Reads ? SPECC_MAY_READ : SPECC_MAY_WRITE);
  // Without a base, the displacement has four bytes as it is.
  uint8_t Mode = ModRm < 0x40 && Tail.size() == sizeof Displacement ? 0 : 0x80;
  for (unsigned Offset = 0; Offset < Step.Size; Offset += Unit) {
    Fallbacks[addressOf(Next)] = Cold;
    emit({InShadow, uint8_t(0x40 | Step.Extension), uint8_t(Unit == 8 ? 0x80 : 0xf6),
          uint8_t(Mode | (Unit == 8 ? 7 << 3 : 0) | (ModRm & 7))}); // cmpb or testb
    emit(Step.Operand.subspan(1, Head - 1));
    emitNumber(int32_t(Displacement + Offset));
    emit({Needed});
    emitRelative({0x0f, uint8_t(Unit == 8 ? 0x82 : 0x84)}, Cold); // jb or jz
  }
  return true;
}

bool Translator::mendTest(Address Faulted) {
  auto Fallback = Fallbacks.extract(Faulted);
  if (Fallback) {
    uint8_t *Resume = std::exchange(Next, pointerTo<uint8_t>(Faulted));
    emitRelative({0xe9}, Fallback.mapped());
    Next = Resume;
  }
  return !Fallback.empty();
}

void Translator::emitFoldedTests(const x86::Instruction &Step, std::vector<uint8_t *> &Failures) {
  unsigned Scratch = Step.Spare.value_or(R11);
  for (unsigned Offset = 0; Offset < Step.Size; Offset += 8) {
    if (!Step.Spare)
      emitSpill(Store, Scratch);
    emitOperand(LoadAddress, Scratch, Step);
    emitMove(And, Scratch, Shared->Fold);
    emit({InShadow});
    emitLoadThrough(Scratch, Offset);
    emitRelative({0xc4, uint8_t(Scratch < 8 ? 0xe2 : 0x62), uint8_t(0x80 | (15 - Scratch) << 3),
                  0xf2, uint8_t(Scratch % 8 << 3 | 5)},
                 &permissionFor(Step, Offset)); // andn
    if (!Step.Spare)
      emitSpill(Load, Scratch);
    emitRelative({0x0f, 0x85}, Next); // jnz
    Failures.push_back(Next);
  }
}

void Translator::emitCheck(const x86::Instruction &Step) {
  std::vector<uint8_t *> Failures;
  bool AssumesLow = emitLowTests(Step);
  if (!AssumesLow)
    emitFoldedTests(Step, Failures);
  std::swap(Next, Cold);
  if (AssumesLow) {
    emitFoldedTests(Step, Failures);
    emitRelative({0xe9}, Cold);
  }
  for (uint8_t *Each : Failures)
    link(Each, Next);
  emitAccessRequest(Step);
  emitRelative({0xe9}, Cold);
  std::swap(Next, Cold);
}

void Translator::emitCheckKeepingFlags(const x86::Instruction &Step) {
  emitSpill(Store, Rcx);
  for (unsigned Offset = 0; Offset < Step.Size; Offset += 8) {
    emitOperand(LoadAddress, Rcx, Step);
    emitExtract(Shared->Fold);
    emit({InShadow});
    emitLoadThrough(Rcx, Offset);
    emit({0x48, 0xf7, 0xd1}); // not %rcx
    emitExtract(permissionFor(Step, Offset));
    unlessZero([&] {
      emitSpill(Load, Rcx);
      emitAccessRequest(Step);
    });
    emitSpill(Load, Rcx);
  }
}

/// `Load` puts an address in RCX.
void Translator::emitZoneCheck(std::initializer_list<uint8_t> Load, Extent Zone,
                               Request::Kind Failure) {
  emitMove(Store, Rcx, Shared->SavedRcx);
  emit(Load);
  emitExtract(Shared->Zone);
  emit({0x48, 0x8d, 0x89}); // lea -Zone(%rcx), %rcx
  emitNumber(-int32_t(Zone.Begin / ZoneSize));
  unlessZero([&] {
    emit({0x48, 0xbc}); // mov to %rsp, since the request must not write where that points now
    emitNumber(layout::TaskStack.Begin + MiB);
    emitRequest({Failure});
  });
  emitMove(Opcode::Load, Rcx, Shared->SavedRcx);
}

/// An operand that was relative to the instruction is reached through a register that it spares.
void Translator::emitCopy(const x86::Instruction &Step) {
  if (!Step.isRelative())
    return emit(Step.Bytes);
  unsigned Base = Rbx;
  for (unsigned Each : {Rdi, Rsi})
    if (Each != (Step.Operand[0] >> 3 & 7U) && Each != Step.Third)
      Base = Each;
  emitMove(Store, Base, Shared->SavedBase);
  emitConstant(Base, targetOf(Step));
  uint8_t *Operand = Next + (Step.Operand.data() - Step.Bytes.data());
  emit(Step.Bytes);
  Operand[0] = 0x80 | (Operand[0] & 0x38) | Base;
  std::fill_n(Operand + 1, sizeof(int32_t), 0);
  emitMove(Load, Base, Shared->SavedBase);
}

void Translator::emitBranch(std::initializer_list<uint8_t> Opcode, Address Target) {
  emitRelative(Opcode, Next);
  Unlinked.emplace_back(Next, Target);
}

/// It goes through the dispatcher until the callee has been copied.
void Translator::emitCall(Address Target) {
  if (auto Known = Copies.find(Target); Known != Copies.end())
    return emitRelative({0xe8}, pointerTo(Known->second));
  emitRelative({0xe8}, Cold);
  Callers.emplace(Target, Next);
  std::swap(Next, Cold);
  emitMove(Store, Rcx, Shared->SavedRcx);
  emitConstant(Rcx, Target);
  emitDispatch(false);
  std::swap(Next, Cold);
}

bool Translator::emitInstruction(const x86::Instruction &Step) {
  using x86::Flow;
  if (needsCheck(Step))
    areFlagsDead(Step) ? emitCheck(Step) : emitCheckKeepingFlags(Step);
  switch (Step.Goes) {
  case Flow::Copy:
  case Flow::Fill:
    emitRequest({Step.Goes == Flow::Copy ? Request::Copy : Request::Fill, x86::Use::None, Step.Size,
                 Step.Repeats});
    [[fallthrough]];
  case Flow::Next:
    emitCopy(Step);
    // Accesses relative to the stack pointer go unchecked.
    if (Step.MayMoveStack)
      emitZoneCheck({0x48, 0x89, 0xe1}, layout::TaskStack, Request::LeaveStack); // mov %rsp, %rcx
    return true;
  case Flow::Branch:
    emitBranch({0x0f, uint8_t(0x80 + Step.Condition)}, targetOf(Step));
    return true;
  case Flow::Jump: // `translate` follows it.
    return true;
  case Flow::Return: // A retpoline would lead to the original code.
    emitZoneCheck({0x48, 0x8b, 0x0c, 0x24}, layout::Translations, Request::LeaveCode); // (%rsp)
    emit({0xc3});
    return false;
  case Flow::Call:
    emitCall(targetOf(Step));
    return true;
  case Flow::IndirectCall:
  case Flow::IndirectJump:
    break;
  }
  emitMove(Store, Rcx, Shared->SavedRcx);
  emitOperand(Load, Rcx, Step);
  emitDispatch(Step.Goes != Flow::IndirectJump);
  return Step.Goes != Flow::IndirectJump;
}

Address Translator::translate(Address Start) {
  auto HasRoom = [&] {
    return addressOf(Next) + PageSize < ColdCode &&
           layout::Translations.contains(addressOf(Cold), PageSize);
  };
  auto EmitFrom = [&](Address At) {
    while (HasRoom()) {
      if (auto [Known, IsNew] = Copies.try_emplace(At, addressOf(Next)); !IsNew)
        return emitRelative({0xe9}, pointerTo(Known->second));
      if (!image().Translatable.contains(At)) { // As for a stand-in, or the runtime's hooks.
        emitMove(Store, Rcx, Shared->SavedRcx);
        emitConstant(Rcx, At);
        return emitDispatch(false);
      }
      std::optional<x86::Instruction> Step = decodeAt(At);
      if (!Step || (Step->isRelative() && Step->Extension != 0))
        return emitRequest({Request::Refuse});
      if (!emitInstruction(*Step))
        return;
      At = Step->Goes == x86::Flow::Jump ? targetOf(*Step) : endOf(*Step);
    }
  };
  if (!Copies.contains(Start))
    EmitFrom(Start);
  while (!Unlinked.empty() && HasRoom()) {
    auto [End, Target] = Unlinked.back();
    Unlinked.pop_back();
    if (!Copies.contains(Target))
      EmitFrom(Target);
    link(End, pointerTo(Copies[Target]));
  }
  return HasRoom() ? Copies[Start] : 0;
}

} // namespace specc
