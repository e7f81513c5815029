#include "baselines/judge/grown_functions.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <ranges>

namespace bench {
namespace {

// A function with all that was sampled under it.
struct CallNode {
  FunctionChange time{};
  std::map<std::string, CallNode> callees{};
};

struct SampledSide {
  double all_ms = 0;
  double sample_ms = 0;

  // That of a binomial count, and never less than one sample's.
  double variance_of(double ms) const {
    return sample_ms * (sample_ms + (ms * (1 - (ms / std::max(all_ms, ms + sample_ms)))));
  }
};

// From "name (file:line)".
FunctionTime caller_named(const std::string& frame, const std::string& under) {
  const std::string plain = without_line(frame);
  const size_t open = std::min(plain.rfind(" ("), plain.size());
  return {.name = plain.substr(0, open),
          .library = open == plain.size() ? "" : plain.substr(open + 2, plain.size() - open - 3),
          .line = plain == frame ? 0 : std::stoll(frame.substr(plain.size())),
          .under = under};
}

void add_calls(const FunctionTime& function, double ms, double FunctionChange::* side,
               CallNode& root) {
  constexpr std::string_view kJoint = ", under ";
  std::vector<std::string> callers;
  if (!function.under.empty())
    boost::iter_split(callers, function.under, boost::first_finder(kJoint));
  std::vector<FunctionTime> chain = {function};
  for (size_t at = 0, end = 0; at < callers.size(); ++at) {
    end = std::min(end + callers[at].size() + kJoint.size(), function.under.size());
    chain.push_back(caller_named(callers[at], function.under.substr(end)));
  }
  CallNode* node = &root;
  for (const FunctionTime& each : chain | std::views::reverse) {
    node = &node->callees[each.name + '\n' + each.library];
    node->time = {each.name,          each.library, node->time.base_ms,
                  node->time.head_ms, each.line,    each.under};
    node->time.*side += ms;
  }
}

// Sampling slows a row down. Too little is not made up for, since a row may spend its time waiting.
SampledSide add_side(const CaseInfo& info, const std::vector<size_t>& rows, double measured_ms,
                     double FunctionChange::* side, CallNode& root) {
  SampledSide sum;
  for (const size_t row : rows) {
    for (const FunctionTime& function : info.rows[row].functions) sum.all_ms += function.ms;
    sum.sample_ms = std::max(sum.sample_ms, info.rows[row].sample_ms);
  }
  const double scale = sum.all_ms > measured_ms ? measured_ms / sum.all_ms : 1;
  for (const size_t row : rows) {
    for (const FunctionTime& function : info.rows[row].functions)
      add_calls(function, scale * function.ms, side, root);
  }
  return {scale * sum.all_ms, scale * sum.sample_ms};
}

struct GrowthSearch {
  SampledSide base;
  SampledSide head;
  const Change& row;

  bool has_grown(const FunctionChange& function) const {
    // In standard errors. Hundreds of functions each have their chance.
    constexpr double kBeyondNoise = 4;
    const double error =
        std::sqrt(base.variance_of(function.base_ms) + head.variance_of(function.head_ms));
    // One that grew far less than its row, or that is a small part of it, is not why the row grew.
    return function.added_ms() > std::max(row.added_ms() / 10, kBeyondNoise * error) &&
           function.head_ms > function.base_ms * (1 + (std::min(row.ratio - 1, 0.4) / 2));
  }

  std::vector<FunctionChange> grown_under(const CallNode& caller) const {
    std::vector<FunctionChange> found;
    for (const auto& [key, node] : caller.callees) {
      if (!has_grown(node.time)) continue;
      const std::vector<FunctionChange> inside = grown_under(node);
      if (!inside.empty() && inside[0].added_ms() > node.time.added_ms() / 3) {
        found.insert(found.end(), inside.begin(), inside.end());
      } else {
        found.push_back(node.time);
      }
    }
    std::ranges::stable_sort(found, std::greater(), &FunctionChange::added_ms);
    return found;
  }
};

}  // namespace

std::string without_line(const std::string& frame) {
  if (!frame.ends_with(')') || frame.size() < 3) return frame;
  const size_t colon = frame.find_last_not_of("0123456789", frame.size() - 2);
  const bool has_line =
      colon != std::string::npos && frame[colon] == ':' && colon + 2 < frame.size();
  return has_line ? frame.substr(0, colon) + ')' : frame;
}

std::vector<FunctionChange> functions_that_grew(const CaseInfo& base, const CaseInfo& head,
                                                const Match& match, const Change& change) {
  CallNode root;
  // The head comes second, so that its lines are the ones shown.
  const GrowthSearch search{
      add_side(base, match.base, change.base_ms, &FunctionChange::base_ms, root),
      add_side(head, match.head, change.head_ms, &FunctionChange::head_ms, root), change};
  return search.grown_under(root);
}

}  // namespace bench
