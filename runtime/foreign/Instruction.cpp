#include "foreign/Instruction.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace specc::x86 {
namespace {

constexpr size_t LongestInstruction = 15;
constexpr unsigned StackPointer = 4;

/// What follows an opcode, and what it does with memory.
struct Form {
  bool HasModRm = false;
  Use Uses = Use::None;
  unsigned Size = 0;
  unsigned Immediate = 0;
  Flow Goes = Flow::Next;

  Form with(unsigned Bytes) const { return {HasModRm, Uses, Size, Bytes, Goes}; }
};
using Known = std::optional<Form>;

constexpr Form Bare;
constexpr Form NoAccess{true};
Form reads(unsigned Size) { return {true, Use::Read, Size}; }
Form writes(unsigned Size) { return {true, Use::Write, Size}; }
Form updates(unsigned Size) { return {true, Use::Update, Size}; }
Form leadsTo(Flow Goes, unsigned Immediate) { return {.Immediate = Immediate, .Goes = Goes}; }

class Decoder {
public:
  explicit Decoder(std::span<const uint8_t> Code) : Code(Code) {
    std::copy_n(Code.begin(), std::min(Code.size(), LongestInstruction), Padded.begin());
  }

  std::optional<Instruction> run();

private:
  bool readPrefixes();
  void readOpcode();
  size_t operandLength() const;
  bool mayMoveStack(const Form &Found) const;
  Flags flags() const;
  std::optional<uint8_t> spareRegister() const;

  Known arithmetic() const;
  Known oneByte() const;
  Known x87() const;
  Known integer0F() const;
  Known vector0F() const;
  Known map0F38() const;
  Known map0F3A() const;

  bool in(unsigned First, unsigned Last) const { return First <= Opcode && Opcode <= Last; }
  bool is(std::initializer_list<unsigned> Opcodes) const {
    return std::ranges::count(Opcodes, Opcode) != 0;
  }
  /// Fields of the ModRM byte.
  bool namesRegister() const { return Padded[At] >= 0xc0; }
  unsigned group() const { return Padded[At] >> 3 & 7; }

  unsigned word() const { return wide() ? 8 : Narrow ? 2 : 4; }
  unsigned byteOrWord() const { return Opcode % 2 == 0 ? 1 : word(); }
  unsigned fourOrEight() const { return wide() ? 8 : 4; }
  unsigned scalarOrVector() const { return Selector == 0xf3 ? 4 : Selector == 0xf2 ? 8 : Vector; }
  bool wide() const { return (Rex & 8) != 0; }

  std::span<const uint8_t> Code;
  /// No field can run past its end.
  std::array<uint8_t, 3 * LongestInstruction> Padded{};
  size_t At = 0;
  unsigned Map = 0;
  unsigned Opcode = 0;
  uint8_t Rex = 0;
  /// The prefix that chooses among vector instructions.
  uint8_t Selector = 0;
  uint8_t Third = 0;
  unsigned Vector = 16;
  bool Narrow = false;
  bool HasVex = false;
  bool UsesThread = false;
};

bool Decoder::readPrefixes() {
  for (;; ++At)
    switch (Padded[At]) {
    case 0x66:
      Narrow = true;
      Selector = Selector == 0 ? 0x66 : Selector;
      break;
    case 0xf2:
    case 0xf3:
      Selector = Padded[At];
      break;
    case 0x64:
      UsesThread = true;
      break;
    case 0x67: // Linkers pad a call with it.
      if (Padded[At + 1] != 0xe8)
        return false;
      break;
    case 0x2e:
    case 0x3e:
    case 0xf0:
      break;
    default:
      return true;
    }
}

void Decoder::readOpcode() {
  if (uint8_t First = Padded[At]; First == 0xc4 || First == 0xc5) {
    constexpr std::array<uint8_t, 4> Selectors{0, 0x66, 0xf3, 0xf2};
    bool Long = First == 0xc4;
    uint8_t Second = Padded[At + 1];
    uint8_t Last = Padded[At + (Long ? 2 : 1)];
    At += Long ? 3 : 2;
    HasVex = true;
    Map = Long ? Second & 0x1f : 1;
    Rex = (~Second >> 5 & (Long ? 7 : 4)) | (Long ? Last >> 4 & 8 : 0);
    Third = ~Last >> 3 & 15;
    Vector = (Last & 4) != 0 ? 32 : 16;
    Selector = Selectors[Last & 3];
  } else {
    if ((First & 0xf0) == 0x40)
      Rex = Padded[At++] & 15;
    if (Padded[At] == 0x0f) {
      Map = Padded[At + 1] == 0x38 ? 2 : Padded[At + 1] == 0x3a ? 3 : 1;
      At += Map == 1 ? 1 : 2;
    }
  }
  Opcode = Padded[At++];
}

size_t Decoder::operandLength() const {
  unsigned Mode = Padded[At] >> 6;
  bool HasSib = Mode != 3 && (Padded[At] & 7) == 4;
  bool HasNoBase = Mode == 0 && (Padded[At + (HasSib ? 1 : 0)] & 7) == 5;
  return 1 + (HasSib ? 1 : 0) + (Mode == 1 ? 1 : Mode == 2 || HasNoBase ? 4 : 0);
}

/// The eight operations from `add` to `cmp`, and their forms with an immediate.
Known Decoder::arithmetic() const {
  constexpr unsigned Compare = 7;
  unsigned Full = std::min(word(), 4U);
  if (Opcode >= 0x80)
    return (group() == Compare ? reads : updates)(byteOrWord()).with(Opcode == 0x81 ? Full : 1);
  if (Opcode % 8 < 4)
    return (Opcode / 8 == Compare || Opcode % 8 >= 2 ? reads : updates)(byteOrWord());
  return Opcode % 8 < 6 ? Known(Bare.with(Opcode % 8 == 4 ? 1 : Full)) : std::nullopt;
}

Known Decoder::oneByte() const {
  unsigned Immediate = std::min(byteOrWord(), 4U);
  unsigned Full = std::min(word(), 4U);
  if (in(0x00, 0x3f) || is({0x80, 0x81, 0x83}))
    return arithmetic();
  if (in(0x50, 0x5f) || in(0x90, 0x99) || is({0x9b, 0x9e, 0x9f, 0xc9, 0xf5, 0xf8, 0xf9, 0xfc}))
    return Bare;
  if (in(0x70, 0x7f))
    return leadsTo(Flow::Branch, 1);
  if (in(0xb0, 0xbf))
    return Bare.with(Opcode < 0xb8 ? 1 : word());
  if (in(0xd8, 0xdf))
    return x87();
  if (is({0x68, 0x6a}))
    return Bare.with(Opcode == 0x68 ? Full : 1);
  if (is({0x69, 0x6b}))
    return reads(word()).with(Opcode == 0x69 ? Full : 1);
  if (is({0x84, 0x85, 0x8a, 0x8b}))
    return reads(byteOrWord());
  if (is({0x86, 0x87, 0xc0, 0xc1, 0xd0, 0xd1, 0xd2, 0xd3}))
    return updates(byteOrWord()).with(in(0xc0, 0xc1) ? 1 : 0);
  if (is({0x88, 0x89}))
    return writes(byteOrWord());
  if (is({0xc6, 0xc7}) && group() == 0)
    return writes(byteOrWord()).with(Immediate);
  if (is({0xa4, 0xa5, 0xaa, 0xab}) && Selector != 0xf2)
    return Form{.Size = byteOrWord(), .Goes = Opcode < 0xaa ? Flow::Copy : Flow::Fill};
  if (is({0xa8, 0xa9}))
    return Bare.with(Immediate);
  if (is({0xf6, 0xf7})) // test, not, neg, mul and div
    return (group() / 2 == 1 ? updates : reads)(byteOrWord()).with(group() < 2 ? Immediate : 0);
  if (is({0xfe, 0xff}) && group() < 2)
    return updates(byteOrWord());
  if (Opcode == 0xff && group() % 2 == 0)
    return Form{true, Use::Read, 8, 0,
                group() == 2   ? Flow::IndirectCall
                : group() == 4 ? Flow::IndirectJump
                               : Flow::Next};
  switch (Opcode) {
  case 0x63:
    return reads(4);
  case 0x8d:
    return NoAccess;
  case 0xc3:
    return leadsTo(Flow::Return, 0);
  case 0xe8:
    return leadsTo(Flow::Call, 4);
  case 0xe9:
    return leadsTo(Flow::Jump, 4);
  case 0xeb:
    return leadsTo(Flow::Jump, 1);
  default:
    return std::nullopt;
  }
}

/// None that looks at the unit's flags or changes its modes.
Known Decoder::x87() const {
  if (namesRegister())
    return is({0xdb, 0xdf}) && group() == 4 ? std::nullopt : Known(NoAccess);
  // By opcode and group. A negative size is written.
  constexpr std::array<std::array<int, 8>, 8> Sizes{{{4, 4, 4, 4, 4, 4, 4, 4},
                                                     {4, 0, -4, -4, 0, 0, 0, -2},
                                                     {4, 4, 4, 4, 4, 4, 4, 4},
                                                     {4, -4, -4, -4, 0, 10, 0, -10},
                                                     {8, 8, 8, 8, 8, 8, 8, 8},
                                                     {8, -8, -8, -8, 0, 0, 0, 0},
                                                     {2, 2, 2, 2, 2, 2, 2, 2},
                                                     {2, -2, -2, -2, 0, 8, 0, -8}}};
  int Size = Sizes[Opcode - 0xd8][group()];
  return Size == 0 ? std::nullopt : Known(Size > 0 ? reads(Size) : writes(-Size));
}

Known Decoder::integer0F() const {
  // Prefetches, `nop` and `endbr64`; fences; and bit tests, whose offset could lead anywhere.
  if (is({0x0d, 0x18, 0x1f}) || (Opcode == 0x1e && Padded[At] == 0xfa) ||
      (namesRegister() &&
       ((Opcode == 0xae && Selector == 0 && group() >= 5) || is({0xa3, 0xab, 0xb3, 0xbb}))))
    return NoAccess;
  if (in(0x40, 0x4f) || is({0xaf, 0xb8, 0xbc, 0xbd}))
    return reads(word());
  if (in(0x80, 0x8f))
    return leadsTo(Flow::Branch, 4);
  if (in(0x90, 0x9f))
    return writes(1);
  if (is({0xa4, 0xa5, 0xac, 0xad}))
    return updates(word()).with(1 - Opcode % 2);
  if (is({0xb0, 0xb1, 0xc0, 0xc1}))
    return updates(byteOrWord());
  if (is({0xb6, 0xb7, 0xbe, 0xbf}))
    return reads(1 + Opcode % 2);
  if (Opcode == 0xba)
    return (group() == 4 ? reads : updates)(word()).with(1);
  return in(0xc8, 0xcf) ? Known(Bare) : std::nullopt;
}

Known Decoder::vector0F() const {
  bool IsScalar = Selector == 0xf2 || Selector == 0xf3;
  if (Opcode == 0x77)
    return Bare;
  if (Selector == 0 && (in(0x60, 0x7f) || Opcode >= 0xd0)) // MMX
    return std::nullopt;
  if (is({0x10, 0x2c, 0x2d, 0xc2}) || in(0x51, 0x59) || in(0x5c, 0x5f))
    return reads(scalarOrVector()).with(Opcode == 0xc2 ? 1 : 0);
  if (is({0x29, 0x2b, 0x7f, 0xe7}))
    return Opcode == 0x2b && IsScalar ? std::nullopt : Known(writes(Vector));
  if (is({0x13, 0x17, 0xd6}))
    return writes(8);
  switch (Opcode) {
  case 0x11:
    return writes(scalarOrVector());
  case 0x12:
  case 0x16:
    return reads(Selector == 0xf3 || Vector == 32 ? Vector : 8);
  case 0x2a:
  case 0x6e:
    return reads(IsScalar || Opcode == 0x6e ? fourOrEight() : 8);
  case 0x2e:
  case 0x2f:
    return reads(Selector == 0x66 ? 8 : 4);
  case 0x5a:
    return reads(Selector == 0 ? Vector / 2 : scalarOrVector());
  case 0x7e:
    return Selector == 0xf3 ? reads(8) : writes(fourOrEight());
  case 0xc4:
    return reads(2).with(1);
  case 0xe6:
    return reads(Selector == 0xf3 ? Vector / 2 : Vector);
  default:
    break;
  }
  if (in(0x70, 0x73) || is({0xc5, 0xc6}))
    return reads(Vector).with(1);
  if (is({0x14, 0x15, 0x28, 0x50, 0x5b, 0x7c, 0x7d}) || in(0x60, 0x76) ||
      (in(0xd0, 0xfe) && Opcode != 0xf7))
    return reads(Vector);
  return std::nullopt;
}

Known Decoder::map0F38() const {
  if (is({0xf0, 0xf1}) && Selector == 0xf2) // crc32
    return reads(byteOrWord());
  if (is({0xf0, 0xf1})) // movbe
    return (Opcode == 0xf0 ? reads : writes)(word());
  if (HasVex ? is({0xf2, 0xf3, 0xf5, 0xf6, 0xf7}) : Opcode == 0xf6 && Selector != 0)
    return reads(fourOrEight());
  if (in(0x20, 0x25) || in(0x30, 0x35)) { // They widen.
    constexpr std::array Factors{2, 4, 8, 2, 4, 2};
    return reads(Vector / Factors[Opcode % 16]);
  }
  if (is({0x18, 0x19, 0x1a, 0x58, 0x59, 0x5a})) // Broadcasts
    return reads(4 << Opcode % 4);
  if (is({0x78, 0x79}))
    return reads(1 + Opcode % 2);
  if (in(0x96, 0xbf) && Opcode % 16 >= 6) // Fused multiply-add
    return reads(Opcode % 16 >= 9 && Opcode % 2 == 1 ? fourOrEight() : Vector);
  if (in(0x00, 0x2b) || in(0x36, 0x41) || in(0x45, 0x47) || in(0xc8, 0xcf) || in(0xdb, 0xdf))
    return reads(Vector);
  return std::nullopt;
}

/// All have an immediate byte.
Known Decoder::map0F3A() const {
  if (in(0x14, 0x17)) // They extract.
    return writes(Opcode == 0x14 ? 1 : Opcode == 0x15 ? 2 : Opcode == 0x16 ? fourOrEight() : 4);
  if (is({0x19, 0x39}))
    return writes(16);
  if (is({0x18, 0x38}))
    return reads(16);
  if (is({0x0a, 0x0b, 0x20, 0x21}))
    return reads(Opcode == 0x20 ? 1 : Opcode == 0x0b ? 8 : 4);
  if (is({0x22, 0xf0}))
    return reads(fourOrEight());
  if (in(0x00, 0x0f) || in(0x40, 0x46) || in(0x4a, 0x4c) || in(0x60, 0x63) || is({0xcc, 0xdf}))
    return reads(Vector);
  return std::nullopt;
}

/// Whether it names the stack pointer where it may have its result.
bool Decoder::mayMoveStack(const Form &Found) const {
  if (!Found.HasModRm)
    return (Map == 0 && Opcode == 0xc9) ||
           ((Rex & 1) == 0 && (Map == 0 ? is({0x5c, 0x94, 0xb4, 0xbc}) : Opcode == 0xcc));
  bool IsVector = Map == 0   ? in(0xd8, 0xdf)
                  : Map == 1 ? (HasVex || !integer0F()) && !is({0x2c, 0x2d, 0x50, 0x7e, 0xc5, 0xd7})
                             : Opcode < 0xf0 && (Map == 2 || !in(0x14, 0x17));
  bool IsGroup = Map == 0 && (in(0x80, 0x83) || Opcode >= 0xc0);
  bool AddsConstant = Map == 0 && is({0x81, 0x83}) && wide() && group() % 5 == 0;
  bool IsStore = Map == 0 && Opcode == 0x89;
  return !IsVector && !AddsConstant &&
         ((!IsGroup && !IsStore && group() == StackPointer && (Rex & 4) == 0) ||
          (namesRegister() && (Padded[At] & 7) == StackPointer && (Rex & 1) == 0) ||
          Third == StackPointer);
}

Flags Decoder::flags() const {
  if (Map == 1 && is({0x2e, 0x2f}))
    return Flags::Sets;
  if (Map != 0)
    return !HasVex && (Map == 1 ? in(0x40, 0x4f) || in(0x80, 0x9f) : Map == 2 && Opcode == 0xf6)
               ? Flags::Reads
               : Flags::Keeps;
  // `adc` and `sbb` come second in their group, as do the rotations through the carry.
  if (in(0x00, 0x3f) || in(0x80, 0x83))
    return (Opcode < 0x80 ? Opcode / 8 : group()) / 2 == 1 ? Flags::Reads : Flags::Sets;
  if (in(0x70, 0x7f) || is({0x9f, 0xf5}) ||
      ((in(0xc0, 0xc1) || in(0xd0, 0xd3)) && group() / 2 == 1) ||
      (is({0xda, 0xdb}) && namesRegister() && group() < 4))
    return Flags::Reads;
  return is({0x84, 0x85, 0xa8, 0xa9}) ? Flags::Sets : Flags::Keeps;
}

std::optional<uint8_t> Decoder::spareRegister() const {
  if (HasVex || word() < 4 ||
      !(Map == 0 ? is({0x63, 0x8b}) : Map == 1 && is({0xb6, 0xb7, 0xbe, 0xbf})))
    return std::nullopt;
  unsigned Result = group() | (Rex & 4) << 1;
  bool HasSib = (Padded[At] & 7) == 4;
  unsigned Base = (Padded[At + (HasSib ? 1 : 0)] & 7) | (Rex & 1) << 3;
  unsigned Index = HasSib ? (Padded[At + 1] >> 3 & 7) | (Rex & 2) << 2 : Base;
  if (Result == Base || Result == Index || Result == StackPointer)
    return std::nullopt;
  return Result;
}

std::optional<Instruction> Decoder::run() {
  if (!readPrefixes())
    return std::nullopt;
  readOpcode();
  Known Found = Map == 0 && !HasVex ? oneByte()
                : Map == 1          ? (HasVex || !integer0F() ? vector0F() : integer0F())
                : Map == 2          ? map0F38()
                : Map == 3          ? map0F3A()
                                    : std::nullopt;
  if (!Found || (Narrow && !wide() && Found->Goes != Flow::Next && Found->Goes < Flow::Copy))
    return std::nullopt;
  size_t OperandLength = Found->HasModRm ? operandLength() : 0;
  size_t End = At + OperandLength + (Map == 3 ? 1 : Found->Immediate);
  if (End > std::min(Code.size(), LongestInstruction))
    return std::nullopt;

  Instruction Made{.Bytes = Code.first(End),
                   .Goes = Found->Goes,
                   .Does = flags(),
                   .Spare = spareRegister(),
                   .Size = uint8_t(Found->Size),
                   .Operand = Code.subspan(At, OperandLength),
                   .Extension = uint8_t(Rex & 3),
                   .Third = Third,
                   .Condition = uint8_t(Opcode % 16),
                   .Repeats = Selector == 0xf3,
                   .MayMoveStack = mayMoveStack(*Found)};
  Made.Uses = Made.hasMemoryOperand() ? Found->Uses : Use::None;
  if (Made.isRelative() || (Made.Goes != Flow::Next && Found->Immediate == 4))
    std::memcpy(&Made.Distance, &Padded[At + (Made.isRelative() ? 1 : 0)], sizeof Made.Distance);
  else if (Made.Goes != Flow::Next && Found->Immediate == 1)
    Made.Distance = int8_t(Padded[At]); // NOLINT(bugprone-signed-char-misuse)
  if (!UsesThread)
    return Made;

  // Of a thread's memory only the stack protector's word is known, which is a constant.
  constexpr std::array<uint8_t, 5> Canary{0x25, 0x28, 0, 0, 0};
  if (Made.Uses != Use::Read || Made.Goes != Flow::Next || Made.Size != 8 || Made.Extension != 0 ||
      (Made.Operand[0] & 0xc7) != 4 || !std::ranges::equal(Made.Operand.subspan(1), Canary))
    return std::nullopt;
  Made.Uses = Use::None;
  return Made;
}

} // namespace

std::optional<Instruction> decode(std::span<const uint8_t> Code) { return Decoder(Code).run(); }

} // namespace specc::x86
