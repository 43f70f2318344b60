#include "Plan/Region.h"

#include "Plan/Stamps.h"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

SubscriptBounds boundSubscripts(ArrayRef<Function *> Functions, FunctionEditor &Tools) {
  SubscriptBounds Bounds;
  for (Function *Code : Functions)
    for (Instruction &Step : instructions(*Code))
      if (Value *Pointer = getLoadStorePointerOperand(&Step))
        if (auto Bound = boundOf(Pointer, Tools.get<ScalarEvolutionAnalysis>(*Code)))
          Bounds[Pointer] = *Bound;
  return Bounds;
}

} // namespace

Region::Region(const Block &Loop, Function &Task, const Function &Native, const PointsTo &Whole,
               FunctionEditor &Tools, bool Delegates)
    : Loop(Loop), Delegates(Delegates), Functions(reachableFrom(Task)),
      Pointers(Whole.forRegion(Functions, Native)),
      Effects(Pointers, boundSubscripts(Functions, Tools)),
      Proven(Functions, Pointers, Effects, {Delegates, !Loop.Stages.empty()}),
      Frames(Pointers.objectCount()) {
  for (const Target &Frame : Pointers.targetsOf(Task.getArg(0)))
    Frames[Frame.Object] = Frame.Object != Unknown;
  Stamps = findStamps(*this);
}

std::string Region::nameOf(const Place &Bytes) const {
  auto SlotAt = [&](const Extent &Part) {
    auto Found = find_if(Loop.Frame, [&](const Slot &Each) {
      return Each.Size != 0 && Part.overlaps({{Each.Offset, 0}, Each.Size});
    });
    return Found == Loop.Frame.end() ? "the result" : Found->Name;
  };
  if (isFrame(Bytes.Object))
    return SlotAt(Bytes.Bytes);
  if (Pointers.object(Bytes.Object).What == Object::Kind::Heap)
    for (ObjectId Frame : Frames.set_bits())
      for (const Object::Cell &Part : Pointers.object(Frame).Cells)
        if (is_contained(map_range(Part.Holds, std::mem_fn(&Target::Object)), Bytes.Object))
          return "*" + SlotAt(Part.Where);
  return specc::nameOf(Pointers, Bytes.Object);
}

} // namespace specc
