#pragma once

#include "baselines/judge/circumstances.hpp"

namespace bench {

// A row, a metric or the outputs: something that can fail the case.
struct DecidingRow {
  Level level = Level::total;
  // The comparison that decided it. For a waived row, that is not the one in the report.
  Change change{};
  // Whether only its best times are as good as the base's.
  bool is_typically_slower = false;
  // Whether it will fail if further rounds show the same.
  bool is_suspect = false;
};

// What the judge found, apart from the rows.
struct Standing {
  Method method = Method::paired;
  size_t base_rounds = 0;
  size_t head_rounds = 0;
  // Why the two sides' times say nothing about each other, if so.
  Reason incomparable{};
  // What else stands in the way of a pass, the most telling first.
  std::vector<Reason> gaps{};
  bool total_decides = true;
  bool machine_changed_speed = false;
  bool is_last_look = false;
};

// Gives an outcome that has its diff the verdict, its reason and its doubt. Returns whether another
// round could change the verdict, or name another culprit.
bool conclude(std::vector<DecidingRow> rows, const Standing& standing, Outcome& outcome);

}  // namespace bench
