#include "tests/support/simulator.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "harness/sampling/decision.hpp"
#include "harness/sampling/rehearsal.hpp"
#include "harness/system/file_tracer.hpp"

namespace bench::test {
namespace {

struct Noise {
  // Deviations of logarithms: the machine's speed over seconds, one call, and one layer in a call.
  double drift;
  double call;
  double layer;
  // Of a stall in one call, which counts as its own time.
  double stall_chance;
};

// Near the spreads of the recordings that the replay tests use.
constexpr Noise kQuiet{0.03, 0.01, 0.03, 0.003};
constexpr Noise kLoaded{0.15, 0.025, 0.045, 0.01};

// A clock, and a machine whose speed and load are functions of its time.
class SimulatedMachine {
 public:
  struct Moment {
    double slowness = 1;
    double rivals = 0;
  };

  SimulatedMachine(MachineKind machine, unsigned seed)
      : random(seed),
        noise(machine.load == Load::quiet ? kQuiet : kLoaded),
        cores(machine.cores),
        load_(machine.load) {
    level_ = noise.drift * normal();
  }

  double normal() { return normal_(random); }
  double uniform() { return std::uniform_real_distribution()(random); }

  // Student's t with three degrees of freedom. A table is quicker than a draw for every layer.
  double heavy_tailed() {
    static const std::vector<double> kDraws = [] {
      std::mt19937 own(1);
      std::vector<double> draws(1 << 16);
      for (double& draw : draws) draw = std::student_t_distribution(3.0)(own);
      return draws;
    }();
    return kDraws[random() % kDraws.size()];
  }

  Moment moment() {
    constexpr double kCellSeconds = 0.05;
    constexpr double kKept = 0.975;
    const auto cell = static_cast<size_t>(seconds / kCellSeconds);
    while (moments_.size() <= cell) {
      level_ = (kKept * level_) + (std::sqrt(1 - (kKept * kKept)) * noise.drift * normal());
      if (uniform() < 0.05) rivals_ = 5 - rivals_;
      moments_.push_back({std::exp(level_), load_ == Load::quiet ? 0 : rivals_});
    }
    return moments_[cell];
  }

  // Rounds run together, and within each of them its sides may.
  void run_together(size_t count, const std::function<void(size_t at)>& work) {
    const double begin = seconds;
    double end = begin;
    together_.push_back(count);
    for (size_t at = 0; at < count; ++at) {
      seconds = begin;
      work(at);
      end = std::max(end, seconds);
    }
    together_.pop_back();
    seconds = end;
  }

  bool runs_both_sides() const { return together_.size() == 2; }

  // How many times as long a start takes for the others that go on.
  double crowding() const {
    const size_t starts =
        std::accumulate(together_.begin(), together_.end(), size_t{1}, std::multiplies());
    return std::max(static_cast<double>(starts) / static_cast<double>(cores), 1.0);
  }

  std::mt19937_64 random;
  Noise noise;
  double seconds = 0;
  size_t cores;

 private:
  Load load_;
  std::vector<size_t> together_;
  std::normal_distribution<double> normal_;
  double level_ = 0;
  double rivals_ = 2;
  std::vector<Moment> moments_;
};

// The rows of a program, and each one's part of the work.
struct Network {
  explicit Network(const SimulatedProgram& program) : shares(program.layers) {
    for (size_t at = 0; at < shares.size(); ++at) {
      shares[at] = std::exp(static_cast<double>(at * 7 % 50) / 12);
      rows.push_back({.name = fmt::format("layer{}", at), .op = fmt::format("op{}", at % 8)});
    }
    const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= sum;
    *std::ranges::min_element(shares, {}, [](double share) { return std::abs(share - 0.01); }) *=
        program.layer_factor;
  }

  std::vector<double> shares;
  std::vector<Row> rows;
};

class SimulatedWorker : public Worker {
 public:
  SimulatedWorker(const SimulatedProgram& program, const Network& network,
                  SimulatedMachine& machine, const Start& start)
      : program_(program),
        network_(network),
        machine_(machine),
        luck_(std::exp(program.luck * machine.normal()) * (machine.uniform() < 0.1 ? 1.05 : 1)),
        has_pool_(program.parallel_share > 0 && start.threads == Threads::users_own),
        result_{.info = {.id = "simulated", .rows = network.rows}, .rounds = {{}}} {
    for (const double share : network.shares)
      shares_.push_back(share * (network.rows.size() > 1 ? 1 + (0.008 * machine.normal()) : 1));
  }

  Capabilities capabilities() const override {
    return {.profiling_costs_time = shares_.size() > 1,
            .has_own_time = !has_pool_,
            .may_have_default_pool = has_pool_};
  }
  Usage usage() const override { return usage_; }
  void bind_threads(int /*first_cpu*/, bool needs_all_cores) override {
    is_bound_ = !needs_all_cores;
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations(turn.iterations);
    for (int64_t& duration : durations) {
      duration = std::llround(1e6 * call(turn.by_own_time));
      if (turn.is_profiled) {
        duration = result_.rounds[0].iterations.emplace_back(split(duration)).duration;
      } else {
        result_.rounds[0].unprofiled.push_back(duration);
      }
    }
    return durations;
  }

  Result finish() override { return {{std::move(result_)}}; }

 private:
  double work_ms() {
    ++calls_;
    double ms =
        program_.cpu_ms * std::accumulate(network_.shares.begin(), network_.shares.end(), 0.0);
    if (calls_ > program_.late_after) ms *= program_.late_factor;
    if (program_.rare_every > 0 &&
        (program_.is_periodic ? calls_ : machine_.random()) % program_.rare_every == 0)
      ms += program_.rare_ms;
    return ms * luck_ * std::exp(machine_.noise.call * machine_.heavy_tailed());
  }

  // Returns its milliseconds, and moves the clock.
  double call(bool by_own_time) {
    const auto [slowness, rivals] = machine_.moment();
    double cpu = work_ms() * slowness;
    if (machine_.uniform() < machine_.noise.stall_chance)
      cpu += std::min(3 / std::pow(machine_.uniform(), 1 / 1.5), 300.0);
    const double others = rivals + (machine_.runs_both_sides() && is_bound_ ? 1 : 0);
    const double stretch = 1 + (others * std::exp(0.2 * machine_.normal()));
    cpu = std::max(cpu, program_.deadline_ms / stretch);
    const double serial = has_pool_ ? 1 - (program_.parallel_share / 2) : 1;
    const double wall = (cpu * serial * stretch) + program_.sleep_ms;
    usage_.wall_ns += std::llround(1e6 * wall);
    usage_.cpu_ns += std::llround(1e6 * cpu);
    usage_.queued_ns += std::llround(1e6 * cpu * (stretch - 1));
    usage_.idle_ns += std::llround(1e6 * program_.sleep_ms);
    usage_.has_helpers = has_pool_;
    machine_.seconds += wall / 1e3;
    return by_own_time ? cpu + program_.sleep_ms : wall;
  }

  Iteration split(int64_t duration) {
    Iteration iteration;
    iteration.spans.reserve(shares_.size());
    const double scale = static_cast<double>(duration) /
                         std::accumulate(network_.shares.begin(), network_.shares.end(), 0.0);
    const double noise = shares_.size() > 1 ? machine_.noise.layer : 0;
    for (uint32_t row = 0; row < shares_.size(); ++row) {
      // As in real layers, noise mostly adds time.
      const double draw = noise * machine_.heavy_tailed();
      const int64_t ns =
          std::llround(scale * shares_[row] * (draw > 0 ? 1 + draw : 1 / (1 - (draw / 2))));
      iteration.spans.push_back({row, 0, iteration.duration, ns, ns});
      iteration.duration += ns;
    }
    return iteration;
  }

  const SimulatedProgram& program_;
  const Network& network_;
  SimulatedMachine& machine_;
  double luck_;
  bool has_pool_;
  Usage usage_;
  std::vector<double> shares_;
  bool is_bound_ = false;
  // The warm-up has had two.
  size_t calls_ = 2;
  Case result_;
};

StartWorker simulated_workers(const SimulatedProgram& program, SimulatedMachine& machine) {
  return [&, network = Network(program)](const Start& start) {
    machine.seconds += (program.start_seconds + (2e-3 * program.cpu_ms)) *
                       (machine.crowding() + machine.moment().rivals);
    // A simulated program reads itself, and touches nothing else.
    if (start.file_log >= 0)
      write_all(start.file_log, static_cast<char>(LogMark::read) + std::string("/program"));
    return std::make_unique<SimulatedWorker>(program, network, machine, start);
  };
}

}  // namespace

Outcome simulate_gate(const SimulatedProgram& base, const SimulatedProgram& head, MachineKind kind,
                      unsigned seed, const JudgeOptions& options) {
  SimulatedMachine machine(kind, seed);
  const Host host{
      .clock = [&] { return machine.seconds; },
      .seed = seed,
      .run_together = [&](size_t count, const auto& work) { machine.run_together(count, work); },
      .cpus = [&] { return std::vector<int>(machine.cores); }};
  const std::array sides = {simulated_workers(base, machine), simulated_workers(head, machine)};
  MadeFiles made;
  const Footprints footprints = rehearse_sides(sides, {true, true}, options, host, made);
  return std::move(
      decide_paired(sides, footprints, {.cores = kind.cores, .memory_bytes = 1e9}, options, host, 0)
          .parts.at(0));
}

GateCounts simulate_gates(const SimulatedProgram& base, const SimulatedProgram& head,
                          MachineKind kind, unsigned count, const JudgeOptions& options,
                          unsigned first_seed) {
  GateCounts counts;
  for (unsigned seed = first_seed; seed < first_seed + count; ++seed) {
    const Outcome outcome = simulate_gate(base, head, kind, seed, options);
    if (outcome.verdict == Verdict::inconclusive) {
      ++(outcome.doubt == Doubt::precision ? counts.tolerated : counts.withheld);
    } else {
      ++(outcome.verdict == Verdict::pass ? counts.passed : counts.failed);
    }
    counts.seconds += outcome.evidence.seconds;
    counts.rounds += static_cast<double>(outcome.evidence.head_rounds);
  }
  return counts;
}

}  // namespace bench::test
