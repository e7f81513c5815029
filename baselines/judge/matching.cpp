#include "baselines/judge/matching.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>

#include "baselines/judge/alignment.hpp"
#include "baselines/judge/conversions.hpp"

namespace bench {
namespace {

using Indices = std::vector<size_t>;

constexpr size_t kNone = SIZE_MAX;

size_t hash_of(const std::string& text) { return std::hash<std::string>()(text); }

// Of each layer, what matching compares.
struct Keys {
  size_t name = 0;
  size_t op = 0;
  size_t op_and_shapes = 0;
  // Its name without digits, which the layers that an exporter numbers share.
  size_t family = 0;
};

Keys keys_of(const Row& row) {
  std::string family = row.name;
  std::erase_if(family,
                [](char letter) { return letter == '_' || (letter >= '0' && letter <= '9'); });
  return {hash_of(row.name), hash_of(row.op), hash_of(row.op + ' ' + input_shapes(row)),
          hash_of(family)};
}

// The layers of one side, and the match that each is in so far.
struct Layers {
  explicit Layers(const std::vector<Row>& all)
      : rows(all), keys(all.size()), match(all.size(), kNone) {
    for (size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].role != RowRole::layer) continue;
      order.push_back(row);
      keys[row] = keys_of(rows[row]);
      named.emplace(rows[row].name, row);
    }
  }

  size_t find_free(const std::string& name) const {
    const auto found = named.find(name);
    return found == named.end() || match[found->second] != kNone ? kNone : found->second;
  }

  bool has_members() const {
    return std::ranges::any_of(rows, [](const Row& row) { return !row.members.empty(); });
  }

  Indices without_reorders() const {
    Indices result = order;
    std::erase_if(result, [&](size_t row) { return rows[row].kind == RowKind::reorder; });
    return result;
  }

  // The unmatched layers, grouped by the match that they follow.
  std::map<size_t, Indices> gaps() const {
    std::map<size_t, Indices> result;
    size_t anchor = kNone;
    for (const size_t row : order) {
      if (match[row] == kNone) {
        result[anchor].push_back(row);
      } else if (rows[row].kind != RowKind::reorder) {
        anchor = match[row];
      }
    }
    return result;
  }

  const std::vector<Row>& rows;
  std::vector<Keys> keys;
  Indices order;
  std::unordered_map<std::string, size_t> named;
  Indices match;
};

class Matcher {
 public:
  Matcher(const std::vector<Row>& base, const std::vector<Row>& head) : base_(base), head_(head) {}

  std::vector<Match> by_name() {
    match_names({});
    return with_the_unmatched();
  }

  std::vector<Match> run(bool is_same_model) {
    match_variants();
    // Members go by name too, so where both sides have them an edit could mislead them.
    if (is_same_model || !base_.has_members() || !head_.has_members()) match_members();
    const std::set<size_t> renumbered = is_same_model ? std::set<size_t>() : renumbered_families();
    if (renumbered.empty()) match_members();
    match_names(renumbered);
    if (!renumbered.empty()) match_in_order();
    match_members();
    match_names({});
    match_in_gaps(&Keys::op_and_shapes);
    absorb_fused(base_, head_, &Match::base, &Match::head);
    absorb_fused(head_, base_, &Match::head, &Match::base);
    for_each_gap([&](const Indices& base, const Indices& head) { match_group(base, head); });
    match_in_gaps(&Keys::op);
    match_moved();
    for_each_gap([&](const Indices& base, const Indices& head) { add({base, head, true}); });
    return with_the_unmatched();
  }

 private:
  std::vector<Match> with_the_unmatched() {
    for (const size_t row : head_.order) {
      if (head_.match[row] == kNone) add({{}, {row}});
    }
    for (const size_t row : base_.order) {
      if (base_.match[row] == kNone) add({{row}, {}});
    }
    std::ranges::stable_sort(matches_, std::less(), [](const Match& match) {
      return match.head.empty() ? kNone : match.head[0];
    });
    return matches_;
  }

  void add(const Match& match) {
    for (const size_t row : match.base) base_.match[row] = matches_.size();
    for (const size_t row : match.head) head_.match[row] = matches_.size();
    matches_.push_back(match);
  }

  // Layers that do the work of the same node of the model, directly or through others, are one
  // group.
  void match_members() {
    const auto nodes_of = [](const Row& row) {
      return row.members.empty() ? std::span(&row.name, 1) : std::span(row.members);
    };
    const std::array sides = {&base_, &head_};
    std::unordered_map<std::string_view, std::vector<std::pair<size_t, size_t>>> users;
    for (const size_t side : {0U, 1U}) {
      for (const size_t row : sides[side]->order) {
        if (sides[side]->match[row] != kNone) continue;
        for (const std::string& node : nodes_of(sides[side]->rows[row]))
          users[node].emplace_back(side, row);
      }
    }
    for (const size_t first : head_.order) {
      if (head_.match[first] != kNone) continue;
      std::array<std::set<size_t>, 2> group = {{{}, {first}}};
      bool is_fused = false;
      for (std::vector<std::pair<size_t, size_t>> open = {{1, first}}; !open.empty();) {
        const Row& row = sides[open.back().first]->rows[open.back().second];
        open.pop_back();
        is_fused = is_fused || !row.members.empty();
        for (const std::string& node : nodes_of(row)) {
          std::ranges::copy_if(users[node], std::back_inserter(open), [&](const auto& user) {
            return group[user.first].insert(user.second).second;
          });
        }
      }
      if (is_fused && !group[0].empty())
        add_group({group[0].begin(), group[0].end()}, {group[1].begin(), group[1].end()});
    }
  }

  // Parts of one node that both sides have alike are told apart by their order and operators.
  void add_group(const Indices& base, const Indices& head) {
    const auto key = [](const Layers& side) {
      return [&side](size_t row) { return std::tie(side.rows[row].op, side.rows[row].members); };
    };
    if (!std::ranges::equal(base, head, {}, key(base_), key(head_))) {
      add({base, head});
      return;
    }
    for (size_t at = 0; at < base.size(); ++at) add({{base[at]}, {head[at]}});
  }

  // A shape of a layer goes with the same shape of that layer, or with nothing.
  void match_variants() {
    std::set<std::string> varied;
    for (const Layers* side : {&base_, &head_}) {
      for (const size_t row : side->order) {
        if (!side->rows[row].variant_of.empty()) varied.insert(side->rows[row].variant_of);
      }
    }
    std::map<std::pair<std::string, size_t>, Match> variants;
    for (const auto& [side, rows] :
         {std::pair(&base_, &Match::base), std::pair(&head_, &Match::head)}) {
      for (const size_t row : side->order) {
        const Row& layer = side->rows[row];
        const std::string& name = layer.variant_of.empty() ? layer.name : layer.variant_of;
        if (varied.contains(name))
          (variants[{name, hash_of(input_shapes(layer))}].*rows).push_back(row);
      }
    }
    for (const auto& entry : variants) add({entry.second.base, entry.second.head, false, true});
  }

  // Adding or removing one numbered layer renames those that follow. That may have happened where a
  // family ends in another name, or where a name now has other shapes, unless all names stand as
  // they did.
  std::set<size_t> renumbered_families() const {
    const auto name_and_op = [](const Layers& side) {
      return [&side](size_t row) { return std::pair(side.keys[row].name, side.keys[row].op); };
    };
    std::set<size_t> families;
    if (std::ranges::equal(base_.without_reorders(), head_.without_reorders(), {},
                           name_and_op(base_), name_and_op(head_)))
      return families;
    std::map<size_t, std::array<size_t, 2>> last_names;
    for (const size_t row : base_.order)
      last_names[base_.keys[row].family][0] = base_.keys[row].name;
    for (const size_t row : head_.order) {
      const Keys& keys = head_.keys[row];
      last_names[keys.family][1] = keys.name;
      const size_t twin = base_.find_free(head_.rows[row].name);
      if (twin != kNone && base_.keys[twin].op_and_shapes != keys.op_and_shapes)
        families.insert(keys.family);
    }
    for (const auto& [family, names] : last_names) {
      if (names[0] != names[1] && names[0] != 0 && names[1] != 0) families.insert(family);
    }
    return families;
  }

  void match_names(const std::set<size_t>& but_families) {
    for (const size_t row : head_.order) {
      if (head_.match[row] != kNone || but_families.contains(head_.keys[row].family)) continue;
      const size_t twin = base_.find_free(head_.rows[row].name);
      if (twin != kNone) add({{twin}, {row}});
    }
  }

  // Operators and shapes count for more than names. The layers that are matched already hold the
  // rest in place.
  void match_in_order() {
    constexpr uint32_t kSameShapes = 10'000;
    constexpr uint32_t kSameNameAndOp = 4'000;
    const auto score = [&](size_t i, size_t j) -> uint32_t {
      const size_t before = base_.order[i];
      const size_t after = head_.order[j];
      if (base_.match[before] != head_.match[after]) return 0;
      if (base_.match[before] != kNone) return kSameShapes + 1;
      const Keys& a = base_.keys[before];
      const Keys& b = head_.keys[after];
      if (a.op_and_shapes == b.op_and_shapes) return kSameShapes + (a.name == b.name ? 1 : 0);
      return a.name == b.name && a.op == b.op ? kSameNameAndOp : 0;
    };
    for (const auto& [i, j] :
         align(base_.order.size(), head_.order.size(), score, kSameShapes + 1)) {
      if (base_.match[base_.order[i]] == kNone) add({{base_.order[i]}, {head_.order[j]}});
    }
  }

  // A layer that left one place and came to another is not new.
  void match_moved() {
    std::multimap<size_t, size_t> gone;
    for (const size_t row : base_.order) {
      if (base_.match[row] == kNone) gone.emplace(base_.keys[row].op_and_shapes, row);
    }
    for (const size_t row : head_.order) {
      const auto twin = gone.lower_bound(head_.keys[row].op_and_shapes);
      if (head_.match[row] != kNone || twin == gone.end() ||
          twin->first != head_.keys[row].op_and_shapes)
        continue;
      add({{twin->second}, {row}});
      gone.erase(twin);
    }
  }

  template <typename Visit>
  void for_each_gap(Visit visit) {
    const auto head_gaps = head_.gaps();
    for (const auto& [anchor, base_gap] : base_.gaps()) {
      if (head_gaps.contains(anchor)) visit(base_gap, head_gaps.at(anchor));
    }
  }

  void match_in_gaps(size_t Keys::* key) {
    for_each_gap([&](const Indices& base, const Indices& head) {
      const auto score = [&](size_t i, size_t j) {
        return base_.keys[base[i]].*key == head_.keys[head[j]].*key ? 1U : 0U;
      };
      for (const auto& [i, j] : align(base.size(), head.size(), score, 1)) {
        add({{base[i]}, {head[j]}});
      }
    });
  }

  // A layer that kept its name but changed its operator (Conv to FusedConv) has taken over the
  // layers that vanished behind it.
  void absorb_fused(Layers& split, const Layers& fused, Indices Match::* own,
                    Indices Match::* other) {
    const auto fused_gaps = fused.gaps();
    for (const auto& [anchor, gap] : split.gaps()) {
      if (anchor == kNone || fused_gaps.contains(anchor)) continue;
      Match& match = matches_[anchor];
      if (match.base.empty() || match.head.empty()) continue;
      if (split.rows[(match.*own)[0]].op == fused.rows[(match.*other)[0]].op) continue;
      for (const size_t row : gap) {
        (match.*own).push_back(row);
        split.match[row] = anchor;
      }
    }
  }

  // Several layers in the place of one, taking the same input, are one fused or split.
  void match_group(const Indices& base, const Indices& head) {
    if (base.size() == head.size() || std::min(base.size(), head.size()) != 1) return;
    const Row& first = base_.rows[base[0]];
    const Row& twin = head_.rows[head[0]];
    if (first.kind == RowKind::reorder || twin.kind == RowKind::reorder) return;
    if (first.inputs.empty() || twin.inputs.empty() ||
        first.inputs[0].shape == twin.inputs[0].shape) {
      add({base, head, first.inputs.empty() || twin.inputs.empty()});
    }
  }

  Layers base_;
  Layers head_;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> match_layers(const std::vector<Row>& base, const std::vector<Row>& head,
                                bool is_same_model) {
  return Matcher(base, head).run(is_same_model);
}

std::vector<Match> match_layers(const CaseInfo& base, const CaseInfo& head) {
  if (head.traits.has_independent_rows) return Matcher(base.rows, head.rows).by_name();
  const std::string digest = property_text(base.config, "model_sha256");
  const bool is_same_model =
      !digest.empty() && digest == property_text(head.config, "model_sha256");
  if (!differ_in_types(base, head)) return match_layers(base.rows, head.rows, is_same_model);
  const std::array views = {float_view(base.rows), float_view(head.rows)};
  std::vector<Match> matches = match_layers(views[0].rows, views[1].rows, is_same_model);
  const auto add_conversions = [](const FloatView& view, Indices& rows) {
    const size_t layers = rows.size();
    for (size_t at = 0; at < layers; ++at)
      std::ranges::copy(view.conversions[rows[at]], std::back_inserter(rows));
    return rows.size() - layers;
  };
  for (Match& match : matches) {
    match.base_conversions = add_conversions(views[0], match.base);
    match.head_conversions = add_conversions(views[1], match.head);
  }
  return matches;
}

}  // namespace bench
