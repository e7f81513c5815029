#include "harness/gate/files.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "baselines/judge/coverage.hpp"
#include "baselines/judge/judge.hpp"
#include "harness/gate/gate.hpp"
#include "harness/traces/dialect.hpp"
#include "harness/traces/timeline.hpp"
#include "reports/explanations.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string part_of(const CaseInfo& info) {
  if (info.source == kMeasuredSource) return info.id;
  return info.traits.is_device ? "(device)" : "(host)";
}

auto find_part(std::vector<Samples>& sides, const CaseInfo& info) {
  return std::ranges::find(sides, part_of(info),
                           [](const Samples& side) { return part_of(side.info); });
}

void add_run(std::vector<Samples>& sides, const Case& run, const Path& file) {
  auto side = find_part(sides, run.info);
  if (side == sides.end()) side = sides.emplace(side);
  if (side->round_count() > 0) {
    if (side->info.row_scheme != run.info.row_scheme)
      fail(
          "'{}' and the runs before it were not saved by the same release of bench. Give the "
          "traces themselves.",
          file.string());
    if (const Reason reason = why_incomparable(side->info, run.info, Method::files))
      fail("'{}' is no repeat of the runs before it. {}", file.string(), reason_text(reason));
  }
  side->add(run);
}

Outcome unmatched(const Samples& side, const char* lacking) {
  return {.id = side.info.id,
          .reason = {Reason::Kind::case_on_one_side, lacking},
          .evidence = {Method::files}};
}

// Hidden ones are left out.
void list_files(const Path& folder, bool with_subfolders, std::vector<Path>& files,
                std::vector<std::string>& skipped) {
  std::vector<Path> entries = entries_of(folder);
  std::erase_if(entries,
                [](const Path& entry) { return entry.filename().string().starts_with('.'); });
  const auto is_run = [](const Path& entry) {
    return is_regular_file(entry) && has_trace_extension(entry);
  };
  const bool descends = with_subfolders || std::ranges::none_of(entries, is_run);
  for (const Path& entry : entries) {
    if (is_regular_file(entry)) {
      files.push_back(entry);
    } else if (descends && is_directory(symlink_status(entry))) {
      list_files(entry, with_subfolders, files, skipped);
    } else {
      skipped.push_back(entry.filename());
    }
  }
}

// The same for the files that hold one recording in several forms. JAX writes its trace under the
// host's name, and again for Perfetto.
Path recording_of(const Path& file) {
  Path name = file.filename();
  while (has_trace_extension(name) ||
         is_one_of(name.extension().string(), {".csv", ".txt", ".md", ".log"}))
    name = name.stem();
  if (name != "perfetto_trace") return file.parent_path() / name;
  for (const Path& other : entries_of(absolute(file).parent_path())) {
    if (other.string().ends_with(".trace.json.gz"))
      return recording_of(file.parent_path() / other.filename());
  }
  return file;
}

// The host's runs count all files, so a device's that are fewer lack it in some.
Circumstances circumstances_of(const Samples& side, const std::vector<Samples>& all) {
  const auto has_more = [&](const Samples& other) {
    return other.round_count() > side.round_count();
  };
  if (side.info.traits.is_device && std::ranges::any_of(all, has_more))
    return {.gaps = {{Reason::Kind::device_in_some_runs}}};
  return {};
}

Outcome gate_side(const Store& store, const Samples& head, const Policy& policy,
                  const Circumstances& known) {
  const std::vector<Baseline> baselines = baselines_for(store, head.info.id, head.info.environment);
  if (baselines.empty()) return without_baseline(store, head.info.id);
  const Samples& base = numbers_among(baselines, head.info.environment).side;
  Outcome outcome = judge_files(base, head, policy, known);
  if (base.info.source != kMeasuredSource && !base.info.traits.has_independent_rows &&
      base.info.row_scheme != RowScheme::detailed &&
      outcome.reason.kind != Reason::Kind::older_rows)
    outcome.not_checked.push_back({Reason::Kind::older_rows});
  return outcome;
}

}  // namespace

std::vector<std::string> read_each_file(const std::vector<Path>& paths, bool with_subfolders,
                                        const std::function<void(const Path&)>& read) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> warnings;
  for (const Path& path : paths) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      read(path);
      continue;
    }
    std::vector<Path> files;
    std::vector<std::string> skipped;
    list_files(path, with_subfolders, files, skipped);
    size_t runs = 0;
    std::string refusal;
    for (const Path& file : files) {
      try {
        read(file);
        ++runs;
      } catch (const NotATrace& error) {
        skipped.push_back(file.lexically_relative(path));
        refusal = error.what();
      }
    }
    if (runs == 0)
      fail("the folder '{}' holds no files of runs. Give it one file per run. {}", path.string(),
           refusal);
    if (!skipped.empty())
      warnings.push_back(fmt::format("skipped {} in '{}' that hold no run: {}{}.",
                                     counted(skipped.size(), "item"), path.string(),
                                     fmt::join(skipped | std::views::take(kMostNamed), ", "),
                                     skipped.size() > kMostNamed ? " and others" : ""));
  }
  return warnings;
}

std::vector<Samples> load_sides(const std::vector<Path>& paths, const TraceOptions& options) {
  std::vector<Samples> sides;
  std::map<std::pair<Path, std::string>, Path> recordings;
  std::vector<std::string> copies;
  std::vector<std::string> warnings = read_each_file(paths, false, [&](const Path& file) {
    const Result result = load_result(file, options);
    if (result.cases.empty()) return;
    const Path& first =
        recordings.emplace(std::pair(recording_of(file), result.cases[0].info.source), file)
            .first->second;
    if (first != file) {
      copies.push_back(fmt::format("'{}' and '{}'", first.string(), file.string()));
      return;
    }
    for (const Case& run : result.cases) add_run(sides, run, file);
  });
  if (!copies.empty())
    warnings.push_back(
        fmt::format("files that hold one recording count as one run, such as {}.", copies[0]));
  for (Samples& side : sides)
    side.info.warnings.insert(side.info.warnings.end(), warnings.begin(), warnings.end());
  if (sides.empty()) fail("'{}' holds no case.", paths.at(0).string());
  if (std::error_code ignored; paths.size() == 1 && is_directory(paths[0], ignored)) {
    for (Samples& side : sides) {
      if (side.info.source == kMeasuredSource) continue;
      const std::string name = canonical(paths[0]).filename();
      side.info.id = side.info.traits.is_device ? device_id(name) : name;
    }
  }
  return sides;
}

void name_sides(std::vector<Samples>& sides, const std::string& name) {
  std::set<std::string> ids;
  for (Samples& side : sides) {
    std::string& id = side.info.id;
    if (!name.empty() && side.info.source == kMeasuredSource) {
      id.replace(0, id.find(','), name);
    } else if (!name.empty()) {
      id = side.info.traits.is_device ? device_id(name) : name;
    } else if (side.info.source != kMeasuredSource) {
      fail("a trace does not say which case it is of. Name it with --name.");
    }
    if (!ids.insert(id).second) {
      fail("--name would give two cases the id '{}', and so one baseline. Leave it out.", id);
    }
  }
}

Comparison compare_sides(std::vector<Samples> base, std::vector<Samples> head,
                         const PolicyOf& policy_of) {
  Comparison comparison;
  const bool single = base.size() == 1 && head.size() == 1 &&
                      base[0].info.traits.is_device == head[0].info.traits.is_device;
  for (const Samples& side : head) {
    const auto twin = single ? base.begin() : find_part(base, side.info);
    if (twin == base.end()) {
      comparison.cases.push_back(unmatched(side, "base"));
      continue;
    }
    Policy policy = policy_of(side.info.id);
    policy.case_count = head.size();
    comparison.cases.push_back(
        judge_files(std::move(*twin), side, policy, circumstances_of(side, head)));
    base.erase(twin);
  }
  for (const Samples& side : base) comparison.cases.push_back(unmatched(side, "head"));
  return comparison;
}

Comparison gate_sides(const Store& store, const std::vector<Samples>& sides,
                      const PolicyOf& policy_of) {
  Comparison comparison;
  for (const Samples& side : sides) {
    Policy policy = policy_of(side.info.id);
    policy.case_count = sides.size();
    comparison.add(gate_side(store, side, policy, circumstances_of(side, sides)));
  }
  if (sides.size() != 1 || sides[0].info.source == kMeasuredSource) return comparison;
  const std::string& id = sides[0].info.id;
  const std::string other = sides[0].info.traits.is_device
                                ? id.substr(0, id.size() - device_id("").size())
                                : device_id(id);
  if (const std::vector<Path> files = store.files_of(other); !files.empty())
    comparison.add({.id = other,
                    .reason = {Reason::Kind::part_missing, files[0].parent_path()},
                    .evidence = {Method::files}});
  return comparison;
}

}  // namespace bench
