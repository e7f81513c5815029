#include <gmock/gmock.h>

#include "harness/engine/verify.hpp"
#include "networks/builder.hpp"

#include "harness/runtimes/engine/preparation.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using enum StorageType;

TensorType matrix_of(StorageType storage, int64_t rows, int64_t columns) {
  return {{rows, columns}, DataType::f32, storage, storage == csr ? 2 * rows : rows};
}

TEST(Storage, DotFollowsMxnetsTableAndComputesTheProduct) {
  struct Rule {
    StorageType left;
    bool transposed;
    StorageType right;
    StorageType result;
    Dispatch mode;
  };
  for (const Rule& rule :
       std::vector<Rule>{{dense, false, dense, dense, Dispatch::dense},
                         {csr, false, dense, dense, Dispatch::sparse},
                         {csr, false, row_sparse, dense, Dispatch::sparse},
                         {csr, true, dense, row_sparse, Dispatch::sparse},
                         {csr, true, row_sparse, row_sparse, Dispatch::sparse},
                         {dense, false, csr, csr, Dispatch::sparse},
                         {csr, false, csr, dense, Dispatch::fallback},
                         {row_sparse, false, dense, dense, Dispatch::fallback}}) {
    const std::vector<TensorType> inputs = {matrix_of(rule.left, 6, 6),
                                            matrix_of(rule.right, 6, 4)};
    std::vector<TensorType> outputs = infer_outputs(Dot{rule.transposed}, inputs);
    EXPECT_EQ(infer_storage(Dot{rule.transposed}, inputs, outputs), rule.mode);
    EXPECT_EQ(outputs[0].storage, rule.result);

    Builder net;
    const ValueId product =
        net.apply("dot", Dot{rule.transposed},
                  {net.variable("a", inputs[0], ValueRole::input), net.variable("b", inputs[1])});
    EXPECT_THAT(verify_case(prepare(net.finish({product}), {}, built_in_registry())),
                testing::Each(testing::Property(&LayerCheck::passed, true)));
  }
}

TEST(Storage, BackwardDotFollowsMxnetsTable) {
  const auto infer = [](StorageType left, bool transposed, StorageType right) {
    std::vector<TensorType> outputs(2, {{6, 6}});
    const Dispatch mode =
        infer_storage(Gradient<Dot>{{transposed}},
                      {{{6, 6}}, matrix_of(left, 6, 6), matrix_of(right, 6, 6)}, outputs);
    return fmt::format("{} {} {}", storage_name(outputs[0].storage),
                       storage_name(outputs[1].storage), dispatch_name(mode));
  };
  EXPECT_EQ(infer(dense, false, dense), "default default fcompute");
  EXPECT_EQ(infer(csr, false, row_sparse), "default row_sparse fcompute_ex");
  EXPECT_EQ(infer(csr, true, dense), "default default fcompute_ex");
  EXPECT_EQ(infer(dense, false, csr), "default default fcompute_ex");
  EXPECT_EQ(infer(dense, false, row_sparse), "default default fcompute_fallback");
}

}  // namespace
}  // namespace bench::test
