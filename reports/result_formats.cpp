#include "reports/result_formats.hpp"

#include "reports/sweep.hpp"
#include "reports/wording.hpp"

namespace bench {

std::string write_result_markdown(const Result& result, const View& view, size_t room) {
  std::string text = write_markdown(result_document(result, view));
  if (text.size() < room) return text;
  for (size_t most = 256, cases = result.cases.size();; most > 1 ? most /= 2 : cases /= 2) {
    Document document;
    size_t dropped = 0;
    for (size_t at = 0; at < result.cases.size(); ++at) {
      const Selection selection = select(result.cases[at], view);
      Table table = result_table(selection, view.by);
      const size_t kept = at < cases ? std::min(most, table.rows.size()) : 0;
      dropped += table.rows.size() - kept;
      if (at >= cases) continue;
      table.rows.resize(kept);
      append(document, case_opening(result.cases[at]));
      document.emplace_back(table);
      append(document, case_totals(result.cases[at].info, selection));
    }
    if (cases > 0 && !result.ranking.empty()) append(document, winner_and_entry(result));
    document.emplace_back(Paragraph{omission_text(dropped, result.cases.size() - cases)});
    text = write_markdown(document);
    if (text.size() < room || cases == 0) return text;
  }
}

const std::vector<ResultFormat>& result_formats() {
  static const std::vector<ResultFormat> kFormats = {
      {"table", nullptr},
      {"json", write_result_json},
      {"csv", write_result_csv},
      {"markdown",
       [](const Result& result, const View& view) { return write_result_markdown(result, view); }},
      {"dumps-table", write_dumps_table},
      {"dumps-json", write_dumps_json},
      {"gbench", write_gbench},
      {"github-action", write_github_action},
      {"bencher", write_bencher},
  };
  return kFormats;
}

}  // namespace bench
