#pragma once

#include "baselines/formats/comparison_file.hpp"
#include "baselines/model/comparison.hpp"
#include "reports/change_tables.hpp"
#include "reports/document.hpp"
#include "reports/method_text.hpp"

namespace bench {

// The answer first, then why, then the rows that moved. `most_rows` bounds each kind of row.
Document comparison_document(const Comparison& comparison, size_t most_rows);

// The same for a pull-request comment: what matters in the open, the rest folded, within `room`.
std::string write_comparison_markdown(const Comparison& comparison, size_t room = kMostMarkdown);

// One test for each case and for each row that is slower.
std::string write_junit(const Comparison& comparison);

std::string write_comparison_json(const Comparison& comparison, RawSamples raw);

// The parts that these reports are made of.

std::vector<const Outcome*> worst_first(const Comparison& comparison);

// "2 of 5 cases regressed, 1 has no verdict."
Heading verdict_sentence(const Comparison& comparison);

// One line for each waiver that some case needed, and for each case that was skipped.
Document opening_notes(const Comparison& comparison);

Table overview_table(const std::vector<const Outcome*>& cases);
Heading case_title(const Outcome& each);

// The headline, what differs, what was not checked, and the warnings.
Document case_answer(const Outcome& each);

// To reproduce the failure, and to accept it or record a missing baseline.
Document case_commands(const Outcome& each);

// The functions whose time grew in that row, if it was sampled.
Bullets grown_functions(const Change& row, size_t most);

}  // namespace bench
