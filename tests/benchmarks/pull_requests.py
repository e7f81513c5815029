"""The time to a verdict on ordinary changes: pull_requests.py FILE TRIALS [OTHER_BENCH]

A repository holds ten ResNet-18s for ONNX Runtime and a small Python program. Each trial times a pull request that retrains one model, one that edits
only the README, and a repeated `bench ab main` on an edit of the program. OTHER_BENCH takes its turn at the first. Each time is appended to FILE, and the
medians of all that the file holds are printed. It needs the packages of rates.py.
"""

import collections
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx
from rates import model_file
from turns import BENCH

PROGRAM = "import bench_worker\nbench_worker.serve(lambda: lambda: sum(range(100_000)))\n"


def git(top, *words):
    subprocess.run(["git", "-c", "user.name=bench", "-c", "user.email=bench@invalid", *words], cwd=top, check=True, capture_output=True)


def train(path, seed):
    model = onnx.load(model_file())
    weights = model.graph.initializer[0]
    weights.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights) * (1 + seed / 100), weights.name))
    onnx.save(model, path)


def make_repository(top):
    for number in range(10):
        train(top / f"m{number}.onnx", number)
    (top / "bench.json").write_text(json.dumps({"cases": [{"model": f"m{number}.onnx", "backend": "onnxruntime"} for number in range(10)]}))
    (top / "p.py").write_text(PROGRAM)
    (top / "README").write_text("Ten models.")
    for words in (["init", "-b", "main"], ["add", "--all"], ["commit", "-m", "Ten models"]):
        git(top, *words)
    for branch, edit in (("model", lambda: train(top / "m3.onnx", 20)), ("docs", lambda: (top / "README").write_text("Ten good models.")),
                         ("program", lambda: (top / "p.py").write_text(PROGRAM + "# An edit.\n"))):
        git(top, "checkout", "-b", branch, "main")
        edit()
        git(top, "commit", "--all", "-m", "An edit")


def timed(top, branch, program):
    git(top, "checkout", branch)
    words = [program, *(["ab", "main", "--cmd", f"'{sys.executable}' p.py"] if branch == "program" else ["pull-request", "--target", "main"])]
    if branch == "program":
        subprocess.run(words, cwd=top, capture_output=True)
    start = time.monotonic()
    code = subprocess.run(words, cwd=top, capture_output=True).returncode
    return {"change": branch, "bench": "this" if program == BENCH else "other", "seconds": time.monotonic() - start, "exit": code}


def main(file, trials, *other):
    with tempfile.TemporaryDirectory() as top:
        make_repository(Path(top))
        for _ in range(int(trials)):
            for branch, program in [*(("model", each) for each in (BENCH, *other)), ("docs", BENCH), ("program", BENCH)]:
                with open(file, "a") as log:
                    print(json.dumps(timed(top, branch, program)), file=log)
    groups = collections.defaultdict(list)
    for each in map(json.loads, Path(file).read_text().splitlines()):
        groups[each["change"], each["bench"]].append(each)
    for (change, program), runs in groups.items():
        print(f"{change}, {program} bench: {statistics.median(each['seconds'] for each in runs):.1f} s, exits {[each['exit'] for each in runs]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
