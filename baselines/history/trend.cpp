#include "baselines/history/trend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "baselines/history/steps.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

// The chance that a flat history reports a change, and again that it reports drift.
constexpr double kFalseChangeRate = 0.01;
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
    if (a->parent == nullptr) return kUnknownVariance;
    variance += a->link_variances[row];
    a = a->parent;
  }
  return variance;
}

class Analysis {
 public:
  // With a `machine`, only the runs on that kind give points.
  explicit Analysis(const std::vector<Record>& records, std::optional<std::string> machine = {})
      : machine_(std::move(machine)) {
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

  const RowTrend& series(size_t row) const { return trend_.rows[row]; }

  // Of a change point, by row.
  std::vector<double> critical_zs() const {
    std::vector<double> all;
    all.reserve(trend_.rows.size());
    for (const RowTrend& row : trend_.rows)
      all.push_back(critical_z(row, 2 * std::max<size_t>(row.points.size(), 1)));
    return all;
  }

  // By the newest measurement on its kind of machine, which alone says how things stand now.
  void find_drift(const std::vector<Record>& records, const std::string& pinned_build) {
    const auto direct = std::find_if(records.rbegin(), records.rend(), [&](const Record& record) {
      return record.kind != RecordKind::link && is_own(record);
    });
    const bool is_paired = direct != records.rend() && !direct->rows.empty();
    const bool is_direct = is_paired && direct->base_build == pinned_build;
    if (is_direct) {
      measure_drift(*direct);
    } else if (is_paired || pinned_build.empty()) {
      chain_drift(pinned_build);
    }
    trend_.drift_machine = direct == records.rend() ? "" : direct->machine;
    const std::optional<Drift> total = trend_.rows.empty() ? std::nullopt : trend_.rows[0].drift;
    if (!total) {
      trend_.gap = DriftGap::unpaired;
    } else if (total->high > 1 + trend_.rows[0].limit &&
               (!is_direct || direct->verdict != Verdict::pass)) {
      trend_.gap = DriftGap::too_wide;
    }
    for (RowTrend& row : trend_.rows) {
      // Without a pin, all that was accepted since the first baseline would count against the case.
      if (row.drift && pinned_build.empty()) row.drift->exceeds = false;
    }
  }

  const Trend& trend() const { return trend_; }
  Trend take() { return std::move(trend_); }

 private:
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
      if (links < kUnknownVariance)
        set_drift(row, points.back().level - origin->levels[row], points.back().variance + links);
    }
  }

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
                std::vector(trend_.rows.size(), kUnknownVariance)};
    for (const RowRatio& ratio : link.rows) {
      const std::vector<Point>& points = series(place_of(ratio)).points;
      // A step that another kind of machine measured may not be one here, and the reverse.
      if (!is_own(link) && !points.empty() &&
          std::abs(parent.levels[place_of(ratio)] + ratio.log_ratio - points.back().level) >
              std::log1p(ratio.limit / 2)) {
        child.levels[place_of(ratio)] = points.back().level;
        continue;
      }
      child.levels[place_of(ratio)] += ratio.log_ratio;
      child.link_variances[place_of(ratio)] = variance_of(ratio, link);
    }
    builds_.try_emplace(link.head_build, std::move(child));
  }

  bool is_own(const Record& record) const { return !machine_ || record.machine == *machine_; }

  void add_run(const Record& run) {
    const size_t index = run_count_++;
    if (!is_own(run)) return;
    for (const RowRatio& ratio : run.rows) {
      const Build& base = build_named(run.base_build);
      const size_t row = place_of(ratio);
      const Build* before = std::exchange(last_bases_[row], &base);
      last_paired_run_ = index;
      trend_.rows[row].points.push_back(
          {index, base.levels[row] + ratio.log_ratio, variance_of(ratio, run),
           before == nullptr ? 0 : variance_between(before, &base, row), ratio.head_ms,
           ratio.log_ratio});
    }
  }

  void set_drift(size_t at, double level, double variance) {
    RowTrend& row = trend_.rows[at];
    const double error = std::sqrt(variance);
    row.drift = {std::exp(level), std::exp(level - (2 * error)), std::exp(level + (2 * error)),
                 level > std::max(std::log1p(row.limit), critical_z(row, 1) * error)};
  }

  std::optional<std::string> machine_;
  Trend trend_;
  size_t run_count_ = 0;
  // By Level, then by name: the index of the row.
  std::array<std::unordered_map<std::string, size_t>, 3> places_;
  std::vector<RoundVariance> round_variances_;
  std::map<std::string, Build> builds_;
  const Build* first_base_ = nullptr;
  std::vector<const Build*> last_bases_;
  size_t last_paired_run_ = 0;
};

std::vector<Record> runs_among(const std::vector<Record>& records) {
  std::vector<Record> runs;
  for (const Record& record : records) {
    if (record.kind != RecordKind::run) continue;
    std::vector<RowRatio>& rows = runs.emplace_back(record).rows;
    std::erase_if(rows, [](const RowRatio& row) { return row.cause.empty(); });
    rows.shrink_to_fit();
  }
  return runs;
}

// Each kind of machine has its own series. All runs together see a little more, as where one kind
// takes over from another, but a difference between the kinds looks like many steps to them.
std::vector<Sighting> sightings_of(size_t row, const RowTrend& all, double z,
                                   const std::vector<Analysis>& kinds) {
  std::vector<Sighting> found;
  for (const Analysis& kind : kinds)
    std::ranges::move(sightings_in(kind.series(row), row, z, 2), std::back_inserter(found));
  // All kinds may have run on one slow night.
  for (const Sighting& pooled : sightings_in(all, row, z, std::max<size_t>(kinds.size(), 1) + 1)) {
    const auto is_the_same = [&](const Sighting& own) {
      return own.step.before <= pooled.step.after && pooled.step.before <= own.step.after;
    };
    const auto denies = [&](const Analysis& kind) {
      return contradicts(kind.series(row), pooled.step);
    };
    if (kinds.empty() ||
        (std::ranges::none_of(found, is_the_same) && std::ranges::none_of(kinds, denies)))
      found.push_back(pooled);
  }
  return found;
}

// `trend` has the points of all runs in one series, and is left with those of each kind.
void find_steps(const std::vector<Analysis>& kinds, const std::vector<double>& critical_z,
                Trend& trend) {
  std::vector<Sighting> sightings;
  for (size_t row = 0; row < trend.rows.size(); ++row) {
    std::ranges::move(sightings_of(row, trend.rows[row], critical_z[row], kinds),
                      std::back_inserter(sightings));
    if (kinds.empty()) continue;
    std::vector<Point>& points = trend.rows[row].points;
    points.clear();
    for (const Analysis& kind : kinds)
      std::ranges::copy(kind.series(row).points, std::back_inserter(points));
    std::ranges::sort(points, {}, &Point::run);
  }
  trend.steps = steps_of(std::move(sightings), trend);
}

void take_worst_drift(const std::vector<Analysis>& kinds, Trend& trend) {
  const auto gravity = [&](size_t at) {
    const Trend& own = kinds[at].trend();
    const Drift total = own.rows.empty() ? Drift() : own.rows[0].drift.value_or(Drift());
    return std::tuple(trend.kinds[at].is_current, own.has_drifted(),
                      trend.is_pinned && own.gap != DriftGap::none, total.ratio);
  };
  size_t worst = 0;
  for (size_t at = 1; at < kinds.size(); ++at) worst = gravity(at) > gravity(worst) ? at : worst;
  const Trend& own = kinds[worst].trend();
  std::tie(trend.drift_machine, trend.drift_basis, trend.gap) =
      std::tie(own.drift_machine, own.drift_basis, own.gap);
  for (size_t row = 0; row < trend.rows.size(); ++row) trend.rows[row].drift = own.rows[row].drift;
}

}  // namespace

bool Trend::has_drifted() const {
  return std::ranges::any_of(rows,
                             [](const RowTrend& row) { return row.drift && row.drift->exceeds; });
}

size_t Trend::undecided_runs() const {
  size_t most = 0;
  for (const MachineStanding& kind : kinds)
    most = std::max(most, kind.is_current ? kind.undecided_runs : 0);
  return most;
}

const Point* RowTrend::point_of(size_t run) const {
  const auto found = std::ranges::lower_bound(points, run, {}, &Point::run);
  return found != points.end() && found->run == run ? &*found : nullptr;
}

std::vector<std::string> Trend::machines() const {
  std::vector<std::string> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &MachineStanding::machine);
  return names;
}

std::vector<const MachineStanding*> Trend::failing_kinds() const {
  std::vector<const MachineStanding*> failing;
  for (const MachineStanding& kind : kinds) {
    if (kind.is_current && kind.failing_since) failing.push_back(&kind);
  }
  std::ranges::stable_sort(failing, {}, &MachineStanding::failing_since);
  return failing;
}

size_t Trend::worst_run() const {
  return std::ranges::max(kinds, {},
                          [&](const MachineStanding& kind) {
                            return std::tuple(kind.is_current, kind.failing_since.has_value(),
                                              kind.machine == drift_machine && has_drifted(),
                                              runs[kind.last_run].verdict, kind.last_run);
                          })
      .last_run;
}

Trend analyse_history(const std::vector<Record>& records, const std::string& pinned_build) {
  Analysis all(records);
  const std::vector<double> critical_zs = all.critical_zs();
  all.find_drift(records, pinned_build);
  Trend trend = all.take();
  trend.runs = runs_among(records);
  trend.kinds = standings_of(trend.runs);
  trend.is_pinned = !pinned_build.empty();
  std::vector<Analysis> kinds;
  if (trend.kinds.size() > 1) {
    kinds.reserve(trend.kinds.size());
    for (const MachineStanding& kind : trend.kinds)
      kinds.emplace_back(records, kind.machine).find_drift(records, pinned_build);
    take_worst_drift(kinds, trend);
  }
  find_steps(kinds, critical_zs, trend);
  return trend;
}

}  // namespace bench
