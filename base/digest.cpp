#include "base/digest.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <vector>

#include "base/error.hpp"
#include "base/parsing.hpp"

namespace bench {
namespace {

constexpr size_t kDigestBytes = 32;

void require_hashed(int status) {
  if (status != 1) fail("OpenSSL could not compute SHA-256. Check its configuration.");
}

}  // namespace

Hasher::Hasher() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  require_hashed(EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

void Hasher::add(std::string_view bytes) {
  require_hashed(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

std::string Hasher::finish() {
  std::array<unsigned char, kDigestBytes> digest{};
  require_hashed(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string digest_of_text(std::string_view text) {
  Hasher hasher;
  hasher.add(text);
  return hasher.finish();
}

std::string digest_of_file(const Path& path) {
  const Descriptor file = open_for_reading(path);
  std::vector<char> buffer(size_t{1} << 18);
  Hasher hasher;
  while (const size_t count = read_some(file.get(), buffer.data(), buffer.size(), path)) {
    hasher.add({buffer.data(), count});
  }
  return hasher.finish();
}

std::string digest_of_files(const std::vector<Path>& files) {
  if (files.size() == 1) return digest_of_file(files[0]);
  std::string digests;
  for (const Path& file : files) digests += digest_of_file(file);
  return digest_of_text(digests);
}

bool is_digest(std::string_view text) { return text.size() == 2 * kDigestBytes && is_hash(text); }

}  // namespace bench
