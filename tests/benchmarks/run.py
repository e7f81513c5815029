"""bench's own speed targets, each a ratio to a peer measured in turns: run.py [GROUP...]

docs/performance.md has the results, and what each group needs.
"""

import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from rates import PLAIN_COMMANDS, gguf_file, plain_command
from turns import BENCH, BUILD, LLAMA, OPENVINO, ROOT, SHARED, Program, Server, UnprofiledWorker, Worker, alternately, in_turns, report, run_whole

HERE = Path(__file__).resolve().parent
PEER = [sys.executable, HERE / "peer.py"]
THREADS = (1, 2)


def model_file(name, scratch):
    folder = Path(os.environ.get("BENCH_MODELS", scratch))
    if not (folder / name).exists():
        subprocess.run([sys.executable, HERE / "export_models.py", folder, name], check=True, capture_output=True)
    return str(folder / name / "model.onnx")


def bare_program(scratch):
    """Without AVX-512 its channels-last input sends conv0 to a reference kernel, which would be no yardstick."""
    source, program = (SHARED / "tools/bare_resnet.cpp").read_text(), scratch / "bare"
    for layout in ("tag::nhwc", "tag::nchw"):
        subprocess.run(["g++", "-O2", "-std=c++17", "-xc++", "-", "-ldnnl", "-o", program],
                       input=source.replace("tag::nhwc", layout), text=True, check=True)
        if "Convolution\tref" not in run_whole([program, "names"])[2]:
            return program
    raise RuntimeError("The bare loop has no optimised convolution on this CPU.")


def bare(scratch):
    program = bare_program(scratch)
    for threads in THREADS:
        report(f"resnet over the bare loop, {threads} thread(s)",
               in_turns(partial(Worker, net="resnet", threads=threads), partial(Server, [program, "serve"], threads)), 1.02)
        runs = [run_whole([BENCH, "run", "--net", "resnet", "--threads", str(threads), "--format", "json"]) for _ in range(5)]
        report(f"bench run over its 15 iterations, {threads} thread(s)",
               statistics.median(ms / json.loads(text)["cases"][0]["op_time_ms"] for ms, _, text in runs), 1.8)
        report(f"bench run, peak MB, {threads} thread(s)", max(run[1] for run in runs), 250)


def runtimes(scratch):
    """$BENCH_NETS names the networks to measure, if not all."""
    targets = {"resnet50": 0.95, **dict.fromkeys(("mobilenet_v2", "squeezenet1_1", "vit_small", "unet", "lstm", "llama_prefill", "llama_decode"), 1.0)}
    for net in os.environ.get("BENCH_NETS", "").split() or targets:
        for threads in THREADS:
            report(f"{net} --fuse over ONNX Runtime, {threads} thread(s)",
                   in_turns(partial(Worker, net=net, fuse=True, threads=threads),
                            partial(Server, [*PEER, "onnxruntime", model_file(net, scratch)], threads)), targets[net])


def fastest(scratch):
    """$BENCH_NETS names the networks to measure, if not all."""
    for net in os.environ.get("BENCH_NETS", "").split() or ("resnet50", "mobilenet_v2", "squeezenet1_1", "vit_small", "unet"):
        model = model_file(net, scratch)
        peers = [["openvino", OPENVINO, model, "f32"], ["onnxruntime", model]]
        ratio, peer = max((in_turns(partial(Worker, net=net, fuse=True), partial(Server, [*PEER, *peer], 1), 3, 1), peer[0]) for peer in peers)
        report(f"{net} --fuse over the faster peer, {peer}", ratio, 0.95)


def bandwidth(_):
    """The peer reads as many bytes as the network has weights, with the loop that measures the roofline."""
    for threads in THREADS:
        report(f"llama_decode --fuse over reading its weights, {threads} thread(s)",
               in_turns(partial(Worker, net="llama_decode", fuse=True, threads=threads),
                        partial(Server, [BUILD / "tests/read_memory", str(4 * 134_515_008)], threads), 3), 1.25)


def totals(scratch):
    runtime, model = ROOT / "build-runtimes/oldest", model_file("resnet18", scratch)
    library = runtime / "lib/libonnxruntime.so"
    subprocess.run(["g++", "-O2", ROOT / "tests/onnxruntime/bare_loop.cpp", f"-I{runtime}/include/onnxruntime/core/session", library,
                    f"-Wl,-rpath,{library.parent}", "-o", scratch / "loop"], check=True)
    report("resnet18 on ONNX Runtime over a bare loop", in_turns(
        partial(UnprofiledWorker, model=model, backend="onnxruntime", runtime=str(library)), partial(Server, [scratch / "loop", model], 1), 7), 1.02)
    report("resnet18 in PyTorch over a plain loop", in_turns(
        partial(Program, [sys.executable, ROOT / "docs/examples/serve_pytorch.py"]), partial(Server, [*PEER, "eager"], 1), 7), 1.02)


def library_totals(scratch):
    model, tokens = model_file("resnet18", scratch), {"prompt": 16, "generate": 8}
    report("resnet18 on OpenVINO over a bare loop", in_turns(
        partial(UnprofiledWorker, model=model, backend="openvino", runtime=str(next(OPENVINO.glob("lib/libopenvino_c.so*")))),
        partial(Server, [*PEER, "openvino", OPENVINO, model, "f32"], 1), 7), 1.02)
    subprocess.run(["g++", "-O2", ROOT / "tests/llama_cpp/bare_loop.cpp", f"-I{LLAMA}/include", f"-L{LLAMA}/lib", f"-Wl,-rpath,{LLAMA}/lib",
                    "-lllama", "-lggml", "-o", scratch / "llama"], check=True)
    report("a small Llama on llama.cpp over a bare loop", in_turns(
        partial(UnprofiledWorker, model=str(gguf_file()), runtime=str(LLAMA / "lib/libllama.so"), **tokens),
        partial(Server, [scratch / "llama", gguf_file(), *map(str, tokens.values())], 1), 7), 1.02)


def modes(_):
    for threads in THREADS:
        resnet50 = partial(Worker, net="resnet50", threads=threads)
        for dtype, target in (("bf16", 0.67), ("int8", 0.4)):
            try:
                report(f"resnet50 --fuse, {dtype} over f32, {threads} thread(s)",
                       in_turns(partial(resnet50, fuse=True, dtype=dtype), partial(resnet50, fuse=True), 3), target)
            except RuntimeError as error:
                print(error)
        report(f"resnet50, eigen over onednn, {threads} thread(s)", in_turns(partial(resnet50, backend="eigen"), resnet50, 3), 2.0)
        report(f"resnet50, batch 10 over batch 1, {threads} thread(s)", in_turns(partial(resnet50, batch=10), resnet50, 3), 10.5)
    workers = [Worker(net="resnet50", batch=batch) for batch in (10, 1)]
    large, small = (worker.info["case"]["memory"]["peak_activation_bytes"] for worker in workers)
    report("resnet50, activation memory of batch 10 over batch 1", large / small, 10.5)
    for worker in workers:
        worker.close()


def models(scratch):
    model = model_file("resnet50", scratch)
    report("imported resnet50 --fuse over the built-in one",
           in_turns(partial(Worker, model=model, fuse=True), partial(Worker, net="resnet50", fuse=True)), 1.02)

    def load():
        """Until the worker is ready, which includes starting the process, less its one warm-up iteration."""
        start = time.monotonic()
        worker = Worker(model=model, fuse=True)
        took = (time.monotonic() - start) * 1e3 - worker.info["case"]["warmup_ns"] / 1e6
        worker.close()
        return took
    os.environ["OMP_NUM_THREADS"] = "1"
    report("loading resnet50 over ONNX Runtime's opening it", alternately(load, lambda: int(run_whole([*PEER, "open", model])[2]) / 1e6), 1.0)
    del os.environ["OMP_NUM_THREADS"]


def training(_):
    for threads in THREADS:
        report(f"resnet18 step at batch 8 over PyTorch eager, {threads} thread(s)",
               in_turns(partial(Worker, net="resnet18", batch=8, train=True, threads=threads),
                        partial(Server, [*PEER, "pytorch", "resnet18", "8"], threads), 3), 0.8)


def mxnet_trace(iterations, scratch):
    path = scratch / f"trace{iterations}.json"
    with path.open("w") as file:
        subprocess.run([sys.executable, SHARED / "tools/make_mxnet_trace.py", str(iterations)], stdout=file, check=True)
    return path


def traces(scratch):
    small, large = (mxnet_trace(iterations, scratch) for iterations in (200, 2000))
    parse_large = partial(run_whole, [BENCH, "parse", "--file", large])
    json_load = [sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", large]
    report("bench parse over json.load, 286 MB", alternately(lambda: parse_large()[0], lambda: run_whole(json_load)[0], 9), 0.2)
    report("bench parse, peak MB", parse_large()[1], 100)
    report("bench parse, ten times the size", alternately(lambda: parse_large()[0], lambda: run_whole([BENCH, "parse", "--file", small])[0]), 11)


def pages(scratch):
    saved, many = scratch / "one.json", scratch / "many.json"
    subprocess.run([BENCH, "ab", "--net", "resnet", "--head-env", "ONEDNN_MAX_CPU_ISA=AVX", "--out", saved], capture_output=True)
    document = json.loads(saved.read_text())
    document["cases"] = [{**document["cases"][0], "id": f"case{number}"} for number in range(50)]
    many.write_text(json.dumps(document))
    sources = {"one case": (saved, 1), "50 cases": (many, 10), "a million events": (mxnet_trace(1421, scratch), 10)}
    for name, (source, megabytes) in sources.items():
        run_whole([BENCH, "report", source, "--html", source.with_suffix(".html")])
        report(f"HTML of {name}, MB", source.with_suffix(".html").stat().st_size / 1e6, megabytes)

    def opening(source):
        return lambda: float(run_whole(["node", HERE.parent / "browser/opening.js", source.with_suffix(".html")])[2])
    for name, (source, _) in list(sources.items())[1:]:
        report(f"opening {name} over one case", alternately(opening(source), opening(saved), 3), 10)


def history(scratch):
    stores = {runs: scratch / f"store{runs}" for runs in (3650, 365)}
    for runs, store in stores.items():
        run_whole([BUILD / "tests/make_history", store, str(runs), "1"])
    large, small = ([BENCH, "history", "--store", store] for store in stores.values())
    report("bench history, 3,650 runs over 365", alternately(lambda: run_whole(large)[0], lambda: run_whole(small)[0]), 11)

    def opening(nights):
        store, page = scratch / f"nights{nights}", scratch / f"nights{nights}.html"
        run_whole([BUILD / "tests/make_history", store, str(nights), "100"])
        seconds = run_whole([BENCH, "history", "--store", store, "--html", page])[0] / 1e3
        print(f"The page of {nights} nights has {page.stat().st_size / 1e6:.1f} MB, and was written in {seconds:.1f} s.")
        return lambda: float(run_whole(["node", HERE.parent / "browser/opening.js", page])[2])
    report("opening the history of 100 cases, three years over one month", alternately(opening(1095), opening(30), 5), 3)


def commands(scratch):
    for subject in PLAIN_COMMANDS:
        beside_hyperfine(subject, scratch)


def beside_hyperfine(subject, scratch):
    """Both tools get the same time. hyperfine's interval is the usual 95% one of the ratio of its two means."""
    command, seconds = plain_command(subject), 30
    widths = ([], [])
    for _ in range(3):
        words = [BENCH, "ab", "--base-cmd", command, "--head-cmd", command, "--threshold", "0.001", "--budget", str(seconds), "--format", "json"]
        start = time.monotonic()
        total = json.loads(subprocess.run(words, capture_output=True).stdout)["cases"][0]["total"]
        runs = round((time.monotonic() - start) / (2e-3 * total["base_ms"]))
        widths[0].append(total["high"] - total["low"])
        run_whole(["hyperfine", "--runs", str(runs), "--export-json", scratch / "h.json", command, command + " "])
        results = json.loads((scratch / "h.json").read_text())["results"]
        widths[1].append(2 * 1.96 * math.hypot(*(each["stddev"] / each["mean"] for each in results)) / math.sqrt(runs))
    ours, theirs = map(statistics.median, widths)
    report(f"{subject}: interval over hyperfine's ({100 * ours:.2f}% against {100 * theirs:.2f}%)", ours / theirs, 0.5 if subject == "awk" else 0.2)


def plain_loops(scratch):
    """A slowdown that comes from memory, as a gate sees it and as two plain loops do."""
    (scratch / "gather.py").write_text("""import bench_worker, numpy, sys, timeit
def prepare():
    table = numpy.ones(int(sys.argv[1]) << 18, "f")
    places = numpy.random.randint(len(table), size=1_000_000)
    return lambda: table.take(places).sum()
if len(sys.argv) > 2:
    print(numpy.median(timeit.repeat(prepare(), number=1, repeat=100)))
else:
    bench_worker.serve(prepare)""")
    os.environ.update(PYTHONPATH=str(ROOT / "harness/api/python"), OPENBLAS_NUM_THREADS="1")
    for sizes in ((1, 16), (16, 256)):
        base, head = ([sys.executable, str(scratch / "gather.py"), str(megabytes)] for megabytes in sizes)
        plain = alternately(*(lambda side=side: float(run_whole([*side, "plain"])[2]) for side in (head, base)))[0]
        case = json.loads(subprocess.run([BENCH, "ab", "--base-cmd", shlex.join(base), "--head-cmd", shlex.join(head), "--format", "json"],
                                         capture_output=True).stdout)["cases"][0]
        report(f"a table of {sizes[1]} MB for {sizes[0]}: plain x{plain:.2f} over {case['turns']}", plain / case["total"]["ratio"], 1.2)


def overheads(_):
    for line in run_whole([BUILD / "tests/overheads"])[2].splitlines():
        name, value, target = line.split("\t")
        report(name, float(value), float(target))


if __name__ == "__main__":
    GROUPS = {group.__name__: group for group in (bare, overheads, runtimes, fastest, bandwidth, totals, library_totals, modes, models, training,
                                                  traces, pages, history, commands, plain_loops)}
    with tempfile.TemporaryDirectory() as temporary:
        for group_name in sys.argv[1:] or GROUPS:
            GROUPS[group_name](Path(temporary))
