#!/usr/bin/env python3
"""Kill or stop a process of a running program at a seeded moment. Only time may be lost."""

import argparse
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from processes import FORCED, ROOT, build, require_clean, send, started_with

SAMPLES = {"mandelbrot": ["500", "1500"], "tsp": ["300", "150"], "queens": ["12"], "matmul": ["700"],
           "jacobi": ["300", "0.004"], "lu": ["700"]}
# By a word of their names or command lines. A slave loses its command line to the master's stack.
VICTIMS = {"local slave": "specc slave", "remote slave": "--spawned", "working slave": "_slav",
           "companion": "--companion", "relay": "--relay", "daemon": "orted"}


def takes_tasks(pid):
    """A slave handles SIGIO once MPI has started."""
    with contextlib.suppress(OSError):
        handled = Path(f"/proc/{pid}/status").read_text().partition("SigCgt:")[2].split()[0]
        return int(handled, 16) >> (signal.SIGIO - 1) & 1
    return False


def strike(process, scratch, victim, dice):
    """Returns the processes that were hit, and how."""
    def candidates():
        return sorted(pid for pid, line in started_with(scratch).items()
                      if VICTIMS[victim] in line and (victim != "working slave" or takes_tasks(pid)))

    # A master that has filled its pipe waits for this.
    deadline = time.monotonic() + 10
    while process.poll() is None and not candidates() and time.monotonic() < deadline:
        time.sleep(0.002)
    time.sleep(dice.choice((0, dice.uniform(0, 0.05), dice.uniform(0, 0.3))))
    found = candidates() if process.poll() is None else []
    hit = dice.sample(found, min(len(found), dice.choice((1, 1, 3))))
    number = dice.choice((signal.SIGKILL, signal.SIGKILL, signal.SIGSTOP))
    for pid in hit:
        send(pid, number)
    return hit, number


def run(seed, only, programs, folder):
    dice = random.Random(seed)
    name = dice.choice(sorted(SAMPLES))
    victim = only or ["local slave", "working slave", *VICTIMS][seed % (len(VICTIMS) + 2)]
    master, wanted = programs[name]
    scratch, statistics = folder / f"tmp{seed}", folder / f"{seed}.json"
    scratch.mkdir()
    settings = {**os.environ, **FORCED, "SPECC_SLAVES": "3", "TMPDIR": str(scratch),
                "SPECC_SHARED_MEMORY": str(int(victim == "local slave")), "SPECC_STATS": str(statistics)}
    if victim == "working slave":
        settings["SPECC_POLICY"] = "eager"  # Proven loops run untracked, and teams own data.
    if victim == "local slave" and seed // 8 % 2 != 0:
        settings["SPECC_POLICY"] = "auto"  # The master computes too.
    process = subprocess.Popen([master, *SAMPLES[name]], env=settings, cwd=scratch, stdout=subprocess.PIPE,
                               stderr=subprocess.DEVNULL)
    hit, number = strike(process, scratch, victim, dice)
    try:
        got, _ = process.communicate(timeout=120)
        assert (got, process.returncode) == (wanted, 0), "the output or the status is wrong"
        for pid in hit if number == signal.SIGSTOP else []:
            if pid in started_with(scratch):
                send(pid, signal.SIGCONT)
        require_clean(scratch)
    except (AssertionError, subprocess.TimeoutExpired) as problem:
        process.kill()
        print(f"seed {seed}: {name}, {number.name} to the {victim}: {problem}", flush=True)
        return ["failed"]
    committed = json.loads(statistics.read_text())["tasks_committed"]
    return ["identical", *([victim, number.name] if hit else ["missed"]), *["committed"] * bool(committed)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specc")
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--jobs", type=int, default=4)
    parser.add_argument("--victim", choices=VICTIMS, help="by default, each in turn")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(options.jobs) as pool:
        folder, programs = Path(name), {}
        for sample, arguments in SAMPLES.items():
            plain, master = build(options.specc, ROOT / "examples" / f"{sample}.c", folder, sample)
            programs[sample] = master, subprocess.check_output([plain, *arguments])
        seeds = range(options.first, options.first + options.count)
        tally = sum(map(Counter, pool.map(lambda seed: run(seed, options.victim, programs, folder), seeds)), Counter())
    print(dict(tally))
    return 0 if not tally["failed"] and tally["committed"] and tally["missed"] < options.count / 2 else 1


if __name__ == "__main__":
    sys.exit(main())
