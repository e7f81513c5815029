#pragma once

#include "baselines/formats/format.hpp"

namespace bench {

// JSON as people write it, with comments and trailing commas. A key given twice is an error.
Json parse_lenient_json(std::string text, const std::string& origin);

// The text with more items in the list that its top level has under `key`, and all else as it was.
// The text must parse, and the list must not be empty.
std::string with_items_added(const std::string& text, const std::string& key,
                             const std::vector<std::string>& items);

}  // namespace bench
