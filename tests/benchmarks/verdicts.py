"""The time to a verdict beside another bench's, in turns: verdicts.py FILE TRIALS OTHER_BENCH [GATE...]

Each time is appended to FILE, and the medians of all that the file holds are printed. It needs the packages of rates.py.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rates import flags_of
from turns import BENCH, report

NETWORKS = ("resnet18", "mobilenet_v2", "squeezenet1_1", "vit_small")
# The subject and the kind of rates.py, more flags, the exit code and the target.
GATES = {"onnxruntime passes": ("onnxruntime", "unchanged", [], 0, 0.6),
         "onnxruntime fails": ("onnxruntime", "network", [], 1, 0.5),
         "onnxruntime fails on two threads": ("onnxruntime", "network", ["--threads", "2"], 1, 0.7),
         "pytorch passes": ("pytorch", "unchanged", [], 0, 1.0),
         "pytorch fails": ("pytorch", "layer", [], 1, 0.5),
         "a suite passes": (None, None, [], 0, 0.6)}


def timed(gate, program, suite):
    subject, kind, more, _, _ = GATES[gate]
    flags = flags_of(subject, kind, None)[0] if subject else ["--suite", suite]
    start = time.monotonic()
    code = subprocess.run([program, "ab", *flags, *more], capture_output=True).returncode
    return {"gate": gate, "is_ours": program == BENCH, "seconds": time.monotonic() - start, "exit": code}


def main(file, trials, other, *chosen):
    with tempfile.NamedTemporaryFile("w", suffix=".json") as suite:
        print(json.dumps({"cases": [{"net": name} for name in NETWORKS]}), file=suite, flush=True)
        for gate in (chosen or tuple(GATES)) * int(trials):
            for program in (BENCH, other):
                with open(file, "a") as log:
                    print(json.dumps(timed(gate, program, suite.name)), file=log)
    runs = list(map(json.loads, Path(file).read_text().splitlines()))
    for gate, (*_, code, target) in GATES.items():
        sides = [[each for each in runs if (each["gate"], each["is_ours"]) == (gate, is_ours)] for is_ours in (True, False)]
        if all(sides):
            ours, theirs = (statistics.median(each["seconds"] for each in side) for side in sides)
            right = " and ".join(f"{sum(each['exit'] == code for each in side)}/{len(side)}" for side in sides)
            report(f"{gate}, rightly in {right}", (ours / theirs, 1e3 * ours, 1e3 * theirs), target)


if __name__ == "__main__":
    main(*sys.argv[1:])
