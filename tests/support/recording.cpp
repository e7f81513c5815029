#include "tests/support/recording.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/parsing.hpp"
#include "base/text_input.hpp"
#include "baselines/judge/judge.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/engine/profiler.hpp"
#include "harness/sampling/decision.hpp"
#include "harness/sampling/recording.hpp"
#include "harness/sampling/rehearsal.hpp"
#include "harness/sampling/selftest.hpp"

namespace bench::test {

namespace {

// Hands out a recorded round's iterations, from the start again if they run out. On each further
// lap a coin, the same for both workers, decides whether they swap recordings. Otherwise one
// interruption would become a stall that keeps coming back to the same side.
class ReplayWorker : public Worker {
 public:
  ReplayWorker(const std::function<Case(bool swaps)>& recording, size_t seed)
      : recorded_(recording(false)), swapped_(recording(true)), coin_(seed) {}

  std::vector<int64_t> take_turn(const Turn& turn) override {
    const std::vector<Iteration>& all = recorded_.rounds[0].iterations;
    std::vector<int64_t> durations(turn.iterations);
    for (int64_t& duration : durations) {
      const size_t at = taken_.size() % all.size();
      if (at == 0 && !taken_.empty()) swaps_ = coin_() % 2 == 0;
      const std::vector<Iteration>& lap = swaps_ ? swapped_.rounds[0].iterations : all;
      duration = taken_.emplace_back(lap[at % lap.size()]).duration;
    }
    return durations;
  }

  Result finish() override {
    recorded_.rounds[0].iterations = taken_;
    return {{recorded_}};
  }

 private:
  Case recorded_;
  Case swapped_;
  std::mt19937 coin_;
  bool swaps_ = false;
  std::vector<Iteration> taken_;
};

// As for a model. One recorded round serves as the rehearsal.
Outcome replay_pair(const std::array<StartWorker, 2>& sides, const JudgeOptions& options,
                    const Host& host) {
  const double start = host.clock();
  const RehearsalLength length{.fewest_calls = 15};
  const Footprints footprints = {rehearse(sides[0], false, length, host),
                                 rehearse(sides[1], false, length, host)};
  return decide_paired(sides, footprints, {.may_start_together = false}, options, host, start)
      .parts.at(0);
}

}  // namespace

NoiseRecording::NoiseRecording(const Path& file) {
  const std::vector<std::string> lines = split(read_text_file(file), '\n');
  const std::vector<std::string> titles = split(lines[0], ',');
  for (size_t at = 3; at < titles.size(); ++at) {
    const std::vector<std::string> parts = split(titles[at], ':');
    rows_.push_back({.name = parts[1], .op = parts[0]});
  }
  for (size_t at = 1; at < lines.size() && !lines[at].empty(); ++at) {
    std::vector<double> numbers;
    for (const std::string& cell : split(lines[at], ',')) numbers.push_back(std::stod(cell));
    rounds_.resize(static_cast<size_t>(numbers[0]) + 1);
    rounds_.back()[static_cast<size_t>(numbers[1])].emplace_back(numbers.begin() + 3,
                                                                 numbers.end());
  }
}

std::vector<std::string> NoiseRecording::one_percent_layers() const {
  Samples side;
  for (size_t round = 0; round < 12; ++round) side.add(case_of(round, false, {}));
  return layers_near_one_percent(side);
}

Case NoiseRecording::case_of(size_t round, bool second, const Slowdown& slowdown) const {
  std::vector<double> factors;
  for (const Row& row : rows_) {
    const auto found = slowdown.contains("*") ? slowdown.find("*") : slowdown.find(row.name);
    factors.push_back(found == slowdown.end() ? 1 : found->second);
  }
  Case result{.info = {.id = "noise", .rows = rows_}, .rounds = {{}}};
  for (const std::vector<double>& times : rounds_[round % rounds_.size()][second ? 1 : 0]) {
    std::vector<int64_t> stamps = {0};
    for (size_t row = 0; row < times.size(); ++row)
      stamps.push_back(stamps.back() + std::llround(times[row] * factors[row]));
    result.rounds[0].iterations.push_back(iteration_from_stamps(stamps));
  }
  return result;
}

Outcome NoiseRecording::replay(Method method, size_t first, bool swapped,
                               const Slowdown& slowdown) const {
  // A round counts as a second, so the budget is the length of the recording.
  std::array<size_t, 2> next = {first, first};
  const Host host{[&] { return static_cast<double>(next[1]); }};
  const JudgeOptions options{.budget = static_cast<double>(round_count())};
  const auto worker = [&](size_t side, bool second, const Slowdown& factors) -> StartWorker {
    return [&, side, second, factors](const Start& /*start*/) {
      const size_t round = next.at(side)++;
      return std::make_unique<ReplayWorker>(
          [&](bool swaps) {
            return case_of(round, second != (swaps && method == Method::paired), factors);
          },
          round);
    };
  };
  const StartWorker head = worker(1, !swapped, slowdown);
  if (method != Method::stored) return replay_pair({worker(0, swapped, {}), head}, options, host);
  try {
    const Samples base =
        require_fit(record_rounds(Sampler({worker(1, swapped, {})}, host), options)).side;
    return decide_stored(base, Sampler({head}, host), options);
  } catch (const TooNoisy&) {
    return {};
  }
}

Outcome NoiseRecording::resample(const Policy& policy, std::mt19937& random) const {
  std::vector<size_t> draws(round_count());
  for (size_t at = 0; at < draws.size(); ++at) draws[at] = (2 * at) + (random() % 2);
  std::ranges::shuffle(draws, random);
  std::array<size_t, 2> next{};
  const auto worker = [&](size_t side) -> StartWorker {
    return [&, side](const Start& /*start*/) {
      const size_t draw = draws[next.at(side)++ % draws.size()];
      return std::make_unique<ReplayWorker>(
          [&](bool swaps) { return case_of(draw / 2, (draw % 2 == side) != swaps, {}); }, draw);
    };
  };
  const Host host{[&] { return static_cast<double>(next[1]); }};
  return replay_pair({worker(0), worker(1)},
                     {.policy = policy, .budget = static_cast<double>(round_count())}, host);
}

Record NoiseRecording::draw(RecordKind kind, size_t rounds, double factor,
                            std::mt19937& random) const {
  for (size_t round = singles_.size(); round < round_count(); ++round) {
    Samples base;
    Samples head;
    base.add(case_of(round, false, {}));
    head.add(case_of(round, true, {}));
    Outcome single = judge(base, head, Method::paired, {}).outcome;
    single.evidence.head_rounds = static_cast<int64_t>(rounds);
    singles_.push_back(record_of(kind, single));
  }
  Record record = singles_[0];
  record.kind = kind;
  record.verdict = Verdict::pass;
  record.rounds = static_cast<int64_t>(rounds);
  // Neighbouring rounds, as one night's are, with the sides in a random order.
  const size_t first = random() % round_count();
  std::vector<double> signs(rounds);
  for (double& sign : signs) sign = random() % 2 == 0 ? 1 : -1;
  std::vector<double> logs(rounds);
  for (size_t row = 0; row < record.rows.size(); ++row) {
    for (size_t i = 0; i < rounds; ++i)
      logs[i] = signs[i] * singles_[(first + i) % round_count()].rows[row].log_ratio;
    const Moments moments = moments_of(logs);
    record.rows[row].log_ratio = moments.mean + std::log(factor);
    record.rows[row].standard_error = std::max(moments.deviation, 0.002) / std::sqrt(moments.count);
  }
  return record;
}

std::string day_text(size_t night) {
  using namespace std::chrono;
  const year_month_day day(sys_days(2010y / 1 / 1) + days(night));
  return fmt::format("{}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
}

std::string commit_of_night(size_t night) { return fmt::format("c{:06}{:a>33}", night, ""); }

std::vector<Record> simulated_history(const NoiseRecording& noise, size_t runs, size_t step_at,
                                      double factor, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Record> records;
  double baseline_level = 1;
  for (size_t run = 0; run < runs; ++run) {
    const double level = run >= step_at ? factor : 1;
    for (const RecordKind kind : {RecordKind::run, RecordKind::link}) {
      if (kind == RecordKind::link && run % 10 != 9) continue;
      Record& record = records.emplace_back(noise.draw(
          kind, kind == RecordKind::run ? 4 + (random() % 5) : 16, level / baseline_level, random));
      record.date = fmt::format("{}T00:00:0{}Z", day_text(run), static_cast<int>(kind));
      record.commit = commit_of_night(run);
      record.base_build = fmt::format("build{}", run / 10);
      if (kind == RecordKind::run) continue;
      record.head_build = fmt::format("build{}", (run / 10) + 1);
      baseline_level = level;
    }
  }
  return records;
}

}  // namespace bench::test
