"""Stand-ins for GitHub Actions, GitLab CI and their comment APIs. They run the shell steps of a workflow as it is
written, each job in a fresh clone, and model of the other steps what the services document."""

import fnmatch
import hashlib
import http.server
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from urllib.parse import parse_qs, urlparse


def read_yaml(path):
    script = "import json, sys, yaml; json.dump(yaml.safe_load(sys.stdin), sys.stdout)"
    python = next(each for each in (sys.executable, "/usr/bin/python3") if not subprocess.run([each, "-c", "import yaml"], capture_output=True).returncode)
    return json.loads(subprocess.check_output([python, "-c", script], input=path.read_bytes()))


class Comments(http.server.ThreadingHTTPServer):
    """The comments of pull request 7, as both services list, add and edit them, and the file of a private release."""

    def __init__(self, token):
        self.bodies = []
        bodies = self.bodies

        class Handler(http.server.BaseHTTPRequestHandler):
            def answer(self):
                url = urlparse(self.path)
                request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
                is_list = url.path in ("/repos/team/models/issues/7/comments", "/projects/5/merge_requests/7/notes")
                edit = re.fullmatch(r"(?:PATCH /repos/team/models/issues/comments|PUT /projects/5/merge_requests/7/notes)/(\d+)", f"{self.command} {url.path}")
                status, reply = 200, {}
                if self.headers["Authorization"] != f"Bearer {token}":
                    status = 403
                elif url.path == "/api/v3/repos/team/bench/releases/tags/v1":
                    reply = {"assets": [{"name": name, "url": f"{self.server.url}/assets/{name}"} for name in ("other", "bench.tar.gz")]}
                elif url.path == "/assets/bench.tar.gz" and self.headers["Accept"] == "application/octet-stream":
                    reply = self.server.release.read_bytes()
                elif is_list and self.command == "GET":
                    page, size = (int(parse_qs(url.query)[key][0]) for key in ("page", "per_page"))
                    reply = [{"id": at, "body": body} for at, body in enumerate(bodies)][(page - 1) * size:page * size]
                elif is_list and self.command == "POST":
                    bodies.append(request["body"])
                elif edit:
                    bodies[int(edit[1])] = request["body"]
                else:
                    status = 404
                self.send_response(status)
                self.end_headers()
                self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

            do_GET = do_POST = do_PUT = do_PATCH = answer

            def log_message(self, *_):
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Service:
    def __init__(self, scenario, origin, variables):
        self.scenario, self.origin, self.variables = scenario, origin, variables
        self.root = scenario.folder / "service"
        self.home, self.work = self.root / "runner", self.root / "runner/work"
        self.caches, self.secrets, self.runs, self.log = {}, {}, 0, ""

    def fresh_runner(self):
        shutil.rmtree(self.home, ignore_errors=True)
        self.work.mkdir(parents=True)

    def clone(self, ref, *flags):
        self.scenario.call("git", "clone", "--no-checkout", *flags, self.origin.as_uri(), self.work)
        self.scenario.call("git", "fetch", *flags, "origin", ref, cwd=self.work)
        self.scenario.call("git", "checkout", "--detach", "FETCH_HEAD", cwd=self.work)

    def shell(self, script, variables):
        process = self.scenario.start("bash", "-e", "-c", script, cwd=self.work,
                                      env={**self.variables, "HOME": str(self.home), "XDG_CACHE_HOME": "", "no_proxy": "127.0.0.1", **variables})
        self.log += "".join(process.communicate())
        return process.returncode

    def save_cache(self, key, path):
        if path.exists():
            self.caches[key] = shutil.copytree(path, self.root / f"cache-{self.runs}-{len(self.log)}-{len(self.caches)}-{path.name}", symlinks=True)

    def restore_cache(self, key, path):
        if key in self.caches:
            shutil.copytree(self.caches[key], path, symlinks=True, dirs_exist_ok=True)

    def digest(self, names):
        return hashlib.sha256(b"".join((self.work / name).read_bytes() for name in names if (self.work / name).exists())).hexdigest()


class GitHub(Service):
    def run(self, file, event, ref, context=(), **variables):
        """Returns the exit code of each job."""
        workflow = read_yaml(file)
        # YAML reads the key "on" as true.
        assert event in workflow["true"], f"{file.name} does not run on {event}"
        self.runs, self.log, self.artifacts = self.runs + 1, "", {}
        self.context = {"github.event_name": event, "github.ref": ref, "github.run_id": self.runs, "github.run_attempt": 1, "runner.arch": "X64",
                        "github.event.repository.default_branch": "main", "github.token": "secret", **dict(context)}
        variables.update(GITHUB_REF=ref, GITHUB_RUN_ID=str(self.runs), GITHUB_STEP_SUMMARY=str(self.root / "summary.md"))
        self.context.update({f"vars.{name}": text for name, text in variables.items()})
        self.context.update({f"secrets.{name}": text for name, text in self.secrets.items()})
        for name, text in workflow.get("env", {}).items():
            variables[name] = self.context[f"env.{name}"] = self.expand(text)
        codes = []
        for name, job in workflow["jobs"].items():
            shards = job.get("strategy", {}).get("matrix", {}).get("shard", [None]) if self.evaluate(job.get("if", "1")) else []
            self.context[f"needs.{name}.result"] = "success" if shards else "skipped"
            for shard in shards:
                self.context.update({"matrix.shard": shard, "strategy.job-total": len(shards)})
                codes.append(self.run_job(job, ref, variables))
        return codes

    def evaluate(self, expression):
        python = re.sub(r"('[^']*')|[a-z]+(\.[\w-]+)+", lambda found: found[1] or repr(self.context.get(found[0], "")), expression.strip("${} "))
        return eval(python.replace("&&", "and").replace("||", "or").replace("!cancelled()", "True").replace("failure()", "True"),
                    {"format": str.format, "hashFiles": lambda *names: self.digest(names)})

    def expand(self, text):
        return re.sub(r"\$\{\{(.*?)}}", lambda found: json.dumps(self.evaluate(found[1])).strip('"'), str(text))

    def run_job(self, job, ref, variables):
        self.fresh_runner()
        code = 0
        for step in job["steps"]:
            condition = step.get("if", "1")
            if ("cancelled" not in condition and bool(code) != ("failure()" in condition)) or not self.evaluate(condition):
                continue
            if "run" in step:
                own = {name: self.expand(text) for name, text in step.get("env", {}).items()}
                outputs = self.root / "outputs"
                outputs.write_text("")
                code = self.shell(step["run"], {**variables, **own, "GITHUB_OUTPUT": str(outputs)}) or code
                self.context.update(f"steps.{step.get('id')}.outputs.{line}".split("=", 1) for line in outputs.read_text().splitlines())
            else:
                self.use(step, ref, {name: self.expand(text) for name, text in step.get("with", {}).items()})
        return code

    def use(self, step, ref, inputs):
        action = step["uses"].removeprefix("actions/").split("@")[0]
        path = self.work / inputs.get("path", "").replace("~", str(self.home)).replace("*", str(os.geteuid()))
        if action == "checkout":
            self.clone(ref, *([] if inputs.get("fetch-depth") == "0" else ["--depth=1"]))
        elif action == "cache/restore":
            key = inputs["key"]
            self.context.update({f"steps.{step.get('id')}.outputs.cache-hit": json.dumps(key in self.caches),
                                 f"steps.{step.get('id')}.outputs.cache-primary-key": key})
            older = [each for each in self.caches if each.startswith(inputs["restore-keys"])]
            matched = self.context[f"steps.{step.get('id')}.outputs.cache-matched-key"] = key if key in self.caches or not older else older[-1]
            self.restore_cache(matched, path)
        elif action == "cache/save":
            self.save_cache(inputs["key"], path)
        elif action == "upload-artifact":
            # Links, permissions and hidden files are lost.
            self.artifacts[inputs["name"]] = {file.relative_to(path): file.read_bytes() for file in path.rglob("[!.]*") if file.is_file()}
        elif action == "upload-pages-artifact":
            self.artifacts["github-pages"] = (path / "index.html").read_text()
        elif action == "deploy-pages":
            self.site = self.artifacts["github-pages"]
        else:
            assert action == "download-artifact" and ("name" in inputs or inputs["merge-multiple"] == "True")
            for name in fnmatch.filter(self.artifacts, inputs.get("name") or inputs["pattern"]):
                for file, content in self.artifacts[name].items():
                    (path / file).parent.mkdir(parents=True, exist_ok=True)
                    (path / file).write_bytes(content)


class GitLab(Service):
    def run(self, file, ref, **variables):
        """Returns the exit code of each job, by its name."""
        jobs = read_yaml(file)
        self.runs, self.log = self.runs + 1, ""
        variables = {"CI_DEFAULT_BRANCH": "main", "CI_PIPELINE_ID": str(self.runs), "CI_PROJECT_DIR": str(self.work), **variables}
        self.artifacts = self.root / f"artifacts-{self.runs}"
        codes = {}
        for name in [name for name in jobs if not name.startswith(".")]:
            job = self.extended(jobs, name)
            if any(self.holds(rule["if"], variables) for rule in job["rules"]):
                total = job.get("parallel", 1)
                codes[name] = [self.run_job(job, ref, {**variables, "CI_NODE_INDEX": str(at + 1), "CI_NODE_TOTAL": str(total)}) for at in range(total)]
        return codes

    def extended(self, jobs, name):
        return {**(self.extended(jobs, jobs[name]["extends"]) if "extends" in jobs[name] else {}), **jobs[name]}

    @staticmethod
    def holds(rule, variables):
        return eval(re.sub(r"\$(\w+)", lambda found: repr(variables.get(found[1])), rule).replace("&&", "and").replace("||", "or"))

    def run_job(self, job, ref, variables):
        self.fresh_runner()
        self.clone(ref)
        caches = [(self.digest(each["key"]["files"]) if isinstance(each["key"], dict) else each["key"], each) for each in job.get("cache", [])]
        for key, cache in caches:
            self.restore_cache(key, self.work / cache["paths"][0])
        if job["needs"]:
            shutil.copytree(self.artifacts, self.work / "bench-report")
        own = {name: text.replace("$CI_PROJECT_DIR", str(self.work)) for name, text in job["variables"].items()}
        code = self.shell("\n".join(job.get("before_script", []) + job["script"]), {**variables, **own})
        for key, cache in caches:
            if cache.get("policy") != "pull":
                self.save_cache(key, self.work / cache["paths"][0])
        if job.get("pages") and not code:
            self.site = (self.work / "public/index.html").read_text()
        if (self.work / "bench-report").exists():
            shutil.copytree(self.work / "bench-report", self.artifacts, dirs_exist_ok=True)
        return code
