#include "harness/runtimes/models/wire.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.hpp"

namespace bench::models {
namespace {

std::string_view take_bytes(std::string_view& rest, uint64_t count) {
  if (count > rest.size()) fail("it is cut short");
  return std::exchange(rest, rest.substr(count)).substr(0, count);
}

uint64_t take_varint(std::string_view& rest) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(take_bytes(rest, 1)[0]);
    value |= uint64_t{byte & 127U} << shift;
    if (byte < 128) return value;
  }
  fail("a number in it has no end");
}

}  // namespace

std::vector<Field> fields_of(std::string_view message) {
  std::vector<Field> fields;
  while (!message.empty()) {
    const uint64_t key = take_varint(message);
    Field& field = fields.emplace_back(Field{key >> 3});
    switch (key & 7) {
      case 0: field.value = take_varint(message); break;
      case 1: field.bytes = take_bytes(message, 8); break;
      case 2: field.bytes = take_bytes(message, take_varint(message)); break;
      case 5: field.bytes = take_bytes(message, 4); break;
      default: fail("it is of another format");
    }
  }
  return fields;
}

std::vector<int64_t> integers_in(const std::vector<Field>& fields, uint64_t number) {
  std::vector<int64_t> values;
  for (Field field : fields) {
    if (field.number != number) continue;
    if (field.bytes.data() == nullptr) values.push_back(static_cast<int64_t>(field.value));
    while (!field.bytes.empty()) values.push_back(static_cast<int64_t>(take_varint(field.bytes)));
  }
  return values;
}

MappedFile::MappedFile(const Path& path) {
  const Descriptor file = open_for_reading(path);
  const off_t size = ::lseek(file.get(), 0, SEEK_END);
  if (size == 0) return;
  void* const start =
      ::mmap(nullptr, static_cast<size_t>(size), PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) fail("cannot read '{}': {}.", path.string(), system_message(errno));
  start_ = start;
  size_ = static_cast<size_t>(size);
}

MappedFile::~MappedFile() {
  if (start_ != nullptr) ::munmap(start_, size_);
}

}  // namespace bench::models
