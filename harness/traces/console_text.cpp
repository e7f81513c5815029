#include "harness/traces/console_text.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>
#include <sstream>

#include "harness/traces/dialect.hpp"

namespace bench {
namespace {

// GitHub's logs begin each line with a time, such as 2027-01-01T03:58:25.1234567Z.
bool is_log_time(std::string_view word) {
  return word.size() >= 20 && word[4] == '-' && word[10] == 'T' && word.back() == 'Z' &&
         word.find_first_not_of("0123456789-T:.Z") == std::string_view::npos;
}

std::vector<std::string> cells_between(const std::string& line, char separator) {
  using Separator = boost::escaped_list_separator<char>;
  std::vector<std::string> cells;
  for (const std::string& cell :
       boost::tokenizer<Separator>(line, Separator("", std::string(1, separator), "\"")))
    cells.push_back(boost::trim_copy(cell));
  return cells;
}

// How much deeper JSON is nested after the line. No string of it runs over two.
int nesting_added(const std::string& line) {
  int added = 0;
  bool in_string = false;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') in_string = !in_string;
    if (in_string && line[at] == '\\') ++at;
    if (in_string) continue;
    if (line[at] == '{' || line[at] == '[') ++added;
    if (line[at] == '}' || line[at] == ']') --added;
  }
  return added;
}

}  // namespace

// A terminal's colours are an escape, a bracket, and all up to the next letter.
std::string without_colours(std::string_view line) {
  std::string text(line);
  for (size_t at = 0; (at = text.find("\x1b[", at)) != std::string::npos;)
    text.erase(at, std::min(text.find_first_not_of("0123456789;", at + 2), text.size()) + 1 - at);
  return text;
}

Lines console_lines(std::string_view text) {
  Lines lines;
  boost::split(lines, text, boost::is_any_of("\r\n"), boost::token_compress_on);
  for (std::string& line : lines) {
    // A web page keeps columns in line with spaces that do not break.
    line = boost::replace_all_copy(without_colours(line), "\u00a0", " ");
    line.erase(0, line.find_first_not_of("> "));
    if (const size_t space = line.find(' '); is_log_time(std::string_view(line).substr(0, space)))
      line.erase(0, space);
    boost::trim_if(line, boost::is_any_of(" "));
    if (constexpr std::string_view kLevel = "[ INFO ] "; line.starts_with(kLevel))
      line.erase(0, kLevel.size());
  }
  return lines;
}

std::vector<std::string> words_of(const std::string& line) {
  std::istringstream text(line);
  return {std::istream_iterator<std::string>(text), {}};
}

std::optional<double> number_in(std::string text) {
  std::ranges::replace(text, ',', '.');
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || *end != '\0' || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::vector<TitledRow> rows_titled(const Lines& lines, const std::vector<std::string>& titles) {
  std::vector<TitledRow> rows;
  std::vector<std::string> header;
  char separator = 0;
  const auto takes_as_header = [&](const std::string& line) {
    if (!boost::icontains(line, titles[0])) return false;
    for (const char candidate : {'|', ';', '\t', ','}) {
      std::vector<std::string> cells = cells_between(boost::to_lower_copy(line), candidate);
      if (std::ranges::any_of(titles, [&](const std::string& title) {
            return std::ranges::count(cells, title) == 0;
          }))
        continue;
      header = std::move(cells);
      separator = candidate;
      return true;
    }
    return false;
  };
  const auto is_open = [](const std::string& line) {
    return std::ranges::count(line, '"') % 2 == 1;
  };
  for (auto next = lines.begin(); next != lines.end();) {
    std::string line = *next++;
    // A quoted cell may hold a line break, as a title of OpenVINO's does.
    if (next != lines.end() && is_open(line) && is_open(*next)) line += " " + *next++;
    if (takes_as_header(line) || header.empty()) continue;
    std::vector<std::string> cells = cells_between(line, separator);
    cells.resize(header.size());
    TitledRow& row = rows.emplace_back();
    for (size_t at = 0; at < header.size(); ++at) row.emplace(header[at], cells[at]);
  }
  return rows;
}

bool begins_like_json(std::string_view start) {
  std::string marks;
  for (size_t at = 0; at < start.size() && marks.size() < 2; ++at) {
    if (std::isspace(static_cast<unsigned char>(start[at])) == 0) marks += start[at];
  }
  return is_one_of(marks, {"{\"", "{}", "{", "[{", "[]", "[[", "[,", "[", ",{"});
}

std::string json_among(const Lines& lines) {
  std::string json;
  int depth = 0;
  for (const std::string& line : lines) {
    if (line.starts_with("```") || line.starts_with("~~~")) depth = 0;
    if (depth <= 0 && !begins_like_json(line)) continue;
    json += line + '\n';
    depth = std::max(depth, 0) + nesting_added(line);
  }
  return json;
}

}  // namespace bench
