#include <fmt/core.h>

#include "support/text.h"
#include "tests/command_words.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

std::string report_of(const std::string& words) {
  const auto finished = run(arguments_in("ulpscope explain " + words));
  EXPECT_EQ(finished.status, 0) << words << "\n" << finished.err;
  return finished.out;
}

/// The first paragraph, on one line.
std::string answer_to(const std::string& words) {
  const auto report = report_of(words);
  return join(split(report.substr(0, report.find("\n\n"))), " ");
}

void expect_answers(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [words, answer] : cases) {
    EXPECT_THAT(answer_to(words), HasSubstr(answer)) << words;
  }
}

TEST(ExplainAnswer, ATenthPlusAFifthIsFalseInDoubleAndThatComesFirst) {
  EXPECT_THAT(
      answer_to("0.1+0.2==0.3"),
      testing::StartsWith("In double precision (f64, Python's float and C's double), 0.1 + "
                          "0.2 == 0.3 is false, but in single precision (f32) it is true."));
  const auto record = run_json("explain 0.1+0.2==0.3").record;
  EXPECT_EQ(record["format"], "f32");
  EXPECT_EQ(record["as_written"], "0x1");
  EXPECT_EQ(record["binary64"]["as_written"], "0x0");
  EXPECT_EQ(record["binary64"]["sides"]["left"], "0x3fd3333333333334");
  EXPECT_THAT(
      answer_to("0.1+0.2==0.3 -t reference"),
      HasSubstr("is false, but in single precision (f32) it is true. The targets ran it in f32"));
}

TEST(ExplainAnswer, SaysWhatBecomesOfAValue) {
  expect_answers(
      {{"0.1", "0.1 cannot be stored exactly, and becomes 0.100000001490116119384765625."},
       {"0.1f", "0.1f cannot be stored exactly"},
       {"0.5", "0.5 is stored exactly."},
       {"1e39", "1e39 is too large, and becomes inf."},
       {"1e-50", "1e-50 is too small, and becomes 0."},
       {"0x7f81", "mean a quiet NaN. In bfloat16 (bf16), they mean a signalling NaN."},
       {"FLT_MAX", "FLT_MAX is the largest finite value in single precision (f32)"},
       {"3e9 --format int", "does not fit; C leaves the conversion undefined."},
       {"2.7 --format i8", "becomes 3; from f64, a cast in C gives 2."},
       {"half", "11 bits of precision"},
       {"int8", "from -128 to 127."}});
}

TEST(ExplainAnswer, SaysWhatAnExpressionGivesAndWhy) {
  expect_answers(
      {{"0.1+0.2",
        "gives 0.30000000000000004, but in single precision (f32) it gives 0.300000012."},
       {"1+2", "and single precision (f32), 1 + 2 gives 3."},
       {"1+2 --format f32", "The result is exact."},
       {"1/3 --format f32", "which correctly rounds to 0.333333343."},
       {"0.1+0.2 --format half", "is 0.2999267578125, which correctly rounds to 0.2998046875."},
       {"9007199254740993-9007199254740992",
        "The only rounding is of 9007199254740993, which cannot be stored exactly."},
       {"1+2^-24 --format f32", "at step #1, the second term is too small"},
       {"'exp(x)-1' x=1e-5 --format f32", "ULPs; at step #2, 17 leading bits cancel."},
       {"1/3 --rounding down", "In double precision (f64), rounding down, 1/3 gives"},
       {"'to_i32(3e9)'", "does not fit i32, so C leaves it undefined."},
       {"'FLT_MAX*2'", "step #1 overflows."},
       {"'floor(x/3*3)' x=1 --format f32", "The exact result is not known"},
       {"'x*x*y' x=1e-20 y=1e20 -t reference -t sm_13",
        "On reference the result is the same, but on sm_13 (modelled GTX 280) it is 0, first "
        "differing at "
        "step #1 because of subnormal results flushed to zero."},
       {"mma a=1 b=2 c=3", "The exact sum is 5. On all 8 modelled GPUs the result is the same."},
       {"mma a=127 b=127 c=INT_MAX --format i8 -t sm_80",
        "which i32 cannot hold. On sm_80 (modelled A100) the result is -2147467520."}});
}

TEST(ExplainAnswer, EveryKindOfReportFitsAScreenAndItsAdviceRuns) {
  const Scratch scratch;
  const auto list = [](char name, std::size_t count) {
    return fmt::format(" '{}=[{}]'", name, join(Words(count, "0.1"), ","));
  };
  for (const auto& words :
       Words{"0.1", "-2^-1074", "0x7fc1", "0x38", "0.1 --format f16,bf16,f32,f64,f80,f128", "e4m3",
             "e5m2", "e3m4", "--format e4m3,e5m2,i8", "3e9 --format i32,i64,u32", "0.1+0.2==0.3",
             "'sqrt(h*h - l*l)' h=1.1 l=1.1", "'sqrt(h*h - l*l)' h=1.1 l=1.1 -t reference -t sm_13",
             "1/3 --format f80", "'" + join(Words(200, "x*0.1"), "+") + "' x=3",
             "dot" + list('a', 16) + list('b', 16), "mma" + list('a', 256) + list('b', 256)}) {
    const auto report = report_of(words);
    EXPECT_LE(std::ranges::count(report, '\n'), 40) << words;
    for (const auto& line : split(report, "\n")) {
      if (!trim(line).starts_with("$ ")) {
        EXPECT_LE(line.size(), 100) << line;
        continue;
      }
      auto arguments = arguments_in(std::string(trim(line).substr(2)));
      std::ranges::replace(arguments, "bits.html", scratch.path("bits.html"));
      EXPECT_EQ(run(arguments).status, 0) << line;
    }
  }
}

TEST(ExplainAnswer, WarnsWhereAProgramWouldMeanSomethingElse) {
  for (const auto& [words, caution] : {std::pair{"'2**53+1 == 2**53'", "take them as integers"},
                                       {"'1e23 == 10**23'", "take them as integers"},
                                       {"x/y x=1 y=2", "take them as integers"},
                                       {"'round(2.5)'", "Python's is rint"},
                                       {"'1e23 == 10.0**23'", "Python's and C's may differ"},
                                       {"'sin(0.5)'", "Python's and C's may differ"},
                                       {"0.1f+0.2f --format f64", "C may give another answer"},
                                       {"'sqrtf(2) == 1.4142135'", "C may give another answer"}}) {
    EXPECT_THAT(answer_to(words),
                testing::AllOf(HasSubstr(caution), testing::Not(HasSubstr("Python's float"))));
  }
  expect_answers({{"1+2^-24", "Python's float"},
                  {"'2.0**53+1'", "Python's float"},
                  {"'sqrt(2)*3'", "Python's float"}});
  EXPECT_THAT(report_of("a+e a=1"), HasSubstr("Euler's number"));
}

TEST(ExplainAnswer, FloatBesideDoubleIsComputedAsCDoesOrRefused) {
  for (const char* words : {"0.1f+0.2f==0.30000001192092896", "x+y==0.3 x=0.1f y=0.2f",
                            "0.1f*3+0.5", "FLT_MAX*2*0.5"}) {
    const auto refused = run(split(std::string("explain ") + words));
    EXPECT_EQ(refused.status, 2) << words;
    EXPECT_THAT(refused.err, HasSubstr("C does this step in float")) << words;
  }
  expect_answers({{"'to_f64(0.1f+0.2f)==0.30000001192092896'", "is true."},
                  {"'to_f64(0.1f+0.2f)==0.3'", "is false."},
                  {"0.1f==0.1", "C's double), 0.1f == 0.1 is false"},
                  {"0.1f+0.2", "gives 0.30000000149011613"}});
}

TEST(ExplainAnswer, AShortenedNumberKeepsItsSize) {
  EXPECT_THAT(report_of("x+1 x=-3e38"), HasSubstr(" -3.000000005497...e+38 "));
}

TEST(ExplainAnswer, DetailShowsEveryStepInBothFormats) {
  const auto report = report_of("0.1+0.2 --detail");
  EXPECT_THAT(report, HasSubstr("a tie, and the last bit is odd"));
  EXPECT_THAT(report, HasSubstr("more than half a ULP is left over"));
}

TEST(ExplainAnswer, TheShortestDecimalIsTheOneThatOthersPrint) {
  for (const auto& [words, shortest] : {std::pair{"0.1 --format f16", "0.1"},
                                        {"65504 --format f16", "65500"},
                                        {"FLT_MAX", "3.4028235e+38"},
                                        {"DBL_TRUE_MIN", "5e-324"},
                                        {"1e23 --format f64", "1e+23"},
                                        {"2^53 --format f64", "9007199254740992"}}) {
    EXPECT_THAT(report_of(words), HasSubstr(fmt::format(" {}, which reads back", shortest)));
  }
}

}  // namespace
}  // namespace ulpscope::test
