#include "harness/traces/event.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace bench {
namespace {

// Sums and differences of two times must fit 64 bits.
constexpr int64_t kLatestMicrosecond = 3'000'000'000'000'000;

// Nanoseconds from what nearly every trace writes: digits, and at most three more after a point.
std::optional<int64_t> parse_plain_decimal(std::string_view text) {
  constexpr size_t kMostWholeDigits = 16;
  constexpr std::array<uint64_t, 4> kScales = {1000, 100, 10, 1};
  uint64_t number = 0;
  size_t point = text.size();
  for (size_t at = 0; at < text.size(); ++at) {
    const auto digit = static_cast<unsigned char>(text[at] - '0');
    if (digit <= 9) {
      number = (number * 10) + digit;
    } else if (text[at] != '.' || std::exchange(point, at) != text.size()) {
      return std::nullopt;
    }
  }
  const size_t decimals = text.size() - std::min(point + 1, text.size());
  if (point == 0 || point > kMostWholeDigits || decimals >= kScales.size()) return std::nullopt;
  number *= kScales[decimals];
  if (number >= uint64_t{kLatestMicrosecond} * 1000) return std::nullopt;
  return static_cast<int64_t>(number);
}

// Each innermost array of numbers is a shape, however the dialect wraps it.
void read_shapes(Scanner& scanner, std::string& shapes, std::string& first_type, int depth) {
  if (scanner.peek() == '{') {
    scanner.members(depth, [&](const std::string& type) {
      if (first_type.empty()) first_type = type;
      read_shapes(scanner, shapes, first_type, depth + 1);
    });
  } else if (scanner.peek() == '[') {
    bool first = true;
    scanner.items(']', depth, [&] {
      if (scanner.peek() == '[' || scanner.peek() == '{') {
        read_shapes(scanner, shapes, first_type, depth + 1);
        return;
      }
      if (!first || !shapes.empty()) shapes += first ? ' ' : 'x';
      shapes += scanner.scalar();
      first = false;
    });
  } else {
    scanner.skip();
  }
}

void read_argument(const std::string& key, Scanner& scanner, Event& event) {
  EventType& type = event.type;
  if (key == "Input Dims" || key == "Input dims" || key == "input_type_shape") {
    read_shapes(scanner, type.inputs, type.layouts, 0);
  } else if (key == "output_type_shape") {
    std::string element;
    read_shapes(scanner, type.outputs, element, 0);
  } else if (key == "Input type" && scanner.peek() == '[') {
    scanner.items(']', 0, [&] {
      const std::string_view element = scanner.scalar();
      if (type.layouts.empty()) type.layouts = element;
    });
  } else if (key == "name" || key == "long_name") {
    type.layer = scanner.scalar();
  } else if (key == "op" || key == "op_name" || key == "hlo_op") {
    type.op = scanner.scalar();
  } else if (key == "Module Hierarchy") {
    type.modules = scanner.scalar();
  } else if (key == "provider") {
    type.kernel = scanner.scalar();
  } else {
    if (key == "step_num") type.marks_step = true;
    const std::string_view text = scanner.scalar();
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error == std::errc() && end == text.end() && std::isfinite(number)) {
      event.numbers.emplace_back(key, number);
    }
  }
}

}  // namespace

std::optional<int64_t> parse_microseconds(std::string_view text) {
  if (const std::optional<int64_t> exact = parse_plain_decimal(text)) return exact;
  // At least 64 bits of mantissa, which a nanosecond since 1970 needs.
  const std::string terminated(text);
  char* rest = nullptr;
  const long double value = std::strtold(terminated.c_str(), &rest);
  const bool in_range = std::abs(value) < kLatestMicrosecond;
  if (text.empty() || *rest != '\0' || !in_range) return std::nullopt;
  return std::llround(value * 1000);
}

void Event::clear() {
  phase = 0;
  for (std::string* text :
       {&type.name, &type.category, &type.layer, &type.op, &type.kernel, &type.inputs,
        &type.outputs, &type.layouts, &type.modules, &pid, &tid, &id}) {
    text->clear();
  }
  type.marks_step = false;
  time.reset();
  duration.reset();
  numbers.clear();
}

bool Event::read_member(std::string_view key, Scanner& scanner) {
  const auto value = [&] {
    scanner.expect(':');
    return scanner.scalar();
  };
  if (key == "name") {
    scanner.expect(':');
    type.name = scanner.event_name();
  } else if (key == "cat") {
    type.category = value();
  } else if (key == "ph") {
    const std::string_view text = value();
    phase = text.empty() ? '?' : text[0];
  } else if (key == "ts") {
    time = parse_microseconds(value());
  } else if (key == "dur") {
    duration = parse_microseconds(value());
  } else if (key == "pid") {
    pid = value();
  } else if (key == "tid") {
    tid = value();
  } else if (key == "id") {
    id = value();
  } else if (key == "args") {
    scanner.expect(':');
    if (scanner.peek() == '{') {
      scanner.members(0, [&](const std::string& name) { read_argument(name, scanner, *this); });
    } else {
      scanner.skip();
    }
  } else {
    return false;
  }
  return true;
}

double Event::number(std::string_view key, double fallback) const {
  for (const auto& [name, value] : numbers) {
    if (name == key) return value;
  }
  return fallback;
}

}  // namespace bench
