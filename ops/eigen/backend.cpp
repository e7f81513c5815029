#include "ops/eigen/backend.hpp"

#include <fmt/ranges.h>
#include <omp.h>

#include <algorithm>
#include <cstdlib>

#include "ops/eigen/sparse_kernels.hpp"
#include "ops/eigen/variants.hpp"

namespace bench::eigen {
namespace {

// The variants that this CPU can run, narrowest first.
std::vector<const Variant*> usable_variants() {
  std::vector<const Variant*> variants = {&bench_eigen_baseline};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    variants.push_back(&bench_eigen_avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    variants.push_back(&bench_eigen_avx512);
  }
#endif
  return variants;
}

const Variant& chosen_variant() {
  const std::vector<std::string> caps = {"baseline", "avx2", "avx512"};
  const char* setting = std::getenv("BENCH_EIGEN_ISA");
  const std::string cap = setting != nullptr && *setting != 0 ? setting : caps.back();
  const auto rank = static_cast<size_t>(std::ranges::find(caps, cap) - caps.begin());
  if (rank == caps.size()) fail_unknown("BENCH_EIGEN_ISA", cap, caps);
  const std::vector<const Variant*> variants = usable_variants();
  return *variants[std::min(rank, variants.size() - 1)];
}

template <typename... Ops>
bool is_gradient_of(const Operator& op) {
  return (std::holds_alternative<Gradient<Ops>>(op) || ...);
}

class EigenBackend : public Backend {
 public:
  explicit EigenBackend(int threads) : threads_(std::min(threads, omp_get_thread_limit())) {}

  BackendInfo info() const override {
    return {
        variant_.isa, threads_, {{"Eigen", fmt::format("{}", fmt::join(variant_.version, "."))}}};
  }

  bool supports(const Operator& op) const override {
    return !std::holds_alternative<StatedPrimitive>(op) &&
           !is_gradient_of<Convolution, FullyConnected, BatchNorm, Activation, Pooling>(op);
  }

  std::unique_ptr<Kernel> select(const Problem& problem) override {
    if (auto kernel = select_sparse(problem)) return kernel;
    if (auto kernel = variant_.select(problem, threads_)) return kernel;
    throw Unsupported(fmt::format("there is no {} kernel for layer '{}'.",
                                  operator_name(problem.op), problem.layer));
  }

  std::unique_ptr<Kernel> reorder(const Operand& /*from*/, const Layout& to) override {
    fail("the Eigen backend has only the row-major layout, not {}.", to.name);
  }

 private:
  int threads_;
  const Variant& variant_ = chosen_variant();
};

}  // namespace
}  // namespace bench::eigen

namespace bench {

std::unique_ptr<Backend> make_eigen_backend(const BackendOptions& options) {
  if (options.precision != Precision::f32) {
    throw Unsupported(fmt::format("the eigen backend has no {} kernels. Use --backend onednn.",
                                  name_of(kPrecisions, options.precision)));
  }
  return std::make_unique<eigen::EigenBackend>(options.threads);
}

std::unique_ptr<Kernel> select_own_kernel(const Problem& problem, const KernelTraits& stock,
                                          const std::string& isa, int threads) {
  const bool is_wide = isa.starts_with("avx512") || isa.starts_with("avx10");
  const std::vector<const eigen::Variant*> variants = eigen::usable_variants();
  const size_t rank = std::min<size_t>(is_wide ? 2 : 1, variants.size() - 1);
  return rank > 0 && (is_wide || isa.starts_with("avx2"))
             ? variants[rank]->select_own(problem, stock, threads)
             : nullptr;
}

PeakLoops peak_loops() { return eigen::usable_variants().back()->loops; }

}  // namespace bench
