#include "slave/Team.h"

#include "slave/Task.h"

#include <string_view>
#include <utility>

namespace specc {
namespace {

/// Each plan carries the leader's.
constexpr size_t LargestSharedStack = 64 * KiB;

Team *Current;

/// In all but the folds, which each chunk begins afresh.
bool agree(const specc_block &Loop, const char *Left, const char *Right) {
  Bytes Expected(Left, Left + Loop.frame_size);
  for (const specc_carried &Variable : std::span(Loop.carried, Loop.carried_count))
    if (Variable.fold != SPECC_NO_FOLD)
      std::copy_n(Right + Variable.offset, Variable.size, &Expected[Variable.offset]);
  return std::ranges::equal(Expected, std::span(Right, Loop.frame_size));
}

[[noreturn]] void distrustInspector() {
  endTask(Outcome::Ended, "has a sweep that goes otherwise than its inspector expected");
}

} // namespace

Team::Team(Peers &Others, View &Memory, TaskRequest &Request)
    : Others(Others), Link(Others, Request), Memory(Link, Memory, CurrentTask->Memory),
      LoopCode(Request.Code), MostIterations(std::exchange(Request.Count, 0)),
      Term(Request.PerIteration, now()), Forced(Request.Forced) {
  Current = this;
  if (Link.self() != 0)
    Request.Stack.resize(LargestSharedStack);
  Request.Code = [](char *Frame, unsigned long) {
    CurrentTask->Memory.entrust(Current->Memory);
    if (Current->Link.self() == 0)
      return Current->lead(Frame);
    Current->follow();
    return int(SPECC_UNFINISHED);
  };
}

Team::~Team() { Current = nullptr; }

Team *Team::current() { return Current; }

void Team::finish(TaskResult &Result) {
  Result.Begun = Iterations;
  Result.Teamwork = {.Memory = Memory.results(), .Work = Term.work(), .Paid = Term.pays()};
  for (auto [Block, Count] : Swept)
    Result.Teamwork.Sweeps.push_back({Block, Count});
}

// ---- Every member -----------------------------------------------------------

Bytes Team::runChunk(const SweepPlan &Plan) {
  char *Frame = pointerTo(Plan.Frame);
  size_t Size = Plan.frameSize();
  Bytes Before(Frame, Frame + Size);
  std::copy_n(&Plan.Frames[Link.self() * Size], Size, Frame);
  Seconds Start = Others.processorTime();
  InChunk = true;
  CurrentTask->Region.Modes.install();
  errno = 0;
  int Exit = Plan.Code(Frame, Plan.Counts[Link.self()]);
  ChunkOutcome Ran{Link.self(), errno, raisedFloatFlags()};
  ProgramState::useRuntimeModes();
  InChunk = false;
  Ran.Work = Others.processorTime() - Start;
  Ran.Fetching = Others.fetchTime() - Reported;
  Reported = Others.fetchTime();

  Bytes Report;
  Encoder{Report}(Ran);
  Encoder{Report}.raw(Frame, Size);
  std::ranges::copy(Before, Frame);
  // Accesses of the stack are not tracked.
  if (Exit != SPECC_UNFINISHED ||
      std::memcmp(Plan.Stack.data(), pointerTo(layout::TaskStack.End - Plan.Stack.size()),
                  Plan.Stack.size()) != 0)
    distrustInspector();
  return Report;
}

Bytes Team::takePart(const SweepPlan &Plan) {
  Memory.beginSweep(Plan.Claims);
  Bytes Report = Link.self() < Plan.Counts.size() ? runChunk(Plan) : Bytes();
  for (size_t Left = Link.children().size(); Left != 0; --Left)
    std::ranges::copy(Link.await(TeamMessage::Report, Link.Sweep).Body, std::back_inserter(Report));
  Memory.endSweep();
  return Report;
}

void Team::follow() {
  ProgramState::useRuntimeModes();
  for (;;) {
    TeamMessage Order = Link.await(TeamMessage::Plan, Link.Sweep + 1);
    ++Link.Sweep;
    for (unsigned Child : Link.children())
      Link.send(Child, Order);
    Memory.store(Order.Memory);
    SweepPlan Plan;
    Decoder{Order.Body}(Plan);
    if (!Plan.Code)
      break;
    std::ranges::copy(Plan.Stack, pointerTo(layout::TaskStack.End - Plan.Stack.size()));
    Link.send(Link.parent(), {.About = TeamMessage::Report, .Body = takePart(Plan)});
  }
  // The leader has learnt of those that its chunks have set.
  errno = ErrnoUnset;
  CurrentTask->Region.Modes.install();
}

// ---- The leader -------------------------------------------------------------

int Team::lead(char *Frame) {
  int Exit = SPECC_UNFINISHED;
  for (bool GoesOn = true; GoesOn && Exit == SPECC_UNFINISHED && Iterations < MostIterations;) {
    Exit = LoopCode(Frame, 1);
    Iterations += Exit == SPECC_UNFINISHED ? 1 : 0;
    KeepFloatState Unchanged;
    bool HasSwept = Work != 0;
    Term.noteIteration(now(), std::exchange(Work, 0), std::exchange(Fetching, 0));
    GoesOn = Forced ? HasSwept : Term.goesOn(CurrentTask->Effects.size(), Memory.claimedBytes());
  }
  KeepErrno Keep;
  KeepFloatState Unchanged;
  announce({});
  return Exit;
}

void Team::announce(const SweepPlan &Plan) {
  ++Link.Sweep;
  TeamMessage Order{.About = TeamMessage::Plan, .Memory = Memory.takeWrites()};
  Encoder{Order.Body}(Plan);
  for (unsigned Child : Link.children())
    Link.send(Child, Order);
}

/// Nothing if the chunks' writes are interleaved.
std::optional<std::vector<Holding>> Team::claimsOf(const specc_block &Loop,
                                                   std::span<const AccessSet> Touched) {
  std::string_view Accesses = Loop.accesses;
  Owners Claimed;
  for (size_t Index = 0; Index < Touched.size(); ++Index) {
    const StridedInterval &Hull = Touched[Index].hull();
    if (Accesses[Index % Accesses.size()] == 'r' || Hull.size() == 0)
      continue;
    Holding Claim{Hull.bounds(), Index / Accesses.size()};
    if (!Memory.canClaim(Claim.Range) ||
        std::ranges::any_of(Claimed.within(Claim.Range),
                            [&](const Holding &Other) { return Other.Member != Claim.Member; }))
      return std::nullopt;
    Claimed.assign(Claim);
  }
  return Claimed.within(Owners::Everything);
}

/// Returns the frame that the last chunk has left.
Bytes Team::distribute(const specc_block &Loop, SweepPlan &Plan, std::span<SweepChunk> Chunks) {
  for (const SweepChunk &Each : Chunks) {
    Plan.Counts.push_back(Each.Count);
    Plan.Frames.insert(Plan.Frames.end(), Each.Frame, Each.Frame + Loop.frame_size);
  }
  announce(Plan);
  Bytes Report = takePart(Plan);
  for (Decoder Input(Report); !Input.done();) {
    ChunkOutcome Ran;
    Input(Ran);
    SweepChunk &Chunk = Chunks[Ran.Member];
    std::ranges::copy(Input.raw(Loop.frame_size), Chunk.Frame);
    Chunk.Errno = Ran.Errno;
    Chunk.FloatFlags = Ran.FloatFlags;
    Chunk.Duration = Ran.Work;
    Fetching += Ran.Fetching;
    if (size_t Next = Ran.Member + 1;
        Next < Chunks.size() && !agree(Loop, Chunk.Frame, &Plan.Frames[Next * Loop.frame_size]))
      distrustInspector();
  }
  return {Chunks.back().Frame, Chunks.back().Frame + Loop.frame_size};
}

int Team::enter(unsigned Block, specc_task *Code, char *Frame, long Trips, Address Lowest) {
  constexpr long QuietEntries = 1000;
  const specc_block &Loop = specc_program_v1.blocks[Block];
  specc_countdown[Block] = QuietEntries * std::clamp(Trips, 1L, 1L << 30);
  if (InChunk || CurrentTask->IsSorting || Loop.stage_count != 0 || !Loop.in_place ||
      Loop.frame_size == 0 ||
      std::string_view(Loop.accesses).find_first_of("+W") != std::string_view::npos ||
      layout::TaskStack.End - Lowest > LargestSharedStack)
    return SPECC_UNFINISHED;
  if (Trips < 2) {
    specc_countdown[Block] = 0;
    return SPECC_UNFINISHED;
  }

  ProgramState State;
  State.save();
  Bytes Last;
  auto Run = [&](std::span<SweepChunk> Chunks, std::span<const AccessSet> Touched) {
    std::optional<std::vector<Holding>> Claims = claimsOf(Loop, Touched);
    if (!Claims)
      return 0U;
    SweepPlan Plan{.Code = Code,
                   .Frame = addressOf(Frame),
                   .Stack = {pointerTo(Lowest), pointerTo(layout::TaskStack.End)},
                   .Claims = std::move(*Claims)};
    Last = distribute(Loop, Plan, Chunks);
    return unsigned(Chunks.size());
  };
  SweepOutcome Ran =
      sweep(std::ref(Run), Loop, Frame, Trips, std::min<long>(Trips, Link.size()), State);
  if (!Last.empty() && !agree(Loop, Last.data(), Frame))
    distrustInspector();
  Work += Ran.Work;
  Swept[Block] += Ran.Iterations;
  if (Ran.Iterations != 0 && (Forced || Ran.Work > ShortestTeamSweep / 4))
    specc_countdown[Block] = 0;
  State.restore();
  return SPECC_UNFINISHED;
}

} // namespace specc
