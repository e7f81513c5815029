#include "base/digest.hpp"

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#include <array>
#include <ctime>
#include <map>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "base/parsing.hpp"

namespace bench {
namespace {

constexpr size_t kDigestBytes = 32;

void require_hashed(int status) {
  if (status != 1) fail("OpenSSL could not compute SHA-256. Check its configuration.");
}

std::string digest_of_content(const Descriptor& file, const Path& path) {
  std::vector<char> buffer(size_t{1} << 18);
  Hasher hasher;
  while (const size_t count = read_some(file.get(), buffer.data(), buffer.size(), path)) {
    hasher.add({buffer.data(), count});
  }
  return hasher.finish();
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
  static std::map<std::tuple<dev_t, ino_t, off_t, time_t, int64_t>, std::string> known;
  static std::mutex mutex;
  // A file that has just changed may do so again within one tick of its file system's clock.
  constexpr time_t kSettledSeconds = 2;
  const Descriptor file = open_for_reading(path);
  struct stat status{};
  if (::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_ctime + kSettledSeconds >= std::time(nullptr))
    return digest_of_content(file, path);
  const std::lock_guard lock(mutex);
  std::string& digest = known[{status.st_dev, status.st_ino, status.st_size, status.st_ctime,
                               status.st_ctim.tv_nsec}];
  if (digest.empty()) digest = digest_of_content(file, path);
  return digest;
}

std::string digest_of_files(const std::vector<Path>& files) {
  if (files.size() == 1) return digest_of_file(files[0]);
  std::string digests;
  for (const Path& file : files) digests += digest_of_file(file);
  return digest_of_text(digests);
}

bool is_digest(std::string_view text) { return text.size() == 2 * kDigestBytes && is_hash(text); }

}  // namespace bench
