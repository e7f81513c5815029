"""One round: a workload made ready, timed in turns, and reported. docs/formats.md gives the messages."""

from __future__ import annotations

import os
import resource
import sys
import threading
from collections import defaultdict
from statistics import median
from time import perf_counter_ns, process_time_ns, sleep, thread_time_ns
from typing import Any

from ._client import Answer, Client, used_gpus
from ._clock import CLOCK
from ._outputs import half_precision, save_outputs
from ._provenance import Provenance
from ._sampling import Sampler
from ._seeding import seed, seeded
from ._spans import RECORDER
from ._torch import OperatorRows, may_compile, rows_for, switches, weights_digest
from ._workload import Prepare, Workload, prepared


def _others_cpu_ns() -> int:
    return process_time_ns() - thread_time_ns()


class Round:
    def __init__(self, prepare: Prepare, request: dict[str, Any], provenance: Provenance) -> None:
        self._scratch = os.environ["BENCH_TRACE"]
        self._provenance = provenance
        self._concurrency: int = request["case"].get("concurrency", 1)
        self._repeats, self._is_brief = "repeat" in request, "brief" in request
        self._warnings: list[str] = []
        # By a metric's name, the values whose median is reported.
        self._values: dict[str, list[float]] = defaultdict(list)
        start = perf_counter_ns()
        with seeded():
            self._workload = prepared(prepare)
        self._report: dict[str, Any] = {"setup_ns": perf_counter_ns() - start, "iterations": []}
        self._client = Client(self._workload)
        self._first_step(self._workload)
        self._rows = rows_for(self._workload.model, self._scratch)
        self._warm_up(request.get("warmup", 2))
        self._sampler = None
        if "explain" in request or "inspect" in request:
            self._rows.count_denormals()
        if "explain" in request:
            self._rows.look_inside(self._client.request)
            self._sampler = Sampler()
        self._has_rows = self._workload.model is not None or bool(RECORDER.spans)
        RECORDER.spans.clear()
        RECORDER.is_on = True

    def _first_step(self, workload: Workload) -> None:
        config: dict[str, object] = {} if workload.model is None else {"weights_sha256": weights_digest(workload.model)}
        if may_compile():
            # The compiler would give up on code that reads a watched variable.
            self._provenance.stop_watching_variables()
        others_before = _others_cpu_ns()
        answer = self._client.request()
        self._has_helpers = _others_cpu_ns() - others_before > answer.duration / 20
        self._provenance.stop()
        if (kind := half_precision(answer.result)) is not None:
            config["dtype"] = kind
        if isinstance(workload.requests, list):
            config["requests"] = len(workload.requests)
        if used_gpus():
            self._warnings.append("the program uses a GPU. Each step waits for it at its end, but the rows are the host's times.")
        self._report.update(first_iteration_ns=answer.duration, warmup_ns=answer.duration, outputs=save_outputs(answer.result, self._scratch),
                            config={**config, **switches()})

    def _warm_up(self, asked: int) -> None:
        is_traced = isinstance(self._rows, OperatorRows)
        # TorchScript optimises during its first three calls.
        count = self._report["warmup_iterations"] = max(asked, 4 if is_traced else 1)
        tasks = self._client.pending_tasks()
        self._report["warmup_ns"] += sum(self._client.request().duration for _ in range(count - (1 if is_traced else 2)))
        self._rows.attach()
        RECORDER.is_on = not is_traced
        if count > 1 and not is_traced:
            # The last is where the rows learn their shapes.
            with self._rows.around_step():
                self._report["warmup_ns"] += self._client.request().duration
            RECORDER.learns_shapes = False
        if self._client.pending_tasks() > tasks or self._goes_on_working():
            self._warnings.append("work goes on after the step has returned, and is not in its time. Let the step wait for it, or return its future.")

    @staticmethod
    def _goes_on_working() -> bool:
        # A native pool spins for a while after its work, unless it has one thread.
        may_spin = os.environ.get("OMP_NUM_THREADS") != "1" and threading.active_count() == 1
        if may_spin or len(os.listdir("/proc/self/task")) == 1:
            return False
        before = _others_cpu_ns()
        sleep(0.02)
        return _others_cpu_ns() - before > 2_000_000

    def threads(self) -> int:
        """Returns how many it works with."""
        known = int(sys.modules["torch"].get_num_threads()) if "torch" in sys.modules else 1
        return max(2, len(os.listdir("/proc/self/task"))) if known == 1 and self._has_helpers else known

    def capabilities(self) -> dict[str, object]:
        # PyTorch's profiler reads the wall clock, and a thread that waits for a GPU spins.
        has_one_core = self.threads() == self._concurrency == 1 and not isinstance(self._rows, OperatorRows) and not used_gpus()
        return {"profiling_costs_time": self._has_rows or self._concurrency > 1, "own_time": CLOCK.open() and has_one_core,
                "requests": self._report["config"].get("requests", 1), "concurrency": self._concurrency}

    def _stop_profiling(self) -> None:
        if RECORDER.is_on:
            RECORDER.is_on = False
            self._report.update(self._rows.detach())
            # Those of the turns without the profiler take their place.
            self._profiled_values, self._values = self._values, defaultdict(list)

    def take_turn(self, order: dict[str, Any]) -> list[int]:
        is_profiled, count = order.get("profile", True), order["run"]
        CLOCK.use_own_time(order.get("own_time", False))
        if "first_request" in order:
            self._client.next_request = order["first_request"]
            seed(order["first_request"])
        if not is_profiled:
            self._stop_profiling()
        start, cpu_start = perf_counter_ns(), process_time_ns()
        if not is_profiled and self._concurrency > 1:
            durations = list(map(self._note, self._client.requests_in_flight(count, self._concurrency)))
            self._values["time_per_request_ns"].append((perf_counter_ns() - start) / count)
        else:
            durations = [self._note(self._profiled_request() if is_profiled else self._client.request()) for _ in range(count)]
        self._values["cpu_time_ns"].append((process_time_ns() - cpu_start) / count)
        return durations

    def _note(self, answer: Answer) -> int:
        if answer.tokens:
            self._values["tokens"].append(len(answer.tokens))
            self._values["time_to_first_token_ns"].append(max(answer.tokens[0] - answer.start, 1))
        if len(answer.tokens) > 1:
            self._values["time_per_token_ns"].append(max((answer.tokens[-1] - answer.tokens[0]) / (len(answer.tokens) - 1), 1))
        return answer.duration

    def _profiled_request(self) -> Answer:
        with self._rows.around_step():
            answer = self._client.request()
        self._report["iterations"].append({"start_ns": answer.start, "duration_ns": answer.duration, "spans": RECORDER.take_spans()})
        return answer

    def finish(self) -> dict[str, Any]:
        if self._sampler is not None:
            self._report["stacks"] = self._sampler.stop()
        self._stop_profiling()
        if self._repeats and self._report["outputs"]:
            self._client.next_request = 0
            self._report["last_outputs"] = save_outputs(self._client.request().result, self._scratch + ".last")
        self._report["child_peak_bytes"] = 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        provenance: dict[str, Any] = self._provenance.describe(self._is_brief)
        return {**self._report, **provenance, "warnings": provenance["warnings"] + self._warnings, "rows": RECORDER.rows(), "rest": self._rows.rest,
                **{name: round(median(values)) for name, values in {**self._profiled_values, **self._values}.items()}}
