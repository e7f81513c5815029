"""Rows, and the times at which they ran."""

from __future__ import annotations

from contextlib import contextmanager
from threading import get_ident
from typing import Any, Iterator

from ._clock import CLOCK


class Recorder:
    """Any thread may add to `spans` while `is_on`: a row's name, the thread, the start and the end."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.is_on = False
        self.learns_shapes = True
        # What ends the names of a stream's rows: before its first token, or after.
        self.phase = ""
        self.spans: list[tuple[str, int, int, int]] = []
        # By name, what is known of a row beside that.
        self.details: dict[str, dict[str, Any]] = {}
        self._places: dict[str, int] = {}

    def take_spans(self) -> list[tuple[int, int, int, int]]:
        """Returns those since the last call, with rows and threads by number. The caller's thread is 0."""
        spans, self.spans = self.spans, []
        threads = {get_ident(): 0}
        return [(self._places.setdefault(name, len(self._places)), threads.setdefault(thread, len(threads)), start, end)
                for name, thread, start, end in sorted(spans, key=lambda each: each[2])]

    def rows(self) -> list[dict[str, Any]]:
        """Returns those that have run, in the order in which they first did."""
        return [{"name": name, "op": name, **self.details.get(name, {})} for name in self._places]


RECORDER = Recorder()


@contextmanager
def span(name: str) -> Iterator[None]:
    """Makes a row of the code inside. Spans may nest, repeat, and run on any thread."""
    name, start = str(name) + RECORDER.phase, CLOCK.now()
    try:
        yield
    finally:
        if RECORDER.is_on:
            RECORDER.spans.append((name, get_ident(), start, CLOCK.now()))
