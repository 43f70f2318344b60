// The companion process keeps MPI out of the program's process. It relays
// messages between the master's socket and the slaves' ranks, and answers their
// requests for pages from the master's memory.
#ifndef SPECC_RUNTIME_CLUSTER_COMPANION_H
#define SPECC_RUNTIME_CLUSTER_COMPANION_H

namespace specc {

/// Spawns the slaves and serves them until the master ends. `HostFile` may be
/// empty. Returns an exit status.
int runSpawningCompanion(const char *Slaves, const char *HostFile);
/// The companion's child, which alone calls MPI and so may hang or crash.
int runRelay(unsigned Count, const char *Folder);

/// Under a launcher, the launched process must be the rank, so it becomes the
/// companion and a child runs the program. Returns in the child, with the
/// socket to the companion.
int forkProgramFromLaunchedCompanion();

} // namespace specc

#endif
