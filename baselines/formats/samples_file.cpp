#include "baselines/formats/samples_file.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/model/metrics.hpp"

namespace bench {
namespace {

constexpr const char* kMetricsKey = "overheads";

// Whole nanoseconds, unless the time is so short that they would blur it.
Json time_json(double time) {
  const bool whole = std::abs(time) >= 1000 || time == std::round(time);
  return whole ? Json(std::llround(time)) : Json(time);
}

// The longest times matter only between files of runs.
Json track_json(const Series& track, Detail detail, bool with_longest) {
  Json json = {{"min_ns", Json::array()}, {"median_ns", Json::array()}};
  for (const RoundTimes& round : track) {
    json["min_ns"].push_back(time_json(round.min));
    json["median_ns"].push_back(time_json(round.median));
    if (with_longest) json["max_ns"].push_back(time_json(round.max));
    if (detail == Detail::rounds) continue;
    Json& values = json["samples_ns"].emplace_back(Json::array());
    for (const double value : round.values) values.push_back(time_json(value));
  }
  return json;
}

Series track_from(const Json& json, size_t rounds) {
  Series track;
  for (size_t round = 0; round < rounds; ++round) {
    track.push_back({json.at("min_ns").at(round), json.at("median_ns").at(round)});
    if (json.contains("max_ns")) track.back().max = json.at("max_ns").at(round);
    if (json.contains("samples_ns")) json.at("samples_ns").at(round).get_to(track.back().values);
  }
  return track;
}

bool same_times(const Series& a, const Series& b) {
  return std::ranges::equal(a, b, [](const RoundTimes& x, const RoundTimes& y) {
    return x.min == y.min && x.median == y.median;
  });
}

}  // namespace

Json samples_json(const Samples& side, Detail detail) {
  const auto series_json = [&](const Series& series) {
    return track_json(series, detail, side.info.row_scheme == RowScheme::detailed);
  };
  Json json = heading_json(side.info);
  for (const auto& [name, values] : side.metrics) json[kMetricsKey][name] = values;
  FieldWriter{json}.optional("total_is_unprofiled", side.total_is_unprofiled);
  json["total"] = series_json(side.total);
  json["between_layers"] = series_json(side.between);
  json["controls_ns"] = side.controls;
  FieldWriter{json}.optional("iterations", side.iterations);
  json.update(info_json(side.info));
  for (size_t row = 0; row < side.info.rows.size(); ++row) {
    Json& entry = json["rows"][row];
    entry["time"] = series_json(side.whole[row]);
    FieldWriter{entry}.optional("missed_iterations", side.missed[row]);
    if (!same_times(side.whole[row], side.self[row])) {
      entry["self_time"] = series_json(side.self[row]);
    }
  }
  return json;
}

Samples samples_from(const Json& json) {
  const size_t rounds = json.at("total").at("min_ns").size();
  if (rounds == 0) fail("it has no rounds");
  Samples side{.info = info_from(json),
               .total = track_from(json.at("total"), rounds),
               .between = track_from(json.at("between_layers"), rounds)};
  json.at("controls_ns").get_to(side.controls);
  side.iterations = json.value("iterations", int64_t{0});
  side.total_is_unprofiled = json.value("total_is_unprofiled", false);
  const Json measured = json.value(kMetricsKey, Json::object());
  for (const std::string_view name : stored_metric_names()) {
    if (measured.contains(name)) measured.at(name).get_to(side.metrics[name]);
  }
  for (const Json& row : json.at("rows")) {
    side.missed.push_back(row.value("missed_iterations", int64_t{0}));
    if (side.missed.back() < 0 || side.missed.back() > side.iterations)
      fail("a row misses more iterations than there are");
    side.whole.push_back(track_from(row.at("time"), rounds));
    side.self.push_back(track_from(row.value("self_time", row.at("time")), rounds));
    if (best_time({&side.whole.back()}) < 0 || best_time({&side.self.back()}) < 0) {
      fail("a time is negative");
    }
  }
  return side;
}

}  // namespace bench
