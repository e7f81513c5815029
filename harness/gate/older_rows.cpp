#include "harness/gate/older_rows.hpp"

#include "harness/gate/gate.hpp"

namespace bench {

std::optional<TraceOptions> options_of_older_baseline(const Store& store, const std::string& name,
                                                      TraceOptions options) {
  for (const std::string& id : {name, device_id(name)}) {
    const std::vector<Baseline> baselines =
        name.empty() ? std::vector<Baseline>() : baselines_for(store, id, {});
    if (baselines.empty()) continue;
    options.row_scheme = numbers_among(baselines, {}).side.info.row_scheme;
    return options.row_scheme == RowScheme::detailed ? std::nullopt : std::optional(options);
  }
  return std::nullopt;
}

std::array<std::vector<Samples>, 2> load_alike(const std::array<Path, 2>& paths,
                                               std::array<TraceOptions, 2> options) {
  std::vector<Samples> base = load_sides({paths[0]}, options[0]);
  options[1].row_scheme = base[0].info.row_scheme;
  std::vector<Samples> head = load_sides({paths[1]}, options[1]);
  options[0].row_scheme = head[0].info.row_scheme;
  if (options[0].row_scheme < options[1].row_scheme && paths[0] != "-")
    base = load_sides({paths[0]}, options[0]);
  return {std::move(base), std::move(head)};
}

}  // namespace bench
