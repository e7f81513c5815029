"""What reports say of an edited model, and what they advise."""

import json

from onnx_writer import floats, model, node
from scenario import BENCH, FAULTY, NEWEST, WIDE, Scenario, needs_runtimes


class Advice(Scenario):
    def swapped_activation(self, *flags):
        for name, activation in (("base", "Relu"), ("head", "Softplus")):
            nodes = [node("Conv", "x,w", "c", "conv"), node(activation, "c", "y", "act")]
            (self.folder / f"{name}.onnx").write_bytes(model(nodes, {"x": [1, 1, 64, 64]}, initializers=[floats("w", [16, 1, 1, 1], range(16))], opset=17))
        case = self.case(BENCH, "ab", "--model", "base.onnx", "--head", "--model head.onnx", *flags, *WIDE, code=1)
        self.assertIn("the model has 1 Softplus in place of 1 Relu", case["differences"])

    def test_a_swapped_activation_is_named_on_the_engine(self):
        self.swapped_activation("--fuse")

    @needs_runtimes
    def test_a_swapped_activation_is_named_on_onnx_runtime(self):
        self.swapped_activation("--backend", "onnxruntime", "--runtime", NEWEST)

    def test_a_failed_night_advises_a_waiver_that_works(self):
        suite = {"cases": [{"net": "stack"}]}
        self.write("suite.json", suite)
        self.call(FAULTY, "baseline", "update", "--suite", "suite.json")
        night = [FAULTY, "gate", "--suite", "suite.json", "--record", *WIDE]
        text = self.call(*night, "--out", "gate.json", env={"FAULT": "slow:conv2"}, code=1)
        waiver = json.loads((self.folder / "gate.json").read_text())["cases"][0]["waiver"]
        self.assertIn(waiver, text)
        self.assertNotIn("baseline update", text)
        self.assertEqual(json.loads(f"[{waiver}]")[-1]["layers"][0], "conv2")
        # With more room, so that noise cannot decide.
        waivers = [{**each, "max-ratio": 3 * each["max-ratio"], "max-total-ratio": 9, "reason": "exact"} for each in json.loads(f"[{waiver}]")]
        self.write("suite.json", {**suite, "waivers": waivers})
        self.assertIn("Waived: ", self.call(*night, env={"FAULT": "slow:conv2"}))

    def test_a_missing_baseline_gets_a_whole_command_until_a_night_records_one(self):
        self.assertRegex(self.call(BENCH, "gate", "--net", "lenet", "--store", "ours", code=3), "bench'? baseline update --net lenet --store ours\n")
        self.write("bench.json", {"cases": [{"net": "lenet"}]})
        self.assertNotIn("baseline update", self.call(BENCH, "nightly"))

    def test_an_empty_history_is_not_checked(self):
        self.call(BENCH, "history", "--html", "h.html")
        self.assertIn("<h1>Nothing was checked", (self.folder / "h.html").read_text())
