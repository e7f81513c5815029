#include <algorithm>

#include "reports/document.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

constexpr size_t kGap = 2;
constexpr size_t kNarrowestText = 8;

class TextWriter {
 public:
  explicit TextWriter(bool colour) : colour_(colour) {}

  std::string write(const Document& document) {
    const Block* last = nullptr;
    for (const Block& block : document) {
      const bool continues = last != nullptr && !std::holds_alternative<Table>(*last) &&
                             !std::holds_alternative<Table>(block) &&
                             !std::holds_alternative<Heading>(block);
      if (last != nullptr && !continues) text_ += '\n';
      std::visit([this](const auto& each) { add(each); }, block);
      last = &block;
    }
    return text_;
  }

 private:
  void add(const Heading& heading) { add_wrapped(heading.text, heading.tone, "", "", true); }
  void add(const Paragraph& paragraph) {
    add_wrapped(paragraph.text, paragraph.tone, std::string(paragraph.first_indent, ' '),
                std::string(paragraph.indent, ' '));
  }
  void add(const ShellLine& command) {
    add_line(
        (command.label.empty() ? "  " : "      " + command.label + " ") + printable(command.text),
        Tone::plain);
  }
  void add(const PrintedLines& listing) {
    for (const std::string& line : listing.lines)
      add_line("      | " + printable(line), Tone::plain);
  }
  void add(const Bullets& bullets) {
    for (const std::string& item : bullets.items) add_wrapped(item, Tone::plain, "  - ", "    ");
  }

  void add(const Tree& tree) {
    for (const TreeItem& item : tree.items) {
      const std::string indent(2 * (std::min<size_t>(item.depth, 20) + 1), ' ');
      add_wrapped(item.text, item.tone, indent, indent + "    ");
    }
  }

  void add(const Table& whole) {
    Table table = whole.without_empty_columns();
    TableRow titles;
    for (const Column& column : table.columns) {
      titles.cells.push_back(column.kind == ColumnKind::detail ? "" : column.title);
    }
    table.rows.insert(table.rows.begin(), titles);
    for (TableRow& row : table.rows) {
      for (std::string& cell : row.cells) cell = printable(cell);
    }
    const std::vector<size_t> widths = fit_columns(table);
    for (const TableRow& row : table.rows) add_row(table, row, widths, &row == table.rows.data());
  }

  // Narrows the widest text columns until the table fits the page.
  static std::vector<size_t> fit_columns(const Table& table) {
    std::vector<size_t> widths(table.columns.size());
    size_t total = 0;
    for (size_t column = 0; column < widths.size(); ++column) {
      if (table.columns[column].kind == ColumnKind::detail) continue;
      for (const TableRow& row : table.rows) {
        widths[column] = std::max(widths[column], display_width(row.cells[column]));
      }
      widths[column] = std::min(widths[column], kPageWidth);
      total += widths[column] + (column > 0 ? kGap : 0);
    }
    for (; total > kPageWidth; --total) {
      size_t* widest = nullptr;
      for (size_t column = 0; column < widths.size(); ++column) {
        if (table.columns[column].kind != ColumnKind::text) continue;
        if (widest == nullptr || widths[column] > *widest) widest = &widths[column];
      }
      if (widest == nullptr || *widest <= kNarrowestText) break;
      --*widest;
    }
    return widths;
  }

  // A cell that is too wide stands whole on a line of its own: above if it is the first, else
  // below.
  void add_row(const Table& table, const TableRow& row, const std::vector<size_t>& widths,
               bool bold) {
    std::string line;
    std::string details;
    for (size_t column = 0; column < widths.size(); ++column) {
      const ColumnKind kind = table.columns[column].kind;
      std::string cell = row.cells[column];
      if (display_width(cell) > widths[column]) {
        if (column == 0) add_wrapped(cell, row.tone, "", "  ");
        if (column > 0) details += (details.empty() ? "" : "  ") + cell;
        cell.clear();
      }
      if (kind == ColumnKind::detail) continue;
      const std::string padding(widths[column] - display_width(cell), ' ');
      line.append(column > 0 ? kGap : 0, ' ');
      line += kind == ColumnKind::number ? padding + cell : cell + padding;
    }
    line.erase(line.find_last_not_of(' ') + 1);
    add_line(line, row.tone, bold);
    add_wrapped(details, Tone::faint, "    ", "    ");
  }

  void add_wrapped(const std::string& text, Tone tone, std::string_view first_indent,
                   std::string_view indent, bool bold = false) {
    std::string_view prefix = first_indent;
    for (const std::string& line : wrap(printable(text), kPageWidth - indent.size())) {
      add_line(std::string(prefix) + line, tone, bold);
      prefix = indent;
    }
  }

  void add_line(const std::string& line, Tone tone, bool bold = false) {
    const std::string style = colour_ ? (bold ? "\033[1m" : "") + escape_for(tone) : "";
    text_ += style + line + (style.empty() ? "\n" : "\033[0m\n");
  }

  static std::string escape_for(Tone tone) {
    switch (tone) {
      case Tone::good: return "\033[32m";
      case Tone::bad: return "\033[31m";
      case Tone::unsure: return "\033[33m";
      case Tone::faint: return "\033[2m";
      case Tone::plain: break;
    }
    return "";
  }

  bool colour_;
  std::string text_;
};

}  // namespace

std::string write_text(const Document& document, bool colour) {
  return TextWriter(colour).write(document);
}

}  // namespace bench
