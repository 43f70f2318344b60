#include "cluster/MpiSettings.h"

#include "platform/Process.h"

#include <cstdlib>

extern "C" const char specc_loopback_begin[], specc_loopback_end[];
asm(".pushsection .rodata\n"
    "specc_loopback_begin: .incbin \"" SPECC_LOOPBACK_LIBRARY "\"\n"
    "specc_loopback_end: .popsection");

namespace specc {
bool configureMpi(const char *Folder, const char *HostFile) {
  auto Default = [](const char *Name, const char *Value) { setenv(Name, Value, 0); };
  Default("OMPI_ALLOW_RUN_AS_ROOT", "1");
  Default("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  Default("PRTE_ALLOW_RUN_AS_ROOT", "1");
  Default("PRTE_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  Default("OMPI_MCA_pml", "ob1");
  Default("OMPI_MCA_btl", "self,tcp");
  Default("OMPI_MCA_rmaps_base_oversubscribe", "1");
  Default("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
  Default("OMPI_MCA_hwloc_base_binding_policy", "none");
  Default("PRTE_MCA_hwloc_default_binding_policy", "none");
  Default("OMPI_MCA_mpi_yield_when_idle", "0");
  Default("OMPI_MCA_orte_enable_recovery", "1");
  // A large message then needs no second poll by a sender that is computing.
  Default("OMPI_MCA_btl_tcp_eager_limit", "4194304");
  Default("OMPI_MCA_btl_tcp_max_send_size", "4194304");
  // Concurrent launches race on a common temporary folder.
  Default("OMPI_MCA_orte_tmpdir_base", Folder);
  Default("PRTE_MCA_prte_tmpdir_base", Folder);
  if (*HostFile != '\0') {
    Default("OMPI_MCA_orte_default_hostfile", HostFile);
    Default("PRTE_MCA_prte_default_hostfile", HostFile);
  } else {
    Default("OMPI_MCA_btl_tcp_if_include", "lo");
    Default("OMPI_MCA_oob_tcp_if_include", "lo");
    Default("OMPI_MCA_plm_rsh_agent", "false");
  }
  return *HostFile != '\0' || preloadInChildren({specc_loopback_begin, specc_loopback_end});
}

} // namespace specc
