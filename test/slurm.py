#!/usr/bin/env python3
"""Run docs/job.sbatch, and srun with MPICH, on a Slurm of one node. It needs root and slurm-wlm.

The daemons live in namespaces that have only a loopback interface, and end with this script.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import ROOT, build

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=9
PartitionName=all Nodes=localhost Default=YES State=UP
"""


def check(specc, folder):
    plain, master = build(specc, ROOT / "examples/tsp.c", folder)
    arguments = ["300", "100"]
    wanted = subprocess.check_output([plain, *arguments])
    # Without an address besides 127.0.0.1, glibc resolves no name for Slurm.
    subprocess.run(["sh", "-ec", "hostname localhost; ip link set lo up; ip address add 127.0.0.2/8 dev lo"], check=True)
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    os.environ.update(SLURM_CONF=str(folder / "slurm.conf"), SPECC_POLICY="always", OMPI_MCA_pml="ob1",
                      OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo", UCX_TLS="self,posix")
    for daemon in ("slurmctld", "slurmd"):
        subprocess.run([daemon, "-L", folder / f"{daemon}.log"], check=True)

    launches = {"sbatch": (["sbatch", "--wait", "--quiet", ROOT / "docs/job.sbatch"], {}, 8),
                "MPICH": (["srun", "--mpi=pmi2", "--quiet", "--ntasks=4"], {"SPECC_RANKS": "shared"}, 3)}
    for name, ((launcher, *options), settings, slaves) in launches.items():
        print(name, flush=True)
        subprocess.run([launcher, f"--output={name}.out", *options, master, *arguments], cwd=folder, check=True,
                       timeout=120, env=os.environ | settings | {"SPECC_STATS": f"{name}.json"})
        assert (folder / f"{name}.out").read_bytes() == wanted, (folder / f"{name}.out").read_text()
        counts = json.loads((folder / f"{name}.json").read_text())
        assert counts["slaves"] == slaves < counts["tasks_committed"], counts


if __name__ == "__main__":
    if sys.argv[-1] != "--inside":
        os.execvp("unshare", ["unshare", "--net", "--uts", "--ipc", "--pid", "--fork", "--mount-proc", "--kill-child",
                              sys.executable, *sys.argv, "--inside"])
    with tempfile.TemporaryDirectory() as name:
        check(Path(sys.argv[1]).resolve(), Path(name))
