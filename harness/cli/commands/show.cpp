#include "harness/cli/viewing.hpp"

namespace bench {
namespace {

Verdict show_file(const Invocation& call) {
  const ResultOutput output(call);
  return output.deliver(load_result(call.args.operands()[0], trace_options_from(call.args)));
}

}  // namespace

Command show_command() {
  return {"show",
          "FILE [TRACE] [VIEW]",
          "Show a saved result or another profiler's trace. It reads MXNet, PyTorch, ONNX Runtime, "
          "TensorFlow, Horovod, any Chrome trace, oneDNN verbose logs, OpenVINO's counters, "
          "trtexec's profile, and the JSON of Google Benchmark, pytest-benchmark and llama-bench. "
          "FILE may be compressed, or - for standard input.",
          "profile.json --by layer --top 10",
          show_file,
          {},
          {trace_group(), view_group()},
          {"by", "top", "iterations", "html"},
          {},
          1,
          1};
}

}  // namespace bench
