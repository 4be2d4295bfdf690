#include "tests/surroundings.h"
#include "tests/usual_report.h"

// sweep's report opens with the largest error, and claims no more for it than the record shows.
namespace ulpscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string answer_to_saved(const Json& record) {
  return answer_in(run({"report", Scratch().write("a.json", record.dump())}).out);
}

TEST(SweepAnswer, ASearchGivesALowerBoundThatIsRoundedDown) {
  EXPECT_THAT(
      answer_in(run(split("report tests/fixtures/search.json")).out),
      AllOf(HasSubstr("log f64 on host is at least 0.506 ULP"), HasSubstr("a larger one may exist"),
            HasSubstr("Every error found is within"), Not(HasSubstr("documented bound"))));
}

TEST(SweepAnswer, SaysHowOneFunctionStandsAgainstItsBoundAndTolerance) {
  auto record = Json::parse(read_file("tests/fixtures/sweep.json"));
  record["results"].erase(1);
  record["agreement"] = Json::array();
  EXPECT_THAT(answer_to_saved(record),
              AllOf(HasSubstr("is 0.501 ULP"), HasSubstr("over all 8,389 inputs in 1:1.001"),
                    HasSubstr("does not keep to your tolerance of 0.5 ULP")));
  auto& result = record["results"][0];
  result.erase("tolerance");
  result.update({{"bound", "2 ULP"}, {"bound_source", "the manual"}, {"max_ulp_error", 2.25}});
  for (const auto& [verdict, words] :
       {std::pair{"holds", "within the documented bound of 2 ULP, which counts from the correctly"},
        {"exceeded", "exceeds the documented bound"},
        {"undecided", "could not decide"}}) {
    result["bound_verdict"] = verdict;
    EXPECT_THAT(answer_to_saved(record), HasSubstr(words));
  }
}

TEST(SweepAnswer, FlushedResultsAreNotHiddenBehindASmallError) {
  EXPECT_THAT(answer_in(run(split("sweep exp -t host:ftz --range=-88:-87")).out),
              testing::ContainsRegex(
                  "[0-9] results are wrong .* flushed to zero. The largest error of the other"));
  const auto report = run(split("sweep exp -t host:ftz --range=-100:-99.9")).out;
  EXPECT_THAT(answer_in(report),
              AllOf(HasSubstr("all 13,108 results are wrong"), Not(HasSubstr("ULP"))));
  EXPECT_THAT(report, AllOf(HasSubstr("not measured"), Not(HasSubstr("holds"))));
  EXPECT_THAT(answer_in(run(split("sweep exp -t host:ftz --range=-100:-99.9 --max-ulp 1")).out),
              AllOf(HasSubstr("wrong results break your tolerance"), Not(HasSubstr("within"))));
}

Finished sweep_of_function(const std::string& body, const std::string& against) {
  const Scratch scratch;
  return run(
      {"sweep", "-t", "host", "--range", "1:1.001", "--function", "f", "--against", against,
       "--source",
       scratch.write("f.c", "#include <math.h>\nfloat f(float x) { return " + body + "; }\n")});
}

TEST(SweepAnswer, WrongNaNsComeFirstAndAreWhatBreaksTheLimit) {
  EXPECT_THAT(
      answer_in(sweep_of_function("x > 1 ? NAN : expf(x)", "exp").out),
      testing::ContainsRegex("8,388 results are wrongly NaN.*The largest error of the other.*"
                             "wrongly NaN, infinite or finite break ulpscope's own limit"));
}

TEST(SweepAnswer, SaysThatNoBoundWasAppliedAndOffersATolerance) {
  const auto finished = sweep_of_function("0", "j0");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(answer_in(finished.out), HasSubstr("No bound applies to these inputs"));
  EXPECT_THAT(finished.out, HasSubstr("add --max-ulp"));
}

TEST(SweepAnswer, ABoundSaysNothingOfInputsOutsideItsDomain) {
  SKIP_IF(missing_nvrtc());
  const auto report_on = [](const std::string& range) {
    return run(split("sweep sin -t sm_90:fast-math --range " + range)).out;
  };
  const auto outside = report_on("1000000:1000100");
  EXPECT_THAT(answer_in(outside), HasSubstr("No bound applies to these inputs"));
  EXPECT_THAT(outside, AllOf(HasSubstr("does not apply: absolute"), Not(HasSubstr("within"))));
  EXPECT_THAT(answer_in(report_on("3.141:3.142")),
              AllOf(HasSubstr("covers only some of these inputs, not the one with that error"),
                    Not(HasSubstr("within"))));
  EXPECT_THAT(answer_in(report_on("3.1:3.101")),
              HasSubstr("within the documented bound on the absolute error"));
}

TEST(SweepAnswer, ANarrowPlotHasNumbersAndAKeyForEachBound) {
  SKIP_IF(missing_nvrtc());
  const Scratch scratch;
  run(split("sweep sin -t host -t sm_90:fast-math --range 3.1:3.11 --html " +
            scratch.path("a.html")));
  EXPECT_THAT(
      read_file(scratch.path("a.html")),
      AllOf(HasSubstr(">3.1</text>"), HasSubstr("bound of host"),
            HasSubstr("documented bound of sm_90"), HasSubstr("l5 line"), HasSubstr("l6 line")));
}

TEST(SweepAnswer, ManyFunctionsFitOneScreenAndTheWorstInputCanBeRun) {
  const auto report =
      run(split("sweep exp log sin cos tan atan -t host -t host:ftz --range 1:1.001")).out;
  EXPECT_THAT(answer_in(report), HasSubstr("Of the 12 sweeps, none"));
  EXPECT_EQ(run(next_commands_in(report).at(0)).err, "");
}

}  // namespace
}  // namespace ulpscope::test
