// Prints the rates of simulated gates as a Markdown table: simulate GATES [FIRST_SEED [ROW...]]
// $CORES gives the machine other than two.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "tests/support/simulator.hpp"

namespace {

using bench::test::Load;
using bench::test::SimulatedProgram;

struct Scenario {
  const char* name;
  SimulatedProgram head;
  SimulatedProgram base{.layers = 200};
};

const std::vector<Scenario> kScenarios = {
    {"unchanged", {.layers = 200}},
    {"3% slower", {.cpu_ms = 20.6, .layers = 200}},
    {"4.5% slower", {.cpu_ms = 20.9, .layers = 200}},
    {"30% in every 50th call", {.layers = 200, .rare_every = 50, .rare_ms = 300}},
    {"30% in one call of 50, at random",
     {.layers = 200, .rare_every = 50, .rare_ms = 300, .is_periodic = false}},
    {"a layer of 1% is 15% slower", {.layers = 200, .layer_factor = 1.15}},
    {"30% slower after 60 calls", {.late_after = 60, .late_factor = 1.3}, {}},
    {"spins 25% longer, until a deadline", {.deadline_ms = 25}, {}},
    {"a pool made serial", {}, {.parallel_share = 0.8}},
    {"a pool, unchanged", {.parallel_share = 0.8}, {.parallel_share = 0.8}}};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) return 2;
  const auto gates = static_cast<unsigned>(std::stoul(words[0]));
  const auto first_seed = static_cast<unsigned>(words.size() > 1 ? std::stoul(words[1]) : 0);
  const char* const given = std::getenv("CORES");
  const size_t cores = given != nullptr ? std::stoul(given) : 2;
  fmt::print(
      "| The head | Machine | Gates | Passed | Failed | No verdict, exit 0 | No verdict, exit 3 | "
      "Rounds | Seconds |\n");
  for (const auto& [name, head, base] : kScenarios) {
    if (words.size() > 2 && std::ranges::count(words, name) == 0) continue;
    for (const Load load : {Load::quiet, Load::loaded}) {
      const auto counts =
          bench::test::simulate_gates(base, head, {load, cores}, gates, {}, first_seed);
      fmt::print("| {} | {} | {} | {} | {} | {} | {} | {:.1f} | {:.0f} |\n", name,
                 load == Load::quiet ? "quiet" : "loaded", gates, counts.passed, counts.failed,
                 counts.tolerated, counts.withheld, counts.rounds / gates, counts.seconds / gates);
      std::fflush(stdout);
    }
  }
}
