#include <algorithm>

#include "base/mask.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/masking.hpp"
#include "harness/traces/dialects/samples.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench {

// Times are in seconds. With --ignore-failure a command that failed has times too, and one that a
// signal ended has no exit code.
Case read_hyperfine(const Json& document) {
  SampleTable table("hyperfine", {.has_independent_rows = true});
  for (const Json& result : document.at("results")) {
    const Row row{.name = result.at("command"), .op = result.at("command")};
    the_mask()->add_command(row.name);
    const Json codes = result.value("exit_codes", Json::array());
    if (std::ranges::any_of(codes, [](const Json& code) { return code != 0; })) {
      table.note_failure(row.name, "its exit code was not 0");
      continue;
    }
    for (const Json& seconds : result.at("times")) {
      if (!table.add(row, 1e9 * seconds.get<double>()))
        table.note_failure(row.name, "it has no time");
    }
  }
  Case commands = table.finish();
  mask_names(commands.info, *the_mask());
  return commands;
}

}  // namespace bench
