"""Rows and facts of PyTorch. Nothing here imports it: it is used only if the program has."""

from __future__ import annotations

import hashlib
import sys
from collections import Counter, defaultdict
from contextlib import nullcontext
from functools import wraps
from threading import get_ident
from typing import Any, Callable, ContextManager

from ._clock import CLOCK
from ._outputs import is_tensor, leaves, shape_text, tensor_bytes
from ._spans import RECORDER

_MARK = "bench module "


def _is_plain(tensor: Any) -> bool:
    """Whether it has a shape and strides. A lazy module's weights get them in its first call."""
    torch = sys.modules["torch"]
    return not (isinstance(tensor, torch.nn.parameter.UninitializedTensorMixin) or getattr(tensor, "is_nested", False)) and tensor.layout == torch.strided


def _learn(details: dict[str, Any], key: str, tensors: list[dict[str, str]]) -> None:
    """The first tensor gets the shapes of all a step's calls: the first three that differ, and the last."""
    known = details.setdefault(key, tensors)
    if known and tensors and tensors[0]["shape"] not in (shapes := known[0]["shape"].split(" then ")):
        known[0]["shape"] = " then ".join([*shapes[:3], tensors[0]["shape"]])


def _describe(values: object) -> list[dict[str, str]]:
    described = []
    for tensor in filter(_is_plain, filter(is_tensor, leaves(values))):
        layout = "contiguous" if tensor.is_contiguous() else "strided"
        if layout == "strided" and tensor.dim() == 4 and tensor.is_contiguous(memory_format=sys.modules["torch"].channels_last):
            layout = "channels_last"
        described.append({"shape": shape_text(tensor.shape), "layout": f"{str(tensor.dtype).split('.')[-1]}:{layout}"})
    return described


def _attributes(module: Any, hooks: list[Any]) -> dict[str, str]:
    """Call it while the module runs, since anomaly detection may be on only inside the step."""
    found = {name: str(vars(module)[name]) for name in ("kernel_size", "stride", "dilation", "groups") if name in vars(module)}
    if hooks:
        found["hooks"] = ", ".join(getattr(hook, "__qualname__", type(hook).__name__) for hook in hooks)
    if sys.modules["torch"].is_anomaly_enabled():
        found["autograd's anomaly detection"] = "on"
    return found


class Rows:
    """Records only the program's own spans. Others add to that between `attach` and `detach`."""

    rest = "(outside spans)"

    def attach(self) -> None:
        pass

    def around_step(self) -> ContextManager[object]:
        return nullcontext()

    def look_inside(self, step: Callable[[], object]) -> None:
        """Finds out what would cost a timed round too much."""

    def count_denormals(self) -> None:
        """Reads all weights, which is no work for a gate's every round."""

    def detach(self) -> dict[str, str]:
        """Returns what it adds to the report."""
        return {}


class ModuleRows(Rows):
    """Times each module's forward, and in training its backward and the optimiser.

    It wraps `forward`, since hooks would switch off the fused paths of PyTorch's transformer layers.
    """

    rest = "(outside modules)"

    def __init__(self, model: Any) -> None:
        self._model = model
        self._undo: list[Callable[[], object]] = []
        # Of the current step: the modules that are running, and the autograd nodes that have an owner.
        self._open: list[str] = []
        self._nodes: set[Any] = set()
        self._marks_calls = False

    def attach(self) -> None:
        for name, module in self._model.named_modules():
            self._wrap(name or "(model)", module)
        optimizer = sys.modules.get("torch.optim.optimizer")
        if self._model.training and optimizer is not None and hasattr(optimizer, "register_optimizer_step_pre_hook"):
            begin, end = self._timers("(optimizer)")
            self._undo += [optimizer.register_optimizer_step_pre_hook(begin).remove, optimizer.register_optimizer_step_post_hook(end).remove]

    def around_step(self) -> ContextManager[object]:
        self._nodes.clear()
        return nullcontext()

    def detach(self) -> dict[str, str]:
        while self._undo:
            self._undo.pop()()
        self._nodes.clear()
        return {}

    def look_inside(self, step: Callable[[], object]) -> None:
        torch = sys.modules["torch"]
        self._marks_calls = True
        with torch.autograd.profiler.profile() as profile:
            step()
        self._marks_calls = False
        times: dict[str, Counter[str]] = defaultdict(Counter)
        for event in profile.function_events:
            owner = event.cpu_parent
            while owner is not None and not owner.name.startswith(_MARK):
                owner = owner.cpu_parent
            if owner is not None and not event.name.startswith(_MARK):
                times[owner.name.removeprefix(_MARK)][event.name] += event.cpu_time_total
        for name, operators in times.items():
            RECORDER.details[name]["operations"] = [operator for operator, _ in operators.most_common()]

    def count_denormals(self) -> None:
        torch = sys.modules["torch"]
        for name, module in self._model.named_modules():
            weights = [weight.detach() for weight in module.parameters(recurse=False) if _is_plain(weight) and weight.is_floating_point()]
            # In parts, so as not to raise the peak of memory.
            parts = (part for weight in weights if not weight.is_meta for part in weight.flatten().split(1 << 18))
            count = sum(int(((part != 0) & (part.abs() < torch.finfo(torch.float32).tiny)).sum()) for part in parts)
            for phase in ("", " (prefill)", " (decode)"):
                RECORDER.details.get(name + phase, {})["denormal_weights"] = count

    def _wrap(self, own_name: str, module: Any) -> None:
        # A module's hooks are its own cost, and they run around its forward.
        hooks = [*module._forward_pre_hooks.values(), *module._forward_hooks.values()]
        method = "_call_impl" if hooks and hasattr(module, "_wrapped_call_impl") else "forward"
        forward, trains = getattr(module, method), self._model.training

        @wraps(forward)
        def timed(*arguments: Any, **keywords: Any) -> Any:
            name = own_name + RECORDER.phase
            details = RECORDER.details.get(name) or RECORDER.details.setdefault(name, {"op": type(module).__name__})
            if self._marks_calls:
                with sys.modules["torch"].autograd.profiler.record_function(_MARK + name):
                    return forward(*arguments, **keywords)
            if trains:
                self._own_nodes((arguments, keywords))
                self._open.append(name)
            start = CLOCK.now()
            result = forward(*arguments, **keywords)
            RECORDER.spans.append((name, get_ident(), start, CLOCK.now()))
            if trains:
                self._own_nodes(result)
                self._open.pop()
            if RECORDER.learns_shapes or "inputs" not in details:
                weights = list(module.parameters(recurse=False))[:1]
                _learn(details, "inputs", _describe((arguments, keywords, weights)))
                _learn(details, "outputs", _describe(result))
                details["attributes"] = _attributes(module, hooks)
            return result

        had_own = method in vars(module)
        vars(module)[method] = timed
        self._undo.append(lambda: vars(module).update({method: forward}) if had_own else vars(module).pop(method))

    def _own_nodes(self, values: object) -> None:
        """Gives the innermost running module the autograd nodes behind `values` that have no owner yet."""
        waiting = [tensor.grad_fn for tensor in leaves(values) if is_tensor(tensor)]
        while waiting:
            node = waiting.pop()
            # A leaf's node outlasts the step, and would gather hooks.
            if node is None or node in self._nodes or hasattr(node, "variable"):
                continue
            self._nodes.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
            if self._open and hasattr(node, "register_prehook"):
                owner = self._open[-1]
                RECORDER.details.setdefault(owner + " (backward)", {"op": RECORDER.details[owner]["op"] + " (backward)", "serves": owner})
                begin, end = self._timers(owner + " (backward)")
                node.register_prehook(begin)
                node.register_hook(end)

    @staticmethod
    def _timers(name: str) -> tuple[Callable[..., None], Callable[..., None]]:
        starts: list[int] = []
        return (lambda *_: starts.append(CLOCK.now()),
                lambda *_: RECORDER.spans.append((name, get_ident(), starts.pop(), CLOCK.now())))


class OperatorRows(Rows):
    """Takes the rows from PyTorch's profiler. Anything that was put into compiled code would change what runs."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._profiler = sys.modules["torch"].profiler
        self._profile = self._profiler.profile(activities=[self._profiler.ProfilerActivity.CPU], record_shapes=True, with_modules=True)

    def attach(self) -> None:
        self._profile.start()

    def around_step(self) -> ContextManager[object]:
        mark: ContextManager[object] = self._profiler.record_function("ProfilerStep#1")
        return mark if RECORDER.is_on else nullcontext()

    def detach(self) -> dict[str, str]:
        self._profile.stop()
        self._profile.export_chrome_trace(self._path)
        return {"trace": self._path}


def may_compile() -> bool:
    """Whether the program has called torch.compile."""
    return bool(getattr(sys.modules.get("torch._dynamo.eval_frame"), "cached_backends", None))


def rows_for(model: Any, trace_path: str) -> Rows:
    """Call it after a step, which is when torch.compile does its work."""
    if model is None:
        return Rows()
    counters = getattr(sys.modules.get("torch._dynamo.utils"), "counters", {})
    is_scripted = any(isinstance(module, sys.modules["torch"].jit.ScriptModule) for module in model.modules())
    return OperatorRows(trace_path) if is_scripted or counters.get("stats", {}).get("unique_graphs") else ModuleRows(model)


def weights_digest(model: Any) -> str:
    """Tells an edited model from the same one, by its modules' classes and a few values of each weight."""
    digest = hashlib.sha256(" ".join(type(module).__name__ for module in model.modules()).encode())
    for weight in filter(_is_plain, model.parameters()):
        # Indexing by position reads the same values whatever the layout.
        first = weight.detach()[tuple(slice(0, 4) for _ in weight.shape)]
        digest.update(shape_text(weight.shape).encode() + tensor_bytes(first))
    return digest.hexdigest()[:12]


def switches() -> dict[str, object]:
    torch = sys.modules.get("torch")
    if torch is None:
        return {}
    found: dict[str, object] = {"torch.backends.mkldnn.enabled": bool(torch.backends.mkldnn.enabled), "torch.is_grad_enabled": torch.is_grad_enabled()}
    found.update({switch.__name__: True for switch in (torch.is_anomaly_enabled, torch.are_deterministic_algorithms_enabled) if switch()})
    breaks = getattr(sys.modules.get("torch._dynamo.utils"), "counters", {}).get("graph_break")
    if breaks:
        found["graph breaks of torch.compile"] = f"{sum(breaks.values())}, first at: {next(iter(breaks)).splitlines()[0][:120]}"
    return found
