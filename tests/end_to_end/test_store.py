import json
import shutil
import time

from scenario import BENCH, FAULTY, STACK, WIDE, Scenario

UPDATE = [FAULTY, "baseline", "update", *STACK]


class Store(Scenario):
    def log(self):
        self.call(BENCH, "baseline", "log", *STACK, "--format", "json")
        return json.loads(self.out)[0]["log"]

    def assert_whole(self):
        self.call(BENCH, "baseline", "prune")
        self.assertEqual(list(self.folder.rglob(".partial-*")), [])
        self.assertEqual(self.case(FAULTY, "gate", *STACK, *WIDE)["method"], "paired")

    def test_a_slowdown_needs_a_reason_and_can_be_rolled_back(self):
        slow = {"FAULT": "slow:conv2"}
        self.call(*UPDATE)
        self.assertIn("--reason", self.call(*UPDATE, code=2, env=slow))
        self.assertIn("conv2", self.call(*UPDATE, "--reason", "exact rounding", env=slow))
        self.call(FAULTY, "gate", *STACK, *WIDE, "--method", "stored", env=slow)
        self.call(BENCH, "baseline", "rollback", *STACK)
        self.call(FAULTY, "gate", *STACK, *WIDE, "--method", "stored", code=1, env=slow)
        self.assertEqual([(each["action"], each.get("reason")) for each in self.log()], [("update", None), ("update", "exact rounding"), ("rollback", None)])

    def test_too_few_rounds_are_refused_with_advice(self):
        self.assertIn("raise --budget", self.call(*UPDATE, "--budget", 0.001, code=3))
        self.assertIn("No baselines", self.call(BENCH, "baseline", "list"))

    def test_a_kill_while_it_writes_leaves_it_whole(self):
        self.call(*UPDATE)
        builds = self.folder / "baselines/store/builds"
        for attempt, delay in enumerate((0, 0.01, 0.03, 0.06, 0.1, 0.2)):
            process = self.start(*UPDATE, "--reason", "r", "--budget", 3, env={"MALLOC_ARENA_MAX": str(attempt + 2)})
            before = set(builds.iterdir())
            while process.poll() is None and set(builds.iterdir()) == before:
                time.sleep(0.001)
            time.sleep(delay)
            process.kill()
            process.communicate()
            self.log()
        self.assert_whole()

    def test_a_full_disk_leaves_it_whole(self):
        self.call(*UPDATE)
        rebuilt = shutil.copy(FAULTY, self.folder)
        with open(rebuilt, "ab") as program:
            program.write(b"other bytes")
        self.assertIn("The baseline is unchanged", self.call("prlimit", "--fsize=100000", rebuilt, *UPDATE[1:], "--reason", "r", "--budget", 20, code=2))
        self.assertEqual(len(self.log()), 1)
        self.assert_whole()

    def test_two_updates_at_once_are_both_logged(self):
        processes = [self.start(*UPDATE, "--reason", reason) for reason in "ab"]
        for process in processes:
            output = process.communicate()
            self.assertEqual(process.returncode, 0, output)
        self.assertEqual(sorted(each["reason"] for each in self.log()), ["a", "b"])
        self.assert_whole()

    def test_drift_against_a_pin_outlasts_an_accepted_slowdown(self):
        self.call(*UPDATE)
        self.call(BENCH, "baseline", "pin", *STACK)
        self.call(FAULTY, "gate", *STACK, *WIDE, "--record")
        self.call(BENCH, "history", "--check")
        self.build_delay_library(4, "lib")
        slow = {"LD_LIBRARY_PATH": str(self.folder / "lib")}
        self.call(FAULTY, "gate", *STACK, *WIDE, "--record", env=slow, code=1)
        self.call(BENCH, "history", "--check", code=1)
        self.call(*UPDATE, "--reason", "intended", env=slow)
        self.call(FAULTY, "gate", *STACK, *WIDE, "--record", env=slow)
        case = self.case(BENCH, "history", "--check", "--html", "h.html", code=1)
        self.assertIn("measured directly", case["drift_basis"])
        self.assertIn("conv2", [each["name"] for each in case["drift"] if each["exceeds"]])
