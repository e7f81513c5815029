#pragma once

#include <mutex>

#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/models/outline.hpp"
#include "harness/runtimes/models/session.hpp"
#include "harness/runtimes/openvino/library.hpp"

namespace bench::openvino {

struct NodeCounter {
  std::string name{};
  std::string op{};
  std::string kernel{};
  // Of all its runs so far, rounded down.
  int64_t mean_us = 0;
};

// A model on the CPU plugin. It is compiled once its shapes are known.
class Session final : public models::ServingSession {
 public:
  // The C API does not tell the symbols of open axes, so they are taken from `outline`.
  Session(const Library& library, const CaseSpec& spec, const models::Outline& outline);

  const std::vector<models::TensorInfo>& inputs() const override { return inputs_; }
  void expect_shapes(const std::vector<Shape>& shapes, bool are_fixed) override;
  void* set_input(size_t at, const Shape& shape) override;
  void run() override;
  void keep_as_request() override;
  void serve(size_t request) override;
  void for_each_output(const models::OutputVisitor& visit) const override;

  // In the order in which the nodes run.
  std::vector<NodeCounter> counters() const;

  // What the compiled model says of one of its properties.
  std::string property(const char* name) const;

  // Saves the graph that it really runs, as IR. Returns false if this build cannot.
  bool save_executed_graph(const Path& file) const;

 private:
  models::TensorInfo describe_input(size_t at) const;
  Handle new_request() const;

  const Library& library_;
  Handle core_;
  Handle model_;
  Handle compiled_;
  Handle request_;
  std::vector<models::TensorInfo> inputs_;
  std::vector<Handle> tensors_;
  std::vector<std::vector<Handle>> kept_;
  // Requests for serve(), which leaves the outputs of run() alone.
  std::vector<Handle> idle_;
  std::mutex idle_mutex_;
};

}  // namespace bench::openvino
