#pragma once

#include "baselines/model/result.hpp"

namespace bench {

// Quantising a model renames its layers, and puts conversions between them. A layer is worth what
// it takes together with those.

// Whether the sides compute in other types, or convert between them at other places.
bool differ_in_types(const CaseInfo& base, const CaseInfo& head);

// One side, as if it had never been quantised.
struct FloatView {
  // As many as the side has. Conversions are no layers here.
  std::vector<Row> rows{};
  // By row: the conversions that serve it.
  std::vector<std::vector<size_t>> conversions{};
};

FloatView float_view(const std::vector<Row>& rows);

}  // namespace bench
