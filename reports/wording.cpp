#include "reports/wording.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

namespace bench {
namespace {

struct Character {
  char32_t code = 0;
  size_t bytes = 1;
};

// Code 0 stands for an invalid byte.
Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t bytes =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  return bytes > 0 ? Character{static_cast<char32_t>(code), static_cast<size_t>(bytes)}
                   : Character{};
}

bool is_control(char32_t code) {
  const bool reorders_text =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders_text || code == 0xfffe ||
         code == 0xffff;
}

size_t width_of(char32_t code) {
  return static_cast<size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)));
}

struct TimeUnit {
  const char* name;
  double per_ms;
  int decimals;
};

TimeUnit unit_for(double ms) {
  if (ms == 0 || ms >= 1e-2) return {"ms", 1, 3};
  return ms >= 1e-3 ? TimeUnit{"µs", 1e3, 2} : TimeUnit{"ns", 1e6, ms >= 1e-5 ? 1 : 2};
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (code == '\n' || code == '\t' || code == '\r') {
      result += ' ';
    } else {
      result += is_control(code) ? "?" : text.substr(0, bytes);
    }
    text.remove_prefix(bytes);
  }
  return result;
}

bool is_log_command(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(' '), line.size())).starts_with("::");
}

std::string without_log_commands(std::string_view text) {
  constexpr std::string_view kNoWidth = "\u200b";
  std::string result;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if ((at == 0 || text[at - 1] == '\n') && is_log_command(rest)) result += kNoWidth;
    result += rest[0];
    if (rest.starts_with("##[") || rest.starts_with("##vso[") || rest.starts_with("##teamcity["))
      result += kNoWidth;
  }
  return result;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    width += width_of(code);
    text.remove_prefix(bytes);
  }
  return width;
}

std::vector<std::string> wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    size_t end = 0;
    for (size_t used = 0; end < text.size();) {
      const auto [code, bytes] = first_character(text.substr(end));
      used += width_of(code);
      if (used > width && end > 0) break;
      end += bytes;
    }
    const size_t space = text.rfind(' ', end);
    if (end < text.size() && space != std::string_view::npos && space > 0) end = space;
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.find_first_not_of(' ', end), text.size()));
  }
  return lines;
}

int decimals_for(double typical_ms) {
  int decimals = 3;
  for (double shown = typical_ms * 1e3; shown > 0 && shown < 10 && decimals < 9; shown *= 10) {
    ++decimals;
  }
  return decimals;
}

int decimals_showing(double ms, int decimals) {
  return ms > 0 && ms * std::pow(10, decimals) < 1 ? decimals_for(ms) : decimals;
}

std::string time_text(double ms) {
  const auto [name, per_ms, decimals] = unit_for(std::abs(ms));
  return fmt::format("{:.{}f} {}", ms * per_ms, decimals, name);
}

std::string added_text(double ms, double of_ms) {
  const auto [name, per_ms, decimals] = unit_for(of_ms);
  return fmt::format("{:+.{}f} {}", ms * per_ms, decimals, name);
}

std::string times_text(double base_ms, double head_ms) {
  const auto [name, per_ms, decimals] =
      unit_for(base_ms > 0 && head_ms > 0 ? std::min(base_ms, head_ms) : base_ms + head_ms);
  return fmt::format("{0:.{2}f} -> {1:.{2}f} {3}", base_ms * per_ms, head_ms * per_ms, decimals,
                     name);
}

std::string change_text(double ratio) {
  return ratio >= 2 ? fmt::format("x{:.1f}", ratio) : fmt::format("{:+.1f}%", 100 * (ratio - 1));
}

std::string size_text(double bytes) {
  constexpr std::array<const char*, 5> kUnits = {"B", "kB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string omission_text(size_t rows, size_t cases) {
  return fmt::format("Left out to fit a comment: {}{}. The HTML and JSON reports have more.",
                     counted(rows, "row"), cases > 0 ? " and " + counted(cases, "case") : "");
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./,=:+@%").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) {
    // Two quotes keep a pair of number signs apart, which without_log_commands() would otherwise
    // do.
    if (letter == '#' && quoted.back() == '#') quoted += "''";
    quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return quoted + "'";
}

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_quoted(word);
  return line;
}

std::string shell_flag(std::string_view name, std::string_view value) {
  return fmt::format("--{}{}{}", name, value.starts_with('-') ? '=' : ' ', shell_quoted(value));
}

std::string function_text(const std::string& name) {
  constexpr size_t kLongest = 160;
  if (name.empty()) return "code without a symbol";
  return name.size() > kLongest ? name.substr(0, kLongest) + "..." : name;
}

std::string place_text(const std::string& library, int64_t line) {
  return line > 0 ? fmt::format("{}:{}", library, line) : library;
}

}  // namespace bench
