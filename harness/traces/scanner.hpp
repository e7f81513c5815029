#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/text_input.hpp"
#include "baselines/formats/format.hpp"

namespace bench {

inline constexpr int kDeepestNesting = 200;
inline constexpr size_t kLongestString = size_t{16} << 20;

// The input ended inside a value.
class CutShort : public Error {
 public:
  using Error::Error;
};

// Streams JSON as profilers really write it, which no library accepts: with trailing commas, bare
// NaN and Infinity, and unescaped backslashes. A view that it returns lasts until the next call.
class Scanner {
 public:
  static constexpr int kEnd = -1;

  Scanner(ByteSource source, std::string origin);

  // The next character that is not white space, or kEnd.
  int peek() {
    while (true) {
      // A copy stays in a register, where the member would be stored at every step.
      const char* at = at_;
      if (*at > ' ') return *at;
      while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t') {
        ++at;
        while (std::memcmp(at, "    ", 4) == 0) at += 4;
      }
      at_ = at;
      if (at < end_) return static_cast<unsigned char>(*at);
      if (!refill()) return kEnd;
    }
  }

  bool accept(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  void expect(char wanted) {
    if (!accept(wanted)) reject(fmt::format("'{}'", wanted));
  }

  std::string_view string();

  // The text of a string, a number or a word such as null. An array or object is skipped, and
  // empty.
  std::string_view scalar();

  // The same for the name of an event, in which ONNX Runtime leaves quotes unescaped.
  std::string_view event_name();

  void skip(int depth = 0);
  Json value(int depth = 0);

  // Reads an array or object up to its `close`, calling `read` at each element or key.
  template <typename Read>
  void items(char close, int depth, Read read) {
    if (depth > kDeepestNesting) exceed("nests deeper than 200 levels");
    ++at_;
    while (!accept(close)) {
      read();
      if (!accept(',') && peek() != close) reject(fmt::format("',' or '{}'", close));
    }
  }

  // Calls `read` with each key of the object that comes next; it must consume the value.
  template <typename Read>
  void members(int depth, Read read) {
    std::string key;
    items('}', depth, [&] {
      key = string();
      expect(':');
      read(key);
    });
  }

  // Throws CutShort at the end of the input, and otherwise an error with the byte offset.
  [[noreturn]] void reject(std::string_view expected);
  [[noreturn]] void exceed(std::string_view limit) const;

 private:
  // Keeps the unread bytes and reads more behind them. False at the end of the input.
  bool refill();
  std::string_view word();
  std::string_view escaped_string();
  size_t closing_quote(bool& literal);
  char ahead(size_t distance);
  size_t offset() const { return consumed_ + static_cast<size_t>(at_ - &buffer_[start_]); }

  ByteSource source_;
  std::string origin_;
  // Zeros follow `end_`, so that loops stop there without a check of their own.
  std::vector<char> buffer_;
  const char* at_;
  const char* end_;
  // Where the input begins in the buffer, and how much of it came before.
  size_t start_ = 0;
  size_t consumed_ = 0;
  std::string unescaped_;
};

}  // namespace bench
