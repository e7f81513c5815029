#pragma once

#include <functional>
#include <string>

#include "harness/runtimes/models/elements.hpp"
#include "ops/tensor.hpp"

// What the runtimes of model files share: inputs, outputs, turns, and the model's own layers.
namespace bench::models {

struct TensorInfo {
  std::string name{};
  // Null for a sequence, a map or an optional value.
  const ElementType* type = nullptr;
  // An open axis is negative, and may have a symbol.
  Shape shape{};
  std::vector<std::string> symbols{};
};

using OutputVisitor = std::function<void(const TensorInfo& info, const void* elements)>;

// A model that a runtime has loaded.
class ModelSession {
 public:
  virtual ~ModelSession() = default;

  virtual const std::vector<TensorInfo>& inputs() const = 0;

  // Announces the shapes that the inputs will get. With `are_fixed` the runtime may close the
  // model's open axes, which shows every node's shapes but is not how the model ships.
  virtual void expect_shapes(const std::vector<Shape>& /*shapes*/, bool /*are_fixed*/) {}

  // Gives the input a tensor of this shape, and returns its elements; null for one of strings.
  virtual void* set_input(size_t at, const Shape& shape) = 0;

  virtual void run() = 0;

  // Of the last run(), for the outputs that are tensors of numbers.
  virtual void for_each_output(const OutputVisitor& visit) const = 0;
};

// One that can also hold several requests, and have them in flight together.
class ServingSession : public ModelSession {
 public:
  // Adds the inputs as they are now to the requests.
  virtual void keep_as_request() = 0;

  // Runs one of those, counting round and round. Any thread may call it.
  virtual void serve(size_t request) = 0;
};

}  // namespace bench::models
