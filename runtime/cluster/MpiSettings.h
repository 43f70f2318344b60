// The environment in which Open MPI starts.
#ifndef SPECC_RUNTIME_CLUSTER_MPISETTINGS_H
#define SPECC_RUNTIME_CLUSTER_MPISETTINGS_H

namespace specc {

// These set defaults. The user's own settings win.

/// For every rank.
void tuneMpi();
/// For a master that starts its own slaves. `HostFile` may be empty. Holds for the programs that
/// this process executes, while it lives. False on failure.
bool configureMpi(const char *Folder, const char *HostFile);

} // namespace specc

#endif
