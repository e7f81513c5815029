#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace bench {

struct BatchProblem {
  // As parse_problem() takes it.
  std::string descriptor;
  // What --mb sets, or 0.
  int64_t batch = 0;
  // "f32", "bf16" or "int8", if --cfg or --dt sets one for a problem that cannot state it.
  std::string precision{};

  auto operator<=>(const BatchProblem&) const = default;
};

struct BatchFile {
  // Each once, in the file's order.
  std::vector<BatchProblem> problems{};
  // By what bench cannot follow, such as "--dir=BWD_D": how many problems it leaves out.
  std::map<std::string, size_t> left_out{};
  // The names of the options that the problems run without, such as "--stag".
  std::set<std::string> ignored{};
};

// One of benchdnn's files of options and descriptors, with those that it includes.
BatchFile read_batch_file(const Path& path);

}  // namespace bench
