// Remote slaves that run the iterations of one loop together, and keep its data between them.
//
// The *leader* runs the loop, from the master's real state. Each provable loop inside it is a
// *sweep*: the leader sends a plan down a tree, every member runs one chunk, and the outcomes come
// back up. A member goes on owning what it has written, so only borders travel. The master's memory
// stays as it was until all members return theirs. That is the checkpoint: if one is lost, the
// loop goes on from there.
#ifndef SPECC_RUNTIME_SLAVE_TEAM_H
#define SPECC_RUNTIME_SLAVE_TEAM_H

#include "inplace/Sweep.h"
#include "policy/TeamPolicy.h"
#include "slave/TeamMemory.h"

namespace specc {

class Team {
public:
  /// Changes the request into that of this member's part, for `runTask`.
  Team(Peers &Others, View &Memory, TaskRequest &Request);
  Team(const Team &) = delete;
  Team &operator=(const Team &) = delete;
  ~Team();

  /// Of the running task, or null.
  static Team *current();
  /// As `specc_delegate`. `Lowest`: all that the loop can reach of the stack lies above this.
  int enter(unsigned Block, specc_task *Code, char *Frame, long Trips, Address Lowest);
  /// While a chunk runs.
  void attend() { Link.attend(); }
  /// Adds to the result of a part that has ended well.
  void finish(TaskResult &Result);

private:
  struct SweepPlan {
    /// Null once the leader has done.
    specc_task *Code = nullptr;
    Address Frame = 0;
    /// The top of the leader's.
    Bytes Stack;
    /// For each member that has a chunk.
    std::vector<uint64_t> Counts;
    Bytes Frames;
    std::vector<Holding> Claims;

    size_t frameSize() const { return Frames.size() / Counts.size(); }
    static void fields(auto &Self, auto &Visit) {
      Visit(Self.Code, Self.Frame, Self.Stack, Self.Counts, Self.Frames, Self.Claims);
    }
  };
  /// In a report, its frame follows it.
  struct ChunkOutcome {
    unsigned Member = 0;
    int Errno = 0;
    uint32_t FloatFlags = 0;
    Seconds Work = 0;
    Seconds Fetching = 0;
  };

  int lead(char *Frame);
  void follow();
  std::optional<std::vector<Holding>> claimsOf(const specc_block &Loop,
                                               std::span<const AccessSet> Touched);
  void announce(const SweepPlan &Plan);
  /// Returns the report of this member's subtree.
  Bytes takePart(const SweepPlan &Plan);
  Bytes runChunk(const SweepPlan &Plan);
  Bytes distribute(const specc_block &Loop, SweepPlan &Plan, std::span<SweepChunk> Chunks);

  Peers &Others;
  TeamLink Link;
  TeamMemory Memory;
  specc_task *LoopCode;
  uint64_t MostIterations;
  TeamTerm Term;
  bool Forced;
  bool InChunk = false;

  uint64_t Iterations = 0;
  std::map<unsigned, uint64_t> Swept;
  /// The part of this member's waits for the master's memory that the leader knows of.
  Seconds Reported = 0;
  /// Of all members in the present iteration: their time in chunks, and in those waits.
  Seconds Work = 0;
  Seconds Fetching = 0;
};

} // namespace specc

#endif
