"""Writes pages from real runs, and has tests/browser/pages.js drive them in Chromium."""

from xml.etree import ElementTree

from scenario import BENCH, BUILD, FAULTY, ROOT, STACK, WIDE, Scenario


class Pages(Scenario):
    def test_in_chromium(self):
        self.call(FAULTY, "ab", *STACK, *WIDE, "--head-env", "FAULT=reference:conv2", "--html", "comparison.html", "--junit", "j.xml", code=1)
        tests = {test.get("name"): test for test in ElementTree.parse(self.folder / "j.xml").iter("testcase")}
        self.assertIn("reference kernel", tests["stack layer conv2"].find("failure").text)
        self.assertRegex(tests["stack"].find("failure").text, "(?s)set-up.*peak memory.*outputs +agree")
        self.call(BENCH, "ab", "--net", "lenet", "--batch", "1,2", *WIDE, "--html", "suite.html")
        self.call(BENCH, "run", "--net", "lenet", "--html", "folder/")
        self.call(BENCH, "run", "--net", "lenet", "--swap-weights", "--html", "run.html")
        self.call(BENCH, "run", "--net", "lenet", "--batch", "1,2,4", "--html", "sweep.html")
        name = '</script></title><img src="http://127.0.0.1:9/x" onerror="console.error(1)">{{name}}'
        self.call(BENCH, "report", self.write("t.json", [{"name": name, "ph": "X", "ts": 0, "dur": 5}]), "--html", "hostile.html")
        calls = [("conv2d", 0, 90), ("mkldnn_convolution", 2, 80), ("to", 100, 20), ("copy_", 101, 18)]
        nested = [{"name": "aten::" + name, "cat": "cpu_op", "ph": "X", "ts": start, "dur": length, "pid": 1, "tid": 1} for name, start, length in calls]
        self.call(BENCH, "report", self.write("nested.json", {"schemaVersion": 1, "traceEvents": nested}), "--html", "nested.html")
        self.call(BUILD / "tests/make_history", "store", 30, 4)
        self.commit_all()
        self.call("git", "remote", "add", "origin", "git@example.invalid:team/models.git")
        self.call(BENCH, "history", "--store", "store", "--html", "history.html")
        self.call("node", "--test", ROOT / "tests/browser/pages.js", env={"PAGES": str(self.folder)})
