#include <algorithm>

#include "support/text.h"
#include "tests/usual_report.h"

namespace ulpscope::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// The words of the row of a table that begins with `start`.
Words row_of(const std::string& report, const std::string& start) {
  for (const auto& line : split(report, "\n")) {
    if (trim(line).starts_with(start + "  ")) {
      return split(trim(line).substr(start.size()));
    }
  }
  return {};
}

/// The recorded run of a Xeon and an H100, in which a test can plant a fault.
class CheckAnswer : public testing::Test {
 protected:
  Json& entry(const char* list, const char* key, const std::string& target, const char* op) {
    auto& entries = record[list];
    return *std::find_if(entries.begin(), entries.end(), [&](const Json& one) {
      return one.at(key) == target && subject_of(one) == op;
    });
  }

  std::string report(const std::string& option = "--threads=1") const {
    return run({"report", scratch_.write("run.json", record.dump()), option}).out;
  }

  Json record = Json::parse(read_file("examples/h100.json"));

 private:
  Scratch scratch_;
};

TEST_F(CheckAnswer, SaysWhoFollowsIeeeWhereTheyDisagreeAndWhichFlagsHelp) {
  const auto text = report();
  EXPECT_THAT(
      answer_in(text),
      AllOf(testing::StartsWith("On the CPU (host) and the GPU (cuda), +, -, *, /, sqrt and "
                                "fma in float and double gave the values that IEEE 754"),
            HasSubstr("only cuda has fused multiply-add"), HasSubstr("in math functions"),
            HasSubstr("special cases that C leaves open"), HasSubstr("5 findings go")));
  EXPECT_THAT(text.substr(text.find("What to do next")),
              AllOf(HasSubstr("-ffp-contract=off"), HasSubstr("cuda: --fmad=false"),
                    HasSubstr("math functions still differed")));
}

TEST_F(CheckAnswer, AWrongSumChangesTheAnswerAndShowsInTheMatrix) {
  auto wrong = entry("results", "target", "cuda:ftz", "log f64").at("deviations");
  for (Json& deviation : wrong) {
    if (deviation.at("documented") == false) {
      deviation["kind"] = deviation["variants"][0]["name"] = "unexplained";
      entry("results", "target", "cuda", "add f32")["deviations"].push_back(deviation);
    }
  }
  const auto text = report();
  EXPECT_THAT(answer_in(text),
              AllOf(testing::StartsWith("On the CPU (host), +"),
                    HasSubstr("On the GPU (cuda) that was not so, because of an unknown cause")));
  EXPECT_EQ(row_of(text, "cuda").back(), "FINDING");
}

TEST_F(CheckAnswer, AFailureAndABrokenLimitShowInTheMatrix) {
  EXPECT_THAT(row_of(report(), "host"), Not(testing::Contains("FINDING")));
  entry("results", "target", "host", "to_f16 f32")["failure"] = "it crashed";
  EXPECT_EQ(row_of(report(), "host").back(), "FINDING");
  const auto limited = run(split("check -t host --op exp --format f32 --max-ulp 0.1")).out;
  EXPECT_EQ(row_of(limited, "host").back(), "FINDING");
}

TEST_F(CheckAnswer, AdvisesOnlyFlagsThatWereSeenToHelp) {
  entry("agreement", "second", "cuda:strict", "mul_add f32")["first_nearer"] = 1;
  EXPECT_THAT(report(), Not(HasSubstr("--fmad=false")));
}

TEST_F(CheckAnswer, AStrictHostHasNoMarkButItsLibrary) {
  const auto text = report();
  EXPECT_THAT(row_of(text, "host:strict"), ElementsAre("-", "-", "-", "-", "-", "-", "yes"));
  EXPECT_THAT(row_of(text, "host:fast-math"), testing::Contains("yes").Times(5));
}

TEST_F(CheckAnswer, PairsAreComparedOnTheSameOperationsAndNoShareIsShown) {
  const auto text = report();
  EXPECT_THAT(text, Not(HasSubstr("%")));
  EXPECT_EQ(join(row_of(text, "host and cuda"), " "),
            "same 6 of 16 differ 64 of 80 differ 24 of 60 differ");
  EXPECT_EQ(join(row_of(text, "host:strict and cuda:strict"), " "),
            "same same 64 of 80 differ 24 of 60 differ");
}

TEST_F(CheckAnswer, DetailNarrowsToOneOperation) {
  const auto text = report("--detail=exp,f32,cuda");
  EXPECT_THAT(text, AllOf(HasSubstr("cuda exp f32: "), Not(HasSubstr("expm1")),
                          Not(HasSubstr("cuda:ftz exp"))));
  EXPECT_LT(std::ranges::count(text, '\n'), 60);
  EXPECT_TRUE(is_refused(run({"check", "--detail", "exp"}), "write --detail=exp"));
}

TEST(CheckWords, AModelIsCalledByItsCard) {
  EXPECT_THAT(answer_in(run(split("check -t sm_70 --op add --format f32")).out),
              HasSubstr("sm_70 (modelled V100)"));
}

TEST(CheckWords, AReportHasColourOnlyOnATerminal) {
  const auto on_terminal = [](const std::string& settings) {
    const Scratch scratch;
    const auto typescript = scratch.path("typescript");
    Process({"script", "-qc",
             settings + " '" + (build_folder() / "ulpscope").string() +
                 "' report tests/fixtures/check.json",
             typescript},
            {}, {"TERM=xterm", "NO_COLOR="})
        .wait();
    return read_file(typescript);
  };
  EXPECT_THAT(on_terminal(""), HasSubstr("\x1b[1m"));
  EXPECT_THAT(on_terminal("NO_COLOR=1"), AllOf(HasSubstr("cases"), Not(HasSubstr("\x1b[1m"))));
  EXPECT_THAT(run({"report", "tests/fixtures/check.json"}).out, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace ulpscope::test
