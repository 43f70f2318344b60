#include "support/System.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <ctime>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

// Not swapcontext, which makes a system call for the signal mask.
extern "C" void specc_call_on_stack(const void *Argument, void (*Function)(const void *),
                                    char *Top);
asm(R"(
  .text
  .type specc_call_on_stack, @function
specc_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  and $-16, %rdx
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
)");

namespace specc {

Seconds now() {
  timespec Time{};
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return double(Time.tv_sec) + 1e-9 * double(Time.tv_nsec);
}

void warn(const std::string &Text) { dprintf(STDERR_FILENO, "specc: %s\n", Text.c_str()); }

unsigned usableCores() {
  cpu_set_t Set;
  return sched_getaffinity(0, sizeof Set, &Set) == 0 ? CPU_COUNT(&Set) : 1;
}

int hideDescriptor(int Descriptor) {
  rlimit Limit{};
  getrlimit(RLIMIT_NOFILE, &Limit);
  int Lowest = int(std::min<rlim_t>(Limit.rlim_cur, 1024) / 2);
  int Moved = fcntl(Descriptor, F_DUPFD_CLOEXEC, Lowest);
  close(Descriptor);
  return Moved;
}

std::string executablePath() {
  std::string Path(PATH_MAX, '\0');
  ssize_t Length = readlink("/proc/self/exe", Path.data(), Path.size());
  Path.resize(std::max<ssize_t>(Length, 0));
  return Path;
}

std::string readFile(const char *Path) {
  std::string Text;
  std::array<char, 4096> Part;
  int File = open(Path, O_RDONLY | O_CLOEXEC);
  for (ssize_t Count = 0; (Count = read(File, Part.data(), Part.size())) > 0;)
    Text.append(Part.data(), Count);
  close(File);
  return Text;
}

char *reserve(size_t Size) {
  void *Memory = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return Memory == MAP_FAILED ? nullptr : static_cast<char *>(Memory);
}

void runOnStack(std::span<char> Stack, const std::function<void()> &Body) {
  auto Call = [](const void *Function) {
    (*static_cast<const std::function<void()> *>(Function))();
  };
  specc_call_on_stack(&Body, Call, Stack.data() + Stack.size());
}

} // namespace specc
