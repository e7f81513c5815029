#include "harness/cases/case_spec.hpp"

#include <algorithm>
#include <set>
#include <span>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "base/spelling.hpp"
#include "harness/system/machine.hpp"
#include "networks/catalog.hpp"
#include "ops/benchdnn/descriptor.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// A file's place is no part of a case.
CaseSpec without_folders(CaseSpec spec) {
  spec.change_paths([](const CaseOption& /*option*/, const std::string& path) {
    return (Path(path) / "").parent_path().filename().string();
  });
  return spec;
}

}  // namespace

CaseSpec CaseSpec::from_request(const Properties& request) {
  CaseSpec spec;
  for (const auto& [option, value] : request) spec.set(option, property_text(value));
  return spec;
}

void CaseSpec::set(std::string_view option, const std::string& text) {
  const CaseOption& known = case_option(option);
  // Pairs add to those that are there.
  const std::string earlier =
      known.is_pairs && has(std::string(option)) ? this->text(option) + "," : "";
  known.parse(option, text);
  given_[std::string(option)] = known.parse(option, earlier + text);
  if (known.is_subject)
    std::erase_if(given_, [&](const auto& other) {
      return other.first != option && case_option(other.first).is_subject;
    });
}

Strings CaseSpec::pairs(std::string_view option) const { return pairs_in(option, text(option)); }

void CaseSpec::change_paths(
    const std::function<std::string(const CaseOption&, const std::string& path)>& change) {
  Strings texts;
  for (const auto& [option, value] : request()) {
    if (case_option(option).with_paths != nullptr) texts[option] = property_text(value);
  }
  bench::change_paths(texts, change);
  for (const auto& [option, text] : texts) given_[option] = text;
}

Property CaseSpec::value(std::string_view option) const {
  const auto found = given_.find(std::string(option));
  return found != given_.end() ? found->second : fallback(option);
}

Property CaseSpec::fallback(std::string_view option) const {
  if (option == "backend") {
    const std::string_view own = backend_for(property_text(given_, "model"));
    return own.empty() ? case_option(option).fallback : std::string(own);
  }
  const Properties& defaults = backend_defaults(text("backend"));
  if (const auto own = defaults.find(std::string(option)); own != defaults.end())
    return own->second;
  static const std::vector<NetworkEntry> kNetworks = built_in_networks();
  if (option == "batch") {
    // A shape or a problem has a batch of its own, so any that is given beside it counts.
    if (given_.contains("shape") || given_.contains("problem")) return int64_t{0};
    const auto network =
        std::ranges::find(kNetworks, property_text(given_, "net"), &NetworkEntry::name);
    if (network != kNetworks.end()) return network->default_batch;
  }
  return case_option(option).fallback;
}

Properties CaseSpec::request() const {
  Properties chosen = given_;
  std::erase_if(chosen, [&](const auto& entry) { return !has(entry.first); });
  return chosen;
}

int CaseSpec::threads() const {
  return text("threads") == "all" ? this_machine().cores : static_cast<int>(number("threads"));
}

std::string CaseSpec::id() const {
  std::string id = text(has("name") ? "name" : "net");
  if (id.empty())
    id = has("problem") ? unnamed_problem(text("problem")) : Path(text("model")).stem().string();
  for (const CaseOption& option : case_options()) {
    if (!option.is_in_id() || value(option.name) == fallback(option.name)) continue;
    id += fmt::format(",{}", option.name);
    if (!option.placeholder.empty())
      id += "=" + (option.is_pairs ? without_folders(*this).text(option.name) : text(option.name));
  }
  return id;
}

Properties CaseSpec::config() const {
  Properties config = without_folders(*this).request();
  std::erase_if(config, [](const auto& entry) { return case_option(entry.first).is_location; });
  for (const char* option : {"backend", "dtype"}) config[option] = value(option);
  for (const char* option : {"sequence", "density", "lookahead"}) {
    if (was_given(option)) config[option] = value(option);
  }
  config["batch"] = std::max<int64_t>(number("batch"), 1);

  config["fuse"] = flag("fuse");
  config["threads"] = int64_t{threads()};
  return config;
}

std::vector<std::string> CaseSpec::arguments() const {
  std::vector<std::string> words;
  for (const CaseOption& option : case_options()) {
    if (value(option.name) == fallback(option.name)) continue;
    words.push_back(fmt::format("--{}", option.name));
    if (option.placeholder.empty()) continue;
    if (text(option.name).starts_with('-')) {
      words.back() += '=' + text(option.name);
    } else {
      words.push_back(text(option.name));
    }
  }
  return words;
}

std::string CaseSpec::flags() const { return shell_line(arguments()); }

std::string name_of_model(const Path& model, const std::vector<std::string>& all) {
  const auto has_its_stem = [&](const Path& other) { return other.stem() == model.stem(); };
  if (std::ranges::count_if(all, has_its_stem) < 2) return model.stem();
  std::string name = model.lexically_normal().relative_path().replace_extension();
  std::ranges::replace(name, '/', '-');
  return name;
}

std::vector<CaseSpec> expand_sweeps(const Strings& texts, const CaseSpec& start) {
  constexpr size_t kMostCases = 10'000;
  std::vector<std::string> subjects;
  for (const CaseOption& option : case_options()) {
    if (option.is_subject && texts.contains(std::string(option.name)))
      subjects.emplace_back(option.name);
  }
  if (subjects.size() > 1) fail("give --{} or --{}, not both.", subjects[0], subjects[1]);
  std::vector<CaseSpec> cases = {start};
  for (const CaseOption& option : case_options()) {
    const auto given = texts.find(std::string(option.name));
    if (given == texts.end()) continue;
    std::vector<CaseSpec> swept;
    std::set<Properties> requests;
    for (CaseSpec& spec : cases) {
      for (const std::string& text : option.items_in(given->second)) {
        spec.set(option.name, text);
        if (requests.insert(spec.request()).second) swept.push_back(spec);
        if (swept.size() > kMostCases) fail("the lists make more than {} cases.", kMostCases);
      }
    }
    cases = std::move(swept);
  }
  const std::vector<std::string> models = texts.contains("model")
                                              ? case_option("model").items_in(texts.at("model"))
                                              : std::vector<std::string>();
  for (CaseSpec& spec : models.size() > 1 ? std::span(cases) : std::span<CaseSpec>()) {
    const std::string name = (texts.contains("name") ? texts.at("name") + "-" : "") +
                             name_of_model(spec.text("model"), models);
    if (name != Path(spec.text("model")).stem()) spec.set("name", name);
  }
  return cases;
}

}  // namespace bench
