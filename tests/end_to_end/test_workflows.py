"""`bench init`, and the workflows that it writes, against a local bare remote."""

import hashlib
import io
import json
import math
import platform
import re
import runpy
import shutil
import subprocess
import tarfile
import tempfile
import unittest
import zipfile
from pathlib import Path

from ci_systems import Comments, GitHub, GitLab, read_yaml
from onnx_writer import floats, model, node
from scenario import BENCH, BUILD, FIXTURES, NEW_LLAMA, NEW_OPENVINO, NEWEST, OLDEST, ROOT, WIDE, Scenario, needs_runtimes, warnings

AUTHOR = ["-c", "user.name=test", "-c", "user.email=test@invalid"]


class Project(Scenario):
    def setUp(self):
        super().setUp()
        self.origin, self.project = self.folder / "team/models.git", self.folder / "project"
        self.call("git", "init", "--bare", "-b", "main", self.origin)
        self.call("git", "clone", self.origin.as_uri(), self.project)
        self.git("checkout", "-b", "main")

    def git(self, *words, cwd=None):
        self.call("git", *AUTHOR, "-c", "protocol.file.allow=always", *words, cwd=cwd or self.project)
        return self.out.strip()

    def push(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", "A change")
        self.git("push", "origin", "HEAD")
        return self.git("rev-parse", "HEAD")

    def save_model(self, name, window=1):
        weights = floats("w", [16, 16, window, window], [math.sin(at) / 20 for at in range(256 * window * window)])
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model([node("Conv", "x,w", "y", "conv", pads=[window // 2] * 4)], {"x": [1, 16, 96, 96]}, initializers=[weights], opset=17))

    def bench(self, *words, **options):
        return self.call(BENCH, *words, cwd=self.project, **options)

    def init(self, *words, **options):
        """With limits that noise cannot reach."""
        output = self.bench("init", *words, **options)
        suite = self.project / "bench.json"
        suite.write_text(re.sub(r'(threshold": )\d+', r"\g<1>150", suite.read_text()))
        return output

    def stored_files(self):
        return self.git("ls-tree", "-r", "--name-only", "bench-data", cwd=self.origin).split("\n")


class Init(Project):
    def test_it_writes_all_or_nothing_and_replaces_nothing_unasked(self):
        for name in ("a/m.onnx", "b/m.onnx", 'c/it"s @pin@.onnx'):
            self.save_model(name)
        self.write("project/bad.onnx", "version https://git-lfs.github.com/spec/v1")
        self.assertIn("bad: ", self.bench("init", "a/m.onnx", "bad.onnx", code=2))
        self.assertIn("name what to gate", self.bench("init", code=2))
        self.assertFalse((self.project / "bench.json").exists())

        self.write("project/.gitignore", "/b")
        suite = "ci/our suite.json"
        output = self.bench("init", "a/m.onnx", "b/m.onnx", 'c/it"s @pin@.onnx', "--batch", "1,2", "--fuse", "--suite", suite)
        self.assertRegex(output, r"the first nightly run will measure these cases for about \d+")
        self.assertIn("Git will not commit b/m.onnx", output)
        text = (self.project / suite).read_text()
        self.assertRegex(text, r'\n +"setup-threshold": \d+,\n +"memory-threshold"')
        self.assertIn('{"name": "a-m", "model": "../a/m.onnx", "batch": [1, 2], "fuse": true},', text)
        self.assertEqual(len(self.cases(BENCH, "run", "--suite", self.project / suite, "--iterations", 1)), 6)

        self.assertIn("--force", self.bench("init", "a/m.onnx", "b/m.onnx", "--fuse", "--suite", suite, code=2))
        own = self.write("project/.gitlab-ci.yml", "ours: {script: [make]}")
        source = ["--bench-source", "https://example.invalid/bench.git#" + "a" * 40]
        self.assertIn("under `include:`", " ".join(self.bench("init", "--suite", suite, "--ci", "gitlab", *source).split()))
        self.assertEqual(((self.project / suite).read_text(), own.read_text()), (text, "ours: {script: [make]}"))
        self.assertIn("suite='ci/our suite.json'", (self.project / ".bench/run").read_text())
        self.assertIn(".bench/run", self.bench("init", "--suite", suite, "--ci", "github", *source, code=2))
        self.bench("init", "--suite", suite, "--ci", "github", "--force", *source)

    def test_it_takes_models_with_a_command_and_adds_to_a_suite(self):
        for name in "abc":
            self.save_model(f"{name}.onnx")
        self.bench("init", "a.onnx", "--fuse", "--name", "nap", "--cmd", "sleep 0.01")
        suite = self.project / "bench.json"
        before = suite.read_text()
        self.assertIn('{"name": "a", "model": "a.onnx", "fuse": true},\n    {"name": "nap", "cmd": "sleep 0.01"},\n', before)
        self.bench("init", "b.onnx")
        self.assertEqual(suite.read_text(), before.replace('0.01"},\n', '0.01"},\n    {"name": "b", "model": "b.onnx"},\n'))
        suite.write_text('{"cases": [{"net": "lenet"} // ours ]\n], "waivers": []}')
        self.bench("init", "c.onnx", "--ci", "github", "--bench-source", "ssh://git@example.invalid:22/bench.git#" + "a" * 40)
        self.assertEqual(suite.read_text(), '{"cases": [{"net": "lenet"}, // ours ]\n    {"name": "c", "model": "c.onnx"}\n], "waivers": []}')
        self.assertIn("bench_source=https://example.invalid/bench.git\n", (self.project / ".bench/run").read_text())

    def test_it_says_what_would_break_the_push_or_the_first_night(self):
        def init(source, *flags):
            return " ".join(self.bench("init", "m.onnx", "--ci", "github", "--force", "--bench-source", source, *flags).split())
        pushed = self.push()
        self.save_model("m.onnx")
        self.assertNotRegex(init(f"{self.origin.as_uri()}#{pushed}", "--suite", "./bench.json"), "Push that commit|BENCH_SOURCE|LFS")
        self.assertEqual(read_yaml(self.project / ".github/workflows/bench-nightly.yml")["true"]["push"]["paths"], ["bench.json"])
        self.assertIn("Push that commit", init(f"{self.origin.as_uri()}#{'a' * 40}"))
        # The model's documentation string, which readers skip.
        with (self.project / "m.onnx").open("ab") as file:
            file.write(b"\x32\x80\x80\x80\x34" + bytes(104 << 20))
        self.assertRegex(init(f"{self.folder.as_uri()}/private#{pushed}"), "git lfs track m.onnx.*BENCH_SOURCE")
        self.write("project/.gitattributes", "*.onnx filter=lfs")
        self.assertNotIn("LFS", init(f"{self.origin.as_uri()}#{pushed}"))

    def test_a_program_without_overheads_gets_no_limits_that_it_cannot_meet(self):
        shutil.copy(FIXTURES / "version1/trace.json", self.project)
        self.bench("init", "--name", "traced", "--cmd", 'cp trace.json "$BENCH_TRACE"')
        self.assertIn('// "setup-threshold"', (self.project / "bench.json").read_text())

    def test_the_waiver_that_a_pull_request_is_given_also_covers_its_set_up(self):
        self.save_model("m.onnx")
        self.init("m.onnx")
        self.push()
        self.git("checkout", "-b", "change")
        self.save_model("m.onnx", 7)
        self.bench("pull-request", code=1)
        waivers = json.loads("[%s]" % json.loads((self.project / "bench-report/gate.json").read_text())["cases"][0]["waiver"])
        # With more room, so that noise cannot decide.
        for waiver in waivers:
            waiver.update({key: 3 * value for key, value in waiver.items() if key.endswith("ratio")}, reason="wider")
        suite = self.project / "bench.json"
        suite.write_text(suite.read_text().replace('"waivers": []', f'"waivers": {json.dumps(waivers)}'))
        self.assertIn("Waived: ", self.bench("pull-request"))

    def test_a_pull_request_may_retire_a_model_and_cannot_hide_behind_new_names(self):
        for name in "ab":
            self.save_model(f"{name}.onnx")
        self.init("a.onnx", "b.onnx")
        self.push()
        self.git("checkout", "-b", "change")
        suite = self.project / "bench.json"
        whole = suite.read_text()
        suite.write_text(re.sub(r".*b\.onnx.*\n", "", whole))
        self.git("rm", "b.onnx")
        self.assertIn("SKIPPED  b  This case and its files were removed", self.bench("pull-request"))

        self.save_model("c.onnx", 7)
        suite.write_text(whole.replace('"b', '"c'))
        self.git("mv", "bench.json", "moved.json")
        self.assertIn("has 'c' in place of this case", self.bench("pull-request", "--suite", "moved.json", "--on-new-suite", "warn", code=1))

    def test_a_pull_requests_base_may_not_read_the_heads_data(self):
        self.write("project/serve.py", "import bench_worker, sys\ncount = int(open(sys.argv[1]).read())\nbench_worker.serve(lambda: lambda: sum(range(count)))")
        data = self.write("project/count.txt", "10000")
        self.init("--name", "ours", "--cmd", f"/usr/bin/python3 serve.py '{data}'")
        self.push()
        data.write_text("100000")
        self.assertIn("by a relative path", self.bench("pull-request", code=2))

    def test_a_night_on_slurm_is_written_by_its_last_job_alone(self):
        # It runs each job at once, and notes whether the store was there after it.
        self.write("bin/sbatch", """#!/bin/bash
            script=$(cat) last=1
            for word; do [[ $word != --array=* ]] || last=${word##*-}; done
            for task in $(seq "$last"); do SLURM_ARRAY_TASK_ID=$task bash -c "$script" >&2; ls -d store >>../seen 2>&1; done
            echo "17;cluster" """).chmod(0o755)
        for name in "ab":
            self.save_model(f"{name}.onnx")
        self.init("a.onnx", "b.onnx", "--ci", "slurm", "--shards", 2)
        night = [self.project / ".bench/slurm-night", "--store", "store"]
        variables = {"PATH": f"{self.folder}/bin:{BUILD}:/usr/bin:/bin"}
        self.assertIn("BASELINE RECORDED  b", self.call(*night, env=variables))
        self.assertEqual([line == "store" for line in (self.folder / "seen").read_text().splitlines()], [False, False, False, True])
        self.save_model("b.onnx", 7)
        self.call(*night, env=variables, code=1)
        self.assertRegex(self.out, r"gate --name b --store .*project/store'?\n")


class Checkouts(Project):
    @unittest.skipUnless(shutil.which("git-lfs"), "needs git-lfs")
    def test_the_merge_base_gets_its_lfs_files_and_its_private_submodules(self):
        self.call("git", "init", "-b", "main", "project/private")
        private = self.project / "private"
        self.save_model("private/b.onnx")
        self.git("add", "--all", cwd=private)
        self.git("commit", "-m", "A model", cwd=private)
        self.write("project/.gitmodules", '[submodule "private"]\npath = private\nurl = /nowhere/private.git\n')
        self.git("lfs", "install", "--local")
        self.git("lfs", "track", "a.onnx")
        self.save_model("a.onnx")
        self.init("a.onnx", "private/b.onnx")
        self.push()
        self.git("checkout", "-b", "change")
        for name in ("a.onnx", "private/b.onnx"):
            self.save_model(name, 7)
        self.git("commit", "-am", "A slower model", cwd=private)
        self.push()
        # As on a runner, the old file is only on the server, and git does not know the filters.
        shutil.rmtree(self.project / ".git/lfs/objects")
        self.git("lfs", "uninstall", "--local")
        output = self.bench("pull-request", "--target", "origin/main", code=1, env={"GIT_CONFIG_NOSYSTEM": "1"})
        self.assertIn("2 of 2 cases regressed", output)


@needs_runtimes
class Workflows(Project):
    @classmethod
    def setUpClass(cls):
        cls.downloads = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.downloads)
        cls.archive = cls.downloads / "bench.tar.gz"
        subprocess.run([ROOT / "ci/archive", cls.archive, BUILD], check=True, capture_output=True)
        for version, prefix in (("1.24.2", NEWEST), ("1.16.0", OLDEST)):
            release = cls.downloads / f"v{version}/onnxruntime"
            (release / "lib").mkdir(parents=True)
            for file in (prefix / "lib").iterdir():
                (release / "lib" / file.name).symlink_to(file)
            name = f"onnxruntime-linux-{platform.machine().replace('x86_64', 'x64')}-{version}.tgz"
            subprocess.run(["tar", "czf", name, "onnxruntime"], cwd=release.parent, check=True)

    def setUp(self):
        super().setUp()
        self.comments = Comments("secret")
        self.addCleanup(self.comments.server_close)
        self.addCleanup(self.comments.shutdown)
        self.variables = {"BENCH_ONNXRUNTIME_RELEASES": self.downloads.as_uri(), "PATH": "/usr/bin:/bin"}

    def test_the_archive_runs_from_any_folder_on_its_own_libraries(self):
        self.call("tar", "xf", self.archive)
        bench = (self.folder / "bench").rename(self.folder / "some where") / "bin/bench"
        outside = re.findall(r"(\S+) => (?!.*some where)", self.call("ldd", bench))
        self.assertLessEqual(set(outside), {"libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0"})
        self.assertNotIn("(RPATH)", self.call("readelf", "--dynamic", bench))
        self.call(bench, "baseline", "update", "--net", "lenet")
        self.assertEqual(self.case(bench, "gate", "--net", "lenet", *WIDE)["method"], "paired")

    def test_a_private_release_is_fetched_through_the_api(self):
        self.comments.release = self.archive
        address = self.comments.url + "/team/bench/releases/download/v1/bench.tar.gz"
        self.save_model("m.onnx")
        self.init("m.onnx", "--ci", "github", "--bench-source", f"{address}#{hashlib.sha256(self.archive.read_bytes()).hexdigest()}")
        for token, code in (("wrong", 2), ("secret", 0)):
            variables = {"BENCH_SOURCE": address.replace("://", f"://x-access-token:{token}@"), "BENCH_CACHE": self.cache, "no_proxy": "127.0.0.1"}
            self.assertNotIn(token, self.call("bash", ".bench/run", "install", cwd=self.project, env=variables, code=code))

    def test_github(self):
        for name in "ab":
            self.save_model(f"models/{name}.onnx")
        self.init("models/a.onnx", "models/b.onnx", "--backend", "onnxruntime", "--runtime", NEWEST, "--ci", "github", "--shards", 2,
                  "--bench-source", "https://example.invalid/bench.tar.gz#" + hashlib.sha256(self.archive.read_bytes()).hexdigest())
        self.push()
        github = GitHub(self, self.origin, self.variables)
        github.secrets["BENCH_SOURCE"] = str(self.archive)
        nightly, pull = (self.project / f".github/workflows/bench-{name}.yml" for name in ("nightly", "pull-request"))
        self.assertEqual(github.run(nightly, "push", "refs/heads/main"), [0, 0, 0], github.log)
        self.assertEqual(github.log.count("installing bench"), 1)
        with tarfile.open(fileobj=io.BytesIO(github.artifacts["bench-shard-1"][Path("shard-1/changes.tar")])) as changes:
            self.assertEqual([each.name for each in changes if each.isfile() and re.search("libdnnl|libonnxruntime", each.name)], [])
        self.assertEqual(sum(name.startswith("cases/") for name in self.stored_files()), 2)
        self.assertEqual(github.run(nightly, "schedule", "refs/heads/main", BENCH_PAGES="true"), [0, 0, 0, 0], github.log)
        self.assertIn("Nothing is failing in 2 cases", github.site)
        self.assertNotIn("installing", github.log)
        self.assertEqual(sum(key.startswith("bench-builds-X64-") for key in github.caches), 1)
        cases = json.loads(github.artifacts["bench-report"][Path("gate.json")])["cases"]
        self.assertEqual([(each["method"], each["verdict"], warnings(each)) for each in cases], [("paired", "pass", [])] * 2)

        stored = self.stored_files()
        self.git("checkout", "-b", "change")
        self.save_model("models/b.onnx", 7)
        self.push()
        self.assertEqual(github.run(nightly, "push", "refs/heads/change"), [])
        self.assertEqual(github.run(nightly, "workflow_dispatch", "refs/heads/change"), [0, 1, 1], github.log)
        self.assertEqual(self.stored_files(), stored)

        def pull_request(context=()):
            self.git("push", "--force", "origin", "HEAD:refs/pull/7/merge")
            return github.run(pull, "pull_request", "refs/pull/7/merge", context, GITHUB_BASE_REF="main", GITHUB_REPOSITORY="team/models",
                              GITHUB_API_URL=self.comments.url)

        self.comments.bodies += ["A remark"] * 100
        self.assertEqual(pull_request(), [1], github.log)
        self.assertIn("REGRESSION", self.comments.bodies[100])
        self.assertNotIn("::error", github.log)
        queue = {"github.event.merge_group.base_sha": self.git("rev-parse", "main")}
        self.assertEqual(github.run(pull, "merge_group", "refs/heads/change", queue), [1], github.log)
        self.assertEqual(("FAIL  b" in github.log, "comment" in github.log), (True, False))
        fork = {"github.event.pull_request.head.repo.fork": True, "github.token": "read-only"}
        self.assertEqual(pull_request(fork), [1], github.log)
        self.assertRegex(github.log, r"\n::error file=bench.json,title=bench::.*REGRESSION%0A.*conv: .*waivers.*\n")
        for file in (nightly, pull):
            self.assertEqual([name for name, job in read_yaml(file)["jobs"].items() if not 30 <= job["timeout-minutes"] <= 360], [])
        # Each side gets the runtime that it pins.
        run = self.project / ".bench/run"
        run.write_text(run.read_text().replace("=1.24.2", "=1.16.0"))
        self.push()
        self.assertEqual(pull_request(), [1], github.log)
        self.assertIn("ONNX Runtime: 1.24.2 -> 1.16.0", github.log)
        self.write("project/bench.json", "{")
        self.push()
        self.assertEqual(pull_request(), [2], github.log)
        self.assertEqual((len(self.comments.bodies), "This job failed" in self.comments.bodies[100]), (101, True))

    def test_runtimes_without_an_archive_come_from_conda(self):
        self.write("bin/micromamba", f"""#!/bin/bash
            case $* in *libopenvino=2026.4*) from='{NEW_OPENVINO}' ;; *llama.cpp=9222*) from='{NEW_LLAMA}' ;; *=1.24.2=*) from='{NEWEST}' ;; esac
            mkdir "$5" && ln -s "$from"/* "$5" """).chmod(0o755)
        variables = {"PATH": f"{self.folder}/bin:/usr/bin:/bin", "BENCH_ONNXRUNTIME_RELEASES": self.folder.as_uri(), "BENCH_CACHE": self.cache + "/tools"}
        self.save_model("a.onnx")
        runpy.run_path(ROOT / "docs/examples/make_gguf.py")["write"](self.project / "b.gguf", 64, 1)
        here = {"BENCH_OPENVINO": str(NEW_OPENVINO), "BENCH_RUNTIME": str(NEWEST), "BENCH_LLAMA_CPP": str(NEW_LLAMA)}
        self.write("project/bench.json", {"cases": [{"model": "a.onnx", "backend": ["onnxruntime", "openvino"]}, {"model": "b.gguf", "prompt": 8}]})
        self.bench("init", "--ci", "github", "--bench-source", self.archive, env=here)
        self.push()
        self.git("checkout", "-b", "change")
        self.save_model("a.onnx", 7)
        runpy.run_path(ROOT / "docs/examples/make_gguf.py")["write"](self.project / "b.gguf", 256, 1)
        self.push()
        output = self.call("bash", ".bench/run", "pull-request", "--target", "origin/main", cwd=self.project, env=variables, code=1)
        self.assertIn("3 of 3 cases regressed", output)

    def test_an_upgrade_in_the_projects_own_requirements_is_gated(self):
        for version, seconds in (("1.0", 0.002), ("2.0", 0.02)):
            with zipfile.ZipFile(self.folder / f"tiny_lib-{version}-py3-none-any.whl", "w") as wheel:
                wheel.writestr("tiny.py", f"import time\ndef work(): time.sleep({seconds})")
                wheel.writestr(f"tiny_lib-{version}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: tiny-lib\nVersion: {version}\n")
                wheel.writestr(f"tiny_lib-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
                wheel.writestr(f"tiny_lib-{version}.dist-info/RECORD", "tiny.py,,\n")
        zipfile.ZipFile(self.folder / "tiny_lib-1.0-py3-none-any.whl").extractall(self.folder / "site-packages")
        self.write("project/serve.py", "import bench_worker, tiny\nbench_worker.serve(lambda: tiny.work)")
        self.write("project/requirements.txt", "-e .\nTiny_Lib==1.0\n")
        self.init("--name", "ours", "--cmd", "python3 serve.py", "--ci", "github", "--bench-source", self.archive,
                  env={"PYTHONPATH": str(self.folder / "site-packages"), "PATH": "/usr/bin:/bin"})
        self.assertNotIn("tiny", (self.project / ".bench/requirements.txt").read_text())
        self.push()
        self.write("project/requirements.txt", "-e .\nTiny_Lib==2.0\n")
        variables = {**self.variables, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": self.folder.as_uri(), "BENCH_CACHE": self.cache + "/tools"}
        self.call("bash", ".bench/run", "pull-request", "--target", "origin/main", cwd=self.project, env=variables, code=1)

    def test_gitlab_with_a_python_program_and_bench_from_a_git_address(self):
        self.write("source/ci/archive", f"#!/bin/sh\ncp '{self.archive}' \"$1\"").chmod(0o755)
        source = self.folder / "source"
        for words in (["init"], ["add", "--all"], ["commit", "-m", "A stand-in for bench's source"]):
            self.git(*words, cwd=source)
        pin = self.git("rev-parse", "HEAD", cwd=source)
        with zipfile.ZipFile(self.folder / "tiny_lib-1.5-py3-none-any.whl", "w") as wheel:
            # It works by the clock, since a host that turns 1.5 times slower between two nights ends the pairing.
            wheel.writestr("tiny.py", "import time\ndef work(ms):\n    end = time.monotonic() + ms / 1e3\n    while time.monotonic() < end:\n        pass")
            wheel.writestr("tiny_lib-1.5.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny-lib\nVersion: 1.5\n")
            wheel.writestr("tiny_lib-1.5.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr("tiny_lib-1.5.dist-info/RECORD", "tiny.py,,\n")
            wheel.extractall(self.folder / "site-packages")
        program = "import bench_worker, tiny\nbench_worker.serve(lambda: lambda: tiny.work({}))"
        self.write("project/serve.py", program.format(0.5))
        before = self.push()
        self.init("--name", "ours", "--cmd", "python3 serve.py", "--ci", "gitlab", "--bench-source", f"{source.as_uri()}#{pin}",
                  env={"PYTHONPATH": str(self.folder / "site-packages"), "PATH": "/usr/bin:/bin"})
        self.assertIn("tiny-lib==1.5", (self.project / ".bench/requirements.txt").read_text())
        suite = self.project / "bench.json"
        suite.write_text(suite.read_text().replace('// "build": "make models"', f'"build": "pwd >>\'{self.folder}/builds\'"'))
        base = self.push()

        file = self.project / ".bench/gitlab-ci.yml"
        jobs = read_yaml(file)
        self.assertEqual([name for name in jobs if "bench" not in name], [])
        self.assertEqual({job.get("stage") for job in jobs.values() if "merge_request_event" in str(job.get("rules"))}, {".post"})
        gitlab = GitLab(self, self.origin, {**self.variables, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": self.folder.as_uri(), "CI_PROJECT_PATH": "team/models",
                                            "CI_SERVER_URL": "http://127.0.0.1:1/gitlab", "GIT_CONFIG_GLOBAL": str(self.folder / "gitconfig")})
        self.write("gitconfig", f'[url "{self.folder}/"]\ninsteadOf = http://oauth2:push@127.0.0.1:1/gitlab/\n')
        night = {"CI_PIPELINE_SOURCE": "schedule", "CI_COMMIT_BRANCH": "main", "BENCH_PUSH_TOKEN": "push"}
        self.assertEqual(gitlab.run(file, "main", **night), {"bench-measure": [0], "bench-record": [0]}, gitlab.log)
        self.assertEqual(gitlab.run(file, "main", **night, BENCH_PAGES="true"), {"bench-measure": [0], "bench-record": [0], "bench-pages": [0]}, gitlab.log)
        self.assertIn("Nothing is failing in 1 case", gitlab.site)
        self.assertEqual(gitlab.run(file, "main", **night)["bench-record"], [0], gitlab.log)
        self.assertEqual((self.folder / "builds").read_text().count("/checkout-"), 1)
        self.assertEqual(json.loads((gitlab.artifacts / "gate.json").read_text())["cases"][0]["method"], "paired", gitlab.log)
        self.assertEqual(sum(name.startswith("history/") for name in self.stored_files()), 3)

        self.git("checkout", "-b", "change")
        self.write("project/serve.py", program.format(5))
        self.push()
        comment = {"CI_API_V4_URL": self.comments.url, "BENCH_COMMENT_TOKEN": "secret"}
        self.assertEqual(gitlab.run(file, "change", CI_PIPELINE_SOURCE="push", CI_COMMIT_BRANCH="change", CI_PROJECT_ID="5",
                                    CI_OPEN_MERGE_REQUESTS="other/fork!3,team/models!7", **comment), {"bench-branch": [1]}, gitlab.log)
        request = {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_MERGE_REQUEST_DIFF_BASE_SHA": before, "CI_MERGE_REQUEST_PROJECT_ID": "5",
                   "CI_MERGE_REQUEST_IID": "7", **comment}
        self.assertEqual(gitlab.run(file, "change", **request), {"bench-merge-request": [0]}, gitlab.log)
        self.assertRegex("|".join(self.comments.bodies), r"^<!-- bench \w+ -->\s+Not checked: the merge base has no[^|]*$")
        request.update(CI_MERGE_REQUEST_TARGET_BRANCH_SHA=base, BENCH_COMMENT_TOKEN="revoked")
        self.assertEqual(gitlab.run(file, "change", **request), {"bench-merge-request": [1]}, gitlab.log)
        self.assertIn("got no comment", gitlab.log)
