#!/usr/bin/env python3
"""Run one sample as specc and as clang build it, and require the same behaviour.

Sequential execution would pass that, so slaves must also have committed tasks of the loops under
test: those marked "under test" or "hot" in the source, or the one that `loops_under_test.txt`
names. A sample whose loop must stay on the master says why, in a line " * sequential: REASON".
One whose tasks need the master's host says why in a line " * local: REASON".
Tasks also commit when each waits for the one before, so those of a "hot" loop must have overlapped.
"""

import argparse
import json
import re
import runpy
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
compare = runpy.run_path(str(HERE.parent / "tools" / "compare"))
SETTINGS = compare["SETTINGS"] | compare["FURTHER_SETTINGS"]
SPECULATING = ("forced", "remote", "chaos", "piped")


def loops_under_test(case):
    """Each is "file:line". A sample that no slave can help with has none."""
    texts = {source.name: source.read_text() for source in case.sources}
    marked = [f"{name}:{number}" for name, text in texts.items()
              for number, line in enumerate(text.splitlines(), 1)
              if "/* under test */" in line or "/* hot */" in line]
    if marked or any(re.search(r"^ \* sequential: \S", text, re.MULTILINE) for text in texts.values()):
        return marked
    table = (HERE / "loops_under_test.txt").read_text()
    location = re.search(rf"^{case.name} +(\S+)", table, re.MULTILINE).group(1)
    return [] if location == "-" else [location]


def check(case, bench, specc):
    reference = bench.build("clang", ["clang-19"])
    program = bench.build("specc", [specc], pair=True)
    arguments = case.words("quick" if "quick" in case.header else "args")
    loops = loops_under_test(case)
    serial = case.hot_loops()
    local = any(re.search(r"^ \* local: \S", source.read_text(), re.MULTILINE) for source in case.sources)
    for label, variables in SETTINGS.items():
        print(label, " ".join(f"{name}={value}" for name, value in variables.items()), flush=True)
        statistics, piped = bench.folder / f"{label}.json", label == "piped"
        wanted, _ = bench.run(reference, arguments, {}, piped)
        got, _ = bench.run(program, arguments, {**variables, "SPECC_STATS": str(statistics)}, piped)
        compare["require_same"](label, got, wanted)
        for loop in loops if label in SPECULATING and not (local and label == "remote") else []:
            blocks = json.loads(statistics.read_text())["blocks"]
            if not any(b["location"].endswith("/" + loop) and b["tasks_committed"] for b in blocks):
                sys.exit(f"{label}: slaves committed nothing of {loop}")
        if serial:
            serial -= compare["overlapped_loops"](json.loads(statistics.read_text()))
    if serial:
        sys.exit(f"tasks never overlapped in {', '.join(sorted(serial))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specc")
    parser.add_argument("sample", type=Path)
    parser.add_argument("--flags", default="")
    parser.add_argument("--timeout", type=float, default=120)
    options = parser.parse_args()
    (case,) = compare["find_cases"](options.sample.resolve())
    with tempfile.TemporaryDirectory() as folder:
        check(case, compare["Workbench"](case, Path(folder), options), options.specc)


if __name__ == "__main__":
    main()
