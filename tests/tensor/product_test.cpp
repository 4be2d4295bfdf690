#include <bit>
#include <cmath>

#include "src/commands/check/record/findings.h"
#include "src/commands/check/studies/product_judge.h"
#include "tests/harness.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

using namespace check;

Matrix drawn_matrix(std::size_t rows, std::size_t columns) {
  Sampler draw(f32, Random(rows));
  Matrix matrix(rows, columns);
  for (std::uint32_t& bits : matrix.bits) {
    bits = static_cast<std::uint32_t>(encode(f32, draw.uniform({-1, 1})));
  }
  return matrix;
}

/// Keeps the operands' bits under `mask`, and leaves out the last `lost_terms`.
Result examined(std::uint32_t mask, std::size_t lost_terms) {
  const auto multiply = [=](const Matrix& a, const Matrix& b) {
    Matrix product(a.rows, b.columns);
    for (std::size_t index = 0; index < product.bits.size(); ++index) {
      float sum = 0;
      for (std::size_t k = 0; k + lost_terms < a.columns; ++k) {
        sum = std::fma(std::bit_cast<float>(a.at(index / b.columns, k) & mask),
                       std::bit_cast<float>(b.at(k, index % b.columns) & mask), sum);
      }
      product.bits[index] = std::bit_cast<std::uint32_t>(sum);
    }
    return product;
  };
  Record record;
  Progress progress;
  return examine_multiplier({record, 2, progress}, multiply, drawn_matrix(9, 40),
                            drawn_matrix(40, 17), false, 90);
}

TEST(MatrixProduct, APlainLoopHasNoOperandError) {
  const auto result = examined(~0U, 0);
  EXPECT_EQ(result.study->product->operands, "f32");
  EXPECT_EQ(result.study->product->operand_error, 0);
  EXPECT_GT(result.study->product->accumulation_error, 0);
  EXPECT_EQ(result.study->product->replayed, 9 * 17);
  EXPECT_THAT(findings_in(result, {}), testing::IsEmpty());
}

TEST(MatrixProduct, NarrowingThatNoModeAskedForIsAFinding) {
  const auto result = examined(~0U << 13, 0);
  EXPECT_EQ(result.study->product->operands, "tf32 zero");
  EXPECT_THAT(findings_in(result, {}),
              testing::ElementsAre(testing::HasSubstr("(narrowed-operands)")));
}

TEST(MatrixProduct, ALostTermIsAFinding) {
  EXPECT_THAT(findings_in(examined(~0U, 1), {}),
              testing::ElementsAre(testing::HasSubstr("(unexplained)")));
}

TEST(MatrixProduct, InTf32MostOfTheErrorIsInTheOperands) {
  const auto checked = run_json("check --op matmul -t sm_80:tf32 --size 50");
  EXPECT_EQ(checked.status, 0) << checked.err;
  const auto& result = result_for(checked.record, "sm_80:tf32", "matmul f32");
  EXPECT_EQ(result.at("origin"), "modelled");
  EXPECT_EQ(result.at("operands"), "tf32 away");
  const double operand_error = result.at("operand_error");
  EXPECT_LT(operand_error, 0x1p-10);
  EXPECT_GT(operand_error, 50 * result.at("accumulation_error").get<double>());
}

Finished multiplied(const std::string& a, const std::string& b, const std::string& target) {
  const Scratch scratch;
  return run_json("check --op matmul -t " + target,
                  {"--matrices", scratch.write("a.csv", a), scratch.write("b.txt", b)});
}

TEST(UsersMatrices, AreTheOnesMultiplied) {
  // 1 + 2^-12 is the one element that TF32 does not hold.
  const auto checked =
      multiplied("x,y,z\n1.000244140625,0,0\n1,2,3\n", "1\n0.5\n4\n", "sm_80:tf32");
  EXPECT_EQ(checked.status, 0) << checked.err;
  ASSERT_EQ(checked.record.at("results").size(), 1);
  const auto& result = checked.record["results"][0];
  EXPECT_EQ(result.at("variant"), "2x3x1");
  EXPECT_EQ(result.at("operands"), "tf32 away");
  EXPECT_EQ(result.at("misrounded"), 1);
  EXPECT_EQ(result.at("worst").at("got"), "0x3f800000");
  EXPECT_EQ(result.at("worst").at("expected"), "0x3f800800");
}

TEST(UsersMatrices, OverflowOfTheNarrowFormatIsAnInfiniteOperandErrorAndNotUnexplained) {
  const auto checked = multiplied("1e5,1.5\n1e-9,0\n", "1\n1\n", "sm_80:fp16");
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(checked.record["results"][0].at("operand_error"), "inf");
  EXPECT_EQ(kinds_in(checked.record["results"][0]), Names{"narrowed-operands"});
  EXPECT_EQ(
      multiplied("1e-9,0.0\n", "1\n1\n", "sm_80:fp16").record["results"][0].at("operand_error"), 1);
}

TEST(UsersMatrices, AreRefusedUnlessTheyCanBeMultiplied) {
  EXPECT_TRUE(is_refused(multiplied("1,2,3\n", "1\n2\n", "sm_80:tf32"), "cannot be multiplied"));
  EXPECT_TRUE(is_refused(multiplied("1.5,nan\n", "1\n2\n", "sm_80:tf32"), "element [0,1]"));
  EXPECT_TRUE(is_refused(multiplied("1.5,2\n", "1\n2\n", "host"), "needs cublas"));
  const std::string file = "tests/arrays/files/h5py.h5";
  EXPECT_TRUE(is_refused(run({"check", "--matrices", file, file}), ":NAME"));
  EXPECT_TRUE(is_refused(run({"check", "--matrices", file + ":f32", file}), "its shape is 2x3x4"));
}

}  // namespace
}  // namespace ulpscope::test
