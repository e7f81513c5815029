#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "baselines/model/result.hpp"

namespace bench {

// What a report says, apart from how a format shows it. All text is plain; writers escape it.

enum class Tone : uint8_t { plain, good, bad, unsure, faint };

struct Heading {
  std::string text;
  Tone tone = Tone::plain;
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
  // On a terminal: the spaces before its first line, and before the others.
  size_t first_indent = 0;
  size_t indent = 0;
};

struct Bullets {
  std::vector<std::string> items{};
};

// A shell command, or another line to paste, which is never wrapped.
struct ShellLine {
  std::string text;
  const char* language = "sh";
  // What it is for, in a few words.
  std::string label{};
};

// What a program printed, line by line.
struct PrintedLines {
  std::vector<std::string> lines{};
};

enum class ColumnKind : uint8_t {
  text,
  number,
  // Free text, which a narrow format puts on a line below the row.
  detail,
};

struct Column {
  std::string title;
  ColumnKind kind = ColumnKind::number;
};

struct TableRow {
  std::vector<std::string> cells;
  Tone tone = Tone::plain;
  // The operator of a layer, for a format that can be searched.
  std::string op{};
};

struct Table {
  std::vector<Column> columns{};
  std::vector<TableRow> rows{};

  // Removes the columns in which every cell is empty.
  Table without_empty_columns() const;
};

struct TreeItem {
  // At most one more than that of the item before. The items that follow it and lie deeper are its
  // parts.
  size_t depth = 0;
  std::string text{};
  Tone tone = Tone::plain;
};

// A format that can fold it starts with the items of plain tone folded.
struct Tree {
  std::vector<TreeItem> items{};
};

using Block = std::variant<Heading, Paragraph, Bullets, ShellLine, PrintedLines, Table, Tree>;
using Document = std::vector<Block>;

inline void append(Document& document, const Document& more) {
  document.insert(document.end(), more.begin(), more.end());
}

// A message is a sentence, and perhaps lines that a program printed. The second is empty without.
std::string first_line(const std::string& message);
Document listing_in(const std::string& message);

inline constexpr const char* kWholeNotice =
    "The command was timed whole, with its start-up and its children. To see layers, let it call "
    "bench_worker.serve or bench::profiler::serve, or write a trace to $BENCH_TRACE.";

inline constexpr const char* kModelNotice =
    "These are the model's times on bench's built-in engine, not on the runtime that it ships "
    "with.";

inline constexpr size_t kPageWidth = 100;

// At most kPageWidth columns wide, apart from commands.
std::string write_text(const Document& document, bool colour);

// What a pull-request comment can hold.
inline constexpr size_t kMostMarkdown = 65'000;

// Text of more than 1,000 bytes in one place is cut.
std::string write_markdown(const Document& document);

}  // namespace bench
