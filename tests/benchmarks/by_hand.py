"""Holds the gate to running both sides by hand: by_hand.py FILE FIRST_SEED COUNT

Each seed composes a program or a command from the behaviours of composed.py. An odd seed makes one behaviour dearer in the head, and an even one changes
nothing. Both sides are timed in a plain loop, and then gated in folders of their own. It is a fault if a slowdown of 15% or more would let a pull request
through, or if unchanged code fails. Each trial is appended to FILE, and all that the file holds is counted at the end. $BENCH names the program.
"""

import collections
import json
import os
import random
import shlex
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from turns import BENCH

IN_ANY_CALL = ["computing", "sleeping", "polling", "threads", "children", "cache", "shared_file", "lock", "server"]
OVER_MANY_CALLS = ["late_cost", "rare_cost"]
PYTHON = [sys.executable, "-S", "composed.py"]
BUDGET = "20"


def compose(seed):
    """Returns the way in which it runs, each side's amount of each behaviour, and the one that was changed."""
    draw = random.Random(seed)
    way = draw.choice(["served", "served", "whole"])
    names = draw.sample(IN_ANY_CALL + OVER_MANY_CALLS * (way == "served"), draw.randint(1, 3))
    base = dict.fromkeys(names, 2.0)
    if seed % 2 == 0:
        return way, base, base, ""
    # A command also starts Python, which takes about as long as this much work.
    usual = 2 * len(names) + 12 * (way == "whole")
    return way, base, {**base, names[0]: 2 + usual * draw.uniform(0.18, 0.6)}, names[0]


def time_by_hand(way, folder, variables):
    # A user who changes a kernel clears its cache.
    shutil.rmtree(Path(variables["COMPOSED_SHARED"], "cache"), ignore_errors=True)
    if way == "served":
        return float(subprocess.check_output([*PYTHON, "plain"], cwd=folder, env=variables))
    start = time.perf_counter()
    for _ in range(10):
        subprocess.check_call([*PYTHON, "whole"], cwd=folder, env=variables)
    return time.perf_counter() - start


def trial(seed, top):
    way, base, head, changed = compose(seed)
    for name, behaviours in (("base", base), ("head", head), ("shared", {})):
        (top / name).mkdir()
        (top / name / "behaviours.json").write_text(json.dumps(behaviours))
        shutil.copy(Path(__file__).with_name("composed.py"), top / name)
    with socket.create_server(("127.0.0.1", 0)) as free:
        variables = {**os.environ, "COMPOSED_SHARED": str(top / "shared"), "COMPOSED_PORT": str(free.getsockname()[1])}
    ratios = [time_by_hand(way, top / "head", variables) / time_by_hand(way, top / "base", variables) for _ in range(3 if changed else 0)]
    shutil.rmtree(top / "shared/cache", ignore_errors=True)
    words = [BENCH, "ab", "--name", "p", "--cmd", shlex.join([*PYTHON, way]), "--base-dir", "base", "--head-dir", "head"]
    words += ["--budget", BUDGET, "--format", "json"]
    [case] = json.loads(subprocess.run(words, cwd=top, env=variables, capture_output=True).stdout)["cases"]
    return {"seed": seed, "way": way, "behaviours": list(base), "changed": changed, "by_hand": statistics.median(ratios or [1]),
            "verdict": case.get("doubt", case["verdict"]), "ratio": case["total"]["ratio"], "seconds": case["seconds"], "turns": case.get("turns"),
            "reason": case.get("reason", "")}


def print_counts(trials):
    groups = collections.defaultdict(collections.Counter)
    for each in trials:
        kind = "unchanged" if not each["changed"] else "15% or more slower by hand" if each["by_hand"] >= 1.15 else "less than 15% slower by hand"
        groups[kind][each["verdict"]] += 1
        if each["verdict"] in {"unchanged": ("regression", "error"), "15% or more slower by hand": ("pass", "precision", "error")}.get(kind, ()):
            print("A fault:", json.dumps(each))
    for kind, verdicts in sorted(groups.items()):
        print(f"{kind}: {sum(verdicts.values())} trials, {dict(verdicts)}")


def main(file, first_seed, count):
    for seed in range(int(first_seed), int(first_seed) + int(count)):
        with tempfile.TemporaryDirectory() as top, open(file, "a") as trials:
            print(json.dumps(trial(seed, Path(top))), file=trials)
    print_counts(map(json.loads, Path(file).read_text().splitlines()))


if __name__ == "__main__":
    main(*sys.argv[1:])
