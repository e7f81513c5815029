import re
import shutil
import unittest

from scenario import BUILD, ROOT, WIDE, Scenario, row


class Packages(Scenario):
    def test_the_examples_build_against_the_installed_package(self):
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        cache = (BUILD / "CMakeCache.txt").read_text()
        compiler = re.search("^CMAKE_CXX_COMPILER:.*=(.*)", cache, re.M)[1]
        self.call("cmake", "-S", ROOT / "docs/examples", "-B", "examples", "-G", "Ninja", f"-DCMAKE_CXX_COMPILER={compiler}",
                  f"-DCMAKE_PREFIX_PATH={self.folder}/prefix")
        self.call("cmake", "--build", "examples")
        self.assertEqual(sorted(path.name for path in self.folder.glob("prefix/include/bench/*")), ["harness.hpp", "profiler.hpp"])

        self.assertIn("Profile Statistics", self.call("examples/profile_own_code", env={"BENCH_PROFILER_AUTOSTART": "1", "BENCH_TRACE": "auto.json"}))
        self.call(compiler, "-std=c++17", "-Iprefix/include", ROOT / "docs/examples/profile_own_code.cpp", "-pthread", "-o", "bare",
                  *(next(self.folder.glob(f"prefix/**/libbench_{name}.a")) for name in ("profiler", "standalone")))
        for trace in ("profile.json", "auto.json"):
            case = self.case("prefix/bin/bench", "show", trace)
            self.assertEqual((case["iterations"], row(case, "sort", "ops")["calls"]), (5, 10))

        case = self.case("prefix/bin/bench", "run", "--name", "sorter", "--cmd", "examples/serve_own_code")
        self.assertEqual([each["name"] for each in case["layers"]][:2], ["sort", "fill"])

        mine = ["--net", "tiny", "--backend", "mine"]
        self.assertEqual(row(self.case("examples/own_kernel", "verify", *mine), "relu")["kernel"], "user:mine")
        self.assertIn("Activation/relu", self.call("examples/own_kernel", "ops", *mine, "--benchmark_list_tests"))
        self.assertIn("bypasses the kernels of 'mine'", self.call("examples/own_kernel", "run", *mine, "--fuse"))
        self.call("examples/own_kernel", "baseline", "update", *mine)
        self.assertEqual(self.case("examples/own_kernel", "gate", *mine, "--layer", "relu", *WIDE)["method"], "paired")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps") and "build-conda" not in (BUILD / "CMakeCache.txt").read_text(), "needs Debian's libraries")
    def test_the_debian_package_gates_on_its_own(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder / "packed")
        [package] = self.folder.glob("packed/*.deb")
        self.assertRegex(package.name, r"-(debian|ubuntu)\d")
        self.assertIn("libdnnl", self.call("dpkg-deb", "--field", package, "Depends"))
        self.call("dpkg-deb", "--extract", package, "root")
        bench = self.folder / "root/usr/bin/bench"
        self.call(bench, "baseline", "update", "--net", "lenet")
        self.call(bench, "gate", "--net", "lenet", *WIDE)

        manual = (self.folder / "root/usr/share/man/man1/bench.1").read_text()
        for words in re.findall(r"^  (\w+) ?(\w*)", self.call(bench, "--help"), re.M):
            self.assertIn(words[1] or words[0], manual)
        for typed, expected in (("baseline pr", "prune"), ("gate --jun", "--junit"), ("run --net mob", "mobilenet_v2"), ("run --by l", "layer")):
            script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _bench; echo "${COMPREPLY[@]}"'
            self.assertEqual(self.call("bash", "-c", script, "root/usr/share/bash-completion/completions/bench", bench, *typed.split()).strip(), expected)

    def test_the_version_comes_from_the_tag(self):
        def version():
            self.call("cmake", f"-DSOURCE={self.folder}", f"-DOUTPUT={self.folder}/.git/out", "-P", ROOT / "ci/packaging/source_origin.cmake")
            return (self.folder / ".git/out").read_text().rsplit('"', 2)[1]

        self.assertRegex(self.commit_all()[:4] + " " + version(), r"^(\w+) 0\.1\.0\+g\1")
        self.call("git", "tag", "v2.3.4")
        self.assertEqual(version(), "2.3.4")
        self.commit_all()
        self.assertRegex(version(), r"^2\.3\.4\+1\.g\w+$")

    def test_an_old_onednn_is_refused_at_once_and_set_up_turns_to_conda(self):
        self.write("old/dnnl-config.cmake", "")
        self.write("old/dnnl-config-version.cmake", "set(PACKAGE_VERSION 2.5.3)")
        self.assertIn("bench needs oneDNN 2.6 or later", self.call("cmake", "-S", ROOT, "-B", "tree", f"-Ddnnl_DIR={self.folder}/old", code=1))
        if not shutil.which("dpkg"):
            return
        (self.folder / "ci").mkdir()
        for name in ("setup", "environment.yml"):
            shutil.copy(ROOT / "ci" / name, self.folder / "ci")
        self.write("bin/apt-cache", "#!/bin/sh\necho '  Candidate: 2.5.3-1'").chmod(0o755)
        self.write("bin/micromamba", "#!/bin/sh\nmkdir build-conda").chmod(0o755)
        output = self.call("bash", "-c", 'source ci/setup build && echo "$CMAKE_PREFIX_PATH"', env={"PATH": f"{self.folder}/bin:/usr/bin:/bin"})
        self.assertTrue(output.endswith("/build-conda\n"), output)

    def test_the_check_of_the_c_library_can_fail(self):
        self.call("cc", self.write("a.c", "int main() {}"), "-o", "bench")
        if "GLIBC_2.34" not in self.call("readelf", "--version-info", "bench"):
            self.skipTest("this compiler builds for an older C library")
        self.assertIn("needs glibc 2.34", self.call(ROOT / "ci/check-glibc", self.folder, code=1))

    def test_the_check_of_includes_can_fail(self):
        self.write("ops/a.cpp", '#include "networks/graph.hpp"\n')
        self.write("reports/b.cpp", "#include <Eigen/Core>\n")
        self.write("harness/engine/c.cpp", '#include "harness/gate/jobs.hpp"\n')
        self.write("harness/gate/fine.cpp", '#include "harness/engine/plan.hpp"\n')
        self.write("baselines/stray/d.cpp", "")
        output = self.call(ROOT / "ci/check-includes", self.folder, code=1)
        for culprit in ("ops/a.cpp", "reports/b.cpp", "harness/engine/c.cpp", "baselines/stray"):
            self.assertIn(culprit, output)
        self.assertNotIn("fine.cpp", output)
