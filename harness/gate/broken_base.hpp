#pragma once

#include "harness/gate/configurations.hpp"

namespace bench {

// For a pull request's case whose comparison ended in `error`. It passes, and says that nothing was
// compared, if the head runs and the base is broken by a fault of its own. Otherwise it is an
// error.
Outcome after_failed_comparison(const Job& job, const Configurations& sides,
                                const std::string& error);

}  // namespace bench
