#include <map>

#include "src/targets/operation_build.h"
#include "support/text.h"
#include "tests/harness.h"
#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

using testing::Contains;

class GpuCheck : public testing::Test {
 protected:
  void SetUp() override { SKIP_IF(missing_gpu()); }
};

TEST_F(GpuCheck, All25TestFloatFilesMatchInStrictMode) {
  SKIP_IF(missing_public_data());
  auto files = files_in(public_data("testfloat"), ".txt");
  std::erase(files, public_data("testfloat/COPYING.txt"));
  const auto checked = run_json("check -t cuda:strict --vectors", files);
  EXPECT_EQ(checked.status, 0) << checked.err;
  ASSERT_EQ(checked.record.at("results").size(), 25);
  for (const auto& result : checked.record.at("results")) {
    EXPECT_EQ(result.at("cases"), 2000);
    EXPECT_EQ(result.at("file_mismatches"), 0) << result;
  }
}

TEST_F(GpuCheck, CoreMathsHardCasesStayWithinTheDocumentedBounds) {
  SKIP_IF(missing_public_data());
  const auto checked =
      run_json("check -t cuda:strict --vectors", files_in(public_data("core-math"), ".wc"));
  EXPECT_EQ(checked.status, 0) << checked.err;
  for (const char* subject : {"exp f64", "log f64", "sin f64"}) {
    EXPECT_GT(result_for(checked.record, "cuda:strict", subject).at("misrounded"), 0);
  }
}

TEST_F(GpuCheck, TheDefaultRunExplainsEverythingAndFindsTheKnownSurprises) {
  const auto record = run_json("check").record;
  for (const auto& result : record.at("results")) {
    EXPECT_FALSE(kinds_in(result).contains("unexplained") || result.contains("failure")) << result;
    if (result.at("target") == "cuda:strict" && result.at("family") == "arithmetic" &&
        (result.at("format") == "f32" || result.at("format") == "f64")) {
      EXPECT_EQ(result.at("misrounded"), 0) << result;
    }
  }
  const auto variants = [&](const char* target, const char* subject, const char* kind) {
    Names names;
    for (const auto& one : deviation_in(result_for(record, target, subject), kind).at("variants")) {
      names.insert(one.at("name").get<std::string>());
    }
    return names;
  };
  EXPECT_THAT(variants("cuda", "neg f32", "nan-payload"), Contains("sign-operation-alters-nan"));
  EXPECT_THAT(variants("cuda", "abs f32", "nan-payload"), Contains("sign-operation-alters-nan"));
  EXPECT_THAT(variants("cuda", "to_i32 f32", "integer-conversion"), Contains("nan-to-zero"));
  EXPECT_THAT(variants("cuda:fast-math", "div f32", "reciprocal"), Contains("flushed-reciprocal"));
  EXPECT_THAT(kinds_in(result_for(record, "cuda", "mul_add f32")), Contains("contraction"));
  EXPECT_THAT(kinds_in(result_for(record, "cuda:ftz", "mul f32")), Contains("flushed-result"));
  EXPECT_THAT(kinds_in(result_for(record, "cuda:fp16", "matmul f32")),
              Contains("truncated-accumulation"));
  EXPECT_FALSE(record.at("agreement").empty());
}

TEST_F(GpuCheck, ReproducesEveryBitOfTheRecordedSpecialOperands) {
  SKIP_IF(missing_public_data());
  std::map<std::pair<std::string, std::string>, std::vector<Words>> recorded;
  for (const auto& row : csv_rows(public_data("h100/special-operands.csv"))) {
    // a*a-b is not among our patterns.
    if (row[1] != "mul_sub") {
      recorded[{"cuda:" + row[0], row[1]}].push_back(row);
    }
  }
  ASSERT_EQ(recorded.size(), 24);
  for (const auto& [key, rows] : recorded) {
    const auto& [target, operation] = key;
    OperationBuild runner(recipe_for(target, {}));
    const Subject of = subject(operation, f32);
    runner.add(of);
    Cases cases(f32, of.operation->arity, rows.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      cases.set(index,
                std::array{from_hex(rows[index][2]).value(), from_hex(rows[index][3]).value_or(0)});
    }
    const auto results = runner.run(of, cases, false).results;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      EXPECT_EQ(to_hex(f32, results[index]), "0x" + rows[index][4]) << join(rows[index], " ");
    }
  }
}

}  // namespace
}  // namespace ulpscope::test
