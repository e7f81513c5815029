#include "harness/system/cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "harness/system/program.hpp"

namespace bench {

// CI systems put the cache inside the project, or have no home to write in.
Path private_cache(std::string_view kind, const Path& outside) {
  Strings variables = process_variables();
  const Path cache = variables["XDG_CACHE_HOME"].empty() ? Path(variables["HOME"]) / ".cache"
                                                         : Path(variables["XDG_CACHE_HOME"]);
  const std::string name = fmt::format("bench-{}-{}", kind, ::geteuid());
  for (const Path& parent : {cache, temporary_folder(), Path("/tmp")}) {
    std::error_code ignored;
    Path folder = weakly_canonical(parent / name, ignored);
    if (parent.is_relative() || (!outside.empty() && is_inside(folder, outside))) continue;
    create_directories(parent, ignored);
    ::mkdir(folder.c_str(), 0700);
    // Another user could have made it, in a folder that all share.
    struct stat status{};
    if (::lstat((parent / name).c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
        ::access(folder.c_str(), W_OK) == 0)
      return folder;
  }
  fail("found no folder for bench's {}. Set XDG_CACHE_HOME to one outside the project.", kind);
}

}  // namespace bench
