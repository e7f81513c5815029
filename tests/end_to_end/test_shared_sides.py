"""The shared programs on which a gate could disagree with running each side by hand."""

from scenario import Scenario, needs_runtimes, needs_shared


@needs_runtimes
@needs_shared
class Shared(Scenario):
    def test_each_gets_its_outcome(self):
        # The simulator tries these kinds far more often, in less time.
        slow = ("slower_once_a_cache_has_filled", "stall_in_a_step_of_thirty_milliseconds")
        # On a busy core this one is no slowdown, even by hand.
        self.run_shared_cases("sides.py", "(?!two_cores)", (*slow, "polling_beside_the_work"))
