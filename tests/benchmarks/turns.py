"""Processes that take turns, one iteration each, as the paired gate's do."""

import json
import os
import random
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BENCH_BUILD_DIR", ROOT / "build"))
BENCH = os.environ.get("BENCH", str(BUILD / "bench"))
SHARED = ROOT.parent / "shared"
OPENVINO, LLAMA = ROOT / "build-runtimes/openvino-2026.4", ROOT / "build-runtimes/llama-9222"


class Runner:
    """Stopped between turns, since an idle thread pool spins."""

    def iterate(self):
        self.process.send_signal(signal.SIGCONT)
        milliseconds = self.time_one()
        self.process.send_signal(signal.SIGSTOP)
        return milliseconds

    def close(self):
        self.process.kill()
        self.process.wait()


class Worker(Runner):
    """bench, through its worker protocol."""

    def __init__(self, **case):
        ours, theirs = socket.socketpair()
        # A runtime from conda-forge needs the libraries that lie beside it.
        folder = {"LD_LIBRARY_PATH": os.path.dirname(case["runtime"])} if "runtime" in case else {}
        self.process = subprocess.Popen(["sh", "-c", 'exec "$0" worker 3<&0', BENCH], stdin=theirs, env={**os.environ, **folder})
        theirs.close()
        self.channel = ours.makefile("rw")
        self.info = self.ask({"format": "bench-worker", "version": 1, "case": case})

    def ask(self, message):
        print(json.dumps(message), file=self.channel, flush=True)
        reply = json.loads(self.channel.readline())
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply

    def time_one(self):
        stamps = self.ask({"run": 1})["stamps_ns"][0]
        return (stamps[-1] - stamps[0]) / 1e6


class UnprofiledWorker(Worker):
    """The turns that give the total, on a runtime whose profiler costs time."""

    def ask(self, message):
        return super().ask({**message, "newest_version": 2})

    def time_one(self):
        return self.ask({"run": 1, "profile": False})["durations_ns"][0] / 1e6


class Program(UnprofiledWorker):
    """The same for a Python program that serves turns. The fork for the round is what takes them."""

    def __init__(self, command):
        name = f"bench-turns-{os.getpid()}"
        self.scratch = tempfile.TemporaryDirectory()
        with socket.create_server("\0" + name, family=socket.AF_UNIX) as listener:
            self.process = subprocess.Popen(command, env={**os.environ, "BENCH_WORKER_SOCKET": name, "BENCH_TRACE": f"{self.scratch.name}/trace",
                                                          "OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT / "harness/api/python")})
            self.channel = self.parent = listener.accept()[0].makefile("rw")
            print('{"fork": true}', file=self.parent, flush=True)
            self.channel = listener.accept()[0].makefile("rw")
        self.channel.readline()
        self.ask({"case": {}})


class Server(Runner):
    """A peer that says "ready", then answers each line with nanoseconds that add up to an iteration."""

    def __init__(self, command, threads):
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        env={**os.environ, "OMP_NUM_THREADS": str(threads)})
        self.process.stdout.readline()

    def time_one(self):
        print(file=self.process.stdin, flush=True)
        return sum(map(int, self.process.stdout.readline().split())) / 1e6


def in_turns(start_ours, start_theirs, rounds=5, seconds=2.0):
    """Returns the median of the rounds' median ratios, and both sides' median milliseconds."""
    ratios, times = [], ([], [])
    for _ in range(rounds):
        sides = []
        for start in (start_ours, start_theirs):
            sides.append(start())
            sides[-1].iterate()
        first, end = len(times[0]), time.monotonic() + seconds
        while time.monotonic() < end or len(times[0]) < first + 3:
            for index in random.sample([0, 1], 2):
                times[index].append(sides[index].iterate())
        ratios.append(statistics.median(a / b for a, b in zip(times[0][first:], times[1][first:])))
        for side in sides:
            side.close()
    return statistics.median(ratios), statistics.median(times[0]), statistics.median(times[1])


def run_whole(command):
    """Returns a command's milliseconds, peak megabytes and standard output."""
    start = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise RuntimeError(f"{command} failed")
    return (time.monotonic() - start) * 1e3, usage.ru_maxrss * 1024 / 1e6, output


def alternately(ours, theirs, rounds=5):
    """The same as in_turns, for two functions that each return milliseconds."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return tuple(map(statistics.median, zip(*((a / b, a, b) for a, b in pairs))))


def report(name, measured, target):
    value, *sides = measured if isinstance(measured, tuple) else (measured,)
    detail = f" ({sides[0]:.1f} against {sides[1]:.1f} ms)" if sides else ""
    print(f"{name:58} {value:8.3f}  at most {target:<5} {'met' if value <= target else 'MISSED'}{detail}", flush=True)
