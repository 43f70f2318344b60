#include "platform/Files.h"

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
