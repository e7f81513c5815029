#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

// Replaces control characters and invalid UTF-8, so that a name from a file cannot steer a terminal
// or break a line.
std::string printable(std::string_view text);

// Whether a CI system would take a line that begins so for a command of its own.
bool is_log_command(std::string_view line);

// Breaks such commands with a character of no width. GitHub and Azure also find them inside a line.
std::string without_log_commands(std::string_view text);

// The terminal columns that printable text takes.
size_t display_width(std::string_view text);

// Breaks printable text at spaces, or inside a word that is longer than a line.
std::vector<std::string> wrap(std::string_view text, size_t width);

// Decimals at which a column of times like `typical_ms` shows three digits or so.
int decimals_for(double typical_ms);

// `decimals`, or more where the time would read as zero.
int decimals_showing(double ms, int decimals);

// "1.250 ms", "3.20 µs" or "41.0 ns".
std::string time_text(double ms);
// The same with a sign, for a change in a time of `of_ms`, whose unit it takes.
std::string added_text(double ms, double of_ms);
// "1.250 -> 1.310 ms"
std::string times_text(double base_ms, double head_ms);

// "+3.1%", or "x5.2" from twice as slow.
std::string change_text(double ratio);

// "512 B", "3.21 kB", "47.2 MB"
std::string size_text(double bytes);

// "1 round", "2 rounds"
std::string counted(size_t count, std::string_view noun);

// Tells how much a Markdown report had to leave out.
std::string omission_text(size_t rows, size_t cases);

// The word as a shell must be given it.
std::string shell_quoted(std::string_view word);
std::string shell_line(const std::vector<std::string>& words);

// "--name value", or with "=" where the value would be taken for a flag.
std::string shell_flag(std::string_view name, std::string_view value);

// A function's name, cut to a line or two, or that it has none.
std::string function_text(const std::string& name);

// "model.py:12" for Python, and else the library.
std::string place_text(const std::string& library, int64_t line);

}  // namespace bench
