"""The shared files that people paste, and the models with unusual parts."""

from scenario import Scenario, needs_runtimes, needs_shared


@needs_runtimes
@needs_shared
class Shared(Scenario):
    def test_each_is_read_rightly(self):
        self.run_shared_cases("inputs.py")
