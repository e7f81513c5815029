"""The plug-in through which bench runs a suite of pytest-benchmark or pytest-codspeed. PYTEST_DONT_REWRITE

It does nothing in a run without benchmarks. Otherwise it greets bench, and is told which to run and for how long. It then sends these
messages, and waits for an answer to each: `ready` before a benchmark's timing, its times, a `fault`, and at the end what was `loaded`.
"""

from __future__ import annotations

import gc
import inspect
import os
import sys
from typing import Any, Callable, Iterator

import pytest

from ._benchmark import Benchmark, measure
from ._driver import HEADER, PROVENANCE, Driver
from ._seeding import seed

# A test that starts pytest in turn is none of bench's business.
_SOCKET = os.environ.pop("BENCH_PYTEST_SOCKET", "")
os.environ["PYTEST_PLUGINS"] = ",".join(name for name in os.environ.get("PYTEST_PLUGINS", "").split(",") if name != __name__)
_NAMES = ("benchmark", "codspeed_benchmark")
_BENCHMARK, _CODSPEED = "pytest_benchmark.fixture", "pytest_codspeed.plugin"


def _asks_as_it_runs(function: Any) -> bool:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code is not None and "getfixturevalue" in code.co_names and any(name in code.co_consts for name in _NAMES)


def _has_fixture(item: Any) -> bool:
    if not isinstance(item, pytest.Function):
        return False
    fixtures = [each.func for definitions in item._fixtureinfo.name2fixturedefs.values() for each in definitions]
    return any(name in item.fixturenames for name in _NAMES) or any(map(_asks_as_it_runs, [item.function, *fixtures]))


def _is_benchmark(item: Any) -> bool:
    """pytest-codspeed also times a whole test that has its marker."""
    return _has_fixture(item) or _CODSPEED in sys.modules and any(item.get_closest_marker(name) for name in _NAMES)


def _name_of(node: Any) -> str:
    """A parameter may hold the path of the side's own checkout."""
    tree = os.environ.get("BENCH_WORKER_TREE")
    return str(node.nodeid.replace(tree + "/", "") if tree else node.nodeid)


class _Suite:
    def __init__(self) -> None:
        self._driver = Driver(_SOCKET)
        self._order = self._driver.exchange(HEADER)
        self._name = ""
        self._was_timed = False

    def choose(self, items: list[Any]) -> list[Any]:
        """Returns them in bench's order, which both sides share whatever shuffles tests."""
        by_name = {_name_of(item): item for item in items}
        chosen = [by_name[name] for name in self._order["names"] or by_name if name in by_name]
        for item in chosen:
            if not _has_fixture(item):
                item.runtest = lambda test=item.runtest: self._time(Benchmark(test))
        return chosen

    def take_over(self, kind: Any, is_codspeed: bool) -> None:
        def run(fixture: Any, benchmark: Benchmark) -> Any:
            if self._was_timed:
                raise RuntimeError("The benchmark fixture can only be used once in a test.")
            if is_codspeed:
                return self._time(benchmark)
            fixture._mode, benchmark.disables_gc = "bench", fixture._disable_gc
            if getattr(fixture._timer, "__module__", "time") != "time":
                benchmark.timer = fixture._timer
            return self._time(benchmark, fixture._make_stats(1).update)

        def call(fixture: Any, /, *args: Any, **kwargs: Any) -> Any:
            target = args[0] if args else kwargs.pop("target" if is_codspeed else "function_to_benchmark")
            return run(fixture, Benchmark(target, args[1:], kwargs))

        def pedantic(fixture: Any, target: Any, args: Any = (), kwargs: Any = None, setup: Any = None, teardown: Any = None, rounds: int = 1,
                     warmup_rounds: int = 0, iterations: int = 1) -> Any:
            if min(rounds, iterations) < 1 or setup and iterations > 1:
                raise ValueError("`rounds` and `iterations` must be positive, and with `setup` there can be only one iteration.")
            prepare = (lambda: setup(*args, **(kwargs or {}))) if setup and is_codspeed else setup
            return run(fixture, Benchmark(target, args, kwargs or {}, prepare, teardown, (warmup_rounds, rounds, iterations)))

        kind.__call__, kind.pedantic = call, pedantic

    def _time(self, benchmark: Benchmark, note_seconds: Callable[[float], object] = float) -> Any:
        self._was_timed = True
        self._driver.exchange({"ready": self._name})
        message = measure(benchmark, self._order)
        self._driver.exchange(message)
        # A test may assert on its fixture's statistics.
        for time in message["wall_ns" if message["needs_wall_clock"] else "own_ns"]:
            note_seconds(time / 1e9)
        return benchmark.result

    def _fault(self, text: str, is_skipped: bool) -> None:
        self._driver.exchange({"name": self._name, "fault": text or "it gave no reason", "is_skipped": is_skipped, "variables": os.environ.copy()})

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: Any) -> None:
        self._name, self._was_timed = _name_of(item), False
        seed(0)
        # What was imported and collected is no garbage of this benchmark's.
        gc.freeze()

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            crash = getattr(report.longrepr, "reprcrash", None)
            self._fault(crash.message if crash else report.longreprtext, False)
        elif report.skipped:
            self._fault(report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is expected to fail", True)
        elif report.when == "call" and not self._was_timed:
            self._fault("it does not call its fixture", True)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self) -> Iterator[None]:
        outcome: Any = yield
        if outcome.excinfo is not None:
            print(f"pytest stopped early: {outcome.excinfo[1]}", file=sys.stderr, flush=True)
            os._exit(1)
        PROVENANCE.stop()
        self._driver.exchange({"loaded": PROVENANCE.describe(self._order["brief"]) if self._order["describes"] else {}})
        # Its tables and saved files would be of these short loops, and its exit code is about faults that bench knows.
        os._exit(0)


def _has_a_fixture_plug_in(config: Any) -> bool:
    skips = config.getoption("benchmark_skip", False) and not config.getoption("benchmark_only", False)
    return bool(_SOCKET) and (_BENCHMARK in sys.modules or _CODSPEED in sys.modules) and not skips


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    """pytest-xdist would leave the collection to processes of its own."""
    if _has_a_fixture_plug_in(config):
        config.option.dist = "no"


def pytest_collectreport(report: Any) -> None:
    """bench quotes the standard error of a command that fails."""
    if report.failed and _SOCKET:
        print(report.longreprtext, file=sys.__stderr__)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_finish(session: Any) -> None:
    config = session.config
    items = list(filter(_is_benchmark, session.items)) if _has_a_fixture_plug_in(config) else []
    if not items or session.testsfailed or config.option.collectonly:
        PROVENANCE.stop()
        return
    suite = _Suite()
    session.items[:] = suite.choose(items)
    config.option.maxfail = 0
    config.pluginmanager.register(suite)
    for module in (_BENCHMARK, _CODSPEED):
        if module in sys.modules:
            suite.take_over(sys.modules[module].BenchmarkFixture, module == _CODSPEED)
    if (codspeed := config.pluginmanager.get_plugin("codspeed_plugin")) is not None:
        codspeed.is_codspeed_enabled = False
