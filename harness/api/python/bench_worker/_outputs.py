"""What a step returns, as files of float32 for bench to compare."""

from __future__ import annotations

import ctypes
import dataclasses
import hashlib
import numbers
import os
import sys
from array import array
from collections.abc import Mapping
from typing import Any, Iterator

# The side's own folder, whose path is no part of what it computes.
_TREE = os.environb.pop(b"BENCH_WORKER_TREE", b"")


def leaves(value: Any, depth: int = 8) -> Iterator[Any]:
    """Yields what nested lists, tuples, mappings and data classes hold. A list of numbers stays whole."""
    if isinstance(value, Mapping):
        value = list(value.values())
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, (list, tuple)) and depth > 0 and not all(isinstance(each, numbers.Real) for each in value):
        for each in value:
            yield from leaves(each, depth - 1)
    else:
        yield value


def is_tensor(value: Any) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def shape_text(shape: Any) -> str:
    return "x".join(map(str, shape))


def tensor_bytes(tensor: Any) -> bytes:
    torch = sys.modules["torch"]
    tensor = tensor.detach().dequantize() if tensor.is_quantized else tensor.detach().to_dense()
    tensor = (torch.view_as_real(tensor) if tensor.is_complex() else tensor).to("cpu", torch.float32).contiguous()
    return ctypes.string_at(tensor.data_ptr(), 4 * tensor.numel())


def _floats(value: Any) -> tuple[str, bytes] | None:
    if is_tensor(value):
        return None if getattr(value, "is_nested", False) else (shape_text(value.shape), tensor_bytes(value))
    if hasattr(value, "__array__") and "numpy" in sys.modules:
        values = sys.modules["numpy"].asarray(value)
        return (shape_text(values.shape), values.astype("float32").tobytes()) if values.dtype.kind in "biuf" else None
    values = [value] if isinstance(value, numbers.Real) else value
    if isinstance(values, (list, tuple, array)) and values and all(isinstance(each, numbers.Real) for each in values):
        return str(len(values)), array("f", map(float, values)).tobytes()
    return None


def _text(result: object) -> list[tuple[str, bytes]]:
    """Three bytes of a digest are enough to see a change, and too few to confirm a guess."""
    texts = [each.encode(errors="replace") if isinstance(each, str) else each for each in leaves(result) if isinstance(each, (str, bytes))]
    return [("text", array("f", list(hashlib.sha256(b"\0".join(texts).replace(_TREE, b"")).digest()[:3])).tobytes())] if any(texts) else []


def save_outputs(result: object, prefix: str) -> list[dict[str, str]]:
    """Writes each array or tensor in `result` to a file whose name begins with `prefix`, and lists them. Without any, its text is the output."""
    outputs: list[dict[str, str]] = []
    for shape, data in list(filter(None, map(_floats, leaves(result)))) or _text(result):
        outputs.append({"shape": shape, "file": f"{prefix}.output{len(outputs)}"})
        with open(outputs[-1]["file"], "wb") as file:
            file.write(data)
    return outputs


def half_precision(result: object) -> str | None:
    """Returns the 16-bit type among its tensors, as --dtype would name it."""
    kinds = {str(getattr(value, "dtype", "")).split(".")[-1] for value in leaves(result)}
    return next((short for kind, short in (("bfloat16", "bf16"), ("float16", "f16")) if kind in kinds), None)
