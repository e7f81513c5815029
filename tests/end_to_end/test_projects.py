"""The shared repositories whose right outcome is known."""

import sys
import unittest

from scenario import BENCH, HAS_SHARED, NEWEST, SHARED, Scenario, needs_runtimes


@needs_runtimes
@unittest.skipUnless(HAS_SHARED, "no shared cases")
class Projects(Scenario):
    def test_each_gets_its_outcome(self):
        self.assertRegex(self.call(sys.executable, "-B", SHARED / "cases/projects.py", BENCH, env={"BENCH_RUNTIME": str(NEWEST)}), r"(\d+) of \1 right")
