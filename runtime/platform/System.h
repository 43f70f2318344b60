// Small wrappers over what the runtime needs from Linux.
#ifndef SPECC_RUNTIME_PLATFORM_SYSTEM_H
#define SPECC_RUNTIME_PLATFORM_SYSTEM_H

#include <cerrno>
#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace specc {

using Seconds = double;

/// A monotonic clock.
Seconds now();

/// An estimate of what this thread's page faults have taken. After a clone, the first write to each
/// page is one.
Seconds faultTime();
/// Of the calling thread.
Seconds processorTime();

/// Prints one line on the standard error descriptor, past the program's stdio.
void warn(const std::string &Text);

/// In cores, from the text of /proc/self/cgroup and the files under `Root`.
unsigned processorQuota(std::string_view Groups, const std::string &Root);
/// The cores that this process may use, by its affinity and its quota.
unsigned usableCores();

/// From now on this process runs only on a core that no other wants. There is no way back.
void yieldToOthers();

/// Moves a descriptor above the numbers that the program expects from `open`.
int hideDescriptor(int Descriptor);

std::string executablePath();

/// Past the program's stdio and heap. Empty on failure.
std::string readFile(const char *Path);

/// Address space that costs memory only once touched. Null on failure.
char *reserve(size_t Size);

/// Whether the instruction may be one of the PLT, whose extent no header gives.
bool isInLinkageStub(const char *Instruction);

/// Of the GS segment.
size_t segmentBase();
bool setSegmentBase(size_t Base);

void runOnStack(std::span<char> Stack, const std::function<void()> &Body);

/// The program must not see the runtime's failed system calls.
class KeepErrno {
public:
  KeepErrno() = default;
  KeepErrno(const KeepErrno &) = delete;
  KeepErrno &operator=(const KeepErrno &) = delete;
  ~KeepErrno() { errno = Saved; }

private:
  int Saved = errno;
};

} // namespace specc

#endif
