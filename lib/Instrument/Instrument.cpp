#include "Instrument/Instrument.h"

#include "IR/Exits.h"
#include "Instrument/Checks.h"
#include "Outline/TaskBody.h"
#include "Plan/Tracking.h"

#include <array>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace specc {
namespace {

/// In bytes, of those that C has.
constexpr unsigned WidestInteger = 16;
constexpr uint64_t LargestInlineTest = 2 * WidestInteger;

/// The base is folded, and not the sum, so that a loop does it once and keeps its addressing mode.
Value *shadowOf(IRBuilder<> &Builder, Value *Pointer) {
  if (auto *Element = dyn_cast<GEPOperator>(Pointer))
    return Builder.CreateGEP(Element->getSourceElementType(),
                             shadowOf(Builder, Element->getPointerOperand()),
                             SmallVector<Value *>(Element->indices()));
  Value *Address = Builder.CreatePtrToInt(Pointer, Builder.getInt64Ty());
  if (auto *Variable = dyn_cast<GlobalVariable>(Pointer);
      !Variable || Variable->isDeclaration()) // The executable lies low.
    Address = Builder.CreateAnd(Address, maskTrailingOnes<uint64_t>(SPECC_SHADOW_BITS));
  return Builder.CreateIntToPtr(Address, Builder.getPtrTy(ShadowSpace));
}

/// Whether the shadow shows that the tracker has yet to hear of the access.
Value *isNew(IRBuilder<> &Builder, const Check &Wanted, unsigned Size, uint8_t Bit) {
  bool Reads = Wanted.Kind == CheckKind::Read;
  bool IsWord = (Size == 4 || Size == 8) && Wanted.Alignment >= Size &&
                (Reads || Wanted.Kind == CheckKind::Write);
  if (Size > WidestInteger) { // The two tests may overlap.
    Check Rest = Wanted;
    Rest.Pointer = Builder.CreatePtrAdd(Wanted.Pointer, Builder.getInt64(Size - WidestInteger));
    Value *First = isNew(Builder, Wanted, WidestInteger, Bit);
    return Builder.CreateOr(First, isNew(Builder, Rest, WidestInteger, Bit));
  }
  unsigned Bits = IsWord ? 8 : 8 * Size;
  Value *Shadow = Builder.CreateAlignedLoad(Builder.getIntNTy(Bits),
                                            shadowOf(Builder, Wanted.Pointer), Align());
  if (IsWord && Size == 4)
    return Builder.CreateIsNull(
        Builder.CreateAnd(Shadow, Reads ? SPECC_MAY_READ_4 : SPECC_MAY_WRITE_4));
  if (IsWord)
    return Builder.CreateICmpULT(Shadow,
                                 Builder.getInt8(Reads ? SPECC_MAY_READ_8 : SPECC_MAY_WRITE_8));
  Value *Needed = Builder.getInt(APInt::getSplat(Bits, APInt(8, Bit)));
  return Builder.CreateICmpNE(Builder.CreateAnd(Shadow, Needed), Needed);
}

/// Loads a word of one of the runtime's tables, which has that many bytes.
Value *loadFromTable(IRBuilder<> &Builder, StringRef Name, size_t Size, unsigned Index) {
  Type *Word = Builder.getInt64Ty();
  auto *Table = cast<GlobalVariable>(Builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
      Name, ArrayType::get(Word, Size / sizeof(long))));
  Table->setDSOLocal(true);
  return Builder.CreateLoad(Word, Builder.CreateConstGEP1_64(Word, Table, Index));
}

CallInst *callTrackerIf(Value *Needed, Instruction &Before, StringRef Name,
                        ArrayRef<Value *> Arguments) {
  IRBuilder<> Builder(SplitBlockAndInsertIfThen(
      Needed, &Before, false, MDBuilder(Before.getContext()).createUnlikelyBranchWeights()));
  CallInst *Call = callRuntime(Builder, Name, Builder.getVoidTy(), Arguments);
  Call->setCallingConv(CallingConv::PreserveMost);
  Call->getCalledFunction()->setCallingConv(CallingConv::PreserveMost);
  return Call;
}

/// The tracker knows of a stamp once it has heard of each of its bytes, and of the comparand.
void emitComparison(const Check &Wanted) {
  IRBuilder<> Builder(Wanted.Before);
  auto *Stamp = cast<IntegerType>(Wanted.Before->getType());
  Value *Shadow = Builder.CreateAlignedLoad(Stamp, shadowOf(Builder, Wanted.Pointer), Align());
  Value *Known = Builder.CreateOr(
      Shadow, Builder.CreateLShr(Shadow, Log2_32(SPECC_MAY_COMPARE) - Log2_32(SPECC_MAY_READ)));
  Value *Needed = Builder.getInt(APInt::getSplat(Stamp->getBitWidth(), APInt(8, SPECC_MAY_READ)));
  Value *Comparand = Builder.CreateZExt(
      Builder.CreateTrunc(Builder.CreateFreeze(Wanted.Comparand), Stamp), Builder.getInt64Ty());
  unsigned Group = Wanted.StampGroup - 1;
  auto Field = [&](unsigned Index) {
    return loadFromTable(Builder, "specc_comparands", sizeof specc_comparands, 2 * Group + Index);
  };
  Value *Offset = Builder.CreateSub(Comparand, Field(0));
  Value *IsOutside = Builder.CreateICmpUGT(Offset, Field(1));
  callTrackerIf(
      Builder.CreateOr(IsOutside, Builder.CreateICmpNE(Builder.CreateAnd(Known, Needed), Needed)),
      *Wanted.Before, "specc_compare",
      {Wanted.Pointer, Builder.getInt64(Stamp->getBitWidth() / 8), Builder.getInt32(Wanted.Site),
       Builder.getInt32(Group), Comparand});
}

/// Whether a range may lie outside the permit.
Value *isOutside(IRBuilder<> &Builder, Value *Pointer, Value *Size, unsigned Kind,
                 unsigned Number) {
  Type *Word = Builder.getInt64Ty();
  auto Field = [&](unsigned Index) {
    return loadFromTable(Builder, "specc_permits", sizeof specc_permits,
                         2 * (Kind * SPECC_PERMITS + Number) + Index);
  };
  Value *Offset = Builder.CreateSub(Builder.CreatePtrToInt(Pointer, Word), Field(0));
  Value *Length = Field(1);
  return Builder.CreateOr(Builder.CreateICmpUGT(Offset, Length),
                          Builder.CreateICmpUGT(Size, Builder.CreateSub(Length, Offset)));
}

/// A range needs no test while its table's permit covers all its rows. That is asked for at the
/// first row whose own permit fails.
void emitRange(const Check &Wanted, Value *Size, unsigned Kind, unsigned Number) {
  IRBuilder<> Builder(Wanted.Before);
  // An empty range may start anywhere, and a branch on poison is undefined.
  Value *Pointer = Builder.CreateFreeze(Wanted.Pointer);
  Size = Builder.CreateFreeze(Size);
  SmallVector<Value *> Table;
  if (Wanted.Table) {
    Builder.SetInsertPoint(Wanted.Table->Before);
    Value *Exceeds = Builder.getFalse();
    for (auto [Index, Field] : enumerate(Wanted.Table->Fields)) {
      Value *Permitted = loadFromTable(Builder, "specc_row_permits", sizeof specc_row_permits,
                                       4 * (Kind * SPECC_PERMITS + Number) + Index);
      Exceeds = Builder.CreateOr(
          Builder.CreateICmp(Index < 2 ? CmpInst::ICMP_NE : CmpInst::ICMP_UGT,
                             Table.emplace_back(Builder.CreateFreeze(Field)), Permitted),
          Exceeds);
    }
    Builder.SetInsertPoint(SplitBlockAndInsertIfThen(Exceeds, Wanted.Before, false));
  }
  CallInst *Call = callTrackerIf(isOutside(Builder, Pointer, Size, Kind, Number),
                                 *Builder.GetInsertPoint(), "specc_range",
                                 {Pointer, Size, Builder.getInt32(Wanted.Site),
                                  Builder.getInt32(Kind), Builder.getInt32(Number)});
  if (!Wanted.Table)
    return;
  Builder.SetInsertPoint(Call);
  Table.append({Builder.getInt32(Kind), Builder.getInt32(Number)});
  callTrackerIf(Builder.CreateICmpEQ(Builder.CreatePtrToInt(Pointer, Size->getType()), Table[0]),
                *Call, "specc_permit_rows", Table);
}

/// Ranges that share a permit only take it from each other.
void emit(const Check &Wanted, unsigned &NextPermit) {
  struct Entry {
    const char *Name;
    uint8_t Bit;
  };
  constexpr std::array<Entry, 4> Entries{{{"specc_read", SPECC_MAY_READ},
                                          {"specc_add_4", SPECC_MAY_ADD_4},
                                          {"specc_add_8", SPECC_MAY_ADD_8},
                                          {"specc_write", SPECC_MAY_WRITE}}};
  const Entry &Slow = Entries.at(size_t(Wanted.Kind));
  IRBuilder<> Builder(Wanted.Before);
  Value *Size = Builder.CreateZExtOrTrunc(Wanted.Size, Builder.getInt64Ty());
  auto *Fixed = dyn_cast<ConstantInt>(Size);
  if (!Fixed || Fixed->isZero() || Fixed->getZExtValue() > LargestInlineTest)
    return emitRange(Wanted, Size, countr_zero(Slow.Bit), NextPermit++ % SPECC_PERMITS);
  callTrackerIf(isNew(Builder, Wanted, Fixed->getZExtValue(), Slow.Bit), *Wanted.Before, Slow.Name,
                {Wanted.Pointer, Size, Builder.getInt32(Wanted.Site)});
}

AttributeList withoutPromises(LLVMContext &Context, AttributeList Attributes, unsigned Parameters) {
  AttributeMask Promises;
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::WillReturn, Attribute::Speculatable, Attribute::NoFree,
        Attribute::NoSync, Attribute::AllocSize, Attribute::AllocKind, Attribute::ReadNone,
        Attribute::ReadOnly, Attribute::WriteOnly, Attribute::NoCapture, Attribute::Dereferenceable,
        Attribute::DereferenceableOrNull, Attribute::Writable})
    Promises.addAttribute(Kind);
  Attributes = Attributes.removeFnAttributes(Context, Promises);
  for (unsigned Index = 0; Index < Parameters; ++Index)
    Attributes = Attributes.removeParamAttributes(Context, Index, Promises);
  return Attributes;
}

void callStandIn(CallInst &Call, const LibraryFunction &Callee) {
  if (Callee.isForeign()) {
    IRBuilder<> Builder(&Call);
    return Call.setCalledOperand(
        callRuntime(Builder, "specc_translate", Builder.getPtrTy(), Call.getCalledOperand()));
  }
  std::string Name =
      (trackingOf(Call).Private ? "specc_private_" : "specc_task_") + std::string(Callee.StandIn);
  FunctionCallee StandIn = Call.getModule()->getOrInsertFunction(Name, Call.getFunctionType());
  cast<Function>(StandIn.getCallee())->setDSOLocal(true);
  Call.setCalledOperand(StandIn.getCallee());
}

/// Simplifying may have brought in a call that the task body did not have.
bool isUnknownCall(const Instruction &Step) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  const auto *Callee = Call ? dyn_cast<Function>(Call->getCalledOperand()) : nullptr;
  return Callee && Callee->isDeclarationForLinker() && !Callee->isIntrinsic() &&
         !Callee->getName().starts_with("specc_") && !libraryCalleeOf(*Call);
}

const LibraryFunction *withStandIn(const Instruction &Step) {
  const auto *Call = dyn_cast<CallInst>(&Step);
  const LibraryFunction *Library = Call ? libraryCalleeOf(*Call) : nullptr;
  return Library && !Library->StandIn.empty() && !readsUntrackedText(Step) ? Library : nullptr;
}

} // namespace

void forgetPromises(Function &Code) {
  Code.setAttributes(withoutPromises(Code.getContext(), Code.getAttributes(), Code.arg_size()));
  for (Instruction &Step : instructions(Code))
    if (auto *Call = dyn_cast<CallInst>(&Step); withStandIn(Step) || definedCalleeOf(Step))
      Call->setAttributes(
          withoutPromises(Code.getContext(), Call->getAttributes(), Call->arg_size()));
}

void instrument(Function &Code, FunctionEditor &Tools, unsigned &NextPermit) {
  for (BasicBlock &Part : Code)
    if (auto Call = find_if(Part, isUnknownCall); Call != Part.end())
      endTaskAt(*Call, "calls " + cast<CallInst>(*Call).getCalledOperand()->getName());
  removePauses(Code);
  Tools.normalize(Code);
  for (const Check &Wanted : planChecks(Code, Tools))
    Wanted.Comparand ? emitComparison(Wanted) : emit(Wanted, NextPermit);
  lowerRequirements(Code,
                    [](Instruction &Unreachable, StringRef Why) { endTaskAt(Unreachable, Why); });

  forgetPromises(Code);
  for (Instruction &Step : instructions(Code))
    if (const LibraryFunction *Library = withStandIn(Step))
      callStandIn(cast<CallInst>(Step), *Library);
  for (Instruction *Step : instructionsOf(Code))
    if (std::optional<unsigned> Id = nestedBlockOf(*Step)) {
      auto *Call = cast<CallInst>(Step);
      IRBuilder<> Builder(Call);
      Call->replaceAllUsesWith(callRuntime(Builder, "specc_delegate", Call->getType(),
                                           {Builder.getInt32(*Id), Call->getCalledOperand(),
                                            Call->getArgOperand(0), Call->getArgOperand(1)}));
      Call->eraseFromParent();
    }
  Tools.changed(Code);
}

} // namespace specc
