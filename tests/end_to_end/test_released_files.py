"""Files that the release of protocol version 2 wrote. They are never written again."""

import json

from scenario import BENCH, FIXTURES, Scenario

FOLDER = FIXTURES / "version2"


def stored(name):
    return json.loads((FOLDER / name).read_text())


class Released(Scenario):
    def test_a_comparison_keeps_its_verdict_and_rows(self):
        self.call(BENCH, "report", FOLDER / "comparison.json", "--out", "again.json", code=(0, 1))
        [again], [case] = json.loads((self.folder / "again.json").read_text())["cases"], stored("comparison.json")["cases"]
        for key in ("verdict", "total", "ops", "layers", "differences"):
            self.assertEqual(again[key], case[key], key)
        for key in ("memory", "cpu_time"):
            self.assertLessEqual(case[key].items(), again[key].items())

    def test_a_result_keeps_its_rows(self):
        again, [case] = self.case(BENCH, "show", FOLDER / "result.json"), stored("result.json")["cases"]
        self.assertEqual(again["config"], case["config"])
        for row in case["ops"] + case["layers"]:
            # These two come from the store that is at hand when a result is shown.
            row.pop("baseline_ratio", None)
            row.pop("suspect", None)
        for level in ("ops", "layers"):
            self.assertEqual([{key: new[key] for key in old} for new, old in zip(again[level], case[level], strict=True)], case[level])

    def test_a_baseline_keeps_its_log(self):
        self.write("baselines/store/cases/lenet/machine.json", stored("baseline.json"))
        self.call(BENCH, "baseline", "log", "--net", "lenet", "--format", "json")
        self.assertEqual(json.loads(self.out)[0]["log"], stored("baseline.json")["log"])
