"""The shared programs and commands whose right outcome is known."""

from scenario import Scenario, needs_runtimes, needs_shared


@needs_runtimes
@needs_shared
class Shared(Scenario):
    def test_each_gets_its_outcome(self):
        # The simulator tries these kinds far more often, in less time.
        slow = ("random_slow_path", "stall_in_every_fiftieth_call", "cost_that_grows")
        # Noise can hide this one's millisecond. test_services.py plants larger changes in a stream.
        self.run_shared_cases("programs.py", left_out=(*slow, "stream_has_a_first_item_and_a_pace"))
