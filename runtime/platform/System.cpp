#include "platform/System.h"

#include "memory/Layout.h"

#include <algorithm>
#include <array>
#include <asm/prctl.h>
#include <climits>
#include <cstdio>
#include <ctime>
#include <fcntl.h>
#include <ranges>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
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

Seconds faultTime() {
  constexpr Seconds PerFault = 2.5e-6;
  rusage Used{};
  getrusage(RUSAGE_THREAD, &Used);
  return PerFault * double(Used.ru_minflt);
}

Seconds processorTime() {
  timespec Time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Time);
  return double(Time.tv_sec) + double(Time.tv_nsec) * 1e-9;
}

void warn(const std::string &Text) { dprintf(STDERR_FILENO, "specc: %s\n", Text.c_str()); }

unsigned processorQuota(std::string_view Groups, const std::string &Root) {
  double Least = UINT_MAX;
  for (auto Entry : std::views::split(Groups, '\n')) {
    // "number:controllers:path", with no controllers in version 2.
    std::string_view Line(Entry.begin(), Entry.end());
    Line.remove_prefix(Line.find(':') + 1);
    std::string Controllers(Line.substr(0, Line.find(':')));
    if (Line.empty() ||
        (!Controllers.empty() && ("," + Controllers + ",").find(",cpu,") == std::string::npos))
      continue;
    std::string Top = Root + (Controllers.empty() ? "" : "/cpu");
    // Each group above limits it too.
    for (std::string Path(Line.substr(Controllers.size() + 1));; Path.resize(Path.rfind('/'))) {
      std::string Folder = Top + Path;
      std::string Limit = Controllers.empty()
                              ? readFile((Folder + "/cpu.max").c_str())
                              : readFile((Folder + "/cpu.cfs_quota_us").c_str()) +
                                    readFile((Folder + "/cpu.cfs_period_us").c_str());
      char *Rest = nullptr;
      if (long Quota = std::strtol(Limit.c_str(), &Rest, 10); Quota > 0)
        Least = std::min(Least, double(Quota) / double(std::strtol(Rest, nullptr, 10)));
      if (Path.find('/') == std::string::npos)
        break;
    }
  }
  return unsigned(std::max(Least + 0.5, 1.0));
}

unsigned usableCores() {
  cpu_set_t Set;
  unsigned Cores = sched_getaffinity(0, sizeof Set, &Set) == 0 ? CPU_COUNT(&Set) : 1;
  return std::min(Cores, processorQuota(readFile("/proc/self/cgroup"), "/sys/fs/cgroup"));
}

void yieldToOthers() {
  sched_param None{};
  sched_setscheduler(0, SCHED_IDLE, &None);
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
  // Away from the program's addresses, at which a slave must be able to map the master's memory.
  static size_t Used = 0;
  Used = Used + Size < layout::OwnHeap.size() ? Used : 0;
  void *Memory = mmap(pointerTo(layout::OwnHeap.Begin + Used), Size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  Used += alignUp(Size, PageSize);
  return Memory == MAP_FAILED ? nullptr : static_cast<char *>(Memory);
}

/// With symbols bound at the start, a stub is `jmp *slot(%rip)`, perhaps after `endbr64` or `bnd`.
bool isInLinkageStub(const char *Instruction) {
  std::string_view Code(Instruction, 4);
  return Code.starts_with("\xff\x25") || Code.starts_with("\xf2\xff\x25") ||
         Code == "\xf3\x0f\x1e\xfa";
}

size_t segmentBase() {
  size_t Base = 0;
  syscall(SYS_arch_prctl, ARCH_GET_GS, &Base);
  return Base;
}

bool setSegmentBase(size_t Base) { return syscall(SYS_arch_prctl, ARCH_SET_GS, Base) == 0; }

void runOnStack(std::span<char> Stack, const std::function<void()> &Body) {
  auto Call = [](const void *Function) {
    (*static_cast<const std::function<void()> *>(Function))();
  };
  specc_call_on_stack(&Body, Call, Stack.data() + Stack.size());
}

} // namespace specc
