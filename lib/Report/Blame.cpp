#include "Report/Blame.h"

#include "Explain/Remedies.h"
#include "Report/Obstacles.h"

#include <llvm/ADT/STLExtras.h>

namespace specc::trace {
namespace {

/// From the least telling.
enum Evidence : uint8_t { NoLoop, Slight, Untried, Obstructed, Unprofitable, Removable, Requested };

bool isMuchOf(Seconds Parallel, Seconds Alone) { return 3 * Parallel > Alone; }

Evidence evidenceOn(const Trace &Run, const SourceBlock &Block, bool WasTried) {
  const Statistics *Counts = Run.countsOf(Block.Kind, Block.Location);
  if (Block.Refusal == "pragma")
    return Requested;
  if (!remedyForRefusal(Block.Refusal, Block.Detail).Change.empty())
    return Removable;
  if (std::optional<Obstacle> Met = Counts ? findObstacle(Run, *Counts) : std::nullopt;
      Met && Met->Frequent)
    return Obstructed;
  if (Block.Kind != "loop")
    return NoLoop;
  if (Block.Refusal.empty())
    return WasTried ? Unprofitable : Untried;
  return Block.Refusal == "dependent" ? Untried : Slight;
}

} // namespace

Blame::Blame(const Trace &Run, const SourceStacks &Stacks,
             const std::map<const SourceBlock *, Seconds> &Parallel, Seconds SampleTime) {
  constexpr double ShareOfRealTrial = 0.02;
  std::map<const SourceBlock *, double> Samples;
  for (const SourceStack &Each : Stacks.Samples)
    for (const SourceBlock *Block : Each.Blocks) {
      Known[Block].Alone += Each.Alone ? SampleTime : 0;
      ++Samples[Block];
    }
  for (auto &[Block, Each] : Known) {
    Each.Parallel = Parallel.contains(Block) ? Parallel.at(Block) : 0;
    Each.Rank = evidenceOn(Run, *Block, Each.Parallel > ShareOfRealTrial * Each.Alone);
  }
  // A block's parallel time is shared among its callers as its samples are.
  for (const SourceStack &Each : Stacks.Samples)
    for (Seconds Inside = 0; const SourceBlock *Block : llvm::reverse(Each.Blocks)) {
      Known[Block].ParallelInside += Inside;
      Inside += Known[Block].Parallel / Samples[Block];
    }
}

bool Blame::hasParallelInside(const SourceBlock &Block) const {
  auto Found = Known.find(&Block);
  return Found != Known.end() && isMuchOf(Found->second.ParallelInside, Found->second.Alone);
}

const SourceBlock *Blame::blockFor(const SourceStack &Sample) const {
  const SourceBlock *Best = nullptr;
  int BestRank = NoLoop;
  for (const SourceBlock *Block : Sample.Blocks) {
    const Facts &Each = Known.at(Block);
    if (Block->Kind == "loop" && isMuchOf(Each.Parallel, Each.Alone))
      return Block;
    if (int Rank = hasParallelInside(*Block) ? NoLoop : Each.Rank;
        Rank > BestRank || (BestRank == NoLoop && Block->Kind == "loop")) {
      Best = Block;
      BestRank = Rank;
    }
  }
  return Best;
}

} // namespace specc::trace
