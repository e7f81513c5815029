#pragma once

#include "baselines/model/result.hpp"
#include "harness/runtimes/models/outline.hpp"

namespace bench::openvino {

// The nodes of a saved executed graph that do work, by their names there, each in the terms of the
// model's own layers. `model` is empty for a file that is not ONNX.
std::map<std::string, Row> read_executed_graph(const Path& file, const models::Outline& model);

}  // namespace bench::openvino
