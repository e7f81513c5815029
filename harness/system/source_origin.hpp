#pragma once

#include <string>

namespace bench {

// Where this program's source can be fetched, as the build found it. Either part may be empty.
struct SourceOrigin {
  // A git repository's address or its folder, or the address of a release's archive.
  std::string url{};
  std::string commit{};
  std::string version{};
};

SourceOrigin source_origin();

}  // namespace bench
