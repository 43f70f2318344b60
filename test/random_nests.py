#!/usr/bin/env python3
"""Hold specc against Clang on seeded nests whose iterations depend on each other.

Each seed is a program of several nests. It must behave like its sequential build, and a good part of
the nests must run in place. Every third program is built with --verify.
"""

import argparse
import json
import random
import runpy
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generator.nests import compose_nests
from generator.program import MARK

compare = runpy.run_path(str(Path(__file__).resolve().parent.parent / "tools" / "compare"))
NESTS = 4


def source_of(seed):
    return compose_nests(random.Random(seed), NESTS)


def count_in_place(seed, folder, options):
    source = folder / "nests.c"
    source.write_text(source_of(seed))
    marked = {f"{source}:{number}" for number, line in enumerate(source.read_text().splitlines(), 1)
              if MARK in line}
    (case,) = compare["find_cases"](source)
    bench = compare["Workbench"](case, folder, options)
    wanted, _ = bench.run(bench.build("clang", ["clang-19", "-w"]), [], {})
    compiler = [options.specc, "-w", "--effort=4", *["--verify"] * (seed % 3 == 2)]
    program, statistics = bench.build("specc", compiler, pair=True), folder / "statistics.json"
    for workers in ("5", "2"):
        variables = {"SPECC_POLICY": "eager", "SPECC_SLAVES": workers, "SPECC_STATS": str(statistics)}
        compare["require_same"](f"{workers} workers", bench.run(program, [], variables)[0], wanted)
    return sum(block["location"] in marked and block["iterations_in_place"] > 1
               for block in json.loads(statistics.read_text())["blocks"])


def examine(seed, options):
    """Returns how many nests ran in place, or None after a failure."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            return count_in_place(seed, Path(folder), options)
    except compare["Failure"] as failure:
        print(f"seed {seed}: {failure}\n  program: {sys.argv[0]} print {seed}", flush=True)
        return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specc", help="the compiler, or 'print' to show the first program")
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("count", nargs="?", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--flags", default="", help="for both compilers")
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each run")
    options = parser.parse_args()
    if options.specc == "print":
        print(source_of(options.first), end="")
        return 0
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda seed: examine(seed, options),
                                range(options.first, options.first + options.count)))
    passed = [each for each in results if each is not None]
    print(f"{NESTS * len(results)} nests, {NESTS * len(passed)} identical, {sum(passed)} of them in place")
    return int(len(passed) < len(results) or sum(passed) < NESTS * len(results) // 4)


if __name__ == "__main__":
    sys.exit(main())
