"""Plants a slowdown in one function, and counts how often the report names that one first: culprits.py FILE TRIALS [PYTHON]

Each program runs four functions, of which the seed chooses one to do more. Trials are appended to FILE, and all that it holds is counted.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from turns import BENCH, BUILD, ROOT

LOOP = "h = 0\n    for c in range(4000 * n // 10): h = (h * 31 + c) & 0xFFFF"
# By kind: what comes first, and the bodies of the functions.
PROGRAMS = {
    "python": ("", [LOOP, "sorted(str(i) for i in range(150 * n))", "table = {}\n    for i in range(400 * n): table[i] = i", LOOP]),
    "numpy": ("import numpy\nx = numpy.ones((2000, 128), 'f')",
              ["x[:40 * n] @ x[:128]", "numpy.tanh(x[:80 * n]).mean()", "numpy.sort(x[:80 * n] * 3, axis=0)", LOOP]),
    "torch": ("import torch\nx = torch.ones(2000, 128)",
              ["x[:40 * n] @ x[:128]", "torch.softmax(x[:80 * n], 1)", "for _ in range(10 * n): x[:1].relu()", LOOP]),
    "library": ("import copy, fractions, statistics, textwrap\nrows = [[i, {'a': i}] for i in range(999)]",
                ["copy.deepcopy(rows[:10 * n])", "sum(fractions.Fraction(1, i % 7 + 1) for i in range(20 * n))", "textwrap.wrap('some words ' * 30 * n)",
                 "statistics.pvariance([i / 7 for i in range(60 * n)])"])}
NATIVE = """#include <bench/profiler.hpp>
#include <cstdlib>
#define WORK(name, step) __attribute__((noinline)) void name(int n) { for (volatile int i = 0; i < 20000 * n; i = i + step) {} }
WORK(part0, 1) WORK(part1, 2) WORK(part2, 3) WORK(part3, 4)
int main(int, char** words) {
  const int culprit = std::atoi(words[1]);
  const auto size = [=](int at) { return at == culprit ? 20 : 10; };
  return bench::profiler::serve([=] { part0(size(0)), part1(size(1)), part2(size(2)), part3(size(3)); });
}
"""


def command(kind, folder, python):
    if kind == "c++":
        if not (folder / "p").exists():
            (folder / "p.cpp").write_text(NATIVE)
            libraries = [BUILD / f"libbench_{name}.a" for name in ("profiler", "standalone")]
            subprocess.run(["c++", "-std=c++20", "-O1", "-w", f"-I{ROOT}/harness/api/include", "p.cpp", *libraries, "-pthread", "-o", "p"],
                           cwd=folder, check=True)
        return "./p"
    opening, bodies = PROGRAMS[kind]
    (folder / "p.py").write_text(f"import bench_worker, sys\n{opening}\n" + "".join(f"def part{at}(n):\n    {body}\n" for at, body in enumerate(bodies))
                                 + "sizes = [20 if at == int(sys.argv[1]) else 10 for at in range(4)]\n"
                                 + "def step():\n" + "".join(f"    part{at}(sizes[{at}])\n" for at in range(4)) + "bench_worker.serve(lambda: step)\n")
    return f"{python} -B p.py"


def trial(kind, seed, folder, python):
    culprit, line = random.Random(seed).randrange(4), command(kind, folder, python)
    words = [BENCH, "ab", "--base-cmd", f"{line} -1", "--head-cmd", f"{line} {culprit}", "--format", "json"]
    [case] = json.loads(subprocess.run(words, capture_output=True, cwd=folder).stdout)["cases"]
    first = [f"{each['name']} {each.get('under', '')}" for each in case.get("total", {}).get("functions", [])[:1]]
    outcome = "none" if not first else "right" if f"part{culprit}" in first[0] else "wrong"
    return {"kind": kind, "culprit": culprit, "first": first, "outcome": outcome if case["verdict"] == "regression" else case["verdict"]}


def main(file, trials, python=ROOT / "build-runtimes/python/bin/python"):
    file = Path(file)
    file.touch()
    done = len(file.read_text().splitlines())
    kinds = [*PROGRAMS, "c++"]
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(done, done + int(trials)):
            with file.open("a") as out:
                print(json.dumps(trial(kinds[seed % len(kinds)], seed, Path(folder), python)), file=out)
    print(sorted(Counter((each["kind"], each["outcome"]) for each in map(json.loads, file.read_text().splitlines())).items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
