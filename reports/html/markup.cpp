#include "reports/html/markup.hpp"

#include <fmt/ranges.h>
#include <array>

#include "baselines/formats/json.hpp"
#include "reports/html/report.hpp"

namespace bench::html {
namespace {

std::string block(const Heading& heading) {
  return render("block.html", {{"heading", heading.text}, {"tone", class_of(heading.tone)}});
}
std::string block(const Paragraph& paragraph) {
  return render("block.html", {{"paragraph", paragraph.text}, {"tone", class_of(paragraph.tone)}});
}
std::string block(const Bullets& bullets) {
  return render("block.html", {{"is_list", true}, {"items", bullets.items}});
}
std::string block(const ShellLine& line) {
  return (line.label.empty() ? "" : block(Paragraph{line.label})) +
         render("block.html", {{"command", line.text}});
}
std::string block(const PrintedLines& listing) {
  return render("block.html", {{"is_listing", true}, {"lines", listing.lines}});
}
std::string block(const Table& each) { return table(each); }

// Those of the items from `next` on that lie at that depth, with their parts.
std::string branches(const Tree& tree, size_t& next, size_t depth) {
  std::string text;
  while (next < tree.items.size() && tree.items[next].depth == depth) {
    const TreeItem& item = tree.items[next++];
    text += render("branch.html", {{"text", item.text},
                                   {"tone", class_of(item.tone)},
                                   {"open", item.tone != Tone::plain},
                                   {"parts_html", branches(tree, next, depth + 1)}});
  }
  return text;
}

std::string block(const Tree& tree) {
  size_t next = 0;
  return tree.items.empty()
             ? ""
             : render("frame.html", {{"is_tree", true}, {"body_html", branches(tree, next, 0)}});
}

// Free text would make the table too wide for any screen, so it gets a line below the row.
std::string notes_of(const Table& table, const TableRow& row) {
  std::vector<std::string> notes;
  for (size_t at = 0; at < row.cells.size(); ++at) {
    if (table.columns[at].kind == ColumnKind::detail && !row.cells[at].empty())
      notes.push_back(row.cells[at]);
  }
  if (!row.op.empty() && (notes.empty() || !notes[0].starts_with(row.op)))
    notes.insert(notes.begin(), row.op);
  return fmt::format("{}", fmt::join(notes, " · "));
}

}  // namespace

const char* class_of(Tone tone) {
  constexpr std::array<const char*, 5> kClasses = {"plain", "good", "bad", "unsure", "faint"};
  return kClasses[static_cast<size_t>(tone)];
}

std::string table(const Table& table, const std::vector<RowExtras>& extras,
                  const std::string& picture_title) {
  constexpr size_t kRowsWorthFiltering = 8;
  constexpr size_t kLongestUnwrapped = 44;
  if (table.rows.empty()) return {};
  const Table shown = table.without_empty_columns();
  const auto cells_of = [&](const std::vector<std::string>& texts, size_t first) {
    Json cells = Json::array();
    for (size_t at = first; at < texts.size(); ++at) {
      if (shown.columns[at].kind == ColumnKind::detail) continue;
      cells.push_back({{"text", texts[at]},
                       {"title", shown.columns[at].title},
                       {"wraps", texts[at].size() > kLongestUnwrapped},
                       {"is_number", shown.columns[at].kind == ColumnKind::number}});
    }
    return cells;
  };
  std::string rows_html;
  for (size_t at = 0; at < shown.rows.size(); ++at) {
    const TableRow& row = shown.rows[at];
    const RowExtras own = extras.empty() ? RowExtras() : extras[at];
    rows_html += render("row.html", {{"tone", class_of(row.tone)},
                                     {"name", row.cells[0]},
                                     {"cells", cells_of(row.cells, 1)},
                                     {"has_picture", !picture_title.empty()},
                                     {"picture_html", own.picture_html},
                                     {"more_html", own.more_html},
                                     {"link", own.link},
                                     {"notes", notes_of(shown, row)},
                                     {"width", row.cells.size() + 1}});
  }
  std::vector<std::string> titles;
  titles.reserve(shown.columns.size());
  for (const Column& column : shown.columns)
    titles.push_back(column.title.empty() ? "Note" : column.title);
  return render("table.html", {{"titles", cells_of(titles, 0)},
                               {"picture_title", picture_title},
                               {"name", titles[0]},
                               {"is_long", shown.rows.size() > kRowsWorthFiltering},
                               {"rows_html", rows_html}});
}

std::string blocks(const Document& document) {
  std::string text;
  for (const Block& each : document)
    text += std::visit([](const auto& content) { return block(content); }, each);
  return text;
}

std::string figure(const std::string& caption, const std::string& note,
                   const std::string& chart_html) {
  return chart_html.empty()
             ? ""
             : render("frame.html",
                      {{"caption", caption}, {"note", note}, {"body_html", chart_html}});
}

std::string folded(const std::string& summary, const std::string& body_html, bool open) {
  return body_html.empty()
             ? ""
             : render("frame.html",
                      {{"summary", summary}, {"open", open}, {"body_html", body_html}});
}

std::string grid(const std::string& figures_html) {
  return figures_html.empty()
             ? ""
             : render("frame.html", {{"is_grid", true}, {"body_html", figures_html}});
}

std::string anchored(const std::string& anchor, const std::string& body_html) {
  return body_html.empty() ? ""
                           : render("frame.html", {{"anchor", anchor}, {"body_html", body_html}});
}

std::string page(const Heading& verdict, const std::string& opening_html,
                 const std::vector<Section>& sections, const std::string& script) {
  Json parts = Json::array();
  for (const auto& [id, title, body_html] : sections) {
    if (!body_html.empty())
      parts.push_back({{"id", id}, {"title", title}, {"body_html", body_html}});
  }
  return render("page.html", {{"verdict", verdict.text},
                              {"tone", class_of(verdict.tone)},
                              {"opening_html", opening_html},
                              {"sections", parts},
                              {"style_html", asset("report.css")},
                              {"script_html", asset("report.js") + asset(script)}});
}

}  // namespace bench::html

namespace bench {

std::map<std::string, std::string> html_folder(std::string page) {
  const auto take = [&](const std::string& open, const std::string& close,
                        const std::string& instead) {
    const size_t first = page.find(open);
    const size_t last = page.find(close, first);
    std::string content = page.substr(first + open.size(), last - first - open.size());
    page.replace(first, last + close.size() - first, instead);
    return content;
  };
  take("style-src ", "data:", "style-src 'self'; script-src 'self'; img-src 'self'");
  take("<link rel=\"icon\"", "\n", "");
  std::map<std::string, std::string> files;
  files["report.css"] = take("<style>", "</style>", R"(<link rel="stylesheet" href="report.css">)");
  files["report.js"] = take("<script>", "</script>", R"(<script src="report.js"></script>)");
  files["index.html"] = page;
  return files;
}

}  // namespace bench
