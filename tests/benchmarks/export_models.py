"""Writes models in ONNX's test layout, with ONNX Runtime's outputs: export_models.py FOLDER [NAME...]

A name is one of models.py or of the onnx package's light models. It may end with _dynamo for PyTorch's newer exporter, and then with one of
the COPIES. Needs the peers of docs/performance.md. `bench verify --onnx-test FOLDER/NAME` then checks one.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime import quantization

from models import MAKERS

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"
COPIES = ("_qdq", "_qlinear", "_dynamic", "_float16")


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, inputs):
        self.batches = iter([inputs])

    def get_next(self):
        return next(self.batches, None)


def convert(path, copy, inputs):
    """Seven bits for the weights, since ONNX Runtime's own sums saturate on a CPU without VNNI."""
    if copy == "_float16":
        from onnxruntime.transformers import float16
        onnx.save(float16.convert_float_to_float16(onnx.load(path), keep_io_types=True), path)
    elif copy == "_dynamic":
        quantization.quantize_dynamic(path, path, reduce_range=True)
    else:
        form = quantization.QuantFormat.QDQ if copy == "_qdq" else quantization.QuantFormat.QOperator
        quantization.quantize_static(path, path, Calibration(inputs), quant_format=form, per_channel=True, reduce_range=True,
                                     activation_type=quantization.QuantType.QUInt8)


def export(name, folder):
    path = folder / "model.onnx"
    (folder / "test_data_set_0").mkdir(parents=True, exist_ok=True)
    copy = next((each for each in COPIES if name.endswith(each)), "")
    name = name.removesuffix(copy)
    if name.startswith("light_"):
        shutil.copy(LIGHT / f"{name}.onnx", path)
        random = np.random.default_rng(0)
        inputs = {each.name: random.standard_normal(each.shape, np.float32) for each in onnxruntime.InferenceSession(path).get_inputs()}
    else:
        torch.manual_seed(0)
        model, examples = MAKERS[name.removesuffix("_dynamo")]()
        inputs = {f"input{number}": each.numpy() for number, each in enumerate(examples)}
        # ResNet-18 is also run on ONNX Runtime 1.16, which takes no newer opset.
        torch.onnx.export(model.eval(), examples, path, input_names=list(inputs), dynamo=name.endswith("_dynamo"), verbose=False,
                          opset_version=19 if name == "resnet18" else None)
    if copy:
        convert(path, copy, inputs)
    for stem, arrays in (("input", inputs.values()), ("output", onnxruntime.InferenceSession(path).run(None, inputs))):
        for index, array in enumerate(arrays):
            onnx.save_tensor(onnx.numpy_helper.from_array(array), folder / f"test_data_set_0/{stem}_{index}.pb")


if __name__ == "__main__":
    EXPORTED = [name + exporter for name in MAKERS for exporter in ("", "_dynamo")]
    CONVERTED = [name + copy for name in ("resnet18", "bert") for copy in COPIES]
    for each_name in sys.argv[2:] or EXPORTED + CONVERTED + sorted(path.stem for path in LIGHT.glob("*.onnx")):
        try:
            export(each_name, Path(sys.argv[1]) / each_name)
        except (RuntimeError, torch.onnx.OnnxExporterError) as error:
            shutil.rmtree(Path(sys.argv[1]) / each_name)
            print(f"{each_name} does not export: {str(error).splitlines()[0]}", file=sys.stderr)
