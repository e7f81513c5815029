"""Gives both sides the same random weights, inputs and draws."""

from __future__ import annotations

import builtins
import random
import sys
from contextlib import contextmanager
from typing import Any, Callable, Iterator

_SEEDERS: dict[str, Callable[[Any, int], object]] = {
    "numpy": lambda numpy, number: numpy.random.seed(number),
    "torch": lambda torch, number: torch.manual_seed(number),
}


def _is_loaded(name: str) -> bool:
    return name in sys.modules and not getattr(sys.modules[name].__spec__, "_initializing", False)


def seed(number: int) -> None:
    random.seed(number)
    for name in filter(_is_loaded, _SEEDERS):
        _SEEDERS[name](sys.modules[name], number)


@contextmanager
def seeded() -> Iterator[None]:
    """Seeds with 0, and so too each library that is imported inside."""
    seed(0)
    waiting, plain_import = {name for name in _SEEDERS if not _is_loaded(name)}, builtins.__import__

    def seeding_import(*arguments: Any, **keywords: Any) -> Any:
        module = plain_import(*arguments, **keywords)
        for name in [name for name in waiting if _is_loaded(name)]:
            waiting.discard(name)
            _SEEDERS[name](sys.modules[name], 0)
        return module

    if waiting:
        builtins.__import__ = seeding_import
    try:
        yield
    finally:
        builtins.__import__ = plain_import
