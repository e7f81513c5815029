#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "ops/eigen/variant/common.hpp"
#include "ops/selection.hpp"

namespace bench::eigen {
namespace {

// Eigen 3.4 compares one element at a time.
void test_each(const auto& a, const auto& b, Vector y, auto holds) {
  float* const to = y.data();
  const Eigen::Index count = y.size();
#pragma omp simd
  for (Eigen::Index at = 0; at < count; ++at) to[at] = holds(a.coeff(at), b.coeff(at)) ? 1.F : 0.F;
}

template <typename A, typename B>
void combine(Binary::Function function, const A& a, const B& b, Vector y) {
  using enum Binary::Function;
  switch (function) {
    case add: y = a + b; break;
    case sub: y = a - b; break;
    case mul: y = a * b; break;
    case div: y = a / b; break;

    case maximum: y = a.max(b); break;
    case minimum: y = a.min(b); break;
    case prelu: y = a.max(0.F) + (a.min(0.F) * b); break;
    case equal: test_each(a, b, y, std::equal_to()); break;
    case not_equal: test_each(a, b, y, std::not_equal_to()); break;
    default: y = a.binaryExpr(b, scalar_function(function));
  }
}

// The output as rows, along each of which an operand either runs or stays at one element.
struct BroadcastRows {
  BroadcastRows(const Types& operands, const Shape& result) : runs(operands.size(), 1) {
    size_t inner = result.size();
    for (; inner > 0; length *= result[--inner]) {
      if (result[inner - 1] == 1) continue;
      Shape runs_here;
      for (const TensorType& operand : operands)
        runs_here.push_back(with_rank(operand.shape, result.size())[inner - 1] > 1 ? 1 : 0);
      if (length > 1 && runs_here != runs) break;
      runs = runs_here;
    }
    for (const TensorType& operand : operands)
      starts.push_back(row_offsets(expansion(operand.shape, result), inner));
  }

  // Calls work(row, skipped, output) for the parts of rows, which threads share out.
  void for_each_part(int threads, float* output, const auto& work) const {
    parallel_pieces(threads, length * std::ssize(starts[0]), [&](int64_t first, int64_t count) {
      for (int64_t at = first, size = 0; at < first + count; at += size) {
        size = std::min(length - (at % length), first + count - at);
        work(static_cast<size_t>(at / length), at % length, Vector(output + at, size));
      }
    });
  }

  int64_t length = 1;
  // By operand: its step along a row, 1 or 0, and where each row starts.
  Shape runs;
  std::vector<Shape> starts;
};

// `work(x, y)` gets pieces of the only input and of the output, which may be the same.
KernelPointer piecewise_kernel(const Request& request, const auto& work) {
  const int64_t count = element_count(request.out());
  KernelTraits traits = request.traits("array");
  traits.in_place = 0;
  return make_kernel(traits, [=, threads = request.team_for(count)](const Buffers& buffers) {
    parallel_pieces(threads, count, [&](int64_t first, int64_t length) {
      work(ConstVector(buffers.input(0) + first, length), Vector(buffers.output() + first, length));
    });
  });
}

template <typename Comparison>
float compare(float a, float b) {
  return Comparison()(a, b) ? 1.F : 0.F;
}

}  // namespace

ScalarFunction scalar_function(Binary::Function function) {
  using enum Binary::Function;
  switch (function) {
    case add: return [](float a, float b) { return a + b; };
    case sub: return [](float a, float b) { return a - b; };
    case mul: return [](float a, float b) { return a * b; };
    case div: return [](float a, float b) { return a / b; };
    case power: return [](float a, float b) { return std::pow(a, b); };
    case maximum: return [](float a, float b) { return std::max(a, b); };
    case minimum: return [](float a, float b) { return std::min(a, b); };
    case prelu: return [](float a, float b) { return a > 0 ? a : a * b; };
    case mod:
      return [](float a, float b) {
        const float rest = std::fmod(a, b);
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
      };
    case fmod: return [](float a, float b) { return std::fmod(a, b); };
    case equal: return compare<std::equal_to<>>;
    case not_equal: return compare<std::not_equal_to<>>;
    case greater: return compare<std::greater<>>;
    case greater_equal: break;
  }
  return compare<std::greater_equal<>>;
}

void activate(const Activation& op, const float* from, float* to, int64_t count) {
  using enum Activation::Function;
  constexpr float kTanhScale = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  const ConstVector x(from, count);
  Vector y(to, count);
  switch (op.function) {
    case relu:
      // Zero times an infinity would be NaN.
      if (op.alpha == 0) {
        y = x.max(0.F);
      } else {
        y = x.max(0.F) + (op.alpha * x.min(0.F));
      }
      break;
    case clip: y = x.max(op.alpha).min(op.beta); break;
    case linear: y = (op.alpha * x) + op.beta; break;
    case hard_sigmoid: y = ((op.alpha * x) + op.beta).max(0.F).min(1.F); break;
    case elu: y = x.max(0.F) + (op.alpha * (x.min(0.F).exp() - 1.F)); break;
    case hard_swish: y = x * ((x * (1.F / 6)) + 0.5F).max(0.F).min(1.F); break;
    case swish: y = x / (1.F + (-x).min(80.F).exp()); break;
    case sigmoid: y = (1.F + (-x).min(80.F).exp()).inverse(); break;
    case tanh: y = x.tanh(); break;
    case gelu: y = 0.5F * x * (1.F + (x * (std::numbers::sqrt2_v<float> / 2)).erf()); break;
    case gelu_tanh:
      y = 0.5F * x * (1.F + (kTanhScale * (x + (0.044715F * x.cube()))).tanh());
      break;
    case softplus: y = x.max(0.F) + (-x.abs()).exp().log1p(); break;
    case erf: y = x.erf(); break;
    case sqrt: y = x.sqrt(); break;
    case exp: y = x.exp(); break;
    case log: y = x.log(); break;
    case abs: y = x.abs(); break;
    case reciprocal: y = x.inverse(); break;
    case sin: y = x.sin(); break;
    case cos: y = x.cos(); break;
    case atan: y = x.atan(); break;
    case floor: y = x.floor(); break;
    case ceil: y = x.ceil(); break;
    case round: y = x.rint(); break;
    case sign: y = x.sign(); break;
  }
}

KernelPointer select(const Request& request, const Activation& op) {
  return piecewise_kernel(request, [op](const ConstVector& x, Vector y) {
    activate(op, x.data(), y.data(), y.size());
  });
}

KernelPointer select(const Request& request, const Cast& op) {
  return piecewise_kernel(request, [to = op.to](const ConstVector& x, Vector y) {
    if (to == DataType::boolean) {
      y = (x != 0.F).cast<float>();
    } else if (is_integral(to)) {
      y = x.unaryExpr(
          [to](float value) { return static_cast<float>(wrapped(truncated(value), to)); });
    } else {
      y = x;
    }
  });
}

KernelPointer select(const Request& request, const Quantize& op) {
  return piecewise_kernel(request,
                          [scale = op.to.scales[0], low = op.to.lowest() - op.to.zero_point](
                              const ConstVector& x, Vector y) {
                            y = (x / scale).max(low).min(low + 255).rint() * scale;
                          });
}

KernelPointer select(const Request& request, const DynamicQuantize& /*op*/) {
  const int64_t count = element_count(request.out());
  return make_kernel(
      request.traits("array"), [=, threads = request.team_for(count)](const Buffers& buffers) {
        const ConstVector x(buffers.input(0), count);
        const float low = std::min(x.minCoeff(), 0.F);
        const float width = std::max(x.maxCoeff(), 0.F) - low;
        const float scale = *buffers.output(1) = width > 0 ? width / 255 : 1;
        const float zero_point = *buffers.output(2) = std::nearbyint(-low / scale);
        parallel_pieces(threads, count, [&](int64_t first, int64_t length) {
          Vector(buffers.output() + first, length) =
              ((x.segment(first, length) / scale).rint() + zero_point).max(0.F).min(255.F);
        });
      });
}

KernelPointer select(const Request& request, const Binary& op) {
  const BroadcastRows rows(request.problem.input_types(), request.out());
  KernelTraits traits = request.traits("array");
  if (request.in(0) == request.out()) traits.in_place = 0;
  return make_kernel(traits, [=, threads = request.team_for(element_count(request.out()))](
                                 const Buffers& buffers) {
    rows.for_each_part(threads, buffers.output(), [&](size_t row, int64_t skipped, Vector y) {
      const ConstVector a(buffers.input(0) + rows.starts[0][row] + (skipped * rows.runs[0]),
                          y.size());
      const ConstVector b(buffers.input(1) + rows.starts[1][row] + (skipped * rows.runs[1]),
                          y.size());
      if (rows.runs[0] == 0) {
        combine(op.function, Eigen::ArrayXf::Constant(y.size(), a[0]), b, y);
      } else if (rows.runs[1] != 0) {
        combine(op.function, a, b, y);
      } else if (op.function == Binary::Function::power && b[0] == 2) {
        y = a.square();
      } else if (op.function == Binary::Function::power && b[0] == 3) {
        y = a.cube();
      } else {
        combine(op.function, a, Eigen::ArrayXf::Constant(y.size(), b[0]), y);
      }
    });
  });
}

KernelPointer select(const Request& request, const Where& /*op*/) {
  const BroadcastRows rows(request.problem.input_types(), request.out());
  return make_kernel(
      request.traits("array"),
      [=, threads = request.team_for(element_count(request.out()))](const Buffers& buffers) {
        rows.for_each_part(threads, buffers.output(), [&](size_t row, int64_t skipped, Vector y) {
          const auto part = [&](size_t input) {
            return Eigen::Map<const Eigen::ArrayXf, Eigen::Unaligned, Eigen::InnerStride<>>(
                buffers.input(input) + rows.starts[input][row] + (skipped * rows.runs[input]),
                y.size(), Eigen::InnerStride<>(rows.runs[input]));
          };
          y = (part(0) != 0.F).select(part(1), part(2));
        });
      });
}

KernelPointer select(const Request& request, const Gradient<Binary>& back) {
  const BroadcastRows rows(back.results, request.in());
  return make_kernel(request.traits("array"), [=](const Buffers& buffers) {
    for (const size_t i : {0U, 1U}) {
      Vector(buffers.output(i), element_count(back.results[i].shape)).setZero();
      const float* next = buffers.input(0);
      for (const int64_t start : rows.starts[i]) {
        const ConstVector share(next, rows.length);
        next += rows.length;
        if (rows.runs[i] != 0) {
          Vector(buffers.output(i) + start, rows.length) += share;
        } else {
          buffers.output(i)[start] += share.sum();
        }
      }
    }
  });
}

// Element by element, so it works in whatever layout the weight has.
KernelPointer select(const Request& request, const SgdUpdate& op) {
  const Layout& layout = request.problem.inputs[0].layout;
  const auto count = static_cast<int64_t>(layout.bytes / sizeof(float));
  KernelTraits traits = request.traits("array");
  traits.inputs = {layout, layout};
  return make_kernel(traits, [=, threads = request.team_for(count)](const Buffers& buffers) {
    parallel_pieces(threads, count, [&](int64_t first, int64_t length) {
      Vector(static_cast<float*>(buffers.inputs[0]) + first, length) -=
          op.rate * ConstVector(buffers.input(1) + first, length);
    });
  });
}

}  // namespace bench::eigen
