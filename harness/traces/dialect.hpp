#pragma once

#include <array>
#include <functional>
#include <string>

#include "harness/traces/timeline.hpp"

namespace bench {

// What a dialect makes of the events of one type in one lane.
struct Classification {
  enum class Kind : uint8_t {
    ignored,
    iteration,
    call,
    housekeeping,
    annotation,
    // A range that names the calls inside it after `layer`, and is otherwise an annotation.
    module
  };

  Kind kind = Kind::ignored;
  std::string op{};
  // Empty if the dialect does not name layers.
  std::string layer{};
  bool on_device = false;
  Phase phase = Phase::forward;
  // Whether the calls inside it are layers of their own, as in a loop or a compiled region.
  bool is_wrapper = false;
  // Whether it makes something ready, as the creation of a session or of a primitive does.
  bool is_setup = false;
};

using Classifier = std::function<Classification(const EventType& type, const Lane& lane)>;

struct Dialect {
  std::string_view name;
  // Empty unless the timeline is of this dialect. May add warnings to it.
  Classifier (*recognise)(Timeline& timeline);
  // Whether a call of no length that touches another lies inside it, rather than beside it.
  bool nests_instants = false;
  // Whether the device's calls are operators, rather than kernels that the host's operators began.
  bool device_runs_operators = false;
  // Whether threads may each run an iteration at the same time.
  bool marks_by_thread = false;
  // Whether its profiler always ends the file, so that one without an end is cut short.
  bool ends_its_files = false;
  // See Traits::kernels_are_providers.
  bool names_providers = false;
};

Classifier recognise_mxnet(Timeline& timeline);
Classifier recognise_pytorch(Timeline& timeline);
Classifier recognise_onnxruntime(Timeline& timeline);
Classifier recognise_tensorflow(Timeline& timeline);
Classifier recognise_horovod(Timeline& timeline);
Classifier recognise_onednn(Timeline& timeline);
Classifier recognise_profiler(Timeline& timeline);
Classifier recognise_chrome(Timeline& timeline);

// In the order in which they are tried; the last takes anything.
inline constexpr std::array<Dialect, 8> kDialects = {
    {{"onednn", recognise_onednn},
     {"bench::profiler", recognise_profiler, false, false, false, true},
     {"pytorch", recognise_pytorch, true, false, false, true},
     {"onnxruntime", recognise_onnxruntime, false, false, true, true, true},
     {"mxnet", recognise_mxnet, false, true},
     {"tensorflow", recognise_tensorflow, false, false, false, true},
     {"horovod", recognise_horovod},
     {"chrome", recognise_chrome}}};

bool has_category(const Timeline& timeline, std::initializer_list<std::string_view> categories);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);

}  // namespace bench
