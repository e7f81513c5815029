#include "baselines/history/trend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

// The chance that a flat history reports a change, and again that it reports drift.
constexpr double kFalseChangeRate = 0.01;
// The variance of a step of which nothing is known.
constexpr double kUnknown = 1;
// Noise has heavier tails than the normal law, so bounds are those of Student's t with so many
// degrees.
constexpr double kTailFreedom = 40;

// A reference build, as links place it among the others.
struct Build {
  const Build* parent = nullptr;
  size_t depth = 0;
  // By row: its level, and the variance of the link from the parent.
  std::vector<double> levels;
  std::vector<double> link_variances;
};

double variance_between(const Build* a, const Build* b, size_t row) {
  double variance = 0;
  while (a != b) {
    if (a->depth < b->depth) std::swap(a, b);
    if (a->parent == nullptr) return kUnknown;
    variance += a->link_variances[row];
    a = a->parent;
  }
  return variance;
}

class Analysis {
 public:
  explicit Analysis(const std::vector<Record>& records) {
    for (const Record& record : records) {
      for (const RowRatio& ratio : record.rows) {
        const auto [entry, is_new] =
            places_[static_cast<size_t>(ratio.level)].emplace(ratio.name, trend_.rows.size());
        if (is_new) trend_.rows.push_back({ratio.level, ratio.name});
        round_variances_.resize(trend_.rows.size());
        trend_.rows[entry->second].limit = ratio.limit;
        RoundVariance& pooled = round_variances_[entry->second];
        pooled.sum += std::pow(ratio.standard_error, 2) * static_cast<double>(record.rounds);
        ++pooled.count;
      }
    }
    last_bases_.resize(trend_.rows.size());
    for (const Record& record : records) {
      trend_.id = record.id;
      if (record.kind == RecordKind::link) add_link(record);
      if (record.kind == RecordKind::run) add_run(record);
    }
  }

  void find_changes() {
    for (RowTrend& row : trend_.rows) {
      row.shifts =
          find_shifts(row.points, critical_z(row, 2 * std::max<size_t>(row.points.size(), 1)),
                      std::log1p(row.limit / 2));
    }
  }

  void measure_drift(const Record& direct) {
    trend_.drift_basis =
        fmt::format("the pinned build, measured directly on {}", direct.date.substr(0, 10));
    for (const RowRatio& ratio : direct.rows)
      set_drift(place_of(ratio), ratio.log_ratio, variance_of(ratio, direct));
  }

  void chain_drift(const std::string& pinned_build) {
    const bool is_pinned = builds_.contains(pinned_build);
    // A chain that does not reach the pin says nothing of the drift from it.
    if (!is_pinned && !pinned_build.empty()) return;
    const Build* origin = is_pinned ? &builds_[pinned_build] : first_base_;
    trend_.drift_basis = fmt::format("the {}, through the chain of baselines",
                                     is_pinned ? "pinned build" : "first baseline");
    for (size_t row = 0; row < trend_.rows.size(); ++row) {
      const std::vector<Point>& points = trend_.rows[row].points;
      if (points.empty() || points.back().run != last_paired_run_) continue;
      const double links = variance_between(origin, last_bases_[row], row);
      if (links < kUnknown)
        set_drift(row, points.back().level - origin->levels[row], points.back().variance + links);
    }
  }

  Trend take() { return std::move(trend_); }

 private:
  struct RoundVariance {
    double sum = 0;
    double count = 0;
  };

  size_t place_of(const RowRatio& ratio) const {
    return places_[static_cast<size_t>(ratio.level)].at(ratio.name);
  }

  // A few rounds can agree by luck, so no run counts as calmer than the average one.
  double variance_of(const RowRatio& ratio, const Record& record) const {
    const RoundVariance& pooled = round_variances_[place_of(ratio)];
    return std::max(std::pow(ratio.standard_error, 2),
                    pooled.sum / pooled.count / static_cast<double>(record.rounds));
  }

  // The total, the operators and the layers each get a third of the error rate.
  double critical_z(const RowTrend& row, size_t tests) const {
    const size_t peers = places_[static_cast<size_t>(row.level)].size();
    return t_critical(kTailFreedom,
                      kFalseChangeRate / static_cast<double>(kLevels.size() * peers * tests));
  }

  // One that no link leads to carries on from the last level, and nothing is judged across the gap.
  const Build& build_named(const std::string& digest) {
    const auto [entry, is_new] = builds_.try_emplace(digest);
    for (size_t row = 0; is_new && row < trend_.rows.size(); ++row) {
      const std::vector<Point>& points = trend_.rows[row].points;
      entry->second.levels.push_back(points.empty() ? 0 : points.back().level);
    }
    if (first_base_ == nullptr) first_base_ = &entry->second;
    return entry->second;
  }

  void add_link(const Record& link) {
    const Build& parent = build_named(link.base_build);
    Build child{&parent, parent.depth + 1, parent.levels,
                std::vector(trend_.rows.size(), kUnknown)};
    for (const RowRatio& ratio : link.rows) {
      child.levels[place_of(ratio)] += ratio.log_ratio;
      child.link_variances[place_of(ratio)] = variance_of(ratio, link);
    }
    builds_.try_emplace(link.head_build, std::move(child));
  }

  void add_run(const Record& run) {
    for (const RowRatio& ratio : run.rows) {
      const Build& base = build_named(run.base_build);
      const size_t row = place_of(ratio);
      const Build* before = std::exchange(last_bases_[row], &base);
      last_paired_run_ = trend_.runs.size();
      trend_.rows[row].points.push_back(
          {last_paired_run_, base.levels[row] + ratio.log_ratio, variance_of(ratio, run),
           before == nullptr ? 0 : variance_between(before, &base, row), ratio.head_ms});
    }
    trend_.runs.push_back({run.kind,
                           run.id,
                           run.date,
                           run.commit,
                           run.machine,
                           run.verdict,
                           run.base_build,
                           "",
                           run.rounds,
                           {},
                           run.causes});
  }

  void set_drift(size_t at, double level, double variance) {
    RowTrend& row = trend_.rows[at];
    const double error = std::sqrt(variance);
    row.drift = {std::exp(level), std::exp(level - (2 * error)), std::exp(level + (2 * error)),
                 level > std::max(std::log1p(row.limit), critical_z(row, 1) * error)};
  }

  Trend trend_;
  // By Level, then by name: the index of the row.
  std::array<std::unordered_map<std::string, size_t>, 3> places_;
  std::vector<RoundVariance> round_variances_;
  std::map<std::string, Build> builds_;
  const Build* first_base_ = nullptr;
  std::vector<const Build*> last_bases_;
  size_t last_paired_run_ = 0;
};

}  // namespace

bool Trend::has_drifted() const {
  return std::ranges::any_of(rows,
                             [](const RowTrend& row) { return row.drift && row.drift->exceeds; });
}

size_t Trend::undecided_runs() const {
  const auto decided = std::find_if(runs.rbegin(), runs.rend(), [](const Record& run) {
    return run.verdict == Verdict::pass || run.verdict == Verdict::regression;
  });
  return static_cast<size_t>(decided - runs.rbegin());
}

std::string Trend::commit_range(const RowTrend& row, const Shift& shift) const {
  const auto commit = [&](size_t at) {
    const std::string& hash = runs[row.points[at].run].commit;
    return hash.empty() ? "?" : hash.substr(0, 10);
  };
  return commit(shift.at - 1) + ".." + commit(shift.at);
}

Trend analyse_history(const std::vector<Record>& records, const std::string& pinned_build) {
  Analysis analysis(records);
  analysis.find_changes();
  // Only the newest measurement says how things stand now.
  const auto direct = std::find_if(records.rbegin(), records.rend(), [](const Record& record) {
    return record.kind != RecordKind::link;
  });
  const bool is_paired = direct != records.rend() && !direct->rows.empty();
  const bool is_direct = is_paired && direct->base_build == pinned_build;
  if (is_direct) {
    analysis.measure_drift(*direct);
  } else if (is_paired || pinned_build.empty()) {
    analysis.chain_drift(pinned_build);
  }
  Trend trend = analysis.take();
  trend.is_pinned = !pinned_build.empty();
  const std::optional<Drift> total = trend.rows.empty() ? std::nullopt : trend.rows[0].drift;
  if (!total) {
    trend.gap = DriftGap::unpaired;
  } else if (total->high > 1 + trend.rows[0].limit &&
             (!is_direct || direct->verdict != Verdict::pass)) {
    trend.gap = DriftGap::too_wide;
  }
  for (RowTrend& row : trend.rows) {
    // Without a pin, all that was accepted since the first baseline would count against the case.
    if (row.drift && pinned_build.empty()) row.drift->exceeds = false;
  }
  return trend;
}

}  // namespace bench
