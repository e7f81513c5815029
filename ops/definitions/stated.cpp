#include "ops/definitions/stated.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace bench {
namespace {

Types first_of(Types inputs, size_t count) {
  inputs.resize(std::min(inputs.size(), count));
  return inputs;
}

}  // namespace

std::string StatedPrimitive::name() const {
  return std::visit([](const auto& each) { return each.name(); }, op);
}

Types StatedPrimitive::outputs(const Types& inputs) const {
  return std::visit([&](const auto& each) { return each.outputs(first_of(inputs, own_inputs())); },
                    op);
}

int64_t StatedPrimitive::flops(const Types& inputs) const {
  return std::visit([&](const auto& each) { return each.flops(first_of(inputs, own_inputs())); },
                    op);
}

void StatedPrimitive::reference(const ReferenceCall& /*call*/) {
  fail("a problem with benchdnn's options has no reference kernel. benchdnn itself can check it.");
}

bool StatedPrimitive::has_sum() const {
  return std::ranges::count(post_ops, PostOp::Kind::sum, &PostOp::kind) > 0;
}

}  // namespace bench
