"""Another runtime as a turns.Server: peer.py onnxruntime MODEL, peer.py openvino PREFIX MODEL DTYPE, peer.py eager, or peer.py pytorch NETWORK BATCH"""

import ctypes
import glob
import os
import sys
import time

THREADS = int(os.environ["OMP_NUM_THREADS"])


def open_session(model):
    import onnxruntime
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    start = time.perf_counter_ns()
    return onnxruntime.InferenceSession(model, options), time.perf_counter_ns() - start


def onnxruntime_inference(model):
    import numpy
    session, _ = open_session(model)
    inputs = {each.name: numpy.random.randint(1000, size=each.shape) if each.type == "tensor(int64)" else numpy.random.rand(*each.shape).astype("float32")
              for each in session.get_inputs()}
    return lambda: session.run(None, inputs)


def openvino_inference(prefix, model, precision):
    """For a model with one input of floats and fixed shapes."""
    api = ctypes.CDLL(glob.glob(f"{prefix}/lib/libopenvino_c.so*")[0])
    core, compiled, request, tensor, data = (ctypes.c_void_p() for _ in range(5))
    size = ctypes.c_size_t()
    properties = [text.encode() for text in ("INFERENCE_NUM_THREADS", str(THREADS), "INFERENCE_PRECISION_HINT", precision, "ENABLE_CPU_PINNING", "NO")]
    for name, *arguments in (
            ("core_create", ctypes.byref(core)),
            ("core_compile_model_from_file", core, model.encode(), b"CPU", ctypes.c_size_t(len(properties)), ctypes.byref(compiled), *properties),
            ("compiled_model_create_infer_request", compiled, ctypes.byref(request)),
            ("infer_request_get_input_tensor", request, ctypes.byref(tensor)),
            ("tensor_data", tensor, ctypes.byref(data)),
            ("tensor_get_byte_size", tensor, ctypes.byref(size))):
        if getattr(api, "ov_" + name)(*arguments) != 0:
            raise RuntimeError(f"ov_{name} failed")
    ctypes.memset(data, 0x3F, size.value)
    return lambda: api.ov_infer_request_infer(request)


def pytorch_inference():
    import torch
    import torchvision
    torch.set_grad_enabled(False)
    model, images = torchvision.models.resnet18().eval(), torch.rand(1, 3, 224, 224)
    return lambda: model(images)


def pytorch_training(network, batch):
    import torch
    import torchvision
    torch.set_num_threads(THREADS)
    model = torchvision.models.get_model(network).train()
    optimiser = torch.optim.SGD(model.parameters(), lr=1e-3)
    images, labels = torch.rand(int(batch), 3, 224, 224), torch.randint(1000, (int(batch),))

    def step():
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimiser.step()
    return step


def serve(iterate):
    iterate()
    print("ready", flush=True)
    for _ in sys.stdin:
        start = time.perf_counter_ns()
        iterate()
        print(time.perf_counter_ns() - start, flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "open":
        print(open_session(sys.argv[2])[1])
    else:
        peers = {"onnxruntime": onnxruntime_inference, "openvino": openvino_inference, "pytorch": pytorch_training, "eager": pytorch_inference}
        serve(peers[sys.argv[1]](*sys.argv[2:]))
