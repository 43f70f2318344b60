#!/usr/bin/env python3
"""endings.py SPECC: however a program ends, it does so as its sequential build, and leaves nothing."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from processes import FORCED, ROOT, build, require_clean, started_with

# Prints for ever, unless it is told where to crash.
SOURCE = r"""
#include <stdio.h>
#include <stdlib.h>
int *volatile nowhere;
int main(int count, char **words) {
  long last = count > 1 ? atol(words[1]) : -1;
  for (long i = 0;; i++) {
    unsigned x = i;
    for (int k = 0; k < 3000; k++) x = (x ^ x >> 13) * 2654435761u + k;
    printf("%ld %u\n", i, x);
    if (i == last) *nowhere = 1;
  }
}
"""


def end(program, how, settings, scratch):
    """Returns the status and the output, and how many processes there were."""
    process = subprocess.Popen(
        [program, *(["20000"] if how == "crash" else [])], stdout=subprocess.PIPE, start_new_session=True,
        env={**os.environ, **settings, "TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    output = process.stdout.read(100_000)
    running = len(started_with(scratch))
    if how == "crash":
        output += process.stdout.read()
    elif how == "closed pipe":
        process.stdout.close()
    elif how == signal.SIGINT:  # A terminal signals the whole group.
        os.killpg(process.pid, how)
    else:
        process.send_signal(how)
    process.wait(20)
    require_clean(scratch)
    return (process.returncode, output), running


def listeners(pids):
    """The local addresses of their listening TCP sockets, in the kernel's hexadecimal."""
    sockets = {os.path.realpath(fd).rpartition("[")[2].rstrip("]")
               for pid in pids for fd in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    return [row[1].partition(":")[0] for row in rows if row[3] == "0A" and row[9] in sockets]


def check_listeners(master, scratch):
    process = subprocess.Popen([master], stdout=subprocess.PIPE, env={
        **os.environ, **FORCED, "SPECC_SHARED_MEMORY": "0", "TMPDIR": str(scratch)})
    process.stdout.read(100_000)
    addresses = listeners(started_with(scratch))
    process.kill()
    require_clean(scratch)
    assert addresses and set(addresses) <= {"0100007F", "0" * 24 + "01000000"}, addresses


def check_twenty_at_once(specc, folder, scratch):
    plain, master = build(specc, ROOT / "examples/mandelbrot.c", folder, "mandelbrot")
    runs = [subprocess.Popen([master, str(100 + number), "200"], stdout=subprocess.PIPE, env={
        **os.environ, **FORCED, "SPECC_SHARED_MEMORY": str(min(number % 4, 1)), "TMPDIR": str(scratch),
        "SPECC_STATS": str(folder / f"{number}.json")}) for number in range(20)]
    for number, process in enumerate(runs):
        assert process.communicate()[0] == subprocess.check_output([plain, str(100 + number), "200"])
        assert json.loads((folder / f"{number}.json").read_text())["tasks_committed"] > 0
    require_clean(scratch)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, scratch = Path(name), Path(name) / "tmp"
        scratch.mkdir()
        (folder / "endless.c").write_text(SOURCE)
        plain, master = build(sys.argv[1], folder / "endless.c", folder)
        for how in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL, "closed pipe", "crash"):
            wanted, _ = end(plain, how, {}, scratch)
            for shared in "10":
                print(how, "with SPECC_SHARED_MEMORY", shared, flush=True)
                got, running = end(master, how, {**FORCED, "SPECC_SHARED_MEMORY": shared}, scratch)
                assert got == wanted and running >= 3, (got[0], wanted[0], running)
        check_listeners(master, scratch)
        check_twenty_at_once(sys.argv[1], folder, scratch)


if __name__ == "__main__":
    main()
