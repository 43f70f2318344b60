#include "master/Lookahead.h"

#include "master/Gate.h"
#include "platform/Arenas.h"
#include "platform/Image.h"
#include "platform/LibraryState.h"
#include "verify/Claims.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace specc {
namespace {

constexpr Seconds ShortestLocalStage = 1e-3;
constexpr Seconds ShortestRemoteStage = 20e-3;
/// How long the loops inside a stage get to show that they can use the slaves.
constexpr Seconds HeadStart = 10e-3;
constexpr Seconds PromisingHeadStart = 1;
constexpr size_t FirstArena = 4 * MiB;
constexpr size_t LargestArena = 256 * MiB;
/// Larger results are not forwarded. What needs them runs again after their commit.
constexpr size_t MostForwardedLines = 4 * MiB / LineSize;

std::map<unsigned, double> prioritiesOf(const specc_block &Block, const Hints &Advice) {
  std::map<unsigned, double> Priorities;
  for (unsigned Number = 0; const specc_stage &Stage : std::span(Block.stages, Block.stage_count)) {
    if (double Priority = Advice.find(KindNames.at(Stage.kind), Stage.location).Priority)
      Priorities[Number] = Priority;
    ++Number;
  }
  return Priorities;
}

std::vector<StageProfile> &profilesOf(SequenceRecord &Record, const specc_block &Block) {
  std::vector<StageProfile> &Known = Record.Stages[Record.Depth];
  Known.resize(Block.stage_count);
  return Known;
}

} // namespace

Lookahead::Lookahead(Runtime &Shared, unsigned Id, char *Frame, SequenceRecord &Record,
                     ProgramState &State)
    : Shared(Shared), BlockId(Id), Block(specc_program_v1.blocks[Id]), Frame(Frame),
      Branches(Record.Branches), Outermost(Record.Depth == 0), Known(profilesOf(Record, Block)),
      Counts(Shared.Counts[Id].Stages), State(State),
      Tree({Block.stages, Block.stage_count}, Record.Branches, 0), ArenaSize(FirstArena) {
  Tree.Rule.Speculates = Shared.Config.Mode != Policy::NoSpeculation;
  Tree.Rule.PredictsBranches = Shared.Config.Enabled.Branch;
  if (!Record.Priorities)
    Record.Priorities = prioritiesOf(Block, Shared.Advice);
  Tree.Rule.Priorities = *Record.Priorities;
  Shared.Open.push_back(this);
}

Lookahead::~Lookahead() {
  Shared.Open.pop_back();
  Shared.Slaves.endRegion();
}

// ---- Running ahead ----------------------------------------------------------

bool Lookahead::holdsSlaves(const Runtime &Shared) {
  return std::ranges::any_of(Shared.Open, [](const Lookahead *Each) {
    return std::ranges::any_of(Each->Attempts, [](const auto &One) { return !One.second.Result; });
  });
}

void Lookahead::awaitSlaves(Runtime &Shared) {
  constexpr Seconds Patience = 0.2;
  for (Seconds Limit = now() + Patience; holdsSlaves(Shared) && now() < Limit; attend(Shared))
    Shared.Slaves.wait(1e-3);
}

bool Lookahead::ranLongEnough() const {
  const specc_stage &Stage = stageOf(Tree.root());
  Seconds Now = now();
  Seconds Running = Now - RootStartedAt;
  Seconds Before = Known[Tree[Tree.root()].Stage].Duration;
  if (Stage.heavy != 0 && Outermost && Tree.Rule.Priorities.contains(Tree[Tree.root()].Stage))
    return true;
  if (Now < Shared.GraceEnds + HeadStart || Stage.heavy == 0)
    return false;
  bool Paid = Stage.loops != SPECC_NO_LOOPS && Known[Tree[Tree.root()].Stage].InsidePaid;
  if ((Stage.loops == SPECC_PROMISING_LOOPS || Paid) && Early.empty())
    return Running > PromisingHeadStart;
  return Running > HeadStart || Before > ShortestLocalStage;
}

Seconds Lookahead::gainInsideRoot() const {
  return (Shared.ParallelWork - WorkAtRootStart) - (Shared.ParallelWall - WallAtRootStart);
}

bool Lookahead::wantsSlaves() const {
  if (!isOnMaster())
    return true;
  // Forced tests give the loops inside their turn.
  if (Shared.Config.forced())
    return stageOf(Tree.root()).loops == SPECC_NO_LOOPS || !Early.empty();
  constexpr double GoodSpeedup = 1.3;
  Seconds Running = now() - RootStartedAt;

  return ranLongEnough() && Running + gainInsideRoot() < GoodSpeedup * Running + 1e-6 &&
         Shared.Slaves.costOfStarting() < 0.2 * (now() - Shared.StartedAt);
}

uint64_t Lookahead::stagesNotWorthATask() const {
  Seconds Shortest = Shared.Slaves.isRemote() ? ShortestRemoteStage : ShortestLocalStage;
  Seconds Now = now();
  uint64_t Excluded = 0;
  for (unsigned Stage = 0; Stage < Known.size(); ++Stage) {
    const StageProfile &Profile = Known[Stage];
    bool Short =
        Block.stages[Stage].heavy != 0 && Profile.Duration != 0 && Profile.Duration < Shortest;
    // A forced test wants to see the loops inside split, by the master or by a sub-master.
    bool Stays = Block.stages[Stage].loops != SPECC_NO_LOOPS && Early.empty() &&
                 Shared.Config.Submasters.value_or(0) == 0;
    if (Shared.Config.forced() ? Stays : Now < Profile.ResumesAt || Short)
      Excluded |= uint64_t(1) << Stage;
  }
  return Excluded;
}

void Lookahead::attend(Runtime &Shared) {
  constexpr Seconds StartPatience = 60;
  if (!holdsSlaves(Shared) && (std::ranges::none_of(Shared.Open, &Lookahead::wantsSlaves) ||
                               !Shared.Slaves.ready(Shared.Config.forced() ? StartPatience : 0)))
    return;
  Shared.Space.noteChange();
  while (std::optional<Message> Arrived = Shared.Slaves.receive())
    for (Lookahead *Each : Shared.Open)
      Each->receive(*Arrived);

  std::vector<unsigned> Alive = Shared.Schedule.slaves();
  std::vector<unsigned> Free = Alive;
  bool MasterWorks = Shared.Open.back()->isOnMaster() && !Shared.Config.forced();
  long Cores = long(Alive.size()) - (MasterWorks ? 1 : 0);
  for (Lookahead *Each : Shared.Open) {
    if (now() > Each->NextReview)
      Each->review();
    for (const auto &[Id, Node] : Each->Tree.nodes()) {
      if (Node.Now != Futures::State::Running)
        continue;
      if (std::ranges::find(Alive, Node.Slave) == Alive.end()) {
        Each->squash(Id);
      } else {
        std::erase(Free, Node.Slave);
        Cores -= Each->stageOf(Id).heavy;
      }
    }
  }
  // The outermost first, whose stages are the largest.
  for (Lookahead *Each : Shared.Open)
    Each->plan(Free, Cores);
  Shared.Slaves.lendIdleSlaves(MasterWorks);
}

void Lookahead::attendIfDue(Runtime &Shared) {
  constexpr Seconds Period = 1e-3;
  if (Seconds &Last = Shared.Open.back()->AttendedAt; now() > Last + Period) {
    attend(Shared);
    Last = now();
  }
}

bool Lookahead::guessFromEarlyValue(const void *Value, size_t Size) {
  bool Due = Shared.Config.forced() || now() > std::max(RootStartedAt, Shared.StartedAt) + Grace;
  if (!Early.empty() || !Due || stageOf(Tree.root()).refines == 0 || !Tree.Rule.Speculates)
    return false;
  for (Address Next = addressOf(Value), End = Next + Size; Next < End;) {
    size_t Part = std::min(End, alignDown(Next, LineSize) + LineSize) - Next;
    Early.push_back(Patch::of(Next, pointerTo(Next), Part));
    Next += Part;
  }
  Tree.Rule.RootIsGuessed = true;
  return true;
}

void Lookahead::plan(std::vector<unsigned> &Free, long &Cores) {
  if (wantsSlaves()) {
    Tree.Rule.Excluded = stagesNotWorthATask();
    Tree.plan(Free, Cores, [&] { return Shared.Schedule.newAttempt(); });
  }
  dispatch();
}

void Lookahead::dispatch() {
  for (const Scheduler::Action &Next : Tree.takeActions()) {
    if (Next.What == Scheduler::Action::Kind::Start) {
      issue(Next);
      continue;
    }
    Shared.Slaves.cancel(Next.Slave, Next.Attempt);
    if (auto Evicted = Attempts.find(Next.Piece);
        Evicted != Attempts.end() && Evicted->second.Id == Next.Attempt)
      discard(Next.Piece, Tree[Next.Piece].Stage);
  }
}

/// In the order in which they override each other.
std::vector<Patch> Lookahead::inputsOf(NodeId Id) const {
  std::vector<Patch> Inputs = Early;
  for (NodeId Earlier : Tree.ancestorsOf(Id))
    if (auto Found = Attempts.find(Earlier); Found != Attempts.end() && Found->second.Result)
      if (const std::vector<Patch> &Writes = Found->second.Result->Writes;
          Writes.size() <= MostForwardedLines)
        Inputs.insert(Inputs.end(), Writes.begin(), Writes.end());
  return Inputs;
}

void Lookahead::issue(const Scheduler::Action &Start) {
  std::vector<NodeId> Earlier = Tree.ancestorsOf(Start.Piece);
  Attempt &Made = Attempts[Start.Piece];
  Made = {Start.Attempt, image().UsesGlibcMalloc ? allocateArena(ArenaSize) : Extent(), now(),
          Start.Slave, !Earlier.empty()};
  Made.OnGuess =
      !Early.empty() || std::ranges::any_of(Earlier, [&](NodeId Id) { return Tree[Id].IsGuess; });
  {
    LibraryState Snapshot(State);
  }

  TaskRequest Request;
  Request.Id = Start.Attempt;
  Request.Frame = addressOf(Frame);
  Request.Count = Tree[Start.Piece].Stage;
  Request.Forced = Shared.Config.forced();
  Request.Delegates = Block.delegating && Shared.Config.Submasters.value_or(!Request.Forced) != 0;
  Request.Code = Request.Delegates ? Block.delegating : Block.tracked;
  Request.Arena = Made.Arena;
  Request.Inputs = inputsOf(Start.Piece);
  Request.Suspect = Shared.Config.wantsCauses() ? 1 : 0;
  Shared.Mischief.disturb(Request);
  // The master may have written anything since this slave's last task.
  Shared.Slaves.beginRegion(State.modes(), {},
                            Shared.Config.forced() ? 0 : 2 * (now() - RootStartedAt),
                            Cluster::Demand::One);
  Shared.Slaves.start(Start.Slave, Request);
}

/// Whether the reads differ from what the node would be given now.
bool Lookahead::isRefuted(NodeId Id, std::span<const Patch> Reads) {
  for (NodeId Earlier : Tree.ancestorsOf(Id)) {
    auto Found = Attempts.find(Earlier);
    if (Found != Attempts.end() && Found->second.Result &&
        Found->second.Result->Writes.size() > MostForwardedLines)
      return false;
  }
  std::unordered_map<Address, LineBytes> Expected;
  for (const Patch &Input : inputsOf(Id)) {
    auto [Line, IsNew] = Expected.try_emplace(Input.Line);
    if (IsNew && Shared.Space.contains(Input.Line, LineSize))
      std::memcpy(Line->second.data(), pointerTo(Input.Line), LineSize);
    Input.applyTo(Line->second.data());
  }
  Extent Arena = Attempts[Id].Arena;
  for (Patch Read : Reads) {
    if (!Shared.Space.contains(Read.Line, LineSize) ||
        (Read.Line + LineSize > Arena.Begin && Read.Line < Arena.End))
      continue;
    auto Line = Expected.find(Read.Line);
    Read.Mask =
        Line == Expected.end() ? Read.differences() : Read.differencesFrom(Line->second.data());
    if (Read.Mask != 0) {
      Counts[Tree[Id].Stage].noteConflict(Read);
      return true;
    }
  }
  return false;
}

void Lookahead::receive(const Message &Arrived) {
  std::optional<NodeId> Id = Tree.nodeOf(decode<TaskId>(Arrived));
  if (!Id)
    return;
  if (Arrived.Kind == MessageKind::Progress) {
    if (isRefuted(*Id, decode<TaskPatches>(Arrived).Patches))
      squash(*Id);
    return;
  }
  Attempt &Done = Attempts[*Id];
  const TaskResult &Result = Done.Result.emplace(decode<TaskResult>(Arrived));
  Done.FinishedAt = now();
  Shared.Slaves.noteOwnBytes(Arrived.Slave, Result.OwnBytes);
  Tree.finish(*Id, Result.How == Outcome::Done ? Result.Exit : 0);
  Done.Overtook = std::ranges::any_of(Tree.ancestorsOf(*Id), [&](NodeId Earlier) {
    return stageOf(Earlier).heavy != 0 && Tree[Earlier].Now != Futures::State::Finished;
  });
  bool Outgrew = Result.How == Outcome::NeedsArena && Done.Arena.size() < LargestArena &&
                 Result.Detail < LargestArena / 2;
  if (Outgrew)
    ArenaSize = std::min(std::max(8 * Done.Arena.size(), 2 * Result.Detail), LargestArena);
  if (Outgrew || Shared.Mischief.dropsResult())
    squash(*Id);
  else if (!isOnMaster())
    NextReview = 0;
}

/// Squashes the tasks whose reads have become stale, and no others. A running
/// stage changes memory all the time, so then it is done ever more seldom.
void Lookahead::review() {
  constexpr Seconds ShortestPause = 5e-3;
  Seconds Start = now();
  {
    LibraryState Snapshot(State);
  }
  for (const auto &[Id, Node] : Tree.nodes()) {
    if (Node.Now == Futures::State::Running)
      Shared.Slaves.check(Node.Slave);
    else if (Node.Now == Futures::State::Finished && Id != Tree.root() && !Node.IsGuess &&
             isRefuted(Id, Attempts[Id].Result->Reads))
      squash(Id);
  }
  NextReview =
      now() + std::clamp((Start - RootStartedAt) / 4, ShortestPause, 1.0) + 50 * (now() - Start);
}

void Lookahead::squash(NodeId Id) {
  for (auto &[Other, Each] : Attempts)
    if (std::vector<NodeId> Earlier = Tree.ancestorsOf(Other);
        std::ranges::find(Earlier, Id) != Earlier.end())
      Each.Survived = true;
  discard(Id, Tree[Id].Stage);
  Tree.redo(Id);
}

Seconds Lookahead::noteSpan(const Attempt &Subject, unsigned Stage, Activity What) {
  return noteTask(
      Shared.Events, Subject.Slave,
      {What, BlockId, Stage, Subject.StartedAt, Subject.Result ? Subject.FinishedAt : now()},
      Subject.Result);
}

void Lookahead::discard(NodeId Id, unsigned Stage) {
  if (auto Void = Attempts.extract(Id)) {
    releaseArena(Void.mapped().Arena);
    Shared.Space.noteChange();
    ++Counts[Stage].Squashed;
    Counts[Stage].Failed += noteSpan(Void.mapped(), Stage, Activity::Squashed);
  }
}

// ---- The oldest stage -------------------------------------------------------

void Lookahead::noteFailure(unsigned Stage, Seconds Lost) {
  constexpr double Patience = 40;
  StageProfile &Profile = Known[Stage];
  Profile.Failures = std::min(Profile.Failures + 1, 8U);
  Profile.ResumesAt = now() + (Lost + ShortestLocalStage) * Patience * (1U << Profile.Failures) / 2;
}

/// The master is faster than a tracked task, so it takes over one that has far to go.
bool Lookahead::isWorthWaitingFor() const {
  constexpr double LeastProgress = 0.3;
  NodeId Root = Tree.root();
  if (Shared.Config.forced())
    return true;
  Seconds Expected = Known[Tree[Root].Stage].Duration;
  Seconds Running = now() - Attempts.at(Root).StartedAt;
  return stageOf(Root).heavy != 0 && stageOf(Root).loops != SPECC_PROMISING_LOOPS &&
         Running > LeastProgress * (Expected != 0 ? Expected : LastHeavyDuration);
}

std::optional<unsigned> Lookahead::commitRoot() {
  NodeId Root = Tree.root();
  BlockStatistics &Count = Counts[Tree[Root].Stage];
  Attempt &Done = Attempts[Root];
  const TaskResult &Result = *Done.Result;

  Shared.Space.noteChange();
  LibraryState Library(State);
  Streams Files;
  Gate Judge(Shared.Space, Shared.Slaves, Files, State);
  if (std::vector<Patch> Stale = Judge.staleReads(Result.Reads); !Stale.empty()) {
    Count.noteConflict(Stale.front());
    return std::nullopt;
  }
  ClaimAudit(BlockId).check(Result);
  if (!Judge.canCommit(Result)) {
    ++Count.Endings[Result.How == Outcome::Done ? "uses a stream or memory that slaves cannot"
                                                : Result.Why];
    return std::nullopt;
  }
  Judge.commit(Result, Done.Arena);
  ++Count.Committed;
  Count.Ahead += Done.Ahead ? 1 : 0;
  Count.Overtook += Done.Overtook ? 1 : 0;
  Count.Survived += Done.Survived ? 1 : 0;
  Count.OnGuesses += Done.OnGuess ? 1 : 0;
  noteChildren(Shared.Counts, Result.Children);
  Gained += Result.Duration;
  noteSpan(Done, Tree[Root].Stage, Activity::Committed);
  Count.Wall += Outermost ? Result.Duration : 0;
  Count.ParallelWall += Outermost ? now() - RootStartedAt : 0;
  Count.ParallelWork += Outermost ? Result.Duration : 0;
  unsigned Next = Result.Exit;
  Attempts.erase(Root);
  return Next;
}

/// Nothing if the master must run the root itself.
std::optional<unsigned> Lookahead::claim() {
  NodeId Root = Tree.root();
  unsigned Stage = Tree[Root].Stage;
  auto Is = [&](Futures::State Wanted) { return Tree[Root].Now == Wanted; };
  bool Pushed = Shared.Config.forced() && (Stage != 0 || Block.stages[0].loops == SPECC_NO_LOOPS) &&
                !Block.stages[Stage].refines;
  RootStartedAt = now();
  if (Pushed && Is(Futures::State::Waiting))
    attend(Shared);
  if (Is(Futures::State::Waiting) || (Is(Futures::State::Running) && !isWorthWaitingFor()))
    return std::nullopt;

  for (TaskId Awaited = Tree[Root].Attempt; Is(Futures::State::Running);) {
    attend(Shared);
    // It was refuted and started afresh, which the master does faster.
    if (Tree[Root].Attempt != Awaited && !Shared.Config.forced())
      break;
    if (Is(Futures::State::Running))
      Shared.Slaves.wait(std::min(NextReview - now(), 20e-3));
  }
  Seconds Wait = now() - RootStartedAt;
  Waited += Wait;
  Shared.Events.note(Timeline::Master,
                     {Activity::Waiting, BlockId, Stage, RootStartedAt, RootStartedAt + Wait});
  Shared.Events.spend(Activity::Synchronization, Wait);
  std::optional<unsigned> Next = Is(Futures::State::Finished) ? commitRoot() : std::nullopt;
  StageProfile &Profile = Known[Stage];
  if (Block.stages[Stage].heavy == 0)
    return Next;
  if (!Next || (Profile.Duration != 0 && now() - RootStartedAt > Profile.Duration))
    noteFailure(Stage, Wait);
  else
    Profile.Failures = 0;
  return Next;
}

unsigned Lookahead::runRoot() {
  NodeId Root = Tree.root();
  unsigned Stage = Tree[Root].Stage;
  if (Attempts.contains(Root))
    squash(Root);
  Tree.takeRoot();
  dispatch();
  RootStartedAt = now();
  WallAtRootStart = Shared.ParallelWall;
  WorkAtRootStart = Shared.ParallelWork;
  if (Block.stages[Stage].heavy != 0)
    attend(Shared);

  Seconds Start = now();
  unsigned Next = Shared.runProgram(Block.native, Frame, Stage, State);
  Known[Stage].Duration = now() - Start;
  Known[Stage].InsidePaid = gainInsideRoot() > 0.15 * Known[Stage].Duration;
  Counts[Stage].Wall += Outermost ? Known[Stage].Duration : 0;
  if (Block.stages[Stage].heavy != 0)
    LastHeavyDuration = Known[Stage].Duration;
  return Next;
}

void Lookahead::advance(unsigned Next) {
  if (unsigned Stage = Tree[Tree.root()].Stage;
      Tree.Rule.PredictsBranches && !std::has_single_bit(Block.stages[Stage].successors))
    Counts[Stage].noteGuess(Predictor::Branch,
                            Branches.predict(Stage, Block.stages[Stage].successors).Target == Next);
  Shared.Space.noteChange();
  std::optional<NodeId> RightGuess;
  for (NodeId Id : Tree[Tree.root()].Children)
    if (auto Guess = Attempts.find(Id);
        Tree[Id].IsGuess && Guess != Attempts.end() && Guess->second.Result &&
        std::ranges::all_of(Guess->second.Result->Writes, [&](const Patch &Write) {
          return Shared.Space.contains(Write.Line, LineSize) && Write.differences() == 0;
        }))
      RightGuess = Id;

  std::map<NodeId, Futures::Node> Before = Attempts.empty() ? decltype(Before)() : Tree.nodes();
  Tree.advance(Next, RightGuess);
  for (const auto &[Id, Node] : Before)
    if (!Tree.nodes().contains(Id) && Attempts.contains(Id)) {
      Counts[Node.Stage].WrongPath += Node.IsGuess ? 0 : 1;
      discard(Id, Node.Stage);
    }
  dispatch();
  Early.clear();
  NextReview = 0;
}

int Lookahead::run() {
  Seconds Start = now();
  Seconds WallBefore = Shared.ParallelWall;
  Seconds WorkBefore = Shared.ParallelWork;
  unsigned Next = 0;
  do {
    std::optional<unsigned> Claimed = claim();
    Next = Claimed ? *Claimed : runRoot();
    advance(Next);
  } while (Next < Block.stage_count);

  if (Gained != 0) {
    // All of it counts as one parallel stretch, with those inside it.
    Seconds Wall = now() - Start;
    Seconds InnerGain = (Shared.ParallelWork - WorkBefore) - (Shared.ParallelWall - WallBefore);
    Shared.ParallelWall = WallBefore + Wall;
    Shared.ParallelWork = WorkBefore + Wall + InnerGain + Gained - Waited;
  }
  return int(Next);
}

} // namespace specc
