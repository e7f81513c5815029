"""Sets the time that each kind of finding names against what mending it saves: advice.py [KIND...]"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from turns import ROOT, report

sys.path.append(str(ROOT / "tests/end_to_end"))
from faulty_models import PAIRS  # noqa: E402


def run(command):
    return json.loads(subprocess.run([*command, "--format", "json"], capture_output=True, check=True).stdout)["cases"][0]


for kind in sys.argv[1:] or PAIRS:
    with tempfile.TemporaryDirectory() as folder:
        sides = PAIRS[kind](Path(folder))
        turns = [[run(command) for command in sides] for _ in range(3)]
    named = statistics.median(sum(each["ms"] for each in faulty["findings"] if each["kind"] == kind) for faulty, _ in turns)
    saved = statistics.median(faulty["iteration"]["median_ms"] - mended["iteration"]["median_ms"] for faulty, mended in turns)
    report(f"{kind}: named {named:.2f} ms, saved {saved:.2f} ms", max(named / saved, saved / named) if min(named, saved) > 0 else float("inf"), 2)
