#include "harness/runtimes/programs/command_run.hpp"

#include <poll.h>
#include <unistd.h>

#include <boost/algorithm/string/erase.hpp>
#include <fstream>

#include "base/mask.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/outputs.hpp"
#include "harness/runtimes/programs/python_package.hpp"
#include "harness/runtimes/programs/report.hpp"
#include "harness/runtimes/programs/sized_loops.hpp"
#include "harness/runtimes/protocol.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/deadline.hpp"
#include "harness/system/process_image.hpp"
#include "harness/traces/dialects/onednn.hpp"

namespace bench {
namespace {

// First on the path, so that its version is this program's whatever is installed.
void offer_python_package(const Path& folder, Strings& variables) {
  make_folders(folder / "bench_worker");
  for (const auto& [name, text] : python_package()) {
    if (!(std::ofstream(folder / "bench_worker" / name) << text << std::flush))
      fail("cannot write in '{}': {}. Free some space, or set TMPDIR.", folder.string(),
           system_message(errno));
  }
  std::string& path = variables["PYTHONPATH"];
  path = folder.string() + (path.empty() ? "" : ":" + path);
}

}  // namespace

CommandRun::CommandRun(WorkerSpec spec, double timeout, const std::vector<size_t>& cpus)
    : spec_(std::move(spec)), timeout_(timeout) {
  const Path scratch = absolute(scratch_.path());
  Launch launch{{"/bin/sh", "-c", property_text(spec_.request, "cmd")},
                spec_.variables,
                {{1, output_.descriptor()}, {2, errors_.descriptor()}},
                true,
                scratch,
                property_text(spec_.request, "dir")};
  if (!spec_.program.empty()) {
    launch.command = spec_.arguments;
    launch.command.insert(launch.command.begin(), spec_.program);
  }
  launch.file_log = spec_.file_log;
  launch.cpus = cpus;
  // Both sides must find the same order in their sets.
  launch.variables.emplace("PYTHONHASHSEED", "0");
  launch.variables.emplace(kTelemetrySwitch, "1");
  launch.variables["BENCH_TRACE"] = scratch / "trace.json";
  launch.variables["BENCH_WORKER_SOCKET"] = listener_.name();
  if (!spec_.may_fork) launch.variables["BENCH_WORKER_ONE_ROUND"] = "1";
  if (spec_.trees.differ()) launch.variables["BENCH_WORKER_TREE"] = spec_.trees.own;
  offer_python_package(scratch / "python", launch.variables);
  if (spec_.explains && spec_.is_timed_whole)
    copy_file(scratch / "python/bench_worker/_sampling.py", scratch / "python/sitecustomize.py");
  const Descriptor folder = preload_libraries(spec_, launch);
  if (spec_.program.empty() && !spec_.is_timed_whole && !spec_.hides_from_harnesses) {
    for (const HarnessKind& kind : harnesses())
      harnesses_.push_back(kind.invite(spec_, timeout_, launch));
  }
  variables_ = launch.variables;
  watch_ = {};
  try {
    process_ = std::make_unique<Process>(launch);
  } catch (const Error& error) {
    throw WorkerFailure(spec_, fmt::format("did not start: {}", error.what()));
  }
  for (const auto& harness : harnesses_) harness->watch(process_->id());
}

std::optional<CommandRun::Caller> CommandRun::accept_caller(std::chrono::nanoseconds patience) {
  const timespec time{0, patience.count()};
  std::vector<pollfd> requests;
  requests.reserve(harnesses_.size() + 1);
  for (const auto& harness : harnesses_) requests.push_back({harness->descriptor(), POLLIN, 0});
  requests.push_back({listener_.descriptor(), POLLIN, 0});
  if (::ppoll(requests.data(), requests.size(), &time, nullptr) <= 0) return std::nullopt;
  for (size_t at = 0; at < harnesses_.size(); ++at) {
    Harness& harness = *harnesses_[at];
    if (requests[at].revents != 0 && harness.greet())
      return Caller{.process = harness.process(), .harness = &harness, .kind = &harnesses()[at]};
  }
  return requests.back().revents != 0 ? accept_server() : std::nullopt;
}

std::optional<CommandRun::Caller> CommandRun::accept_server() {
  std::optional<Listener::Peer> peer = listener_.accept();
  if (!peer) return std::nullopt;
  Caller caller{std::move(peer->channel), peer->process};
  the_mask()->add(variables_of(caller.process), Mask::Owner::program);
  const std::optional<std::string> line = caller.channel.receive(timeout_);
  if (!line) return std::nullopt;
  const auto serves = [&](const Json& hello) {
    the_mask()->add(hello.value("variables", Strings()), Mask::Owner::program);
    caller.forks = hello.value("forks", false);
    return !hello.value("exits", false);
  };
  const std::string origin = "the program's first message";
  if (!kWorkerProtocol.read(parse_json(*line, origin), origin, serves)) return std::nullopt;
  return caller;
}

std::optional<CommandRun::Caller> CommandRun::await_caller() {
  for (Deadline deadline(timeout_); !deadline.has_passed();) {
    check_interruption();
    trim_output();
    if (std::optional<Caller> caller = accept_caller(watch_.look(process_->id()))) return caller;
    const std::optional<Exit> exit = process_->wait(0);
    if (!exit) continue;
    // A quick harness may have said all and ended since the last look.
    if (std::optional<Caller> caller = accept_caller({}); caller && caller->harness != nullptr)
      return caller;
    cost_ = watch_.cost(*exit);
    if (std::error_code ignored; std::filesystem::space(scratch_.path(), ignored).available == 0)
      fail(
          "the disk is full, so {} cannot write its trace in '{}'. Free some space, or set TMPDIR.",
          spec_.title, scratch_.path().parent_path().string());
    if (!exit->succeeded()) throw WorkerFailure(spec_, ending(exit));
    return std::nullopt;
  }
  throw WorkerFailure(
      spec_,
      fmt::format("did not end within {:.0f} s and was killed. If it is that slow, raise --budget.",
                  timeout_),
      true);
}

std::string CommandRun::ending(std::optional<Exit> exit) {
  if (!exit) exit = process_->wait(1);
  const std::string command = property_text(spec_.request, "cmd");
  const bool hides_package = command.find("PYTHONPATH=") != std::string::npos &&
                             command.find("$PYTHONPATH") == std::string::npos &&
                             command.find("pytest") == std::string::npos;
  return fmt::format(
      "{}.{}{}", exit ? exit->text() : "closed its socket", errors_.tail(),
      hides_package ? "\nTo keep bench_worker on the path, write PYTHONPATH=DIR:$PYTHONPATH." : "");
}

void CommandRun::trim_output() {
  errors_.trim();
  if (!output_.is_too_long()) return;
  if (!prints_log_) prints_log_ = has_verbose_line(output_.block_at(0));
  if (*prints_log_) return;
  output_.trim([&](size_t offset) {
    if (spec_.compares_printed) hash_block(offset);
  });
}

void CommandRun::hash_block(size_t offset) {
  unhashed_ += output_.block_at(offset);
  const std::string tree = spec_.trees.differ() ? spec_.trees.own.string() : "";
  if (!tree.empty()) boost::erase_all(unhashed_, tree);
  const size_t length = unhashed_.size() - std::min(unhashed_.size(), tree.size());
  hasher_.add(std::string_view(unhashed_).substr(0, length));
  unhashed_.erase(0, length);
}

OutputSample CommandRun::printed() {
  for (size_t offset = output_.trimmed(); offset < output_.size(); offset += Capture::kBlockBytes)
    hash_block(offset);
  hasher_.add(unhashed_);
  OutputSample sample{kTextOutput};
  const std::string digest = hasher_.finish();
  for (const size_t at : {0U, 2U, 4U})
    sample.values.push_back(static_cast<float>(std::stoi(digest.substr(at, 2), nullptr, 16)));
  return sample;
}

std::optional<Result> CommandRun::read_trace() const {
  const Path trace = scratch_.path() / "trace.json";
  const bool wrote_trace = exists(trace);
  if (!wrote_trace && output_.trimmed() > 0) return std::nullopt;
  Saved saved;
  try {
    saved = read_saved(open_bytes(wrote_trace ? trace : output_.path()),
                       wrote_trace ? "$BENCH_TRACE" : "standard output", spec_.trace_options);
  } catch (const Error& error) {
    if (!wrote_trace) return std::nullopt;
    throw WorkerFailure(spec_, fmt::format("wrote a trace that cannot be read: {}", error.what()));
  }
  auto* result = std::get_if<Result>(&saved);
  const bool has_case = result != nullptr && !result->cases.empty();
  // Those two are printed by design. Any other trace that a command prints is just its output.
  const auto is_printed = [](const CaseInfo& info) {
    return info.source == "onednn" || info.traits.has_independent_rows;
  };
  if (has_case && (wrote_trace || is_printed(result->cases[0].info))) return std::move(*result);
  if (!wrote_trace) return std::nullopt;
  throw WorkerFailure(spec_, "wrote a comparison or an empty result, not a trace.");
}

void CommandRun::require_fixed_work(size_t own_programs) const {
  for (const Capture* printed : {&output_, &errors_}) {
    const size_t start = printed->size() - std::min(printed->size(), Capture::kBlockBytes);
    if (const std::string fault = fault_of_sized_loops(printed->block_at(start), own_programs);
        !fault.empty())
      throw WorkerFailure(spec_, fault);
  }
}

std::vector<PythonSample> CommandRun::python_samples() const {
  std::vector<PythonSample> samples;
  for (const Path& file : entries_of(scratch_.path())) {
    if (file.filename().string().starts_with("trace.json.samples."))
      std::ranges::move(read_python_samples(parse_json(read_file(file), file)),
                        std::back_inserter(samples));
  }
  return samples;
}

}  // namespace bench
