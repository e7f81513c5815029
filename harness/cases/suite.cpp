#include "harness/cases/suite.hpp"

#include <algorithm>
#include <chrono>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parsing.hpp"
#include "base/text_input.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/store/baseline.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/cases/lenient_json.hpp"

namespace bench {
namespace {

using Names = std::vector<std::string>;

constexpr Format kSuiteFormat{"bench-suite", 1};

// As a flag would be given it.
std::string flag_text(const Json& value) {
  if (value.is_string()) return value;
  if (!value.is_structured()) return value.dump();
  std::string text;
  for (const auto& item : value.items())
    text += (text.empty() ? "" : ",") + (value.is_object() ? item.key() + "=" : "") +
            flag_text(item.value());
  return text;
}

bool is_date(const std::string& text) {
  const Names parts = split(text, '-');
  if (text.size() != 10 || parts.size() != 3 || parts[0].size() != 4 || parts[1].size() != 2 ||
      text.find_first_not_of("0123456789-") != std::string::npos)
    return false;
  return (std::chrono::year(std::stoi(parts[0])) / std::stoi(parts[1]) / std::stoi(parts[2])).ok();
}

class SuiteReader {
 public:
  SuiteReader(std::string text, Path path) : path_(std::move(path)), text_(std::move(text)) {}

  Suite read() {
    const Json whole = parse_lenient_json(text_, path_);
    Json document = kSuiteFormat.header();
    document.update(checked(whole, {"format", "version", "build", "defaults", "cases", "waivers"},
                            "the top level"));
    kSuiteFormat.check_header(document, path_);
    const SuiteEntry defaults =
        entry_of(document.value("defaults", Json::object()), {}, "defaults");
    Suite suite;
    suite.build = flag_text(document.value("build", Json("")));
    for_each(document, "cases", "", [&](const Json& json, const std::string& place) {
      Strings& options = suite.entries.emplace_back(entry_of(json, defaults, place)).case_options;
      if (options.contains("cmd") && !suite.build.empty()) options.emplace("build", suite.build);
      at_place(place, [&] { place_paths(options); });
    });
    for_each(document, "waivers", "", [&](const Json& json, const std::string& place) {
      suite.waivers.push_back(waiver_of(json, place));
    });
    if (suite.entries.empty())
      fail(R"('{}' has no cases. The least is {{"cases": [{{"net": "resnet"}}]}}.)",
           path_.string());
    return suite;
  }

 private:
  template <typename Read>
  auto at_place(const std::string& place, Read read) const -> decltype(read()) {
    try {
      return read();
    } catch (const Error& error) {
      const std::string_view text = error.what();
      fail("{}, {}: {}", path_.string(), place, text.substr(text.find_first_not_of('-')));
    }
  }

  template <typename Read>
  void for_each(const Json& object, const char* key, const std::string& parent, Read read) const {
    const Json list = object.value(key, Json::array());
    if (!list.is_array())
      fail("{}, {}{}: this must be a list, in [].", path_.string(), parent, key);
    for (size_t at = 0; at < list.size(); ++at)
      read(list[at], fmt::format("{}{}[{}]", parent, key, at));
  }

  // Relative paths are taken from the suite's folder, and commands run there. A runtime may instead
  // be a program on the PATH.
  void place_paths(Strings& options) const {
    const Path folder = path_.parent_path();
    if (options.contains("cmd") && !folder.empty()) options.emplace("dir", ".");
    change_paths(options, [&](const CaseOption& option, const std::string& path) {
      return option.takes_python && path.starts_with("python") && !exists(folder / path)
                 ? path
                 : (folder / path).string();
    });
  }

  // A key may be written with underscores for its hyphens.
  Json checked(const Json& json, const Names& known, const std::string& place) const {
    if (!json.is_object()) fail("{}, {}: this must be an object, in {{}}.", path_.string(), place);
    Json object = Json::object();
    for (const auto& member : json.items()) {
      std::string key = member.key();
      std::ranges::replace(key, '_', '-');
      if (std::ranges::count(known, key) == 0) {
        const std::string before = text_.substr(0, text_.find('"' + member.key() + '"'));
        at_place(fmt::format("line {}, {}", std::ranges::count(before, '\n') + 1, place),
                 [&] { fail_unknown("key", member.key(), known); });
      }
      object[key] = member.value();
    }
    return object;
  }

  SuiteEntry entry_of(const Json& json, SuiteEntry entry, const std::string& place) const {
    Names judging;
    for (const JudgeOption& option : judge_options()) {
      if (option.is_suite_key) judging.emplace_back(option.name);
    }
    Names known = names_of(case_options());
    known.insert(known.end(), judging.begin(), judging.end());
    known.emplace_back("limits");
    const Json object = checked(json, known, place);
    entry.place = fmt::format("{}, {}", path_.string(), place);
    for (const auto& [key, value] : object.items()) {
      if (key != "limits")
        (std::ranges::count(judging, key) > 0 ? entry.judge_options : entry.case_options)[key] =
            flag_text(value);
    }

    at_place(place, [&] { expand_sweeps(entry.case_options); });
    for_each(object, "limits", place + ".", [&](const Json& limit, const std::string& inner) {
      entry.pattern_limits.push_back(limit_of(limit, inner));
    });
    return entry;
  }

  PatternLimit limit_of(const Json& json, const std::string& place) const {
    const Json object = checked(json, {"op", "layer", "threshold"}, place);
    return at_place(place, [&] {
      if (object.contains("op") == object.contains("layer"))
        fail(R"(a limit has a pattern under either "op" or "layer".)");
      const char* level = object.contains("op") ? "op" : "layer";
      return PatternLimit{find_named(kLevels, level, "level").value, flag_text(object[level]),
                          parse_percent("threshold", flag_text(object.value("threshold", Json())))};
    });
  }

  SuiteWaiver waiver_of(const Json& json, const std::string& place) const {
    Names known = {"case", "layers", "max-ratio", "max-total-ratio", "accept", "reason", "expires"};
    for (const MetricLimit& limit : metric_limits()) known.emplace_back(limit.waiver_key);
    const Json object = checked(json, known, place);
    return at_place(place, [&] {
      Names needed = {"case", "reason"};
      const auto is_given = [&](const MetricLimit& limit) {
        return object.contains(limit.waiver_key);
      };
      const bool stands_alone = std::ranges::any_of(metric_limits(), is_given) ||
                                object.contains("max-total-ratio") || object.contains("accept");
      if (!stands_alone || object.contains("layers") || object.contains("max-ratio"))
        needed.insert(needed.end(), {"layers", "max-ratio"});
      for (const std::string& key : needed) {
        if (flag_text(object.value(key, Json(""))).find_first_not_of(' ') == std::string::npos)
          fail(R"(a waiver needs "{}".{})", key,
               key == "reason" ? " Say why the change is worth it." : "");
      }
      const auto ratio = [&](std::string_view key) {
        return parse_number(key, flag_text(object.value(key, Json(1))), 1, 1000);
      };
      SuiteWaiver result{flag_text(object["case"]),
                         {{}, ratio("max-ratio"), flag_text(object["reason"])},
                         flag_text(object.value("expires", Json("")))};
      for (const MetricLimit& limit : metric_limits()) {
        if (ratio(limit.waiver_key) > 1)
          result.waiver.max_metric_ratios[limit.waiver_key] = ratio(limit.waiver_key);
      }
      if (object.contains("max-total-ratio"))
        result.waiver.max_total_ratio = ratio("max-total-ratio");
      for (const Json& pattern : object.value("layers", Json::array()))
        result.waiver.layers.push_back(flag_text(pattern));
      for (const Json& word : object.value("accept", Json::array()))
        result.waiver.accepts.insert(find_named(kAccepted, flag_text(word), "accept").value);
      if (!result.expires.empty() && !is_date(result.expires))
        fail("expires must be a date such as 2027-01-31, not '{}'.", result.expires);
      return result;
    });
  }

  Path path_;
  std::string text_;
};

}  // namespace

Suite read_suite(const Path& path, const Path& place) {
  return SuiteReader(read_text_file(path, 4), place.empty() ? path : place).read();
}

void keep_added_waivers(Suite& suite, Suite proposed) {
  std::erase_if(proposed.waivers, [&](const SuiteWaiver& waiver) {
    return std::ranges::count(suite.waivers, waiver) > 0;
  });
  suite.waivers = std::move(proposed.waivers);
}

std::string digest_of(const Suite& suite) {
  Json json = Json::array();
  for (SuiteEntry entry : suite.entries) {
    // Shards may run in different folders.
    change_paths(entry.case_options, [](const CaseOption& /*option*/, const Path& path) {
      return path.filename().string();
    });
    json.push_back({entry.case_options, entry.judge_options});
    for (const PatternLimit& limit : entry.pattern_limits)
      json.push_back({limit.level, limit.pattern, limit.limit});
  }
  for (const SuiteWaiver& each : suite.waivers)
    json.push_back({each.cases, waiver_key(each.waiver), each.expires});
  return digest_of_text(json_line(json)).substr(0, 16);
}

Shard parse_shard(const std::string& text) {
  const Names parts = split(text, '/');
  if (parts.size() != 2) fail("--shard takes I/N, such as 2/5, not '{}'.", text);
  const int64_t count = parse_integer("shard I/N: N", parts[1], 1, kMostShards);
  return {parse_integer("shard I/N: I", parts[0], 1, count), count};
}

std::vector<std::string> case_ids(const Suite& suite, const Shard& shard) {
  std::vector<std::string> ids;
  int64_t count = 0;
  for (const SuiteEntry& entry : suite.entries) {
    if (entry.case_options.empty()) continue;
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) {
      if (count++ % shard.count == shard.index - 1) ids.push_back(spec.id());
    }
  }
  return ids;
}

}  // namespace bench
