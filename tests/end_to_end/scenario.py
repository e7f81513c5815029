"""What the end-to-end tests share. Planted effects are far too large for noise to hide, and where a
pass is expected the limits are far too wide for noise to reach."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
# In CI the tests that need the folder run all the same, and fail without it.
HAS_SHARED = SHARED.exists() or os.environ.get("CI") == "true"
FIXTURES = ROOT / "tests/fixtures"
BUILD = Path(os.environ.get("BENCH_BUILD_DIR", ROOT / "build"))
BENCH = BUILD / "bench"
FAULTY = BUILD / "tests/faulty_bench"
WIDE = ["--threshold", "60", "--op-threshold", "150", "--layer-threshold", "150"]
STACK = ["--net", "stack"]
CORES = sorted(os.sched_getaffinity(0))
RUNTIMES = ROOT / "build-runtimes"
OLDEST, NEWEST, PYTHON = RUNTIMES / "oldest", RUNTIMES / "newest", RUNTIMES / "python/bin/python"
OLD_LLAMA, NEW_LLAMA, OLD_OPENVINO, NEW_OPENVINO = (RUNTIMES / name for name in ("llama-6191", "llama-9222", "openvino-2024.6", "openvino-2026.4"))
needs_runtimes = unittest.skipUnless(RUNTIMES.exists() or os.environ.get("CI") == "true", "run ci/runtimes first")
needs_shared = unittest.skipUnless(HAS_SHARED, "no shared cases")


@functools.cache
def takes_flag(command, flag):
    return f"flag '{flag}'" not in subprocess.run([BENCH, *command, flag + "=1", "--no-such-flag"], capture_output=True, text=True).stderr


def advised_flags(printed):
    """Leaves out those that are part of a whole command, and what a program printed."""
    prose = " ".join(re.sub(r"`[^`]*`|(run|as in): bench .*|It said: .*|^ *\| .*", "", printed, flags=re.M).split())
    return set(re.findall(r"(?<!=)\b(?:raise|give|try|use|add|with|relax|needs?|an?) (--[a-z-]+)", prose, re.I))


class Scenario(unittest.TestCase):
    """Each test has an empty folder to work in."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="bench test "))
        self.cache = tempfile.mkdtemp(prefix="bench cache ")
        for folder in (self.folder, self.cache):
            self.addCleanup(shutil.rmtree, folder)

    def start(self, *words, env=None, **options):
        variables = {name: value for name, value in os.environ.items() if name != "BENCH_STORE"}
        return subprocess.Popen([str(word) for word in words], cwd=options.pop("cwd", self.folder), text=True, errors="replace",
                                env={**variables, "XDG_CACHE_HOME": self.cache, **(env or {})}, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)

    def call(self, *words, code=0, **options):
        """Returns standard output and standard error together, once the exit code is as expected."""
        process = self.start(*words, **options)
        self.out, self.err = process.communicate()
        self.assertIn(process.returncode, code if isinstance(code, tuple) else (code,), self.out + self.err)
        self.require_usable_advice(words)
        return self.out + self.err

    def require_usable_advice(self, words):
        """Every test of every command also checks that the flags which it advises work there."""
        if words[0] != BENCH or {"--help", "-h", "help", "man-page", "list"} & set(map(str, words)):
            return
        command = tuple(words[1:3] if words[1:2] == ("baseline",) else words[1:2])
        for flag in advised_flags(self.out + self.err):
            self.assertTrue(takes_flag(command, flag), f"bench {' '.join(command)} advises {flag}: {self.out}{self.err}")

    def cases(self, *words, **options):
        self.call(*words, "--format", "json", **options)
        return json.loads(self.out)["cases"]

    def case(self, *words, **options):
        return self.cases(*words, **options)[0]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def commit_all(self):
        self.call("git", "init", "-b", "main")
        self.call("git", "add", "--all")
        self.call("git", "-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "--allow-empty", "-m", "A change")
        return self.call("git", "rev-parse", "HEAD").strip()

    def run_shared_cases(self, name, chosen=".", left_out=()):
        """Those whose names match `chosen`, once each."""
        script = SHARED / "cases" / name
        names = [case for case in re.findall(r"^@case\ndef (\w+)", script.read_text(), re.M) if re.match(chosen, case) and case not in left_out]
        self.assertGreater(len(names), 1)
        self.call(PYTHON, "-B", script, BENCH, *names,
                  env={"BENCH_RUNTIME": str(NEWEST), "BENCH_OPENVINO": str(NEW_OPENVINO), "BENCH_LLAMA_CPP": str(NEW_LLAMA)})

    def build_delay_library(self, repeats, folder):
        source = self.write("delay.c", f"int repeats = {repeats};")
        (self.folder / folder).mkdir(exist_ok=True)
        self.call("cc", "-shared", "-Wl,-soname,libdelay.so", "-o", f"{folder}/libdelay.so", source)


def row(case, name, level="layers"):
    return next(each for each in case[level] if each["name"] == name)


def blamed(case):
    return [each["name"] for each in case["layers"] if each["verdict"] == "slower" or each.get("exceeds_limit")]


def warnings(case):
    """Leaves out those that a noisy machine can cause."""
    return [text for text in case["warnings"] if "machine was slow" not in text and "noise of sampling" not in text]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def descendants(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rsplit(")", 1)[1].split()[1]) == pid:
                found += [int(stat.parent.name), *descendants(int(stat.parent.name))]
        except OSError:
            continue
    return found
