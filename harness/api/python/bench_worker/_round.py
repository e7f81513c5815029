"""One round: a workload made ready, timed in turns, and reported. docs/formats.md gives the messages."""

from __future__ import annotations

import os
import random
import sys
from statistics import median
from time import perf_counter_ns, process_time_ns, thread_time_ns
from typing import Any

from ._clock import CLOCK
from ._outputs import has_half_precision, save_outputs
from ._provenance import Provenance
from ._sampling import Sampler
from ._spans import RECORDER
from ._torch import OperatorRows, may_compile, rows_for, switches, weights_digest
from ._workload import Prepare, prepared


def _seed() -> None:
    """Gives both sides the same random weights and inputs, so that their outputs can be compared."""
    random.seed(0)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(0)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


class Round:
    def __init__(self, prepare: Prepare, request: dict[str, Any], provenance: Provenance) -> None:
        scratch = os.environ["BENCH_TRACE"]
        _seed()
        start = perf_counter_ns()
        workload = prepared(prepare)
        self._step = workload.step
        self._report: dict[str, Any] = {"setup_ns": perf_counter_ns() - start, "iterations": []}
        self._cpu_times: list[float] = []
        config = {} if workload.model is None else {"weights_sha256": weights_digest(workload.model)}

        if may_compile():
            # The compiler would give up on code that reads a watched variable.
            provenance.stop_watching_variables()
        start, others_before = perf_counter_ns(), process_time_ns() - thread_time_ns()
        result = self._step()
        first = perf_counter_ns() - start
        self._has_helpers = process_time_ns() - thread_time_ns() - others_before > first / 20
        provenance.stop()
        if has_half_precision(result):
            config["dtype"] = "bf16"
        self._report.update(first_iteration_ns=first, outputs=save_outputs(result, scratch), config={**config, **switches()})
        del result

        self._rows = rows_for(workload.model, scratch)
        # TorchScript optimises during its first three calls.
        count = max(request.get("warmup", 2), 4 if isinstance(self._rows, OperatorRows) else 1)
        self._report.update(warmup_iterations=count, warmup_ns=first + sum(self._timed_step()[1] for _ in range(count - 2)))
        # The last is where the rows learn their shapes.
        if isinstance(self._rows, OperatorRows):
            self._report["warmup_ns"] += self._timed_step()[1]
        self._rows.attach()
        RECORDER.is_on = not isinstance(self._rows, OperatorRows)
        if count > 1 and not isinstance(self._rows, OperatorRows):
            with self._rows.around_step():
                self._report["warmup_ns"] += self._timed_step()[1]
        self._has_rows = workload.model is not None or bool(RECORDER.spans)
        RECORDER.spans.clear()
        RECORDER.is_on = True
        self._provenance = provenance
        self._sampler = Sampler() if "explain" in request else None

    def threads(self) -> int:
        """Returns how many it works with."""
        known = int(sys.modules["torch"].get_num_threads()) if "torch" in sys.modules else 1
        return max(2, len(os.listdir("/proc/self/task"))) if known == 1 and self._has_helpers else known

    def capabilities(self) -> dict[str, bool]:
        # PyTorch's profiler reads the wall clock.
        return {"profiling_costs_time": self._has_rows, "own_time": CLOCK.open() and self.threads() == 1 and not isinstance(self._rows, OperatorRows)}

    def _timed_step(self) -> tuple[int, int]:
        start = CLOCK.restart()
        self._step()
        return start, max(CLOCK.now() - start, 1)

    def _stop_profiling(self) -> None:
        if RECORDER.is_on:
            RECORDER.is_on = False
            self._report.update(self._rows.detach())

    def take_turn(self, order: dict[str, Any]) -> list[int]:
        is_profiled = order.get("profile", True)
        CLOCK.use_own_time(order.get("own_time", False))
        if not is_profiled:
            self._stop_profiling()
        cpu_start = process_time_ns()
        durations = [self._profiled_step() if is_profiled else self._timed_step()[1] for _ in range(order["run"])]
        if not is_profiled or not self._has_rows:
            self._cpu_times.append((process_time_ns() - cpu_start) / len(durations))
        return durations

    def _profiled_step(self) -> int:
        with self._rows.around_step():
            start, duration = self._timed_step()
        self._report["iterations"].append({"start_ns": start, "duration_ns": duration, "spans": RECORDER.take_spans()})
        return duration

    def finish(self) -> dict[str, Any]:
        if self._sampler is not None:
            self._report["stacks"] = self._sampler.stop()
        self._stop_profiling()
        return {**self._report, **self._provenance.describe(), "rows": RECORDER.rows(), "rest": self._rows.rest,
                "cpu_time_ns": round(median(self._cpu_times or [0]))}
