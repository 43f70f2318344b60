#include "cluster/MpiSettings.h"

#include "cluster/Job.h"
#include "platform/Process.h"

#include <algorithm>
#include <cstdlib>
#include <unistd.h>
#include <vector>

extern "C" const char specc_loopback_begin[], specc_loopback_end[];
asm(".pushsection .rodata\n"
    "specc_loopback_begin: .incbin \"" SPECC_LOOPBACK_LIBRARY "\"\n"
    "specc_loopback_end: .popsection");

namespace specc {
namespace {

void setDefault(const char *Name, const char *Value) { setenv(Name, Value, 0); }

/// With these, MPI would take the process for a rank of the job that it has inherited them from.
void leaveInheritedJob() {
  constexpr std::string_view Prefixes[] = {
      "OMPI_COMM_WORLD_", "OMPI_MCA_ess", "OMPI_MCA_orte_", "OMPI_MCA_pmix", "OMPI_UNIVERSE_",
      "OMPI_APP_CTX_",    "PMIX_",        "PMI_",           "SLURM_"};
  std::vector<std::string> Names;
  for (char **Entry = environ; *Entry; ++Entry)
    if (std::string_view Text = *Entry; std::ranges::any_of(
            Prefixes, [&](std::string_view Prefix) { return Text.starts_with(Prefix); }))
      Names.emplace_back(Text.substr(0, Text.find('=')));
  for (const std::string &Name : Names)
    unsetenv(Name.c_str());
}

} // namespace

void tuneMpi() {
  setDefault("OMPI_MCA_mpi_yield_when_idle", "0");
  // A large message then needs no second poll by a sender that is computing.
  setDefault("OMPI_MCA_btl_tcp_eager_limit", "4194304");
  setDefault("OMPI_MCA_btl_tcp_max_send_size", "4194304");
}

bool configureMpi(const char *Folder, const char *HostFile) {
  if (Job(environ).size() != 0)
    leaveInheritedJob();
  setDefault("OMPI_ALLOW_RUN_AS_ROOT", "1");
  setDefault("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  setDefault("PRTE_ALLOW_RUN_AS_ROOT", "1");
  setDefault("PRTE_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
  setDefault("OMPI_MCA_pml", "ob1");
  setDefault("OMPI_MCA_btl", "self,tcp");
  setDefault("OMPI_MCA_rmaps_base_oversubscribe", "1");
  setDefault("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe");
  setDefault("OMPI_MCA_hwloc_base_binding_policy", "none");
  setDefault("PRTE_MCA_hwloc_default_binding_policy", "none");
  setDefault("OMPI_MCA_orte_enable_recovery", "1");
  // Concurrent launches race on a common temporary folder.
  setDefault("OMPI_MCA_orte_tmpdir_base", Folder);
  setDefault("PRTE_MCA_prte_tmpdir_base", Folder);
  if (*HostFile != '\0') {
    setDefault("OMPI_MCA_orte_default_hostfile", HostFile);
    setDefault("PRTE_MCA_prte_default_hostfile", HostFile);
  } else {
    setDefault("OMPI_MCA_btl_tcp_if_include", "lo");
    setDefault("OMPI_MCA_oob_tcp_if_include", "lo");
    setDefault("OMPI_MCA_plm_rsh_agent", "false");
  }
  return *HostFile != '\0' || preloadInChildren({specc_loopback_begin, specc_loopback_end});
}

} // namespace specc
