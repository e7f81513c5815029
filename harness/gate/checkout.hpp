#pragma once

#include "baselines/store/store.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/gate/todays_values.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// The checkout that would serve as the reference of this case's program as it is now. None outside
// a git repository. `warn` is told of what will keep it from serving.
std::optional<Checkout> checkout_for(const CaseSpec& spec,
                                     const std::function<void(const std::string&)>& warn);

// The baseline's command, in its checkout, with the settings that it had. The checkout is made and
// set up unless an earlier gate left it. Throws if that fails.
WorkerSpec checkout_worker(const Baseline& baseline, const Checkout& checkout,
                           const WorkerSpec& head, TodaysValues& values);

}  // namespace bench
