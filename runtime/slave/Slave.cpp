// Messages and faults arrive as signals while a task runs. A handler does real
// work only if it interrupted the program's own code, which holds no lock of the
// C library and leaves the tracker consistent. Otherwise it tries again shortly.
#include "slave/Slave.h"

#include "cluster/Mpi.h"
#include "memory/Mailbox.h"
#include "platform/Channel.h"
#include "platform/Image.h"
#include "platform/Interrupts.h"
#include "platform/Process.h"
#include "platform/Supervisor.h"
#include "slave/Fetcher.h"
#include "slave/Forecaster.h"
#include "slave/Link.h"
#include "slave/Parcels.h"
#include "slave/Submaster.h"
#include "slave/Task.h"
#include "slave/Team.h"
#include "slave/View.h"

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <deque>
#include <map>
#include <utility>

namespace specc {
namespace {

constexpr long RetryMicroseconds = 100;
constexpr long PollMicroseconds = 1000;

class Slave final : Agency, Peers {
public:
  explicit Slave(std::unique_ptr<Link> Connected, bool IsLaunched = false)
      : Master(std::move(Connected)), IsLaunched(IsLaunched) {}

  [[noreturn]] void serve(View Mapped);
  [[noreturn]] void serveRemotely(Mpi &Joined, const ExtentSet &Spare);

  void onMessageSignal(Address Interrupted);
  void onFault(bool IsAccess, Address Where, Address Interrupted);

private:
  unsigned idleSlaves() override;
  void start(unsigned Helper, TaskRequest &Child) override;
  void cancel(unsigned, TaskId Id) override { Master->send(encode(MessageKind::Withdraw, Id)); }
  void check(unsigned, TaskId Id) override { Master->send(encode(MessageKind::Inquire, Id)); }
  std::optional<Message> receive() override;
  void wait(Seconds Limit) override;

  void sendTo(unsigned Other, Message Outgoing) override;
  std::optional<Message> receiveFor(TaskId Team, bool Waits) override;
  Seconds processorTime() const override { return Pages->timeOutsideFetches(); }
  Seconds fetchTime() const override { return Pages->waited() - FetchedBefore; }

  void accept(Message Received);
  void acceptArrivals();
  void obeyMaster();
  void begin(RegionStart Start);
  void end();
  void run(TaskRequest Request);
  void finishProven(const TaskRequest &Request, TaskResult *Result);
  void stopRunning();
  [[noreturn]] void quit();

  std::unique_ptr<Link> Master;
  bool IsLaunched;
  View Memory;
  /// Of a remote slave.
  Mpi *Network = nullptr;
  std::optional<Fetcher> Pages;
  /// How long it had waited for those when the task began.
  Seconds FetchedBefore = 0;
  std::deque<Message> FromTeams;
  /// A clone's first region is the one that it was made for.
  bool IsFresh = false;
  /// Begin and Task messages, in order.
  std::deque<Message> Agenda;
  std::vector<TaskId> Cancelled;
  /// Zero between tasks.
  volatile TaskId Running = 0;
  /// While it is in a task that may be stopped. A remote slave fills in its own from messages.
  Mailbox *Box = nullptr;
  Mailbox OwnBox;
  bool ProgressWanted = false;
  /// A task has crashed inside a library, or perhaps in the middle of translating one.
  bool MayHoldLock = false;
  Forecaster Ahead;

  // As a sub-master.
  bool Delegates = false;
  unsigned Idle = 0;
  std::deque<Message> FromChildren;
};

Slave *ThisSlave;

void Slave::stopRunning() {
  Running = 0;
  if (Box)
    --std::exchange(Box, nullptr)->Busy;
}

void Slave::quit() {
  stopRunning();
  // Finalizing MPI waits for ranks that may be dead. To a launcher, this is a job's failure.
  endWithinSeconds(IsLaunched ? 30 : TeardownSeconds);
  Master.reset();
  std::_Exit(0);
}

void Slave::accept(Message Received) {
  switch (Received.Kind) {
  case MessageKind::Quit:
    quit();
  case MessageKind::Cancel:
    dropParcels(Cancelled.emplace_back(decode<TaskId>(Received)));
    break;
  case MessageKind::Check:
    ProgressWanted = true;
    break;
  case MessageKind::Stop:
    OwnBox.Stop = decode<TaskId>(Received);
    Pages->report();
    break;
  case MessageKind::Share:
    Pages->shareThrough(decode<HostCache::Handle>(Received));
    break;
  case MessageKind::Fetch:
    Pages->lend(std::move(Received));
    break;
  case MessageKind::Pages: // From a lender that was given up.
    break;
  case MessageKind::Team:
    Pages->noteBorrowed(Received.Body.size());
    FromTeams.push_back(std::move(Received));
    break;
  case MessageKind::Idle:
    Idle = decode<unsigned>(Received);
    break;
  case MessageKind::Progress:
  case MessageKind::Result:
    FromChildren.push_back(std::move(Received));
    break;
  default:
    Agenda.push_back(std::move(Received));
  }
}

void Slave::acceptArrivals() {
  while (std::optional<Message> Received = Master->poll())
    accept(std::move(*Received));
}

void Slave::onMessageSignal(Address Interrupted) {
  if (Running == 0)
    return;
  if (!image().isProgramCode(Interrupted)) {
    interruptAfter(RetryMicroseconds);
    return;
  }
  obeyMaster();
  if (Team::current())
    Team::current()->attend();
  else if (Delegates)
    offerOpenSequences();
  // A stage that is too young to share may be old enough next time.
  if (Master->isSending())
    interruptAfter(2 * RetryMicroseconds);
  else if (Delegates && Idle != 0)
    interruptAfter(PollMicroseconds);
  else if (!Master->signalsArrival())
    interruptAfter(4 * PollMicroseconds);
}

void Slave::obeyMaster() {
  acceptArrivals();
  if (std::ranges::find(Cancelled, Running) != Cancelled.end())
    endTask(Outcome::Cancelled, "");
  if (std::exchange(ProgressWanted, false))
    Master->send(encode(MessageKind::Progress, TaskPatches{Running, CurrentTask->Memory.reads()}));
}

unsigned Slave::idleSlaves() { return Idle; }

void Slave::start(unsigned, TaskRequest &Child) {
  Idle -= Idle != 0 ? 1 : 0;
  Master->send(encode(MessageKind::Offer, TaskOffer{Running, Child}));
}

std::optional<Message> Slave::receive() {
  obeyMaster();
  if (FromChildren.empty())
    return std::nullopt;
  Message Next = std::move(FromChildren.front());
  FromChildren.pop_front();
  return Next;
}

void Slave::wait(Seconds Limit) {
  // Work that waits further out can go on meanwhile.
  offerOpenSequences();
  waitFor({}, pollInterval(Limit));
}

void Slave::sendTo(unsigned Other, Message Outgoing) {
  Outgoing.Slave = Other;
  Network->send(std::move(Outgoing));
  if (Master->isSending())
    interruptAfter(2 * RetryMicroseconds);
}

std::optional<Message> Slave::receiveFor(TaskId Team, bool Waits) {
  auto TeamOf = [](const Message &Each) { return decode<TaskId>(Each); };
  for (Seconds Start = now();; Network->wait(now() - Start)) {
    obeyMaster();
    std::erase_if(FromTeams, [&](const Message &Each) { return TeamOf(Each) < Team; });
    auto Found = std::ranges::find(FromTeams, Team, TeamOf);
    if (Found != FromTeams.end()) {
      Message Next = std::move(*Found);
      FromTeams.erase(Found);
      return Next;
    }
    if (!Waits)
      return std::nullopt;
    // The timer is for the program's code, and would only interrupt this wait again and again.
    interruptAfter(4 * PollMicroseconds);
  }
}

void Slave::onFault(bool IsAccess, Address Where, Address Interrupted) {
  if ((CurrentTask->MendsFault && CurrentTask->MendsFault(Interrupted)) ||
      (IsAccess && Memory.resolveFault(Where)))
    return;
  if (Running == 0)
    std::_Exit(1);
  if (isPastLogEnd(Where))
    endTask(Outcome::Overflow, "logs more than 64 MiB");
  MayHoldLock |= !image().Constants.contains(Interrupted) ||
                 (CurrentTask->MendsFault && isRuntimeCode(Interrupted));
  endTask(Outcome::Ended, "crashes");
}

void Slave::end() {
  Memory.forget();
  CurrentTask->Memory.shrink();
}

void Slave::begin(RegionStart Start) {
  if (!std::exchange(IsFresh, false))
    end();
  // A clone has the master's locale.
  if (!Memory.isLocal() && Start.Locale != CurrentTask->Region.Locale &&
      !setlocale(LC_ALL, Start.Locale.c_str()))
    quit();
  if (Start.Yields)
    yieldToOthers();
  CurrentTask->Memory.beginRegion(Start.Commits);
  CurrentTask->Region = std::move(Start);
  ++CurrentTask->RegionNumber;
}

/// `Result` is null if the task was cancelled.
void Slave::finishProven(const TaskRequest &Request, TaskResult *Result) {
  std::vector<Patch> Unwanted;
  Memory.collectChanges(Result ? Result->Writes : Unwanted);
  if (Result)
    Result->Log.assign(pointerTo(Request.Frame), pointerTo(layout::TaskStack.End));
}

void Slave::run(TaskRequest Request) {
  if (!Request.Areas.empty() && !Memory.cover(Request.Areas))
    return Master->send(
        encode(MessageKind::Failure, std::string("needs the master's addresses for itself")));
  Memory.update(Request.Updates);
  if (Request.DelayMicroseconds != 0)
    sleepMicroseconds(Request.DelayMicroseconds);

  auto Run = [&](specc_task *Code) {
    Running = Request.Id;
    Delegates = Request.Delegates;
    FromChildren.clear();
    beginSubmaster(*this, Request);
    acceptArrivals();
    // A forced test must not depend on whether the word of idle slaves comes in time.
    Idle = std::max(Idle, Request.Forced ? 1U : 0U);
    if (std::ranges::find(Cancelled, Request.Id) != Cancelled.end())
      return std::optional<TaskResult>();
    if (ProgressWanted || Delegates || !Master->signalsArrival())
      interruptAfter(PollMicroseconds);
    std::optional<TaskResult> Result = runTask(Request, Code);
    return Result->How == Outcome::Cancelled ? std::nullopt : std::move(Result);
  };

  if (Pages && Request.Step != 0)
    Request.Mailbox = addressOf(&OwnBox);
  Box = pointerTo<Mailbox>(Request.Mailbox);
  if (Box)
    ++Box->Busy;
  Forecast Foreseen = Ahead.prepare(Request, Run);
  if (Foreseen.IsWhole)
    Master->send(
        encode(MessageKind::Forecast, TaskPatches{Request.Id, std::move(Foreseen.Writes)}));
  FetchedBefore = Pages ? Pages->waited() : 0;
  Seconds UsedBefore = Pages ? Pages->timeOutsideFetches() : 0;
  if (Box) {
    Box->Done = 0;
    Box->StartedAt = now();
    Box->Task = Request.Id;
  }
  if (Request.IsProven)
    Memory.watchWrites();
  std::optional<Team> Part;
  if (!Request.Team.empty())
    Part.emplace(static_cast<Peers &>(*this), Memory, Request);
  std::optional<TaskResult> Result = Run(Request.Code);
  stopRunning();
  if (Part && Result && Result->How == Outcome::Done)
    Part->finish(*Result);
  if (Part) // Nothing has undone its writes.
    Memory.forget();
  if (Request.IsProven)
    finishProven(Request, Result ? &*Result : nullptr);
  if (Pages && Result) {
    Result->MoveDuration += Pages->waited() - FetchedBefore;
    Result->Stalled = std::max(Result->Duration - (Pages->timeOutsideFetches() - UsedBefore), 0.0);
  }
  if (Pages)
    Pages->reportIfAny();
  if (Result) {
    Result->ForecastDuration = Foreseen.Duration;
    Result->Leapt = Foreseen.Leapt;
    Result->IsWorn = CurrentTask->Memory.touchedBytes() + Memory.fetchedBytes() >
                     CurrentTask->Region.MostOwnBytes;
    Master->send(encode(MessageKind::Result, *Result));
  }

  if (std::ranges::find(Cancelled, Request.Id) != Cancelled.end())
    dropParcels(Request.Id);
  if (MayHoldLock && Memory.isLocal())
    quit();

  // Tasks arrive in the order of their numbers.
  std::erase_if(Cancelled, [&](TaskId Id) { return Id <= Request.Id; });
  ProgressWanted = false;
  Idle = 0;
}

void Slave::serve(View Mapped) {
  Memory = std::move(Mapped);
  IsFresh = Memory.isLocal();
  if (!prepareForTasks(Memory)) {
    Master->send(encode(MessageKind::Failure, std::string("cannot reserve its address space")));
    for (;;)
      accept(Master->wait());
  }
  if (!Memory.isLocal()) {
    SlaveIdentity Own = SlaveIdentity::ofThisProcess();
    Own.Cache = HostCache::create();
    Master->send(encode(MessageKind::Hello, Own));
  }
  handleInterrupts(
      {[](bool IsAccess, Address Where, Address At) { ThisSlave->onFault(IsAccess, Where, At); },
       [](Address At) { ThisSlave->onMessageSignal(At); }});
  for (;;) {
    while (Agenda.empty())
      accept(Master->wait());
    Message Next = std::move(Agenda.front());
    Agenda.pop_front();
    if (Next.Kind == MessageKind::Begin)
      begin(decode<RegionStart>(Next));
    else if (Next.Kind == MessageKind::End)
      end();
    else
      run(decode<TaskRequest>(Next));
  }
}

void Slave::serveRemotely(Mpi &Joined, const ExtentSet &Spare) {
  Network = &Joined;
  Pages.emplace(Joined, Memory, [this](Message Received) { accept(std::move(Received)); });
  serve(View::ofRemoteSlave(Spare, [this](Extent Range) { Pages->fetch(Range); }));
}

} // namespace

void runLocalSlave(const Snapshot &Taken) {
  ThisSlave = new Slave(connectBySocket());
  ThisSlave->serve(View::ofClone(Taken));
}

void runRemoteSlave(const ExtentSet &Spare) {
  holdInterrupts(); // MPI starts threads.
  ignoreUserSignals();
  std::unique_ptr<Mpi> Joined = Mpi::join(Mpi::Role::Slave);
  if (!Joined || !Joined->hasMaster()) {
    warn(Joined ? "this slave finds no master. Does the launcher suit the MPI library?"
                : "this slave cannot load or start MPI");
    Joined.reset();
    std::_Exit(1);
  }
  Mpi &Ranks = *Joined;
  ThisSlave = new Slave(connectByMpi(std::move(Joined)), Ranks.wasLaunched());
  ThisSlave->serveRemotely(Ranks, Spare);
}

} // namespace specc
