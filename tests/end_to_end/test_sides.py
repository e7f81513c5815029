"""Each side of a pull request, a night or a bisection runs its own code, and printed commands do what they say."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from scenario import BENCH, Scenario

LIMITS = {"threshold": 60, "op-threshold": 150, "layer-threshold": 150}
PULL_REQUEST = [BENCH, "pull-request", "--target", "main"]
# Its step is as long as the number that a command prints.
PROGRAM = """import bench_worker, subprocess, time
pace = float(subprocess.check_output(%r, shell=True))
bench_worker.serve(lambda: lambda: time.sleep(pace / 1e3))"""


class Sides(Scenario):
    def setUp(self):
        super().setUp()
        self.outside = Path(self.cache) / "bin"
        self.outside.mkdir()
        self.env = {"PATH": f"{self.outside}:{os.environ['PATH']}"}

    def project(self, command, name="p", **keys):
        self.write("p.py", PROGRAM % command)
        self.write(".gitignore", "baselines\nout\n")
        self.write("bench.json", {"defaults": LIMITS, "cases": [{"name": name, "cmd": f"'{sys.executable}' -S p.py"}], **keys})

    def set_pace(self, ms):
        self.write("tool", f"#!/bin/sh\necho {ms}\n").chmod(0o755)
        return self.commit_all()

    def slower_branch(self):
        self.set_pace(1)
        self.call("git", "checkout", "-b", "edit")
        self.set_pace(5)

    def reported(self):
        return json.loads((self.folder / "bench-report/gate.json").read_text())["cases"][0]

    def test_a_program_that_the_builds_install_on_the_path_is_refused(self):
        self.project("installed", build=f"sed s/sh$/dash/ tool >'{self.outside}/installed'; chmod +x '{self.outside}/installed'")
        self.slower_branch()
        self.assertIn("the other side's build has replaced", self.call(*PULL_REQUEST, env=self.env, code=2))

    def test_so_is_one_that_was_installed_before_bench_ran(self):
        self.project("installed")
        self.slower_branch()
        shutil.copy(self.folder / "tool", self.outside / "installed")
        self.assertIn("is a copy of the other side's", self.call(*PULL_REQUEST, env=self.env, code=2))

    def test_a_child_that_names_the_heads_file_is_refused(self):
        self.project(f"sh '{self.folder}/tool'")
        self.slower_branch()
        self.assertIn("which is the other side's", self.call(*PULL_REQUEST, code=2))

    def test_sides_that_use_nothing_of_their_own_are_refused(self):
        (self.outside / "p.py").write_text(PROGRAM % "echo 1")
        self.write("bench.json", {"cases": [{"name": "p", "cmd": f"'{sys.executable}' -S '{self.outside}/p.py'"}]})
        self.slower_branch()
        self.assertIn("the very same program", self.call(*PULL_REQUEST, code=2))

    def test_the_path_leads_each_side_to_its_own_program_in_the_printed_command_too(self):
        self.project("tool")
        self.slower_branch()
        path = {"PATH": f"{self.folder}:{BENCH.parent}:{os.environ['PATH']}"}
        self.call(*PULL_REQUEST, env=path, code=1)
        self.call("sh", "-c", self.reported()["reproduce"], env=path, code=1)

    def test_data_that_git_ignores_serves_both_sides(self):
        self.write("out/pace", "1")
        self.project('cat "$DATA/pace"')
        self.slower_branch()
        self.assertNotIn("Not checked", self.call(*PULL_REQUEST, env={"DATA": str(self.folder / "out")}))

    def test_a_night_follows_a_renamed_case_until_it_passes(self):
        self.project("./tool")
        self.set_pace(1)
        self.call(BENCH, "nightly")
        self.project("./tool", "other")
        for _ in range(2):
            self.set_pace(5)
            self.assertIn("took the place of 'p'", self.call(BENCH, "nightly", code=1))
        self.call("sh", "-c", self.reported()["reproduce"], code=1)
        self.set_pace(1)
        self.call(BENCH, "nightly")
        self.assertTrue((self.folder / "baselines/store/cases/other").exists())

    def test_the_commands_of_a_read_only_night_and_of_a_bisection_work(self):
        self.project("./tool")
        good = self.set_pace(1)
        self.call(BENCH, "nightly")
        self.set_pace(5)
        self.call(BENCH, "nightly", "--read-only", code=1)
        self.call("sh", "-c", self.reported()["reproduce"], code=1)
        self.commit_all()
        [command] = re.findall(r"^ +Reproduce: (.* ab --base.*)$", self.call(BENCH, "bisect", good, "main"), re.M)
        self.call("sh", "-c", command, cwd="/", code=1)
