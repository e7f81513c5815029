"""A program that by_hand.py composes from behaviours: composed.py served|plain|whole, with `behaviours.json` in its folder.

`served` serves turns, `plain` prints the mean seconds of a call in a plain loop, and `whole` is a command that makes one call.
"""

import hashlib
import itertools
import json
import os
import sys
import time

CALLS = 120
SHARED = os.environ["COMPOSED_SHARED"]
BLOCK = bytes(1 << 16)


def work(amount):
    """1 is about a millisecond, without the interpreter's lock."""
    digest = hashlib.md5()
    for _ in range(round(12 * amount)):
        digest.update(BLOCK)


def in_child(function):
    if (child := os.fork()) == 0:
        function()
        os._exit(0)
    return child


def computing(amount):
    return lambda: work(amount)


def sleeping(amount):
    return lambda: time.sleep(amount / 1e3)


def polling(amount):
    def step():
        due = time.perf_counter() + amount / 1e3
        work(1)
        while time.perf_counter() < due:
            pass
    return step


def threads(amount):
    """The more of the work the calling thread keeps, the less runs beside it."""
    import threading

    def step():
        own = min(amount, 4)
        helper = threading.Thread(target=work, args=[4 - own])
        helper.start()
        work(amount)
        helper.join()
    return step


def children(amount):
    return lambda: os.waitpid(in_child(lambda: work(amount)), 0)


def cache(amount):
    """What is compiled once is kept under a name that both sides use."""
    path = f"{SHARED}/cache/kernel"
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w") as file:
            file.write(str(amount))
    with open(path) as file:
        return computing(float(file.read()))


def shared_file(amount):
    def step():
        with open(f"{SHARED}/scratch", "w") as file:
            file.write(str(amount))
        with open(f"{SHARED}/scratch") as file:
            work(float(file.read()))
    return step


def lock(amount):
    import fcntl
    file = open(f"{SHARED}/lock", "a")

    def step():
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        work(amount)
        fcntl.flock(file, fcntl.LOCK_UN)
    return step


def server(amount):
    """Its own, on a port that both sides want."""
    import socket
    import threading
    listener = socket.create_server(("127.0.0.1", int(os.environ["COMPOSED_PORT"])))

    def serve():
        with listener.accept()[0] as client:
            while client.recv(1):
                work(amount)
                client.send(b"1")
    threading.Thread(target=serve, daemon=True).start()
    connection = socket.create_connection(listener.getsockname())
    return lambda: connection.send(b"1") and connection.recv(1)


def late_cost(amount):
    calls = itertools.count()
    return lambda: work(2 if next(calls) < 60 else 2 * amount - 2)


def rare_cost(amount):
    calls = itertools.count(1)
    return lambda: work(1 if next(calls) % 40 else 40 * amount - 39)


def prepare():
    with open("behaviours.json") as file:
        steps = [globals()[name](amount) for name, amount in json.load(file).items()]

    def step():
        for each in steps:
            each()
    return step


if sys.argv[1] == "served":
    import bench_worker
    bench_worker.serve(prepare)
elif sys.argv[1] == "whole":
    prepare()()
else:
    call = prepare()
    start = time.perf_counter()
    for _ in range(CALLS):
        call()
    print((time.perf_counter() - start) / CALLS)
