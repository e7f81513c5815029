#pragma once

#include <string>

namespace bench {

// A harness that sizes its loops to a time takes as long whatever the speed of the code. If a
// command printed the table of one, returns the end of a sentence that says so, with the remedy.
// So many programs of Google Benchmark were run by bench, and may print theirs.
std::string fault_of_sized_loops(const std::string& printed, size_t own_programs = 0);

}  // namespace bench
