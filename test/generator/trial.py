"""Builds one program with both compilers, runs both, and sees whether its loop was parallel."""

import json
import random
import re
import runpy
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from .program import MARK

compare = runpy.run_path(str(Path(__file__).resolve().parents[2] / "tools" / "compare"))
Failure, FORCED = compare["Failure"], compare["FORCED"]
LONGEST_BUILD = 120


@dataclass(frozen=True)
class Outcome:
    failure: str | None = None
    why_sequential: str | None = None


def second_setting(seed):
    chaos, eager = {"SPECC_CHAOS": str(seed)}, {"SPECC_POLICY": "eager"}
    weighted = (
        (8, FORCED | chaos), (8, FORCED | eager), (1, FORCED | eager | chaos), (1, {}),
        (1, FORCED | {"SPECC_SLAVES": "4", "SPECC_SUBMASTERS": "2"}),
        (1, FORCED | {"SPECC_PREDICTORS": "none"}),
    )
    weights, settings = zip(*weighted)
    return random.Random(seed).choices(settings, weights)[0]


def build(label, compiler, bench, more=()):
    """Returns the program, and the compiler's remarks."""
    program = bench.folder / label / "prog"
    program.parent.mkdir()
    command = [compiler, "-O2", "-w", *bench.case.sources, "-o", program, *bench.flags, *more,
               "-lm"]
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace",
                              env=compare["AMBIENT"] | {"SPECC_SELF_CHECK": "1"},
                              timeout=LONGEST_BUILD)
    except subprocess.TimeoutExpired:
        raise Failure(f"{label} build: no end within {LONGEST_BUILD} s") from None
    if done.returncode != 0 or "specc crashed" in done.stderr:
        error = re.search(r"(error|specc crashed)\b.*", done.stderr)
        raise Failure(f"{label} build failed: {error[0] if error else done.stderr[-300:]}")
    return program, done.stderr


def sabotage(folder, kind):
    """Link options with which tasks no longer tell the tracker of that kind of access."""
    if not kind:
        return []
    number = ["read", "write", "add_4"].index(kind)
    stub = f"""
        #define COLD __attribute__((preserve_most)) void
        COLD __wrap_specc_{kind}(void) {{}}
        COLD __real_specc_range(void *, long, int, int, int) __attribute__((weak));
        COLD __wrap_specc_range(void *at, long size, int site, int kind, int permit) {{
          if (kind != {number})
            __real_specc_range(at, size, site, kind, permit);
        }}"""
    subprocess.run([compare["CLANG"], "-c", "-x", "c", "-", "-o", folder / "stub.o"],
                   input=stub.encode(), check=True)
    return [folder / "stub.o", f"-Wl,--wrap=specc_{kind},--wrap=specc_range"]


def why_sequential(location, blocks, remarks):
    """None if the loop ran in parallel. Names are left out, so that like reasons add up."""
    if any(block["tasks_committed"] or block["iterations_in_place"] for block in blocks):
        return None
    if reasons := [each["reason"] for block in blocks for each in block["given_back"]]:
        return f"given back: {reasons[0]}"
    if remark := re.search(rf"{re.escape(location)}:\d+: remark: (.*?)( \[-R.*)?$", remarks, re.M):
        return re.sub(r"'\w+\d'", "a name", remark[1])
    return "no task was committed" if blocks else "not in the statistics"


def run_trial(seed, program, folder, options):
    source, text = folder / "random.c", program.source()
    source.write_text(text)
    location = f"{source.name}:{text[:text.index(MARK)].count(chr(10)) + 1}"
    (case,) = compare["find_cases"](source)
    bench = compare["Workbench"](case, folder, options)
    blocks = []
    try:
        reference, _ = build("clang", compare["CLANG"], bench)
        wanted, _ = bench.run(reference, [], {}, program.one_pipe)
        if wanted.status < 0:
            raise Failure(f"Clang's build died of signal {-wanted.status}")
        parallel, remarks = build("specc", options.specc, bench, [
            "-Rpass-missed=specc", *shlex.split(options.specc_flags),
            *sabotage(folder, options.without)])
        for number, setting in enumerate((FORCED, second_setting(seed))):
            statistics = folder / f"statistics{number}.json"
            label = " ".join(f"{name}={value}" for name, value in setting.items()) or "by default"
            try:
                got, _ = bench.run(parallel, [], setting | {"SPECC_STATS": str(statistics)},
                                   program.one_pipe)
            except Failure as failure:
                raise Failure(f"{label}: {failure}") from None
            compare["require_same"](label, got, wanted)
            if statistics.exists():
                blocks += [block for block in json.loads(statistics.read_text())["blocks"]
                           if block["kind"] == "loop" and Path(block["location"]).name == location]
    except Failure as failure:
        return Outcome(failure=str(failure))
    return Outcome(why_sequential=why_sequential(location, blocks, remarks))
