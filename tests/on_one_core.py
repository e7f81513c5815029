"""Runs a command on a core that no other test has, so that tests that measure can run side by side.

Usage: on_one_core.py FOLDER_FOR_LOCKS COMMAND..."""

import fcntl
import itertools
import os
import subprocess
import sys
import time

for core in itertools.cycle(sorted(os.sched_getaffinity(0))):
    with open(os.path.join(sys.argv[1], f"core{core}.lock"), "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
            continue
        os.sched_setaffinity(0, {core})
        sys.exit(subprocess.call(sys.argv[2:]))
