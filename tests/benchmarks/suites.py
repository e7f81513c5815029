"""Gates suites of 100 benchmarks: suites.py FILE gbench|pytest TRIAL...

A TRIAL is one of:
  slower=N   one benchmark, drawn by the seed N, does 5% more
  same=N     nothing changes
  peer       one default run of each side, and the harness's own repetitions in the time that the gates in FILE took
With $LOAD, that many busy processes run meanwhile. Each trial is appended to FILE, and all that the file holds is counted at the end.
"""

import json
import math
import os
import random
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from turns import BENCH, BUILD, ROOT, report

HERE = Path(__file__).resolve().parent
COMMANDS = {"gbench": [str(BUILD / "tests/hundred")],
            "pytest": [str(ROOT / "build-runtimes/python/bin/python"), "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", str(HERE / "hundred.py")]}
# Both sides would write the index of a repository that they ran in.
FOLDER = tempfile.TemporaryDirectory()
LOAD = int(os.environ.get("LOAD", 0))


def gate(kind, slower):
    command, start = shlex.join(COMMANDS[kind]), time.monotonic()
    words = [BENCH, "ab", "--base-cmd", f"SLOWER=-1 {command}", "--head-cmd", f"SLOWER={slower} {command}", "--format", "json"]
    [case] = json.loads(subprocess.run(words, capture_output=True, cwd=FOLDER.name).stdout)["cases"]
    rows = case.get("layers", [])
    return {"slower": slower, "verdict": case["verdict"], "reason": case.get("reason", ""), "seconds": time.monotonic() - start,
            "called": {row["name"]: row["verdict"] for row in rows if row["verdict"] != "same"},
            "width": statistics.median([math.log(row["high"] / row["low"]) for row in rows] or [0])}


def own_run(kind, flags):
    """Returns each benchmark's times, and the seconds that the run took."""
    with tempfile.NamedTemporaryFile() as file:
        start = time.monotonic()
        output = f"--benchmark_out={file.name}" if kind == "gbench" else f"--benchmark-json={file.name}"
        subprocess.run([*COMMANDS[kind], *flags, output], capture_output=True, check=True, cwd=FOLDER.name)
        seconds, times = time.monotonic() - start, {}
        for row in json.load(file)["benchmarks"]:
            if row.get("run_type") != "aggregate":
                times.setdefault(row["name"], []).extend(row["stats"]["data"] if kind == "pytest" else [row["real_time"]])
    return times, seconds


def peer(kind, seconds):
    """Neither peer gives an interval, so it is the one that would hold 95% of its ratios of medians on these unchanged benchmarks."""
    default = 2 * own_run(kind, [])[1]
    each = seconds / 2 / 100
    # compare.py asks for nine repetitions, and Google Benchmark overshoots its time by about half.
    flags = ["--benchmark_repetitions=9", f"--benchmark_min_time={each / 9 / 1.5}"] if kind == "gbench" else [f"--benchmark-max-time={each}"]
    (base, first), (head, second) = own_run(kind, flags), own_run(kind, flags)
    errors = sorted(abs(math.log(statistics.median(head[name]) / statistics.median(base[name]))) for name in base)
    return {"default_seconds": default, "peer_seconds": first + second, "peer_width": 2 * errors[94]}


def count(trials):
    def is_alone(trial):
        failed = [name for name, verdict in trial["called"].items() if verdict in ("slower", "faster")]
        return trial["verdict"] == "regression" and len(failed) == 1 and failed[0].rstrip("]").replace("[", "/").endswith(f"/{trial['slower']}")

    slower, same = ([each for each in trials if "slower" in each and (each["slower"] >= 0) == is_slower] for is_slower in (True, False))
    print(f"It alone failed in {sum(map(is_alone, slower))} of {len(slower)}.")
    print(f"Unchanged: {sum(bool({'slower', 'faster'} & set(each['called'].values())) for each in same)} of {len(same)} called any slower or faster,",
          f"and {sum(each['verdict'] == 'pass' for each in same)} passed.")
    peers = [each for each in trials if "peer_width" in each]
    if peers:
        def middle(among, key):
            return statistics.median(each[key] for each in among)

        report("time over one default run of each side", middle(slower + same, "seconds") / middle(peers, "default_seconds"), 1)
        report("width of the interval over the peer's in equal time", middle(slower + same, "width") / middle(peers, "peer_width"), 0.25)


def main(file, kind, *wanted):
    def trials():
        return [each for each in map(json.loads, Path(file).read_text().splitlines()) if (each["kind"], each["load"]) == (kind, LOAD)]

    Path(file).touch()
    load = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(LOAD if wanted else 0)]
    try:
        for name, _, seed in (each.partition("=") for each in wanted):
            if name == "peer":
                trial = peer(kind, statistics.median(each["seconds"] for each in trials() if "seconds" in each))
            else:
                trial = gate(kind, random.Random(int(seed)).randrange(100) if name == "slower" else -1)
            with open(file, "a") as lines:
                print(json.dumps({"kind": kind, "load": LOAD, **trial}), file=lines)
    finally:
        for process in load:
            process.kill()
    count(trials())


if __name__ == "__main__":
    main(*sys.argv[1:])
