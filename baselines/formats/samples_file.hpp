#pragma once

#include "baselines/formats/format.hpp"
#include "baselines/model/samples.hpp"

namespace bench {

enum class Detail : uint8_t { rounds, iterations };

Json samples_json(const Samples& side, Detail detail);
Samples samples_from(const Json& json);

}  // namespace bench
