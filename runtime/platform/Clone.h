// A local slave is a copy of the master's process, so the kernel takes its snapshot.
//
// The copy has no exit signal, and so the program's `wait` and its SIGCHLD handler never meet it.
// Before anything else it drops the program's descriptors and shared mappings, which are the only
// ways in which its work could show outside.
#ifndef SPECC_RUNTIME_PLATFORM_CLONE_H
#define SPECC_RUNTIME_PLATFORM_CLONE_H

#include "memory/ExtentSet.h"

#include <functional>

namespace specc {

/// The descriptors that a process started by the master finds open: its end of a socket, and the
/// master's memory, to be read at the offset of its address.
constexpr int InheritedSocket = 3;
constexpr int InheritedMemory = 4;

/// Makes that many copies, at the cost of one to the caller. Each runs `Body`, which must not
/// return, on a stack of its own. Returns a socket to each, or none with `errno` set.
std::vector<int> cloneSlaves(size_t Count, const ExtentSet &SharedMappings,
                             const std::function<void()> &Body);

/// From a slave's memory into this process's. False on failure.
bool copyFromClone(int Process, Address From, Extent To);

/// -1 on failure.
int openMemoryOf(int Process);
/// Leaves out the pages that the process no longer has. False if it has ended.
bool readMemory(int Memory, Extent Range, char *Target);

} // namespace specc

#endif
