"""Samples the Python calls of one thread.

It stands alone, since a copy of it is the `sitecustomize` of a command that knows nothing of bench.
"""

from __future__ import annotations

import atexit
import gc
import json
import os
import sys
import threading
from time import perf_counter_ns, sleep
from types import CodeType
from typing import Any

_PERIOD = 0.001


def _is_own(path: str) -> bool:
    libraries = tuple(os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
    return not (path.startswith((*libraries, "<frozen")) or "-packages/" in path)


class Sampler:
    """A sample stands for the time since the last. Native code that holds the interpreter's lock is sampled as it returns."""

    def __init__(self) -> None:
        self._thread = threading.get_ident()
        # The time, the weight, and the calls from the innermost outwards. Without calls it is a garbage collection.
        self._samples: list[tuple[int, int, list[CodeType]]] = []
        self._last = self._collecting_since = perf_counter_ns()
        self._is_on = True
        sys.setswitchinterval(_PERIOD / 2)
        gc.callbacks.append(self._note_collection)
        threading.Thread(target=self._run, daemon=True).start()

    def _note_collection(self, phase: str, _: object) -> None:
        now = perf_counter_ns()
        if phase == "start":
            self._collecting_since = now
        elif self._is_on and threading.get_ident() == self._thread:
            self._samples.append((now, now - self._collecting_since, []))
            self._last += now - self._collecting_since

    def _run(self) -> None:
        while self._is_on:
            sleep(_PERIOD)
            frame, now = sys._current_frames().get(self._thread), perf_counter_ns()
            calls = []
            while frame is not None:
                calls.append(frame.f_code)
                frame = frame.f_back
            if calls:
                self._samples.append((now, max(now - self._last, 0), calls))
            self._last = now

    def stop(self) -> dict[str, Any]:
        """Returns the samples as docs/formats.md gives them. Of a library's calls only the innermost is kept."""
        self._is_on = False
        places: dict[tuple[str, str, int, bool], int] = {("garbage collection", "Python", 0, True): 0}
        samples = []
        for time, weight, calls in list(self._samples):
            ours = [at for at, code in enumerate(calls) if os.path.basename(os.path.dirname(code.co_filename)) == "bench_worker"]
            # What called bench_worker is the same in every sample.
            stack = calls[:ours[-1]] if ours else calls
            frames = [(getattr(code, "co_qualname", code.co_name), os.path.basename(code.co_filename), code.co_firstlineno, _is_own(code.co_filename))
                      for at, code in enumerate(stack) if at not in ours and (at == 0 or _is_own(code.co_filename))]
            if frames or not calls:
                samples.append([time, weight, [places.setdefault(frame, len(places)) for frame in reversed(frames)] or [0]])
        return {"frames": list(places), "samples": samples}


def _save(sampler: Sampler) -> None:
    with open(f"{os.environ['BENCH_TRACE']}.samples.{os.getpid()}", "w", encoding="utf-8", errors="replace") as file:
        json.dump(sampler.stop(), file, ensure_ascii=False)


if __name__ == "sitecustomize":
    atexit.register(_save, Sampler())
