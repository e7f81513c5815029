#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>

namespace bench {

// Only the files that read or write JSON include json.hpp, which is slow to compile.
using Json = nlohmann::ordered_json;

// In the header of a document whose text from outside has passed the mask.
inline constexpr const char* kMaskedKey = "masked";

// The name and the newest version of a stored format.
struct Format {
  const char* name;
  int version;
  // Whether it holds variables, commands or messages.
  bool holds_outside_text = false;

  Json header() const;
  bool matches(const Json& document) const;

  // Checks the header, then returns read(document), which is masked first if need be. Every failure
  // is an Error that names `origin`.
  template <typename Read>
  auto read(const Json& document, const std::string& origin, Read read_body) const {
    check_header(document, origin);
    try {
      const std::shared_ptr<const Json> copy = masked_copy(document);
      return read_body(copy ? *copy : document);
    } catch (const std::exception& error) {
      fail_damaged(origin, error);
    }
  }

  void check_header(const Json& document, const std::string& origin) const;
  [[noreturn]] static void fail_damaged(const std::string& origin, const std::exception& error);

 private:
  // Null if the document needs none.
  std::shared_ptr<const Json> masked_copy(const Json& document) const;
};

}  // namespace bench
