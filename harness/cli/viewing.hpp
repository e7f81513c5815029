#pragma once

#include "harness/cli/command.hpp"
#include "harness/traces/reader.hpp"
#include "reports/result_formats.hpp"

namespace bench {

OptionGroup view_group();
OptionGroup trace_group();

TraceOptions trace_options_from(const Arguments& args);

// The runs of --from, under the ids that --name gives them.
std::vector<Samples> named_sides_from(const Invocation& call, const TraceOptions& options);

// Where the VIEW options send a result. Made before measuring, so that bad ones are refused.
class ResultOutput {
 public:
  explicit ResultOutput(const Invocation& call);

  Verdict deliver(const Result& result) const;

  View view;

 private:
  const Invocation& call_;
  const ResultFormat& format_;
};

}  // namespace bench
