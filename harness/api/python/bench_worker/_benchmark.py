"""Times what a test hands to its `benchmark` fixture."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import repeat
from time import perf_counter_ns, thread_time_ns
from typing import Any, Callable, NamedTuple

from ._client import used_gpus
from ._clock import CLOCK, thread_sleeps
from ._sampling import Sampler
from ._spans import RECORDER
from ._torch import rows_for


class Times(NamedTuple):
    """Of one call, in nanoseconds."""

    wall: float
    own: float
    cpu: float


@dataclass
class Benchmark:
    target: Callable[..., Any]
    args: Any = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    # These two are not timed. The first may return the arguments.
    setup: Callable[[], Any] | None = None
    teardown: Callable[..., Any] | None = None
    # A pedantic test may count its calls, so it gets exactly those that it asks for: warm-up rounds, rounds, and calls in each.
    fixed: tuple[int, int, int] | None = None
    disables_gc: bool = False
    # The user's own, in seconds.
    timer: Callable[[], float] | None = None
    result: Any = None

    def loop(self, count: int) -> Times:
        args, kwargs = (self.setup and self.setup()) or (self.args, self.kwargs)
        target, result, collects = self.target, None, gc.isenabled()
        if self.disables_gc:
            gc.disable()
        try:
            sleeps, own = thread_sleeps(), CLOCK.restart()
            manual, wall, cpu = self.timer() if self.timer else 0, perf_counter_ns(), thread_time_ns()
            for _ in repeat(None, count):
                result = target(*args, **kwargs)
            cpu = thread_time_ns() - cpu
            for gpu in (gpus := used_gpus()):
                gpu.synchronize()
            wall = round(1e9 * (self.timer() - manual)) if self.timer else perf_counter_ns() - wall
            # Without a sleep, the rest of its own time was taken by the host of a virtual machine.
            own = CLOCK.now() - own if gpus or thread_sleeps() > sleeps else cpu
        finally:
            if collects:
                gc.enable()
        self.result = result
        if self.teardown is not None:
            self.teardown(*args, **kwargs)
        return Times(wall / count, max(own, cpu) / count, cpu / count)


def _mean(loops: list[Times]) -> Times:
    return Times(*(sum(column) / len(loops) for column in zip(*loops)))


def _fixed_repetitions(benchmark: Benchmark, fixed: tuple[int, int, int], count: int) -> list[Times]:
    warmup_rounds, rounds, calls = fixed
    loops = [benchmark.loop(calls) for _ in range(warmup_rounds + rounds)][warmup_rounds:]
    if calls > 1:
        # Both plug-ins make one more call for the result.
        benchmark.loop(1)
    count = min(count, rounds)
    return [_mean(loops[at * rounds // count:(at + 1) * rounds // count]) for at in range(count)]


def _sized_repetitions(benchmark: Benchmark, order: dict[str, Any]) -> list[Times]:
    end, wanted = perf_counter_ns() + 1e9 * order["most_seconds"], 1e9 * order["seconds"]
    # The first call may fill caches or compile.
    times, count = benchmark.loop(1), 1
    if not wanted:
        return [times]
    while (times := benchmark.loop(count)).own * count < wanted / 10:
        count *= 4
    repetitions = [times] if times.own > wanted / 2 else []
    while not repetitions or (len(repetitions) < order["repetitions"] and perf_counter_ns() < end):
        repetitions.append(benchmark.loop(max(round(wanted / times.own), 1)))
    return repetitions


class _ModelFinder:
    """Notes the PyTorch modules that are called meanwhile."""

    def __init__(self, stack: ExitStack) -> None:
        self._called: dict[int, Any] = {}
        if "torch" in sys.modules:
            stack.callback(sys.modules["torch"].nn.modules.module.register_module_forward_pre_hook(self._note).remove)

    def _note(self, module: Any, _: object) -> None:
        self._called[id(module)] = module

    def model(self) -> Any:
        """Returns the outermost one, a container of those if there are several, or None."""
        inner = {id(child) for module in self._called.values() for child in module.modules() if child is not module}
        outer = [module for key, module in self._called.items() if key not in inner]
        if len(outer) < 2:
            return outer[0] if outer else None
        container = sys.modules["torch"].nn.ModuleList(outer)
        container.training = any(module.training for module in outer)
        return container


def _look_inside(benchmark: Benchmark, model: Any, call_ns: float, order: dict[str, Any]) -> dict[str, Any]:
    """Returns a program's report, as docs/formats.md gives it, of further calls. With `calls`, each iteration is a loop."""
    CLOCK.use_own_time(False)
    RECORDER.reset()
    rows, target, iterations = rows_for(model, os.environ["BENCH_TRACE"]), benchmark.target, []
    calls = 1 if model is not None or benchmark.setup else max(round(2e6 / call_ns), 1)

    def recorded(*args: Any, **kwargs: Any) -> None:
        with rows.around_step():
            start = perf_counter_ns()
            for _ in repeat(None, calls):
                target(*args, **kwargs)
            iterations.append({"start_ns": start, "duration_ns": perf_counter_ns() - start, "spans": RECORDER.take_spans()})

    def step() -> None:
        Benchmark(recorded, benchmark.args, benchmark.kwargs, benchmark.setup, benchmark.teardown).loop(1)

    rows.attach()
    try:
        RECORDER.is_on = True
        step()
        RECORDER.learns_shapes = False
        rows.count_denormals()
        sampler = None
        if order["explains"]:
            rows.look_inside(step)
            sampler = Sampler()
        iterations.clear()
        for _ in range(max(round(order["repetitions"] * order["seconds"] * 1e9 / (calls * call_ns)), 2) if sampler else order["repetitions"]):
            step()
        stacks = {"stacks": sampler.stop()} if sampler else {}
    finally:
        RECORDER.is_on = False
        trace = rows.detach()
    return {"rows": RECORDER.rows(), "rest": rows.rest, "iterations": iterations, "outputs": [], "calls": calls, **stacks, **trace}


def measure(benchmark: Benchmark, order: dict[str, Any]) -> dict[str, Any]:
    """Returns the message with its times."""
    with ExitStack() as stack:
        # A tracer, such as that of coverage, would be most of the time.
        stack.callback(sys.settrace, sys.gettrace())
        sys.settrace(None)
        model = None
        if order["explains"] or order["inspects"] and "torch" in sys.modules and benchmark.fixed is None:
            with ExitStack() as first_call:
                finder = _ModelFinder(first_call)
                benchmark.loop(1)
            model = finder.model()
        CLOCK.use_own_time(CLOCK.open())
        timing = {**order, "repetitions": 1} if order["explains"] else order
        times = _sized_repetitions(benchmark, timing) if benchmark.fixed is None else _fixed_repetitions(benchmark, benchmark.fixed, timing["repetitions"])
        mean = _mean(times)
        message = {"wall_ns": [each.wall for each in times], "own_ns": [each.own for each in times], "idle_share": 1 - (mean.cpu + 1) / (mean.own + 1),
                   "needs_wall_clock": bool(used_gpus()) or benchmark.timer is not None}
        if order["explains"] or model is not None:
            message["inside"] = _look_inside(benchmark, model, mean.own + 1, order)
        return message
