// Of the loops that the master was in while it ran alone, the one that answers for the idle cores.
//
// Any loop of a nest could have used them. One that mostly ran in parallel answers for its own
// sequential rest. One whose inner loops did is passed over, unless the master was between those.
// Of the others it is the one with the most telling obstacle, and the outermost of equals.
#ifndef SPECC_REPORT_BLAME_H
#define SPECC_REPORT_BLAME_H

#include "Report/Stacks.h"

namespace specc::trace {

class Blame {
public:
  /// `Parallel`: how long each block ran on several cores. `SampleTime`: what a sample stands for.
  Blame(const Trace &Run, const SourceStacks &Stacks,
        const std::map<const SourceBlock *, Seconds> &Parallel, Seconds SampleTime);

  /// Null if the master was in no loop.
  const SourceBlock *blockFor(const SourceStack &Sample) const;
  bool hasParallelInside(const SourceBlock &Block) const;

private:
  struct Facts {
    Seconds Alone = 0, Parallel = 0, ParallelInside = 0;
    int Rank = 0;
  };

  std::map<const SourceBlock *, Facts> Known;
};

} // namespace specc::trace

#endif
