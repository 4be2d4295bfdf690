#include "support/text.h"
#include "tests/audit/audit_harness.h"
#include "tests/command_words.h"

namespace ulpscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class AuditReport : public testing::Test {
 protected:
  /// The usual report on one line. It must fit a screen, and its commands must show a difference.
  std::string report_of(const std::string& file, const std::string& words) const {
    const auto finished = run_json("audit " + words, {file});
    const auto text = run({"report", scratch_.write("saved.json", finished.out)}).out;
    EXPECT_LE(std::ranges::count(text, '\n'), 40) << text;
    for (const auto& line : split(text, "\n")) {
      if (trim(line).starts_with("$ ")) {
        EXPECT_EQ(run(arguments_in(std::string(trim(line).substr(2)))).status, 1) << line;
      }
    }
    return join(split(text), " ");
  }

  std::string report_on_chain(const std::string& words) const {
    return report_of("examples/guide/chain.cu",
                     "--function forces --against forces_cpu -t gcc -t sm_90 --block 64 --cases 4 "
                     "--range n=100,x=0:10 " +
                         words);
  }

  Scratch scratch_;
};

TEST_F(AuditReport, RoundingIsSaidFirstAndAToleranceLast) {
  SKIP_IF(missing_nvrtc());
  EXPECT_THAT(report_on_chain("--grid 2"),
              AllOf(StartsWith("The difference between forces and forces_cpu is only rounding"),
                    HasSubstr("another order of adding"), HasSubstr("sm_90 (modelled H100)"),
                    HasSubstr("chain.cu:33 sum += part;"),
                    HasSubstr("What to do next In a test, compare force with rtol=")));
}

TEST_F(AuditReport, ARaceAndAnotherFormulaAreNotCalledRounding) {
  SKIP_IF(missing_nvrtc());
  EXPECT_THAT(report_on_chain("--grid 2 -DONE_BARRIER"),
              AllOf(StartsWith("There is a data race in forces."), HasSubstr("element 0 of tile"),
                    Not(HasSubstr("rtol"))));
  EXPECT_THAT(report_on_chain("--grid 1"),
              AllOf(StartsWith("The difference between forces and forces_cpu is not rounding"),
                    HasSubstr("the tail of force"), Not(HasSubstr("rtol"))));
}

TEST_F(AuditReport, ADifferenceComesWithItsCausesAndTheFlagThatEndsIt) {
  EXPECT_THAT(report_of("examples/guide/mean.c", "-t gcc -t gcc:-ffast-math --cases 20000"),
              AllOf(StartsWith("The results of mean on gcc:-ffast-math differ from those on gcc"),
                    HasSubstr("comes from regrouped operations"), HasSubstr("(finite-math)"),
                    HasSubstr("What to do next On gcc:-ffast-math, remove -ffast-math."),
                    HasSubstr("fresh inputs."), Not(HasSubstr("up from"))));
}

TEST_F(AuditReport, APassIsCalledASearchAndALineThatNeverRanPreventsIt) {
  const auto report_with = [&](const std::string& body) {
    return report_of(scratch_.write("f.c", "float f(float x) { " + body + " }"),
                     "-t gcc -t gcc:-O1 --cases 500");
  };
  EXPECT_THAT(report_with("return x + 1;"),
              StartsWith("The results of f are the same on gcc and gcc:-O1 for all the inputs "
                         "tried. This is a search, not a proof."));
  EXPECT_THAT(report_with("if (x * x == -5)\n return x * 3;\n return x + 1;"),
              AllOf(StartsWith("There is no verdict on f"), HasSubstr("--ignore-lines 2")));
}

TEST_F(AuditReport, SeveralFunctionsAreSummedUpInOneSentence) {
  SKIP_IF(missing_x86_feature("fma"));
  const auto file = scratch_.write(
      "two.c", "float f(float x) { return x + 1; }\nfloat g(float x) { return x * x - 2; }\n");
  EXPECT_THAT(report_of(file, "--function f --function g -t gcc -t gcc:fma --cases 2000"),
              AllOf(StartsWith("A difference or a fault was found in 1 of the 2 functions "
                               "audited: g. The results of g on gcc:fma differ"),
                    HasSubstr("The results of f are the same")));
}

}  // namespace
}  // namespace ulpscope::test
