#include <fmt/ranges.h>

#include "harness/cli/command.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/program.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

Table network_table(const Registry& registry) {
  Table table{{{"Network", ColumnKind::text},
               {"Layers"},
               {"Parameters"},
               {"GMAC"},
               {"", ColumnKind::text}}};
  for (const NetworkEntry& entry : registry.networks) {
    const Graph graph = entry.build({});
    table.rows.push_back(
        {{entry.name, std::to_string(graph.nodes.size()), std::to_string(graph.parameter_count()),
          fmt::format("{:.3f}", static_cast<double>(graph.multiply_adds()) / 1e9), entry.summary}});
  }
  return table;
}

Table backend_table(const Registry& registry) {
  Table table{{{"Backend", ColumnKind::text},
               {"Version", ColumnKind::text},
               {"ISA", ColumnKind::text},
               {"", ColumnKind::text}}};
  for (const BackendEntry& entry : registry.backends) {
    BackendInfo info;
    try {
      info = entry.make({})->info();
    } catch (const Unsupported&) {
      info = entry.make({this_machine().cores})
                 ->info();  // A TBB build of oneDNN takes no other count.
    }
    const auto& versions = info.library_versions;
    table.rows.push_back(
        {{entry.name, versions.empty() ? "" : versions.begin()->second, info.isa, entry.summary}});
  }
  return table;
}

std::string location_text(const Runtime& runtime, const std::string& given) {
  try {
    return fmt::format("{} runs a --model with {}", runtime.flag,
                       runtime.find_library(given, process_variables()).string());
  } catch (const Error& error) {
    return fmt::format("{} cannot run yet: {}", runtime.flag, error.what());
  }
}

Verdict list(const Invocation& call) {
  const Machine& machine = this_machine();
  Document document = {network_table(call.registry), backend_table(call.registry)};
  for (const Runtime& runtime : runtimes()) {
    if (runtime.locate != nullptr)
      append(document, {Heading{std::string(runtime.title)},
                        Paragraph{location_text(runtime, call.args.text("runtime"))}});
  }
  append(document,
         {Heading{"Operators"}, Paragraph{fmt::format("{}", fmt::join(operator_names(), ", "))},
          Heading{"This machine"},
          Paragraph{fmt::format("{}; {}; {:.1f} GB; {}", machine.cpu,
                                counted(static_cast<size_t>(machine.cores), "usable core"),
                                static_cast<double>(machine.memory_bytes) / 1e9,
                                machine.instruction_sets)}});
  call.console.print(document);
  return Verdict::pass;
}

}  // namespace

Command list_command() {
  return {"list", "",   "List networks, backends, operators and this machine.",
          "",     list, {{"runtime", "PATH", "Show which library this leads to."}}};
}

}  // namespace bench
