// The master's part in a region in which it computes: it runs the gaps between the tasks, and any
// task that fails or is late. So it never depends on a slave, and a failed guess costs only the
// time of another core.
//
// Its writes are untracked. Slaves learn of those that matter from `HotLines`.
#include "master/Outputs.h"
#include "master/Speculation.h"
#include "memory/Mailbox.h"
#include "platform/Image.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

char specc_speculating;

namespace specc {
namespace {

/// Between looks at the slaves.
constexpr Seconds ShortestChunk = 0.1e-3;
constexpr Seconds LongestChunk = 2e-3;

} // namespace

void Speculation::runBesideSlaves() {
  Shared.Computing = this;
  specc_speculating = 1;
  while (!Over) {
    receiveAll();
    dispatch();
    extend();
    if (Pieces.empty())
      break;
    if (uint64_t Gap = Pieces.front().First - Done.Iterations) {
      Seconds Chunk = std::clamp(Learnt.Sizer.target() / 4, ShortestChunk, LongestChunk);
      compute(std::min(Gap, 1 + uint64_t(Chunk / Learnt.Speeds.onMaster())));
    } else {
      meetOldest();
    }
    if (!Done.Interrupted) {
      Shared.Slaves.lendIdleSlaves(false);
      showProgress(Shared, Asked.Block, Asked.First + Done.Iterations,
                   Asked.Remaining ? Asked.First + *Asked.Remaining : 0);
    }
  }
  if (!Over && !Draining) // What is left is not worth a task, or cannot be predicted.
    Done.GivenBack = std::min(Asked.Remaining.value_or(UINT64_MAX) - Done.Iterations,
                              Learnt.Sizer.next({}, 1) + 1);
  Known.PerIteration = Learnt.Speeds.onMaster();
}

void Speculation::silence(unsigned Block) {
  Silenced.emplace_back(Block, std::exchange(specc_countdown[Block], Never));
}

void Speculation::interrupt() {
  ++Counts.Endings["the master's own iterations do what only it can"];
  Over = Done.Interrupted = true;
  Files.forget();
  end();
}

/// Runs the program's code, with the library's state where the library has it.
int Speculation::runOwn(specc_task *Code, uint64_t Count) {
  Files.consume();
  Library.withdraw();
  int Exit = Shared.runProgram(Code, Asked.Frame, Count, State);
  Library.lend();
  Over |= !Files.follow();
  if (Loop.allocates != 0)
    Shared.Space.noteChange();
  return Exit;
}

void Speculation::compute(uint64_t Count) {
  // Predictions need the values of consecutive iterations, as a task reports them.
  forgetLostWords();
  std::vector<Address> Watched = Learnt.Values.addresses();
  auto IsLasting = [&](Address Word) {
    return image().Variables.contains(Word) || Word - addressOf(Asked.Frame) < Loop.frame_size;
  };
  bool CanSample =
      !Watched.empty() && (Loop.allocates == 0 || std::ranges::all_of(Watched, IsLasting));
  uint64_t Singles = CanSample ? std::min(Count, WordHistory::Length) : 0;
  std::vector<uint32_t> Samples;
  auto Sample = [&] {
    for (Address Word : Watched)
      Samples.push_back(*pointerTo<uint32_t>(Word));
  };
  Seconds Start = now();
  uint64_t Ran = 0;
  for (uint64_t Next = 0; Ran < Count && Done.Exit == SPECC_UNFINISHED && !Done.Interrupted;
       Ran += Next) {
    Next = std::max<uint64_t>(Count - Ran - std::min(Singles, Count - Ran), 1);
    if (Count - Ran <= Singles)
      Sample();
    Done.Exit = runOwn(Loop.native, Next);
  }
  Seconds Duration = now() - Start;
  Done.Iterations += Ran;
  Over |= Done.Exit != SPECC_UNFINISHED;
  if (Done.Exit == SPECC_UNFINISHED)
    Learnt.Speeds.noteOwn(Ran, Duration);
  if (!Over && Singles != 0) {
    Sample();
    Learnt.Values.learn(Watched, Samples, Singles == Count);
  }
  Shared.Events.spend(Activity::Committed, Duration);
  accountBeside(Ran, Duration);
}

Pace::Backlog Speculation::backlog() const {
  Pace::Backlog Ahead{0, cutSoFar() - Done.Iterations, Pieces.size()};
  std::map<unsigned, Seconds> FreeAt;
  for (const Piece &Each : Pieces) {
    Ahead.GapIterations -= Each.Count;
    if (!Each.Result)
      FreeAt[Each.Slave] = Each.DueAt;
  }
  if (FreeAt.size() >= Schedule.slaveCount())
    Ahead.OfSlave = std::max(std::ranges::min(std::views::values(FreeAt)) - now(), 0.0);
  return Ahead;
}

void Speculation::awaitOldest(unsigned Slave) {
  constexpr Seconds ForcedPatience = 5;
  Seconds Start = now();
  Mailbox &Box = Mailbox::of(Slave);
  TaskId Id = Pieces.front().Request.Id;
  Box.Stop = Id;
  Seconds Limit = Start;
  if (Shared.Config.forced())
    Limit += ForcedPatience;
  else if (Box.Task == Id)
    Limit += Learnt.Speeds.patience(Start - Box.StartedAt, Box.Done, Pieces.front().Request.Step);
  // If it takes long, its reads so far show whether it is on a wrong guess.
  for (Seconds CheckAt = Start + LongestChunk; now() < Limit && !Over && Schedule.pieceOf(Id);) {
    if (now() > CheckAt) {
      Shared.Slaves.check(Slave);
      CheckAt += now() - Start;
    }
    Shared.Slaves.wait(std::min(Limit, CheckAt) - now());
    receiveAll();
  }
  if (Schedule.pieceOf(Id) && Box.Task == Id)
    Learnt.Speeds.noteUnfinished(Box.Done + Pieces.front().Request.Step, now() - Box.StartedAt);
  Shared.Events.spend(Activity::Synchronization, now() - Start);
}

/// The master has come to the oldest task. It takes the result, or else the iterations.
void Speculation::meetOldest() {
  ++Met;
  Seconds Start = now();
  Seconds Length = double(Pieces.front().Count) * Learnt.Speeds.onSlave();
  TaskId Id = Pieces.front().Request.Id;
  if (std::optional<unsigned> Slave = Schedule.slaveOf(Schedule.oldest()))
    awaitOldest(*Slave);
  uint64_t Before = Done.Iterations;
  // What arrived meanwhile may have squashed it.
  if (!Pieces.empty() && Pieces.front().Request.Id == Id) {
    Seconds Arrived = now();
    bool Finished = Schedule.isFinished(Schedule.oldest());
    Learnt.Speeds.noteArrival(Length, Arrived - Start, Finished);
    Finished ? settleOldest() : takeOver();
    Learnt.Speeds.noteCommit(now() - Arrived);
  }
  accountBeside(Done.Iterations - Before,
                double(Done.Iterations - Before) * Learnt.Speeds.onMaster());
}

/// The oldest task's iterations become part of the gap. Later tasks stand.
void Speculation::takeOver() {
  discardAttempt(Pieces.front());
  Pieces.pop_front();
  Schedule.abandonOldest();
}

/// In the steps that its head took, since each call logs for itself.
bool Speculation::runTail(const Piece &Subject) {
  const TaskResult &Head = *Subject.Result;
  if (Loop.tail_calls_library != 0 && Gate::usesLibrary(Head))
    return false;
  specc_log_cursor =
      Subject.LogSlot != 0 ? pointerTo(Subject.LogSlot) : const_cast<char *>(Head.Log.data());
  for (uint64_t Ran = 0, Next = 0; Ran < Head.Begun; Ran += Next) {
    Next = Subject.Request.stepAfter(Ran);
    runOwn(Loop.plain_tail, Next);
  }
  return true;
}

void Speculation::accountBeside(uint64_t Iterations, Seconds Work) {
  Seconds Now = now();
  Seconds Wall = Now - std::exchange(AccountedTo, Now);
  Known.OnSlaves.noteParallel(Iterations, Work, Wall);
  Shared.noteParallel(Counts, Wall, Work);
  // Tasks in flight have yet to be credited.
  Seconds Pending =
      double(cutSoFar() - Done.Iterations - backlog().GapIterations) * Learnt.Speeds.onMaster();
  // The first tasks pay for the snapshot and for cold pages.
  constexpr size_t FewTasks = 3;
  if (!Shared.Config.forced() && Met >= FewTasks &&
      (Learnt.waits() || Known.OnSlaves.isLosing(Asked.Allowance + Pending))) {
    Over = Done.Lost = true;
    Done.Futile = Learnt.waits();
  }
}

} // namespace specc
