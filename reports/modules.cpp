#include "reports/modules.hpp"
#include "reports/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace bench {
namespace {

struct Module {
  std::string name;
  std::string op;
  double base_ms = 0;
  double head_ms = 0;
  bool fails = false;
  std::vector<size_t> parts{};

  std::string title() const {
    if (name == "(model)") return op + ", apart from its modules";
    return name == op || op.starts_with('(') ? name : fmt::format("{} ({})", name, op);
  }
};

class Modules {
 public:
  // In the order in which they run. A backward step counts for its module.
  Modules(std::vector<Module> all, const std::set<std::string>& holders) : all_(std::move(all)) {
    std::map<std::string, size_t> places;
    for (size_t at = 0; at < all_.size(); ++at) places.emplace(all_[at].name, at);
    for (size_t at = 0; at < all_.size(); ++at) {
      std::string name = all_[at].name;
      do {
        const size_t cut = name.find_last_of(". ");
        name.resize(cut == std::string::npos ? 0 : cut);
      } while (!name.empty() &&
               !(places.contains(name) &&
                 (holders.contains(name) || all_[at].name == name + " (backward)")));
      (name.empty() ? tops_ : all_[places[name]].parts).push_back(at);
    }
    for (const size_t top : tops_) add_up(top);
  }

  bool has_parts() const { return tops_.size() < all_.size(); }

  // `item_of` gives none for a module that is left out with its parts.
  Tree tree(const std::function<std::optional<TreeItem>(const Module&)>& item_of) const {
    Tree tree;
    const std::function<void(const std::vector<size_t>&, size_t)> add =
        [&](const std::vector<size_t>& parts, size_t depth) {
          for (const size_t at : parts) {
            std::optional<TreeItem> item = item_of(all_[at]);
            if (!item) continue;
            item->depth = depth;
            tree.items.push_back(std::move(*item));
            add(all_[at].parts, depth + 1);
          }
        };
    if (has_parts()) add(tops_, 0);
    return tree;
  }

 private:
  void add_up(size_t at) {
    for (const size_t part : all_[at].parts) {
      add_up(part);
      all_[at].base_ms += all_[part].base_ms;
      all_[at].head_ms += all_[part].head_ms;
      all_[at].fails = all_[at].fails || all_[part].fails;
    }
  }

  std::vector<Module> all_;
  std::vector<size_t> tops_;
};

}  // namespace

Tree module_tree(const Case& result, double least_share) {
  std::vector<Module> all;
  std::set<std::string> holders;
  const double whole = to_ms(typical_whole(result));
  for (const LayerStats& layer : aggregate_layers(result)) {
    all.push_back({layer.row->name, layer.row->op, 0, to_ms(layer.typical)});
    if (layer.row->holds_layers) holders.insert(layer.row->name);
  }
  if (holders.empty() || whole <= 0) return {};
  return Modules(std::move(all), holders).tree([&](const Module& each) -> std::optional<TreeItem> {
    if (each.head_ms < least_share * whole) return std::nullopt;
    return TreeItem{.text = fmt::format("{}: {}, {:.1f}%", each.title(), time_text(each.head_ms),
                                        100 * each.head_ms / whole)};
  });
}

Tree module_tree(const Outcome& outcome, bool failing_only) {
  std::set<std::string> holders;
  for (const Samples* side : {&outcome.evidence.base, &outcome.evidence.head}) {
    for (const Row& row : side->info.rows) {
      if (row.holds_layers) holders.insert(row.name);
    }
  }
  if (holders.empty()) return {};
  std::vector<Module> all;
  all.reserve(outcome.diff.layers.size());
  for (const Change& layer : outcome.diff.layers)
    all.push_back({layer.name, layer.op, layer.base_ms, layer.head_ms, layer.fails()});
  return Modules(std::move(all), holders).tree([&](const Module& each) -> std::optional<TreeItem> {
    if (failing_only && !each.fails) return std::nullopt;
    return TreeItem{.text = fmt::format("{}: {}, {}", each.title(),
                                        added_text(each.head_ms - each.base_ms,
                                                   std::max(each.base_ms, each.head_ms)),
                                        times_text(each.base_ms, each.head_ms)),
                    .tone = each.fails ? Tone::bad : Tone::plain};
  });
}

}  // namespace bench
