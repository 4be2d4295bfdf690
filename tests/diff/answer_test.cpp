#include <fmt/core.h>

#include <cmath>

#include "tests/arrays/samples.h"
#include "tests/usual_report.h"

// diff's report opens with the right answer, and the commands that it suggests do what it says.
namespace ulpscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

const std::string guide_files = "diff examples/guide/cpu.csv examples/guide/gpu.csv ";

std::string answer_for(const std::string& words) { return answer_in(run(split(words)).out); }

class DiffAnswer : public testing::Test {
 protected:
  std::string report_on(const std::string& a, const std::string& b, const Words& options = {}) {
    Words arguments{"diff", scratch.write("it's a", a), scratch.write("b", b)};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run(arguments).out;
  }

  Scratch scratch;
};

TEST_F(DiffAnswer, GivesTheCountTheSizeAndTheNearerSide) {
  EXPECT_THAT(
      answer_for(guide_files + "--format f32 --ref examples/guide/double.csv"),
      AllOf(
          StartsWith("The differences in 'force' look like rounding"),
          HasSubstr("FAIL: 127 of 512 values differ, all in 'force', and no tolerance was given."),
          HasSubstr("1.91e-06, which is 2.56e-07 of the largest value"),
          HasSubstr("up to 294 ULPs apart"), HasSubstr("near zero"),
          HasSubstr("Neither side is clearly nearer")));
  EXPECT_THAT(answer_for(guide_files + "--format f32 --ref examples/guide/gpu.csv"),
              HasSubstr("nearer to examples/guide/gpu.csv."));
}

TEST_F(DiffAnswer, SaysWhetherTheToleranceIsMet) {
  EXPECT_THAT(answer_for(guide_files + "--format f32 --max-ulp 16"),
              AllOf(HasSubstr("FAIL: "), HasSubstr("3 of them do not pass the tolerance of 16")));
  EXPECT_THAT(answer_for(guide_files + "--format f32 --max-ulp 16 --abs 1e-8"),
              AllOf(HasSubstr("PASS: 127 of 512"), HasSubstr("all are within the tolerance")));
  const auto integer = [](int value) { return npy("<i4", "1,", bytes_of(std::vector{value})); };
  EXPECT_THAT(answer_in(report_on(integer(1), integer(2), {"--max-ulp", "4"})),
              HasSubstr("no tolerance applies"));
}

TEST_F(DiffAnswer, CallsFilesIdenticalOnlyIfTheyAre) {
  EXPECT_EQ(answer_in(report_on("1.5 2\n", "1.5 2\n")), "PASS: all 2 values are identical.");
  EXPECT_THAT(answer_in(report_on(npy(std::vector{NAN}), npy(std::vector{-NAN}))),
              HasSubstr("apart from the sign"));
  EXPECT_THAT(answer_in(report_on("OK 1.5 2\n", "ERROR 1.5 2\n")),
              StartsWith("FAIL: the files do not match, because their words differ."));
  EXPECT_THAT(report_on("e 1.5\nn=***\n", "e 1.5\nn=***\n"),
              HasSubstr("FAIL: the comparison is not complete."));
}

TEST_F(DiffAnswer, NeitherExcusesNorOffersToAcceptANanOrAGrossDifference) {
  const auto a = npy(std::vector{100.0F, 0.01F});
  const auto with_nan = report_on(a, npy(std::vector{100.0F, NAN}));
  EXPECT_THAT(answer_in(with_nan), HasSubstr("only one file has a NaN"));
  EXPECT_THAT(next_commands_in(with_nan), IsEmpty());
  const auto gross = report_on(a, npy(std::vector{100.0F, 0.9F}));
  EXPECT_THAT(answer_in(gross), AllOf(HasSubstr("0.89% of the largest"), Not(HasSubstr("zero"))));
  EXPECT_THAT(next_commands_in(gross), IsEmpty());
}

TEST_F(DiffAnswer, ManySmallValuesThatAreFarApartAreNotPlayedDown) {
  std::vector<float> decay;
  std::vector<float> doubled;
  for (int index = 0; index < 1000; ++index) {
    decay.push_back(std::pow(10.0F, static_cast<float>(index) / -50));
    doubled.push_back(decay.back() * (index > 400 ? 2.0F : 1.0F));
  }
  for (const Words& options : {Words{}, Words{"--abs", "1e-8"}}) {
    const auto report = report_on(npy(decay), npy(doubled), options);
    EXPECT_THAT(answer_in(report), AllOf(HasSubstr("at least 599 values are far apart"),
                                         HasSubstr("up to 50%"), Not(HasSubstr("near zero"))));
    EXPECT_THAT(next_commands_in(report), IsEmpty());
  }
}

TEST_F(DiffAnswer, DifferencesThatStandOutAreNamedAndFailTheToleranceThatItOffers) {
  std::vector a(100, 1.0F);
  std::vector b(100, std::nextafter(1.0F, 2.0F));
  a[3] = 1e-3F;
  b[3] = 1.0001e-3F;
  const auto even = report_on(npy(a), npy(b));
  EXPECT_THAT(answer_in(even), AllOf(HasSubstr("near zero"), Not(HasSubstr("the value at"))));
  EXPECT_EQ(next_commands_in(even).size(), 1);
  b[70] = 1.00005F;
  const auto one = report_on(npy(a), npy(b));
  EXPECT_THAT(answer_in(one), HasSubstr("the value at [70] stands out, by 4.99e-05"));
  EXPECT_THAT(answer_in(run(next_commands_in(one).at(0)).out),
              HasSubstr("1 of them does not pass"));
  b[9] = 1.00003F;
  EXPECT_THAT(answer_in(report_on(npy(a), npy(b))), HasSubstr("values at [9] and [70] stand out"));
}

TEST_F(DiffAnswer, AReasonThatBothFilesShareIsGivenOnce) {
  const auto report = answer_in(report_on("e 1.5\nn=***\n", "e 1.5\nn=***\n"));
  EXPECT_THAT(report, AllOf(HasSubstr("Fortran"), HasSubstr("b:2:3: the same as for")));
  EXPECT_EQ(report.find("Fortran"), report.rfind("Fortran"));
}

TEST_F(DiffAnswer, LogsAndOtherShapesGetANextStep) {
  EXPECT_THAT(report_on("it took 1.5 s\ne = 2\n", "it took 1.7 s\ne = 2\n"), HasSubstr("timings"));
  EXPECT_THAT(report_on("x,y\n1,2.5\n", "x,y\n1,2.6\n"), Not(HasSubstr("timings")));
  EXPECT_THAT(report_on("x,y\n1,2\n3,4\n", "x,y\n1,2\n"), HasSubstr("missing or extra rows"));
}

TEST_F(DiffAnswer, ALargeLimitOfABinIsAPowerOfTwo) {
  EXPECT_THAT(report_on(npy(std::vector{1.0, 1.0}), npy(std::vector{1 + 0x1p-22, 1.5})),
              HasSubstr("within 2^31"));
}

TEST_F(DiffAnswer, TheToleranceThatItOffersPasses) {
  const Words as_floats{"--format", "f32"};
  for (const auto& [a, b, options] : std::vector<std::tuple<std::string, std::string, Words>>{
           {npy(std::vector{1.0F}), npy(std::vector{1.0000002F}), {}},
           {npy(std::vector{0.0F}), npy(std::vector{-0.0F}), {}},
           {npy(std::vector{1.0, 0.0}), npy(std::vector{1.0, 1e-14}), {"--abs", "1e-20"}},
           {"n,x y\n10000000,1.5\n", "n,x y\n10000004,1.5001\n", as_floats},
           {"a,b,c,d\n1.0,2.0,3.0,4.0\n", "a,b,c,d\n1.00001,2.00001,3.00001,4.00001\n", as_floats},
           {"-t 1 s\ne = 1.5\n", "-t 2 s\ne = 1.50001\n", {"--format=f32", "--ignore=-t"}}}) {
    const auto report = report_on(a, b, options);
    const auto commands = next_commands_in(report);
    ASSERT_EQ(commands.size(), 1) << report;
    EXPECT_EQ(run(commands.front()).status, 0) << report;
  }
}

TEST_F(DiffAnswer, TextOfFloatsIsOfferedItsFormat) {
  const auto report = run(split(guide_files)).out;
  EXPECT_THAT(answer_in(report), Not(HasSubstr("ULP")));
  EXPECT_THAT(run(next_commands_in(report).at(0)).out, HasSubstr("294 ULPs"));
}

TEST_F(DiffAnswer, ManyFilesFitOneScreen) {
  const Scratch a;
  const Scratch b;
  for (int step = 0; step < 100; ++step) {
    a.write(fmt::format("u{}.npy", step), npy(std::vector{1.0F}));
    b.write(fmt::format("u{}.npy", step), npy(std::vector{1 + 1e-6F * static_cast<float>(step)}));
  }
  EXPECT_THAT(answer_in(run({"diff", a.path(""), b.path("")}).out),
              HasSubstr("in 99 of 100 files"));
}

}  // namespace
}  // namespace ulpscope::test
