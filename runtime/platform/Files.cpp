#include "platform/Files.h"

#include "platform/Mappings.h"

#include <algorithm>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

namespace specc {
namespace {

ssize_t peekPipe(int Descriptor, std::span<char> Target) {
  int Ends[2];
  if (pipe2(Ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return 0;
  ssize_t Count = tee(Descriptor, Ends[1], Target.size(), SPLICE_F_NONBLOCK);
  if (Count > 0)
    Count = read(Ends[0], Target.data(), Count);
  close(Ends[0]);
  close(Ends[1]);
  return Count;
}

} // namespace

std::optional<OpenFile> OpenFile::of(int Descriptor) {
  struct stat File{};
  if (fstat(Descriptor, &File) != 0)
    return std::nullopt;
  return OpenFile{Descriptor,
                  S_ISREG(File.st_mode),
                  S_ISFIFO(File.st_mode),
                  S_ISCHR(File.st_mode) && File.st_rdev == makedev(1, 7),
                  {File.st_dev, File.st_ino},
                  File.st_size};
}

int64_t OpenFile::offset() const { return IsRegular ? lseek(Descriptor, 0, SEEK_CUR) : 0; }

size_t OpenFile::peek(std::span<char> Target) const {
  if (IsRegular)
    return std::max<ssize_t>(pread(Descriptor, Target.data(), Target.size(), offset()), 0);
  return IsPipe ? std::max<ssize_t>(peekPipe(Descriptor, Target), 0) : 0;
}

std::optional<std::string> OpenFile::contents(int64_t Offset, size_t Most) const {
  if (!IsRegular || Offset < 0)
    return std::nullopt;
  // One byte more shows a file that is longer than it says, as those of /proc are.
  size_t Expected = std::min<size_t>(std::max<int64_t>(Size - Offset, 0), Most);
  std::string Text(std::min(Expected + 1, Most), '\0');
  if (pread(Descriptor, Text.data(), Text.size(), Offset) != ssize_t(Expected))
    return std::nullopt;
  Text.resize(Expected);
  return Text;
}

bool OpenFile::isMapped() const {
  // The device's numbers may differ between the two, under an overlay or a subvolume.
  return IsRegular && std::ranges::any_of(readMappings(), [&](const Mapping &Each) {
           return Each.File[2] == Identity.second;
         });
}

bool OpenFile::takesAnyWrite() const {
  struct stat File{};
  return (fcntl(Descriptor, F_GETFL) & (O_DIRECT | O_PATH)) == 0 &&
         (IsRegular || IsPipe || isatty(Descriptor) != 0 ||
          (fstat(Descriptor, &File) == 0 && File.st_rdev == makedev(1, 3)));
}

std::optional<OpenFile> openRegularFile(const char *Path) {
  struct stat File{};
  if (stat(Path, &File) != 0 || !S_ISREG(File.st_mode))
    return std::nullopt;
  return OpenFile::of(open(Path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

bool OpenFile::mayFailToWrite() const {
  int Flags = fcntl(Descriptor, F_GETFL);
  if ((Flags & O_ACCMODE) == O_RDONLY)
    return true;
  if (rlimit Limit{}; IsRegular)
    return getrlimit(RLIMIT_FSIZE, &Limit) != 0 || Limit.rlim_cur != RLIM_INFINITY;
  pollfd Reader{Descriptor, 0, 0};
  return IsFullDevice || (Flags & O_NONBLOCK) != 0 || poll(&Reader, 1, 0) > 0;
}

bool isTcpConnection(int Descriptor) {
  sockaddr_storage Peer{};
  socklen_t Size = sizeof Peer;
  return getpeername(Descriptor, reinterpret_cast<sockaddr *>(&Peer), &Size) == 0 &&
         Peer.ss_family != AF_UNIX;
}

} // namespace specc
