#include "harness/runtimes/llama_cpp/worker.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/runtimes/llama_cpp/installation.hpp"
#include "harness/runtimes/llama_cpp/profile.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/program.hpp"
#include "ops/kernel.hpp"

namespace bench::llama {
namespace {

// A BLAS would take every core, whatever llama.cpp is told.
const Adapter& load_with_threads(const CaseSpec& spec) {
  for (const char* name : {"MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"})
    ::setenv(name, std::to_string(spec.threads()).c_str(), 1);
  return load_adapter(spec.text("runtime"));
}

class LlamaWorker final : public Worker {
 public:
  LlamaWorker(const CaseSpec& spec, std::string digest, int64_t warmup)
      : spec_(spec),
        digest_(std::move(digest)),
        files_(model_files(spec.text("model"))),
        adapter_(load_with_threads(spec)),
        profile_(adapter_),
        depth_(static_cast<int>(spec.number("sequence"))),
        prompt_(static_cast<int>(spec.number("prompt"))) {
    const Strings texts = spec.pairs("runtime-option");
    std::vector<Option> options;
    for (const auto& [key, value] : texts) options.push_back({key.c_str(), value.c_str()});
    const int64_t start = now_ns();
    check(adapter_.load_model(files_[0].c_str(), backend_folder(spec.text("runtime")).c_str(),
                              options.data(), options.size()));
    embeds_ = adapter_.embeds();
    if (embeds_ && (depth_ > 0 || (spec.has("generate") && spec.number("generate") > 0)))
      fail("the model gives an embedding and makes no tokens, so it takes only --prompt.");
    generated_ = embeds_ ? 0 : spec.number("generate");
    tokens_.resize(static_cast<size_t>(depth_ + prompt_ + generated_));
    open_context(profile_.observer());
    result_.info.metrics[kSetupMetric] = now_ns() - start;
    // Drawn, and not sampled from the model, so that both sides get the same.
    std::mt19937 random;
    for (int32_t& token : tokens_)
      token = static_cast<int32_t>(random() % static_cast<uint32_t>(adapter_.vocabulary_size()));
    if (depth_ > 0) check(adapter_.decode(tokens_.data(), depth_));
    adapter_.mark();
    for (; result_.info.warmup_iterations < warmup; ++result_.info.warmup_iterations)
      result_.info.warmup_ns += iterate(nullptr, nullptr).all;
  }

  Capabilities capabilities() const override {
    return {.profiling_costs_time = true, .has_own_time = spec_.threads() == 1 && clock_.works()};
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    if (!turn.is_profiled && std::exchange(has_callback_, false)) drop_callback();
    OwnClock* const clock = turn.by_own_time ? &clock_ : nullptr;
    std::vector<int64_t> durations(turn.iterations);
    for (int64_t& duration : durations) {
      const int64_t cpu_start = process_cpu_ns();
      const Times times =
          iterate(clock, turn.is_profiled ? &result_.rounds[0].iterations.emplace_back() : nullptr);
      duration = times.all;
      if (turn.is_profiled) continue;
      measured_[kCpuTimeMetric].push_back(static_cast<double>(process_cpu_ns() - cpu_start));
      if (!embeds_) measured_[kFirstTokenMetric].push_back(static_cast<double>(times.prompt));
      if (generated_ > 0)
        measured_[kPerTokenMetric].push_back(static_cast<double>(times.all - times.prompt) /
                                             static_cast<double>(generated_));
    }
    return durations;
  }

  Result finish() override {
    CaseInfo& info = result_.info;
    info.metrics.emplace(kPeakMemoryMetric, resident_bytes("VmHWM"));
    for (const auto& [name, values] : measured_) info.metrics[name] = std::llround(median(values));
    info.id = spec_.id();
    info.traits = {.vocabulary = spec_.text("backend"), .outputs_follow_version = true};
    info.config = spec_.config();
    info.config["prompt"] = int64_t{prompt_};
    info.config["generate"] = generated_;
    info.config["model_sha256"] = digest_;
    info.config["inputs_sha256"] = digest_of_text(fmt::format("{} {} of {}", depth_, tokens_.size(),
                                                              adapter_.vocabulary_size()))
                                       .substr(0, 12);
    info.environment = describe_environment();
    info.environment.facts["threads"] = int64_t{spec_.threads()};
    info.environment.facts["isa"] = std::string(adapter_.cpu_features());
    info.environment.libraries[kLibraryName] = adapter_.version;
    info.parameters = adapter_.parameters();
    profile_.describe(info);
    return {{std::move(result_)}};
  }

  ReferenceBuild build() const override {
    return {.program = program_path(), .libraries = loaded_libraries(), .model_files = files_};
  }

 private:
  struct Times {
    int64_t prompt = 0;
    int64_t all = 0;
  };

  void check(const char* fault) const {
    if (fault == nullptr) return;
    std::string text = fault;
    std::ranges::replace(text, '\n', ' ');
    fail("llama.cpp {} says: {}.", adapter_.version,
         text.substr(0, text.find_last_not_of(". ") + 1));
  }

  void open_context(Observer* observer) {
    check(adapter_.open_context(static_cast<int>(tokens_.size()), spec_.threads(), observer));
  }

  void drop_callback() {
    constexpr int64_t kLongIterationNs = 2'000'000'000;
    // For a moment, the cache is there twice.
    result_.info.metrics[kPeakMemoryMetric] = resident_bytes("VmHWM");
    open_context(nullptr);
    // The new buffers' page faults would not show in a long iteration.
    if (result_.info.metrics[kFirstIterationMetric] < kLongIterationNs) iterate(nullptr, nullptr);
  }

  // With `profiled`, the nodes' spans go there.
  Times iterate(OwnClock* clock, Iteration* profiled) {
    check(adapter_.rewind());
    const auto decode = [&](TokenPhase phase, size_t first, int count) {
      if (profiled != nullptr) profile_.begin(phase, clock, *profiled);
      check(adapter_.decode(&tokens_[first], count));
      if (profiled != nullptr) profile_.end();
    };
    const int64_t start = restarted_ns(clock);
    decode(TokenPhase::prompt, static_cast<size_t>(depth_), prompt_);
    Times times{now_ns(clock) - start};
    for (size_t at = static_cast<size_t>(depth_) + static_cast<size_t>(prompt_);
         at < tokens_.size(); ++at)
      decode(TokenPhase::generate, at, 1);
    times.all = now_ns(clock) - start;
    if (profiled != nullptr) {
      std::ranges::sort(profiled->spans, {},
                        [](const Span& span) { return std::pair(span.start, -span.duration); });
      profiled->start = start;
      profiled->duration = times.all;
    }
    if (result_.info.metrics.emplace(kFirstIterationMetric, times.all).second) {
      int count = 0;
      const float* const values = adapter_.outputs(&count);
      if (values == nullptr) check("the model gave no output");
      result_.info.outputs = {
          sample_output(std::to_string(count), {values, static_cast<size_t>(count)})};
    }
    return times;
  }

  CaseSpec spec_;
  std::string digest_;
  std::vector<Path> files_;
  const Adapter& adapter_;
  Profile profile_;
  int depth_;
  int prompt_;
  int64_t generated_ = 0;
  bool embeds_ = false;
  // Those in the cache, the prompt, and those that are made.
  std::vector<int32_t> tokens_;
  bool has_callback_ = true;
  OwnClock clock_;
  Case result_{.rounds = {{}}};
  std::map<std::string_view, std::vector<double>> measured_;
};

}  // namespace

// The parts are named "NAME-00001-of-00003.gguf".
std::vector<Path> model_files(const Path& model) {
  const Path path = absolute(model).lexically_normal();
  const std::string name = path;
  constexpr size_t kEnding = std::string_view("-00001-of-00003.gguf").size();
  std::vector<Path> files = {path};
  unsigned part = 0;
  unsigned count = 0;
  // NOLINTNEXTLINE(cert-err34-c): five digits cannot overflow.
  if (name.size() > kEnding &&
      std::sscanf(&name[name.size() - kEnding], "-%5u-of-%5u.gguf", &part, &count) == 2 &&
      count > 0) {
    files.clear();
    for (part = 1; part <= count; ++part)
      files.emplace_back(fmt::format("{}-{:05}-of-{:05}.gguf",
                                     name.substr(0, name.size() - kEnding), part, count));
  }
  for (const Path& file : files) {
    std::string start(32, ' ');
    read_some(open_for_reading(file).get(), start.data(), start.size(), file);
    if (start.starts_with("version https://git-lfs"))
      fail("'{}' is a Git LFS pointer, not the model. Fetch the file with `git lfs pull`.",
           file.string());
    if (!start.starts_with("GGUF"))
      throw Unsupported(
          fmt::format("'{}' is no GGUF file, and llama.cpp runs no other kind.", file.string()));
  }
  return files;
}

std::unique_ptr<Worker> make_worker(const CaseSpec& spec, const std::string& digest,
                                    int64_t warmup) {
  return std::make_unique<LlamaWorker>(spec, digest, warmup);
}

}  // namespace bench::llama
