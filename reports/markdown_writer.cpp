#include <algorithm>
#include <cctype>

#include "reports/document.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string shortened(const std::string& text, size_t longest = 1000) {
  return text.size() <= longest ? printable(text) : printable(text.substr(0, longest)) + "...";
}

// A forge makes a mention, a reference or a link of these even when they are escaped.
bool needs_break_after(std::string_view text) {
  const bool numbered =
      text.size() > 1 && text[0] == '#' && std::isdigit(static_cast<unsigned char>(text[1])) != 0;
  const bool names_issue = text.starts_with("GH-") || text.starts_with("gh-");
  return numbered || names_issue || text[0] == '@' || text.starts_with("://") ||
         text.starts_with("www.");
}

std::string escaped(const std::string& raw) {
  const std::string text = shortened(raw);
  const auto is_word = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    // Inside a word an underscore is no emphasis, and layer names stay searchable.
    const bool special = std::string_view("\\`*[]|~$").find(letter) != std::string_view::npos ||
                         (letter == '_' && !(is_word(at - 1) && is_word(at + 1))) ||
                         (at == 0 && (letter == '#' || letter == '>'));
    if (special) result += '\\';
    if (letter == '<' || letter == '&') {
      result += letter == '<' ? "&lt;" : "&amp;";
    } else {
      result += letter;
    }
    if (needs_break_after(std::string_view(text).substr(at))) result += "&#8203;";
  }
  return result;
}

std::string markdown(const Heading& heading) { return "## " + escaped(heading.text) + "\n"; }
std::string markdown(const Paragraph& paragraph) { return escaped(paragraph.text) + "\n"; }

// The text is one line and starts with a word, so no backticks in it can close the fence.
std::string markdown(const ShellLine& command) {
  // It is of use only if it is whole.
  constexpr size_t kLongest = 10'000;
  return fmt::format("{}```{}\n{}\n```\n",
                     command.label.empty() ? "" : escaped(command.label) + "\n\n", command.language,
                     shortened(command.text, kLongest));
}

// A fence that is indented this far closes nothing.
std::string markdown(const PrintedLines& listing) {
  constexpr size_t kMostLines = 100;
  std::string text = "```text\n";
  const size_t count = listing.lines.size();
  for (size_t at = count - std::min(count, kMostLines); at < count; ++at)
    text += "    " + shortened(listing.lines[at], 200) + "\n";
  return text + "```\n";
}

std::string markdown(const Bullets& bullets) {
  std::string text;
  for (const std::string& item : bullets.items) text += "- " + escaped(item) + "\n";
  return text;
}

std::string markdown(const Tree& tree) {
  std::string text;
  for (const TreeItem& item : tree.items)
    text += std::string(2 * item.depth, ' ') + "- " + escaped(item.text) + "\n";
  return text;
}

std::string markdown(const Table& whole) {
  const Table table = whole.without_empty_columns();
  std::string text = "|";
  std::string rule = "|";
  for (const Column& column : table.columns) {
    text += " " + escaped(column.title) + " |";
    rule += column.kind == ColumnKind::number ? " ---: |" : " --- |";
  }
  text += "\n" + rule + "\n";
  for (const TableRow& row : table.rows) {
    text += "|";
    for (const std::string& cell : row.cells) text += " " + escaped(cell) + " |";
    text += "\n";
  }
  return text;
}

}  // namespace

std::string write_markdown(const Document& document) {
  std::string text;
  for (const Block& block : document) {
    if (!text.empty()) text += '\n';
    text += std::visit([](const auto& each) { return markdown(each); }, block);
  }
  return text;
}

}  // namespace bench
