#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text as people paste it: inside a code block, quoted, or among the other lines of a log.
namespace bench {

using Lines = std::vector<std::string>;

std::string without_colours(std::string_view line);

// Without their colours, the spaces at their ends, and what a log or a quotation puts before them.
Lines console_lines(std::string_view text);

std::vector<std::string> words_of(const std::string& line);

// With a decimal point or a decimal comma. None unless the whole text is a finite number.
std::optional<double> number_in(std::string text);

// Its cells by their titles in lower case. A cell that the row lacks is empty.
using TitledRow = std::map<std::string, std::string>;

// The rows of all tables whose header has these titles, in any order. Cells may be separated by
// commas, semicolons, tabs or Markdown's bars. Other lines may come out as rows with few cells.
std::vector<TitledRow> rows_titled(const Lines& lines, const std::vector<std::string>& titles);

// The JSON values that begin a line, one after another; empty if there is none.
std::string json_among(const Lines& lines);

// Whether a text that begins so is meant as JSON.
bool begins_like_json(std::string_view start);

}  // namespace bench
