"""What `bench run` advises. tests/benchmarks/advice.py checks the milliseconds."""

from faulty_models import PAIRS
from scenario import BENCH, Scenario, needs_runtimes


@needs_runtimes
class Findings(Scenario):
    def kinds(self, *command):
        return [each["kind"] for each in self.case(*command)["findings"]]

    def test_each_fault_is_found_until_it_is_mended(self):
        for kind, make in PAIRS.items():
            with self.subTest(kind):
                faulty, mended = make(self.folder)
                self.assertIn(kind, self.kinds(*faulty))
                self.assertNotIn(kind, self.kinds(*mended))

    def test_a_healthy_network_gets_none(self):
        self.assertEqual(self.kinds(BENCH, "run", "--net", "resnet18", "--fuse", "--iterations", 5), [])

    def test_the_report_ends_with_them_and_a_saved_result_keeps_them(self):
        faulty, _ = PAIRS["conversions"](self.folder)
        self.call(*faulty, "--out", "saved.json")
        self.assertRegex(" ".join(self.out.split()), r"What could be faster.*About [\d.]+ ms: .*transposes and copies: (there, back|back, there)\. [^:]*$")
        product = next(each for each in self.case(BENCH, "show", "saved.json")["layers"] if each["name"] == "product")
        self.assertEqual(product["bound"], "compute")
        self.assertIn("transposes and copies", self.out)
