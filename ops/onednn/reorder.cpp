#include <algorithm>
#include <array>

#include "ops/onednn/recipes.hpp"

namespace bench::onednn {

Recipe reorder_recipe(const Context& context, const Operand& from, const Layout& to) {
  // A layout of ours may see the tensor with other axes, as it does grouped weights.
  const Shape dims = dims_of(to.is_plain() ? desc_of(from) : desc_of({from.type, to}));
  const Steps before = steps_of(from.layout);
  const Steps after = steps_of(to);
  Attributes attributes = default_attributes();
  Pass pass{.primitive = {}, .inputs = {{DNNL_ARG_FROM, 0}}};
  if (before.scale != after.scale) {
    pass.scales = {DNNL_ARG_SRC, {before.scale / after.scale}};
    attach(pass.scales, attributes);
  }
  for (const auto& [role, steps] :
       {std::pair(DNNL_ARG_SRC, before), std::pair(DNNL_ARG_DST, after)}) {
    if (before == after || steps.zero_point == 0) continue;
    pass.zero_points[role] = steps.zero_point;
    expect_zero_point(role, attributes);
  }
  std::array sides = {desc_of({{dims}, from.layout}), desc_of({{dims}, to})};
  // With three or four axes, oneDNN would quantise it in the plain loop that it has for an LSTM.
  if (std::ranges::all_of(
          sides, [&](const Desc& side) { return side == plain_desc(dims, type_of(side)); })) {
    for (Desc& side : sides) side = plain_desc({element_count(dims)}, type_of(side));
  }
  pass.primitive =
      dnnl::reorder::primitive_desc(context.engine, sides[0], context.engine, sides[1], attributes);
  Recipe recipe = recipe_for({"", Copy{}, {from}, {from.type}}, {pass});
  recipe.traits.inputs = {from.layout};
  recipe.traits.outputs = {to};
  return recipe;
}

// Images go channels last, where the convolutions that read integers want them.
MaybeRecipe recipe(const Request& request, const Quantize& op) {
  const Operand& from = request.problem.inputs[0];
  // oneDNN's reorder would take the zero point off after it has scaled.
  const bool rescales =
      is_integer(type_of(request.given())) && steps_of(from.layout) != steps_of(op.to);
  const bool is_image = request.out().size() > 3 || !from.layout.name.starts_with("plain");
  const Desc to = (is_image ? channels_last_desc : plain_desc)(request.out(), type_of(op.to));
  return reorder_recipe(request.context,
                        rescales ? Operand{from.type, layout_of(request.unquantised())} : from,
                        layout_of(to, steps_of(op.to)));
}

}  // namespace bench::onednn
