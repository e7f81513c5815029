"""The conversation with bench, and a process for each of its rounds."""

from __future__ import annotations

import os
import shlex
import sys
import traceback
import warnings
from contextlib import suppress
from types import TracebackType
from typing import NoReturn

from ._client import Client
from ._clock import thread_sleeps
from ._driver import HEADER, PROVENANCE, Driver
from ._round import Round
from ._workload import Prepare, prepared


def _report_variables_on_exit(name: str) -> None:
    """bench must know the variables that the program set for itself, to mask them in a traceback."""
    print_exception = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        with suppress(OSError):
            Driver(name, timeout=2).exchange({**HEADER, "exits": True, "variables": os.environ.copy()})
        print_exception(kind, error, frames)

    sys.excepthook = report


if "BENCH_WORKER_SOCKET" in os.environ:
    _report_variables_on_exit(os.environ["BENCH_WORKER_SOCKET"])
    PROVENANCE.start()


def _serve_round(name: str, prepare: Prepare) -> NoReturn:
    try:
        driver = Driver(name)
        order = driver.exchange(HEADER)
        try:
            current = Round(prepare, order, PROVENANCE)
            order = driver.exchange({**HEADER, "pid": os.getpid(), "threads": current.threads(), "capabilities": current.capabilities()})
            while "run" in order:
                sleeps = thread_sleeps()
                order = driver.exchange({"durations_ns": current.take_turn(order), "slept": thread_sleeps() > sleeps})
            if "finish" in order:
                driver.exchange(current.finish())
        except BaseException as error:
            frames = error.__traceback__
            while frames is not None and frames.tb_next is not None and frames.tb_frame.f_globals.get("__package__") == __package__:
                frames = frames.tb_next
            driver.exchange({"error": "".join(traceback.format_exception(type(error), error, frames)).rstrip(), "variables": os.environ.copy()})
    finally:
        # What follows serve() in the program is not for a round to run.
        os._exit(0)


def _fork() -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        return os.fork()


def _can_fork() -> bool:
    """A fork has none of its parent's threads, and OpenMP would wait for them for ever.

    A library that is ready for a fork, as OpenBLAS is, ends its threads at the first.
    """
    trial = _fork()
    if trial == 0:
        os._exit(0)
    os.waitpid(trial, 0)
    return len(os.listdir("/proc/self/task")) == 1


def _serve_forks(name: str, prepare: Prepare) -> NoReturn:
    driver = Driver(name)
    # The forks inherit the digests.
    PROVENANCE.describe()
    order = driver.exchange({**HEADER, "forks": True})
    while "fork" in order:
        child = _fork()
        if child == 0:
            os.setpgid(0, 0)
            # Moves what is allocated later, so that rounds do not all share one alignment.
            padding = [bytearray(600 + 16 * byte) for byte in os.urandom(32)]  # noqa: F841
            _serve_round(name, prepare)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        order = driver.exchange({"code": max(code, 0), "signal": max(-code, 0)})
    os._exit(0)


def serve(prepare: Prepare) -> None:
    """Lets bench time what `prepare` returns: a function, or a Workload.

    `prepare` is called once a round, in a process of its own, with the usual random generators seeded.
    Without bench, this runs one step and says how to use it.
    """
    # A child of multiprocessing may import the script again, and must then go on to its own work.
    if any(frame.f_globals.get("__name__") == "__mp_main__" for frame, _ in traceback.walk_stack(sys._getframe())):
        return
    name = os.environ.pop("BENCH_WORKER_SOCKET", None)
    if name is None:
        duration = Client(prepared(prepare)).request().duration
        command = shlex.quote(shlex.join([sys.executable, *sys.argv]))
        print(f"One step took {duration / 1e6:.3f} ms. To measure and gate this program, run:\n"
              f"  bench run --name NAME --cmd {command}")
    elif not os.environ.pop("BENCH_WORKER_ONE_ROUND", "") and _can_fork():
        _serve_forks(name, prepare)
    else:
        _serve_round(name, prepare)
