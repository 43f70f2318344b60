#!/usr/bin/env python3
"""counts.py STATISTICS FILE:LINE CONDITION: require the condition of that block's statistics."""

import json
import sys
from pathlib import Path

path, location, condition = sys.argv[1:]
blocks = json.loads(Path(path).read_text())["blocks"]
(block,) = (b for b in blocks if b["location"].endswith(location))
if not eval(condition, dict(block)):
    sys.exit(f"not true: {condition}\n{json.dumps(block, indent=2)}")
