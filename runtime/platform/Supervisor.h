// Keeps a process that may hang or crash, as one that calls MPI may, from leaving anything behind.
#ifndef SPECC_RUNTIME_PLATFORM_SUPERVISOR_H
#define SPECC_RUNTIME_PLATFORM_SUPERVISOR_H

#include <functional>
#include <string>
#include <vector>

namespace specc {

/// MPI gives no notice of a dead rank, so waiting for one needs a limit.
constexpr unsigned TeardownSeconds = 2;

/// Makes a temporary folder, and runs the command that `Prepare` returns for it, if any, until that
/// or the master ends. Then ends its orphans and removes the folder. Returns an exit status.
int supervise(const std::function<std::vector<std::string>(const std::string &Folder)> &Prepare);

void removeTree(const char *Folder);

/// The name of the parent in `forkAndServe`.
constexpr const char *ServerName = "specc companion";

/// Returns only in the child, with a socket to the parent. The parent runs `Serve`, and then ends
/// when and as the child does. It leaves signals to the child, which is in its process group.
int forkAndServe(const std::function<void(int Socket, int Child)> &Serve);

/// Launchers pass these on to all ranks, for the program to save its state.
void ignoreUserSignals();

} // namespace specc

#endif
