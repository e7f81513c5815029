from scenario import FAULTY, STACK, WIDE, Scenario, row


class Causes(Scenario):
    def differing(self, *words, code=1):
        return self.case(FAULTY, "ab", *STACK, *WIDE, *words, code=code)

    def test_a_fall_to_a_reference_kernel(self):
        case = self.differing("--head-env", "FAULT=reference:conv2")
        self.assertIn("fell to a reference kernel", row(case, "conv2")["causes"][0])
        self.assertTrue(case["reproduce"].endswith("--layer conv2"))
        self.call("sh", "-c", f'bench() {{ "{FAULTY}" "$@"; }}; ' + case["reproduce"], env={"FAULT": "reference:conv2"}, code=1)

    def test_an_extra_reorder(self):
        added = row(self.differing("--head-env", "FAULT=plain:relu2", "--layer", "conv1", code=0), "relu2_reorder")
        self.assertEqual(added["verdict"], "added")
        self.assertIn("new reorder", added["causes"][0])

    def test_denormal_weights(self):
        # Some processors take denormals at full speed; the warnings must come all the same.
        case = self.differing("--head-env", "FAULT=denormal:conv2", "--budget", 0.001, "--on-different-outputs", "warn", code=3)
        self.assertIn("denormal numbers, first read by 'conv2'", " ".join(case["warnings"]))
        self.assertIn("outputs differ", " ".join(case["warnings"]))

    def test_a_delay_says_that_nothing_differs(self):
        self.assertIn("Nothing differs", self.call(FAULTY, "ab", *STACK, *WIDE, "--head-env", "FAULT=slow:conv3", "--verbose", code=1))

    def test_fused_layers_are_compared_as_a_group(self):
        self.assertEqual(row(self.differing("--head", "--fuse", "--layer", "fc", "--budget", 0.001, code=3), "conv2")["base_name"], "conv2 + relu2")
