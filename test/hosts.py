#!/usr/bin/env python3
"""Run across four hosts: namespaces with their own addresses and names, joined by a bridge.

All of it lies in a network namespace of its own, and ends with this script.
"""

import argparse
import contextlib
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from processes import FORCED, ROOT, build

UNSUPPORTED = 77
HOSTS = [f"10.77.0.{number}" for number in range(2, 6)]
# Stands in for ssh.
AGENT = """#!/bin/sh
host=$1; shift
preload=; [ -e "{folder}/$host.so" ] && preload="{folder}/$host.so"
exec nsenter --target "$(cat "{folder}/$host.pid")" --net --uts --ipc --mount \\
  env -i PATH="$PATH" HOME="$HOME" LD_PRELOAD="$preload" sh -c "$*"
"""


def shell(commands, host=None):
    prefix = ["nsenter", "--target", str(host.pid), "--net", "--uts", "--mount"] if host else []
    subprocess.run([*prefix, "sh", "-ec", commands], check=True)


def background(stack, *command, **options):
    process = subprocess.Popen(command, start_new_session=True, **options)
    stack.callback(os.killpg, process.pid, signal.SIGKILL)
    return process


def build_network(stack, folder, delay):
    shell("hostname head; ip link set lo up; ip link add switch up type bridge")
    if delay:  # On the master's link, so that every slave is behind it.
        shell("ip tuntap add head mode tap; ip tuntap add far mode tap; ip link set far master switch up")
        background(stack, "vde_switch", "--hub", "--tap", "head", "--sock", folder / "vde", stdin=subprocess.PIPE)
        time.sleep(0.5)
        background(stack, "wirefilter", "-v", f"{folder}/vde:tap://far", "-d", str(delay), stdin=subprocess.PIPE)
        time.sleep(0.5)
    else:
        shell("ip link add head type veth peer name far; ip link set far master switch up")
    shell("ip address add 10.77.0.1/24 dev head; ip link set head up")
    for number, address in enumerate(HOSTS):
        host = background(stack, "unshare", "--net", "--uts", "--ipc", "--mount", "sh", "-c",
                          "echo; exec sleep 3600", stdout=subprocess.PIPE)
        host.stdout.readline()
        (folder / f"{address}.pid").write_text(str(host.pid))
        shell(f"ip link add link{number} master switch up type veth peer name eth0 netns {host.pid}")
        shell(f"hostname node{number}; mount -t tmpfs none /dev/shm; ip link set lo up;"
              f"ip address add {address}/24 dev eth0; ip link set eth0 up", host)
    (folder / "agent").write_text(AGENT.format(folder=folder))
    (folder / "agent").chmod(0o755)
    os.environ.update(OMPI_MCA_plm_rsh_agent=str(folder / "agent"), OMPI_MCA_plm_rsh_no_tree_spawn="1",
                      TMPDIR=str(folder))


def host_file(folder, hosts, slots):
    (folder / "hosts").write_text("".join(f"{address} slots={slots}\n" for address in hosts))
    return str(folder / "hosts")


def run(command, folder, settings, meanwhile=lambda: None):
    """Returns the output, what was said on stderr, and the statistics."""
    path = folder / "statistics.json"
    process = subprocess.Popen(command, env={**os.environ, **settings, "SPECC_STATS": str(path)},
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    meanwhile()
    output, said = process.communicate(timeout=120)
    assert process.returncode == 0, said
    return output, said.decode(), json.loads(path.read_text())


def check(specc, folder):
    plain, master = build(specc, ROOT / "examples/tsp.c", folder)
    arguments = ["300", "100"]
    wanted = subprocess.check_output([plain, *arguments])
    cluster = {**FORCED, "SPECC_SLAVES": "16", "SPECC_HOSTFILE": host_file(folder, HOSTS, 4)}

    print("16 slaves on 4 hosts", flush=True)
    got, said, counts = run([master, *arguments], folder, cluster)
    assert (got, said, counts["slaves"]) == (wanted, "", 16) and counts["tasks_committed"] > 16, (said, counts["slaves"])

    print("no room in /dev/shm", flush=True)
    shell("mount -t tmpfs -o size=4k none /dev/shm")
    got, said, counts = run([master, *arguments], folder, FORCED)
    assert (got, said) == (wanted, "") and counts["tasks_committed"] > 16
    shell("umount /dev/shm")

    print("under mpirun", flush=True)
    got, _, counts = run(["mpirun", "--allow-run-as-root", "--mca", "btl", "self,tcp", "--bind-to", "none",
                          "-n", "1", "--host", "head", master, *arguments, ":",
                          "-n", "4", "--host", ",".join(HOSTS), f"{master}_slave"], folder, FORCED)
    assert (got, counts["slaves"]) == (wanted, 4) and counts["tasks_committed"] > 4

    print("a host with another maths library", flush=True)
    cluster |= {"SPECC_SLAVES": "4", "SPECC_HOSTFILE": host_file(folder, HOSTS, 1)}
    odd = folder / f"{HOSTS[1]}.so"
    subprocess.run(["clang-19", "-shared", "-x", "c", "-", "-o", odd], check=True,
                   input=b"double tanh(double x) { return x; }")
    got, said, counts = run([master, *arguments], folder, cluster)
    assert (got, counts["slaves"]) == (wanted, 3) and "on node1 is not used" in said, said
    odd.unlink()

    print("a host that is cut off", flush=True)

    def sent():
        return int(Path("/proc/net/dev").read_text().partition("link2:")[2].split()[0])

    def cut():
        # Starting MPI takes far fewer bytes, so by then the host is running tasks.
        enough, deadline = sent() + 100_000, time.monotonic() + 20
        while sent() < enough and time.monotonic() < deadline:
            time.sleep(0.01)
        shell("ip link set link2 down")

    arguments = ["300", "1500"]
    got, _, counts = run([master, *arguments], folder, cluster, cut)
    assert (got, counts["slaves"]) == (subprocess.check_output([plain, *arguments]), 4), counts["slaves"]
    assert counts["tasks_squashed"] > 0 and counts["tasks_committed"] > 4


def measure(specc, folder, source, arguments):
    plain, master = build(specc, source, folder)
    cluster = {**os.environ, "SPECC_SLAVES": "2", "SPECC_HOSTFILE": host_file(folder, HOSTS[:2], 1)}
    ratios = []
    for _ in range(3):
        start = time.perf_counter()
        wanted = subprocess.check_output([plain, *arguments])
        middle = time.perf_counter()
        assert subprocess.check_output([master, *arguments], env=cluster) == wanted
        ratios.append((middle - start) / (time.perf_counter() - middle))
        time.sleep(0.5)
    print(f"{middle - start:.2f} s sequentially; {statistics.median(ratios):.2f} times faster on 2 hosts")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specc")
    parser.add_argument("--delay", type=float, default=0, help="ms, each way; needs vde-switch and vde-wirefilter")
    parser.add_argument("--time", nargs="+", metavar="WORD", help="time this C file and its arguments instead")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside:
        isolated = ["unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "--kill-child"]
        if subprocess.run([*isolated, "true"]).returncode != 0:
            print("unsupported: this user may not make namespaces")
            return UNSUPPORTED
        return subprocess.run([*isolated, sys.executable, *sys.argv, "--inside"]).returncode
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        build_network(stack, Path(name), options.delay)
        if options.time:
            measure(options.specc, Path(name), options.time[0], options.time[1:])
        else:
            check(options.specc, Path(name))
    return 0


if __name__ == "__main__":
    sys.exit(main())
