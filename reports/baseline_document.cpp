#include "reports/baseline_document.hpp"

#include <fmt/ranges.h>

#include <fmt/format.h>

#include <ranges>

#include "reports/result_formats.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

constexpr size_t kShortHash = 10;

std::string machine_of(const Baseline& baseline) {
  const Properties& facts = baseline.side.info.environment.facts;
  if (!facts.contains("cpu")) return "any machine";
  return fmt::format("{} x{}", property_text(facts, "cpu"), property_text(facts, "cores"));
}

std::string build_of(const Baseline& baseline, const Store& store) {
  if (baseline.build.empty()) return "none";
  if (baseline.checkout) return "commit " + baseline.checkout->commit.substr(0, kShortHash);
  return std::filesystem::exists(store.builds_folder() / baseline.build)
             ? baseline.build.substr(0, kShortHash)
             : "absent";
}

Heading heading_of(const Baseline& baseline) {
  return {baseline.side.info.id + " on " + machine_of(baseline)};
}

std::string best_ms(const Series& track) {
  return fmt::format("{:.4f}", to_ms(best_time({&track})));
}

}  // namespace

Document baseline_list(const std::vector<Baseline>& baselines, const Store& store) {
  Table table{{{"Case", ColumnKind::text},
               {"Machine", ColumnKind::text},
               {"Best ms"},
               {"Rounds"},
               {"Date", ColumnKind::text},
               {"Build", ColumnKind::text}}};
  for (const Baseline& baseline : baselines) {
    table.rows.push_back(
        {{baseline.side.info.id, machine_of(baseline), best_ms(baseline.side.total),
          std::to_string(baseline.side.round_count()), baseline.log.back().date.substr(0, 10),
          build_of(baseline, store)}});
  }
  return {table};
}

Document baseline_details(const std::vector<Baseline>& baselines, const Store& store) {
  Document document;
  for (const Baseline& baseline : baselines) {
    const Samples& side = baseline.side;
    Table table{{{"Layer", ColumnKind::text},
                 {"Best ms"},
                 {"Operator", ColumnKind::text},
                 {"Kernel", ColumnKind::text}}};
    table.rows.push_back({{"total", best_ms(side.total), "", ""}});
    for (size_t at = 0; at < side.info.rows.size(); ++at) {
      const Row& row = side.info.rows[at];
      if (row.role == RowRole::layer)
        table.rows.push_back({{row.name, best_ms(side.whole[at]), row.op, row.kernel}});
    }
    document.insert(
        document.end(),
        {heading_of(baseline), Paragraph{environment_text(side.info.environment), Tone::faint},
         Paragraph{fmt::format("{}; {}; reference build {}", baseline.log.back().date,
                               counted(side.round_count(), "round"), build_of(baseline, store))},
         table});
  }
  return document;
}

Document baseline_log(const std::vector<Baseline>& baselines, const Store& /*store*/) {
  Document document;
  for (const Baseline& baseline : baselines) {
    Table table{{{"Date", ColumnKind::text},
                 {"Action", ColumnKind::text},
                 {"Commit", ColumnKind::text},
                 {"Reason", ColumnKind::text},
                 {"Change", ColumnKind::detail}}};
    for (const LogEntry& entry : std::views::reverse(baseline.log)) {
      table.rows.push_back({{entry.date, name_of(kLogActions, entry.action),
                             entry.commit.substr(0, kShortHash), entry.reason, entry.summary}});
    }
    document.insert(document.end(), {heading_of(baseline), table});
  }
  return document;
}

std::string cleaning_text(const Store::Cleaning& cleaning) {
  std::vector<std::string> held;
  if (!cleaning.names.empty())
    held.push_back(fmt::format("the values of {}", fmt::join(cleaning.names, ", ")));
  if (cleaning.has_dropped_output) held.emplace_back("what failing commands printed");
  return fmt::format(
      "An earlier release of bench left {} in this store. That is now removed from its files, but "
      "stays in git's history and in old caches and reports. Rotate whatever is a secret; "
      "CHANGELOG.md says how to clean a data branch. This is said only once.",
      fmt::join(held, ", and "));
}

}  // namespace bench
