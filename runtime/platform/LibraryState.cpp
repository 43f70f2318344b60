#include "platform/LibraryState.h"

#include "memory/HiddenState.h"
#include "platform/Buffering.h"
#include "platform/Image.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <span>
#include <stdio_ext.h>
#include <unistd.h>

namespace specc {
namespace {

constexpr size_t RandomDegree = HiddenState::RandomWords - 1;

/// Null if it was not found.
random_data *Random;
/// The library's own table, past the word in which `setstate` saves a position.
int32_t *RandomTable;
drand48_data *Rand48;
/// Where `strtok` keeps its place. Null if it was not found.
char **Token;
/// glibc's count of living threads, which it shows to debuggers.
const std::atomic<unsigned> *Threads;
void *FirstThread;

/// `setstate` tells only the table, and writes to it, where a program that owns the table would
/// see that. The generator is among the variables of the file that holds the first table.
int findRandom(dl_phdr_info *File, size_t, void *) {
  for (const ElfW(Phdr) & Segment : std::span(File->dlpi_phdr, File->dlpi_phnum)) {
    Address Begin = File->dlpi_addr + Segment.p_vaddr;
    Extent Variables{alignUp(Begin, alignof(random_data)), Begin + Segment.p_filesz};
    if (Segment.p_type != PT_LOAD || !Variables.contains(addressOf(RandomTable)))
      continue;
    for (Address At = Variables.Begin; Variables.contains(At, sizeof *Random);
         At += alignof(random_data))
      if (auto *Found = pointerTo<random_data>(At);
          Found->state == RandomTable && Found->end_ptr == RandomTable + RandomDegree)
        Random = Found;
  }
  return Random ? 1 : 0;
}

/// It starts as zero, in the file that holds the generator.
int findToken(dl_phdr_info *File, size_t, void *Place) {
  for (const ElfW(Phdr) & Segment : std::span(File->dlpi_phdr, File->dlpi_phnum)) {
    Address Begin = File->dlpi_addr + Segment.p_vaddr;
    Extent Variables{Begin, Begin + Segment.p_memsz};
    if (Segment.p_type != PT_LOAD || !Variables.contains(addressOf(RandomTable)))
      continue;
    for (Address At = alignUp(Begin + Segment.p_filesz, sizeof Place);
         !Token && Variables.contains(At, sizeof Place); At += sizeof Place)
      Token = *pointerTo<void *>(At) == Place ? pointerTo<char *>(At) : nullptr;
  }
  return Token ? 1 : 0;
}

void listUnusualStreams() {
  auto &List = hiddenState().UnusualStreams;
  size_t Count = 0;
  for (FILE *Each : openStreams())
    if (Flushing How = __fwritable(Each) != 0 ? flushingOf(Each) : Flushing::ByLength;
        How != Flushing::ByLength && Count < HiddenState::MostUnusualStreams)
      List[Count++] = {addressOf(Each), How};
  List[Count] = {};
}

} // namespace

bool hasOutlivedThreads() {
  return __builtin_thread_pointer() == FirstThread && Threads && *Threads == 1;
}

void LibraryState::locate() {
  FirstThread = __builtin_thread_pointer();
  Threads =
      static_cast<std::atomic<unsigned> *>(dlvsym(RTLD_NEXT, "__nptl_nthreads", "GLIBC_PRIVATE"));

  std::array<int32_t, 2> Smallest{};
  char *First = setstate(reinterpret_cast<char *>(Smallest.data()));
  setstate(First);
  RandomTable = reinterpret_cast<int32_t *>(First) + 1;
  dl_iterate_phdr(findRandom, nullptr);

  static char Words[] = "a b";
  dl_iterate_phdr(findToken, std::strtok(Words, " ") + 2);

  // The result points into the generator's own state, at the seed that it had.
  unsigned short Seed[3] = {};
  Rand48 = pointerTo<drand48_data>(addressOf(seed48(Seed)) - offsetof(drand48_data, __old_x));
  std::swap(Rand48->__x, Rand48->__old_x);
}

LibraryState::LibraryState(ProgramState &State) : State(State) {
  listUnusualStreams();
  hiddenState().ThreadPointer = addressOf(__builtin_thread_pointer());
  hiddenState().ThreadLocals = image().ThreadLocals;
  hiddenState().HasToken = Token != nullptr;
  lend();
}

void LibraryState::lend() {
  HiddenState &Shared = hiddenState();
  Shared.Errno = State.Errno;
  Shared.Rand48 = *Rand48;
  Shared.Token = Token ? *Token : nullptr;
  Shared.Environment = environ;
  Shared.Moment = __builtin_ia32_rdtsc();
  Shared.StandardStreams = {addressOf(stdin), addressOf(stdout), addressOf(stderr)};
  Shared.RandomReplaced =
      !Random || Random->state != RandomTable || Random->rand_type != HiddenState::UsualRandomKind;
  if (Shared.RandomReplaced)
    return;
  Shared.Random[0] =
      int(Random->rptr - RandomTable) * HiddenState::RandomKinds + HiddenState::UsualRandomKind;
  std::copy_n(RandomTable, RandomDegree, &Shared.Random[1]);
}

void LibraryState::withdraw() {
  const HiddenState &Shared = hiddenState();
  State.Errno = Shared.Errno;
  *Rand48 = Shared.Rand48;
  if (Token)
    *Token = Shared.Token;
  if (Shared.RandomReplaced)
    return;
  size_t Rear = Shared.Random[0] / HiddenState::RandomKinds;
  Random->rptr = RandomTable + Rear;
  Random->fptr = RandomTable + (Rear + Random->rand_sep) % RandomDegree;
  std::copy_n(&Shared.Random[1], RandomDegree, RandomTable);
}

} // namespace specc
