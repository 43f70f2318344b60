// One account of a run. Every second of every core goes to one place in the program and to one
// cause, and all figures of a report derive from it.
//
// The elapsed time falls into *parallel stretches*, which the runtime times, and the rest, in which
// the master runs alone and which its stack samples divide. In a stretch, each core's work is
// timed, and what is left is waiting. So the account adds up unless a second has been counted
// twice.
#ifndef SPECC_REPORT_ACCOUNT_H
#define SPECC_REPORT_ACCOUNT_H

#include "Report/Stacks.h"

#include <array>
#include <deque>

namespace specc::trace {

enum class Cause : uint8_t { Useful, Tracking, Squashed, Waiting, Committing, Transfer, Outside };
constexpr std::array AllCauses{Cause::Useful,     Cause::Tracking, Cause::Squashed, Cause::Waiting,
                               Cause::Committing, Cause::Transfer, Cause::Outside};
const char *nameOf(Cause Why);
const char *meaningOf(Cause Why);

/// In seconds of one core.
class CoreTime {
public:
  Seconds &operator[](Cause Why) { return Parts[size_t(Why)]; }
  Seconds operator[](Cause Why) const { return Parts[size_t(Why)]; }
  Seconds total() const;

private:
  std::array<Seconds, AllCauses.size()> Parts{};
};

struct Place {
  /// A block's kind, or one of the two below.
  std::string Kind;
  /// Time in a function, outside any loop. It has no name if the samples cannot tell.
  static constexpr const char *Code = "code";
  /// The program waits for input, or sleeps.
  static constexpr const char *Blocked = "blocked";

  std::string Location, Function;
  const SourceBlock *Source = nullptr;
  const Statistics *Counts = nullptr;

  /// Its part of the elapsed time, on one core and on several.
  Seconds Alone = 0, Parallel = 0;
  CoreTime Spent;
  /// The other cores' time while the master was alone in it. It is part of `Spent`.
  Seconds Idle = 0;
  /// In a sequential run: the simulator runs it in parallel.
  bool WouldGain = false;
  /// The master was between the parallel loops inside it.
  bool Between = false;
  /// The other loops that the master was in meanwhile, and for how long.
  std::map<const SourceBlock *, Seconds> Nest;

  bool isCandidate() const { return Counts && (!Source || Source->Refusal.empty()); }
};

struct Account {
  struct AloneSpan {
    Seconds Begin = 0, End = 0;
    const Place *Where = nullptr;
  };

  double Cores = 1;
  Seconds Elapsed = 0;
  std::deque<Place> Places;
  std::vector<AloneSpan> AloneSpans;
  /// Of a sequential run, on two cores.
  std::optional<double> SimulatedSpeedup;

  CoreTime spent() const;
  /// Useful work is counted at the speed of one core alone, so this is the gain over that.
  double speedup() const { return spent()[Cause::Useful] / Elapsed; }
};

Account drawUpAccount(const Trace &Run, const SourceStacks &Stacks);

} // namespace specc::trace

#endif
