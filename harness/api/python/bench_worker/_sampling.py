"""Samples the Python calls of one thread.

It stands alone, since a copy of it is the `sitecustomize` of a command that knows nothing of bench.
"""

from __future__ import annotations

import atexit
import gc
import json
import os
import random
import signal
import sys
import threading
from opcode import opname
from time import perf_counter_ns, sleep
from types import CodeType, FrameType
from typing import Any

_PERIOD_NS = 400_000


def _is_own(path: str) -> bool:
    libraries = tuple(os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
    return not (path.startswith((*libraries, "<frozen")) or "-packages/" in path)


def _calls(frame: FrameType | None) -> list[CodeType]:
    calls = []
    while frame is not None:
        calls.append(frame.f_code)
        frame = frame.f_back
    return calls


def _has_just_begun(frame: FrameType) -> bool:
    """From Python 3.11 on, a function first sets up its cells, and answers the timer at the instruction RESUME."""
    return frame.f_lasti <= 0 or opname[frame.f_code.co_code[frame.f_lasti]] == "RESUME"


class Sampler:
    """A timer interrupts the main thread at random moments. A thread could not, since it gets the interpreter's lock mostly where native code gives it up.

    Python answers the timer only once native code has returned. The intervals are exponential, so a sample that stands
    for one period and for that delay is unbiased.
    """

    def __init__(self) -> None:
        if threading.current_thread() is not threading.main_thread():
            raise RuntimeError("Python can be sampled only if the step runs on the main thread")
        self._thread = threading.get_ident()
        # The time, the weight, the delay, and the calls from the innermost outwards. Without calls it is a garbage collection.
        self._samples: list[tuple[int, int, int, list[CodeType]]] = []
        self._random = random.Random()
        self._schedule = os.open("/proc/thread-self/schedstat" if os.path.exists("/proc/thread-self/schedstat") else os.devnull, os.O_RDONLY)
        self._collecting_since = self._due = self._waited = 0
        # When the timer was due, and the calls that were then in native code.
        self._seen: tuple[int, list[CodeType]] = (0, [])
        self._is_on = True
        gc.callbacks.append(self._note_collection)
        self._handler = signal.signal(signal.SIGALRM, self._sample)
        signal.siginterrupt(signal.SIGALRM, False)
        self._set_timer()
        threading.Thread(target=self._watch_native_code, daemon=True).start()

    def _time_without_core(self) -> int:
        return int((os.pread(self._schedule, 80, 0).split() or [b"0", b"0"])[1])

    def _set_timer(self) -> None:
        interval = 5000 + round(self._random.expovariate(1 / _PERIOD_NS))
        self._waited, self._due = self._time_without_core(), perf_counter_ns() + interval
        signal.setitimer(signal.ITIMER_REAL, interval / 1e9)

    def _sample(self, _: int, frame: FrameType | None) -> None:
        now = perf_counter_ns()
        if not self._is_on:
            return
        # A function that has only just been entered did not take the time.
        calls = self._seen[1] if self._seen[0] == self._due else _calls(frame.f_back if frame and _has_just_begun(frame) else frame)
        delay = max(now - self._due, 0)
        if calls:
            self._samples.append((now, _PERIOD_NS + max(delay - (self._time_without_core() - self._waited), 0), delay, calls))
        self._set_timer()

    def _watch_native_code(self) -> None:
        """After an operator, as in `return a @ b`, Python may leave the function before it answers the timer."""
        while self._is_on:
            sleep(max(self._due - perf_counter_ns(), _PERIOD_NS / 2) / 1e9)
            due, calls = self._due, _calls(sys._current_frames().get(self._thread))
            if perf_counter_ns() > due != self._seen[0] and Sampler._sample.__code__ not in calls:
                self._seen = (due, calls)

    def _note_collection(self, phase: str, _: object) -> None:
        if not self._is_on or threading.get_ident() != self._thread:
            return
        now = perf_counter_ns()
        if phase == "start":
            self._collecting_since = now
        elif self._collecting_since:
            self._samples.append((now, now - self._collecting_since, now - self._collecting_since, []))

    def stop(self) -> dict[str, Any]:
        """Returns the samples as docs/formats.md gives them. Of a library's calls only the innermost is kept."""
        self._is_on = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, self._handler if callable(self._handler) else signal.SIG_IGN)
        places: dict[tuple[str, str, int, bool], int] = {("garbage collection", "Python", 0, True): 0}
        samples = []
        for time, weight, delay, calls in list(self._samples):
            # A collection has a sample of its own.
            if Sampler._note_collection.__code__ in calls:
                continue
            ours = [at for at, code in enumerate(calls) if os.path.basename(os.path.dirname(code.co_filename)) == "bench_worker"]
            # What called bench_worker is the same in every sample.
            stack = calls[:ours[-1]] if ours else calls
            frames = [(getattr(code, "co_qualname", code.co_name), os.path.basename(code.co_filename), code.co_firstlineno, _is_own(code.co_filename))
                      for at, code in enumerate(stack) if at not in ours and (at == 0 or _is_own(code.co_filename))]
            if frames or not calls:
                samples.append([time, weight, [places.setdefault(frame, len(places)) for frame in reversed(frames)] or [0], delay])
        return {"frames": list(places), "samples": samples}


def _save(sampler: Sampler) -> None:
    with open(f"{os.environ['BENCH_TRACE']}.samples.{os.getpid()}", "w", encoding="utf-8", errors="replace") as file:
        json.dump(sampler.stop(), file, ensure_ascii=False)


if __name__ == "sitecustomize":
    atexit.register(_save, Sampler())
