#include "harness/runtimes/protocol.hpp"

#include "base/mask.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/engine/profiler.hpp"
#include "harness/system/process.hpp"

namespace bench {
namespace {

// Over eleven days, and small enough for any sum.
constexpr int64_t kLongestIterationNs = 1'000'000'000'000'000;

void require_plausible(const Case& result, size_t iterations) {
  if (result.rounds.size() != 1 || result.rounds[0].iterations.size() != iterations)
    fail("it reports {} iterations and ran {}", result.iterations().size(), iterations);
  for (const Iteration& iteration : result.rounds[0].iterations) {
    if (iteration.duration <= 0) fail("an iteration took no time");
    if (iteration.spans.empty()) fail("an iteration has no rows");
    for (const Span& span : iteration.spans) {
      if (span.self > span.duration || span.duration > iteration.duration)
        fail("a row took longer than what holds it");
    }
  }
}

}  // namespace

Conversation::Conversation(Exchange exchange, const WorkerSpec& spec)
    : exchange_(std::move(exchange)), greeting_{.build = {.config = spec.request}} {
  // A worker of version 1 refuses any other "version", and ignores the keys that it does not know.
  Json request = {{"format", kWorkerProtocol.name},
                  {"version", 1},
                  {"newest_version", kWorkerProtocol.version},
                  {"case", properties_json(spec.request)}};
  FieldWriter writer{request};
  writer.optional("delays", spec.delays);
  writer.optional("warmup", spec.warmup);
  writer.optional("explain", spec.explains);
  for (const auto& [key, text] : spec.extras) request[key] = text;
  const Json greeting = ask(request);
  kWorkerProtocol.check_header(greeting, "its greeting");
  version_ = greeting.at("version");
  read_greeting(greeting);
  // Waking a team of threads for each short turn can make an iteration four times as long.
  if (auto& layers = greeting_.capabilities.layers;
      !layers.empty() &&
      (greeting_.threads > 1 || CaseSpec::from_request(spec.request).threads() > 1))
    layers.clear();
  if (version_ > 1) return;
  received_ = {.info = info_from(greeting.at("case")), .rounds = {{}}};
  if (received_.info.rows.empty()) fail("it has no rows");
}

Json Conversation::ask(const Json& message) const {
  Json reply = parse_json(exchange_(json_line(message)), "its message");
  if (!reply.contains("error")) return reply;
  the_mask()->add(reply.value("variables", Strings()), Mask::Owner::program);
  throw Refusal(quoted_output(masked_output(reply["error"].get<std::string>())));
}

void Conversation::read_greeting(const Json& reply) {
  const auto paths = [&](const char* key) {
    const auto names = reply.value(key, std::vector<std::string>());
    return std::vector<Path>(names.begin(), names.end());
  };
  greeting_.build.program = reply.value("program", "");
  greeting_.build.libraries = paths("libraries");
  greeting_.build.model_files = paths("model_files");
  if (version_ == 1) return;
  const Json capabilities = reply.value("capabilities", Json::object());
  // A bench names its program. Other workers of earlier releases have no capabilities.
  greeting_.capabilities.profiling_costs_time =
      capabilities.value("profiling_costs_time", !reply.contains("program"));
  greeting_.capabilities.has_own_time = capabilities.value("own_time", false);
  greeting_.capabilities.requests = capabilities.value("requests", size_t{1});
  greeting_.capabilities.concurrency =
      std::min<size_t>(capabilities.value("concurrency", size_t{1}), 1'000'000);
  for (const Json& layer : capabilities.value("layers", Json::array()))
    greeting_.capabilities.layers.push_back({layer.at(0), layer.at(1)});
  greeting_.process = reply.value("pid", 0);
  greeting_.threads = reply.value("threads", 0);
  for (const auto& [key, value] : reply.items()) {
    if (value.is_string()) greeting_.extras[key] = value;
  }
}

std::vector<int64_t> Conversation::read_stamps(const Json& reply) {
  std::vector<int64_t> durations;
  for (const Json& each : reply.at("stamps_ns")) {
    const auto stamps = each.get<std::vector<int64_t>>();
    if (stamps.size() != received_.info.rows.size() + 1)
      fail("an iteration has {} stamps for {} rows", stamps.size(), received_.info.rows.size());
    if (stamps[0] < 0 || !std::ranges::is_sorted(stamps)) fail("its times run backwards");
    durations.push_back(
        received_.rounds[0].iterations.emplace_back(iteration_from_stamps(stamps)).duration);
  }
  return durations;
}

std::vector<int64_t> Conversation::take_turn(const Turn& turn) {
  const size_t iterations = turn.iterations;
  Json order = {{"run", iterations}};
  if (!turn.is_profiled) order["profile"] = false;
  if (turn.by_own_time) order["own_time"] = true;
  FieldWriter{order}.optional("first_request", turn.first_request);
  const Json reply = ask(order);
  std::vector<int64_t> durations =
      version_ == 1 ? read_stamps(reply) : reply.at("durations_ns").get<std::vector<int64_t>>();
  if (durations.size() != iterations)
    fail("it timed {} iterations where {} were asked for", durations.size(), iterations);
  for (const int64_t duration : durations) {
    if (duration <= 0 || duration > kLongestIterationNs) fail("an iteration took {} ns", duration);
  }
  may_have_slept_ = may_have_slept_ || reply.value("slept", true);
  profiled_ += turn.is_profiled ? iterations : 0;
  if (!turn.is_profiled) unprofiled_.insert(unprofiled_.end(), durations.begin(), durations.end());
  return durations;
}

void Conversation::run_until(size_t layer) const { ask({{"until", layer}}); }

Case Conversation::finish(const std::function<Case(const Json& reply)>& read) {
  if (version_ > 1) {
    const Json reply = ask({{"finish", true}});
    received_ = read ? read(reply) : case_from(reply.at("case"));
  }
  require_plausible(received_, profiled_);
  received_.rounds[0].unprofiled = unprofiled_;
  greeting_.build.settings = received_.info.environment.settings;
  return std::move(received_);
}

}  // namespace bench
