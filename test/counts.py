#!/usr/bin/env python3
"""counts.py STATISTICS "[KIND] PLACE" CONDITION: require the condition of that block's statistics.

PLACE is the end of a location, or an @mark that the block's line holds. KIND is loop by default.
"""

import json
import re
import sys
from pathlib import Path

path, which, condition = sys.argv[1:]
kind, place = re.fullmatch(r"(?:(loop|branch|function) )?(.*)", which).groups()


def matches(block):
    if block["kind"] != (kind or "loop"):
        return False
    if not place.startswith("@"):
        return block["location"].endswith(place)
    file, _, line = block["location"].rpartition(":")
    return "// " + place in Path(file).read_text().splitlines()[int(line) - 1]


(block,) = filter(matches, json.loads(Path(path).read_text())["blocks"])
if not eval(condition, dict(block)):
    sys.exit(f"not true of {which}: {condition}\n{json.dumps({k: v for k, v in block.items() if v})}")
