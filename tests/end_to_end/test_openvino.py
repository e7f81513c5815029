"""Models on an old and a new OpenVINO."""

import struct

from onnx_writer import FLOAT, INT64, Typed, node
from scenario import BENCH, NEW_OPENVINO, NEWEST, OLD_OPENVINO, WIDE, blamed, needs_runtimes, row
from test_onnxruntime import Models, weights

OPENVINO = ["--model", "m.onnx", "--backend", "openvino"]
NEW = [*OPENVINO, "--runtime", NEW_OPENVINO]


def port(number, names=""):
    return f'<port id="{number}" precision="FP32" {names}><dim>64</dim><dim>64</dim></port>'


IR = f"""<net name="net" version="11"><layers>
<layer id="0" name="x" type="Parameter" version="opset1"><data shape="64,64" element_type="f32"/><output>{port(0, 'names="x"')}</output></layer>
<layer id="1" name="w" type="Const" version="opset1"><data shape="64,64" element_type="f32" offset="0" size="16384"/><output>{port(0)}</output></layer>
<layer id="2" name="product" type="MatMul" version="opset1"><data transpose_a="false" transpose_b="false"/>
  <input>{port(0)}{port(1)}</input><output>{port(2, 'names="y"')}</output></layer>
<layer id="3" name="result" type="Result" version="opset1"><input>{port(0)}</input></layer></layers><edges>
<edge from-layer="0" from-port="0" to-layer="2" to-port="0"/><edge from-layer="1" from-port="0" to-layer="2" to-port="1"/>
<edge from-layer="2" from-port="2" to-layer="3" to-port="0"/></edges></net>"""


class WithoutARuntime(Models):
    def test_the_error_says_how_to_get_one(self):
        self.save_convolutions()
        self.assertIn("micromamba create", self.call(BENCH, "run", *OPENVINO, "--runtime", "nowhere", code=2))


@needs_runtimes
class Versions(Models):
    def test_rows_have_the_models_own_names(self):
        self.save_convolutions()
        for runtime, version in ((OLD_OPENVINO, "2024.6"), (NEW_OPENVINO, "2026.4")):
            case = self.case(BENCH, "run", *OPENVINO, "--runtime", runtime)
            self.assertTrue(case["environment"]["libraries"]["OpenVINO"].startswith(version))
            self.assertEqual((row(case, "first")["members"], case["config"]["dtype"]), (["first", "relu"], "f32"))
            self.assertIn("1x32x56x56", row(case, "second")["shapes"])
            for key in ("setup_ns", "first_iteration_ns", "cpu_time_ns", "peak_memory_bytes"):
                self.assertGreater(case[key], 0)

    def test_the_reference_keeps_the_version_that_was_replaced(self):
        self.save_convolutions()
        (self.folder / "env").symlink_to(OLD_OPENVINO)
        self.call(BENCH, "baseline", "update", *OPENVINO, "--runtime", "env")
        (self.folder / "env").unlink()
        (self.folder / "env").symlink_to(NEW_OPENVINO)
        case = self.case(BENCH, "gate", *OPENVINO, "--runtime", "env", "--threshold", 400, "--fail-on", "total")
        self.assertEqual((case["method"], case["outputs"]["verdict"]), ("paired", "same"))
        self.assertRegex(" ".join(case["differences"]), r"OpenVINO: 2024\.6\S* -> 2026\.4")

    def test_the_layer_that_does_more_work_is_blamed(self):
        self.save_convolutions()
        self.call(BENCH, "baseline", "update", *NEW)
        self.save_convolutions(window=9)
        self.assertEqual(blamed(self.case(BENCH, "gate", *NEW, *WIDE, code=1)), ["second"])

    def test_its_own_format_is_kept_with_its_weights(self):
        self.write("m.xml", IR)
        (self.folder / "m.bin").write_bytes(struct.pack("<f", 0.5) * 4096)
        flags = ["--model", "m.xml", *NEW[2:]]
        self.assertIn("product", [each["name"] for each in self.case(BENCH, "run", *flags)["layers"]])
        self.call(BENCH, "baseline", "update", *flags)
        (self.folder / "m.bin").write_bytes(struct.pack("<f", 0.25) * 4096)
        case = self.case(BENCH, "gate", *flags, "--threshold", 400, "--fail-on", "total", "--on-different-outputs", "fail", code=1)
        self.assertEqual(case["outputs"]["verdict"], "different")

    def test_inputs_are_guessed_as_for_onnx_runtime(self):
        nodes = [node("Gather", "table,input_ids", "e", "embed"), node("Cast", "attention_mask", "y", to=FLOAT)]
        self.save(nodes, {name: Typed(INT64, ["batch", "sequence"]) for name in ("input_ids", "attention_mask")}, "e,y", [weights("table", 7, 4)])
        ours, theirs = self.case(BENCH, "run", *NEW), self.run_on(NEWEST)
        self.assertEqual(ours["warnings"], theirs["warnings"])
        self.assertEqual(ours["config"]["inputs_sha256"], theirs["config"]["inputs_sha256"])

    def test_a_wrong_property_is_named(self):
        self.save_convolutions()
        self.assertIn("NO_SUCH", self.call(BENCH, "run", *NEW, "--runtime-option", "NO_SUCH=1", code=2))

    def test_other_runtimes_are_compared_with_it_layer_by_layer(self):
        self.save_convolutions()
        for base in ("--backend onednn", f"--backend onnxruntime --runtime '{NEWEST}'"):
            case = self.case(BENCH, "ab", "--model", "m.onnx", "--base", base, "--head", f"--backend openvino --runtime '{NEW_OPENVINO}'", "--threshold", 900)
            for name in ("first", "second"):
                self.assertGreater(row(case, name)["ratio"], 0)
        self.assertEqual(case["outputs"]["verdict"], "same")
