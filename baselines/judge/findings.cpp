#include "baselines/judge/findings.hpp"

#include <algorithm>
#include <set>

#include "baselines/judge/patterns.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

using Fault = Finding::Kind;

// Good kernels take one to two times their roof.
constexpr double kUsualOverRoof = 1.5;

// Of the iteration. Healthy models spend some time on each of the latter kinds.
double least_share(Fault kind) {
  switch (kind) {
    case Fault::quantisation:
    case Fault::conversions:
    case Fault::page_faults: return 0.15;
    case Fault::outside_layers:
    case Fault::under_roof: return 0.25;
    default: return 0.05;
  }
}

// Noise only adds time, so the best call decides whether a layer is slow. 0 without a roof.
double times_its_roof(const LayerStats& layer) {
  return roof_ns(*layer.row) > 0 ? layer.time.min / roof_ns(*layer.row) : 0;
}

bool mentions_type(const Row& row, std::initializer_list<std::string_view> types) {
  return std::ranges::any_of(row.inputs, [&](const RowTensor& input) {
    return std::ranges::any_of(types, [&](std::string_view type) {
      return input.layout.starts_with(type) || input.layout.ends_with(type);
    });
  });
}

bool is_emulated(const Row& row, const Environment& environment) {
  const std::string sets = property_text(environment.facts, "instruction_sets");
  return row.cost.flops > 0 &&
         ((mentions_type(row, {"bfloat16", ":bf16"}) && sets.find("bf16") == std::string::npos) ||
          (mentions_type(row, {"float16"}) && sets.find("fp16") == std::string::npos &&
           sets.find("asimdhp") == std::string::npos));
}

bool is_rest(const Row& row) { return row.holds_layers && row.op.starts_with('('); }

class FindingSearch {
 public:
  FindingSearch(const Case& own, const Result& result)
      : info_(own.info),
        result_(result),
        layers_(aggregate_layers(own)),
        iteration_ns_(median(iteration_times(own))) {}

  std::vector<Finding> run() {
    const std::vector<Fusable> fusable = fusable_layers(info_, layers_);
    for (const LayerStats& layer : layers_) note_slow_kernel(layer);
    for (const Fusable& each : fusable) claim(each.kind, *each.layer, each.saved_share);
    for (const LayerStats& layer : layers_) note_overhead(layer);
    std::vector<Finding> findings = {idle_threads(), page_faults()};
    for (auto& [kind, stakes] : stakes_) {
      std::ranges::stable_sort(stakes, std::greater(), &Stake::ns);
      Finding& finding = findings.emplace_back(Finding{kind});
      for (const Stake& stake : stakes) {
        finding.layers.push_back(stake.layer->row);
        finding.ms += to_ms(stake.ns);
      }
      finding.amount = roof_ns(*finding.layers[0]) / std::max(stakes[0].layer->median, 1.0);
    }
    // A profiler's own cost would pass for a fault of a smaller network.
    constexpr double kLeastMs = 0.05;
    std::erase_if(findings, [&](const Finding& each) {
      return each.ms < std::max(least_share(each.kind) * to_ms(iteration_ns_), kLeastMs);
    });
    // Page faults make layers look slow.
    if (std::ranges::count(findings, Fault::page_faults, &Finding::kind) > 0)
      std::erase_if(findings, [](const Finding& each) { return each.kind == Fault::under_roof; });
    for (Finding& each : findings) each.ms = std::min(each.ms, to_ms(iteration_ns_));
    std::ranges::stable_sort(findings, std::greater(), &Finding::ms);
    return findings;
  }

 private:
  struct Stake {
    const LayerStats* layer;
    double ns;
  };

  // A layer belongs to the first finding that claims it.
  void claim(Fault kind, const LayerStats& layer, double share) {
    if (claimed_.insert(&layer).second) stakes_[kind].push_back({&layer, share * layer.typical});
  }

  void note_slow_kernel(const LayerStats& layer) {
    const Row& row = *layer.row;
    const double over = times_its_roof(layer);
    if (info_.traits.kernels_are_providers && row.cost.flops > 0 &&
        row.kernel == "CPUExecutionProvider" &&
        std::ranges::any_of(info_.rows, [&](const Row& other) {
          return !other.kernel.empty() && other.kernel != row.kernel;
        }))
      claim(Fault::other_provider, layer, 0.5);
    if (over < 2 * kUsualOverRoof) return;
    const double excess = 1 - (kUsualOverRoof / over);
    // Runtimes call their plain loops for small operators reference kernels too.
    if (is_reference_kernel(row.kernel) && row.cost.flops > 0)
      claim(Fault::reference_kernel, layer, excess);
    if (is_emulated(row, info_.environment)) claim(Fault::emulated_type, layer, excess);
    if (row.cost.flops > 0 && row.denormals.weights + row.denormals.inputs > 0)
      claim(Fault::denormals, layer, excess);
  }

  void note_overhead(const LayerStats& layer) {
    constexpr double kFarOverRoof = 6;
    constexpr double kLargeShare = 0.05;
    const Row& row = *layer.row;
    const bool is_int8 = property_text(info_.config, "dtype") == "int8";
    if (operation_of(row).ends_with("uantizeLinear") || is_operation(row, {"FakeQuantize"}) ||
        (is_int8 && row.op == "Convert") ||
        (row.kind == RowKind::reorder && !row.outputs.empty() &&
         (row.outputs[0].layout.ends_with('8') || mentions_type(row, {":u8", ":s8"}))))
      claim(Fault::quantisation, layer, 1);
    if (row.kind == RowKind::reorder ||
        is_operation(row, {"Transpose", "transpose", "Cast", "Convert", "CONT", "CPY",
                           "aten::copy_", "aten::contiguous", "aten::to"}))
      claim(Fault::conversions, layer, 1);
    if (is_rest(row)) claim(Fault::outside_layers, layer, 1);
    if (const double over = times_its_roof(layer);
        row.cost.flops > 0 && over > kFarOverRoof && layer.typical > kLargeShare * iteration_ns_)
      claim(Fault::under_roof, layer, 1 - (kUsualOverRoof / over));
  }

  // Threads that wait mostly spin, so the CPU time hides them. A case of the same sweep with one
  // thread does not.
  Finding idle_threads() const {
    const double threads = property_number(info_.config, "threads");
    if (threads < 2 || !info_.metrics.contains(kCpuTimeMetric)) return {};
    auto work = static_cast<double>(info_.metrics.at(kCpuTimeMetric));
    Properties alone = info_.config;
    alone["threads"] = int64_t{1};
    for (const Case& other : result_.cases) {
      if (other.info.config != alone) continue;
      const auto ranked = [&](const CaseInfo& info) {
        return std::ranges::find(result_.ranking, info.id, &RankedCase::id);
      };
      const bool is_ranked =
          ranked(info_) != result_.ranking.end() && ranked(other.info) != result_.ranking.end();
      work = is_ranked ? iteration_ns_ * ranked(other.info)->ms / ranked(info_)->ms
                       : median(iteration_times(other));
    }
    const double cores = work / iteration_ns_;
    if (cores > 1 + ((threads - 1) / 8)) return {};
    return {Fault::idle_threads, {}, to_ms(iteration_ns_ - (work / threads)), cores};
  }

  Finding page_faults() const {
    const double count = property_number(info_.environment.facts, kPageFaultsFact);
    // Swapping weights faults by design.
    if (info_.config.contains("swap-weights")) return {};
    return {Fault::page_faults,
            {},
            to_ms(count * property_number(info_.environment.facts, kPageFaultCostFact)),
            count};
  }

  const CaseInfo& info_;
  const Result& result_;
  std::vector<LayerStats> layers_;
  double iteration_ns_;
  std::map<Fault, std::vector<Stake>> stakes_;
  std::set<const LayerStats*> claimed_;
};

}  // namespace

std::vector<Finding> findings_of(const Case& own, const Result& result) {
  // A lone layer is run for its own sake, with the conversions that it needs.
  if (own.info.source != kMeasuredSource || own.info.traits.is_device ||
      own.info.config.contains("problem"))
    return {};
  return FindingSearch(own, result).run();
}

}  // namespace bench
