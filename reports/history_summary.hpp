#pragma once

#include "reports/history_document.hpp"

namespace bench {

// Cases that need someone for one kind of reason, or that have news.
struct Concern {
  // The first column is the case's id.
  Table table{};
  // For each row: the index of its trend.
  std::vector<size_t> cases{};
};

// What a reader of the history must know first.
struct HistorySummary {
  Heading verdict{};
  // The gravest first, and none empty.
  std::vector<Concern> concerns{};
  // What was not checked.
  Document notes{};
  // The indices of all trends: those of the concerns first, and then the rest by name.
  std::vector<size_t> order{};
  // By trend: a word or two on how it stands.
  std::vector<Heading> states{};
};

HistorySummary summarise(const History& history);

}  // namespace bench
