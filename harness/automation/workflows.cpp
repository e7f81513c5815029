#include "harness/automation/workflows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>

#include <boost/algorithm/string.hpp>
#include <cmath>
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "harness/automation/project.hpp"
#include "harness/automation/readiness.hpp"
#include "harness/automation/workflow_templates.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/git.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"
#include "harness/system/source_origin.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// Prints NAME==VERSION for each distribution that provides one of the modules in its arguments.
constexpr const char* kListPackages = R"(import sys, importlib.metadata as m
for each in m.distributions():
    tops = {file.parts[0].split(".")[0] for file in each.files or ()} | set((each.read_text("top_level.txt") or "").split())
    if tops & set(sys.argv[1:]):
        print(each.metadata["Name"] + "==" + each.version.split("+")[0]))";

// Replaces each @name@ once, so that a value may hold such a mark.
std::string fill_template(const std::string& name, const Strings& values) {
  std::string text = workflow_templates().at(name);
  for (size_t at = 0; (at = text.find('@', at)) != std::string::npos; ++at) {
    const auto value = values.find(text.substr(at + 1, text.find('@', at + 1) - at - 1));
    if (value == values.end()) continue;
    text.replace(at, value->first.size() + 2, value->second);
    at += value->second.size() - 1;
  }
  return text;
}

// A release has it in a file beside the archive. Empty if it cannot be had.
std::string digest_of_archive(const std::string& url) {
  if (url.find("://") == std::string::npos) return exists(Path(url)) ? digest_of_file(url) : "";
  return output_of({"curl", "--fail", "--silent", "--location", "--max-time", "30", "--url",
                    url + ".sha256"},
                   process_variables())
      .value_or("")
      .substr(0, 64);
}

SourceOrigin pinned_source(const std::string& given, std::vector<std::string>& steps) {
  SourceOrigin source = source_origin();
  const size_t mark = given.find('#');
  const std::string asked = given.empty() ? source.url : given.substr(0, mark);
  source.url = public_address(asked);
  if (source.url != asked)
    steps.push_back(fmt::format(
        "Runners have no key of yours, so the workflows install bench from '{}'.", source.url));
  if (mark != std::string::npos) {
    source.commit = given.substr(mark + 1);
  } else if (source.url.ends_with(".tar.gz")) {
    source.commit = digest_of_archive(asked);
  }
  if (source.url.empty() || source.commit.size() < 40 || !is_hash(source.commit))
    fail(
        "the workflows need to know which bench to install. Give --bench-source URL#COMMIT for a "
        "git "
        "repository, with the whole hash, or --bench-source URL#SHA256 for an archive of "
        "ci/archive.");
  if (source.url.starts_with('/') || source.url.starts_with("file:"))
    steps.push_back(fmt::format(
        "The workflows install bench from '{}', which only this machine has. Unless your runners "
        "see that path, set bench_source in .bench/run to an address that they can reach.",
        source.url));
  return source;
}

// The interpreter that the case's command takes from the PATH; empty if it takes none.
std::string python_of(const Trial& trial) {
  const std::vector<std::string> words = split(trial.spec.text("cmd"), ' ');
  // Variables may come before it.
  const auto program = std::ranges::find_if(
      words, [](const std::string& word) { return word.find('=') == std::string::npos; });
  const std::string first = program == words.end() ? "" : *program;
  if (first == "pytest") return "python3";
  return first == "python" || first == "python3" ? first : "";
}

// The project's own list of Python packages, the most exact kind first; empty if it has none.
std::string own_requirements() {
  for (const char* file : {"uv.lock", "poetry.lock", "Pipfile.lock", "requirements.txt"}) {
    if (is_regular_file(Path(file))) return file;
  }
  return {};
}

// As pip compares names.
std::string as_package_name(std::string text) {
  for (char& letter : text)
    letter = letter == '_' || letter == '.'
                 ? '-'
                 : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

// The packages that the programs loaded and the project does not list, at their versions here.
std::string requirements_text(const std::vector<Trial>& trials) {
  constexpr std::string_view kPackageMark = " (package)";
  std::set<std::string> lines;
  for (const Trial& trial : trials) {
    if (python_of(trial).empty()) continue;
    std::vector<std::string> command = {python_of(trial), "-c", kListPackages};
    for (const auto& [name, digest] : trial.info.environment.build_ids) {
      if (name.ends_with(kPackageMark))
        command.push_back(name.substr(0, name.size() - kPackageMark.size()));
    }
    for (const std::string& line :
         split(output_of(command, process_variables()).value_or(""), '\n'))
      lines.insert(line);
  }
  lines.erase("");
  if (const std::string file = own_requirements(); !file.empty()) {
    std::vector<std::string> listed;
    boost::split(listed, as_package_name(read_file(file)),
                 !(boost::is_alnum() || boost::is_any_of("-")));
    std::erase_if(lines, [&](const std::string& line) {
      return std::ranges::count(listed, as_package_name(line.substr(0, line.find('=')))) > 0;
    });
  }
  const bool has_torch =
      std::ranges::any_of(lines, [](const auto& line) { return line.starts_with("torch=="); });
  return fmt::format("# What bench's CI jobs install for the suite's Python programs.\n{}{}\n",
                     has_torch ? "--extra-index-url https://download.pytorch.org/whl/cpu\n" : "",
                     fmt::join(lines, "\n"));
}

// The script that installs what the suite needs on a runner, and runs bench there.
void add_installer(const WorkflowOptions& options, const std::string& build,
                   const std::vector<Trial>& trials, Strings values, Workflows& workflows) {
  const SourceOrigin source = pinned_source(options.source, workflows.steps);
  const auto add_steps = [&](const std::vector<std::string>& more) {
    std::ranges::copy_if(more, std::back_inserter(workflows.steps), [&](const std::string& step) {
      return std::ranges::count(workflows.steps, step) == 0;
    });
  };
  if (!trials.empty()) add_steps(faults_of_source(source, source.commit == source_origin().commit));
  for (const Runtime& runtime : runtimes()) {
    if (runtime.locate != nullptr) values[std::string(runtime.backend)] = shell_quoted("");
  }
  std::set<std::string> python_paths;
  for (const Trial& trial : trials) {
    const Runtime& runtime = runtime_of(trial.spec);
    // One that the suite's build makes in the checkout is what is under test.
    const bool is_built = !build.empty() && trial.spec.has("runtime") &&
                          *absolute(Path(trial.spec.text("runtime")))
                                  .lexically_normal()
                                  .lexically_relative(std::filesystem::current_path())
                                  .begin() != "..";
    if (runtime.locate != nullptr && !is_built) {
      values[std::string(runtime.backend)] =
          shell_quoted(trial.info.environment.libraries.at(std::string(runtime.title)));
      add_steps(faults_of_runtime(trial));
    }
    if (!runtime.runs_in_folder || !build.empty() || trial.spec.has("build")) continue;
    if (python_of(trial).empty()) {
      workflows.steps.push_back(
          fmt::format("A runner starts with a fresh checkout. Unless `{}` works in one, give the "
                      "suite a \"build\" command that prepares it.",
                      trial.spec.text("cmd")));
    } else {
      // Relative, so that each side's command finds its own checkout's environment.
      python_paths.insert(
          absolute(Path(".bench/installed/python/bin"))
              .lexically_relative(absolute(Path(".") / trial.spec.text("dir")).lexically_normal()));
    }
  }
  values.merge(Strings{
      {"source", shell_quoted(source.url)},
      {"pin", source.commit},
      {"requirements", shell_quoted(own_requirements())},
      {"python_path", shell_quoted(fmt::format("{}", fmt::join(python_paths, ":")))},
      {"exe",
       shell_quoted(options.exe.empty() ? ".bench/installed/bench" : options.exe.string())}});
  workflows.files[".bench/run"] = fill_template("run", values);
  workflows.files[".bench/.gitignore"] = "/cache/\n/checkouts/\n/installed/\n/store/\n";
  if (python_paths.empty()) return;
  workflows.files[".bench/requirements.txt"] = requirements_text(trials);
  workflows.steps.push_back(
      (own_requirements().empty()
           ? "Check .bench/requirements.txt. It pins the Python packages that your program loaded "
             "here, and CI measures with those."
           : fmt::format("CI installs the Python packages of your {}, so their upgrades are gated. "
                         ".bench/requirements.txt adds those that your program loaded here and "
                         "that it lacks.",
                         own_requirements())) +
      " A package of this repository is not among them, so the command must find it in the "
      "checkout, as by PYTHONPATH=src.");
}

// Pinned packages may not exist for another Python than the one that they were found with.
Strings python_values(const std::vector<Trial>& trials) {
  for (const Trial& trial : trials) {
    if (trial.python.empty()) continue;
    const std::string version = trial.python.substr(0, trial.python.rfind('.'));
    return {{"image", fmt::format("python:{}-bookworm", version)},
            {"python_step", fmt::format("\n      - uses: actions/setup-python@v6\n        with:\n  "
                                        "        python-version: \"{}\"",
                                        version)}};
  }
  return {{"image", "debian:12"}, {"python_step", ""}};
}

void add_gitlab_files(const Strings& values, Workflows& workflows) {
  workflows.files[".bench/gitlab-ci.yml"] = fill_template("gitlab-ci.yml", values);
  if (!exists(Path(".gitlab-ci.yml"))) {
    workflows.files[".gitlab-ci.yml"] = "include:\n  - local: .bench/gitlab-ci.yml\n";
  } else if (read_file(".gitlab-ci.yml").find(".bench/gitlab-ci.yml") == std::string::npos) {
    workflows.steps.emplace_back(
        "Add `- local: .bench/gitlab-ci.yml` under `include:` in your .gitlab-ci.yml. Its jobs "
        "need a stage named test.");
  }
  workflows.steps.emplace_back(
      "In GitLab, add a nightly pipeline schedule, and a masked, protected variable "
      "BENCH_PUSH_TOKEN "
      "with a token that may write the repository.");
}

}  // namespace

Workflows make_workflows(const WorkflowOptions& options, const Path& suite,
                         const std::string& build, const std::vector<Trial>& trials) {
  Workflows workflows;
  std::vector<int64_t> shards(static_cast<size_t>(options.shards));
  std::iota(shards.begin(), shards.end(), 1);
  // An hour for installing and building, and each case with its rehearsals and its overtime.
  double minutes = 60;
  for (const Trial& trial : trials) minutes += static_cast<double>(trial.budget()) / 20;
  Strings values = {{"minutes", std::to_string(std::min<int64_t>(std::llround(minutes), 360))},
                    {"suite", shell_quoted(suite.string())},
                    {"suite_in_yaml", json_line(suite.string())},
                    {"shards", std::to_string(options.shards)},
                    {"shard_list", fmt::format("{}", fmt::join(shards, ", "))}};
  if (options.system == CiSystem::none) return workflows;
  if (options.system == CiSystem::slurm) {
    values["exe"] = shell_quoted(options.exe.empty() ? kBuiltProgram : options.exe.string());
    workflows.files[".bench/slurm-night"] = fill_template("slurm-night", values);
    return workflows;
  }
  values.merge(python_values(trials));
  const bool compiles = std::ranges::any_of(
      trials, [](const Trial& each) { return runtime_of(each.spec).needs_compiler; });
  // The pinned archive and the runtimes' versions are those of this machine's architecture.
  values.merge(Strings{{"runner", kIsArm ? "ubuntu-24.04-arm" : "ubuntu-24.04"},
                       {"cpu", kIsArm ? "aarch64" : "x86_64"},
                       {"has_compiler", compiles ? "command -v c++ && " : ""},
                       {"compiler", compiles ? " g++" : ""}});
  add_installer(options, build, trials, values, workflows);
  if (options.exe.empty() &&
      std::ranges::all_of(trials, [](const Trial& each) { return each.spec.has("net"); }))
    workflows.steps.emplace_back(
        "The suite has only built-in networks, and no program of your own (--exe), so a pull "
        "request has "
        "nothing to compare and will fail. Add a model, or remove the job for pull requests.");
  if (options.system == CiSystem::gitlab) {
    add_gitlab_files(values, workflows);
  } else {
    workflows.files[".github/workflows/bench-nightly.yml"] =
        fill_template("github-nightly.yml", values);
    workflows.files[".github/workflows/bench-pull-request.yml"] =
        fill_template("github-pull-request.yml", values);
  }
  return workflows;
}

}  // namespace bench
