#pragma once

#include <array>

#include "baselines/model/result.hpp"

namespace bench {

// Something that makes a case slower than it need be.
struct Finding {
  enum class Kind : uint8_t {
    reference_kernel,
    other_provider,
    denormals,
    emulated_type,
    quantisation,
    unfused_attention,
    unfused_gelu,
    unfused_layer_norm,
    unfused_activations,
    conversions,
    under_roof,
    idle_threads,
    outside_layers,
    page_faults,
  };

  Kind kind = Kind::reference_kernel;
  // Those with most at stake first. Empty for a finding about the whole iteration.
  std::vector<const Row*> layers{};
  // What mending it should save in an iteration.
  double ms = 0;
  // The cores that were kept busy, the page faults of an iteration, or the first layer's share of
  // its roof.
  double amount = 0;
};

inline constexpr std::array<Named<Finding::Kind>, 14> kFindingKinds = {
    {{"reference_kernel", Finding::Kind::reference_kernel},
     {"other_provider", Finding::Kind::other_provider},
     {"denormals", Finding::Kind::denormals},
     {"emulated_type", Finding::Kind::emulated_type},
     {"quantisation", Finding::Kind::quantisation},
     {"unfused_attention", Finding::Kind::unfused_attention},
     {"unfused_gelu", Finding::Kind::unfused_gelu},
     {"unfused_layer_norm", Finding::Kind::unfused_layer_norm},
     {"unfused_activations", Finding::Kind::unfused_activations},
     {"conversions", Finding::Kind::conversions},
     {"under_roof", Finding::Kind::under_roof},
     {"idle_threads", Finding::Kind::idle_threads},
     {"outside_layers", Finding::Kind::outside_layers},
     {"page_faults", Finding::Kind::page_faults}}};

// By falling `ms`. Only a case that bench measured itself has any. `own` is one of the result's
// cases, and the findings point into it.
std::vector<Finding> findings_of(const Case& own, const Result& result);

}  // namespace bench
