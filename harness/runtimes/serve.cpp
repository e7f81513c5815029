#include "harness/runtimes/serve.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "harness/runtimes/engine/engine_worker.hpp"
#include "harness/runtimes/protocol.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/channel.hpp"
#include "harness/system/own_clock.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

std::optional<Json> next_message(Channel& channel) {
  const std::optional<std::string> line = channel.receive(INFINITY);
  return line ? std::optional(parse_json(*line, "the driver's message")) : std::nullopt;
}

Json greeting_of(const Worker& worker, int version) {
  const ReferenceBuild build = worker.build();
  const auto texts = [](const std::vector<Path>& paths) {
    return std::vector<std::string>(paths.begin(), paths.end());
  };
  return {{"format", kWorkerProtocol.name},
          {"version", version},
          {"program", build.program.string()},
          {"libraries", texts(build.libraries)},
          {"model_files", texts(build.model_files)}};
}

void serve_version_1(Channel& channel, EngineWorker& worker) {
  Json greeting = greeting_of(worker, 1);
  greeting["case"] = info_json(worker.describe());
  channel.send(json_line(greeting));
  while (const std::optional<Json> order = next_message(channel)) {
    std::vector<std::vector<int64_t>> stamps(order->at("run").get<size_t>());
    for (auto& iteration : stamps) iteration = worker.stamp_iteration();
    channel.send(json_line({{"stamps_ns", stamps}}));
  }
}

void serve_version_2(Channel& channel, Worker& worker, const Json& extras) {
  Json greeting = greeting_of(worker, 2);
  greeting["pid"] = ::getpid();
  greeting["capabilities"] = {{"profiling_costs_time", worker.capabilities().profiling_costs_time},
                              {"own_time", worker.capabilities().has_own_time},
                              {"requests", worker.capabilities().requests},
                              {"concurrency", worker.capabilities().concurrency}};
  for (const auto& [name, ns] : worker.capabilities().layers)
    greeting["capabilities"]["layers"].push_back(Json::array({name, ns}));
  greeting.update(extras);
  channel.send(json_line(greeting));
  while (const std::optional<Json> order = next_message(channel)) {
    if (order->contains("until")) {
      worker.run_until(order->at("until"));
      channel.send("{}");
      continue;
    }
    if (order->contains("run")) {
      Turn turn{order->at("run"), order->value("profile", true), order->value("own_time", false)};
      FieldReader{*order}.optional("first_request", turn.first_request);
      const int64_t sleeps = thread_sleeps();
      const std::vector<int64_t> durations = worker.take_turn(turn);
      channel.send(json_line({{"durations_ns", durations}, {"slept", thread_sleeps() > sleeps}}));
      continue;
    }
    const Case result = worker.finish().cases.at(0);
    Json json = heading_json(result.info);
    json.update(raw_json(result));
    channel.send(json_line({{"case", json}}));
    return;
  }
}

void serve(Channel& channel, const Json& request, const Registry& registry) {
  kWorkerProtocol.check_header(request, "the request");
  const CaseSpec spec = CaseSpec::from_request(properties_from(request.at("case")));
  const Runtime& runtime = runtime_of(spec);
  if (runtime.serve == nullptr) fail("{} is no case for `bench worker`.", runtime.flag);
  if (request.value("newest_version", request.at("version")) == 1) {
    if (!runtime.builds_graph) fail("this case needs a newer bench to judge it.");
    EngineWorker worker(spec, registry, EngineWorker::Options::from(request));
    serve_version_1(channel, worker);
    return;
  }
  if (request.contains("brief")) describe_briefly();
  Json extras = Json::object();
  const std::unique_ptr<Worker> worker = runtime.serve(spec, registry, request, extras);
  if (request.contains(kProbesKey)) worker->ask_for_probes();
  serve_version_2(channel, *worker, extras);
}

}  // namespace

int serve_as_worker(const Registry& registry) {
  // Again, since a wrapper script may stand between the driver and this process.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  Channel channel{Descriptor(kWorkerDescriptor)};
  const std::optional<Json> request = next_message(channel);
  if (!request) fail("`bench worker` is started by the commands that need it, not by hand.");
  try {
    serve(channel, *request, registry);
    return 0;
  } catch (const std::exception& error) {
    channel.send(json_line({{"error", error.what()}}));
    return 2;
  }
}

}  // namespace bench
