"""Builds a sample both ways, and finds the processes of one run by a mark in their environment."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FORCED = {"SPECC_POLICY": "always", "SPECC_SLAVES": "2"}


def build(specc, source, folder, name="prog"):
    """Returns the sequential program and the master."""
    plain, master = folder / f"{name}_plain", folder / name
    subprocess.run(["clang-19", "-O2", source, "-o", plain, "-lm"], check=True)
    subprocess.run([specc, source, "-o", master, "-lm"], check=True)
    return plain, master


def started_with(scratch):
    """The names and command lines, by process, of all that descend from a run whose TMPDIR is
    `scratch`. A clone may have dropped its environment, so it is known by its working folder."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (entry / "cwd").readlink() == scratch or \
                    f"TMPDIR={scratch}".encode() in (entry / "environ").read_bytes().split(b"\0"):
                found[int(entry.name)] = b"".join(
                    (entry / name).read_bytes() for name in ("comm", "cmdline")).decode(errors="replace")
    return found


def send(pid, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def require_clean(scratch, patience=10):
    deadline = time.monotonic() + patience
    while left := started_with(scratch):
        if time.monotonic() > deadline:
            for pid in left:
                send(pid, signal.SIGKILL)
            raise AssertionError(f"processes were left behind: {list(left.values())}")
        time.sleep(0.1)
    assert not list(scratch.iterdir()), f"files were left behind: {list(scratch.iterdir())}"
