"""Variables with marked values go through every command and every writer, and no mark may come out."""

import json
import random
import re
import shlex
import shutil
import string
import sys

from ci_systems import Comments
from scenario import BENCH, BUILD, FIXTURES, ROOT, WIDE, Scenario

MARK = "mark0"
PYTHON = shlex.quote(sys.executable)
LIMITS = {"threshold": 60, "op-threshold": 150, "layer-threshold": 150, "budget": 20}
REPORTS = ["--out", "out/a.json", "--html", "out/a.html", "--markdown", "out/a.md"]
# It reads every variable that NAMES lists, and names a span after one.
PROGRAM = """
import bench_worker, os, sys, time
values = [os.environ[name] for name in open("NAMES").read().split()]
if os.environ.get("FAIL") == "1":
    raise OSError("denied for " + " ".join(values) + repr(values))
def step():
    if os.environ.get("FAIL") == "2":
        os.environ["MADE_HERE"] = "mark" + "0" * 9 + "x"
        raise OSError(repr([*values, os.environ["MADE_HERE"]]))
    with bench_worker.span("get " + values[0]):
        time.sleep(%s * float(os.environ.get("TIMES", 1)))
bench_worker.serve(lambda: step)
"""


def random_variables(seed):
    """Their names begin as those of known settings do, and their values need quoting in every format."""
    choose = random.Random(seed)

    def letters(alphabet, count):
        return "".join(choose.choices(alphabet, k=count))

    shapes = ["{}", "{}", "{}", "it's \"{}\" <&> \\ $x é", "https://chat.invalid/hooks/{}", "postgres://app:{}@db.invalid/app", "BEGIN\n{}\nEND\n"]
    prefixes = ["", "OMP_", "TORCH_HUB_", "ORT_", "MALLOC_", "GITHUB_", "CI_"]
    choose.shuffle(prefixes)
    return {prefix + letters(string.ascii_uppercase, 6): shape.format(MARK + letters(string.ascii_letters, 8)) for prefix, shape in zip(prefixes, shapes)}


class Project(Scenario):
    def setUp(self):
        super().setUp()
        self.said = ""
        self.variables = {}
        self.project = self.folder / "project"
        (self.project / "out").mkdir(parents=True)
        self.call("git", "init", "--bare", "origin.git")
        self.git("init", "-b", "main")
        self.git("remote", "add", "origin", self.folder / "origin.git")
        self.write("project/.gitignore", "/baselines\n/out\n/.env\n/p\n")

    def git(self, *words):
        return self.call("git", "-c", "user.name=test", "-c", "user.email=test@invalid", *words, cwd=self.project).strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "A change")
        return self.git("rev-parse", "HEAD")

    def bench(self, *words, env=None, **options):
        output = self.call(BENCH, *words, cwd=self.project, env={"PYTHONDONTWRITEBYTECODE": "1", **self.variables, **(env or {})}, **options)
        self.said += output
        self.assert_no_mark(self.project / "out", self.project / "bench-report")
        return " ".join(output.split())

    def night(self, *words, **options):
        return self.bench("nightly", "--data-branch", "data", *words, **options)

    def reported(self):
        return json.loads((self.project / "bench-report/gate.json").read_text())["cases"][0]

    def assert_no_mark(self, *folders):
        self.assertNotIn(MARK, self.said)
        for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
            self.assertFalse(re.findall(f".{{0,80}}{MARK}.{{0,20}}".encode(), path.read_bytes()) if MARK.encode() in path.read_bytes() else [], path)

    def assert_nothing_published(self):
        self.said += self.call("git", "-C", "origin.git", "log", "--patch", "--all")
        self.assert_no_mark(self.project / "baselines")


class EveryCommand(Project):
    def start_project(self, seed):
        self.variables = random_variables(seed)
        self.names, self.values = list(self.variables), list(self.variables.values())
        self.write("project/NAMES", " ".join(self.names))
        self.write("project/main.py", PROGRAM % 0.002)
        self.command = f"TYPED={MARK}typed {PYTHON} main.py {shlex.quote(self.values[1])} {shlex.quote(self.values[3])} https://me:{MARK}url@a.invalid"
        self.case_flags = ["--name", "mine", "--cmd", self.command]

    def test_runs_baselines_and_their_reports(self):
        self.start_project(1)
        self.commit()
        for case in (["--net", "lenet"], self.case_flags):
            for form in ("table", "json", "csv", "markdown"):
                self.bench("run", *case, "--iterations", 2, "--by", "layer", "--format", form, *REPORTS, "--trace", "out/trace.json")
        self.assertIn(self.names[1], self.said)
        self.bench("run", *self.case_flags, "--concurrency", "1,2", "--format", "json")
        for saved in ("out/a.json", "out/trace.json"):
            self.bench("show", saved, "--format", "json")
        self.bench("compare", "out/a.json", "out/trace.json", "--format", "json", code=3)
        self.assertIn("Record one", self.bench("gate", *self.case_flags, code=3))
        for case in (["--net", "lenet"], [*self.case_flags, "--build", f": {self.values[2]}"]):
            self.bench("baseline", "update", *case, "--budget", 20, "--reason", f"with {self.values[2]}")
        self.bench("baseline", "pin", *self.case_flags)

        self.write("project/main.py", PROGRAM % 0.016)
        self.bench("gate", *self.case_flags, *WIDE, "--record", *REPORTS, "--junit", "out/junit.xml", code=1)
        self.assertEqual(json.loads((self.project / "out/a.json").read_text())["cases"][0]["method"], "paired")
        self.bench("report", "out/a.json", "--html", "out/again.html", code=(0, 1))
        for failure in "12":
            self.assertIn("OSError", self.bench("gate", *self.case_flags, "--record", *REPORTS, "--junit", "out/junit.xml", env={"FAIL": failure}, code=2))
        for form in ("table", "json"):
            self.bench("history", "--html", "out/history.html", "--format", form)
            for command in ("list", "show", "log"):
                self.bench("baseline", command, "--format", form)
        self.bench("baseline", "restore", "--net", "lenet")
        self.bench("baseline", "prune")
        self.bench("list")
        for form in ("table", "json"):
            self.bench("verify", "--net", "lenet", "--format", form)
        self.bench("ops", "--net", "lenet", "--layer", "conv2", "--benchmark_format=json")
        self.bench("parse", "out/trace.json")
        self.assertIn("OSError", self.bench("selftest", *self.case_flags, env={"FAIL": "1"}, code=2))
        self.bench("run", "--model", self.values[4], code=2)
        self.bench("show", self.write("notes", self.values[0] * 9), code=2)
        self.assert_nothing_published()

    def test_a_printed_command_refers_to_its_variables_and_works(self):
        self.start_project(2)
        flags = ["--name", "mine", "--cmd", f"{PYTHON} main.py {shlex.quote(self.values[1])}", "--head-env", f"TOKEN={self.values[3]}"]
        self.bench("ab", *flags, "--head-env", "TIMES=8", "--head-env", f"TYPED={MARK}typed", *WIDE, *REPORTS, code=1)
        line = json.loads((self.project / "out/a.json").read_text())["cases"][0]["reproduce"]
        for name in (self.names[1], self.names[3], "TYPED"):
            self.assertIn(f'"${name}"', line)
        self.assertRegex(self.call("bash", "-c", line, cwd=self.project, env=self.variables, code=(1, 127)), r"^bash: .*TYPED: [^\n]*\n$")
        self.assertIn("FAIL", self.call("sh", "-c", line, cwd=self.project, env={**self.variables, "TYPED": "set again"}, code=1))

    def test_nights_shards_pull_requests_and_bisection(self):
        self.start_project(3)
        self.assertIn(self.names[1], self.bench("init", "--name", "mine", "--cmd", f"{PYTHON} main.py {shlex.quote(self.values[1])}"))
        self.assertNotIn(MARK, (self.project / "bench.json").read_text())
        self.write("project/bench.json", {"cases": [{"name": "mine", "cmd": f'{PYTHON} main.py "${self.names[1]}"', **LIMITS}]})
        good = self.commit()

        def setup(word):
            return ["--setup", f'echo https://me:{MARK}{word}@a.invalid "${self.names[6]}"; printf %s "${self.names[2]}" >/dev/stderr']

        self.assertIn("https://me:$A_INVALID_PASSWORD@a.invalid", self.night(*setup("first")))
        self.git("checkout", "-b", "slower")
        self.write("project/main.py", PROGRAM % 0.016)
        bad = self.commit()
        # All but the one that names a span are rotated.
        self.variables.update({name: self.variables[name].replace(MARK, MARK + "new") for name in self.names[1:]})
        self.night(*setup("second"), "--shard", "1/1", code=1)
        self.night("--merge", code=1)
        self.assertEqual(self.reported()["method"], "paired")
        self.assertIn("exited with code 3", self.night("--build", f"echo {self.values[0]}; exit 3", code=2))
        comments = Comments("token")
        self.addCleanup(comments.server_close)
        self.addCleanup(comments.shutdown)
        github = {"GITHUB_REF": "refs/pull/7/merge", "GITHUB_REPOSITORY": "team/models", "GITHUB_API_URL": comments.url, "no_proxy": "127.0.0.1"}
        self.bench("pull-request", "--target", "main", "--comment", env={**github, "BENCH_COMMENT_TOKEN": "token"}, code=1)
        self.said += comments.bodies[0]
        self.assertIn(f"{bad} is the first bad commit", self.bench("bisect", good, bad, *setup("third")))
        self.assert_nothing_published()

    def test_values_that_only_the_program_sets(self):
        self.write("project/.env", f"FROM_DOT_ENV='{MARK} dot env'")
        self.write("secrets", f"export SOURCED={MARK}sourced")
        self.write("project/start", '. ./.env; . ../secrets; echo "denied for $FROM_DOT_ENV $SOURCED" >&2; exit 1')
        self.assertIn("denied for $FROM_DOT_ENV $SOURCED", self.bench("run", "--name", "mine", "--cmd", "sh start", code=2))
        self.write("project/start", "set -x; API_KEY=$(echo mark)0traced; echo denied for $API_KEY >&2; exit 1")
        self.assertIn("denied for $API_KEY", self.bench("run", "--name", "mine", "--cmd", "sh start", code=2))
        self.write("project/main.py", 'import bench_worker, os\nos.environ["LOADED"] = "mark" + "0" * 9 + "x"\nraise OSError(os.environ["LOADED"])')
        self.assertIn("OSError: $LOADED", self.bench("run", "--name", "mine", "--cmd", f"{PYTHON} main.py", code=2))

    def test_variables_that_match_by_chance_change_no_name_and_no_command(self):
        self.variables = {"TASK": "inference", "PART": "encoder.attention", "KIND": "baseline", "MODE": "train"}
        self.write("project/main.py", "import bench_worker\ndef step():\n    with bench_worker.span('inference/encoder.attention'):\n        pass\n"
                   "bench_worker.serve(lambda: step)")
        case = ["--name", "mine", "--cmd", f"{PYTHON} main.py train"]
        self.assertIn("inference/encoder.attention", self.bench("run", *case, "--by", "layer"))
        self.assertIn("bench baseline update", self.bench("gate", *case, code=3))
        self.bench("init", *case)
        self.assertIn("main.py train", (self.project / "bench.json").read_text())

    def test_variables_that_a_programs_modules_name_are_settings(self):
        self.variables = {"MODEL_URI": MARK + "-model", "UNUSED_URI": MARK + "-unused"}
        self.write("project/package/settings.py", "import os\nmodel_uri = {name.lower(): value for name, value in os.environ.items()}['model_uri']")
        self.write("project/whole.py", "from package import settings")
        self.write("project/served.py", "import bench_worker\n__import__('package.settings')\nbench_worker.serve(lambda: lambda: None)")
        for script in ("whole.py", "served.py"):
            output = self.bench("run", "--name", "mine", "--cmd", f"{PYTHON} {script}", "--iterations", 1)
            self.assertIn("MODEL_URI=(hidden", output)
            self.assertNotIn("UNUSED_URI", output)

    def test_a_server_that_the_set_up_leaves_running_holds_nothing_up(self):
        self.write("project/bench.json", {"cases": [{"net": "lenet"}]})
        server = "(while [ ! -e stop ]; do sleep 0.1; done; echo late; touch alive) &"
        wait = "touch stop; for i in $(seq 100); do [ -e alive ] && exit; sleep 0.1; done; exit 1"
        self.assertIn("late", self.bench("nightly", "--build-only", "--setup", server, "--build", wait))

    def test_onnx_runtimes_telemetry_is_off_and_that_is_not_recorded(self):
        wrapper = self.write("wrapper", f'#!/bin/sh\n[ "$ORT_DISABLE_TELEMETRY" = 1 ] && exec "{BENCH}" "$@"')
        wrapper.chmod(0o755)
        self.bench("ab", "--net", "lenet", "--head-exe", wrapper, *WIDE, "--format", "json")
        self.bench("run", "--name", "mine", "--cmd", "env | grep -q '^ORT_DISABLE_TELEMETR[Y]=1'", "--iterations", 1, "--format", "json")
        self.assertNotIn("ORT_DISABLE_TELEMETRY", self.said)


class ChangedValues(Project):
    """The reference gets today's value, so the pair alone cannot show what it costs."""

    def start_project(self, command):
        # Less than the 1.5 times that any reference may take.
        self.write("project/small.model", "0.050")
        self.write("project/large.model", "0.070")
        self.write("project/bench.json", {"cases": [{"name": "mine", "cmd": command, **LIMITS, "threshold": 18, "budget": 10}]})
        self.commit()

    def check_model_counts_and_token_does_not(self, give):
        self.night(env=give("small.model", MARK + "first"))
        self.assertIn("JOB_PAT", self.night(env=give("small.model", MARK + "second")))
        self.assertEqual(self.reported()["method"], "paired")
        self.assertIn("MODEL_URI", self.night("--on-inconclusive", "fail", env=give("large.model", MARK + "third"), code=(1, 3)))
        self.assertEqual(self.reported()["method"], "stored")
        self.assert_nothing_published()

    def test_python(self):
        self.write("project/main.py", "import bench_worker, os, time\nos.environ['JOB_PAT']\npace = float(open(os.environ['MODEL_URI']).read())\n"
                   "bench_worker.serve(lambda: lambda: time.sleep(pace))")
        self.start_project(f"{PYTHON} main.py")
        self.check_model_counts_and_token_does_not(lambda model, token: {"MODEL_URI": model, "JOB_PAT": token})

        # The recorded times say nothing on another kind of machine, but the files that the reference reads do.
        [baseline] = self.project.glob("baselines/store/cases/*/*.json")
        stored = json.loads(baseline.read_text())
        stored["case"]["environment"]["cpu"] = "another"
        baseline.unlink()
        baseline.with_name("another.json").write_text(json.dumps(stored))
        gate = ["gate", "--suite", "bench.json"]
        self.assertIn("only on the kind of machine", self.bench(*gate, env={"MODEL_URI": "small.model", "JOB_PAT": "another-one"}))
        self.assertIn("MODEL_URI", self.bench(*gate, env={"MODEL_URI": "large.model", "JOB_PAT": "another-one"}, code=3))

    def test_a_command_that_is_timed_whole(self):
        self.write("project/start", ': "$JOB_PAT"; read -r pace <"$MODEL_URI"; sleep "$pace"')
        self.start_project("sh start")
        self.check_model_counts_and_token_does_not(lambda model, token: {"MODEL_URI": model, "JOB_PAT": token})

    def test_a_native_program_whose_script_loads_its_values(self):
        source = self.write("p.cpp", """
            #include <bench/profiler.hpp>
            #include <unistd.h>
            #include <fstream>
            int main(int, char** arguments) {
              double pace = 0;
              std::ifstream(std::getenv("MODEL_URI")) >> pace;
              if (arguments[2] != std::string(std::getenv("JOB_PAT")) + "-login") return 1;
              return bench::profiler::serve([&] { usleep(static_cast<unsigned>(pace * 1e6)); });
            }""")
        self.call("c++", f"-I{ROOT}/harness/api/include", source, BUILD / "libbench_profiler.a", BUILD / "libbench_standalone.a", "-pthread", "-o", "project/p")
        self.write("project/start", 'set -a; . ../values; exec ./p --login "$JOB_PAT-login"')
        self.start_project("sh start")

        def give(model, token):
            self.write("values", f"MODEL_URI={model}\nJOB_PAT={token}")

        self.check_model_counts_and_token_does_not(give)


class EarlierReleases(Project):
    """The fixtures hold marked values wherever the last release without a mask put them."""

    def setUp(self):
        super().setUp()
        self.store = self.project / "baselines/store"
        shutil.copytree(FIXTURES / "unmasked/store", self.store)
        self.write("project/main.py", "import bench_worker, time\nbench_worker.serve(lambda: lambda: time.sleep(0.002))")
        self.write("project/bench.json", {"cases": [{"name": "other", "cmd": f"{PYTHON} main.py", **LIMITS}]})
        self.commit()

    def test_their_files_open_and_show_no_secret(self):
        for name in ("result.json", "trace.json"):
            self.assertIn("DB_PWD", self.bench("show", FIXTURES / "unmasked" / name, *REPORTS))
        for name in ("regression.json", "error.json"):
            self.bench("report", FIXTURES / "unmasked" / name, *REPORTS, "--junit", "out/junit.xml", code=(0, 1, 2))
        for form in ("table", "json"):
            self.bench("history", "--html", "out/history.html", "--format", form)
            self.assertIn("DB_PWD", self.bench("baseline", "show", "--format", form))
        self.assertTrue(any(MARK in path.read_text() for path in self.store.rglob("*.json")), "reading must change nothing")

    def test_the_next_write_cleans_the_store_and_says_so_once(self):
        for command in (["baseline", "pin", "--name", "mine"], ["gate", "--name", "mine", "--cmd", "true", "--method", "stored", "--record"]):
            shutil.copytree(FIXTURES / "unmasked/store", self.store, dirs_exist_ok=True)
            self.assertRegex(self.bench(*command, code=(0, 3)), "left the values of [^.]*DB_PWD[^.]*TORCH_HUB_LOGIN")
            self.assert_no_mark(self.store)
            self.assertNotIn("earlier release of bench left", self.bench(*command, code=(0, 3)))
        self.assertIn("mine: Back to", self.bench("baseline", "rollback", "--name", "mine"))
        self.assert_no_mark(self.store)

    def test_a_sharded_night_cleans_the_branch_and_the_changelogs_commands_its_history(self):
        self.write("project/baselines/store/.gitignore", "/builds/\n/.lock\n")
        for words in (["init", "-b", "data"], ["add", "."], ["commit", "-m", "Old"], ["push", self.folder / "origin.git", "data"]):
            self.git("-C", self.store, *words)
        shutil.rmtree(self.store)
        self.night("--shard", "1/1")
        self.assertIn("DB_PWD", self.night("--merge"))
        self.assertIn("Rotate", (self.project / "bench-report/summary.md").read_text())
        self.assertIn(MARK, self.call("git", "-C", "origin.git", "log", "--patch", "data"))

        commands = (ROOT / "CHANGELOG.md").read_text().split("```sh\n")[1].split("```")[0].replace("bench-data", "data")
        self.call("sh", "-ec", commands, cwd=self.project, env={f"GIT_{who}_{part}": "test" for who in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")})
        self.assertNotIn("Rotate", self.night())
        self.assertEqual(self.reported()["method"], "paired")
        self.assert_nothing_published()
