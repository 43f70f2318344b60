// The environment in which Open MPI starts when nobody has launched it.
#ifndef SPECC_RUNTIME_CLUSTER_MPISETTINGS_H
#define SPECC_RUNTIME_CLUSTER_MPISETTINGS_H

namespace specc {

/// Sets defaults; the user's own settings win. `HostFile` may be empty. Holds for the programs
/// that this process executes, while it lives. False on failure.
bool configureMpi(const char *Folder, const char *HostFile);

} // namespace specc

#endif
