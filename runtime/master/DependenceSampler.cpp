#include "master/DependenceSampler.h"

#include "library/Streams.h"
#include "master/Gate.h"
#include "master/Runtime.h"
#include "platform/LibraryState.h"
#include "platform/Mappings.h"
#include "platform/Process.h"
#include "policy/Recurrence.h"
#include "policy/Steps.h"
#include "telemetry/Json.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>

namespace specc {
namespace {

constexpr size_t WordSize = sizeof(uint32_t);
/// Short tasks show the dependences, and a long one now and then shows the cost of tracking.
constexpr Seconds ShortTask = 0.4e-3;
constexpr Seconds LongTask = 10e-3;
/// Only several iterations tell scratch memory from results. They may take this long.
constexpr uint64_t SeveralIterations = 4;
constexpr Seconds LongestTask = 0.1;

bool isLong(unsigned Task) { return Task % 12 == 4; }

uint64_t iterationsOf(unsigned Task, Seconds PerIteration) {
  auto Within = [&](Seconds Length) {
    return std::max<uint64_t>(uint64_t(Length / PerIteration), 1);
  };
  return isLong(Task) ? std::max(Within(LongTask), std::min(SeveralIterations, Within(LongestTask)))
                      : Within(ShortTask);
}

template <typename Visitor> void forEachWord(Address Line, ByteMask Mask, Visitor Visit) {
  for (size_t At = 0; At < LineSize; At += WordSize)
    if ((Mask & maskOf(At, WordSize)) != 0)
      Visit(Line + At);
}

std::unordered_map<Address, const Patch *> byLine(std::span<const Patch> Patches) {
  std::unordered_map<Address, const Patch *> Lines;
  for (const Patch &Each : Patches)
    Lines[Each.Line] = &Each;
  return Lines;
}

bool holds(const std::unordered_map<Address, const Patch *> &Lines, Address Word) {
  auto Found = Lines.find(alignDown(Word, LineSize));
  return Found != Lines.end() && (Found->second->Mask & maskOf(Word % LineSize, WordSize)) != 0;
}

/// The program itself makes the output.
struct SilentGate final : Gate {
  using Gate::Gate;
  void commit(const TaskResult &Result, Extent Arena) override {
    TaskResult Silent = Result;
    Silent.Effects.clear();
    Gate::commit(Silent, Arena);
  }
};

class DependenceSampler final : TaskSource {
public:
  DependenceSampler(Runtime &Shared, unsigned Block, char *Frame, ProgramState &State,
                    SamplerLog &Log)
      : Shared(Shared), Block(Block), Loop(specc_program_v1.blocks[Block]), Frame(Frame),
        State(State), Log(Log) {}

  bool TriesLeap = false;

  /// `Launch`: how long the slave took to answer.
  void measureCosts(Seconds Launch);
  /// False once there is no more to see.
  bool runTask(uint64_t Count);

private:
  struct Change {
    unsigned Task = 0;
    unsigned Site = 0;
    /// That task's forecast had the same value.
    bool Foreseen = false;
  };

  void onForecast(const Task &, std::span<const Patch> Written) override {
    Forecast = std::vector(Written.begin(), Written.end());
  }
  bool awaits(TaskId) const override { return Shared.Slaves.Schedule.slaveCount() != 0; }

  void report(const JsonList &Entry);
  TaskId issue(TaskRequest Request);
  TaskId ask(TaskRequest Request);
  TaskId runVersion(specc_task *Code, uint64_t Count, const TaskResult *Head = nullptr);
  TaskResult takeResult(TaskId Id);
  std::string needsOf(const TaskResult &Whole, const TaskResult *Head);
  void noteChanges(const TaskResult &Whole);

  Runtime &Shared;
  unsigned Block;
  const specc_block &Loop;
  char *Frame;
  ProgramState &State;
  SamplerLog &Log;
  LibraryState Library{State};
  Streams Files;
  SilentGate Memory{Shared.Slaves, Files, State, Block};
  size_t ArenaSize = 0;
  Engine Runner{*this, Shared.Slaves, Memory, Shared.Mischief, ArenaSize};
  ValuePredictor Values;
  std::unordered_map<Address, std::array<Change, LineSize / WordSize>> Changes;
  std::vector<Patch> Forecast;
  unsigned Tasks = 0;
};

void DependenceSampler::report(const JsonList &Entry) {
  std::string Text = (Log.Length == 0 ? "\n" : ",\n") + Entry.object();
  if (Log.Length + Text.size() > Log.Text.size())
    std::_Exit(0);
  Log.Length += Text.copy(&Log.Text[Log.Length], Text.size());
}

TaskId DependenceSampler::issue(TaskRequest Request) {
  TaskId Id = Request.Id = Shared.Slaves.Schedule.newAttempt();
  Request.Frame = addressOf(Frame);
  Runner.issue({.Block = Block, .Request = std::move(Request)});
  return Id;
}

TaskId DependenceSampler::ask(TaskRequest Request) {
  TaskId Id = issue(std::move(Request));
  Runner.await(Id, std::numeric_limits<Seconds>::max());
  if (!Runner[Id].Result)
    std::_Exit(0);
  return Id;
}

/// Of a task that was run only to be looked at.
TaskResult DependenceSampler::takeResult(TaskId Id) {
  TaskResult Result = *Runner[Id].Result;
  Runner.squash(Id);
  return Result;
}

void DependenceSampler::measureCosts(Seconds Launch) {
  constexpr size_t Payload = 256 * KiB;
  Shared.Slaves.beginRegion(State.modes(), {}, 0, Cluster::Demand::One);
  Seconds Start = now();
  TaskRequest Nothing{.Code = [](char *, unsigned long) { return 0; }};
  Seconds Sharing = Shared.Slaves.costOfStarting();
  ask(Nothing);
  Seconds Initialization = Launch + std::max(now() - Start - Sharing, 0.0);

  auto RoundTrip = [&](size_t Size, bool Cancels) {
    Seconds Least = 1;
    for (int Round = 0; Round < 4; ++Round) {
      if (Cancels) {
        TaskId Doomed = issue({.Code = Loop.tracked, .Count = 1 << 20});
        sleepMicroseconds(100);
        Runner.squash(Doomed);
      }
      Seconds Sent = now();
      ask({.Code = [](char *, unsigned long) { return 0; }, .Log = Bytes(Size)});
      Least = std::min(Least, now() - Sent);
    }
    return Least;
  };
  Seconds Empty = RoundTrip(0, false);
  report(JsonList()
             .set("initialization", Initialization)
             .set("sharing", Sharing)
             .set("memory", residentBytes())
             .set("start-up", Empty)
             .set("transmission", std::max(RoundTrip(Payload, false) - Empty, 0.0) / Payload)
             .set("deletion", std::max(RoundTrip(0, true) - Empty, 0.0)));
}

TaskId DependenceSampler::runVersion(specc_task *Code, uint64_t Count, const TaskResult *Head) {
  for (unsigned Streams = 0;;) {
    TaskRequest Request{.Code = Code, .Count = Count, .Suspect = 1};
    if (Head)
      Request.Log = Head->Log;
    if (Head && Loop.hands_over != 0)
      Request.HeadWrites = Head->Writes;
    if (Code == Loop.tracked) {
      Request.Forecast = Loop.forecast;
      Request.MayLeap = std::exchange(TriesLeap, false);
      Request.Watched = Values.addresses();
      Request.Singles = Request.Watched.empty() ? 0 : std::min(Count, WordHistory::Length);
    }
    TaskId Id = ask(Request);
    const TaskResult &Result = *Runner[Id].Result;
    if (Result.How == Outcome::NeedsInput && Streams++ == 0 && Files.peek(Result.Detail, 4 * MiB)) {
      Shared.Slaves.beginRegion(State.modes(), Files.windows(), 0, Cluster::Demand::One);
    } else if (!Runner.growArenaFor(Runner[Id])) {
      Values.learn(Request.Watched, Result.History, Request.Singles == Count);
      return Id;
    }
    Runner.squash(Id);
  }
}

/// The words that the task read and an earlier one changed: the nearest few of each kind.
std::string DependenceSampler::needsOf(const TaskResult &Whole, const TaskResult *Head) {
  constexpr size_t MostOfAKind = 3;
  std::vector<Patch> Steps = steppedInputs(Loop, Frame, 0);
  auto InHead = byLine(Head ? Head->Reads : Whole.Reads);
  std::array<std::multimap<unsigned, std::pair<Address, uint64_t>>, 4> Kinds;
  for (const Patch &Read : Whole.Reads)
    if (auto Line = Changes.find(Read.Line); Line != Changes.end() && Read.StampSize == 0)
      forEachWord(Read.Line, Read.Mask, [&](Address Word) {
        const Change &Last = Line->second[Word % LineSize / WordSize];
        if (Last.Task != 0 &&
            std::ranges::none_of(Steps, [&](const Patch &Each) { return Each.covers(Word); }))
          Kinds[2 * Last.Foreseen + holds(InHead, Word)].insert(
              {Tasks - Last.Task, {Word, Read.Site}});
      });
  JsonList Needs;
  for (size_t Kind = 0; Kind < Kinds.size(); ++Kind)
    for (size_t Taken = 0; const auto &[Distance, Read] : Kinds[Kind]) {
      if (++Taken > MostOfAKind)
        break;
      auto [Word, Site] = Read;
      unsigned Writer = Changes[alignDown(Word, LineSize)][Word % LineSize / WordSize].Site;
      if (Kind < 2 && Values.words().size() < ValuePredictor::MostWords / 4)
        Values.watch(Word);
      Needs.add(JsonList()
                    .add(Word, Distance, Kind >= 2, Kind % 2 != 0,
                         variableAt(Site != 0 ? Site : Writer, Word),
                         specc_program_v1.sites[Writer].location,
                         specc_program_v1.sites[Site].location)
                    .array());
    }
  return Needs.array();
}

void DependenceSampler::noteChanges(const TaskResult &Whole) {
  auto Foreseen = byLine(Forecast);
  for (const Patch &Write : Whole.Writes) {
    auto Early = Foreseen.find(Write.Line);
    ByteMask Right =
        Early == Foreseen.end()
            ? 0
            : Early->second->Mask & ~Early->second->differencesFrom(Write.Bytes.data());
    forEachWord(Write.Line, Write.differences(), [&](Address Word) {
      Changes[Write.Line][Word % LineSize / WordSize] = {
          Tasks, unsigned(Write.Site),
          (Write.Mask & ~Right & maskOf(Word % LineSize, WordSize)) == 0};
    });
  }
}

bool DependenceSampler::runTask(uint64_t Count) {
  ++Tasks;
  // Its time should not include the first touch of the slave's pages.
  if (isLong(Tasks))
    Runner.squash(ask({.Code = Loop.tracked, .Count = Count}));
  Forecast.clear();
  std::optional<TaskResult> Head;
  std::optional<TaskResult> Tail;
  if (Loop.head && (Loop.splits_singly == 0 || Count == 1))
    Head = takeResult(runVersion(Loop.head, Count));
  if (Head && Head->How == Outcome::Done)
    Tail = takeResult(runVersion(Loop.tail, Count, &*Head));
  TaskId Id = runVersion(Loop.tracked, Count);
  TaskResult Whole = *Runner[Id].Result;
  Seconds Start = now();
  Verdict Found = Runner.validate(Id);
  Seconds Validation = now() - Start;
  // Tasks run one by one, so only the allocator's headers can be stale. Nobody uses this memory.
  if (Whole.How != Outcome::Done || Found.Is == Verdict::Refused) {
    report(JsonList().set("given_back", '"' + Whole.Why + '"'));
    return false;
  }
  JsonList Entry;
  Entry.set("count", Count)
      .set("leaves", Whole.Exit != SPECC_UNFINISHED)
      .set("seconds", Whole.Duration)
      .set("forecast", Whole.ForecastDuration)
      .set("leaps", Whole.Leapt)
      .set("head", Head ? Head->Duration : 0)
      .set("tail", Tail ? Tail->Duration : 0)
      .set("log", Head ? Head->LogSize : 0)
      .set("reads", Whole.Reads.size())
      .set("writes", Whole.Writes.size() + Whole.Sums.size())
      .set("effects", Whole.Effects.size())
      .set("needs", needsOf(Whole, Tail ? &*Head : nullptr));
  noteChanges(Whole);

  Start = now();
  Runner.commit(Id);
  report(Entry.set("update", Validation + now() - Start));
  if (std::has_single_bit(Tasks))
    for (const ValuePredictor::Word &Each : Values.words()) {
      JsonList Series;
      for (uint32_t Value : Each.History.values())
        Series.add(Value);
      report(JsonList().set("word", Each.Where).set("values", Series.array()));
    }
  return Whole.Exit == SPECC_UNFINISHED;
}

} // namespace

void sampleDependences(Runtime &Shared, unsigned Block, char *Frame, Seconds PerIteration,
                       Seconds Term, ProgramState &State, SamplerLog &Log) {
  constexpr unsigned FewestTasks = 4;
  Shared.Config.Slaves = 1;
  Shared.Config.Mode = Policy::Always;
  Seconds Start = now();
  if (!Shared.Slaves.ready(10))
    std::_Exit(0);
  Seconds Launch = now() - Start;
  DependenceSampler Watcher(Shared, Block, Frame, State, Log);
  Watcher.measureCosts(Launch);
  // In the first task only, so that the others time the forecast.
  Watcher.TriesLeap = PerIteration * Recurrence::Samples < Term * FewestTasks;
  Seconds End = now() + Term;
  for (unsigned Task = 1; Task <= FewestTasks || now() < End; ++Task)
    if (!Watcher.runTask(iterationsOf(Task, PerIteration)))
      break;
  std::_Exit(0);
}

} // namespace specc
