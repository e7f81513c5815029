#include "ops/onednn/backend.hpp"

#include <omp.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cstring>

#include "ops/eigen/backend.hpp"
#include "ops/onednn/recipes.hpp"
#include "ops/onednn/reproducer.hpp"
#include "ops/onednn/upsampling.hpp"

namespace bench::onednn {
namespace {

#ifdef __aarch64__
// oneDNN names instruction sets only for x86.
std::string effective_isa() {
  const int length = ::prctl(PR_SVE_GET_VL);
  return length < 0 ? "asimd" : fmt::format("sve_{}", 8 * (length & PR_SVE_VL_LEN_MASK));
}
#else
std::string effective_isa() {
  const std::string isa = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  constexpr std::string_view kPrefix = "cpu_isa_";
  return isa.starts_with(kPrefix) ? isa.substr(kPrefix.size()) : isa;
}
#endif

bool is_reference(const Recipe& recipe) { return recipe.traits.name.starts_with("ref"); }

// Whether a Concat's output is its inputs one after another, byte for byte.
bool only_appends(const Problem& problem, const KernelTraits& traits) {
  const auto* op = std::get_if<Concat>(&problem.op);
  if (op == nullptr || element_count(problem.outputs[0].shape, 0, op->axis) != 1) return false;
  const Layout& whole = traits.outputs[0];
  const Blocking blocking = blocking_of(desc_of({problem.outputs[0], whole}));
  if (!whole.is_plain() && (op->axis != 1 || blocking.block_axes != Dims{1})) return false;
  return std::ranges::all_of(traits.inputs, [&, input = size_t{0}](const Layout& part) mutable {
    const int64_t extent = problem.shape(input++)[op->axis];
    return part.name == whole.name && (whole.is_plain() || extent % blocking.block_sizes[0] == 0);
  });
}

// Only OpenMP lets its caller choose. TBB takes every CPU, and the others take one.
void require_threads(int threads) {
  const unsigned runtime = dnnl_version()->cpu_runtime;
  const int fixed = runtime == DNNL_RUNTIME_TBB ? omp_get_num_procs() : 1;
  if (runtime == DNNL_RUNTIME_OMP || threads == fixed) return;
  throw Unsupported(
      fmt::format("this oneDNN is not built with OpenMP, and would run {} threads where --threads "
                  "asks for {}. Use an OpenMP build of oneDNN, or --threads {}.",
                  fixed, threads, fixed));
}

class OnednnBackend : public Backend {
 public:
  explicit OnednnBackend(const BackendOptions& options)
      : precision_(options.precision),
        tuned_(options.tuned),
        eigen_(make_eigen_backend({options.threads})) {
    require_threads(options.threads);
    // Primitives divide their work when they are created and expect a team of just that size.
    omp_set_dynamic(0);
    omp_set_num_threads(eigen_->info().threads);
    context_.engine = dnnl::engine(dnnl::engine::kind::cpu, 0);
    context_.stream = dnnl::stream(context_.engine);
    const auto has = [&](const char* word) { return isa_.find(word) != std::string::npos; };
    // Only x86 without VNNI adds pairs of products in 16 bits.
    saturates_ = !has("asimd") && !has("sve") && !has("vnni") && !has("bf16") && !has("amx") &&
                 !has("fp16") && !has("avx10");
    require_precision();
  }

  BackendInfo info() const override {
    const dnnl_version_t& version = *dnnl_version();
    BackendInfo info = eigen_->info();
    if (!uses_eigen_) info.library_versions.clear();
    info.library_versions["oneDNN"] =
        fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
    info.isa = isa_;
    return info;
  }

  bool supports(const Operator& op) const override {
    const auto* stated = std::get_if<StatedPrimitive>(&op);
    if (stated == nullptr) return true;
    Problem problem{"", op, {}, {}};
    for (const Shape& shape : stated->shapes)
      problem.inputs.push_back({{shape}, plain_layout({shape})});
    problem.outputs = infer_outputs(op, problem.input_types());
    return try_recipe(problem, precision_).has_value();
  }

  std::unique_ptr<Kernel> select(const Problem& problem) override {
    const bool is_dense = std::ranges::all_of(problem.inputs, [](const Operand& input) {
      return input.type.storage == StorageType::dense;
    });
    if (std::holds_alternative<Copy>(problem.op)) return copy_kernel(problem.inputs[0].layout);
    if (const auto* op = std::get_if<Deconvolution>(&problem.op); op != nullptr && tuned_) {
      const auto recipe_for = [this](const Problem& part) { return try_recipe(part, precision_); };
      if (auto kernel =
              upsampling_kernel({context_, problem, precision_, saturates_}, *op, recipe_for))
        return kernel;
    }
    MaybeRecipe found = is_dense ? try_recipe(problem, precision_for(problem.op)) : std::nullopt;
    if (is_dense && precision_ != Precision::f32 && (!found || is_reference(*found))) {
      found = try_recipe(problem, Precision::f32);
    }
    if (found && only_appends(problem, found->traits))
      return make_view_kernel(found->traits.inputs, found->traits.outputs[0]);
    if (!found || (is_reference(*found) && eigen_may_replace(problem))) {
      uses_eigen_ = uses_eigen_ || !std::holds_alternative<Reshape>(problem.op);
      return eigen_->select(problem);
    }
    if (auto kernel = tuned_pooling(problem, found->traits)) return kernel;
    found->traits.reproducer = benchdnn_arguments(problem, *found);
    const auto is_f32 = [&](const Pass& pass) {
      return type_of(pass.primitive.weights_desc(0)) == Type::f32;
    };
    if (tuned_ && std::ranges::all_of(found->passes, is_f32)) {
      if (auto kernel = select_own_kernel(problem, found->traits, isa_, eigen_->info().threads))
        return kernel;
    }
    return make_primitive_kernel(context_, *found);
  }

  std::unique_ptr<Kernel> reorder(const Operand& from, const Layout& to) override {
    Recipe recipe = reorder_recipe(context_, from, to);
    recipe.traits.reproducer = benchdnn_arguments({"", Copy{}, {from}, {from.type}}, recipe);
    return make_primitive_kernel(context_, recipe);
  }

 private:
  static std::unique_ptr<Kernel> copy_kernel(const Layout& layout) {
    return make_kernel({.name = "memcpy", .inputs = {layout}, .outputs = {layout}},
                       [bytes = layout.bytes](const Buffers& buffers) {
                         std::memcpy(buffers.outputs[0], buffers.inputs[0], bytes);
                       });
  }

  // oneDNN's AVX2 max pooling takes several times as long as the memory does. To Eigen, a block of
  // channels is one more axis.
  std::unique_ptr<Kernel> tuned_pooling(const Problem& problem, KernelTraits traits) {
    constexpr int64_t kBlock = 8;
    const auto* op = std::get_if<Pooling>(&problem.op);
    if (!tuned_ || op == nullptr || op->function != Pooling::Function::max ||
        traits.name != "jit:avx2" || traits.outputs[0].name != "aBcd8b") {
      return nullptr;
    }
    Pooling wider = *op;
    for (Shape* list : {&wider.window.size, &wider.window.stride, &wider.window.dilation})
      list->push_back(1);
    for (Shape* list : {&wider.window.pad_before, &wider.window.pad_after}) list->push_back(0);
    const auto in_blocks = [](const Shape& shape) {
      return TensorType{{shape[0], (shape[1] + kBlock - 1) / kBlock, shape[2], shape[3], kBlock}};
    };
    const std::shared_ptr<Kernel> kernel = eigen_->select({problem.layer,
                                                           wider,
                                                           {{in_blocks(problem.shape(0)), {}}},
                                                           {in_blocks(problem.outputs[0].shape)}});
    uses_eigen_ = true;
    traits.name = kernel->traits().name;
    traits.scratch_bytes = kernel->traits().scratch_bytes;
    return make_kernel(traits, [kernel](const Buffers& buffers) { kernel->run(buffers); });
  }

  // Without AMX, oneDNN's bf16 deconvolution takes many times as long as its f32 one.
  Precision precision_for(const Operator& op) const {
    const bool is_slow = tuned_ && std::holds_alternative<Deconvolution>(op) &&
                         isa_.find("amx") == std::string::npos;
    return is_slow ? Precision::f32 : precision_;
  }

  // A reference convolution is what users want to hear of, and Eigen has no training kernels.
  bool eigen_may_replace(const Problem& problem) const {
    return epilogue_of(problem.op) == nullptr && eigen_->supports(problem.op) &&
           problem.outputs.size() == 1;
  }

  MaybeRecipe try_recipe(const Problem& problem, Precision precision) const {
    constexpr size_t kMostAxes = 5;
    const auto suits = [](const Operand& input) {
      return !input.type.shape.empty() && input.type.shape.size() <= kMostAxes;
    };
    if (!suits(problem.inputs[0]) || (!problem.outputs.empty() && !suits({problem.outputs[0], {}})))
      return std::nullopt;
    const Request request{context_, problem, precision, saturates_};
    try {
      return std::visit(
          [&](const auto& op) -> MaybeRecipe {
            if constexpr (requires { recipe(request, op); }) return recipe(request, op);
            return std::nullopt;
          },
          problem.op);
    } catch (const dnnl::error&) {
      return std::nullopt;
    }
  }

  // By asking for a typical convolution, since only oneDNN knows what it has for this CPU.
  void require_precision() const {
    if (precision_ == Precision::f32) return;
    const TensorType image{{1, 32, 8, 8}};
    const TensorType filters{{32, 32, 1, 1}};
    const Range unit{0, 1};
    const Problem problem{"",
                          Convolution{{{1, 1}, {1, 1}, {0, 0}, {0, 0}, {1, 1}}},
                          {{image, plain_layout(image), {unit}},
                           {filters, plain_layout(filters), std::vector(32, unit)}},
                          {image}};
    if (const MaybeRecipe found = try_recipe(problem, precision_); !found || is_reference(*found)) {
      throw Unsupported(
          fmt::format("oneDNN has no fast {} kernels for this CPU, whose instruction set is {}.",
                      name_of(kPrecisions, precision_), isa_));
    }
  }

  Precision precision_;
  bool tuned_;
  std::unique_ptr<Backend> eigen_;
  std::string isa_ = effective_isa();
  bool saturates_ = true;
  bool uses_eigen_ = false;
  Context context_;
};

}  // namespace
}  // namespace bench::onednn

namespace bench {

std::unique_ptr<Backend> make_onednn_backend(const BackendOptions& options) {
  return std::make_unique<onednn::OnednnBackend>(options);
}

}  // namespace bench
