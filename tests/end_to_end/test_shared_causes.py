"""The shared cases in which a report could name a false cause, or measure something else than was asked."""

from scenario import Scenario, needs_runtimes, needs_shared


@needs_runtimes
@needs_shared
class Shared(Scenario):
    def test_each_gets_its_outcome(self):
        # The size of the first three effects depends on the CPU. Unit tests try the other two in far less time.
        left_out = ("attribute_of_a_node_changed", "openvino_runs_open_axes_as_they_are", "python_beside_numpy",
                    "stall_is_not_called_growth", "encoder_loses_its_fast_path")
        self.run_shared_cases("causes.py", "(?!two_cores)", left_out)
