#pragma once

#include "baselines/model/comparison.hpp"
#include "reports/document.hpp"

namespace bench {

using Changes = std::vector<const Change*>;

// Whether its interval lies over its limit, though it has not failed.
bool is_unproven(const Change& change);

// Of the total, of operators or of layers.
Table change_table(const char* subject, const Changes& changes, const Outcome& each);

// Whether a table of the operators would only repeat the layers, as with spans and benchmarks.
bool operators_are_layers(const Diff& found);

// The metrics and the outputs, as far as they were compared.
Table metric_table(const Outcome& each);

// The layers that moved, then the total and the operators. `most_rows` bounds each kind of row.
Document row_tables(const Outcome& each, size_t most_rows);

}  // namespace bench
