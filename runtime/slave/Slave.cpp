// Messages and faults arrive as signals while a task runs. A handler does real
// work only if it interrupted the program's own code, which holds no lock of the
// C library and leaves the tracker consistent. Otherwise it tries again shortly.
#include "slave/Slave.h"

#include "memory/Mailbox.h"
#include "platform/Image.h"
#include "platform/Signals.h"
#include "slave/Link.h"
#include "slave/Task.h"
#include "slave/View.h"

#include "slave/Submaster.h"
#include "transport/Channel.h"
#include "transport/Mpi.h"
#include "transport/Pages.h"
#include <algorithm>
#include <clocale>
#include <csignal>
#include <deque>
#include <map>
#include <sys/time.h>
#include <unistd.h>
#include <unordered_set>
#include <utility>

namespace specc {
namespace {

constexpr long RetryMicroseconds = 100;
constexpr long PollMicroseconds = 1000;

void setTimer(long Microseconds) {
  itimerval Timer{{0, 0}, {0, Microseconds}};
  setitimer(ITIMER_REAL, &Timer, nullptr);
}

/// A large forecast is mostly scratch. The next task is likely to need only what
/// this one read itself, and what it wrote last.
std::vector<Patch> likelyInputs(TaskResult &Forecast) {
  constexpr size_t SmallForecast = 256;
  constexpr size_t LastLines = 16;
  std::vector<Patch> &Writes = Forecast.Writes;
  if (Writes.size() > SmallForecast) {
    std::unordered_set<Address> Read;
    for (const Patch &Each : Forecast.Reads)
      Read.insert(Each.Line);
    auto Last = Writes.end() - LastLines;
    Writes.erase(std::remove_if(Writes.begin(), Last,
                                [&](const Patch &Each) { return !Read.contains(Each.Line); }),
                 Last);
  }
  return std::move(Writes);
}

class Slave final : Agency {
public:
  explicit Slave(std::unique_ptr<Link> Connected) : Master(std::move(Connected)) {}

  [[noreturn]] void serve(View Mapped);
  void fetch(Extent Range);

  void onMessageSignal(Address Interrupted);
  void onFault(int Signal, Address Where, Address Interrupted);

private:
  unsigned idleSlaves() override;
  TaskId offer(TaskRequest Child) override;
  void withdraw(TaskId Ticket) override;
  std::optional<TaskResult> await(TaskId Ticket, bool (*Stale)(std::span<const Patch>)) override;

  void accept(Message Received);
  void acceptArrivals();
  void obeyMaster();
  void begin(RegionStart Start);
  void end();
  void run(TaskRequest Request);
  void stopRunning();
  [[noreturn]] void quit();

  std::unique_ptr<Link> Master;
  View Memory;
  /// A clone's first region is the one that it was made for.
  bool IsFresh = false;
  /// Begin and Task messages, in order.
  std::deque<Message> Agenda;
  std::vector<TaskId> Cancelled;
  /// Zero between tasks.
  volatile TaskId Running = 0;
  /// Of a local slave, while it is in a task.
  Mailbox *Box = nullptr;
  bool ProgressWanted = false;
  /// A task has crashed inside a library.
  bool MayHoldLock = false;
  Seconds FetchTime = 0;

  // As a sub-master.
  bool Delegates = false;
  unsigned Idle = 0;
  TaskId LastTicket = 0;
  /// The latest word of each child.
  std::map<TaskId, Message> FromChildren;
};

Slave *Self;

void installHandlers() {
  constexpr size_t StackSize = MiB;
  stack_t Stack{reserve(StackSize), 0, StackSize};
  sigaltstack(&Stack, nullptr);

  // Handlers leave by a jump, which would keep a blocked signal blocked.
  struct sigaction Action{};
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigset_t Wanted;
  sigemptyset(&Wanted);
  auto Install = [&](std::initializer_list<int> Signals) {
    for (int Signal : Signals) {
      sigaction(Signal, &Action, nullptr);
      sigaddset(&Wanted, Signal);
    }
  };
  Action.sa_sigaction = [](int Signal, siginfo_t *Info, void *Context) {
    KeepErrno Keep;
    Self->onFault(Signal, addressOf(Info->si_addr), interruptedAt(Context));
  };
  Install({SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT});
  Action.sa_sigaction = [](int, siginfo_t *, void *Context) {
    KeepErrno Keep;
    Self->onMessageSignal(interruptedAt(Context));
  };
  Install({SIGIO, SIGALRM});
  signal(SIGTERM, SIG_DFL);
  sigaddset(&Wanted, SIGTERM);
  sigprocmask(SIG_UNBLOCK, &Wanted, nullptr);
}

void Slave::stopRunning() {
  Running = 0;
  if (Box)
    --std::exchange(Box, nullptr)->Busy;
}

void Slave::quit() {
  stopRunning();
  signal(SIGALRM, SIG_DFL);
  alarm(2); // Finalizing MPI waits for ranks that may be dead.
  Master.reset();
  _exit(0);
}

void Slave::accept(Message Received) {
  switch (Received.Kind) {
  case MessageKind::Quit:
    quit();
  case MessageKind::Cancel:
    Cancelled.push_back(decode<TaskId>(Received));
    break;
  case MessageKind::Check:
    ProgressWanted = true;
    break;
  case MessageKind::Idle:
    Idle = decode<unsigned>(Received);
    break;
  case MessageKind::Progress:
  case MessageKind::Result:
  case MessageKind::Declined:
    FromChildren[decode<TaskId>(Received)] = std::move(Received);
    break;
  default:
    Agenda.push_back(std::move(Received));
  }
}

void Slave::acceptArrivals() {
  while (std::optional<Message> Received = Master->poll())
    accept(std::move(*Received));
}

void Slave::fetch(Extent Range) {
  Seconds Start = now();
  Master->send(encode(MessageKind::Fetch, PageRequest::forOwn(Range)));
  for (;;) {
    Message Received = Master->wait();
    if (Received.Kind == MessageKind::Pages) {
      installPages(Received.Body, storeInView);
      FetchTime += now() - Start;
      return;
    }
    accept(std::move(Received));
  }
}

void Slave::onMessageSignal(Address Interrupted) {
  if (Running == 0)
    return;
  if (!image().isProgramCode(Interrupted)) {
    setTimer(RetryMicroseconds);
    return;
  }
  obeyMaster();
  if (Delegates)
    offerOpenSequences();
  // A stage that is too young to share may be old enough next time.
  if (Delegates && Idle != 0)
    setTimer(PollMicroseconds);
  else if (!Master->signalsArrival())
    setTimer(4 * PollMicroseconds);
}

void Slave::obeyMaster() {
  acceptArrivals();
  if (std::ranges::find(Cancelled, Running) != Cancelled.end())
    endTask(Outcome::Cancelled, "");
  if (std::exchange(ProgressWanted, false))
    Master->send(encode(MessageKind::Progress, TaskPatches{Running, CurrentTask->Memory.reads()}));
}

unsigned Slave::idleSlaves() { return Idle; }

TaskId Slave::offer(TaskRequest Child) {
  Idle -= Idle != 0 ? 1 : 0;
  Child.Id = ++LastTicket;
  Master->send(encode(MessageKind::Offer, TaskOffer{Running, std::move(Child)}));
  return LastTicket;
}

void Slave::withdraw(TaskId Ticket) { Master->send(encode(MessageKind::Withdraw, Ticket)); }

std::optional<TaskResult> Slave::await(TaskId Ticket, bool (*Stale)(std::span<const Patch>)) {
  Seconds Start = now();
  for (Seconds NextInquiry = Start + 2e-3;;) {
    obeyMaster();
    if (auto Word = FromChildren.extract(Ticket)) {
      if (Word.mapped().Kind == MessageKind::Result)
        return decode<TaskResult>(Word.mapped());
      if (Word.mapped().Kind == MessageKind::Declined)
        return std::nullopt;
      if (Stale(decode<TaskPatches>(Word.mapped()).Patches)) {
        withdraw(Ticket);
        return TaskResult{.How = Outcome::Cancelled};
      }
    }
    // A child on a wrong guess may never end.
    if (Seconds Now = now(); Now > NextInquiry) {
      Master->send(encode(MessageKind::Inquire, Ticket));
      NextInquiry = Now + std::min(Now - Start, 1.0);
    }
    // Work that waits further out can go on meanwhile.
    offerOpenSequences();
    waitFor({}, pollInterval(now() - Start));
  }
}

void Slave::onFault(int Signal, Address Where, Address Interrupted) {
  if (Signal == SIGSEGV && Memory.resolveFault(Where))
    return;
  if (Running == 0)
    _exit(1);
  if (isPastLogEnd(Where))
    endTask(Outcome::Overflow, "logs more than 64 MiB");
  MayHoldLock |= !image().Constants.contains(Interrupted);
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

void Slave::run(TaskRequest Request) {
  if (!Request.Areas.empty() && !Memory.cover(Request.Areas))
    return Master->send(
        encode(MessageKind::Failure, std::string("needs the master's addresses for itself")));
  Memory.update(Request.Updates);
  if (Request.DelayMicroseconds != 0)
    usleep(Request.DelayMicroseconds);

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
      setTimer(PollMicroseconds);
    std::optional<TaskResult> Result = runTask(Request, Code);
    return Result->How == Outcome::Cancelled ? std::nullopt : std::move(Result);
  };

  Box = pointerTo<Mailbox>(Request.Mailbox);
  if (Box)
    ++Box->Busy;
  auto AddInputs = [&](std::span<const Patch> Later) {
    Request.Inputs.insert(Request.Inputs.end(), Later.begin(), Later.end());
  };
  Request.Inputs.insert(Request.Inputs.begin(), Request.Current.begin(), Request.Current.end());
  Seconds ForecastDuration = 0;
  std::vector<Patch> Expected;
  // False if the next task must wait for this one's result.
  auto Foresee = [&] {
    std::optional<TaskResult> Early = Run(Request.Forecast);
    ForecastDuration += Early ? Early->Duration : 0;
    if (!Early || Early->How != Outcome::Done)
      return false;
    std::ranges::copy(likelyInputs(*Early), std::back_inserter(Expected));
    return true;
  };
  if (Request.Forecast && Request.Gap != 0) {
    AddInputs(Request.GapCounters);
    uint64_t Count = std::exchange(Request.Count, Request.Gap);
    uint64_t Singles = std::exchange(Request.Singles, 0);
    Foresee();
    std::tie(Request.Count, Request.Singles) = std::pair(Count, Singles);
    AddInputs(Expected);
  }
  AddInputs(Request.Counters);
  if (Request.Forecast && Foresee())
    Master->send(encode(MessageKind::Forecast, TaskPatches{Request.Id, std::move(Expected)}));
  FetchTime = 0;
  if (Box) {
    Box->Done = 0;
    Box->StartedAt = now();
    Box->Task = Request.Id;
  }
  std::optional<TaskResult> Result = Run(Request.Code);
  stopRunning();
  if (Result) {
    Result->ForecastDuration = ForecastDuration;
    Result->MoveDuration += FetchTime;
    Result->OwnBytes = CurrentTask->Memory.touchedBytes() + Memory.fetchedBytes();
    Master->send(encode(MessageKind::Result, *Result));
  }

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
  if (!Memory.isLocal())
    Master->send(encode(MessageKind::Hello, SlaveIdentity::ofThisProcess()));
  installHandlers();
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

} // namespace

void runLocalSlave(const Snapshot &Taken) {
  Self = new Slave(connectBySocket());
  Self->serve(View::ofClone(Taken));
}

void runRemoteSlave(const ExtentSet &Spare) {
  // Blocked while MPI starts, so that its threads never take these signals.
  sigset_t Ours;
  sigemptyset(&Ours);
  sigaddset(&Ours, SIGALRM);
  sigprocmask(SIG_BLOCK, &Ours, nullptr);
  std::unique_ptr<Link> Master = connectByMpi();
  if (!Master)
    _exit(1);
  Self = new Slave(std::move(Master));
  Self->serve(View::ofRemoteSlave(Spare, [](Extent Range) { Self->fetch(Range); }));
}

} // namespace specc
