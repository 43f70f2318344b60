#include "Versions/Wavefront.h"

#include "Plan/Proofs/Reaches.h"
#include "Plan/Wavefront.h"
#include "Versions/Resumable.h"
#include "Versions/Split.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace specc {
namespace {

/// That of a context.
constexpr unsigned ContextAlignment = 64;

bool hasFixedLocals(Function &Code) {
  return all_of(instructions(Code), [](const Instruction &Step) {
    const auto *Local = dyn_cast<AllocaInst>(&Step);
    return !Local || (Local->isStaticAlloca() && Local->getAlign() <= ContextAlignment);
  });
}

/// Iterations past an exit compute on what the program never meant them to. They must end, and only
/// the strands' writes can be undone.
bool canRunPastExit(LoopSlice &Head, bool TailWritesMemory) {
  auto &Evolution = Head.tools().get<ScalarEvolutionAnalysis>(Head.code());
  auto Ends = [&](const Loop *Each) {
    SmallVector<const SCEVPredicate *, 4> Provided;
    return !isa<SCEVCouldNotCompute>(
        Evolution.getPredicatedSymbolicMaxBackedgeTakenCount(Each, Provided));
  };
  return !TailWritesMemory && none_of(instructions(Head.code()), IsaPred<AllocaInst>) &&
         Head.region().functions().size() == 1 &&
         all_of(Head.tools().get<LoopAnalysis>(Head.code()).getLoopsInPreorder(), Ends);
}

/// Also returns the copy of its loop's header.
std::pair<Function *, BasicBlock *> copyStrand(LoopSlice &Head, const Strand &Part) {
  ValueToValueMapTy Map;
  Function &Copy = Head.tools().copy(Head.code(), "specc.strand", &Map);
  DenseSet<const Value *> Kept;
  for (Instruction *Step : Part.Steps)
    Kept.insert(Map[Step]);
  auto *Header = Part.Header ? cast<BasicBlock>(Map[Part.Header]) : nullptr;
  keepOnly(Copy, [&](Instruction *Step) { return Kept.contains(Step); });
  return {&Copy, Header};
}

} // namespace

std::optional<WavefrontCode> makeWavefront(Region &Single, FunctionEditor &Tools, Costs &Prices) {
  LoopSlice Head(Single, Tools, Prices);
  if (!hasFixedLocals(Head.code()))
    return std::nullopt;
  expandRowCopies(Head);
  std::optional<WavefrontTail> Ordered = planWavefrontTail(Head);
  if (!Ordered)
    return std::nullopt;
  bool TailWritesMemory =
      any_of(Ordered->Ordered, [&](Instruction *Step) { return isPinned(*Step, Head); });
  bool TailSetsErrno = any_of(make_pointee_range(Ordered->Ordered), maySetErrno);

  WavefrontCode Made;
  WavefrontSummary &Shape = Made.Shape;
  Shape.StateOffset = alignTo(Single.loop().FrameSize, alignof(specc_strand_state));
  Shape.ContextSize = Shape.StateOffset + sizeof(specc_strand_state);
  auto [Tail, Logs] = splitIteration(Head, Ordered->Ordered, Ordered->Parts,
                                     Shape.StateOffset + offsetof(specc_strand_state, log));
  Made.Tail = Tail;
  auto Unwanted = make_scope_exit([&] {
    Tools.discard(*Made.Tail);
    for (Function *Each : Made.Strands)
      Tools.discard(*Each);
  });
  Tools.normalize(Head.code());
  Head.reanalyze();
  Strands Parts(Head, Logs);
  Shape.MayLeave = !Parts.unforeseenExits().empty();
  // The runtime could not tell which of the two set `errno` last.
  if (Parts.all().empty() || (Shape.MayLeave && !canRunPastExit(Head, TailWritesMemory)) ||
      (TailSetsErrno && any_of(instructions(Head.code()), maySetErrno)))
    return std::nullopt;

  std::vector<BasicBlock *> Headers;
  for (const Strand &Each : Parts.all())
    std::tie(Made.Strands.emplace_back(), Headers.emplace_back()) = copyStrand(Head, Each);
  auto Accesses = cutToStrandInspector(Head, Parts, Logs, Prices);
  if (!Accesses)
    return std::nullopt;
  Unwanted.release();

  for (auto [Code, Header] : zip(Made.Strands, Headers)) {
    if (Header)
      Shape.ContextSize =
          std::max(Shape.ContextSize, makeResumable(*Code, *Header, Shape.StateOffset, Tools));
    returnAtRequirements(*Code, SPECC_FIRST_JUMP);
    Tools.simplify(*Code);
  }
  Tools.simplify(*Made.Tail);
  Shape.Strands = Made.Strands.size();
  Shape.Accesses = std::move(*Accesses);
  Made.Inspector = &Head.release();
  return Made;
}

} // namespace specc
