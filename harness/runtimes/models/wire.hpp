#pragma once

#include <vector>

#include "base/files.hpp"

namespace bench::models {

// Protocol Buffers' wire format. The protobuf library is optional to bench, and would copy a
// model's gigabytes of weights only to have them thrown away.

struct Field {
  uint64_t number = 0;
  // Of a varint.
  uint64_t value = 0;
  // Of any other field.
  std::string_view bytes{};
};

// Throws if the bytes are no message.
std::vector<Field> fields_of(std::string_view message);

// Those of a repeated field of varints, packed or not.
std::vector<int64_t> integers_in(const std::vector<Field>& fields, uint64_t number);

// A file's bytes, read only where they are looked at.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

}  // namespace bench::models
