#pragma once

#include <functional>
#include <map>
#include <vector>

namespace bench {

// The logarithm of a ratio of times, and half the width of a 95% interval that holds at all looks.
struct Gap {
  double value = 0;
  double margin = 0;

  // Whether the two can be told apart.
  bool is_clear() const;
};

// Ranks cases by rounds of two, so that only two ever need memory. Each meets the leader, and goes
// on until the two can be told apart or are surely level. A case that proves faster takes the lead,
// and only those near it need meet it too. The times are the least-squares fit to all pairs'
// rounds.
class Tournament {
 public:
  // Takes one round, and returns the logarithm of the first case's time over the second's.
  using PlayRound = std::function<double(size_t first, size_t second)>;

  struct Entrant {
    // A rough logarithm of its time, which chooses the first leader.
    double guess = 0;
    // Added to the logarithm of its time, to rank by something that is proportional to that.
    double handicap = 0;
    bool may_lead = true;
  };

  explicit Tournament(PlayRound play) : play_(std::move(play)) {}

  // Takes the rounds that a ranking needs. Those of earlier calls count again. Returns the leader,
  // which is among the best that may lead.
  size_t settle(std::vector<Entrant> entrants);

  // Of the last ranking, with the handicaps.
  Gap gap(size_t first, size_t second) const;

  // The cases from the best to the worst, each with its place. Those that cannot be told from the
  // first of a place share it.
  std::vector<std::pair<size_t, int64_t>> places() const;

  size_t rounds_of(size_t entrant) const;

 private:
  // Returns false if the case needed none.
  bool play_next_rounds(size_t entrant);
  void fit();

  PlayRound play_;
  std::vector<Entrant> entrants_;
  // By a pair in rising order.
  std::map<std::pair<size_t, size_t>, std::vector<double>> rounds_;
  size_t leader_ = 0;
  // The logarithms of the times, and their covariances in units of squared margins.
  std::vector<double> times_;
  std::vector<std::vector<double>> covariances_;
};

}  // namespace bench
