// Changes to the source: each is applied with patch(1), and the result audited anew.
#include <fmt/core.h>

#include "src/commands/audit/patches/lines.h"
#include "src/commands/audit/patches/sums.h"
#include "support/files.h"
#include "support/process.h"
#include "tests/routine/routine_harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

TEST(Sums, GetAFusedCallForEachProduct) {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"  y = a*b + c;\n", "  y = fma(a, b, c);\n"},
           {"return c - a * b * d;", "return fma(-a * b, d, c);"},
           {"y = (a*b) - c/d + 1e-3*x[i*n + 1];", "y = fma(1e-3, x[i*n + 1], fma(a, b, -c/d));"},
           {"for (i = 0; i < n*2 + 1; ++i) p->s -= *x * sqrt(u*u + v);",
            "for (i = 0; i < n*2 + 1; ++i) p->s = fma(-*x, sqrt(fma(u, u, v)), p->s);"},
           {"y = a * b / c + g(i*2 + 1);", "y = a * b / c + g(i*2 + 1);"}}) {
    EXPECT_EQ(audit::with_fused_products(before, "fma"), after);
  }
}

TEST(Sums, GetParenthesesInFortran) {
  EXPECT_EQ(audit::with_parentheses("y = a*b**2 + c%d(i*2+1) - &\n  2d-1*e ! a*b + c\n", false),
            "y = (a*b**2) + c%d(i*2+1) - &\n  (2d-1*e) ! a*b + c\n");
  EXPECT_EQ(audit::with_parentheses("y = a + b + c + d", true), "y = ((a + b) + c) + d");
}

class Patches : public RoutineTest {
 protected:
  void SetUp() override {
    SKIP_IF(missing_program("patch"));
    SKIP_IF(missing_program("gfortran"));
    SKIP_IF(missing_x86_feature("fma"));
  }

  std::string applied(const std::string& file, const std::string& diff) const {
    const auto [failure, output] = run_to_completion(
        {"patch", file, scratch_.write("p.diff", diff)}, std::chrono::seconds(60));
    EXPECT_EQ(failure, "") << output;
    return read_file(file);
  }

  /// Returns the source with the change.
  std::string mended(const std::string& name, const std::string& source,
                     const std::string& words) const {
    const auto file = scratch_.write(name, source);
    const auto finished = run_json("audit --cases 300 " + words, {file});
    EXPECT_EQ(finished.status, 1);
    EXPECT_EQ(read_file(file), source);
    const auto& patch = finished.record.at("patches").at(0);
    EXPECT_EQ(patch.at("differing"), 0);
    auto text = applied(file, patch.at("diff"));
    EXPECT_EQ(run_json("audit --cases 300 --seed 7 " + words, {file}).status, 0);
    return text;
  }

  std::string with_patch() const { return fusing + "--patch " + scratch_.write("out.diff", ""); }
};

TEST_F(Patches, ADiffTurnsOneTextIntoTheOther) {
  const std::string before = "a\nb\nc\nb\nd";
  for (const char* after : {"new\na\nb\nc\nb\nd", "a\nx\ny\nc\nd\n", "b\nc\nb\ne"}) {
    EXPECT_EQ(applied(scratch_.write("text", before), audit::unified_diff("text", before, after)),
              after);
  }
}

TEST_F(Patches, FusedCallsGiveEqualBits) {
  EXPECT_THAT(mended("f.c",
                     "float f(float a, float b, float c) {\n  float d = b * b -\n    a * c;\n  "
                     "return d * d + a;\n}\n",
                     with_patch()),
              HasSubstr("return fmaf(d, d, a);"));
}

TEST_F(Patches, ParenthesesGiveEqualBitsInFortran) {
  EXPECT_THAT(mended("f.f90", "function f(a, b, c)\nf = a * b + c\nend\n", with_patch()),
              HasSubstr("f = (a * b) + c"));
  EXPECT_THAT(
      read_file(std::filesystem::path(scratch_.write("any", "")).parent_path() / "out.diff"),
      HasSubstr("+f = (a * b) + c"));
}

TEST_F(Patches, AConversionIsClampedWithoutBeingAsked) {
  SKIP_IF(missing_nvrtc());
  EXPECT_THAT(mended("f.c", "int f(float x) {\n  return 1 ^ (unsigned char)(x * 2);\n}\n",
                     "-t gcc -t sm_90"),
              HasSubstr("255.0"));
}

TEST_F(Patches, WithoutClangANarrowIntegerStillGetsItsOwnRange) {
  SKIP_IF(missing_nvrtc());
  const auto finished = run_json(
      "audit --cases 3000 -t gcc -t sm_90",
      {scratch_.write("f.c", "int f(float x) {\n  return 1 ^ (unsigned char)(x * 2);\n}\n")},
      {"ULPSCOPE_CLANG=no-such-clang"});
  EXPECT_THAT(finished.record.at("patches").at(0).value("diff", ""), HasSubstr(" 255.0"));
}

TEST_F(Patches, AReductionIsPutInOrderWithoutBeingAsked) {
  EXPECT_THAT(mended("f.f90",
                     "function f(n, x)\nreal x(n)\nf = 0\n!$omp parallel do reduction(+:f) "
                     "num_threads(2)\ndo i = 1, n\nf = f + x(i)\nend do\nend\n",
                     "-t gcc -t gcc:-fopenmp"),
              HasSubstr("!$omp end ordered"));
}

TEST_F(Patches, OrderingASumLeavesNoVariableUnguarded) {
  const auto loop = [](const char* more) {
    return fmt::format(R"(double f(const double* x, int n) {{
  double sum = 0;
  int count = 0;
#pragma omp parallel for reduction(+ : sum, count) num_threads(2)
  for (int i = 0; i < n; ++i) {{
    sum += x[i];
    {}
  }}
  return sum + count;
}}
)",
                       more);
  };
  const std::string targets = "-t gcc -t gcc:-fopenmp";
  EXPECT_THAT(mended("f.c", loop("++count;"), targets), HasSubstr("reduction(+ : count) ordered"));
  const auto twice = run_json("audit --cases 50 " + targets,
                              {scratch_.write("f.c", loop("if (x[i] > 1e9) sum += 1;"))});
  EXPECT_THAT(twice.record.at("patches"), testing::IsEmpty());
}

TEST_F(Patches, NoneIsOfferedThatDoesNotHelpOrThatChangesTheFormula) {
  for (const char* source :
       {"double f(double a, double b, double c) {\n  double p = a * b;\n  return p + c;\n}\n",
        "#define SUM a + c\ndouble f(double a, double b, double c) {\n  return SUM * b + "
        "c;\n}\n"}) {
    const auto finished =
        run_json("audit --cases 300" + with_patch(), {scratch_.write("f.c", source)});
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.record.at("patches"), testing::IsEmpty());
    EXPECT_THAT(finished.err, HasSubstr("No change to the source"));
  }
}

}  // namespace
}  // namespace ulpscope::test
