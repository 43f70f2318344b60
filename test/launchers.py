#!/usr/bin/env python3
"""Start programs as cluster users do: under Open MPI's mpirun and MPICH's mpiexec."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import build

MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "pml", "ob1",
          "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo"]
MPIEXEC = ["mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"]
SHARED = {"SPECC_RANKS": "shared"}
# After its loop, it does what its first argument says.
PROGRAM = r"""
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef USES_MPI
#include <mpi.h>
#endif
static unsigned out[400];
static volatile sig_atomic_t signalled;
static void note(int number) { signalled = number; }
int main(int argc, char **argv) {
  for (int i = 0; i < 400; i++) {
    unsigned x = i;
    for (int k = 0; k < 20000; k++)
      x = (x ^ (x >> 9)) * 747796405u + 3;
    out[i] = x;
  }
  printf("%u %u\n", out[7], out[399]);
  fflush(stdout);
#ifdef USES_MPI
  int ranks;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  printf("%d ranks\n", ranks);
  MPI_Finalize();
#endif
  const char *then = argc > 1 ? argv[1] : "";
  if (!strcmp(then, "system"))
    return system(argv[2]);
  if (!strcmp(then, "exec"))
    execvp(argv[2], argv + 2);
  if (!strcmp(then, "fork"))
    puts(fork() == 0 ? "child" : wait(NULL) > 0 ? "parent" : "orphan");
  if (!strcmp(then, "pause")) {
    signal(SIGUSR1, note);
    puts("ready");
    fflush(stdout);
    while (!signalled)
      usleep(1000);
    puts("signalled");
  }
  return !strcmp(then, "fail") ? 3 : 0;
}
"""


def start(command, settings):
    Path("counts.json").unlink(missing_ok=True)
    forced = {"SPECC_POLICY": "always", "SPECC_SLAVES": "2", "SPECC_STATS": "counts.json", "UCX_TLS": "self,posix"}
    return subprocess.Popen(command, env=os.environ | forced | settings, text=True, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def expect(title, command, settings, output, slaves=None, status=0, says=None):
    """`slaves`: how many the statistics must show at work."""
    print(title, flush=True)
    process = start(command, settings)
    got, said = process.communicate(timeout=120)
    assert (got, process.returncode) == (output, status), (got, process.returncode, said)
    assert said == "" if says is None else says in said, said
    if slaves is not None:
        counts = json.loads(Path("counts.json").read_text())
        assert (counts["slaves"], counts["tasks_committed"] > 0) == (slaves, slaves > 0), counts


def check(specc):
    Path("prog.c").write_text(PROGRAM)
    plain, _ = build(specc, "prog.c", Path.cwd())
    line = subprocess.check_output([plain], text=True)
    mpi = subprocess.check_output(["mpicc.openmpi", "--showme"], text=True).split()[1:]
    subprocess.run([specc, "-DUSES_MPI", "prog.c", "-o", "parallel", *mpi], check=True)
    slaves = [":", "-n", "2", "./prog_slave"]

    expect("shared ranks", [*MPIRUN, "-n", "4", "./prog"], SHARED, line, 3)
    expect("shared ranks with MPICH", [*MPIEXEC, "-n", "4", "./prog"], SHARED, line, 3)
    expect("slaves first", [*MPIRUN, "-n", "3", "./prog_slave", ":", "-n", "1", "./prog"], {}, line, 3)
    expect("a script in between", [*MPIRUN, "-n", "1", "sh", "-c", "./prog; true", *slaves], {}, line, 2)
    expect("the status", [*MPIRUN, "-n", "3", "./prog", "fail"], SHARED, line, 2, 3, "")
    expect("fork", [*MPIRUN, "-n", "3", "./prog", "fork"], SHARED, line + "child\nparent\n", 2)
    expect("exec", [*MPIRUN, "-n", "3", "./prog", "exec", "sh", "-c", "sleep 3; echo done"], SHARED, line + "done\n")
    expect("a program that starts another", [*MPIRUN, "-n", "4", "./prog", "system", "./prog"], SHARED, line * 2, 3)

    expect("each rank runs the program", [*MPIRUN, "-n", "2", "./prog"], {"SPECC_STATS": ""}, line * 2)
    expect("two masters", [*MPIRUN, "-n", "1", "./prog", ":", "-n", "1", "./prog"], {"SPECC_STATS": ""}, line * 2)
    expect("another program beside it", [*MPIRUN, "-n", "1", "./prog", ":", "-n", "1", "true"],
           {"SPECC_RANKS": "separate"}, line, 2)
    expect("slaves of its own inside another job", [*MPIRUN, "-n", "1", "./prog", ":", "-n", "1", "true"],
           {"SPECC_RANKS": "separate", "SPECC_SHARED_MEMORY": "0"}, line, 2)
    expect("inherited variables", ["./prog"], {"OMPI_COMM_WORLD_SIZE": "4", "OMPI_COMM_WORLD_RANK": "0"}, line, 2)
    expect("an MPI program", [*MPIRUN, "-n", "1", "./parallel", ":", "-n", "1", "sh", "-c", "./parallel >/dev/null"],
           {"SPECC_STATS": ""}, line + "2 ranks\n")

    quiet = ["-n", "1", "sh", "-c", "./parallel >/dev/null"]
    expect("an MPI program with slaves", [*MPIRUN, *quiet, ":", "-n", "1", "./parallel_slave"], {}, "", None, 2,
           "uses MPI itself")
    expect("slaves that expect no master", [*MPIEXEC, "-n", "2", "./prog_slave"], {}, "", None, 2, "SPECC_RANKS=shared")
    expect("a bad setting", ["./prog"], {"SPECC_RANKS": "all"}, "", None, 2, "expected shared or separate")

    print("a signal that the launcher passes on", flush=True)
    process = start([*MPIRUN, "-n", "3", "./prog", "pause"], SHARED)
    assert [process.stdout.readline(), process.stdout.readline()] == [line, "ready\n"]
    process.send_signal(signal.SIGUSR1)
    assert (process.communicate(timeout=120)[0], process.returncode) == ("signalled\n", 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        compiler = Path(sys.argv[1]).resolve()
        os.chdir(folder)
        check(compiler)
