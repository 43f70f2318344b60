// Where every process of a specc program begins: before `main` and before any
// constructor. The executable's role and its arguments tell which process it is.
#include "master/LibraryState.h"
#include "master/Outputs.h"
#include "master/Runtime.h"
#include "memory/OwnHeap.h"
#include "slave/Slave.h"
#include "transport/Companion.h"
#include "transport/Mpi.h"

#include <algorithm>
#include <cstdlib>
#include <pthread.h>
#include <string_view>
#include <unistd.h>

namespace specc {

Runtime *TheRuntime;

namespace {

constexpr int UsageError = 2;

bool HeapIsPlaced;

bool isSlave() { return specc_role[sizeof SPECC_ROLE_PREFIX - 1] == 'S'; }

[[noreturn]] void runSlaveExecutable(std::span<char *> Arguments) {
  std::string_view Mode = Arguments.size() > 1 ? Arguments[1] : "";
  if (Mode == "--local")
    runLocalSlave();
  if (Mode == "--companion" && Arguments.size() == 4)
    _exit(runSpawningCompanion(Arguments[2], Arguments[3]));
  if (Mode == "--relay" && Arguments.size() == 4)
    _exit(runRelay(std::strtoul(Arguments[2], nullptr, 10), Arguments[3]));
  if (Mode == "--spawned" || launchedRanks() > 1)
    runRemoteSlave();
  warn("this is a slave. Run its master, which starts it, or start both with mpirun");
  _exit(UsageError);
}

/// Copies a null-terminated list of strings to just below `Top`, and lowers that.
char **copyBelow(Address &Top, char **Strings) {
  size_t Count = 0;
  size_t Size = 0;
  for (; Strings[Count]; ++Count)
    Size += std::strlen(Strings[Count]) + 1;
  char *Text = pointerTo(Top - Size);
  Top = alignDown(Top - Size - (Count + 1) * sizeof(char *), 16);
  char **Copies = pointerTo<char *>(Top);
  for (size_t Index = 0; Index < Count; ++Index) {
    Copies[Index] = Text;
    Text = stpcpy(Text, Strings[Index]) + 1;
  }
  return Copies;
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

/// Parent and child must stop sharing memory with each other and with the slaves.
void arrangeForks() {
  pthread_atfork(
      [] {
        KeepErrno Keep;
        TheRuntime->Slaves.disband();
        TheRuntime->Space.unshare();
      },
      nullptr, [] { TheRuntime->Workers.forgetThreads(); });
}

/// Returns the stack that the program should run on, if there is one.
Extent startRuntime() {
  useOwnHeap();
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
    Shared.Slaves.adoptLaunched(forkProgramFromLaunchedCompanion(Shared.Space.file()));
  arrangeOutputs(Shared);
  // One slave would only take the master's place.
  if (Shared.Config.Slaves < (Shared.Config.forced() ? 1 : 2)) {
    if (Shared.Config.TraceFile.empty()) {
      TheRuntime = nullptr;
      return {};
    }
    Shared.Sequential.emplace();
    Shared.Config.Mode = Policy::Auto;
  }

  arrangeForks();
  LibraryState::locate();
  if (Shared.Config.forced())
    std::fill_n(specc_countdown, specc_program_v1.block_count, 0);
  Extent Stack = HeapIsPlaced ? Shared.Space.placeStack() : Extent();
  Shared.Placed = Stack.size() != 0;
  if (Shared.Advice.wantSlaves() && !Shared.Sequential) {
    Shared.GraceEnds = 0;
    Shared.Slaves.ready(0);
  }
  return Stack;
}

// The loader runs this before any library can call `malloc`.
__attribute__((section(".preinit_array"), used)) void (*const PlaceHeap)() = [] {
  KeepErrno Keep;
  HeapIsPlaced = !isSlave() && SharedSpace::placeHeap();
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
  Extent Stack = startRuntime();
  auto Start = [&] {
    State.restore();
    __real___libc_start_main(Main, Count, Arguments, Init, Fini, LoaderFini, StackEnd);
  };
  if (Stack.size() == 0)
    Start();
  environ = copyBelow(Stack.End, environ);
  Arguments = copyBelow(Stack.End, Arguments);
  runOnStack({pointerTo(Stack.Begin), Stack.size()}, Start);
  __builtin_unreachable();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
