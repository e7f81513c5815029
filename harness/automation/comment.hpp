#pragma once

#include <string>

#include "baselines/model/result.hpp"

namespace bench {

// The variable with the token that may comment.
inline constexpr const char* kCommentToken = "BENCH_COMMENT_TOKEN";

// Puts the Markdown on the pull request that the variables of GitHub Actions or GitLab CI name. An
// earlier comment with the same key is replaced. Throws if that cannot be done.
void post_comment(const std::string& key, const std::string& markdown, const Strings& variables);

}  // namespace bench
