#pragma once

#include <map>
#include <memory>

#include "base/files.hpp"
#include "harness/runtimes/models/elements.hpp"

namespace bench::openvino {

inline constexpr const char* kLibraryName = "OpenVINO";

// The structures of its C API that bench uses. All other types are handles.
struct CShape {
  int64_t rank = 0;
  int64_t* extents = nullptr;
};

// -1 stands for no bound.
struct CRange {
  int64_t least = 0;
  int64_t most = 0;
};

struct CPartialShape {
  CRange rank{};
  CRange* extents = nullptr;
};

// `real_us` is the mean of all the node's runs so far, rounded down.
struct CCounter {
  int status;
  int64_t real_us;
  int64_t cpu_us;
  const char* name;
  const char* kernel;
  const char* op;
};

struct CCounters {
  CCounter* nodes = nullptr;
  size_t count = 0;
};

using Handle = std::shared_ptr<void>;

// One OpenVINO, loaded for the life of the process. Its functions are called by name.
class Library {
 public:
  explicit Library(const Path& path);

  const std::string& version() const { return version_; }

  // Null if this version has none.
  void* find(const char* name) const;

  template <typename Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(require(name));
  }

  // Throws OpenVINO's message if it fails.
  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    check(function<int(Arguments...)>(name)(arguments...));
  }

  // For a function whose last argument receives its result.
  template <typename Value, typename... Arguments>
  Value get(const char* name, Arguments... arguments) const {
    Value value{};
    call(name, arguments..., &value);
    return value;
  }

  // The same, for a result that the function `release` frees.
  template <typename... Arguments>
  Handle make(const char* name, const char* release, Arguments... arguments) const {
    return {get<void*>(name, arguments...), function<void(void*)>(release)};
  }

  void check(int status) const;

  // Copies and frees a text of its own.
  std::string take_text(char* text) const;

  // Null for one that bench cannot fill.
  const models::ElementType* type_of(int code) const;
  int code_of(const models::ElementType& type) const;

 private:
  void* require(const char* name) const;
  void learn_type_codes();

  void* handle_;
  std::string version_;
  // ONNX's numbers, by its own.
  std::map<int, int> types_;
};

}  // namespace bench::openvino
