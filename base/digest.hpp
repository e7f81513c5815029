#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

struct evp_md_ctx_st;

namespace bench {

// SHA-256, in hexadecimal.
class Hasher {
 public:
  Hasher();
  void add(std::string_view bytes);
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string digest_of_text(std::string_view text);
std::string digest_of_file(const Path& path);
// Of one file, its own.
std::string digest_of_files(const std::vector<Path>& files);

// Whether the text has the form of a digest, and so is safe as a file name.
bool is_digest(std::string_view text);

}  // namespace bench
