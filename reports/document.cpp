#include "reports/document.hpp"

#include <algorithm>
#include "base/parsing.hpp"

namespace bench {

Table Table::without_empty_columns() const {
  Table table = *this;
  for (size_t column = columns.size(); column-- > 0;) {
    const auto is_filled = [&](const TableRow& row) { return !row.cells[column].empty(); };
    if (rows.empty() || std::ranges::any_of(rows, is_filled)) continue;
    const auto offset = static_cast<ptrdiff_t>(column);
    table.columns.erase(table.columns.begin() + offset);
    for (TableRow& row : table.rows) row.cells.erase(row.cells.begin() + offset);
  }
  return table;
}

std::string first_line(const std::string& message) { return message.substr(0, message.find('\n')); }

Document listing_in(const std::string& message) {
  const size_t end = message.find('\n');
  if (end == std::string::npos) return {};
  return {PrintedLines{split(message.substr(end + 1), '\n')}};
}

}  // namespace bench
