#pragma once

#include "base/files.hpp"

namespace bench {

// A lasting folder for one kind of thing, which only this user can write. It is not inside
// `outside`.
Path private_cache(std::string_view kind, const Path& outside = {});

}  // namespace bench
