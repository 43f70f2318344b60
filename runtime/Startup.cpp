// Where every process of a specc program begins: before `main` and before any
// constructor. The executable's role and its arguments tell which process it is.
#include "cluster/Companion.h"
#include "cluster/Job.h"
#include "master/Outputs.h"
#include "master/Runtime.h"
#include "platform/Image.h"
#include "platform/LibraryState.h"
#include "platform/OwnHeap.h"
#include "platform/Relocation.h"
#include "slave/Slave.h"

#include <algorithm>
#include <cstdlib>
#include <pthread.h>
#include <string_view>
#include <unistd.h>

namespace specc {

Runtime *TheRuntime;

namespace {

constexpr int UsageError = 2;

bool isSlaveExecutable() { return specc_role[sizeof SPECC_ROLE_PREFIX - 1] == 'S'; }

bool isSlave(const Job &Launch) {
  return isSlaveExecutable() || (Launch.sharesRanks() && Launch.rank() != 0);
}

[[noreturn]] void rejectUse(const std::string &Why) {
  warn(Why);
  std::_Exit(UsageError);
}

[[noreturn]] void runLaunchedSlave(const Job &Launch) {
  if (!Launch.mayHaveMaster())
    rejectUse(Launch.size() > 1
                  ? "this is a slave. With this launcher, set SPECC_RANKS=shared"
                  : "this is a slave. Run its master, which starts it, or start both with mpirun");
  if (programUsesMpi())
    rejectUse("the program uses MPI itself, so its ranks cannot be slaves");
  leaveStack(runRemoteSlave);
}

[[noreturn]] void runSlaveExecutable(std::span<char *> Arguments, const Job &Launch) {
  std::string_view Mode = Arguments.size() > 1 ? Arguments[1] : "";
  if (Mode == "--companion" && Arguments.size() == 4)
    std::_Exit(runSpawningCompanion(Arguments[2], Arguments[3]));
  if (Mode == "--relay" && Arguments.size() == 4)
    std::_Exit(runRelay(std::strtoul(Arguments[2], nullptr, 10), Arguments[3]));
  if (Mode == "--spawned")
    leaveStack(runRemoteSlave);
  runLaunchedSlave(Launch);
}

void loadHints(Runtime &Shared) {
  if (Shared.Config.HintsFile.empty())
    return;
  std::variant<Hints, std::string> Loaded = Hints::load(Shared.Config.HintsFile);
  if (const auto *Problem = std::get_if<std::string>(&Loaded))
    rejectUse("SPECC_HINTS=" + Shared.Config.HintsFile + ": " + *Problem);
  Shared.Advice = std::move(*std::get_if<Hints>(&Loaded));
}

/// The child of a `fork` has neither the workers nor the slaves.
void arrangeForks() {
  pthread_atfork(nullptr, nullptr, [] {
    KeepErrno Keep;
    TheRuntime->Slaves.disband();
    TheRuntime->Slaves.Space.forgetShared();
    TheRuntime->Workers.forgetThreads();
  });
}

void startRuntime(const Job &Launch) {
  std::variant<Settings, std::string> Parsed = parseSettings(environ);
  if (const auto *Problem = std::get_if<std::string>(&Parsed))
    rejectUse(*Problem);
  Settings &Config = *std::get_if<Settings>(&Parsed);
  bool Launched = Launch.mayHaveSlaves();
  if (Launched)
    Config.Slaves = Launch.size() - 1;
  TheRuntime = new Runtime(std::move(Config));
  Runtime &Shared = *TheRuntime;
  loadHints(Shared);
  if (Launched)
    Shared.Slaves.adoptLaunched(forkProgramFromLaunchedCompanion());
  arrangeOutputs(Shared);
  // One slave would only take the master's place.
  if (Shared.Config.Slaves < (Shared.Config.forced() ? 1 : 2)) {
    if (Shared.Config.TraceFile.empty()) {
      TheRuntime = nullptr;
      return;
    }
    Shared.Sequential.emplace();
    Shared.Config.Mode = Policy::Auto;
  }

  Shared.Loops.Remote = Shared.Slaves.isRemote();
  Shared.Loops.Profiles = Shared.Sequential.has_value();
  arrangeForks();
  LibraryState::locate();
  if (Shared.Config.forced())
    std::fill_n(specc_countdown, specc_program_v1.block_count, 0);
  if (Shared.Advice.wantSlaves() && !Shared.Sequential) {
    Shared.Loops.GraceEnds = 0;
    Shared.Slaves.ready(0);
  }
}

// The loader runs this before any library can call `malloc`.
__attribute__((section(".preinit_array"), used)) void (*const BeforeLibraries)(int, char **,
                                                                               char **) =
    [](int, char **, char **Environment) {
      KeepErrno Keep;
      unsigned Flags = _mm_getcsr();
      if (isSlave(Job(Environment)))
        keepMastersAddressesFree();
      else
        useOwnHeap();
      image();
      _mm_setcsr(Flags);
    };

} // namespace
} // namespace specc

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __real___libc_start_main(void *Main, int Count, char **Arguments, void *Init,
                                        void *Fini, void *LoaderFini, void *StackEnd);

extern "C" int __wrap___libc_start_main(void *Main, int Count, char **Arguments, void *Init,
                                        void *Fini, void *LoaderFini, void *StackEnd) {
  using namespace specc;
  Job Launch(Arguments + Count + 1);
  if (isSlaveExecutable())
    runSlaveExecutable({Arguments, size_t(Count)}, Launch);
  if (isSlave(Launch))
    runLaunchedSlave(Launch);
  ProgramState State;
  State.save();
  startRuntime(Launch);
  State.restore();
  return __real___libc_start_main(Main, Count, Arguments, Init, Fini, LoaderFini, StackEnd);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
