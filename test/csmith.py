#!/usr/bin/env python3
"""Compare Csmith's random programs, forced and under chaos, with their sequential builds."""

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

compare = runpy.run_path(str(Path(__file__).resolve().parent.parent / "tools" / "compare"))
# Small programs: the optimizer folds most of a large one away.
SHAPE = ("--max-funcs", "4", "--max-block-depth", "4", "--max-expr-complexity", "6")
ENDLESS = -1


def ends(bench, program):
    try:
        bench.run(program, [], {})
    except compare["Failure"]:
        return False
    return True


def check(options, seed):
    """Returns the tasks that slaves committed, ENDLESS, or what went wrong."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = folder / "random.c"
        subprocess.run(["csmith", "--seed", str(seed), *SHAPE, "-o", source], cwd=folder, check=True)
        case = compare["Case"]("random", [source], {"flags": "-I/usr/include/csmith"})
        bench = compare["Workbench"](case, folder, options)
        reference = bench.build("clang", ["clang-19"])
        try:
            bench.timeout = 0.3
            wanted, _ = bench.run(reference, [], {})
        except compare["Failure"]:
            return ENDLESS
        bench.timeout = options.timeout
        statistics = folder / "statistics.json"
        forced = {**compare["FORCED"], "SPECC_STATS": str(statistics)}
        try:
            program = bench.build("specc", [options.specc], pair=True)
            for label, more in (("forced", {}), ("chaos", {"SPECC_CHAOS": str(seed)})):
                compare["require_same"](label, bench.run(program, [], forced | more)[0], wanted)
            return json.loads(statistics.read_text())["tasks_committed"]
        except (compare["Failure"], FileNotFoundError) as problem:
            # Clang may delete an endless loop that has no effects, and then any result is allowed.
            if not ends(bench, bench.build("O0", ["clang-19", "-O0"])):
                return ENDLESS
            print(f"seed {seed}: {problem}", flush=True)
            return str(problem)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specc")
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--flags", default="")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        seeds = range(options.first, options.first + options.count)
        results = [each for each in pool.map(partial(check, options), seeds) if each != ENDLESS]
    committed = [each for each in results if isinstance(each, int)]
    print(f"{len(committed)} of {len(results)} programs that end are identical; "
          f"slaves committed {sum(committed)} tasks of {sum(map(bool, committed))} of them")
    return 0 if len(committed) == len(results) and any(committed) else 1


if __name__ == "__main__":
    sys.exit(main())
