#include "harness/cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/error.hpp"
#include "base/mask.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Console::Style Console::terminal_style() {
  const bool capable = variable("TERM") != "dumb";
  return {.colour = capable && ::isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty(),
          .progress_bar = capable && ::isatty(STDERR_FILENO) != 0};
}

void Console::print(const std::string& text) {
  clear_bar();
  if (!out_) return;
  // Data is left as it is, and its lines begin with brackets or quotes.
  const bool is_json = text.starts_with('{') || text.starts_with("[\n");
  if (!(out_ << (is_json ? text : without_log_commands(text)) << std::flush))
    note_failure(fmt::format("cannot write to standard output: {}.", system_message(errno)));
}

void Console::note_failure(const std::string& text) {
  has_failed_ = true;
  error(text);
}

void Console::print(const Document& document) { print(write_text(document, style_.colour)); }

void Console::log(const std::string& text) {
  clear_bar();
  err_ << without_log_commands(text);
}

void Console::note(const std::string& text) {
  const std::string masked = masked_message(text);
  log(printable(first_line(masked)) + '\n' + write_text(listing_in(masked), false));
}

Progress Console::progress() {
  if (!style_.progress_bar) return no_progress;
  return [this](const std::string& activity, double fraction) {
    constexpr size_t kCells = 20;
    const std::string filled(static_cast<size_t>(std::clamp(fraction, 0.0, 1.0) * kCells), '#');
    const std::string bar = fmt::format("[{:<{}}] {:.55}", filled, kCells, printable(activity));
    if (bar == bar_) return;
    err_ << fmt::format("\r{:<{}}", bar, bar_.size()) << std::flush;
    bar_ = bar;
  };
}

void Console::clear_bar() {
  if (!bar_.empty())
    err_ << '\r' << std::string(std::exchange(bar_, {}).size(), ' ') << '\r' << std::flush;
}

}  // namespace bench
