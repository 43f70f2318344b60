#include "Analysis/BlockSets.h"

#include "Analysis/Footprint.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

bool holds(const Block &Subject, const DILocation *Where) {
  if (!Where || !StringRef(Subject.Begin.File).ends_with(Where->getFilename()))
    return false;
  std::pair Position(Where->getLine(), Where->getColumn());
  return std::pair(Subject.Begin.Line, Subject.Begin.Column) <= Position &&
         Position <= std::pair(Subject.End.Line, Subject.End.Column);
}

/// Null for a temporary of the compiler's.
const DbgVariableRecord *declarationOf(const Value *Local) {
  TinyPtrVector<DbgVariableRecord *> Records = findDVRDeclares(const_cast<Value *>(Local));
  return Records.empty() ? nullptr : Records.front();
}

void addVariables(const PointsTo &Pointers, const Places &Reached, const Block &Subject,
                  std::set<Variable> &Into) {
  for (const Place &Each : Reached) {
    const Object &Holder = Pointers.object(Each.Object);
    if (Holder.What == Object::Kind::Stack) {
      const DbgVariableRecord *Declared = declarationOf(Holder.Site);
      if (Declared && !holds(Subject, Declared->getDebugLoc()))
        Into.insert({Each.Object, Declared->getVariable()->getName().str()});
    } else if (Holder.What != Object::Kind::Constant && Holder.What != Object::Kind::Code) {
      Into.insert({Each.Object, nameOf(Pointers, Each.Object)});
    }
  }
}

/// The call's result lands in a variable just outside its own text.
const DILocation *placeOf(const Instruction &Step) {
  const auto *Store = dyn_cast<StoreInst>(&Step);
  const auto *Call = Store ? dyn_cast<CallInst>(Store->getValueOperand()) : nullptr;
  return (Call ? Call->getDebugLoc() : Step.getDebugLoc()).get();
}

} // namespace

std::vector<AccessSets> findAccessSets(const Module &Original, const Program &Whole,
                                       bool OpenWorld) {
  StringMap<std::vector<size_t>> BlocksByFunction;
  for (const auto &[Index, Subject] : enumerate(Whole.Blocks))
    BlocksByFunction[Subject.Function].push_back(Index);

  PointsTo Pointers(Original, OpenWorld);
  Footprints Effects(Pointers);
  std::vector<AccessSets> Sets(Whole.Blocks.size());
  for (const Function &Code : Original) {
    if (!Code.getSubprogram())
      continue;
    for (const Instruction &Step : instructions(Code)) {
      Footprint Touched = Effects.of(Step);
      // Unseen code may touch all that has escaped.
      if (const auto *Call = dyn_cast<CallBase>(&Step);
          Call && Call->getIntrinsicID() == Intrinsic::not_intrinsic && !definedCalleeOf(Step) &&
          !libraryCalleeOf(*Call) && !Call->doesNotReturn())
        Touched.add({{Place()}, {Place()}, {}});
      for (size_t Index : BlocksByFunction[Code.getSubprogram()->getName()]) {
        const Block &Subject = Whole.Blocks[Index];
        if (!holds(Subject, placeOf(Step)))
          continue;
        addVariables(Pointers, Touched.Reads, Subject, Sets[Index].Reads);
        addVariables(Pointers, Touched.Writes, Subject, Sets[Index].Writes);
        addVariables(Pointers, Touched.Frees, Subject, Sets[Index].Writes);
      }
    }
  }
  return Sets;
}

} // namespace specc
