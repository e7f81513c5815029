import json
import os
import platform
import shutil
import socket
import subprocess
import sys
import time
import unittest

from scenario import BENCH, FAULTY, FIXTURES, STACK, WIDE, Scenario, descendants, is_running, row


def setUpModule():
    # It sleeps until bench gives up on the worker, and the other tests run meanwhile.
    global hanging
    hanging = subprocess.Popen([FAULTY, "ab", *STACK, "--head-env", "FAULT=hang:conv1", "--budget", "1"],
                               text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    unittest.addModuleCleanup(hanging.kill)


class ReferenceBuilds(Scenario):
    def update(self, *before, **options):
        self.call(*before, FAULTY, "baseline", "update", *STACK, **options)

    def gate(self, *words, **options):
        return self.case(FAULTY, "gate", *STACK, *WIDE, *words, **options)

    @unittest.skipUnless(platform.machine() == "x86_64", "the cap is for x86-64")
    def test_a_capped_isa_reaches_only_the_head_by_either_method(self):
        self.update()
        for method in ("paired", "stored"):
            self.assertEqual(self.gate("--method", method)["method"], method)
            case = self.case(FAULTY, "gate", *STACK, "--method", method, code=1, env={"ONEDNN_MAX_CPU_ISA": "SSE41"})
            self.assertIn("sse41", " ".join(row(case, "conv2")["causes"]))
        self.assertIn("bench gate --net stack", self.call(FAULTY, "run", *STACK))
        self.assertTrue(row(self.case(FAULTY, "run", *STACK, env={"FAULT": "reference:conv2"}), "conv2")["suspect"])

    def test_a_library_replaced_in_place_reaches_only_the_head(self):
        found = {"LD_LIBRARY_PATH": str(self.folder / "lib")}
        self.build_delay_library(1, "lib")
        self.update(env=found)
        self.build_delay_library(6, "lib")
        case = self.gate(code=1, env=found)
        self.assertEqual((case["method"], case["differences"]), ("paired", ["changed files: libdelay.so"]))

    def test_a_reference_that_loads_todays_library_is_not_believed(self):
        found = {"OMP_TEST_PLUGIN": str(self.folder / "lib/libdelay.so")}
        self.build_delay_library(1, "lib")
        self.update(env=found)
        self.assertEqual(self.gate(env=found)["method"], "paired")
        self.build_delay_library(6, "lib")
        case = self.gate(code=1, env=found)
        self.assertEqual(case["method"], "stored")
        self.assertIn("not its own copy", case["warnings"][0])

    def test_an_altered_or_absent_build_is_never_run(self):
        self.update()
        [program] = self.folder.glob("baselines/store/builds/*/bench")
        program.write_text(f"#!/bin/sh\ntouch '{self.folder}/ran'\n")
        self.assertIn("does not match its hash", self.gate()["warnings"][0])
        self.assertFalse((self.folder / "ran").exists())
        shutil.rmtree(program.parent)
        self.assertEqual(self.gate()["method"], "stored")
        self.gate("--method", "paired", code=3)

    def test_a_changed_model_is_a_cause_and_the_reference_keeps_the_old_one(self):
        text = (FIXTURES / "blocks-symbol.json").read_text()
        model = ["--model", self.write("m.json", text), "--shape", "1x3x64x64"]
        self.call(BENCH, "baseline", "update", *model)
        self.write("m.json", text.replace('"8"', '"128"'))
        case = self.case(BENCH, "gate", *model, *WIDE, code=1)
        self.assertEqual(case["method"], "paired")
        self.assertIn("the model file changed", case["differences"][0])


class Workers(Scenario):
    def test_a_crash_fails_its_own_case_only(self):
        cases = self.cases(FAULTY, "ab", "--net", "stack,sparse_linear", "--head-env", "FAULT=crash:conv3", *WIDE, "--fail-on", "total", code=2)
        self.assertEqual([case["verdict"] for case in cases], ["error", "pass"])
        self.assertIn("the head was killed by signal 9", cases[0]["reason"])

    def test_a_hang_is_an_error(self):
        self.assertIn("gave no answer", hanging.communicate()[0])
        self.assertEqual(hanging.returncode, 2)

    def test_none_outlives_a_killed_bench(self):
        endless = ["--threshold", "0.001"]
        for words in ([*STACK, *endless], ["--base-cmd", "sleep 100 | cat", "--head-cmd", "sleep 100 | cat"]):
            process = self.start(FAULTY, "ab", *words)
            while len(children := descendants(process.pid)) < 2:
                time.sleep(0.01)
            process.kill()
            process.communicate()
            deadline = time.monotonic() + 10
            while any(map(is_running, children)) and time.monotonic() < deadline:
                time.sleep(0.05)
            self.assertEqual(list(filter(is_running, children)), [])

    def test_version_1_of_the_protocol_both_ways(self):
        ours, theirs = socket.socketpair()
        process = self.start("sh", "-c", 'exec "$0" worker 3<&0', BENCH, stdin=theirs)
        ours.sendall(b'{"format": "bench-worker", "version": 1, "case": {"net": "lenet", "batch": 2}}\n{"run": 3}\n')
        with ours, theirs, ours.makefile() as replies:
            greeting, times = (json.loads(replies.readline()) for _ in range(2))
        process.communicate()
        self.assertEqual([len(each) for each in times["stamps_ns"]], [len(greeting["case"]["rows"]) + 1] * 3)

        self.assertEqual(greeting["version"], 1)
        self.call(BENCH, "ab", "--net", "lenet", "--base-exe", self.old_worker(""), "--head-exe", "./old")

    def old_worker(self, fault):
        """Replays a recorded worker of version 1, which refuses any other."""
        old = self.write("old", f"""#!{sys.executable}
import json, socket
stream = socket.socket(fileno=3).makefile("rw", 1)
greeting, times = open({str(FIXTURES / "version1/worker.jsonl")!r})
assert json.loads(stream.readline())["version"] == 1
stream.write(greeting)
stream.flush()
for line in stream:
    stamps = json.loads(times)["stamps_ns"] * json.loads(line)["run"]
    {fault}
    print(json.dumps({{"stamps_ns": stamps}}), file=stream, flush=True)""")
        os.chmod(old, 0o755)
        return old

    def test_a_reply_that_cannot_be_true_fails_the_case(self):
        for fault, words in (("del stamps[1:]", "timed 1 iterations where"), ("stamps[0].reverse()", "run backwards")):
            self.assertIn(words, self.call(BENCH, "ab", "--net", "lenet", "--head-exe", self.old_worker(fault), code=2))

    def test_selftest_counts_its_trials(self):
        case = self.case(FAULTY, "selftest", *STACK, "--trials", 2, "--method", "paired", "--budget", 2)
        self.assertEqual([(each["planted"], each["trials"]) for each in case["trials"]], [("unchanged", 2), ("network", 2), ("layer", 2)])
