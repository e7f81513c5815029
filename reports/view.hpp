#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/spelling.hpp"
#include "baselines/model/aggregate.hpp"
#include "baselines/model/comparison.hpp"
#include "reports/standalone/dumps.hpp"

namespace bench {

enum class Grouping : uint8_t { op, layer, iteration, function };

inline constexpr std::array<Named<Grouping>, 4> kGroupings = {{{"op", Grouping::op},
                                                               {"layer", Grouping::layer},
                                                               {"iteration", Grouping::iteration},
                                                               {"function", Grouping::function}}};

// Which rows of a result to show, and in what order.
struct View {
  Grouping by = Grouping::op;
  // By default iterations stand in order, and all else by its time in a typical iteration.
  std::optional<SortKey> sort_by{};
  bool ascending = false;
  // An operator's name, or else a part of some names. Empty shows all.
  std::string op{};
  size_t top = SIZE_MAX;
  // The iteration that a timeline opens on, from 1; 0 for a typical one.
  size_t iteration = 0;
  // What a run looked like beside its baseline, by case id.
  std::map<std::string, Outcome> baselines{};
};

struct IterationStats {
  // From 1.
  size_t number = 0;
  CallStats time{};
  const Row* slowest = nullptr;
  double slowest_ns = 0;
};

// The percent of an iteration from which the time outside any operator is told.
inline constexpr double kNotableOutside = 10;

// A case's rows, filtered, sorted and cut. It points into the case and the view.
struct Selection {
  std::vector<OpStats> ops;
  std::vector<LayerStats> layers;
  std::vector<IterationStats> iterations;
  // In the order of their layers, or the longest first if View::top cuts them.
  std::vector<std::pair<const Row*, const FunctionTime*>> functions;
  // Of the whole case, whatever the filter.
  double op_time = 0;
  std::vector<double> iteration_times;
  double typical_whole = 0;
  double outside_operators = 0;
  const Outcome* baseline = nullptr;

  // By the name of a forward layer: its median, and the sum of those of its backward steps.
  std::map<std::string, std::pair<double, double>> directions;

  // Of all the operators' time, summed over the whole run.
  double percent(const CallStats& time) const;
  // Of typical_whole().
  double percent_of_iteration(double typical) const;

  // Of the layer or of the one that it serves; null unless the case has backward steps.
  const std::pair<double, double>* both_directions(const Row& row) const;

  // The row's change against the baseline, or null.
  const Change* change_of(const OpStats& op) const;
  const Change* change_of(const LayerStats& layer) const;
};

Selection select(const Case& result, const View& view);

// Whether a table of the operators would only repeat the layers, as with spans and benchmarks.
bool operators_are_layers(const Case& result);

// The operators of the case that View::op asks for.
std::vector<OpStats> matching_ops(const Case& result, const std::string& wanted);

// Throws, with a spelling hint, if View::op matches nothing in any case.
void require_known_op(const std::vector<std::string>& ops, const std::string& wanted);
void require_known_op(const Result& result, const std::string& wanted);

// The layer's time at the machine's limit as a fraction of its median, and "compute" or "memory".
struct RoofShare {
  double share = 0;
  std::string bound{};
};

std::optional<RoofShare> roof_share(const LayerStats& layer);

}  // namespace bench
