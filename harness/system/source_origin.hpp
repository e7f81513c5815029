#pragma once

#include <string>

namespace bench {

// Where this program's source can be fetched, as the build found it. Either part may be empty.
struct SourceOrigin {
  // A git repository's address or its folder, or the address of a release's archive.
  std::string url{};
  std::string commit{};
  std::string version{};
  // Whether the source had changes that the commit lacks.
  bool is_dirty = false;
};

SourceOrigin source_origin();

}  // namespace bench
