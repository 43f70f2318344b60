// Where every process of a specc program begins: before `main` and before any
// constructor. The executable's role and its arguments tell which process it is.
#include "master/Outputs.h"
#include "master/Runtime.h"
#include "platform/Image.h"
#include "platform/LibraryState.h"
#include "platform/Mappings.h"
#include "platform/OwnHeap.h"
#include "slave/Slave.h"
#include "transport/Companion.h"
#include "transport/Mpi.h"

#include <algorithm>
#include <cstdlib>
#include <pthread.h>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

namespace specc {

Runtime *TheRuntime;

namespace {

constexpr int UsageError = 2;

/// In a remote slave: addresses that it keeps free for the master's memory.
std::array<Extent, 2> KeptFree;

bool isSlave() { return specc_role[sizeof SPECC_ROLE_PREFIX - 1] == 'S'; }

/// A slave's heap and mappings would come to lie where the master's are, above all where Linux does
/// not randomize them. With a page at its end, `malloc` cannot use the usual heap.
void keepMastersAddressesFree() {
  Address Heap = alignUp(addressOf(sbrk(0)), PageSize);
  if (mapMemory({Heap, Heap + PageSize}, Access::None, false))
    KeptFree[0] = {Heap, Heap + PageSize};
  void *Below = mmap(nullptr, TiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (Below != MAP_FAILED)
    KeptFree[1] = {addressOf(Below), addressOf(Below) + TiB};
}

/// For the same reason it leaves its stack, and the environment on that.
[[noreturn]] void leaveStackAndServe() {
  constexpr size_t StackSize = 8 * MiB;
  auto *Copies = new std::vector<char *>;
  for (char **Each = environ; *Each; ++Each)
    Copies->push_back(strdup(*Each));
  Copies->push_back(nullptr);
  environ = Copies->data();
  program_invocation_name = program_invocation_short_name = strdup(program_invocation_name);

  static ExtentSet Spare;
  std::ranges::for_each(KeptFree, [](Extent Each) { Spare.add(Each); });
  for (const Mapping &Each : readMappings())
    if (Each.Range.contains(addressOf(&Copies)))
      Spare.add(Each.Range);
  if (char *Stack = reserve(StackSize))
    runOnStack({Stack, StackSize}, [] { runRemoteSlave(Spare); });
  _exit(1);
}

[[noreturn]] void runSlaveExecutable(std::span<char *> Arguments) {
  std::string_view Mode = Arguments.size() > 1 ? Arguments[1] : "";
  if (Mode == "--companion" && Arguments.size() == 4)
    _exit(runSpawningCompanion(Arguments[2], Arguments[3]));
  if (Mode == "--relay" && Arguments.size() == 4)
    _exit(runRelay(std::strtoul(Arguments[2], nullptr, 10), Arguments[3]));
  if (Mode == "--spawned" || launchedRanks() > 1)
    leaveStackAndServe();
  warn("this is a slave. Run its master, which starts it, or start both with mpirun");
  _exit(UsageError);
}

void loadHints(Runtime &Shared) {
  if (Shared.Config.HintsFile.empty())
    return;
  std::variant<Hints, std::string> Loaded = Hints::load(Shared.Config.HintsFile);
  if (const auto *Problem = std::get_if<std::string>(&Loaded)) {
    warn("SPECC_HINTS=" + Shared.Config.HintsFile + ": " + *Problem);
    _exit(UsageError);
  }
  Shared.Advice = std::move(*std::get_if<Hints>(&Loaded));
}

/// The child of a `fork` has neither the workers nor the slaves.
void arrangeForks() {
  pthread_atfork(nullptr, nullptr, [] {
    KeepErrno Keep;
    TheRuntime->Slaves.disband();
    TheRuntime->Space.forgetShared();
    TheRuntime->Workers.forgetThreads();
  });
}

void startRuntime() {
  std::variant<Settings, std::string> Parsed = parseSettings(environ);
  if (const auto *Problem = std::get_if<std::string>(&Parsed)) {
    warn(*Problem);
    _exit(UsageError);
  }
  Settings &Config = *std::get_if<Settings>(&Parsed);
  bool Launched = launchedRanks() > 1;
  if (Launched)
    Config.Slaves = launchedRanks() - 1;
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

  arrangeForks();
  LibraryState::locate();
  if (Shared.Config.forced())
    std::fill_n(specc_countdown, specc_program_v1.block_count, 0);
  if (Shared.Advice.wantSlaves() && !Shared.Sequential) {
    Shared.GraceEnds = 0;
    Shared.Slaves.ready(0);
  }
}

// The loader runs this before any library can call `malloc`.
__attribute__((section(".preinit_array"), used)) void (*const BeforeLibraries)() = [] {
  KeepErrno Keep;
  unsigned Flags = _mm_getcsr();
  if (isSlave())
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
  if (isSlave())
    runSlaveExecutable({Arguments, size_t(Count)});
  ProgramState State;
  State.save();
  startRuntime();
  State.restore();
  return __real___libc_start_main(Main, Count, Arguments, Init, Fini, LoaderFini, StackEnd);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
