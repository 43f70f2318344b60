#!/usr/bin/env python3
"""first_finding.py SOURCE WORK [VARIABLE=VALUE...]: hold the report to a program's planted obstacle.

The source has a line "finding: KIND: WORDS", and marks with "// @blamed" each line that the first
finding must show. With -DADVISED it is as the report advises, and its "// @hot" loop must then run in
parallel. Without that macro in it, the report must say that nothing can be gained.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

source, work, *settings = sys.argv[1:]
text = Path(source).read_text()
kind, words = re.search(r"finding: ([a-z-]+): (.*)", text).groups()


def marked(mark):
    return {f"{source}:{number}" for number, line in enumerate(text.splitlines(), 1) if mark in line}


def report(flags, variables):
    subprocess.run(["specc", source, "-o", work, *flags], check=True)
    subprocess.run(["specc-report", "--run", "--json", f"{work}.json", "--", work], check=True,
                   env={**os.environ, "SPECC_SLAVES": "2", **variables}, stdout=subprocess.DEVNULL)
    return json.loads(Path(f"{work}.json").read_text())


first = report([], dict(each.split("=") for each in settings))["findings"][0]
assert first["kind"] == kind and words in first["text"], first
shown = {mark["location"] for mark in first["marks"] if mark["lines"]}
assert shown == marked("@blamed"), shown
assert bool(first["change"]) == ("ADVISED" in text), first

if first["change"]:
    places = report(["-DADVISED"], {"SPECC_POLICY": "always"})["places"]
    (counts,) = (each["counts"] for each in places if each["location"] in marked("@hot"))
    assert counts["committed"] > 4 * (counts["squashed"] - 4) and counts["committed"] > 4, counts
