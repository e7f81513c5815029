#include "harness/runtimes/engine/workload.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "baselines/model/metrics.hpp"
#include "harness/engine/inspection.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/program.hpp"

namespace bench {

Workload::Workload(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs)
    : Workload{spec, now_ns(), prepare(spec, registry, needs)} {}

Workload::Workload(const CaseSpec& spec, int64_t start_ns, Prepared prepared)
    : backend_(std::move(prepared.backend)),
      executor_(make_plan(std::move(prepared.graph), *backend_, prepared.lookahead)),
      info_(describe_plan(executor_.plan())) {
  info_.metrics[kSetupMetric] = now_ns() - start_ns;
  info_.id = spec.id();
  info_.config = spec.config();
  info_.traits.is_imported_model = spec.has("model");
  for (const Value& value : executor_.plan().graph.values) {
    // The importers can stretch a batch, and refuse to guess any other axis.
    if (spec.has("model") && value.role == ValueRole::input)
      info_.inputs.push_back({value.name, value.type.shape, {0}});
  }
  if (const std::optional<bool> is_first = executor_.plan().graph.makes_first_token)
    info_.traits.total_is = *is_first ? kFirstTokenMetric : kPerTokenMetric;
  // A model may have a batch of its own.
  if (const std::optional<int64_t> batch = executor_.plan().graph.batch)
    info_.config["batch"] = *batch;
  const BackendInfo backend = backend_->info();
  if (backend.threads != spec.threads())
    info_.warnings.push_back(
        fmt::format("--threads asks for {}, and OMP_THREAD_LIMIT lets only {} run.", spec.threads(),
                    backend.threads));
  const auto fused =
      std::ranges::find_if(info_.rows, [](const Row& row) { return row.members.size() > 1; });
  if (backend.has_user_kernels && fused != info_.rows.end()) {
    info_.warnings.push_back(
        fmt::format("--fuse merged layers, first {}, and so bypasses the kernels of '{}' for them. "
                    "Drop --fuse to time those.",
                    fmt::join(fused->members, " and "), spec.text("backend")));
  }
  if (backend.has_user_kernels && spec.has("dtype"))
    info_.warnings.push_back(fmt::format(
        "--dtype bypasses the kernels of '{}', which take only f32.", spec.text("backend")));
}

void Workload::warm_up(int64_t iterations) {
  const int64_t start = now_ns();
  for (int64_t done = 0; done < iterations; ++done) {
    check_interruption();
    if (inspected_) {
      executor_.run_all();
    } else {
      inspect_once();
    }
  }
  info_.warmup_iterations += iterations;
  info_.warmup_ns += now_ns() - start;
}

CaseInfo Workload::describe() {
  inspect_once();
  // Only now, since kernels may load libraries when they first run.
  info_.environment = describe_environment();
  const BackendInfo backend = backend_->info();
  info_.environment.facts["isa"] = backend.isa;
  info_.environment.facts["threads"] = int64_t{backend.threads};
  info_.environment.libraries = backend.library_versions;
  if (const auto& sources = executor_.plan().graph.sources; !sources.empty())
    info_.config["model_sha256"] = digest_of_files(sources);
  if (const Swapper* swapper = executor_.swapper()) {
    info_.environment.facts["weights_in_page_cache_percent"] =
        static_cast<int64_t>(100 * swapper->cached_fraction());
  }
  info_.metrics[kPeakMemoryMetric] = resident_bytes("VmHWM");
  if (info_.memory) {
    info_.memory->process_peak_bytes = resident_bytes("VmHWM");
    info_.memory->process_resident_bytes = resident_bytes("VmRSS");
  }
  return info_;
}

void Workload::inspect_once() {
  if (!std::exchange(inspected_, true)) first_times_ = inspect_numbers(executor_, info_);
}

}  // namespace bench
