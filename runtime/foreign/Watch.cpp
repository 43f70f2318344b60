#include "foreign/Watch.h"

#include "foreign/Natives.h"
#include "foreign/Preserving.h"
#include "platform/Image.h"
#include "platform/Imports.h"
#include "platform/Mappings.h"
#include "platform/ProgramState.h"
#include "platform/System.h"

#include <cstring>
#include <utility>

extern "C" {
/// How many calls of other libraries the master is in. Too many, if it has jumped out of one.
__attribute__((used)) static unsigned Depth asm("specc_library_depth");
/// The loader has bound an import, and so undone its detour.
__attribute__((used)) static bool Rebound asm("specc_library_rebound");
void specc_watched_call();
void specc_watched_lazy_call();
}

SPECC_PRESERVING_ENTRY(specc_watched_entry, specc_meet_watched_call, 0xe7);

// The import's own target is in R11, which is free at any call.
asm(R"(
  .text
specc_watched_lazy_call:
  movb $1, specc_library_rebound(%rip)
specc_watched_call:
  cmpl $0, specc_library_depth(%rip)
  je 1f
  call specc_watched_entry
1:
  jmp *%r11
)");

namespace specc {
namespace {

struct __attribute__((packed)) Detour {
  std::array<uint8_t, 2> LoadR11{0x49, 0xbb};
  Address Target = 0;
  std::array<uint8_t, 6> JumpThroughNext{0xff, 0x25};
  Address Watcher = 0;
};

static_assert(sizeof(Detour) == 24);

FloatModes ModesOutside;
const void *MasterThread;

/// False if some import cannot be watched.
bool watchImports() {
  std::vector<Import> Wanted;
  for (const Import &Each : functionImports()) {
    if ((!Each.IsUnbound && !image().CLibrary.contains(Each.target())) ||
        nativeFor(Each.Name, Each.target()) != 0)
      continue;
    // A detour would change the value of a pointer, and a library may be handed any. Every file has
    // a few, for its start and its end.
    constexpr std::array<std::string_view, 4> Harmless{"__cxa_finalize", "__stack_chk_fail",
                                                       "__libc_start_main", "__pthread_key_create"};
    if (Each.IsOnlyCalled)
      Wanted.push_back(Each);
    else if (std::ranges::count(Harmless, Each.Name) == 0)
      return false;
  }
  if (Wanted.empty())
    return true;
  size_t Size = Wanted.size() * sizeof(Detour);
  auto *Detours = reinterpret_cast<Detour *>(reserve(Size));
  for (size_t Index = 0; Detours && Index < Wanted.size(); ++Index)
    Detours[Index] = {
        .Target = Wanted[Index].target(),
        .Watcher = Address(Wanted[Index].IsUnbound ? specc_watched_lazy_call : specc_watched_call)};
  return Detours && makeExecutable({addressOf(Detours), addressOf(Detours) + Size}) &&
         std::ranges::all_of(Wanted, [&](const Import &Each) {
           return Each.bindTo(addressOf(Detours + (&Each - Wanted.data())));
         });
}

bool isWatched() {
  static uint64_t Loads = 0;
  static bool Watched = false;
  if (uint64_t Before = std::exchange(Loads, countLibraryLoads());
      std::exchange(Rebound, false) || Before != Loads) {
    KeepErrno Keep;
    Watched = canPreserveRegisters() && watchImports();
  }
  return Watched;
}

} // namespace

extern "C" __attribute__((used)) void specc_meet_watched_call(const SavedRegisters &Saved) {
  // The runtime shares the executable's imports, also in its workers and its signal handlers.
  if (__builtin_thread_pointer() != MasterThread || ProgramState::InRuntime ||
      isRuntimeCode(Saved.Pushed))
    return;
  Depth = 0;
  if (specc_speculating != 0)
    specc_interrupt();
}

void forgetLibraryCalls() { Depth = 0; }

} // namespace specc

using namespace specc;

__attribute__((nothrow)) void specc_enter_library() {
  unsigned Outer = std::exchange(Depth, 0); // The runtime's own calls are none of the library's.
  if (!isWatched())
    return specc_interrupt();
  MasterThread = __builtin_thread_pointer();
  if (Outer == 0)
    ModesOutside = FloatModes::current();
  Depth = Outer + 1;
}

__attribute__((nothrow)) void specc_leave_library() {
  Depth -= Depth != 0 ? 1 : 0;
  // One instruction changes these.
  if (FloatModes::current() != ModesOutside)
    specc_interrupt();
}
