"""The shared repositories whose right outcome is known."""

from scenario import Scenario, needs_runtimes, needs_shared


@needs_runtimes
@needs_shared
class Shared(Scenario):
    def test_each_gets_its_outcome(self):
        # Noise can leave this one without a verdict within its budget. The judge's tests cover its kind.
        self.run_shared_cases("projects.py", left_out=("offered_waiver_excuses_nothing_more",))
