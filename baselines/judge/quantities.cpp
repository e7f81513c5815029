#include "baselines/judge/quantities.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace bench {
namespace {

std::string joined(const Samples& side, const std::vector<size_t>& rows,
                   std::string Row::* member) {
  std::string text;
  for (const size_t row : rows) text += (text.empty() ? "" : " + ") + side.info.rows[row].*member;
  return text;
}

std::vector<std::string> operations_of(const CaseInfo& info, const std::vector<size_t>& rows) {
  std::vector<std::string> all;
  for (const size_t row : rows)
    std::ranges::copy(info.rows[row].operations, std::back_inserter(all));
  std::ranges::sort(all);
  return all;
}

bool does_same_work(const CaseInfo& base, const CaseInfo& head, const Match& plain) {
  if (plain.base.empty() || plain.head.empty() || plain.is_replacement) return false;
  const Row& before = base.rows[plain.base[0]];
  const Row& after = head.rows[plain.head[0]];
  if (after.category == kRemainderCategory) return false;
  // A library may fuse and pad as it likes.
  const std::string model = property_text(base.config, "model_sha256");
  const bool is_one_task =
      std::ranges::all_of(std::array{"model_sha256", "inputs_sha256"}, [&](const char* key) {
        return property_text(base.config, key) == property_text(head.config, key);
      });
  if (head.traits.has_independent_rows || (!model.empty() && is_one_task)) return true;
  // What only one side recorded is unknown, and what was fused in adds its own inputs.
  const auto agree = [](const std::vector<RowTensor>& a, const std::vector<RowTensor>& b) {
    const auto [left, right] =
        std::ranges::mismatch(a, b, {}, &RowTensor::shape, &RowTensor::shape);
    return left == a.end() || right == b.end();
  };
  const std::array operations = {operations_of(base, plain.base), operations_of(head, plain.head)};
  const bool is_edited = property_text(head.config, "model_sha256") != model;
  return agree(before.inputs, after.inputs) &&
         agree(base.rows[plain.base.back()].outputs, head.rows[plain.head.back()].outputs) &&
         (before.op == after.op || plain.base.size() != plain.head.size()) &&
         (!is_edited || operations[0].empty() || operations[0] == operations[1]);
}

bool are_spans(const Samples& side, const std::vector<size_t>& rows) {
  return !rows.empty() && std::ranges::all_of(rows, [&](size_t at) {
    const Row& row = side.info.rows[at];
    return row.op == row.name && row.inputs.empty();
  });
}

Quantity layer_quantity(const Samples& base, const Samples& head, const Match& match) {
  const bool removed = match.head.empty();
  const Samples& namer = removed ? base : head;
  const Match plain = match.without_conversions();
  const std::vector<size_t>& rows = removed ? plain.base : plain.head;
  Quantity quantity{.level = Level::layer,
                    .name = joined(namer, rows, &Row::name),
                    .base_name = joined(base, plain.base, &Row::name),
                    .op = joined(namer, rows, &Row::op),
                    .match = match,
                    .is_same_work = does_same_work(base.info, head.info, plain),
                    .is_span = are_spans(namer, rows)};
  if (quantity.base_name == quantity.name) quantity.base_name.clear();
  for (const size_t row : match.base) quantity.base.push_back(&base.whole[row]);
  for (const size_t row : match.head) quantity.head.push_back(&head.whole[row]);
  return quantity;
}

// Sets of operator names, merged on needs.
class OpGroups {
 public:
  void merge(const std::string& a, const std::string& b) {
    if (leader(a) != leader(b)) follows_[leader(b)] = leader(a);
  }
  std::string leader(std::string op) const {
    while (follows_.contains(op)) op = follows_.at(op);
    return op;
  }

 private:
  std::map<std::string, std::string> follows_;
};

OpGroups groups_of_matched_ops(const Samples& base, const Samples& head,
                               const std::vector<Match>& matches) {
  OpGroups groups;
  for (const Match& match : matches) {
    if (match.base.empty() || match.head.empty()) continue;
    const std::string& first = head.info.rows[match.head[0]].op;
    for (const size_t row : match.base) groups.merge(first, base.info.rows[row].op);
    for (const size_t row : match.head) groups.merge(first, head.info.rows[row].op);
  }
  return groups;
}

void add_op_quantities(const Samples& base, const Samples& head, const std::vector<Match>& matches,
                       std::vector<Quantity>& quantities) {
  OpGroups groups = groups_of_matched_ops(base, head, matches);
  std::map<std::string, size_t> quantity_of_group;
  std::map<std::string, size_t> quantity_of_op;
  const auto add_side = [&](const Samples& side, Parts Quantity::* parts) {
    for (size_t at = 0; at < side.info.rows.size(); ++at) {
      const Row& row = side.info.rows[at];
      // Housekeeping is mostly waiting, for work that the layers already show.
      if (row.role != RowRole::layer && row.role != RowRole::nested) continue;
      if (!quantity_of_op.contains(row.op)) {
        const auto [entry, is_new] =
            quantity_of_group.emplace(groups.leader(row.op), quantities.size());
        if (is_new) quantities.push_back({.level = Level::op});
        quantities[entry->second].name += (is_new ? "" : " + ") + row.op;
        quantity_of_op[row.op] = entry->second;
      }
      Quantity& quantity = quantities[quantity_of_op[row.op]];
      (quantity.*parts).push_back(&side.self[at]);
      if (row.role == RowRole::layer)
        (parts == &Quantity::head ? quantity.match.head : quantity.match.base).push_back(at);
    }
  };
  add_side(head, &Quantity::head);
  add_side(base, &Quantity::base);
}

// A benchmark, or a shape of a layer, that only one side has is in no sum.
void keep_common_rows(const Samples& base, const Samples& head, const std::vector<Match>& matches,
                      std::vector<Quantity>& sums) {
  std::set<const Series*> lone;
  for (const Match& match : matches) {
    if ((!match.base.empty() && !match.head.empty()) ||
        !(match.is_variant || head.info.traits.has_independent_rows))
      continue;
    const Samples& side = match.base.empty() ? head : base;
    const size_t row = (match.base.empty() ? match.head : match.base)[0];
    lone.insert({&side.whole[row], &side.self[row]});
  }
  for (Quantity& sum : sums) {
    for (Parts* parts : {&sum.base, &sum.head})
      std::erase_if(*parts, [&](const Series* part) { return lone.contains(part); });
    std::erase_if(sum.match.head, [&](size_t row) { return lone.contains(&head.whole[row]); });
  }
}

}  // namespace

std::vector<Quantity> quantities_of(const Samples& base, const Samples& head, Method method) {
  Quantity total{.name = "total", .base = total_parts(base), .head = total_parts(head)};
  // A sum of best times is lower than the best time of the whole, so both sides must use the same.
  if ((method == Method::paired && !head.info.traits.has_independent_rows) ||
      total.base.size() == 1 || total.head.size() == 1) {
    total.base = {&base.total};
    total.head = {&head.total};
  }
  std::vector<Quantity> quantities = {total};
  const std::vector<Match> matches = match_layers(base.info, head.info);
  add_op_quantities(base, head, matches, quantities);
  keep_common_rows(base, head, matches, quantities);
  for (Quantity& op : quantities) op.is_span = are_spans(head, op.match.head);
  for (const Match& match : matches) quantities.push_back(layer_quantity(base, head, match));
  return quantities;
}

std::optional<std::set<const Series*>> times_of_same_work(const std::vector<Quantity>& all,
                                                          const Samples& base,
                                                          const Samples& head) {
  std::set<const Series*> same;
  bool is_edited = false;
  for (const Quantity& layer : all) {
    if (layer.level != Level::layer) continue;
    is_edited |= !layer.is_same_work && !layer.is_span;
    if (!layer.is_same_work) continue;
    for (const size_t row : layer.match.base) same.insert(&base.self[row]);
    for (const size_t row : layer.match.head) same.insert(&head.self[row]);
  }
  return is_edited ? std::optional(std::move(same)) : std::nullopt;
}

}  // namespace bench
