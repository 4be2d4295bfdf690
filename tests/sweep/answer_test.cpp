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
              HasSubstr("flushed to zero"));
}

TEST(SweepAnswer, ManyFunctionsFitOneScreenAndTheWorstInputCanBeRun) {
  const auto report =
      run(split("sweep exp log sin cos tan atan -t host -t host:ftz --range 1:1.001")).out;
  EXPECT_THAT(answer_in(report), HasSubstr("Of the 12 sweeps, none"));
  EXPECT_EQ(run(next_commands_in(report).at(0)).err, "");
}

}  // namespace
}  // namespace ulpscope::test
