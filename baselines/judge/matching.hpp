#pragma once

#include <vector>

#include "baselines/model/result.hpp"

namespace bench {

// Layers that do the same work on the two sides, as indices of rows. One list is empty for a layer
// that was added or removed, and one has several entries where layers were fused or split.
struct Match {
  std::vector<size_t> base{};
  std::vector<size_t> head{};

  // Whether the head's layers only stand where the base's stood, with nothing else in common.
  bool is_replacement = false;
  // Whether it is one shape of a layer that has several on either side.
  bool is_variant = false;
  // How many rows at the end of each list only convert between types for those before them.
  size_t base_conversions = 0;
  size_t head_conversions = 0;

  Match without_conversions() const {
    Match plain{base, head, is_replacement, is_variant};
    plain.base.resize(base.size() - base_conversions);
    plain.head.resize(head.size() - head_conversions);
    return plain;
  }

  bool operator==(const Match&) const = default;
};

// Puts every layer in exactly one match: by fused members, by name where the names can be believed,
// then by operator, shape and position. The matches follow the head's order, with removed layers
// last.
// With `is_same_model`, a name is sure to mean the same node on both sides.
std::vector<Match> match_layers(const std::vector<Row>& base, const std::vector<Row>& head,
                                bool is_same_model = false);

// The same for two cases, or by name alone where their rows are independent. If they compute in
// other types, conversions go with the layers that they serve.
std::vector<Match> match_layers(const CaseInfo& base, const CaseInfo& head);

}  // namespace bench
