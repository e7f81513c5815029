#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/comparison_document.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// How much a report shows, from the least important part to the most.
struct Allowance {
  size_t folded_rows = 200;
  size_t improvements = 20;
  size_t regressions = 30;
  size_t detailed_cases = SIZE_MAX;
  size_t listed_cases = SIZE_MAX;

  // Gives up some of what matters least. False if nothing is left.
  bool shrink() {
    constexpr size_t kFewest = 3;
    if (folded_rows > 0) {
      folded_rows /= 3;
    } else if (improvements > kFewest || regressions > kFewest) {
      size_t& rows = improvements > kFewest ? improvements : regressions;
      rows = std::max(rows / 2, kFewest);
    } else if (detailed_cases > 1 && (detailed_cases > 10 || listed_cases <= 50)) {
      detailed_cases = detailed_cases * 3 / 4;
    } else if (listed_cases > 0) {
      listed_cases /= 2;
    } else {
      return std::exchange(detailed_cases, 0) > 0;
    }
    return true;
  }
};

class Report {
 public:
  Report(const Comparison& comparison, const Allowance& allowance)
      : comparison_(comparison), allowance_(allowance) {}

  std::string write() {
    const std::vector<const Outcome*> cases = worst_first(comparison_);
    const auto first = [&](size_t count) {
      return std::vector(cases.begin(),
                         cases.begin() + static_cast<ptrdiff_t>(std::min(count, cases.size())));
    };
    Document open = opening_notes(comparison_);
    open.resize(std::min(open.size(), allowance_.listed_cases), Paragraph{});
    open.insert(open.begin(), verdict_sentence(comparison_));
    if (cases.size() > 1) open.emplace_back(overview_table(first(allowance_.listed_cases)));
    Document improved;
    Document folded;
    for (const Outcome* each : first(allowance_.detailed_cases)) {
      const bool stands_out = each->verdict != Verdict::pass || cases.size() == 1 ||
                              !each->diff.waivers.empty() || !each->not_checked.empty();
      Document& place = stands_out ? open : folded;
      if (cases.size() > 1) place.emplace_back(case_title(*each));
      append(place, case_answer(*each));
      add_rows(*each, {RowVerdict::slower, RowVerdict::waived, RowVerdict::added},
               allowance_.regressions, "", place);
      append(place, case_commands(*each));
      add_rows(*each, {RowVerdict::faster, RowVerdict::removed}, allowance_.improvements,
               "Improvements in " + each->id, improved);
      if (stands_out && each->diff.total) folded.emplace_back(Heading{each->id});
      append(folded, case_method(*each));
      add_rows(*each, {RowVerdict::unclear, RowVerdict::same}, allowance_.folded_rows, "", folded);
    }
    append(open, improved);
    std::string text = write_markdown(open);
    if (!folded.empty())
      text += "\n<details><summary>Everything else</summary>\n\n" + write_markdown(folded) +
              "\n</details>\n";
    size_t rows = 0;
    for (const Outcome* each : cases) rows += each->diff.ops.size() + each->diff.layers.size();
    if (rows > shown_ || cases.size() > allowance_.listed_cases) {
      text += "\n" +
              omission_text(rows - shown_,
                            cases.size() - std::min(cases.size(), allowance_.listed_cases)) +
              "\n";
    }
    return text;
  }

 private:
  void add_rows(const Outcome& each, std::initializer_list<RowVerdict> verdicts, size_t most,
                std::string heading, Document& document) {
    for (const auto& [subject, changes] :
         {std::pair("Layer", &each.diff.layers), std::pair("Operator", &each.diff.ops)}) {
      Changes rows = ranked(*changes, verdicts);
      rows.resize(std::min(rows.size(), most));
      if (rows.empty()) continue;
      shown_ += rows.size();
      if (changes == &each.diff.ops && operators_are_layers(each.diff)) continue;
      if (!heading.empty()) document.emplace_back(Heading{std::exchange(heading, {})});
      document.emplace_back(change_table(subject, rows, each));
    }
  }

  const Comparison& comparison_;
  const Allowance& allowance_;
  size_t shown_ = 0;
};

}  // namespace

std::string write_comparison_markdown(const Comparison& comparison, size_t room) {
  Allowance allowance{.detailed_cases = comparison.cases.size(),
                      .listed_cases = comparison.cases.size()};
  std::string text;
  do {
    text = Report(comparison, allowance).write();
  } while (text.size() >= room && allowance.shrink());
  return text;
}

}  // namespace bench
