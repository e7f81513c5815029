"""Follows each guide in docs/guides with an installed bench: saves its files, runs its commands, and expects its verdicts."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from scenario import BUILD, PYTHON, ROOT, RUNTIMES, WIDE, Scenario, needs_runtimes

BLOCK = re.compile(r"(?:Save this as `([^`]+)`[^`]*)?^```(\w+)\n(.*?)^```", re.M | re.S)
VERDICT = re.compile(r"^\S+: (?:PASS|REGRESSION)$|^(?:PASS|FAIL|BASELINE RECORDED)  \S+", re.M)
DIFFERENCE = re.compile(r"^  - (?:llama\.cpp|OpenVINO|flash_attention): .*", re.M)


def steps(text):
    """Yields (file, content, None) and (None, command, what the guide shows as its output)."""
    for file, language, body in BLOCK.findall(text):
        if file:
            yield file, body, None
            continue
        assert language in ("console", "jsonc"), f"a {language} block would not be run"
        for part in re.split(r"^\$ ", body, flags=re.M)[1:]:
            yield (None, *part.split("\n", 1))


@needs_runtimes
class Guides(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.prefix = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.prefix)
        subprocess.run(["cmake", "--install", BUILD, "--prefix", cls.prefix], check=True, capture_output=True)

    def follow(self, name):
        shutil.copytree(self.prefix / "share/doc/bench/docs/examples", self.folder / "examples")
        variables = {"PATH": f"{self.prefix}/bin:{PYTHON.parent}:{os.environ['PATH']}",
                     **{f"GIT_{role}_{part}": "test@invalid" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}}
        verdicts = 0
        for file, text, shown in steps((ROOT / "docs/guides" / name).read_text()):
            if file:
                self.write(file, text)
                continue
            if text.startswith("micromamba create"):
                prefix = Path(text.split()[3]).name
                self.assertEqual(shlex.split(text)[6], (RUNTIMES / prefix / "packages.txt").read_text().split()[0])
                (self.folder / prefix).symlink_to(RUNTIMES / prefix)
                continue
            # Which of two real versions is faster depends on the CPU, but not what differs.
            if text.startswith("bench ab") and "--runtime" in text:
                output = self.call("bash", "-c", f"{text} {shlex.join(WIDE)}", env=variables, code=(0, 1))
                for line in DIFFERENCE.findall(shown):
                    self.assertIn(line, output)
                    verdicts += 1
                continue
            # Only the limits are changed, so that noise cannot reach them.
            if re.search(r"\S (gate|ab|compare) ", text):
                text += " " + shlex.join(WIDE)
            if text.startswith("bench init"):
                text += r""" && sed -i -E 's/(threshold": )[0-9]+/\1100/' bench.json"""
            output = self.call("bash", "-c", text, env=variables, code=1 if re.search("REGRESSION|FAIL", shown) else 0)
            for line in VERDICT.findall(shown):
                self.assertIn(line, output)
                verdicts += 1
        self.assertGreater(verdicts, 0)

    def test_each_guide_is_followed(self):
        self.assertEqual({f"test_{path.stem.replace('-', '_')}" for path in (ROOT / "docs/guides").iterdir()} - set(dir(self)), set())

    def test_kernels(self):
        self.follow("kernels.md")

    def test_llama_cpp(self):
        self.follow("llama-cpp.md")

    def test_openvino(self):
        self.follow("openvino.md")

    def test_onnx(self):
        self.follow("onnx.md")

    def test_programs(self):
        self.follow("programs.md")

    def test_service(self):
        self.follow("service.md")

    def test_suites(self):
        self.follow("suites.md")

    def test_traces(self):
        self.follow("traces.md")

    def test_ci(self):
        self.follow("ci.md")
