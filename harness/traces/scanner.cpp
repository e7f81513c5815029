#include "harness/traces/scanner.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"

namespace bench {
namespace {

constexpr size_t kChunk = size_t{1} << 17;
constexpr size_t kPadding = 8;
constexpr size_t kCacheLine = 64;
constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
constexpr std::string_view kEscapeMeanings = "\"\\/\b\f\n\r\t";

using CharacterSet = std::array<bool, 256>;

constexpr CharacterSet set_of(std::string_view members) {
  CharacterSet set{};
  for (const char member : members) set[static_cast<unsigned char>(member)] = true;
  return set;
}

constexpr CharacterSet kStringStops = set_of({"\"\\\n\0", 4});
constexpr CharacterSet kNumberParts = set_of("0123456789+-.eE");
constexpr CharacterSet kWordParts = set_of("0123456789+-.eEtrufalsnNIiy");

bool is_in(const CharacterSet& set, char letter) { return set[static_cast<unsigned char>(letter)]; }

// A digit's upper half is 3, and stays so when 6 is added.
bool are_eight_digits(const char* text) {
  constexpr uint64_t kEach = 0x0101010101010101;
  uint64_t bytes = 0;
  std::memcpy(&bytes, text, sizeof bytes);
  return (bytes & (0xf0 * kEach)) == 0x30 * kEach &&
         ((bytes + (6 * kEach)) & (0xf0 * kEach)) == 0x30 * kEach;
}

template <typename Number>
bool read_whole(std::string_view text, Number& number, auto... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end();
}

bool is_value(std::string_view word) {
  double number = 0;
  // from_chars also takes nan, inf and infinity, in either case.
  return word == "true" || word == "false" || word == "null" ||
         (!word.empty() && std::from_chars(word.begin(), word.end(), number).ptr == word.end());
}

// The second half of a surrogate pair completes the first, which waits in `high`. A lone half is
// dropped.
void append_unit(uint16_t unit, uint16_t& high, std::string& text) {
  const bool is_high = (unit & 0xfc00) == 0xd800;
  const uint16_t first = std::exchange(high, is_high ? unit : uint16_t{0});
  const bool is_pair = first != 0 && (unit & 0xfc00) == 0xdc00;
  const int32_t code = is_pair ? 0x10000 + ((first & 0x3ff) << 10) + (unit & 0x3ff) : unit;
  std::array<uint8_t, 4> bytes{};
  if (utf8proc_codepoint_valid(code))
    text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

void unescape(std::string_view raw, std::string& text) {
  uint16_t high = 0;
  for (size_t at = 0; at < raw.size(); ++at) {
    uint16_t unit = 0;
    if (raw[at] != '\\') {
      text += raw[at];
    } else if (raw[++at] != 'u') {
      text += kEscapeMeanings[kEscapeLetters.find(raw[at])];
    } else if (read_whole(raw.substr(at + 1, 4), unit, 16)) {
      append_unit(unit, high, text);
      at += 4;
    }
  }
}

}  // namespace

Scanner::Scanner(ByteSource source, std::string origin)
    : source_(std::move(source)),
      origin_(std::move(origin)),
      buffer_(kCacheLine + kChunk + kPadding),
      at_(buffer_.data()),
      end_(at_) {}

bool Scanner::refill() {
  const auto kept = static_cast<size_t>(end_ - at_);
  if (kept > kLongestString) exceed("has a string of more than 16 MiB");
  if (at_ != &buffer_[start_]) {
    consumed_ = offset();
    // New bytes begin on a cache line: on AMD's Zen 3 the kernel copies to one several times
    // faster.
    start_ = kCacheLine - (reinterpret_cast<uintptr_t>(&buffer_[kept]) % kCacheLine);
    std::memmove(&buffer_[start_], at_, kept);
  }
  buffer_.resize(std::max(buffer_.size(), kCacheLine + kept + kChunk + kPadding));
  const size_t count = source_(&buffer_[start_ + kept], kChunk);
  std::fill_n(&buffer_[start_ + kept + count], kPadding, '\0');
  at_ = &buffer_[start_];
  end_ = at_ + kept + count;
  return count > 0;
}

char Scanner::ahead(size_t distance) {
  while (distance >= static_cast<size_t>(end_ - at_)) {
    if (!refill()) return '\0';
  }
  return at_[distance];
}

std::string_view Scanner::string() {
  if (peek() != '"') reject("a string");
  const char* stop = at_ + 1;
  while (!is_in(kStringStops, *stop)) ++stop;
  if (*stop != '"') return escaped_string();
  const std::string_view text(at_ + 1, stop);
  at_ = stop + 1;
  return text;
}

std::string_view Scanner::event_name() {
  constexpr std::string_view kNextMember = R"(","args")";
  constexpr size_t kLongestName = 1000;
  if (peek() != '"') return scalar();
  const char* stop = at_ + 1;
  while (!is_in(kStringStops, *stop)) ++stop;
  if (*stop == '"' && stop[1] == ',') return {std::exchange(at_, stop + 1) + 1, stop};
  size_t at = 1;
  for (char letter = 0; (letter = ahead(at)) != '"' && letter != '\n' && letter != '\0';)
    at += letter == '\\' ? 2 : 1;
  if (ahead(at) != '"' ||
      std::string_view(",} \t\r\n").find(ahead(at + 1)) != std::string_view::npos)
    return string();
  for (; ahead(at + kNextMember.size()) != '\0' && at_[at] != '\n' && at < kLongestName; ++at) {
    if (std::string_view(at_ + at, kNextMember.size()) == kNextMember)
      return {std::exchange(at_, at_ + at + 1) + 1, at - 1};
  }
  return string();
}

// A string with a backslash that starts no escape was never escaped, so all of its are `literal`.
// The same holds if it would otherwise run past the end of its line.
size_t Scanner::closing_quote(bool& literal) {
  size_t escaped_quote = 0;
  for (size_t at = 1;; ++at) {
    const char letter = ahead(at);
    if (letter == '"') return at;
    if (letter == '\n' || letter == '\0') {
      literal = true;
      if (letter == '\n' && escaped_quote > 0) return escaped_quote;
      at_ += at;
      if (at_ < end_) fail("'{}' is corrupt at byte {}: a string has no end.", origin_, offset());
      reject("the end of a string");
    }
    if (letter != '\\') continue;
    const char next = ahead(at + 1);
    if (next == '"') {
      const bool may_end = std::string_view(",}]").find(ahead(at + 2)) != std::string_view::npos;
      if (literal && may_end) return at + 1;
      if (escaped_quote == 0) escaped_quote = at + 1;
    }
    uint16_t unit = 0;
    if (kEscapeLetters.find(next) != std::string_view::npos) {
      ++at;
    } else if (next != 'u' || ahead(at + 5) == '\0' || !read_whole({at_ + at + 2, 4}, unit, 16)) {
      literal = true;
    }
  }
}

std::string_view Scanner::escaped_string() {
  bool literal = false;
  const size_t close = closing_quote(literal);
  const std::string_view raw(at_ + 1, close - 1);
  at_ += close + 1;
  if (literal) return raw;
  unescaped_.clear();
  unescape(raw, unescaped_);
  return unescaped_;
}

std::string_view Scanner::word() {
  size_t size = 0;
  while (are_eight_digits(at_ + size)) size += 8;
  while (at_[size] >= '0' && at_[size] <= '9') ++size;
  if (size == 0 || is_in(kWordParts, at_[size]) || at_ + size == end_) {
    while (is_in(kWordParts, ahead(size))) ++size;
    // A number at the very end may have lost digits.
    if (at_ + size == end_) at_ = end_;
    if (at_ == end_ || !is_value({at_, size})) reject("a value");
  }
  return {std::exchange(at_, at_ + size), size};
}

std::string_view Scanner::scalar() {
  const int next = peek();
  if (next == '"') return string();
  if (next != '{' && next != '[') return word();
  skip();
  return {};
}

void Scanner::skip(int depth) {
  const int next = peek();
  if (next == '{') {
    members(depth, [&](const std::string& /*key*/) { skip(depth + 1); });
  } else if (next == '[') {
    items(']', depth, [&] { skip(depth + 1); });
  } else {
    scalar();
  }
}

Json Scanner::value(int depth) {
  const int next = peek();
  Json json = next == '{' ? Json::object() : Json::array();
  if (next == '{') {
    members(depth, [&](const std::string& key) { json[key] = value(depth + 1); });
    return json;
  }
  if (next == '[') {
    items(']', depth, [&] { json.push_back(value(depth + 1)); });
    return json;
  }
  const std::string_view text = scalar();
  if (next == '"') return text;
  if (int64_t whole = 0; read_whole(text, whole)) return whole;
  if (double number = 0; is_in(kNumberParts, text.back()) && read_whole(text, number))
    return number;
  return text == "true" || text == "false" ? Json(text == "true") : Json();
}

void Scanner::reject(std::string_view expected) {
  if (peek() == kEnd) {
    throw CutShort(
        fmt::format("'{}' is cut short at byte {}. Copy or record it again.", origin_, offset()));
  }
  if (ahead(1) == '<' && *at_ == '<') {
    fail("'{}' has merge conflict markers at byte {}. Keep one side whole.", origin_, offset());
  }
  fail("'{}' is corrupt at byte {}: expected {}. Copy or record it again.", origin_, offset(),
       expected);
}

void Scanner::exceed(std::string_view limit) const {
  fail("'{}' {} at byte {}, which is past what bench reads.", origin_, limit, offset());
}

}  // namespace bench
