#include "harness/runtimes/onnxruntime/ort_worker.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "harness/runtimes/models/model_worker.hpp"
#include "harness/runtimes/onnxruntime/analysis.hpp"

namespace bench::ort {
namespace {

void take_out_waits(const WaitLog& waits, Iteration& iteration) {
  const auto shorten = [&](auto& stretch) {
    const int64_t end = waits.own_time(stretch.start + stretch.duration);
    stretch.start = waits.own_time(stretch.start);
    stretch.duration = std::max<int64_t>(end - stretch.start, 0);
  };
  shorten(iteration);
  for (Span& span : iteration.spans) {
    const double own_share =
        static_cast<double>(span.self) / static_cast<double>(std::max<int64_t>(span.duration, 1));
    shorten(span);
    span.self = std::llround(own_share * static_cast<double>(span.duration));
  }
}

class OrtWorker final : public models::ModelWorker {
 public:
  OrtWorker(const CaseSpec& spec, models::ModelAnalysis analysis, int64_t warmup)
      : ModelWorker(spec, std::move(analysis)), library_(spec.text("runtime")) {
    SessionSettings settings = settings_of(spec);
    settings.profile_prefix = folder_.path() / "profile";
    start([&]() -> Session& { return *(session_ = std::make_unique<Session>(library_, settings)); },
          warmup);
  }

 private:
  void note_profiled_run(int64_t /*start*/, int64_t end) override { ends_.push_back(end); }

  void end_profiling() override { profile_ = session_->end_profiling(); }

  Case read_nodes(size_t warmup, const WaitLog* waits) override {
    Case profile = read_profile(profile_, warmup);
    std::vector<Iteration>& iterations = profile.rounds.at(0).iterations;
    if (iterations.size() != ends_.size())
      fail(
          "ONNX Runtime's profile holds {} of {} iterations, since it keeps a million events at "
          "most. Give `bench run` fewer --iterations. To gate so many nodes, time the model from "
          "a program with --cmd.",
          iterations.size(), ends_.size());
    // Its clock is a constant away from ours, and we read ours later.
    int64_t offset = INT64_MAX;
    for (size_t at = 0; at < iterations.size(); ++at)
      offset = std::min(offset, ends_[at] - iterations[at].start - iterations[at].duration);
    for (Iteration& iteration : iterations) {
      iteration.move_to(iteration.start + offset);
      if (waits != nullptr) take_out_waits(*waits, iteration);
    }
    return profile;
  }

  void describe_runtime(CaseInfo& info) const override {
    info.traits.kernels_are_providers = true;
    info.environment.libraries[kLibraryName] = library_.version();
  }

  ScratchFolder folder_;
  Library library_;
  std::unique_ptr<Session> session_;
  Path profile_;
  // By our clock, which the profiler's spans are moved to.
  std::vector<int64_t> ends_;
};

}  // namespace

std::unique_ptr<Worker> make_worker(const CaseSpec& spec, models::ModelAnalysis analysis,
                                    int64_t warmup) {
  return std::make_unique<OrtWorker>(spec, std::move(analysis), warmup);
}

}  // namespace bench::ort
