"""For each kind of finding that any CPU shows: a case that has the fault, and the same one mended.

Each function writes its files into a folder, and returns the commands that run both cases.
"""

import math
import struct

from onnx_writer import FLOAT, field, floats, integers, model, node
from scenario import BENCH, FAULTY, NEWEST, PYTHON

ORT = ["--backend", "onnxruntime", "--runtime", str(NEWEST)]
PAIRS = {}


def pair(make):
    PAIRS[make.__name__] = make
    return make


def weights(name, *shape, scale=0.05):
    count = math.prod(shape)
    pattern = struct.pack("<101f", *(scale * math.sin(at) for at in range(101)))
    return field(1, list(shape)) + field(2, FLOAT) + field(8, name) + field(9, (pattern * (count // 101 + 1))[:4 * count])


def both(folder, faulty, mended, shape, initializers, flags=(), **options):
    for name, nodes in (("faulty", faulty), ("mended", mended)):
        inputs = shape if isinstance(shape, dict) else {"x": shape}
        (folder / f"{name}.onnx").write_bytes(model(nodes, inputs, initializers=initializers, **{"opset": 20, **options}))
    return [[BENCH, "run", "--model", str(folder / f"{name}.onnx"), *flags] for name in ("faulty", "mended")]


def programs(folder, source, *variants):
    (folder / "serve.py").write_text("import bench_worker, sys, time\n" + source)
    return [[BENCH, "run", "--name", "program", "--cmd", f"'{PYTHON}' '{folder}/serve.py' {variant}"] for variant in variants]


@pair
def unfused_gelu(folder):
    product = node("MatMul", "x,w", "h", "product")
    written_out = [node("Div", "h,root", "a"), node("Erf", "a", "b"), node("Add", "b,one", "c"), node("Mul", "h,c", "d"), node("Mul", "d,half", "y")]
    constants = [weights("w", 16, 1024), floats("root", [], [2 ** 0.5]), floats("one", [], [1]), floats("half", [], [0.5])]
    return both(folder, [product, *written_out], [product, node("Gelu", "h", "y")], [8192, 16], constants, ["--fuse"])


@pair
def unfused_layer_norm(folder):
    written_out = [node("ReduceMean", "x", "m", axes=[-1]), node("Sub", "x,m", "c"), node("Pow", "c,two", "s"), node("ReduceMean", "s", "v", axes=[-1]),
                   node("Add", "v,tiny", "e"), node("Sqrt", "e", "d"), node("Div", "c,d", "n"), node("Mul", "n,g", "o"), node("Add", "o,b", "y")]
    constants = [weights("g", 768), weights("b", 768), floats("two", [], [2]), floats("tiny", [], [1e-5])]
    return both(folder, written_out, [node("LayerNormalization", "x,g,b", "y")], [1, 1024, 768], constants, ["--fuse"], opset=17)


@pair
def unfused_attention(folder):
    written_out = [node("Transpose", "k", "t", perm=[0, 1, 3, 2]), node("MatMul", "q,t", "s"), node("Add", "s,mask", "m"), node("Mul", "m,scale", "n"),
                   node("Softmax", "n", "p"), node("MatMul", "p,v", "y")]
    fused = [node("Transpose", "q", "t", perm=[0, 2, 1, 3]), node("Reshape", "t,flat", "r"),
             node("MultiHeadAttention", "r,k,v", "y", domain="com.microsoft", num_heads=8)]
    constants = [weights("mask", 1, 1, 1, 512), floats("scale", [], [0.25]), integers("flat", [1, 512, 128])]
    return both(folder, written_out, fused, dict.fromkeys("qkv", [1, 8, 512, 16]), constants, ORT, domains=["com.microsoft"])


@pair
def unfused_activations(folder):
    nodes = [node("Conv", "x,w", "a", "conv"), node("BatchNormalization", "a,g,g,g,one", "b", "norm"), node("Relu", "b", "c", "relu"), node("Conv", "c,u", "y")]
    constants = [weights("w", 128, 16, 1, 1), weights("u", 16, 128, 1, 1), weights("g", 128), floats("one", [128], [1] * 128)]
    faulty, _ = both(folder, nodes, nodes, [1, 16, 128, 128], constants)
    return faulty, [*faulty, "--fuse"]


@pair
def conversions(folder):
    product = node("MatMul", "h,w", "y", "product")
    turned = [node("Transpose", "x", "t", "there", perm=[2, 1, 0]), node("LayerNormalization", "t,g", "r"), node("Transpose", "r", "h", "back", perm=[2, 1, 0])]
    constants = [weights("w", 128, 32), weights("g", 128)]
    return both(folder, [*turned, product], [node("LayerNormalization", "x,g", "h"), product], [128, 64, 128], constants, ORT)


@pair
def quantisation(folder):
    def layers(is_quantised):
        nodes = []
        for at in range(4):
            nodes.append(node("Abs", f"t{at}" if at else "x", f"a{at}" if is_quantised else f"t{at + 1}"))
            if is_quantised:
                nodes += [node("DynamicQuantizeLinear", f"a{at}", f"q{at},s{at},z{at}"), node("DequantizeLinear", f"q{at},s{at},z{at}", f"t{at + 1}")]
        return [*nodes, node("MatMul", "t4,w", "y")]
    return both(folder, layers(True), layers(False), [2048, 256], [weights("w", 256, 32)], ORT)


@pair
def reference_kernel(folder):
    return [["env", f"FAULT={fault}", FAULTY, "run", "--net", "stack"] for fault in ("reference:conv2", "")]


@pair
def under_roof(folder):
    """In float64, PyTorch cannot use oneDNN, and its own depthwise convolution is slow. The mended layer has a usual type and shape."""
    commands = programs(folder, """import torch
def prepare():
    kind = getattr(torch, sys.argv[1])
    layer = torch.nn.Conv2d(64, 64, 7, groups=64) if kind == torch.float64 else torch.nn.Conv2d(64, 64, 3)
    net = torch.nn.Sequential(layer).to(kind, memory_format=torch.channels_last).eval().requires_grad_(False)
    image = torch.rand(1, 64, 56, 56, dtype=kind).contiguous(memory_format=torch.channels_last)
    return bench_worker.Workload(lambda: net(image), model=net)
bench_worker.serve(prepare)""", "float64", "float32")
    # Page faults would be a finding of their own.
    return [["env", "MALLOC_MMAP_THRESHOLD_=4000000000", "MALLOC_TRIM_THRESHOLD_=4000000000", *command] for command in commands]


@pair
def outside_layers(folder):
    return programs(folder, """def work(ms):
    end = time.perf_counter() + ms / 1e3
    while time.perf_counter() < end:
        pass
def step():
    work(float(sys.argv[1]))
    with bench_worker.span("layer"):
        work(5)
bench_worker.serve(lambda: step)""", 5, 0)


@pair
def page_faults(folder):
    return programs(folder, """import mmap
def fresh():
    return mmap.mmap(-1, 1 << 20, mmap.MAP_PRIVATE)
kept, ones = fresh(), b"1" * (1 << 20)
def step():
    for _ in range(16):
        (fresh() if sys.argv[1] == "fresh" else kept)[:] = ones
bench_worker.serve(lambda: step)""", "fresh", "kept")
