#include "harness/runtimes/openvino/library.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "harness/system/program.hpp"

namespace bench::openvino {
namespace {

// Its reader of ONNX may come with a Protocol Buffers of its own, which must not bind to the one
// that bench has loaded. So that reader is loaded here first, with its own libraries in front.
void load_onnx_reader() {
  for (const Path& library : loaded_libraries()) {
    const std::string name = library.filename();
    if (!name.starts_with("libopenvino.so")) continue;
    const Path reader =
        library.parent_path() / ("libopenvino_onnx_frontend" + name.substr(name.find('.')));
    ::dlopen(reader.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  }
}

}  // namespace

Library::Library(const Path& path) : handle_(::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) fail("cannot load OpenVINO: {}.", ::dlerror());
  load_onnx_reader();
  // Its build, as "2024.6.0-17404-4c0f47d", and a description.
  const auto texts = get<std::array<char*, 2>>("ov_get_openvino_version");
  version_ = split(take_text(texts[0]), '-')[0];
  take_text(texts[1]);
  learn_type_codes();
}

void* Library::find(const char* name) const { return ::dlsym(handle_, name); }

void* Library::require(const char* name) const {
  void* const found = find(name);
  if (found == nullptr)
    fail("the library has no {}. bench needs the libopenvino_c.so of OpenVINO 2023.0 or later.",
         name);
  return found;
}

void Library::check(int status) const {
  if (status == 0) return;
  char* const text =
      find("ov_get_last_err_msg") == nullptr ? nullptr : function<char*()>("ov_get_last_err_msg")();
  std::string message;
  for (const std::string& line : split(text == nullptr ? "" : take_text(text), '\n')) {
    if (!line.empty() && !line.starts_with("Exception from ")) message += ' ' + line;
  }
  message.erase(message.find_last_not_of(". ") + 1);
  fail("OpenVINO {} says:{}.", version_,
       message.empty() ? fmt::format(" error {}", status) : message);
}

std::string Library::take_text(char* text) const {
  std::string copy = text;
  function<void(const char*)>("ov_free")(text);
  return copy;
}

// Releases have put new types between the old ones, but kept the order of those. So the sizes of
// elements tell where the signed and the unsigned types begin.
void Library::learn_type_codes() {
  const auto first_of_size = [&](size_t bytes, int from) {
    constexpr int kMostCodes = 64;
    int64_t count = 8;
    for (int code = from; code < kMostCodes; ++code) {
      void* tensor = nullptr;
      if (function<int(int, CShape, void**)>("ov_tensor_create")(code, {1, &count}, &tensor) != 0)
        continue;
      const Handle owner(tensor, function<void(void*)>("ov_tensor_free"));
      if (get<size_t>("ov_tensor_get_byte_size", tensor) == 8 * bytes) return code;
    }
    fail("OpenVINO {} numbers its types in a way that bench does not know.", version_);
  };
  const int f32 = first_of_size(4, 2);
  const int u8 = first_of_size(1, f32 + 7);
  types_ = {{f32 - 3, 9}, {f32 - 2, 16}, {f32 - 1, 10}, {f32, 1},     {f32 + 1, 11},
            {f32 + 3, 3}, {f32 + 4, 5},  {f32 + 5, 6},  {f32 + 6, 7}, {u8, 2},
            {u8 + 1, 4},  {u8 + 2, 12},  {u8 + 3, 13}};
}

const models::ElementType* Library::type_of(int code) const {
  return types_.contains(code) ? models::element_type(types_.at(code)) : nullptr;
}

int Library::code_of(const models::ElementType& type) const {
  return std::ranges::find(types_, type.number, &std::pair<const int, int>::second)->first;
}

}  // namespace bench::openvino
