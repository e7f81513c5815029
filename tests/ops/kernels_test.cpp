// The fast kernels against the reference ones, on random problems.

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "harness/engine/verify.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "networks/builder.hpp"
#include "ops/interpolation.hpp"
#include "ops/selection.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

int64_t between(int64_t least, int64_t most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

Window random_window(size_t axes) {
  Window window;
  for (size_t axis = 0; axis < axes; ++axis) {
    window.size.push_back(between(1, 3));
    window.stride.push_back(between(1, 3));
    window.dilation.push_back(between(1, 2));
    window.pad_before.push_back(between(0, window.size.back() - 1));
    window.pad_after.push_back(between(0, window.size.back() - 1));
  }
  return window;
}

Shape random_image(int64_t channels) {
  Shape shape = {between(1, 2), channels};
  for (int64_t axis = between(1, 3); axis > 0; --axis) shape.push_back(between(5, 9));
  return shape;
}

void require_sound(const Graph& graph) {
  for (const char* backend : {"onednn", "eigen"}) {
    const CaseSpec spec = spec_of({{"backend", backend},
                                   {"threads", between(0, 1) == 0 ? "1" : "all"},
                                   {"fuse", between(0, 1) == 0 ? "false" : "true"}});
    for (const LayerCheck& check : verify_case(prepare(graph, spec, built_in_registry()))) {
      if (!check.passed())
        RC_FAIL(fmt::format("{} on {}: {}", check.name, check.kernel, check.error));
    }
  }
}

TEST(Kernels, ConvolutionWithAnyWindowGroupsAndEpilogue) {
  EXPECT_TRUE(rc::check([] {
    const int64_t groups = between(1, 4);
    const Shape data = random_image(groups * between(1, 9));
    const Convolution op{random_window(data.size() - 2), groups};
    Shape filters = {groups * between(1, 9), data[1] / groups};
    filters.insert(filters.end(), op.window.size.begin(), op.window.size.end());
    Builder net;
    ValueId x = net.apply(
        "conv", op,
        {net.input("x", data), net.variable("w", {filters}), net.variable("b", {{filters[0]}})});
    x = net.apply("add", Binary{},
                  {net.batch_norm("bn", x), net.input("residual", net.shape_of(x))});
    require_sound(net.finish({net.apply("swish", Activation{Activation::Function::swish}, {x})}));
  }));
}

TEST(Kernels, ConvolutionsAndNormsOverAColumnOrASequence) {
  EXPECT_TRUE(rc::check([] {
    const int64_t groups = between(1, 2);
    Shape data = {1, groups * between(1, 20), between(5, 40)};
    Convolution op{random_window(1), groups};
    if (between(0, 1) == 0) {
      for (Shape* list : {&data, &op.window.size, &op.window.stride, &op.window.dilation})
        list->push_back(1);
      for (Shape* list : {&op.window.pad_before, &op.window.pad_after}) list->push_back(0);
    }
    Shape filters = {groups * between(1, 20), data[1] / groups};
    filters.insert(filters.end(), op.window.size.begin(), op.window.size.end());
    Builder net;
    const ValueId x = net.apply("conv", op, {net.input("x", data), net.variable("w", {filters})});
    require_sound(net.finish({net.batch_norm("bn", x), net.group_norm("instance", x, filters[0])}));
  }));
}

std::vector<std::string> verified_kernels(const Graph& graph, const Strings& options) {
  std::vector<std::string> kernels;
  for (const LayerCheck& check :
       verify_case(prepare(graph, spec_of(options), built_in_registry()))) {
    EXPECT_TRUE(check.passed()) << check.name << ": " << check.error;
    kernels.push_back(check.kernel);
  }
  return kernels;
}

void expect_own_unless_stock(const Graph& graph) {
  const auto is_own = testing::StartsWith("bench:");
  const std::vector<std::string> tuned =
      verified_kernels(graph, {{"fuse", "true"}, {"threads", "all"}});
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) {
    EXPECT_THAT(tuned, testing::Each(is_own));
  }
#endif
  EXPECT_THAT(verified_kernels(graph, {{"fuse", "true"}, {"stock-kernels", "true"}}),
              testing::Each(testing::Not(is_own)));
}

// Winograd's last tiles hang over an odd edge.
TEST(SlowKernels, WideFusedConvolutions) {
  for (const Shape& data : {Shape{2, 128, 13, 15}, Shape{1, 136, 14, 14}, Shape{1, 32, 27, 27}}) {
    Builder net;
    const ValueId first = net.convolution("first", net.input("x", data), {72, 3, 1, 1});
    const ValueId second = net.batch_norm("bn", net.convolution("second", first, {72, 3, 1, 1}));
    expect_own_unless_stock(net.finish({net.relu("relu", net.add("add", second, first))}));
  }
}

TEST(Kernels, OwnProductsWithAnyRowsAndALastPanelThatIsNotFull) {
  for (const int64_t rows : {1, 2, 3, 4, 5, 13, 263}) {
    Builder net;
    const ValueId first = net.fully_connected(
        "first", net.recurrent("lstm", net.input("x", {1, rows, 7}), {}, 5), 130);
    expect_own_unless_stock(net.finish(
        {net.relu("relu", net.add("add", net.fully_connected("second", first, 130), first))}));
  }
}

TEST(Kernels, DeconvolutionWithAnyWindowAndGroups) {
  EXPECT_TRUE(rc::check([] {
    const int64_t groups = between(1, 3);
    const Shape data = random_image(groups * between(1, 9));
    Deconvolution op{random_window(data.size() - 2), groups};
    op.window.pad_after[0] -= between(0, 1);
    Shape filters = {groups * between(1, 9), data[1] / groups};
    filters.insert(filters.end(), op.window.size.begin(), op.window.size.end());
    Builder net;
    require_sound(net.finish({net.apply(
        "op", op,
        {net.input("x", data), net.variable("w", {filters}), net.variable("b", {{filters[0]}})})}));
  }));
}

TEST(Kernels, DeconvolutionWhoseWindowsLieSideBySide) {
  EXPECT_TRUE(rc::check([] {
    const Shape size = {between(1, 3), between(1, 3)};
    const Shape data = {between(1, 2), between(1, 40), between(1, 9), between(1, 9)};
    const int64_t filters = between(1, 20);
    Builder net;
    std::vector inputs = {net.input("x", data),
                          net.variable("w", {{filters, data[1], size[0], size[1]}})};
    if (between(0, 1) == 1) inputs.push_back(net.variable("b", {{filters}}));
    require_sound(
        net.finish({net.apply("op", Deconvolution{{size, size, {0, 0}, {0, 0}, {1, 1}}}, inputs)}));
  }));
}

TEST(Kernels, UpsamplingOfMoreRowsThanTheCacheHolds) {
  Builder net;
  const Graph graph =
      net.finish({net.apply("op", Deconvolution{{{2, 2}, {2, 2}, {0, 0}, {0, 0}, {1, 1}}},
                            {net.input("x", {3, 4, 14, 64}), net.variable("w", {{32, 4, 2, 2}}),
                             net.variable("b", {{32}})})});
  Builder other;
  const Graph pointwise = other.finish(
      {other.apply("op", Convolution{{{1, 1}, {1, 1}, {0, 0}, {0, 0}, {1, 1}}},
                   {other.input("x", {1, 4, 14, 64}), other.variable("w", {{128, 4, 1, 1}})})});
  const bool has_brgemm = verified_kernels(pointwise, {{"fuse", "true"}}).at(0).starts_with("brg");
  EXPECT_EQ(verified_kernels(graph, {{"fuse", "true"}}).at(0).starts_with("bench:upsampling"),
            has_brgemm);
}

TEST(Kernels, EveryRecurrentCellInEveryDirection) {
  EXPECT_TRUE(rc::check([] {
    const Recurrent op{static_cast<Recurrent::Cell>(between(0, 3)),
                       static_cast<Recurrent::Direction>(between(0, 2))};
    Builder net;
    require_sound(net.finish({net.recurrent(
        "op", net.input("x", {between(1, 5), between(1, 3), between(1, 9)}), op, between(1, 20))}));
  }));
}

TEST(Kernels, ResizingAndNormsAfterAConvolutionChoseTheLayout) {
  EXPECT_TRUE(rc::check([] {
    Builder net;
    const Shape before = {between(1, 2), 4 * between(1, 5), between(2, 6), between(2, 6)};
    const auto extent = [](int64_t old) {
      return between(0, 1) == 0 ? old * between(1, 3) : between(1, 12);
    };
    const Interpolation how{static_cast<Interpolation::Method>(between(0, 2)),
                            static_cast<Interpolation::Coordinates>(between(0, 1) * between(0, 5))};
    const ValueId x = net.convolution("conv", net.input("x", before), {before[1]});
    require_sound(net.finish(
        {net.apply(
             "resize",
             resizing(how, before, {before[0], before[1], extent(before[2]), extent(before[3])}),
             {x}),
         net.group_norm("group", x, *rc::gen::element<int64_t>(1, 2, before[1])),
         net.rms_norm("rms", x, 1e-5F)}));
  }));
}

TEST(Kernels, GathersScattersAndRankingsAlongAnyAxis) {
  EXPECT_TRUE(rc::check([] {
    Builder net;
    const Shape data = {between(2, 4), between(2, 4), between(2, 4), between(2, 4)};
    const auto axis = static_cast<size_t>(between(0, 2));
    const Gather places{static_cast<Gather::Form>(between(0, 2)), axis};
    Shape shape = places.form == Gather::Form::tuples
                      ? Shape(data.begin(), data.begin() + static_cast<ptrdiff_t>(axis))
                      : Shape{between(1, 2), between(1, 2)};
    shape.insert(shape.end(), {between(1, 2), between(1, 2)});
    // Whole numbers, so that some are equal.
    const ValueId x = net.indices("x", data, 5);
    const ValueId indices = net.apply("signed", Activation{Activation::Function::linear, 1, -2},
                                      {net.indices("indices", shape, 4)});
    const ValueId taken = net.apply("gather", places, {x, indices});
    const bool largest = between(0, 1) == 0;
    require_sound(net.finish(
        {net.apply("scatter", Scatter{places, Binary::Function::add}, {x, indices, taken}),
         net.apply("arg", ArgReduce{axis, largest, between(0, 1) == 0}, {x}),
         net.apply("top", TopK{axis, between(1, 2), largest}, {x}),
         net.apply("sums", CumulativeSum{axis, largest, between(0, 1) == 0}, {x})}));
  }));
}

TEST(Kernels, PoolingInEveryModeAfterAConvolutionChoseTheLayout) {
  EXPECT_TRUE(rc::check([] {
    Builder net;
    const bool is_image = between(0, 1) == 0;
    ValueId x = net.input("x", is_image ? Shape{1, 3, 9, 8} : random_image(between(1, 10)));
    if (is_image) x = net.convolution("conv", x, {between(8, 20)});
    Pooling op{static_cast<Pooling::Function>(between(0, 2)),
               random_window(net.shape_of(x).size() - 2)};
    op.window.round_up = between(0, 1) == 0;
    require_sound(net.finish({net.apply("pool", op, {x})}));
  }));
}

TEST(Kernels, BroadcastingOnEitherSide) {
  EXPECT_TRUE(rc::check([] {
    Shape a;
    Shape b;
    for (int64_t axis = between(0, 4); axis > 0; --axis) {
      const int64_t extent = between(1, 9);
      a.push_back(between(0, 2) == 0 ? 1 : extent);
      if (!b.empty() || between(0, 2) > 0) b.push_back(between(0, 2) == 0 ? 1 : extent);
    }
    using enum Binary::Function;
    Builder net;
    require_sound(net.finish({net.apply(
        "op", Binary{*rc::gen::element(add, sub, mul, maximum, prelu, greater, not_equal), a != b},
        {net.input("a", a), net.input("b", b)})}));
  }));
}

TEST(Kernels, ConcatWhoseInputsLiveOnAndAreOverwritten) {
  EXPECT_TRUE(rc::check([] {
    Builder net;
    std::vector<ValueId> known = {
        net.convolution("first", net.input("x", {between(1, 2), 3, 4, 4}), {16})};
    for (int step = 0; step < 8; ++step) {
      const std::string name = fmt::format("layer{}", step);
      const ValueId x = *rc::gen::elementOf(known);
      const int64_t kind = between(0, 2);
      if (kind == 0) known.push_back(net.apply(name, Concat{1}, {x, *rc::gen::elementOf(known)}));
      if (kind == 1) known.push_back(net.apply(name, Activation{Activation::Function::tanh}, {x}));
      if (kind == 2) known.push_back(net.convolution(name, x, {*rc::gen::element(12, 16, 32)}));
    }
    require_sound(net.finish({known.back(), *rc::gen::elementOf(known)}));
  }));
}

TEST(Kernels, TransposedAndBatchedProducts) {
  EXPECT_TRUE(rc::check([] {
    const MatMul op{between(0, 1) == 0, between(0, 1) == 0, 0.5F};
    const int64_t depth = between(1, 20);
    const auto matrix = [&](bool depth_first) {
      const int64_t other = between(1, 20);
      return Shape{*rc::gen::element(1, 3), depth_first ? depth : other,
                   depth_first ? other : depth};
    };
    Builder net;
    const ValueId product = net.apply(
        "product", op,
        {net.input("a", matrix(op.transpose_a)), net.input("b", matrix(!op.transpose_b))});
    require_sound(net.finish(
        {net.apply("swap", transposition(net.shape_of(product), {2, 0, 1}), {product})}));
  }));
}

// Some of these compile against oneDNN 3.x and give wrong numbers without the right arguments.
TEST(Kernels, EveryActivation) {
  for (int number = 0; number <= static_cast<int>(Activation::Function::sign); ++number) {
    for (const char* backend : {"onednn", "eigen"}) {
      const Activation op{static_cast<Activation::Function>(number), 0.25F, 0.5F};
      using enum Activation::Function;
      const bool needs_positive =
          op.function == sqrt || op.function == log || op.function == reciprocal;
      Builder net;
      const ValueId x = net.apply("spread", Activation{linear, 4, needs_positive ? 5.F : 0.F},
                                  {net.input("x", {3, 100})});
      const Prepared prepared = prepare(net.finish({net.apply("op", op, {x})}),
                                        spec_of({{"backend", backend}}), built_in_registry());
      EXPECT_TRUE(verify_case(prepared).back().passed()) << number << " on " << backend;
    }
  }
}

}  // namespace
}  // namespace bench::test
