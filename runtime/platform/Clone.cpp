#include "platform/Clone.h"

#include "platform/Image.h"
#include "platform/Signals.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace specc {
namespace {

/// Unlike `fork`, it runs none of the program's handlers.
long copyProcess(long Flags) { return syscall(SYS_clone, Flags, nullptr, nullptr, nullptr, 0); }

[[noreturn]] void becomeSlave(std::span<const int> Sockets, int Memory, pid_t Master,
                              const ExtentSet &SharedMappings, const std::function<void()> &Body) {
  constexpr size_t StackSize = 8 * MiB;
  // In halves, so that the copies are made side by side.
  while (Sockets.size() > 1)
    Sockets = copyProcess(CLONE_PARENT) == 0 ? Sockets.subspan(Sockets.size() / 2)
                                             : Sockets.first(Sockets.size() / 2);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "specc slave");
  // If memory runs out, the kernel should end a slave and not the program.
  std::ignore = write(open("/proc/self/oom_score_adj", O_WRONLY), "1000", 4);
  char *Stack = reserve(StackSize);
  if (getppid() != Master || !Stack || dup2(Sockets.front(), InheritedSocket) < 0 ||
      dup2(Memory, InheritedMemory) < 0 || close_range(0, InheritedSocket - 1, 0) != 0 ||
      close_range(InheritedMemory + 1, ~0U, 0) != 0 || !divertMalloc())
    _exit(1);
  runOnStack({Stack, StackSize}, [&] {
    std::function<void()> Own = Body; // The caller's stack may be among the mappings.
    for (Extent Each : ExtentSet(SharedMappings))
      munmap(pointerTo(Each.Begin), Each.size());
    Own();
  });
  _exit(1);
}

} // namespace

std::vector<int> cloneSlaves(size_t Count, const ExtentSet &SharedMappings,
                             const std::function<void()> &Body) {
  while (waitpid(-1, nullptr, WNOHANG | __WCLONE) > 0) // The copies that these replace.
    ;
  pid_t Master = getpid();
  int Memory = openMemoryOf(Master);
  std::vector<int> Ours;
  std::vector<int> Theirs;
  bool Done = Memory >= 0;
  for (int Ends[2]; Done && Ours.size() < Count;)
    Done = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) == 0 &&
           std::min(Ours.emplace_back(hideDescriptor(Ends[0])),
                    Theirs.emplace_back(hideDescriptor(Ends[1]))) >= 0;
  if (Done) {
    // The copy keeps the mask, and unblocks the signals that it wants.
    BlockedSignals Quiet = BlockedSignals::all();
    long Copy = copyProcess(0);
    if (Copy == 0)
      becomeSlave(Theirs, Memory, Master, SharedMappings, Body);
    Done = Copy > 0;
  }
  KeepErrno Cause;
  close(Memory);
  std::ranges::for_each(Theirs, close);
  if (!Done)
    std::ranges::for_each(std::exchange(Ours, {}), close);
  return Ours;
}

bool copyFromClone(int Process, Address From, Extent To) {
  // Faults cost less in one call than one by one.
  madvise(pointerTo(To.Begin), To.size(), MADV_POPULATE_WRITE);
  iovec Ours{pointerTo(To.Begin), To.size()};
  iovec Theirs{pointerTo(From), To.size()};
  return process_vm_readv(Process, &Ours, 1, &Theirs, 1, 0) == ssize_t(To.size());
}

int openMemoryOf(int Process) {
  // In a new namespace for process numbers, /proc may still show the old ones.
  std::string Name = Process == getpid() ? "self" : std::to_string(Process);
  int File = open(("/proc/" + Name + "/mem").c_str(), O_RDONLY | O_CLOEXEC);
  return File < 0 ? File : hideDescriptor(File);
}

bool readMemory(int Memory, Extent Range, char *Target) {
  for (Address Next = Range.Begin; Next < Range.End;) {
    ssize_t Count = pread(Memory, Target + (Next - Range.Begin), Range.End - Next, off_t(Next));
    if (Count == 0 || (Count < 0 && errno != EIO && errno != EFAULT))
      return false;
    Next = Count > 0 ? Next + Count : alignDown(Next, PageSize) + PageSize;
  }
  return true;
}

} // namespace specc
