// A region's loop as it is in the running program: its memory, its streams and its native code.
//
// The master's own writes are untracked. Slaves learn of those that matter from `HotLines`.
#ifndef SPECC_RUNTIME_MASTER_PROGRAMLOOP_H
#define SPECC_RUNTIME_MASTER_PROGRAMLOOP_H

#include "engine/LoopRegion.h"
#include "master/Gate.h"
#include "platform/LibraryState.h"
#include "platform/Signals.h"
#include "policy/HotLines.h"

namespace specc {

class ProgramLoop final : LoopBody {
public:
  struct Entry {
    char *Frame = nullptr;
    ProgramState &State;
    /// The streams that the loop has been seen to read.
    std::span<const Address> Inputs;
    HotLines &Hot;
    Predictors Enabled;
  };

  ProgramLoop(Cluster &Slaves, Chaos &Mischief, Accounts &Books, LoopHistory &Known,
              const Entry &Given, const RegionRequest &Asked);

  RegionResult run();
  /// The master's own iterations did what no task could.
  bool wasInterrupted() const { return Interrupted; }
  /// Its tasks read ahead in a stream, which the master's own iterations would not record.
  bool peeksAtInput() const { return Peeks; }

  /// The loop whose iterations the master is running, or null. It has the other cores.
  static ProgramLoop *computing();
  /// From those iterations: a hook inside has fired,
  void silence(unsigned Block);
  /// or they are about to do what no task could.
  void interrupt();

private:
  bool canPredict(uint64_t Distance) override { return predict(Distance, nullptr); }
  void addInputs(TaskRequest &Request, IterationRange &Subject, const IterationRange *Previous,
                 uint64_t Distance) override;
  bool holds(Address Word, uint32_t Value) override;
  bool hasWindow(Address Stream) override;
  void noteReads(std::span<const Patch> Reads) override;
  void noteStale(std::span<const Patch> Stale) override;
  bool noteForecast(std::span<const Patch> Written) override;
  OwnRun compute(uint64_t Count) override;
  bool takesTails() override { return TakesTails; }
  bool runTail(const Task &Head) override;
  bool attend(uint64_t Done) override;

  void end();
  void forgetLostWords();
  bool predict(uint64_t Distance, IterationRange *Subject);
  int runOwn(specc_task *Code, uint64_t Count);

  Cluster &Slaves;
  const specc_block &Loop;
  LoopHistory &Known;
  Chaos &Mischief;
  Accounts &Books;
  BlockStatistics &Counts;
  Entry Given;
  RegionRequest Asked;

  BlockedSignals Deferred = BlockedSignals::handled();
  LibraryState Library{Given.State};
  Streams Files;
  Gate Memory{Slaves, Files, Given.State, Asked.Block};
  LoopRegion Region;

  /// The hooks inside that have been turned off, and their countdowns.
  std::vector<std::pair<unsigned, long>> Silenced;
  bool TakesTails = false;
  bool Interrupted = false;
  bool LostInput = false;
  bool Peeks = false;
};

} // namespace specc

#endif
