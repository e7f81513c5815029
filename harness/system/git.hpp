#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "baselines/model/result.hpp"

namespace bench {

// Runs git in one folder.
class Git {
 public:
  using Words = std::vector<std::string>;

  struct Reply {
    int code = 0;
    // Without its last line end.
    std::string output{};
    // What it printed as errors, ready to end a message.
    std::string complaint{};
  };

  // `variables` are added to this process's own.
  explicit Git(Path folder = {}, Strings variables = {});

  const Path& folder() const { return folder_; }

  Reply attempt(Words words) const;

  // Tries again, for a few seconds, after a failure that the network may have caused.
  Reply attempt_remote(const Words& words) const;

  // Its output. Throws "could not PURPOSE" if it fails.
  std::string run(const Words& words, std::string_view purpose) const;

  // Its output, or none if it fails.
  std::optional<std::string> ask(const Words& words) const;

  // The full name of a commit; none if there is no such commit here.
  std::optional<std::string> commit_of(const std::string& revision) const;

  // The same, and throws if there is none.
  std::string require_commit(const std::string& revision) const;

  // The folder's place in the checkout: empty, or "sub/folder/". Throws outside a repository.
  std::string prefix() const;

 private:
  Path folder_;
  Strings variables_;
};

// The address by which a browser, or a runner without a key, reaches a remote: over HTTPS in place
// of SSH, and without credentials. That of a folder stays as it is.
std::string public_address(const std::string& remote);

}  // namespace bench
