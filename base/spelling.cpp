#include "base/spelling.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/error.hpp"

namespace bench {
namespace {

constexpr size_t kMostListed = 16;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

// Edits between two words, ignoring case; swapping two neighbours counts as one.
}  // namespace

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t substitution = same_letter(a[i - 1], b[j - 1]) ? 0 : 1;
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + substitution});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates) {
  std::optional<std::string> best;
  size_t best_distance = std::max<size_t>(2, word.size() / 3) + 1;
  for (const auto& candidate : candidates) {
    size_t distance = edit_distance(word, candidate);
    const bool abbreviation = word.size() >= 3 && candidate.starts_with(word);
    if (abbreviation) distance = std::min<size_t>(distance, 2);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

void fail_unknown(std::string_view what, std::string_view word,
                  const std::vector<std::string>& candidates) {
  std::string message = fmt::format("unknown {} '{}'.", what, word);
  if (const auto hint = nearest(word, candidates)) {
    message += fmt::format(" Did you mean '{}'?", *hint);
  }
  if (!candidates.empty() && candidates.size() <= kMostListed) {
    message += fmt::format(" Valid: {}.", fmt::join(candidates, ", "));
  }
  throw Error(message);
}

}  // namespace bench
