"""The line to bench."""

from __future__ import annotations

import json
import socket
from typing import Any

from ._provenance import Provenance

HEADER = {"format": "bench-worker", "version": 2}
PROVENANCE = Provenance()


class Driver:
    def __init__(self, name: str, timeout: float | None = None) -> None:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(timeout)
        connection.connect("\0" + name)
        self._stream = connection.makefile("rw", encoding="utf-8", errors="replace")

    def exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        """Returns the next order, which is empty once bench has closed the socket."""
        print(json.dumps(message, ensure_ascii=False), file=self._stream, flush=True)
        order: dict[str, Any] = json.loads(self._stream.readline() or "{}")
        return order
