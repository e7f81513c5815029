#pragma once

#include <functional>

namespace bench {

// Runs both at once, and returns when both have ended. It throws what the first threw, or else the
// second. Only one thread may call it.
void run_together(const std::function<void()>& first, const std::function<void()>& second);

}  // namespace bench
