"""The shared programs and commands whose right outcome is known."""

from scenario import Scenario, needs_runtimes, needs_shared


@needs_runtimes
@needs_shared
class Shared(Scenario):
    def test_each_gets_its_outcome(self):
        self.run_shared_cases("programs.py")
