#pragma once

#include "baselines/formats/format.hpp"

namespace bench {

// JSON as people write it, with comments and trailing commas. A key given twice is an error.
Json parse_lenient_json(std::string text, const std::string& origin);

}  // namespace bench
