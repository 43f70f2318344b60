#include "master/StageSpeculator.h"

#include "platform/LibraryState.h"

#include "telemetry/Statistics.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace specc {
namespace {

/// Larger results are not forwarded. What needs them runs again after their commit.
constexpr size_t MostForwardedLines = 4 * MiB / LineSize;

/// A running stage changes memory all the time, so looking for stale reads is rationed.
constexpr double PausePerCheck = 50;

std::map<unsigned, double> prioritiesOf(const specc_block &Block, const Hints &Advice) {
  std::map<unsigned, double> Priorities;
  for (unsigned Number = 0; const specc_stage &Stage : std::span(Block.stages, Block.stage_count)) {
    if (double Priority = Advice.find(KindNames.at(Stage.kind), Stage.location).Priority)
      Priorities[Number] = Priority;
    ++Number;
  }
  return Priorities;
}

std::vector<StageHistory> &historiesOf(SequenceRecord &Record, const specc_block &Block) {
  std::vector<StageHistory> &Known = Record.Stages[Record.Depth];
  Known.resize(Block.stage_count);
  return Known;
}

} // namespace

StageSpeculator::StageSpeculator(OpenSequences &All, unsigned Id, char *Frame,
                                 SequenceRecord &Record, ProgramState &State)
    : All(All), BlockId(Id), Block(specc_program_v1.blocks[Id]), Frame(Frame),
      Branches(Record.Branches), Waits(Record.Waits), Outermost(Record.Depth == 0),
      Known(historiesOf(Record, Block)), Counts(All.Books.Blocks[Id].Stages), State(State),
      Tree({Block.stages, Block.stage_count}, Record.Branches, 0) {
  Tree.Rule.Speculates = All.Config.Mode != Policy::NoSpeculation;
  Tree.Rule.PredictsBranches = All.Config.Enabled.Branch;
  if (!Record.Priorities)
    Record.Priorities = prioritiesOf(Block, All.Advice);
  Tree.Rule.Priorities = *Record.Priorities;
  All.Open.push_back(this);
}

StageSpeculator::~StageSpeculator() {
  All.Open.pop_back();
  All.Slaves.endRegion();
}

// ---- Running ahead ----------------------------------------------------------

const TaskResult *StageSpeculator::resultOf(NodeId Id) const {
  auto Found = Attempts.find(Id);
  if (Found == Attempts.end())
    return nullptr;
  const std::optional<TaskResult> &Result = Tasks[Found->second.Id].Result;
  return Result ? &*Result : nullptr;
}

Seconds StageSpeculator::gainInsideRoot() const {
  return (All.Loops.SoFar.Work - AtRootStart.Work) - (All.Loops.SoFar.Wall - AtRootStart.Wall);
}

bool StageSpeculator::wantsSlaves() const {
  if (!isOnMaster())
    return true;
  // Forced tests give the loops inside their turn.
  if (All.Config.forced())
    return stageOf(Tree.root()).loops == SPECC_NO_LOOPS || !Early.empty();
  constexpr double GoodSpeedup = 1.3;
  unsigned Stage = Tree[Tree.root()].Stage;
  Seconds Now = now();
  Seconds Running = Now - RootStartedAt;
  bool Hinted = Block.stages[Stage].heavy != 0 && Outermost && Tree.Rule.Priorities.contains(Stage);
  bool Due = !Early.empty() || (Now >= All.Loops.GraceEnds + StageHistory::HeadStart &&
                                Known[Stage].yieldsSlaves(Block.stages[Stage], Running,
                                                          All.Loops.Around.Promises, Usual));
  return (Hinted || Due) && Running + gainInsideRoot() < GoodSpeedup * Running + 1e-6 &&
         All.Slaves.costOfStarting() < 0.2 * (Now - All.Loops.StartedAt);
}

uint64_t StageSpeculator::stagesNotWorthATask() const {
  Seconds Now = now();
  uint64_t Excluded = 0;
  for (unsigned Stage = 0; Stage < Known.size(); ++Stage) {
    // A forced test wants to see the loops inside split, by the master or by a sub-master.
    bool Stays = Block.stages[Stage].loops != SPECC_NO_LOOPS && Early.empty() &&
                 All.Config.Submasters.value_or(0) == 0;
    if (All.Config.forced()
            ? Stays
            : !Known[Stage].isWorthATask(Block.stages[Stage], Now, All.Slaves.isRemote()))
      Excluded |= uint64_t(1) << Stage;
  }
  return Excluded;
}

bool StageSpeculator::guessFromEarlyValue(const void *Value, size_t Size) {
  bool Due = All.Config.forced() || now() > std::max(RootStartedAt, All.Loops.StartedAt) + Grace;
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

void StageSpeculator::plan(std::vector<unsigned> &Free, long &Cores) {
  if (wantsSlaves()) {
    Tree.Rule.Excluded = stagesNotWorthATask();
    Tree.plan(Free, Cores, [&] { return All.Slaves.Schedule.newAttempt(); });
  }
  dispatch();
}

void StageSpeculator::dispatch() {
  for (const Scheduler::Action &Next : Tree.takeActions()) {
    if (Next.What == Scheduler::Action::Kind::Start) {
      issue(Next);
      continue;
    }
    if (auto Evicted = Attempts.find(Next.Place);
        Evicted != Attempts.end() && Evicted->second.Id == Next.Attempt)
      discard(Next.Place);
  }
}

/// In the order in which they override each other.
std::vector<Patch> StageSpeculator::inputsOf(NodeId Id) const {
  std::vector<Patch> Inputs = Early;
  for (NodeId Earlier : Tree.ancestorsOf(Id))
    if (const TaskResult *Result = resultOf(Earlier);
        Result && Result->Writes.size() <= MostForwardedLines)
      Inputs.insert(Inputs.end(), Result->Writes.begin(), Result->Writes.end());
  return Inputs;
}

void StageSpeculator::issue(const Scheduler::Action &Start) {
  std::vector<NodeId> Earlier = Tree.ancestorsOf(Start.Place);
  discard(Start.Place);
  Attempt Made{Start.Attempt, !Earlier.empty()};
  Made.OnGuess =
      !Early.empty() || std::ranges::any_of(Earlier, [&](NodeId Id) { return Tree[Id].IsGuess; });
  {
    LibraryState Snapshot(State);
  }

  TaskRequest Request;
  Request.Id = Start.Attempt;
  Request.Frame = addressOf(Frame);
  Request.Count = Tree[Start.Place].Stage;
  Request.InBulk = true;
  Request.Forced = All.Config.forced();
  Request.Delegates = Block.delegating && All.Config.Submasters.value_or(!Request.Forced) != 0;
  Request.Code = Request.Delegates ? Block.delegating : Block.tracked;
  Request.Inputs = inputsOf(Start.Place);
  Request.Suspect = All.Config.wantsCauses() ? 1 : 0;
  // The master may have written anything since this slave's last task.
  All.Slaves.beginRegion(State.modes(), {}, All.Config.forced() ? 0 : 2 * (now() - RootStartedAt),
                         Cluster::Demand::One);
  Tasks.issue({BlockId, Tree[Start.Place].Stage, Start.Slave, std::move(Request)});
  Attempts[Start.Place] = Made;
}

/// Whether the reads differ from what the node would be given now.
bool StageSpeculator::isRefuted(NodeId Id, std::span<const Patch> Reads) {
  for (NodeId Earlier : Tree.ancestorsOf(Id))
    if (const TaskResult *Result = resultOf(Earlier);
        Result && Result->Writes.size() > MostForwardedLines)
      return false;
  std::unordered_map<Address, LineBytes> Expected;
  for (const Patch &Input : inputsOf(Id)) {
    auto [Line, IsNew] = Expected.try_emplace(Input.Line);
    if (IsNew && All.Slaves.Space.contains(Input.Line, LineSize))
      std::memcpy(Line->second.data(), pointerTo(Input.Line), LineSize);
    Input.applyTo(Line->second.data());
  }
  size_t Later = Reads.size();
  for (Patch Read : Reads) {
    // Digests come last. They are costly, and the gate will check them all, so a sample will do.
    if ((!std::has_single_bit(Later--) && Read.IsDigest != 0 && !All.Config.forced()) ||
        !All.Slaves.Space.contains(Read.Line, Read.size()))
      continue;
    auto Line = Read.IsDigest != 0 ? Expected.end() : Expected.find(Read.Line);
    Read.Mask =
        Line == Expected.end() ? Read.differences() : Read.differencesFrom(Line->second.data());
    if (Read.Mask != 0) {
      Counts[Tree[Id].Stage].noteConflict(Read);
      return true;
    }
  }
  return false;
}

void StageSpeculator::onProgress(const Task &Running, std::span<const Patch> Reads) {
  Seconds Start = now();
  if (std::optional<NodeId> Id = Tree.nodeOf(Running.Request.Id); Id && isRefuted(*Id, Reads))
    squash(*Id);
  NextReview += PausePerCheck * (now() - Start);
}

void StageSpeculator::onResult(const Task &Finished) {
  const TaskResult &Result = *Finished.Result;
  std::optional<NodeId> Id = Tree.nodeOf(Result.Id);
  if (!Id)
    return;
  Tree.finish(*Id, Result.How == Outcome::Done ? Result.Exit : 0);
  Attempts[*Id].Overtook = std::ranges::any_of(Tree.ancestorsOf(*Id), [&](NodeId Earlier) {
    return stageOf(Earlier).heavy != 0 && Tree[Earlier].Now != Futures::State::Finished;
  });
  if (Tasks.growArenaFor(Finished) || All.Mischief.dropsResult())
    squash(*Id);
  else if (!isOnMaster())
    NextReview = 0;
}

/// Squashes the tasks whose reads have become stale, and no others.
void StageSpeculator::review() {
  constexpr Seconds ShortestPause = 5e-3;
  Seconds Start = now();
  {
    LibraryState Snapshot(State);
  }
  for (const auto &[Id, Node] : Tree.nodes()) {
    if (Node.Now == Futures::State::Running)
      All.Slaves.check(Node.Slave, Node.Attempt);
    else if (Node.Now == Futures::State::Finished && Id != Tree.root() && !Node.IsGuess &&
             isRefuted(Id, resultOf(Id)->Reads))
      squash(Id);
  }
  NextReview = now() + ShortestPause + PausePerCheck * (now() - Start);
}

void StageSpeculator::squash(NodeId Id) {
  for (auto &[Other, Each] : Attempts)
    if (std::vector<NodeId> Earlier = Tree.ancestorsOf(Other);
        std::ranges::find(Earlier, Id) != Earlier.end())
      Each.Survived = true;
  discard(Id);
  Tree.redo(Id);
}

void StageSpeculator::discard(NodeId Id) {
  if (auto Void = Attempts.extract(Id))
    Tasks.squash(Void.mapped().Id);
}

// ---- The oldest stage -------------------------------------------------------

std::optional<unsigned> StageSpeculator::commitRoot() {
  NodeId Root = Tree.root();
  BlockStatistics &Count = Counts[Tree[Root].Stage];
  Attempt Done = Attempts[Root];

  // The master's own stages may have done anything since the last.
  All.Slaves.Space.noteChange();
  LibraryState Library(State);
  Files.forget();
  Memory.restartAudit();
  if (Verdict Found = Tasks.validate(Done.Id); Found.Is != Verdict::Valid) {
    if (Found.Is == Verdict::Stale)
      Count.noteConflict(Found.Reads.front());
    else
      ++Count.Endings[Found.Why];
    return std::nullopt;
  }
  TaskResult Result = Tasks.commit(Done.Id);
  Attempts.erase(Root);
  Count.Ahead += Done.Ahead ? 1 : 0;
  Count.Overtook += Done.Overtook ? 1 : 0;
  Count.Survived += Done.Survived ? 1 : 0;
  Count.OnGuesses += Done.OnGuess ? 1 : 0;
  Gained += Result.Duration;
  Count.Wall += Outermost ? Result.Duration : 0;
  Count.ParallelWall += Outermost ? now() - RootStartedAt : 0;
  Count.ParallelWork += Outermost ? Result.Duration : 0;
  return Result.Exit;
}

/// Nothing if the master must run the root itself.
std::optional<unsigned> StageSpeculator::claim() {
  NodeId Root = Tree.root();
  unsigned Stage = Tree[Root].Stage;
  auto Is = [&](Futures::State Wanted) { return Tree[Root].Now == Wanted; };
  bool Pushed = All.Config.forced() && (Stage != 0 || Block.stages[0].loops == SPECC_NO_LOOPS) &&
                !Block.stages[Stage].refines;
  RootStartedAt = now();
  if (Pushed && Is(Futures::State::Waiting))
    All.attend();
  if (Is(Futures::State::Waiting))
    return std::nullopt;
  Seconds Patience =
      Is(Futures::State::Running) && Waits.allowsWaiting(now() - All.Loops.StartedAt)
          ? Known[Stage].patienceFor(Block.stages[Stage], now() - Tasks[Attempts[Root].Id].IssuedAt,
                                     Usual, All.Loops.Cores)
          : 0;
  if (Is(Futures::State::Running) && Patience == 0 && !All.Config.forced())
    return std::nullopt;

  for (TaskId Awaited = Tree[Root].Attempt; Is(Futures::State::Running);) {
    All.attend();
    // One that was refuted has started afresh, which the master does faster.
    if ((Tree[Root].Attempt != Awaited || now() > RootStartedAt + Patience) && !All.Config.forced())
      break;
    if (Is(Futures::State::Running))
      All.Slaves.wait(std::min(NextReview - now(), 20e-3));
  }
  Seconds Wait = now() - RootStartedAt;
  Waited += Wait;
  All.Books.Events.note(Timeline::Master,
                        {Activity::Waiting, BlockId, Stage, RootStartedAt, RootStartedAt + Wait});
  All.Books.Events.spend(Activity::Synchronization, Wait);
  Seconds GainedBefore = Gained;
  std::optional<unsigned> Next = Is(Futures::State::Finished) ? commitRoot() : std::nullopt;
  Waits.note(Wait, Gained - GainedBefore);
  if (Block.stages[Stage].heavy != 0)
    Known[Stage].noteClaim(now(), now() - RootStartedAt, Next.has_value());
  return Next;
}

unsigned StageSpeculator::runRoot() {
  NodeId Root = Tree.root();
  unsigned Stage = Tree[Root].Stage;
  if (Attempts.contains(Root))
    squash(Root);
  Tree.takeRoot();
  dispatch();
  RootStartedAt = now();
  AtRootStart = All.Loops.SoFar;
  if (Block.stages[Stage].heavy != 0)
    All.attend();

  Seconds Start = now();
  unsigned Next = State.run(Block.native, Frame, Stage);
  Seconds Duration = now() - Start;
  StageRun Ran{Duration, gainInsideRoot()};
  Known[Stage].noteRun(Ran);
  Counts[Stage].Wall += Outermost ? Duration : 0;
  Usual.note(Block.stages[Stage], Ran);
  return Next;
}

void StageSpeculator::advance(unsigned Next) {
  if (unsigned Stage = Tree[Tree.root()].Stage;
      Tree.Rule.PredictsBranches && !std::has_single_bit(Block.stages[Stage].successors))
    Counts[Stage].noteGuess(Predictor::Branch,
                            Branches.predict(Stage, Block.stages[Stage].successors).Target == Next);
  All.Slaves.Space.noteChange();
  std::optional<NodeId> RightGuess;
  for (NodeId Id : Tree[Tree.root()].Children)
    if (const TaskResult *Guess = resultOf(Id);
        Tree[Id].IsGuess && Guess && std::ranges::all_of(Guess->Writes, [&](const Patch &Write) {
          return All.Slaves.Space.contains(Write.Line, LineSize) && Write.differences() == 0;
        }))
      RightGuess = Id;

  std::map<NodeId, Futures::Node> Before = Attempts.empty() ? decltype(Before)() : Tree.nodes();
  Tree.advance(Next, RightGuess);
  for (const auto &[Id, Node] : Before)
    if (!Tree.nodes().contains(Id) && Attempts.contains(Id)) {
      Counts[Node.Stage].WrongPath += Node.IsGuess ? 0 : 1;
      discard(Id);
    }
  dispatch();
  Early.clear();
  NextReview = 0;
}

int StageSpeculator::run() {
  Seconds Start = now();
  Seconds WallBefore = All.Loops.SoFar.Wall;
  Seconds WorkBefore = All.Loops.SoFar.Work;
  unsigned Next = 0;
  do {
    std::optional<unsigned> Claimed = claim();
    Next = Claimed ? *Claimed : runRoot();
    advance(Next);
  } while (Next < Block.stage_count);

  if (Gained != 0) {
    // All of it counts as one parallel stretch, with those inside it.
    Seconds Wall = now() - Start;
    Seconds InnerGain = (All.Loops.SoFar.Work - WorkBefore) - (All.Loops.SoFar.Wall - WallBefore);
    All.Loops.SoFar.Wall = WallBefore + Wall;
    All.Loops.SoFar.Work = WorkBefore + Wall + InnerGain + Gained - Waited;
  }
  return int(Next);
}

} // namespace specc
