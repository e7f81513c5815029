"""A sweep over the ways to run one network."""

import json

from faulty_models import weights
from onnx_writer import floats, model, node
from scenario import BENCH, NEW_OPENVINO, NEWEST, Scenario, needs_runtimes

RUNTIMES = {"BENCH_RUNTIME": str(NEWEST), "BENCH_OPENVINO": str(NEW_OPENVINO)}


class Ranking(Scenario):
    def save(self, name, detours=0, scale=0.05):
        """A detour costs time and changes nothing."""
        nodes = [node("MatMul", "x,w", "t0", "first")]
        for at in range(detours):
            nodes += [node("MatMul", f"t{at},w", f"p{at}"), node("Tanh", f"p{at}", f"q{at}"), node("Max", f"q{at},unit", f"one{at}"),
                      node("Mul", f"t{at},one{at}", f"t{at + 1}")]
        constants = [weights("w", 512, 512), weights("u", 512, 10, scale=scale), floats("unit", [], [1])]
        (self.folder / name).parent.mkdir(exist_ok=True)
        nodes.append(node("MatMul", f"t{detours},u", "y", "scores"))
        (self.folder / name).write_bytes(model(nodes, {"x": ["batch", 512]}, initializers=constants, opset=17))

    def sweep(self, *flags, **options):
        self.call(BENCH, "run", *flags, "--format", "json", **options)
        return json.loads(self.out)

    def test_a_sweep_skips_what_the_backend_lacks(self):
        self.assertEqual(len(self.sweep("--net", "lenet", "--backend", "eigen", "--dtype", "f32,int8", "--iterations", 2)["cases"]), 1)
        self.assertIn("skipped lenet,backend=eigen,dtype=int8", self.err)

    def test_the_fastest_with_the_right_outputs_wins(self):
        self.save("slow/m.onnx", 24)
        self.save("fair/m.onnx", 4)
        self.save("a,wrong.onnx", scale=-0.05)
        result = self.sweep("--model", "slow/m.onnx,fair/m.onnx,a,wrong.onnx", "--out", "saved.json")
        self.assertEqual([(each["id"], each["outputs"]["verdict"]) for each in result["ranking"]],
                         [("a,wrong", "different"), ("fair-m", "same"), ("slow-m", "same")])
        fair = result["ranking"][1]
        self.assertTrue(fair["low"] < fair["ratio"] < min(fair["high"], 0.5))
        self.assertEqual((fair["outputs"]["top_classes_alike"], result["ranking"][0]["outputs"]["top_classes_alike"]), (16, 0))
        shown = self.call(BENCH, "show", "saved.json")
        self.assertIn("The fastest with the right outputs is fair-m (on onednn),", " ".join(shown.split()))
        self.write("suite.json", {"cases": [json.loads(shown.splitlines()[-1])]})
        self.assertEqual(self.case(BENCH, "run", "--suite", "suite.json")["id"], "fair-m")
        self.call(BENCH, "report", "saved.json", "--html", "page.html")
        self.assertRegex((self.folder / "page.html").read_text(), r"(?s)<h1>The fastest with the right outputs is fair-m.*From slow-m to fair-m")

    @needs_runtimes
    def test_runtimes_and_batches_get_the_same_inputs(self):
        self.save("m.onnx")
        ranking = self.sweep("--model", "m.onnx", "--backend", "onednn,onnxruntime,openvino", "--batch", "1,64", env=RUNTIMES)["ranking"]
        self.assertEqual([(each["outputs"]["verdict"], each["outputs"]["top_classes_alike"]) for each in ranking], [("same", 16)] * 6)
        self.assertNotIn("batch", ranking[0]["id"])
        self.assertIn("batch=64", max(ranking, key=lambda each: each["samples_per_core_second"])["id"])

    def test_a_case_that_was_skipped_is_shown_with_its_reason(self):
        result = self.sweep("--net", "lenet", "--backend", "eigen", "--dtype", "f32,int8", "--html", "page.html")
        self.assertEqual([(each["id"], each["skipped"]) for each in result["absent"]], [("lenet,backend=eigen,dtype=int8", True)])
        self.assertIn("dtype=int8 was skipped: ", (self.folder / "page.html").read_text())

    def test_other_networks_are_not_ranked(self):
        self.assertNotIn("ranking", self.sweep("--net", "lenet,sparse_linear", "--iterations", 1))
