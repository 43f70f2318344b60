// Starts processes that the program cannot notice: they are not its children,
// raise no SIGCHLD, and hold none of its streams.
#ifndef SPECC_RUNTIME_PLATFORM_LAUNCH_H
#define SPECC_RUNTIME_PLATFORM_LAUNCH_H

#include <string>
#include <vector>

namespace specc {

/// Runs `Command` with the master's memory and one end of a new socket. Returns the
/// other end, or -1 with `errno` set.
int launch(std::vector<std::string> Command);

} // namespace specc

#endif
