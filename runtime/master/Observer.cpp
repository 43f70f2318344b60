#include "master/Observer.h"

#include "master/Gate.h"
#include "master/Runtime.h"
#include "master/Streams.h"
#include "platform/Arenas.h"
#include "platform/LibraryState.h"
#include "platform/Mappings.h"
#include "prediction/Steps.h"
#include "trace/Json.h"

#include <algorithm>
#include <bit>
#include <fcntl.h>
#include <unistd.h>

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

class Observer {
public:
  Observer(Runtime &Shared, unsigned Block, char *Frame, ProgramState &State, ObserverLog &Log)
      : Shared(Shared), Loop(specc_program_v1.blocks[Block]), Frame(Frame), State(State), Log(Log) {
  }

  void measureCosts();
  /// False once there is no more to see.
  bool runTask(uint64_t Count);

private:
  struct Change {
    unsigned Task = 0;
    unsigned Site = 0;
    /// That task's forecast had the same value.
    bool Foreseen = false;
  };

  void report(const JsonList &Entry);
  TaskResult ask(TaskRequest Request);
  TaskResult runVersion(specc_task *Code, uint64_t Count, const Bytes &Logged = {});
  std::string needsOf(const TaskResult &Whole, const TaskResult *Head);
  void noteChanges(const TaskResult &Whole);

  Runtime &Shared;
  const specc_block &Loop;
  char *Frame;
  ProgramState &State;
  ObserverLog &Log;
  LibraryState Library{State};
  Streams Files;
  Gate Judge{Shared.Space, Shared.Slaves, Files, State};
  ValuePredictor Values;
  std::unordered_map<Address, std::array<Change, LineSize / WordSize>> Changes;
  std::vector<Patch> Forecast;
  Extent Arena;
  size_t ArenaSize = 0;
  unsigned Tasks = 0;
};

void Observer::report(const JsonList &Entry) {
  std::string Text = (Log.Length == 0 ? "\n" : ",\n") + Entry.object();
  if (Log.Length + Text.size() > Log.Text.size())
    _exit(0);
  Log.Length += Text.copy(&Log.Text[Log.Length], Text.size());
}

TaskResult Observer::ask(TaskRequest Request) {
  Request.Id = Shared.Schedule.newAttempt();
  Request.Frame = addressOf(Frame);
  Shared.Slaves.start(0, Request);
  for (; Shared.Schedule.slaveCount() != 0; Shared.Slaves.wait(0.1))
    while (std::optional<Message> Arrived = Shared.Slaves.receive()) {
      if (Arrived->Kind == MessageKind::Forecast)
        Forecast = decode<TaskPatches>(*Arrived).Patches;
      else if (Arrived->Kind == MessageKind::Result && decode<TaskId>(*Arrived) == Request.Id)
        return decode<TaskResult>(*Arrived);
    }
  _exit(0);
}

void Observer::measureCosts() {
  constexpr size_t Payload = 256 * KiB;
  Shared.Slaves.beginRegion(State.modes(), {}, 0, Cluster::Demand::One);
  Seconds Start = now();
  TaskRequest Nothing{.Code = [](char *, unsigned long) { return 0; }};
  Seconds Sharing = Shared.Slaves.costOfStarting();
  ask(Nothing);
  Seconds Initialization = std::max(now() - Start - Sharing, 0.0);

  auto RoundTrip = [&](size_t Size, bool Cancels) {
    Seconds Least = 1;
    for (int Round = 0; Round < 4; ++Round) {
      if (Cancels) {
        TaskRequest Doomed{.Id = Shared.Schedule.newAttempt(),
                           .Code = Loop.tracked,
                           .Frame = addressOf(Frame),
                           .Count = 1 << 20};
        Shared.Slaves.start(0, Doomed);
        usleep(100);
        Shared.Slaves.cancel(0, Doomed.Id);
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

TaskResult Observer::runVersion(specc_task *Code, uint64_t Count, const Bytes &Logged) {
  constexpr size_t LargestArena = 256 * MiB;
  for (unsigned Streams = 0;;) {
    if (Arena.size() < ArenaSize) {
      Arena = allocateArena(ArenaSize);
      Shared.Space.noteChange();
    }
    TaskRequest Request{.Code = Code, .Count = Count, .Arena = Arena, .Suspect = 1, .Log = Logged};
    if (Code == Loop.tracked) {
      Request.Forecast = Loop.forecast;
      Request.Watched = Values.addresses();
      Request.Singles = Request.Watched.empty() ? 0 : std::min(Count, WordHistory::Length);
    }
    TaskResult Result = ask(Request);
    if (Result.How == Outcome::NeedsArena && ArenaSize < LargestArena &&
        Result.Detail < LargestArena) {
      ArenaSize = std::max({4 * ArenaSize, MiB, 2 * Result.Detail});
    } else if (Result.How == Outcome::NeedsInput && Streams++ == 0 &&
               Files.peek(Result.Detail, 4 * MiB)) {
      Shared.Slaves.beginRegion(State.modes(), Files.windows(), 0, Cluster::Demand::One);
    } else {
      Values.learn(Request.Watched, Result.History, Request.Singles == Count);
      return Result;
    }
  }
}

/// The words that the task read and an earlier one changed: the nearest few of each kind.
std::string Observer::needsOf(const TaskResult &Whole, const TaskResult *Head) {
  constexpr size_t MostOfAKind = 3;
  std::vector<Patch> Steps = steppedInputs(Loop, Frame, 0);
  auto InHead = byLine(Head ? Head->Reads : Whole.Reads);
  std::array<std::multimap<unsigned, std::pair<Address, uint64_t>>, 4> Kinds;
  for (const Patch &Read : Whole.Reads)
    if (auto Line = Changes.find(Read.Line); Line != Changes.end())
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

void Observer::noteChanges(const TaskResult &Whole) {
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

bool Observer::runTask(uint64_t Count) {
  ++Tasks;
  // Its time should not include the first touch of the slave's pages.
  if (isLong(Tasks))
    ask({.Code = Loop.tracked, .Count = Count, .Arena = Arena});
  Forecast.clear();
  std::optional<TaskResult> Head;
  std::optional<TaskResult> Tail;
  if (Loop.head)
    Head = runVersion(Loop.head, Count);
  if (Head && Head->How == Outcome::Done)
    Tail = runVersion(Loop.tail, Count, Head->Log);
  TaskResult Whole = runVersion(Loop.tracked, Count);
  if (!Judge.canCommit(Whole)) {
    report(JsonList().set("given_back", '"' + Whole.Why + '"'));
    return false;
  }
  JsonList Entry;
  Entry.set("count", Count)
      .set("leaves", Whole.Exit != SPECC_UNFINISHED)
      .set("seconds", Whole.Duration)
      .set("forecast", Whole.ForecastDuration)
      .set("head", Head ? Head->Duration : 0)
      .set("tail", Tail ? Tail->Duration : 0)
      .set("log", Head ? Head->LogSize : 0)
      .set("reads", Whole.Reads.size())
      .set("writes", Whole.Writes.size() + Whole.Sums.size())
      .set("effects", Whole.Effects.size())
      .set("needs", needsOf(Whole, Tail ? &*Head : nullptr));
  noteChanges(Whole);

  Whole.Effects.clear();
  Seconds Start = now();
  std::ignore = Judge.staleReads(Whole.Reads);
  Judge.commit(Whole, std::exchange(Arena, {}));
  report(Entry.set("update", now() - Start));
  if (std::has_single_bit(Tasks))
    for (const ValuePredictor::Word &Each : Values.words()) {
      JsonList Series;
      for (uint32_t Value : Each.History.values())
        Series.add(Value);
      report(JsonList().set("word", Each.Where).set("values", Series.array()));
    }
  return Whole.Exit == SPECC_UNFINISHED;
}

/// A reader of the program's output must not wait for the observer to close it too.
void letGoOfOutputs() {
  constexpr int UsualDescriptors = 256;
  int Nowhere = open("/dev/null", O_WRONLY);
  for (int Descriptor = 0; Descriptor < UsualDescriptors; ++Descriptor)
    if (int Flags = fcntl(Descriptor, F_GETFL); Flags >= 0 && (Flags & O_ACCMODE) != O_RDONLY)
      dup2(Nowhere, Descriptor);
}

} // namespace

void observe(Runtime &Shared, unsigned Block, char *Frame, Seconds PerIteration, Seconds Term,
             ProgramState &State, ObserverLog &Log) {
  constexpr unsigned FewestTasks = 4;
  letGoOfOutputs();
  Shared.Config.Slaves = 1;
  Shared.Config.Mode = Policy::Always;
  if (!Shared.Slaves.ready(10))
    _exit(0);
  Observer Watcher(Shared, Block, Frame, State, Log);
  Watcher.measureCosts();
  Seconds End = now() + Term;
  for (unsigned Task = 1; Task <= FewestTasks || now() < End; ++Task)
    if (!Watcher.runTask(iterationsOf(Task, PerIteration)))
      break;
  _exit(0);
}

} // namespace specc
