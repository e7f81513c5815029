"""The gate's live error rates, with real slowdowns: rates.py FILE [--neighbour | --overloaded] [--per-core=N] [SUBJECT:KIND:TRIALS...] [-- JUDGE flags]

SUBJECT is onnxruntime, openvino, llama.cpp, pytorch, script, awk, or a built-in network. KIND is unchanged, network or layer, and for a built-in network only
unchanged; `bench selftest` plants slowdowns in those. The subject `ranking` is a sweep over two models, of which the second is the same
(unchanged) or 5% faster (network). Each trial is appended to FILE, and all that the file holds is printed at the end.
With --per-core, N trials run at once on each core, and are held to it.
$BENCH names the program, $SLOWER replaces the slowdown of serve_resnet18.py, and $BENCH_MODELS keeps the exported models.
"""

import collections
import concurrent.futures
import contextlib
import functools
import json
import os
import re
import runpy
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from turns import BENCH, LLAMA, OPENVINO, ROOT, SHARED, run_whole

HERE = Path(__file__).resolve().parent
MODELS = Path(os.environ.get("BENCH_MODELS", tempfile.gettempdir()))
PLAIN_COMMANDS = ("script", "awk")
NEIGHBOUR = [sys.executable, SHARED / "tools/neighbour.py", "1e6"]
LOADS = {"quiet": [], "neighbour": [NEIGHBOUR], "overloaded": [NEIGHBOUR, *[["sh", "-c", "while :; do :; done"]] * 4]}


def model_file(heavier=False):
    """The heavier ResNet-18 has a first convolution of 7x8."""
    path = MODELS / f"resnet18{'_heavier' * heavier}.onnx"
    if not path.exists():
        import torch
        import torchvision
        torch.manual_seed(0)
        model = torchvision.models.resnet18()
        if heavier:
            model.conv1 = torch.nn.Conv2d(3, 64, (7, 8), 2, 3, bias=False)
        for weight in model.parameters():
            weight.data += torch.randn_like(weight) / 100
        torch.onnx.export(model.eval(), (torch.rand(1, 3, 224, 224),), str(path), dynamo=False, opset_version=17, input_names=["image"],
                          dynamic_axes={"image": {3: "width"}})
    return path


def stack_file(name, layers):
    path = MODELS / f"{name}{layers}.onnx"
    if not path.exists():
        import torch
        model = torch.nn.Sequential(*(torch.nn.Conv2d(64, 64, 3, padding=1) for _ in range(layers)))
        torch.onnx.export(model.eval(), (torch.rand(1, 64, 32, 32),), str(path), dynamo=False, opset_version=17)
    return path


def gguf_file(inner=1536, words=2048):
    path = MODELS / f"llama_{inner}_{words}.gguf"
    if not path.exists():
        runpy.run_path(ROOT / "docs/examples/make_gguf.py")["write"](path, inner=inner, words=words)
    return path


def loop_command(subject, repeats):
    if subject == "awk":
        return f"awk 'BEGIN {{ while (i++ < {repeats * 500_000}) x += i * i }}'"
    return shlex.join([sys.executable, str(HERE / "plain_resnet18.py"), str(model_file()), str(repeats)])


@functools.cache
def start_and_repeat_seconds(subject):
    """From the best of five turns, since the first runs read their files from the disk."""
    turns = [[run_whole(shlex.split(loop_command(subject, repeats)))[0] / 1e3 for repeats in (0, 100)] for _ in range(5)]
    start, hundred = map(min, zip(*turns))
    return start, (hundred - start) / 100


def plain_command(subject, is_slower=False):
    """Each takes about a second on this machine, or 5% more."""
    start, repeat = start_and_repeat_seconds(subject)
    return loop_command(subject, round((1 - start) / repeat) + is_slower * round(0.05 / repeat))


def flags_of(subject, kind, extra):
    """Returns the flags of `bench ab`, and a pattern for the names of the rows that do more work."""
    if subject == "pytorch":
        slower = {"unchanged": ":0", "network": "*:0.05", "layer": "layer2.1.conv1:0.15"}[kind]
        # The base would otherwise inherit $SLOWER.
        sides = ["--base-env", "SLOWER=:0", "--head-env", f"SLOWER={extra or slower}"]
        return ["--name", subject, "--cmd", f"'{sys.executable}' '{HERE}/serve_resnet18.py'", *sides], "layer2.1.conv1"
    if subject in PLAIN_COMMANDS:
        return ["--base-cmd", plain_command(subject), "--head-cmd", plain_command(subject, {"unchanged": False, "network": True}[kind])], ""
    if subject == "llama.cpp":
        head = {"unchanged": gguf_file(), "network": gguf_file(inner=1664), "layer": gguf_file(words=2368)}[kind]
        change = [] if kind == "unchanged" else ["--head", f"--model '{head}'"]
        return ["--model", gguf_file(), "--runtime", LLAMA, "--prompt", "8", "--generate", "4", *change], r"\w+\.output$"
    if subject in ("onnxruntime", "openvino"):
        change = {"unchanged": [], "network": ["--base", "--shape 1x3x224x208", "--head", "--shape 1x3x224x220"],
                  "layer": ["--head", f"--model '{model_file(True)}'"]}[kind]
        return ["--model", model_file(), "--backend", subject, *["--runtime", OPENVINO] * (subject == "openvino"), *change], "/conv1/"
    return ["--net", subject], ""


@contextlib.contextmanager
def loaded(load):
    rivals = [subprocess.Popen(words) for words in LOADS[load]]
    try:
        yield
    finally:
        for rival in rivals:
            rival.kill()


def ranking_trial(kind):
    models = stack_file("first", 20), stack_file("second", {"unchanged": 20, "network": 19}[kind])
    words = [BENCH, "run", "--model", ",".join(map(str, models)), "--backend", "onnxruntime", "--output-tolerance", "100", "--format", "json"]
    start = time.monotonic()
    best, other = json.loads(subprocess.run(words, capture_output=True).stdout)["ranking"]
    second = best if "second" in best["id"] else other
    return {"verdict": "level" if best["place"] == other["place"] else f"{best['id']} wins", "seconds": time.monotonic() - start,
            "ms": best["ms"], "ratio": second["ratio"]}


def trial(subject, kind, judging):
    if subject == "ranking":
        return ranking_trial(kind)
    flags, culprit = flags_of(subject, kind, os.environ.get("SLOWER"))
    start = time.monotonic()
    [case] = json.loads(subprocess.run([BENCH, "ab", *flags, *judging, "--format", "json"], capture_output=True).stdout)["cases"]
    blamed = [row["name"] for row in case["layers"] if row["verdict"] == "slower"]
    is_alone = kind == "layer" and blamed and all(re.match(culprit, name) for name in blamed)
    return {"verdict": "blamed alone" if is_alone else case["verdict"], "seconds": time.monotonic() - start, "ms": case["total"]["base_ms"],
            "ratio": case["total"]["ratio"], "rounds": case["head_rounds"], "blamed": blamed[:5], "reason": case.get("reason", "")}


def print_table(file):
    groups = collections.defaultdict(list)
    for each in map(json.loads, file.read_text().splitlines()):
        groups[each["setting"]].append(each)
    for setting, trials in sorted(groups.items()):
        seconds, iteration, ratio = (statistics.median(each[key] for each in trials) for key in ("seconds", "ms", "ratio"))
        print(f"{setting}: {dict(collections.Counter(each['verdict'] for each in trials))}; medians: {seconds:.1f} s "
              f"(at most {max(each['seconds'] for each in trials):.0f}), an iteration {iteration:.1f} ms, total x{ratio:.3f}")


def main(file, *words):
    plans, judging = (words[:words.index("--")], words[words.index("--") + 1:]) if "--" in words else (words, ())
    load = next((name for name in LOADS if f"--{name}" in plans), "quiet")
    layout = [plan for plan in plans if plan.startswith("--per-core=")]
    usable = os.sched_getaffinity(0)
    lanes = [{core} for core in usable] * int(layout[0].split("=")[1]) if layout else [usable]
    plans = [plan.split(":") for plan in plans if plan not in (f"--{load}", *layout)]
    # Each kind of trial is spread over the whole time, so that all meet the same moods of the machine.
    waiting = iter(sorted((number / int(count), subject, kind) for subject, kind, count in plans for number in range(int(count))))
    # Before any load or second trial can disturb it.
    for subject in {plan[0] for plan in plans}.intersection(PLAIN_COMMANDS):
        start_and_repeat_seconds(subject)

    def run_trials(cores):
        os.sched_setaffinity(0, cores)
        for _, subject, kind in waiting:
            setting = " ".join([BENCH, load, *layout, subject, kind, *judging, os.environ.get("SLOWER", "")])
            line = json.dumps({"setting": setting.strip(), **trial(subject, kind, judging)})
            with open(file, "a") as trials:
                print(line, file=trials)

    with loaded(load), concurrent.futures.ThreadPoolExecutor(len(lanes)) as pool:
        list(pool.map(run_trials, lanes))
    print_table(Path(file))


if __name__ == "__main__":
    main(*sys.argv[1:])
