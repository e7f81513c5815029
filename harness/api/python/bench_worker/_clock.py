"""The time that steps and spans are measured in."""

from __future__ import annotations

import os
import resource
from threading import get_ident
from time import perf_counter_ns

_INTERRUPTED_NS = 100_000


def thread_sleeps() -> int:
    """Returns how often the calling thread has given up its core of its own accord."""
    return resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw


class Clock:
    """The wall clock, or on request one thread's own time: that, less the time for which the thread was ready and had no core."""

    def __init__(self) -> None:
        self._file = -1
        self._thread: int | None = None
        # At the last reading.
        self._own = self._wall = self._waited = self._reading = 0

    def open(self) -> bool:
        """Returns whether the calling thread can have its own time. Some kernels and sandboxes do not count its waits."""
        try:
            if self._file >= 0:
                os.close(self._file)
            self._file = os.open("/proc/thread-self/schedstat", os.O_RDONLY)
            return int(os.pread(self._file, 80, 0).split()[2]) > 0
        except (OSError, IndexError):
            return False

    def use_own_time(self, is_wanted: bool) -> None:
        self._thread = get_ident() if is_wanted else None

    def restart(self) -> int:
        """Sets it to the wall clock, and returns that."""
        if self._thread != get_ident():
            return perf_counter_ns()
        self.now()
        self._own = self._wall
        return self._own

    def now(self) -> int:
        asked = perf_counter_ns()
        if self._thread != get_ident():
            return asked
        waited, began, answered = self._read(), asked, perf_counter_ns()
        if answered - asked > _INTERRUPTED_NS:
            waited, began, answered = self._read(), answered, perf_counter_ns()
        # A wait may have fallen into this reading or the last, and must not be taken off as well.
        between, surely_waited = asked - self._wall, max(waited - self._waited - self._reading - (answered - asked), 0)
        self._own += between - surely_waited if surely_waited < between else between
        self._wall, self._waited, self._reading = answered, waited, answered - began
        return self._own

    def _read(self) -> int:
        return int(os.pread(self._file, 80, 0).split()[1])


CLOCK = Clock()
