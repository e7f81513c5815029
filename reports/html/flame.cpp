#include <algorithm>
#include <span>

#include "reports/html/chart.hpp"
#include "reports/html/parts.hpp"
#include "reports/wording.hpp"

namespace bench::html {
namespace {

constexpr double kFrameHeight = 20;
constexpr size_t kDeepestFrame = 32;

struct Flame {
  Chart chart;
  double total_ms;
  // A frame is coloured if it gained or lost this much.
  double notable_ms;

  // The stacks have their first `depth` frames in common.
  void draw(std::span<const StackChange> stacks, size_t depth, double left) {
    while (!stacks.empty()) {
      const std::vector<std::string>& frames = stacks[0].frames;
      const bool ends_above = frames.size() <= depth;
      StackChange sum;
      size_t count = 0;
      do {
        sum.base_ms += stacks[count].base_ms;
        sum.head_ms += stacks[count].head_ms;
        ++count;
      } while (count < stacks.size() && !ends_above && stacks[count].frames.size() > depth &&
               stacks[count].frames[depth] == frames[depth]);
      const double width = sum.head_ms / total_ms;
      if (!ends_above && width > 0.001) {
        frame(frames[depth], sum, depth, left, width);
        draw(stacks.first(count), depth + 1, left);
      }
      left += width;
      stacks = stacks.subspan(count);
    }
  }

  void frame(const std::string& name, const StackChange& sum, size_t depth, double left,
             double width) {
    const double added = sum.head_ms - sum.base_ms;
    const double top = kFrameHeight * static_cast<double>(depth);
    const char* style = added > 0 ? "grew" : "shrank";
    chart.box(left, left + width, top, kFrameHeight,
              std::abs(added) >= notable_ms ? style : "steady",
              fmt::format("{}: {} ({})", name, times_text(sum.base_ms, sum.head_ms),
                          added_text(added, sum.head_ms)));
    if (width > 0.03)
      chart.clipped_text(
          left + 0.003, width - 0.006, top + 14,
          std::abs(added) >= notable_ms ? name + " " + added_text(added, sum.head_ms) : name);
  }
};

}  // namespace

std::string flame_graph(const Outcome& each) {
  std::vector<StackChange> stacks = each.diff.stacks;
  double total_ms = 0;
  double added_ms = 0;
  size_t depth = 0;
  for (StackChange& stack : stacks) {
    // The time is in the innermost frames, so those in the middle give way.
    if (std::vector<std::string>& frames = stack.frames; frames.size() > kDeepestFrame)
      *frames.erase(frames.begin() + (kDeepestFrame / 2), frames.end() - (kDeepestFrame / 2)) =
          "(more calls)";
    total_ms += stack.head_ms;
    depth = std::max(depth, stack.frames.size());
  }
  for (const Change& layer : each.diff.layers) added_ms += std::max(layer.added_ms(), 0.0);
  if (depth < 2 || total_ms <= 0) return {};
  Flame flame{Chart(kFrameHeight * static_cast<double>(depth)), total_ms,
              std::max(added_ms / 10, total_ms / 200)};
  flame.draw(stacks, 0, 0);
  return figure(
      "From layers down to functions",
      "The layers are on top, or their operators if they are many, and below each is what it "
      "called. A box is as "
      "wide as its time in the head. Those that grew are red, and those that shrank are green.",
      flame.chart.svg("A flame graph of the head, coloured by the change from the base.", "flame"));
}

}  // namespace bench::html
