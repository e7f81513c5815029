#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/spelling.hpp"
#include "base/variables.hpp"
#include "baselines/model/outputs_check.hpp"

namespace bench {

// All times are integer nanoseconds. A measured result and one read from a trace are the same type.

using Property = std::variant<bool, int64_t, std::string>;
using Properties = std::map<std::string, Property>;

std::string property_text(const Property& property);

// Empty if the key is absent.
std::string property_text(const Properties& properties, const std::string& key);

// 0 if the key is absent or no number.
double property_number(const Properties& properties, const std::string& key);

struct Environment {
  // cpu, instruction_sets, cores, isa, threads, compiler, build_flags, date, commit and the like.
  Properties facts{};
  // Versions, by library.
  Strings libraries{};
  // What tells one build from another, by the file name of each loaded object.
  Strings build_ids{};
  // The environment variables that steer the libraries or the program, as value_to_keep() gives
  // them.
  Strings settings{};
};

enum class RowRole : uint8_t {
  // An outermost operator call.
  layer,
  // An operator call inside another.
  nested,
  // An engine's own work, or a call outside all iterations: counted by op, but no layer.
  housekeeping,
  // A range that is no operator, such as an API call. Only dumps() lists it.
  annotation,
};

enum class RowKind : uint8_t { compute, reorder, load, unload, wait };
enum class Phase : uint8_t { forward, backward, update };

inline constexpr const char* kOperatorCategory = "operator";
// Of a row whose time is in large part the profiler's own.
inline constexpr const char* kProfilerOverheadCategory = "runtime";
// Of the row for the time that no other row has.
inline constexpr const char* kRemainderCategory = "remainder";

struct RowTensor {
  std::string shape{};
  std::string layout{};

  bool operator==(const RowTensor&) const = default;
};

// What a layer asks of the machine.
struct RowCost {
  int64_t flops = 0;
  int64_t bytes = 0;
  // The part of `bytes` that is weights.
  int64_t weight_bytes = 0;
  // The least time that this machine's peak arithmetic, and its bandwidth, allow the layer.
  int64_t compute_roof_ns = 0;
  int64_t memory_roof_ns = 0;
  // Weights and activations that are live while the layer runs.
  int64_t live_bytes = 0;
};

// How many denormal numbers a layer reads.
struct Denormals {
  int64_t weights = 0;
  int64_t inputs = 0;
};

// Time that a layer spends in one function, by sampling. Without a name it is all the code of a
// library that has no symbol.
struct FunctionTime {
  std::string name{};
  std::string library{};
  double ms = 0;
  // Where a Python function begins. Its file is in `library`.
  int64_t line = 0;
  // For native code or a library's: the Python function that it ran under, as "step (model.py:12)".
  std::string under{};
};

// What the system counts while a layer runs. Instructions and cycles are 0 where they are not
// known.
struct RowEvents {
  double page_faults = 0;
  double context_switches = 0;
  double instructions = 0;
  double cycles = 0;
};

struct Row {
  // Unique among layers. A layer that has no name of its own goes by its label.
  std::string name{};
  // The operator and the layer's number among its calls: "Convolution_2".
  std::string label{};
  std::string op{};
  std::string category = kOperatorCategory;
  RowRole role = RowRole::layer;
  RowKind kind = RowKind::compute;
  Phase phase = Phase::forward;
  std::string kernel{};
  // The layers that were fused into this one.
  std::vector<std::string> members{};
  // For a model file: what the model does in this layer, as "Conv" and "Relu".
  std::vector<std::string> operations{};
  // The forward layer that a backward step, an update, a load or a wait belongs to.
  std::string serves{};
  // Arguments that make oneDNN's benchdnn run the same problem.
  std::string reproducer{};
  std::vector<RowTensor> inputs{};
  std::vector<RowTensor> outputs{};
  RowCost cost{};
  Denormals denormals{};
  // Whether other layers run inside it, as in a loop or a compiled region. Its time as a layer is
  // then what they leave.
  bool holds_layers = false;
  // For a layer whose shapes vary between iterations: its plain name. It has a row for each shape.
  std::string variant_of{};
  // Per iteration, and only where the code was sampled. The longest function comes first.
  std::vector<FunctionTime> functions{};
  RowEvents events{};
  // The same milliseconds, by the calls that led to them, the outermost first. They are not saved.
  std::map<std::vector<std::string>, double> stacks{};
  // How much of them one sample stands for. It is not saved either.
  double sample_ms = 0;
  // What else decides how it runs, by name: a node's attributes and weights, or a module's hooks.
  Strings attributes{};
};

// "1x3x224x224 -> 1x64x112x112": the first input and the first output, as far as they are known.
std::string shapes_text(const Row& row);

// The shapes of all its inputs.
std::string input_shapes(const Row& row);

// Sampling slows a row down, and several threads may work in it at once.
void fit_functions_within(double measured_ms, Row& row);

// Makes it the row for one shape of its layer: "matmul [8x256]".
void mark_as_variant(Row& row);

// oneDNN calls its slow, general kernels "ref:any", "ref_nchw:any", "gemm:ref" and so on.
bool is_reference_kernel(const std::string& kernel);

struct Span {
  uint32_t row = 0;
  uint32_t lane = 0;
  int64_t start = 0;
  int64_t duration = 0;
  // The duration less that of the operator calls inside.
  int64_t self = 0;
};

inline int64_t layer_time(const Row& row, const Span& span) {
  return row.holds_layers ? span.self : span.duration;
}

struct Iteration {
  int64_t start = 0;
  int64_t duration = 0;
  std::vector<Span> spans{};

  // Shifts it and its spans to another clock.
  void move_to(int64_t new_start) {
    for (Span& span : spans) span.start += new_start - start;
    start = new_start;
  }
};

// The iterations of one process.
struct Round {
  std::vector<Iteration> iterations{};
  // Where recording spans slows an iteration: the durations of further ones that ran without.
  std::vector<int64_t> unprofiled{};
};

struct Counter {
  std::string name{};
  std::string category{};
  std::vector<int64_t> times{};
  std::vector<double> values{};
};

struct Memory {
  int64_t weight_bytes = 0;
  int64_t peak_weight_bytes = 0;
  // The block that holds all activations and gradients.
  int64_t peak_activation_bytes = 0;
  // The most of them that are live at once, which no placement could go below.
  int64_t live_activation_bytes = 0;
  int64_t scratch_bytes = 0;
  std::string peak_weight_layer{};
  std::string peak_activation_layer{};
  // The process's resident size: at its highest so far, and after the last iteration.
  int64_t process_peak_bytes = 0;
  int64_t process_resident_bytes = 0;
};

enum class BufferKind : uint8_t { weight, activation, gradient, scratch };

inline constexpr std::array<Named<BufferKind>, 4> kBufferKinds = {
    {{"weight", BufferKind::weight},
     {"activation", BufferKind::activation},
     {"gradient", BufferKind::gradient},
     {"scratch", BufferKind::scratch}}};

// A buffer that becomes live as one row begins and is released as another ends, in each iteration.
struct BufferLife {
  std::string name{};
  BufferKind kind = BufferKind::activation;
  int64_t bytes = 0;
  uint32_t first_row = 0;
  uint32_t last_row = 0;
  // The row that makes or first reads it.
  uint32_t owner_row = 0;
};

// Evenly spaced values of one of the network's outputs.
struct OutputSample {
  std::string shape{};
  std::vector<float> values{};
  // Where that leaves values out: the least and the greatest finite one of each of some equal
  // blocks.
  std::vector<float> extremes{};
  // Of all its values.
  int64_t not_finite = 0;
  // In a probe, for an output that holds scores: the place of the highest.
  std::optional<int64_t> top_class{};
};

// What a case computes for the first sample of a batch, from inputs that do not depend on the
// runtime.
struct Probe {
  std::string inputs_digest{};
  std::vector<OutputSample> outputs{};
};

// What a model was fed.
struct FedInput {
  std::string name{};
  std::vector<int64_t> shape{};
  // Those whose extent the model leaves to its user.
  std::vector<size_t> open_axes{};
};

// How a trace's calls became rows. A baseline is compared with traces that are read its way.
enum class RowScheme : uint8_t {
  // Each outermost call is a layer, whatever its shapes.
  outermost,
  // Wrappers are opened, each shape has a row, and the creation of primitives counts.
  detailed,
  // The same, but a layer has one row whatever its shapes. For a worker, whose inputs are fixed.
  unshaped,
};

// Facts of an environment that `bench run` measures.
inline constexpr const char* kPageFaultsFact = "page_faults_per_iteration";
inline constexpr const char* kPageFaultCostFact = "page_fault_ns";

inline constexpr const char* kMeasuredSource = "measured";

// What the judge and the reports must know about where a case's rows came from. Its runtime, or the
// reader of its trace, says so.
struct Traits {
  // Layers and operations can be set against each other only if these are equal. The engine's is
  // empty.
  std::string vocabulary{};
  // Whether a row's kernel names the provider that ran it.
  bool kernels_are_providers = false;
  // Whether other versions of its libraries may approximate functions differently.
  bool outputs_follow_version = false;
  // Whether no file or option tells that it was meant to compute something else.
  bool is_opaque = false;
  // Whether it is a model on other kernels than those that it ships with.
  bool is_imported_model = false;
  // Whether its rows are benchmarks that ran one by one, not the layers of one network.
  bool has_independent_rows = false;
  // Whether it is the part of a run that a device did.
  bool is_device = false;
  // Whether an iteration is a whole run of a command, with its start and its end.
  bool is_timed_whole = false;
  // The name of a metric that is the whole iteration, as for a network that makes one token.
  std::string total_is{};

  bool operator==(const Traits&) const = default;
};

// The id of the device's part of a run.
inline std::string device_id(const std::string& host_id) { return host_id + ",device"; }

// What is known of a case apart from its times.
struct CaseInfo {
  std::string id{};
  // kMeasuredSource, or the dialect of the trace.
  std::string source = kMeasuredSource;
  Properties config{};
  Environment environment{};
  std::vector<std::string> warnings{};
  // Benchmarks that the file lists without a time, since they failed or were skipped.
  std::vector<std::string> failures{};
  // Whether what counts as one iteration of a trace may really be several.
  bool period_is_unsure = false;
  // Whether the file ends before its recording did.
  bool is_cut_short = false;
  RowScheme row_scheme = RowScheme::outermost;
  // Those that are known, by Metric::name.
  std::map<std::string_view, int64_t> metrics{};
  // Layers stand in the order in which they run.
  std::vector<Row> rows{};
  std::optional<int64_t> parameters{};
  // Of a language model: how many one iteration takes in.
  std::optional<int64_t> tokens{};
  std::optional<Memory> memory{};
  std::vector<BufferLife> buffers{};
  std::vector<FedInput> inputs{};
  std::vector<OutputSample> outputs{};
  // Only if they were asked for.
  std::vector<Probe> probes{};
  // Whether processes of the same side computed different outputs.
  bool outputs_vary = false;
  // Whether one process answered its first request differently when it came again. It is not saved.
  bool outputs_drift = false;
  int64_t warmup_iterations = 0;
  int64_t warmup_ns = 0;
  // Above 1 only for microbenchmarks, whose times are finer than nanoseconds and count in ticks.
  int64_t ticks_per_ns = 1;

  Traits traits{};

  double ns(int64_t ticks) const {
    return static_cast<double>(ticks) / static_cast<double>(ticks_per_ns);
  }
};

// Adds a warning if any of its rows reads such numbers.
void warn_of_denormals(CaseInfo& info);

struct Case {
  CaseInfo info{};
  std::vector<Round> rounds{};
  // Spans that belong to no iteration.
  std::vector<Span> outside{};
  // The names of threads or streams; Span::lane indexes them.
  std::vector<std::string> lanes{"main"};
  std::vector<Counter> counters{};
  // Above 1 where a sampled iteration is a loop over a benchmark. It is not saved.
  int64_t calls_per_iteration = 1;

  std::vector<const Iteration*> iterations() const;

  template <typename Visit>
  void for_each_span(Visit visit) const {
    for (const Iteration* iteration : iterations()) {
      for (const Span& span : iteration->spans) visit(span);
    }
    for (const Span& span : outside) visit(span);
  }
};

inline constexpr int64_t kMostShards = 10'000;

// One of several files that together hold a suite's cases.
struct Shard {
  // From 1.
  int64_t index = 1;
  int64_t count = 1;
  // What the shards of one run share, where it is known: the commit, a digest of the suite, and the
  // CI system's name for the run.
  std::string commit{};
  std::string suite{};
  std::string run{};
};

// One of several ways to run a network, set against the first of them.
struct RankedCase {
  std::string id{};
  // The time of an iteration over the first case's, and its interval.
  double ratio = 1;
  double low = 1;
  double high = 1;
  // That ratio times the leader's time in the same rounds.
  double ms = 0;
  // From 1. Cases that could not be told apart share one.
  int64_t place = 1;
  // The same by samples per second and core; 0 where all cases have one batch and one number of
  // threads.
  int64_t throughput_place = 0;
  double samples_per_core_second = 0;
  int64_t rounds = 0;
  OutputsCheck outputs{};
  // Of the scores that were compared, and of those whose top class is the first case's.
  int64_t classified = 0;
  int64_t classified_alike = 0;
  // The JSON that names it in a suite.
  std::string suite_entry{};
};

// A case that was asked for and has no times.
struct AbsentCase {
  std::string id{};
  // Or else it failed.
  bool is_skipped = false;
  std::string reason{};
};

struct Result {
  std::vector<Case> cases{};
  std::optional<Shard> shard{};
  // The fastest first. Empty unless the cases are ways to run one network.
  std::vector<RankedCase> ranking{};
  std::vector<AbsentCase> absent{};
};

inline double to_ms(double nanoseconds) { return nanoseconds / 1e6; }
inline double to_ms(int64_t nanoseconds) { return to_ms(static_cast<double>(nanoseconds)); }

}  // namespace bench
