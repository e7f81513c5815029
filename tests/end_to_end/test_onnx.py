import struct
import unittest

from onnx_writer import BOOL, FLOAT, FLOAT16, INT8, INT32, INT64, UINT8, Typed, external, floats, graph, integers, model, node, whole
from scenario import BENCH, HAS_SHARED, SHARED, Scenario, row

RELU = node("Relu", "x", "y")


class Models(Scenario):
    def save(self, content, name="model.onnx"):
        path = self.write(name, "")
        path.write_bytes(content)
        return path

    def check(self, nodes, data, expected, initializers=(), code=0):
        """`data` and each of `expected` are a shape and its values."""
        (self.folder / "test/test_data_set_0/output_1.pb").unlink(missing_ok=True)
        self.save(model(nodes, {"x": data[0]}, ",".join(["y", "z"][:len(expected)]), initializers), "test/model.onnx")
        self.save(floats("x", *data), "test/test_data_set_0/input_0.pb")
        for index, output in enumerate(expected):
            self.save(floats("", *output), f"test/test_data_set_0/output_{index}.pb")
        self.call(BENCH, "verify", "--onnx-test", "test", "--backend", "onednn,eigen", code=code)

    @unittest.skipUnless(HAS_SHARED, "no shared cases")
    def test_the_shared_corners_match_and_the_shared_models_run(self):
        for folder in (SHARED / "cases/models/corners").iterdir():
            self.call(BENCH, "verify", "--onnx-test", folder, "--backend", "onednn,eigen")
        for path in [*(SHARED / "cases/models/operators").iterdir(), *(SHARED / "cases/models/symbols").iterdir()]:
            self.call(BENCH, "verify", "--model", path, "--backend", "onednn,eigen", "--fuse")

    def test_a_relu_makes_zero_of_an_infinite_mask(self):
        self.check([RELU], ([2], [float("-inf"), 2]), [([2], [0, 2])])

    def test_wrong_numbers_exit_1(self):
        self.check([RELU], ([2], [-1, 2]), [([2], [0, 2.1])], code=1)

    def test_what_opsets_18_to_21_added(self):
        self.check([node("ReduceMean", "x,a", "y", keepdims=0)], ([2, 2], [1, 2, 3, 5]), [([2], [1.5, 4])], [integers("a", [-1])])
        self.check([node("ReduceMax", "x", "y", noop_with_empty_axes=1)], ([2], [1, 2]), [([2], [1, 2])])
        self.check([node("Split", "x", "y,z", num_outputs=2)], ([3], [1, 2, 3]), [([2], [1, 2]), ([1], [3])])
        self.check([node("Pad", "x,p,,a", "y", mode="wrap")], ([1, 3], [1, 2, 3]), [([1, 6], [2, 3, 1, 2, 3, 1])], [integers("p", [2, 1]), integers("a", [1])])
        self.check([node("AveragePool", "x", "y", kernel_shape=[2], dilations=[2])], ([1, 1, 4], [1, 2, 4, 8]), [([1, 1, 2], [2.5, 5])])
        self.check([node("Gelu", "x", "y"), node("Gelu", "x", "z", approximate="tanh")], ([1], [-3]), [([1], [-0.00404969]), ([1], [-0.00363739])])

    def test_symbols_are_set_shapes_are_folded_and_names_are_made_unique(self):
        nodes = [node("Shape", "x", "s", end=1), node("Concat", "s,rest", "t", axis=0), node("Reshape", "x,t", "r", "same"),
                 node("Relu", "r", "a", "same"), node("Tanh", "a", "y")]
        path = self.save(model(nodes, {"x": ["batch", 2, "width"]}, initializers=[integers("rest", [-1])]))
        self.assertIn("'width'", self.call(BENCH, "run", "--model", path, code=2))
        case = self.case(BENCH, "run", "--model", path, "--shape", "x=1x2x5", "--batch", 3, "--sort-by", "order")
        self.assertEqual([each["name"] for each in case["layers"]], ["same", "same_2", "y"])
        self.assertEqual(row(case, "y")["shapes"], "3x10")

    def test_a_batch_reaches_a_later_axis_and_a_reshape_that_spells_out_one(self):
        path = self.save(model([RELU], {"x": [8, "batch", 4]}))
        case = self.case(BENCH, "run", "--model", path, "--batch", 3)
        self.assertEqual((row(case, "y")["shapes"], case["config"]["batch"]), ("8x3x4", 3))
        path = self.save(model([RELU], {"x": ["B", "num_patches", "N"]}))
        self.assertEqual(row(self.case(BENCH, "run", "--model", path, "--shape", "2x5x6", "--batch", 3), "y")["shapes"], "3x5x6")
        for wanted in ([1, 8], [1, -1]):
            path = self.save(model([node("Reshape", "x,s", "y")], {"x": [1, 2, 4]}, initializers=[integers("s", wanted)]))
            self.assertEqual(row(self.case(BENCH, "run", "--model", path, "--batch", 3), "y")["shapes"], "3x2x4 -> 3x8")
        self.assertIn("fixed batch", self.call(BENCH, "run", "--model", self.save(model([RELU], {"x": [8, 4]})), "--batch", 1, code=2))

    def test_a_causal_mask_is_folded_and_its_infinities_are_no_error(self):
        nodes = [node("Trilu", "ones", "lower", upper=0), node("Equal", "lower,zero", "hidden"), node("Where", "hidden,low,zero", "mask"),
                 node("Add", "x,mask", "sum"), node("Softmax", "sum", "y")]
        constants = [floats("ones", [2, 2], [1] * 4), floats("zero", [], [0]), floats("low", [], [float("-inf")])]
        self.check(nodes, ([2, 2], [1, 2, 3, 3]), [([2, 2], [1, 0, 0.5, 0.5])], constants)
        self.assertIn("all 2 layers match", self.call(BENCH, "verify", "--model", "test/model.onnx"))

    def test_token_ids_are_looked_up_at_run_time_and_decide_a_shape_only_once_chosen(self):
        weights = [floats("table", [3, 2], range(6)), floats("w", [2, 2], range(4))]
        path = self.save(model([node("Gather", "table,ids", "e"), node("MatMul", "e,w", "y")], {"ids": ["batch", 5]}, initializers=weights))
        case = self.case(BENCH, "run", "--model", path, "--batch", 3)
        self.assertEqual({each["op"] for each in case["layers"]} - {"Reorder"}, {"Embedding", "FullyConnected"})
        path = self.save(model([node("Reshape", "x,ids", "y")], {"x": [1, 1], "ids": [2]}))
        self.assertIn("--input ids=NUMBER", self.call(BENCH, "run", "--model", path, code=2))
        self.call(BENCH, "run", "--model", path, "--input", "ids=1")
        self.assertIn("'ids'", self.call(BENCH, "run", "--model", path, "--input", "ids=1", "--input", "id=1", code=2))

    def test_only_the_branch_that_the_inputs_take_is_timed(self):
        choice = node("If", "flag", "y", then_branch=graph([node("Relu", "x", "yes")], {}, "yes"), else_branch=graph([node("Tanh", "x", "no")], {}, "no"))
        path = self.save(model([choice], {"x": [1, 4], "flag": Typed(BOOL, [])}))
        self.assertEqual([each["name"] for each in self.case(BENCH, "run", "--model", path)["layers"]], ["no"])
        self.assertIn("--input flag=NUMBER", self.err)
        self.assertEqual([each["name"] for each in self.case(BENCH, "run", "--model", path, "--input", "flag=true")["layers"]], ["yes"])
        path = self.save(model([node("Greater", "x,x", "flag"), choice], {"x": [1]}))
        self.assertIn("computed at run time", self.call(BENCH, "run", "--model", path, code=2))

    def test_a_loop_of_known_length_is_unrolled(self):
        body = graph([node("Add", "sum,sum", "twice")], {"trip": Typed(INT64, []), "goes": Typed(BOOL, []), "sum": [1]}, "goes,twice,sum")
        self.check([node("Loop", "trips,,x", "y,z", body=body)], ([1], [1]), [([1], [8]), ([3, 1], [1, 2, 4])], [integers("trips", [3])])

    def test_integers_that_a_float_cannot_hold_are_refused_or_pointed_out(self):
        for number, words, code in (((1 << 24) + 1, "beyond 16777216", 2), (1 << 24, "which the engine rounds", 0)):
            path = self.save(model([node("Add", "ids,n", "a"), node("Add", "a,n", "y")], {"ids": [2]}, initializers=[integers("n", [number])]))
            self.assertIn(words, self.call(BENCH, "run", "--model", path, code=code))

    def test_each_quantised_form_runs_in_int8_with_the_files_scales(self):
        """The padding stands for zero, not for the integer 0."""
        constants = [floats("s", [], [0.5]), whole("zero", UINT8, [], [3]), whole("w", INT8, [1, 1, 1, 2], [2, -3]), whole("none", INT8, [], [0]),
                     whole("b", INT32, [1], [4]), floats("quarter", [], [0.25])]
        quantize, pads = node("QuantizeLinear", "x,s,zero", "q"), [0, 1, 0, 0]
        forms = {
            "qdq": [quantize, node("DequantizeLinear", "q,s,zero", "d"), node("DequantizeLinear", "w,s", "k"), node("DequantizeLinear", "b,quarter", "c"),
                    node("Conv", "d,k,c", "y", "conv", pads=pads)],
            "qlinear": [quantize, node("QLinearConv", "q,s,zero,w,s,none,s,zero,b", "r", "conv", pads=pads), node("DequantizeLinear", "r,s,zero", "y")]}
        for form, nodes in forms.items():
            with self.subTest(form):
                self.check(nodes, ([1, 1, 1, 2], [-1.1, 0.1]), [([1, 1, 1, 2], [2.5, 0])], constants)
                self.assertRegex(row(self.case(BENCH, "run", "--model", "test/model.onnx"), "conv")["kernel"], "int8|s8|brg")
        dynamic = [node("DynamicQuantizeLinear", "x", "q,step,point"), node("ConvInteger", "q,w,point", "r", "conv", pads=pads),
                   node("Cast", "r", "f", to=FLOAT), node("Mul", "f,step", "y")]
        self.check(dynamic, ([1, 1, 1, 2], [-1, 4]), [([1, 1, 1, 2], [3, -14])], constants)
        self.assertIn("no int8 kernels", self.call(BENCH, "run", "--model", "test/model.onnx", "--backend", "eigen"))

    def test_what_onednns_avx2_kernels_get_wrong_is_kept_from_them(self):
        constants = [floats("s", [], [0.01]), whole("zero", INT8, [], [-128]), whole("w", INT8, [24, 1, 5, 5], [at % 7 - 3 for at in range(600)])]
        depthwise = [node("QuantizeLinear", "x,s,zero", "q"), node("DequantizeLinear", "q,s,zero", "d"), node("DequantizeLinear", "w,s", "k"),
                     node("Conv", "d,k", "y", group=24, pads=[2] * 4)]
        compared = [node("Conv", "x,w", "c"), node("Tanh", "c", "t"), node("Greater", "c,t", "y")]
        for nodes, weights in ((depthwise, constants), (compared, [floats("w", [12, 24, 1, 1], range(288))])):
            path = self.save(model(nodes, {"x": [1, 24, 14, 14]}, initializers=weights))
            self.call(BENCH, "verify", "--model", path, env={"ONEDNN_MAX_CPU_ISA": "AVX2"})

    def test_float16_runs_in_f32_with_a_note(self):
        self.check([node("Cast", "h", "w", to=FLOAT), node("Mul", "x,w", "y")], ([3], [1, 1, 1 << 24]), [([3], [1, -2.5, 1])],
                   [whole("h", FLOAT16, [3], [0x3c00, 0xc100, 1])])
        self.assertIn("computes them in f32", self.call(BENCH, "run", "--model", "test/model.onnx"))

    def test_training_reaches_a_transposed_weight_through_a_spatial_mean(self):
        nodes = [node("Conv", "x,k", "c"), node("ReduceMean", "c,axes", "m", keepdims=0), node("MatMul", "m,w", "y")]
        weights = [floats("k", [2, 1, 1, 1], [1, 2]), integers("axes", [2, 3]), floats("w", [2, 3], range(6))]
        train = ["--model", self.save(model(nodes, {"x": [2, 1, 4, 4]}, initializers=weights)), "--train"]
        case = self.case(BENCH, "run", *train)
        self.assertEqual((row(case, "sgd_update", "ops")["calls_per_iteration"], case["parameters"]), (2, 8))
        self.call(BENCH, "verify", *train)
        weights = [floats("table", [3, 2], range(6)), floats("w", [2, 3], range(6))]
        self.save(model([node("Gather", "table,ids", "e"), node("MatMul", "e,w", "y")], {"ids": [4]}, initializers=weights))
        self.assertIn("leaves the table", self.call(BENCH, "verify", *train) + self.call(BENCH, "run", *train))

    def test_external_weights_are_read_seeded_when_missing_and_kept_inside_the_folder(self):
        product = [node("MatMul", "x,w", "y")]
        self.save(struct.pack("<2f", 3, 4), "test/data/w.bin")
        self.check(product, ([1, 2], [1, 10]), [([1, 1], [43])], [external("w", [2, 1], "data/w.bin")])
        (self.folder / "test/link").symlink_to(self.save(bytes(8), "outside.bin"))
        for location, words, code in (("gone", "seeded weights", 0), ("../outside.bin", "outside", 2), ("link", "outside", 2),
                                      (str(self.folder / "outside.bin"), "outside", 2)):
            path = self.save(model(product, {"x": [1, 2]}, initializers=[external("w", [2, 1], location)]), "test/model.onnx")
            self.assertIn(words, self.call(BENCH, "run", "--model", path, code=code))

    def test_a_bias_that_an_exporter_shared_is_cut_with_a_warning(self):
        weights = [floats("w", [1, 1, 1], [2]), floats("b", [2], [5, 7])]
        self.check([node("Conv", "x,w,b", "y")], ([1, 1, 1], [3]), [([1, 1, 1], [11])], weights)
        self.assertIn("export is faulty", self.call(BENCH, "run", "--model", "test/model.onnx"))

    def test_bad_files_name_the_cause(self):
        x = {"x": [1, 4]}
        for content, words in (
                (model([node("Det", "x", "a"), node("Det", "a", "b"), node("If", "b", "y", then_branch=graph([node("Unique", "x", "u")], {}, "u"))], x),
                 "Det (2), Unique (1)"),
                (model([node("Add", "x,z", "y", "sum")], {**x, "z": [3]}), "layer 'sum' (Add): the shapes 1x4 and 3"),
                (model([node("Add", "x,b", "y"), node("Relu", "y", "b")], x), "cycle"),
                (model([node("Relu", "nowhere", "y")], x), "dangling input"),
                (model([node("Expand", "x,s", "y")], x, initializers=[integers("s", [1 << 40, 4])]), "too large"),
                (model([RELU], x)[:-9], "truncated"), (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
                (b"PK\x03\x04archive/data.pkl", "PyTorch checkpoint"), (b"", "is empty")):
            self.assertIn(words, self.call(BENCH, "run", "--model", self.save(content), code=2))
