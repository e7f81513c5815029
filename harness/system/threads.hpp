#pragma once

#include <functional>

namespace bench {

// Does the work for each number below `count`, all at once, and returns when all have ended. The
// caller's own thread takes 0. It throws what the lowest number threw.
void run_together(size_t count, const std::function<void(size_t at)>& work);

}  // namespace bench
