#include "harness/runtimes/google_benchmark/launch.hpp"

#include <fmt/ranges.h>

#include <regex>
#include <set>

namespace bench::gbench {
namespace {

// A flag comes before its variable. Renaming it needs no knowledge of how its value is quoted, and
// every version takes any value for --benchmark_color.
void disarm(const std::string& flags, Launch& launch) {
  std::string& command = launch.command.back();
  command = std::regex_replace(command, std::regex("--benchmark_(" + flags + R"()\b=?)"),
                               "--benchmark_color=x");
}

// The library takes an extended regular expression.
std::string filter_of(const std::vector<std::string>& names) {
  const std::regex special(R"([.[\\()*+?{|^$])");
  const std::regex number(R"( #\d+$)");
  std::set<std::string> escaped;
  for (const std::string& name : names) {
    for (const std::string& each : {name, std::regex_replace(name, number, "")})
      escaped.insert(std::regex_replace(each, special, R"(\$&)"));
  }
  return fmt::format("^({})$", fmt::join(escaped, "|"));
}

}  // namespace

void redirect_report(const Path& file, Launch& launch) {
  const std::string& command = launch.command.back();
  if (command.find("BENCH_TRACE") != std::string::npos ||
      !launch.variables.emplace("BENCHMARK_OUT", file).second)
    return;
  launch.variables.erase("BENCHMARK_OUT_FORMAT");
  if (command.find("--benchmark_out") != std::string::npos) disarm("out|out_format", launch);
}

void give_order(const BenchmarkOrder& order, Launch& launch) {
  Strings& variables = launch.variables;
  // Before 1.8 it must be a bare number, and later versions only warn of one.
  variables["BENCHMARK_MIN_TIME"] = fmt::format("{:.6f}", std::max(order.seconds, 1e-6));
  variables["BENCHMARK_REPETITIONS"] = std::to_string(order.repetitions);
  for (const char* name : {"BENCHMARK_ENABLE_RANDOM_INTERLEAVING",
                           "BENCHMARK_REPORT_AGGREGATES_ONLY", "BENCHMARK_DRY_RUN"})
    variables.erase(name);
  disarm("min_time|repetitions|enable_random_interleaving|report_aggregates_only|dry_run", launch);
  if (order.names.empty()) return;
  variables["BENCHMARK_FILTER"] = filter_of(order.names);
  disarm("filter", launch);
}

std::string numbered(const std::string& name, size_t count) {
  return count == 1 ? name : fmt::format("{} #{}", name, count);
}

}  // namespace bench::gbench
