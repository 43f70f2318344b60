#!/usr/bin/env python3
"""million_tasks.py TRACE: print that trace as it would be after a million tasks of its busiest loop.

It has as many spans as the runtime ever keeps; the unit test of the timeline checks that bound.
"""

import json
import sys
from pathlib import Path

SPANS, TASKS, SECONDS = 10_000, 1_000_000, 1000

trace = json.loads(Path(sys.argv[1]).read_text())
loop = max(trace["statistics"]["blocks"], key=lambda block: block["tasks_squashed"])
block = next(index for index, each in enumerate(trace["blocks"])
             if each and each["location"] == loop["location"] and not each["stages"])
step = SECONDS / (SPANS // 4)
trace["seconds"] = SECONDS
trace["timeline"] = [[lane, what, block, 0, index * step, (index + 1) * step, share * step,
                      round(share * TASKS / (SPANS // 2))]
                     for index in range(SPANS // 4) for lane in (1, 2)
                     for what, share in (("committed", 6 / 7), ("squashed", 1 / 7))]
loop.update(tasks_committed=TASKS * 6 // 7, tasks_squashed=TASKS // 7 + 1, parallel_seconds=SECONDS)
json.dump(trace, sys.stdout)
