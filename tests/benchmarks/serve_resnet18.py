"""torchvision's ResNet-18 for `bench --cmd`. With SLOWER=PATTERN:FRACTION, the modules that match really take longer."""

import fnmatch
import os
import time

import bench_worker
import torch
import torchvision


def slowed(forward, fraction):
    def run(*arguments):
        start = time.thread_time()
        result = forward(*arguments)
        end = start + (time.thread_time() - start) * (1 + fraction)
        while time.thread_time() < end:
            pass
        return result
    return run


def prepare():
    torch.set_grad_enabled(False)
    model, images = torchvision.models.resnet18().eval(), torch.rand(1, 3, 224, 224)
    pattern, fraction = os.environ.get("SLOWER", ":0").split(":")
    for name, module in model.named_modules():
        if fnmatch.fnmatch(name, pattern) and not list(module.children()):
            module.forward = slowed(module.forward, float(fraction))
    return bench_worker.Workload(lambda: model(images), model=model)


bench_worker.serve(prepare)
