#include "src/judge/bounds.h"

#include <cmath>
#include <map>

#include "tests/subjects.h"
#include "tests/surroundings.h"

namespace ulpscope::test {
namespace {

/// Operands inside each of the table's domains, as near to its ends as the formats allow.
const std::map<std::string, std::vector<const char*>> inside{
    {"all", {"0", "-1e30", "1", "1e30"}},
    {"|x|<8", {"0", "7.9999995", "-7.9999995"}},
    {"|x|>=8", {"8", "-8", "1e30"}},
    {"x outside [-10.001,-2.264]", {"-10.002", "-2.263", "5"}},
    {"x outside [-23.0001,-2.2637]", {"-23.0002", "-2.2636", "5"}},
    {"2^-126<=|y|<=2^126", {"0x1p-126", "-0x1p126"}},
    {"0.5<=x<=2", {"0.5", "2"}},
    {"x outside [0.5,2]", {"0.49999997", "2.0000002"}},
    {"|x|<=pi", {"-3.1415925", "3.1415925"}}};

Bound published(const std::string& limit, const std::string& unit) {
  const auto growth = limit.find("abs(");
  return {unit == "ulp"   ? Measure::ulp_distance
          : unit == "abs" ? Measure::absolute
                          : Measure::relative,
          limit.starts_with("2^") ? std::exp2(std::stod(limit.substr(2))) : std::stod(limit),
          {},
          growth == std::string::npos ? 0 : std::stod(limit.substr(growth + 4))};
}

TEST(Bounds, AreThoseOfCudasGuideForEveryFunctionThatHasOne) {
  SKIP_IF(missing_public_data());
  std::set<std::string> listed;
  for (const auto& row : csv_rows(public_data("published/documented_bounds.csv"))) {
    const Format& format = row[2] == "binary32" ? f32 : f64;
    const bool has_suffix = format == f32 && row[1].ends_with('f') && !row[1].starts_with("__");
    const auto* operation = find_operation(row[1].substr(0, row[1].size() - (has_suffix ? 1 : 0)));
    const bool is_approximate_form =
        row[6].find("=false") != std::string::npos && row[6].find("cc<") == std::string::npos;
    if (!row[0].starts_with("CUDA") || operation == nullptr ||
        !(is_approximated(operation->family) || is_approximate_form)) {
      continue;
    }
    SCOPED_TRACE(row[1] + " " + row[5]);
    listed.insert(operation->name);
    const auto accuracy = documented_accuracy(Toolchain::nvrtc, operation->name, format);
    if (row[3].empty()) {
      EXPECT_TRUE(accuracy.bounds.empty());
      continue;
    }
    const Bound wanted = published(row[3], row[4]);
    for (const char* number : inside.at(row[5])) {
      const Bound* ours = accuracy.bound_at(format, std::vector(4, bits_of(format, number)));
      ASSERT_NE(ours, nullptr) << number;
      EXPECT_EQ(ours->measure, wanted.measure) << number;
      EXPECT_DOUBLE_EQ(ours->limit, wanted.limit) << number;
      EXPECT_EQ(ours->growth, wanted.growth) << number;
    }
  }
  for (const Operation& operation : all_operations()) {
    // The guide leaves out nextafter, which C requires to be exact.
    if (!is_approximated(operation.family) || operation.name == "nextafter") {
      continue;
    }
    if (operation.accepts(f32) || operation.accepts(f64)) {
      EXPECT_TRUE(listed.contains(operation.name)) << operation.name;
    } else {
      // Its tables do not cover the 16-bit functions, so these must claim no bound.
      for (const Format* format : {&f16, &bf16}) {
        EXPECT_TRUE(documented_accuracy(Toolchain::nvrtc, operation.name, *format).bounds.empty())
            << operation.name;
      }
    }
  }
}

bool cuda_allows(const char* function, const char* x, Bits steps_off) {
  const Subject of = subject(function, f32);
  const std::array operands{bits_of(f32, x)};
  const auto expected = evaluate(of, operands);
  return documented_accuracy(Toolchain::nvrtc, function, f32)
      .allows(of, operands, expected, expected.rounded.bits + steps_off);
}

TEST(Bounds, CountWholeStepsFromTheCorrectlyRoundedResult) {
  EXPECT_TRUE(cuda_allows("exp", "1", 2));
  EXPECT_TRUE(cuda_allows("exp", "1", -Bits{2}));
  EXPECT_FALSE(cuda_allows("exp", "1", 3));
}

TEST(Bounds, GrowWithTheArgumentForTheFastExponential) {
  EXPECT_TRUE(cuda_allows("__expf", "-10", 13));
  EXPECT_FALSE(cuda_allows("__expf", "-10", 14));
}

TEST(Bounds, ApplyOnlyInTheirDomain) {
  EXPECT_FALSE(cuda_allows("__sinf", "1", 1000));
  EXPECT_TRUE(cuda_allows("__sinf", "4", 1000));
  EXPECT_FALSE(cuda_allows("lgamma", "5", 1000));
  EXPECT_TRUE(cuda_allows("lgamma", "-2.5", 1000));
}

}  // namespace
}  // namespace ulpscope::test
