// A library that MPI's processes preload when there is no host file. Open MPI listens on every
// interface, whichever it is told to use, so this narrows the wildcard address to loopback.
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" int bind(int Socket, const sockaddr *Wanted, socklen_t Size) {
  sockaddr_in Four{};
  sockaddr_in6 Six{};
  if (Size >= sizeof Four && Wanted->sa_family == AF_INET) {
    Four = *reinterpret_cast<const sockaddr_in *>(Wanted);
    Four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return int(syscall(SYS_bind, Socket, &Four, sizeof Four));
  }
  if (Size >= sizeof Six && Wanted->sa_family == AF_INET6) {
    Six = *reinterpret_cast<const sockaddr_in6 *>(Wanted);
    Six.sin6_addr = in6addr_loopback;
    return int(syscall(SYS_bind, Socket, &Six, sizeof Six));
  }
  return int(syscall(SYS_bind, Socket, Wanted, Size));
}
