#include "library/OpenedFiles.h"

#include "library/Observation.h"
#include "platform/Files.h"
#include "slave/Access.h"

#include <bit>
#include <climits>
#include <unistd.h>

namespace specc {
namespace {

/// With the task's output, it must fit the log of effects.
constexpr size_t LargestFile = 15 * MiB;

/// By their bits in `TaskState::OpenFiles`.
std::span<OpenedFile> openedFiles() {
  // Among the runtime's own addresses, by which the gate knows that it is no stream of the
  // master's.
  static auto *All = new (reserve(PageSize)) std::array<OpenedFile, 8>;
  return *All;
}

/// Off the task's stack, which a jump may abandon.
Observation &nextObservation() {
  static Observation Next;
  return Next;
}

/// Fills in the next observation's contents from that path, and logs it.
std::string &observe(const char *Path) {
  Observation &Seen = nextObservation();
  bool Done = false;
  if (KeepErrno Keep; std::optional<OpenFile> File = openRegularFile(Path)) {
    std::optional<std::string> Contents =
        File->contents(Seen.Offset, std::min(Seen.Wanted, LargestFile));
    close(File->Descriptor);
    Done = Contents && Contents->size() < LargestFile;
    Seen.Contents = std::move(Contents).value_or("");
  }
  if (!Done)
    leaveToMaster("reads a file that is missing, not regular, or over 15 MiB");
  static Bytes Encoded;
  Encoded.clear();
  Encoder{Encoded}(Seen);
  logEffect({EffectKind::Observe, 0, Encoded.size()}, Encoded.data());
  return Seen.Contents;
}

OpenedFile &requireOpened(Address Stream) {
  OpenedFile *File = findOpenedFile(Stream);
  if (!File)
    leaveToMaster("closes or moves a stream from before the iteration");
  return *File;
}

} // namespace

OpenedFile *findOpenedFile(Address Stream) {
  if (CurrentTask->OpenFiles == 0)
    return nullptr;
  size_t Index = (Stream - addressOf(openedFiles().data())) / sizeof(OpenedFile);
  return Index < openedFiles().size() && (CurrentTask->OpenFiles >> Index & 1) != 0
             ? &openedFiles()[Index]
             : nullptr;
}

} // namespace specc

using namespace specc;

SPECC_STAND_IN(OpenedFile *, fopen)(const char *Path, const char *) {
  size_t Index = std::countr_one(CurrentTask->OpenFiles);
  // A sub-master's children could not use the stream, and the master must open none of its own.
  if (Index == openedFiles().size() || CurrentTask->Delegates || CurrentTask->Memory.isInMaster() ||
      readString(Path) == 0)
    leaveToMaster("opens a file");
  nextObservation() = {.Path = Path, .Wanted = SIZE_MAX};
  OpenedFile &File = openedFiles()[Index];
  if (KeepErrno Keep; File.Mirror)
    std::fclose(std::exchange(File.Mirror, nullptr));
  File = {.Contents = std::move(observe(Path))};
  CurrentTask->OpenFiles |= 1 << Index;
  return &File;
}
SPECC_STAND_IN(int, fclose)(Address Stream) {
  CurrentTask->OpenFiles &= ~(1 << (&requireOpened(Stream) - openedFiles().data()));
  return 0;
}
SPECC_STAND_IN(long, ftell)(Address Stream) { return requireOpened(Stream).Position.Taken; }
SPECC_STAND_IN(int, fseek)(Address Stream, long Offset, int Whence) {
  OpenedFile &File = requireOpened(Stream);
  size_t Place = Offset + (Whence == SEEK_SET   ? 0
                           : Whence == SEEK_CUR ? File.Position.Taken
                                                : File.Contents.size());
  if (unsigned(Whence) > SEEK_END || Place > File.Contents.size())
    leaveToMaster("seeks outside a file");
  File.Position.Taken = Place;
  File.MetEnd = false;
  return 0;
}
SPECC_STAND_IN(void, rewind)(Address Stream) { specc_task_fseek(Stream, 0, SEEK_SET); }

SPECC_STAND_IN(ssize_t, checked_pread)(int Descriptor, char *Target, size_t Size, off_t Offset,
                                       size_t Room) {
  requireRoom(Size, Room);
  if (!CurrentTask->Memory.isInClone())
    leaveToMaster("reads from a descriptor of the master's host");
  nextObservation() = {.Descriptor = Descriptor, .Offset = Offset, .Wanted = Size};
  std::array<char, 64> Path{};
  std::snprintf(Path.data(), Path.size(), "/proc/%d/fd/%d", getppid(), Descriptor);
  const std::string &Contents = observe(Path.data());
  willWrite(Target, Contents.size());
  return ssize_t(Contents.copy(Target, Contents.size()));
}
SPECC_STAND_IN(ssize_t, pread)(int Descriptor, char *Target, size_t Size, off_t Offset) {
  return specc_task_checked_pread(Descriptor, Target, Size, Offset, SSIZE_MAX);
}
