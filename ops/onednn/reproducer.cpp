#include "ops/onednn/reproducer.hpp"

#include <fmt/ranges.h>
#include <algorithm>

#include "ops/benchdnn/descriptor.hpp"
#include "ops/onednn/recipes.hpp"

namespace bench::onednn {
namespace {

constexpr std::array<const char*, 3> kPoolingAlgorithms = {"max", "avg_np", "avg_p"};

std::string type_text(const Desc& desc) {
  return dnnl_dt2str(static_cast<dnnl_data_type_t>(type_of(desc)));
}

std::string algorithm_text(dnnl::algorithm algorithm) {
  const std::string name = dnnl_alg_kind2str(static_cast<dnnl_alg_kind_t>(algorithm));
  return name.substr(name.find('_') + 1);
}

// The entries for an image without a window, or with `letter` "o" for its size afterwards.
std::string extent_entries(const Shape& shape, char letter) {
  std::string text;
  for (size_t axis = 2; axis < shape.size(); ++axis)
    text += fmt::format("{}{}{}", letter, "dhw"[3 + axis - shape.size()], shape[axis]);
  return text;
}

class Command {
 public:
  Command(const Problem& problem, const Pass& pass) : problem_(problem), pass_(pass) {}

  std::string operator()(const Convolution& op) const {
    Window window = op.window;
    // A column runs as a row.
    if (from() != problem_.shape(0)) {
      for (Shape* list :
           {&window.size, &window.stride, &window.pad_before, &window.pad_after, &window.dilation})
        std::ranges::reverse(*list);
    }
    return windowed("conv", window, op.groups);
  }
  std::string operator()(const Deconvolution& op) const {
    return windowed("deconv", op.window, op.groups);
  }
  std::string operator()(const FullyConnected& /*op*/) const {
    if (from().size() > 2) return windowed("conv", {{1, 1}, {1, 1}, {0, 0}, {0, 0}, {1, 1}}, 1);
    return fmt::format("--ip {} mb{}ic{}oc{}", filtered(), from()[0], from()[1], to()[1]);
  }
  std::string operator()(const Gradient<Convolution>& back) const {
    const Shape& data = problem_.shape(1);
    const Shape& result = problem_.shape(0);
    const bool for_data = pass_.outputs.contains(DNNL_ARG_DIFF_SRC);
    const char* for_weights = pass_.outputs.contains(DNNL_ARG_DIFF_BIAS) ? "BWD_WB" : "BWD_W";
    return fmt::format(
        "--conv --dir={} --stag={} --dtag={} g{}mb{}_ic{}oc{}{}", for_data ? "BWD_D" : for_weights,
        tag(for_data ? DNNL_ARG_DIFF_SRC : DNNL_ARG_SRC), tag(DNNL_ARG_DIFF_DST), back.op.groups,
        data[0], data[1], result[1], window_entries(back.op.window, data, result));
  }
  std::string operator()(const Pooling& op) const {
    return fmt::format("--pool --dir={} --{}={} --tag={} --alg={} mb{}ic{}{}",
                       op.keeps_places ? "FWD_D" : "FWD_I", kBenchdnnTypeFlag, type(), tag(),
                       kPoolingAlgorithms[static_cast<size_t>(op.function)], from()[0], from()[1],
                       window_entries(op.window, from(), to()));
  }
  std::string operator()(const Reduce& op) const {
    return (*this)(op.as_pooling(from()).value_or(Pooling()));
  }
  std::string operator()(const BatchNorm& op) const {
    return normalising(
        op.batch_statistics ? "FWD_D" : "FWD_I",
        fmt::format("{}CH{}", op.batch_statistics ? "" : "G", op.then_relu ? "R" : ""));
  }
  std::string operator()(const GroupNorm& /*op*/) const { return normalising("FWD_I", "CH"); }
  std::string operator()(const Activation& op) const {
    const Eltwise step = eltwise_steps(op).at(0);
    return fmt::format("--eltwise --dir=FWD_I {} --alg={} --alpha={} --beta={} {}", data(),
                       algorithm_text(step.function), step.alpha, step.beta, shape_text(from()));
  }
  std::string operator()(const Binary& op) const {
    return fmt::format("--binary --sdt={}:{} --ddt={} --stag={}:{} --dtag={} --alg={} {}:{}",
                       type(), type(DNNL_ARG_SRC_1), type(DNNL_ARG_DST), tag(), tag(DNNL_ARG_SRC_1),
                       tag(DNNL_ARG_DST), algorithm_text(binary_algorithms().at(op.function)),
                       shape_text(from()), shape_text(dims_of(desc(DNNL_ARG_SRC_1))));
  }
  std::string operator()(const MatMul& /*op*/) const {
    return fmt::format("--matmul {} --stag={} --wtag={} --dtag={}{} {}:{}", types(), tag(),
                       tag(DNNL_ARG_WEIGHTS), tag(DNNL_ARG_DST), attributes(), shape_text(from()),
                       shape_text(dims_of(desc(DNNL_ARG_WEIGHTS))));
  }
  std::string operator()(const Softmax& op) const {
    return fmt::format("--softmax --dir=FWD_I {} --alg={}SOFTMAX --axis={} {}", conversion(),
                       op.logarithm ? "LOG" : "", op.axis, shape_text(from()));
  }
  std::string operator()(const LayerNorm& /*op*/) const {
    return fmt::format("--lnorm --dir=FWD_I {} --flags=CH {}", data(), shape_text(from()));
  }
  std::string operator()(const LocalResponseNorm& op) const {
    return fmt::format("--lrn --dir=FWD_I {} --alg=ACROSS mb{}ic{}{}ls{}alpha{}beta{}k{}", data(),
                       from()[0], from()[1], extent_entries(from(), 'i'), op.size, op.alpha,
                       op.beta, op.bias);
  }
  std::string operator()(const Resize& op) const {
    const bool is_nearest =
        std::ranges::all_of(op.axes, [](const Resampling& axis) { return axis.taps == 1; });
    return fmt::format(
        "--resampling --dir=FWD_I --sdt={0} --ddt={0} --tag={1} --alg={2} mb{3}ic{4}{5}{6}", type(),
        tag(), is_nearest ? "nearest" : "linear", from()[0], from()[1], extent_entries(from(), 'i'),
        extent_entries(to(), 'o'));
  }
  std::string operator()(const Recurrent& op) const {
    constexpr std::array<const char*, 4> kCells = {"VANILLA_RNN --activation=TANH", "VANILLA_LSTM",
                                                   "VANILLA_GRU", "LBR_GRU"};
    constexpr std::array<const char*, 3> kDirections = {"left2right", "right2left", "concat"};
    return fmt::format(
        "--rnn --prop=FWD_I --trivial-strides=true --alg={} --direction={} l1t{}mb{}slc{}sic{}",
        kCells[static_cast<size_t>(op.cell)], kDirections[static_cast<size_t>(op.direction)],
        from()[0], from()[1], from()[2], problem_.shape(1)[3]);
  }
  std::string operator()(const Concat& op) const {
    std::vector<std::string> tags;
    std::vector<std::string> shapes;
    for (const auto& [role, input] : pass_.inputs) {
      tags.push_back(tag(role));
      shapes.push_back(shape_text(problem_.shape(input)));
    }
    return fmt::format("--concat --sdt={0} --ddt={0} --stag={1} --dtag={2} --axis={3} {4}",
                       type(DNNL_ARG_DST), fmt::join(tags, ":"), tag(DNNL_ARG_DST), op.axis,
                       fmt::join(shapes, ":"));
  }
  std::string operator()(const Copy& /*op*/) const {
    return tag(DNNL_ARG_DST) == "opaque"
               ? ""
               : fmt::format("--reorder {}{} {}", conversion(), attributes(), shape_text(from()));
  }
  std::string operator()(const StatedPrimitive& op) const {
    if (const auto* pooling = std::get_if<Pooling>(&op.op))
      return fmt::format("--pool --dir=FWD_I --alg={} {} mb{}ic{}{}",
                         kPoolingAlgorithms[static_cast<size_t>(pooling->function)], op.options,
                         from()[0], from()[1], window_entries(pooling->window, from(), to()));
    if (const auto* filter = std::get_if<Deconvolution>(&op.op))
      return fmt::format("--deconv --dir=FWD_I {} g{}mb{}_ic{}oc{}{}", op.options, filter->groups,
                         from()[0], from()[1], to()[1],
                         window_entries(filter->window, from(), to()));
    return fmt::format("--matmul {} {}:{}", op.options, shape_text(op.shapes[0]),
                       shape_text(op.shapes[1]));
  }
  std::string operator()(const Quantize& /*op*/) const { return (*this)(Copy{}); }
  std::string operator()(const auto& /*op*/) const { return {}; }

 private:
  Desc desc(int role) const { return pass_.primitive.query_md(dnnl::query::exec_arg_md, role); }
  Shape from() const { return dims_of(desc(DNNL_ARG_SRC)); }
  Shape to() const { return dims_of(desc(DNNL_ARG_DST)); }
  std::string type(int role = DNNL_ARG_SRC) const { return type_text(desc(role)); }
  std::string tag(int role = DNNL_ARG_SRC) const { return tag_of(desc(role)); }
  std::string data() const { return fmt::format("--dt={} --tag={}", type(), tag()); }
  std::string conversion() const {
    return fmt::format("--sdt={} --ddt={} --stag={} --dtag={}", type(), type(DNNL_ARG_DST), tag(),
                       tag(DNNL_ARG_DST));
  }

  std::string types() const {
    const std::array all = {type(), type(DNNL_ARG_WEIGHTS), type(DNNL_ARG_DST)};
    const bool has_colons = std::string_view(kBenchdnnTypeFlag) == "dt";
    return fmt::format(
        "--{}={}", kBenchdnnTypeFlag,
        all[0] == "f32" ? "f32" : fmt::format("{}", fmt::join(all, has_colons ? ":" : "")));
  }

  std::string attributes() const {
    std::string text;
    if (const std::vector<float>& scales = pass_.scales.values; !scales.empty()) {
      const std::string policy = scales.size() > 1 ? "per_oc" : fmt::format("common:{}", scales[0]);
      text += kScalesAtExecution
                  ? fmt::format(" --attr-scales={}:{}",
                                pass_.scales.role == DNNL_ARG_SRC ? "src" : "wei", policy)
                  : " --attr-oscale=" + policy;
    }
    std::vector<std::string> points;
    points.reserve(pass_.zero_points.size());
    for (const auto& [role, point] : pass_.zero_points)
      points.push_back(fmt::format("{}:common:{}{}", role == DNNL_ARG_SRC ? "src" : "dst", point,
                                   kScalesAtExecution ? "" : "*"));
    if (!points.empty()) text += fmt::format(" '--attr-zero-points={}'", fmt::join(points, "+"));
    const Epilogue* epilogue = epilogue_of(problem_.op);
    if (epilogue == nullptr) return text;
    std::vector<std::string> steps;
    if (epilogue->adds_residual) steps.emplace_back("sum");
    for (const Eltwise& step :
         epilogue->activation ? eltwise_steps(*epilogue->activation) : std::vector<Eltwise>())
      steps.push_back(
          fmt::format("{}:{}:{}", algorithm_text(step.function), step.alpha, step.beta));
    return steps.empty() ? text : fmt::format("{} --attr-post-ops={}", text, fmt::join(steps, "+"));
  }

  // benchdnn has a bias only in FWD_B. The weights take the layout that the primitive prefers,
  // there as here.
  std::string filtered() const {
    return fmt::format("--dir={} {} --stag={} --dtag={}{}",
                       pass_.inputs.contains(DNNL_ARG_BIAS) ? "FWD_B" : "FWD_I", types(), tag(),
                       tag(DNNL_ARG_DST), attributes());
  }

  std::string windowed(const char* driver, const Window& window, int64_t groups) const {
    return fmt::format("--{} {} {}mb{}_ic{}oc{}{}", driver, filtered(),
                       groups > 1 ? fmt::format("g{}", groups) : "", from()[0], from()[1], to()[1],
                       window_entries(window, from(), to()));
  }

  std::string normalising(const char* direction, const std::string& flags) const {
    return fmt::format("--bnorm --dir={} {} --flags={} mb{}ic{}{}", direction, data(), flags,
                       from()[0], from()[1], extent_entries(from(), 'i'));
  }

  const Problem& problem_;
  const Pass& pass_;
};

}  // namespace

// One command can hold several problems, if each begins anew.
std::string benchdnn_arguments(const Problem& problem, const Recipe& recipe) {
  std::string line;
  for (const Pass& pass : recipe.passes) {
    const std::string own = std::visit(Command(problem, pass), problem.op);
    if (own.empty()) return {};
    const size_t driver = own.find(' ');
    line += line.empty() ? own.substr(0, driver) + " --mode=P" + own.substr(driver)
                         : " --reset" + own.substr(driver);
  }
  return line;
}

}  // namespace bench::onednn
