#pragma once

#include "ops/benchdnn/descriptor.hpp"

namespace bench {

// Those that a problem of this kind can carry, as "--dt", in the order in which its name has them.
// None for a convolution or an inner product, which take the engine's --dtype.
const Names& options_of_kind(const std::string& kind);

// "u8:s8:f32" from that or from "u8s8f32"; one type alone stays so. Empty for types that bench
// lacks.
std::string types_text(const std::string& types);

// The layer with options such as "--dt=s8:s8:f32 --stag=ba". Throws if it cannot follow one.
SingleLayer with_options(const SingleLayer& layer, const std::string& options);

}  // namespace bench
