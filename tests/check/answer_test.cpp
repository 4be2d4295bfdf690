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
                    HasSubstr("For the math functions, see docs/same-math.md")));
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
  EXPECT_THAT(text, testing::StartsWith("On the CPU (host), +"));
  EXPECT_THAT(
      join(split(text), " "),
      HasSubstr("On the GPU (cuda), + in float did not always give the values that IEEE 754 "
                "prescribes, because of an unknown cause"));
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

std::string answer_to(const std::string& words, const std::string& target = "") {
  auto arguments = split("check " + words);
  if (!target.empty()) {
    arguments.insert(arguments.end(), {"-t", target});
  }
  const auto report = run(arguments).out;
  return join(split(report.substr(0, report.find("\n\n"))), " ");
}

TEST(CheckWords, NamesJustTheOperationsAndFormatsThatWentWrong) {
  EXPECT_THAT(answer_to("--op add,equal --format f32", "gcc:-ffinite-math-only"),
              HasSubstr(", equal in float did not always give"));
  EXPECT_THAT(answer_to("-t sm_13 --op add,mul --format f32,f64"),
              HasSubstr(", + and * in float did not always give"));
  EXPECT_THAT(answer_to("-t reference --op add --format f32 --rounding up"),
              HasSubstr("+ in float (rounding up) gave"));
}

TEST(CheckWords, SaysWhatANamedTargetCouldNotRun) {
  EXPECT_THAT(answer_to("-t host -t sm_13 --op add,exp --format f32"),
              HasSubstr("On sm_13 (modelled GTX 280), there is no exp in float to check."));
}

TEST(CheckWords, TwoBuildsForOneCpuAreComparedAndTheAdvisedFlagHelps) {
  SKIP_IF(missing_x86_feature("fma"));
  const auto report = run(split("check -t gcc -t gcc:-mfma --op mul_add --format f32")).out;
  EXPECT_THAT(answer_in(report), HasSubstr("(only gcc:-mfma has fused multiply-add)"));
  EXPECT_THAT(report, HasSubstr("add -ffp-contract=off to the flags of gcc:-mfma"));
  EXPECT_THAT(answer_to("-t gcc --op mul_add --format f32", "gcc:-mfma -ffp-contract=off"),
              HasSubstr("The two gave the same value in every case"));
}

TEST(CheckWords, ABrokenLibraryIsNotDescribedByItsErrorInUlps) {
  const Scratch scratch;
  const auto source = scratch.write("bad.c", R"(#include <math.h>
    #include <stdlib.h>
    float expf(float x) { return x > 3 && x < 4 ? NAN : exp(x); }
    float tanhf(float x) { if (x > 2 && x < 3) abort(); return tanh(x); }
    float fmaf(float a, float b, float c) { volatile float product = a * b; return product + c; })");
  const auto object = scratch.path("bad.o");
  ASSERT_EQ(Process({"cc", "-c", source, "-o", object}, {}).wait(), "");
  EXPECT_THAT(answer_to("--op tanh --format f32", "gcc:-O2 " + object),
              AllOf(HasSubstr("tanh in float failed to run"), Not(HasSubstr("ULP"))));
  EXPECT_THAT(answer_to("--op exp --format f32", "gcc:-O2 " + object),
              testing::ContainsRegex("wrongly NaN.* Otherwise, the largest error"));
  const auto record = run_json("check --op fma --format f32 -t", {"gcc:-O2 " + object}).record;
  const auto& result = record.at("results").at(0);
  EXPECT_EQ(kinds_in(result).count("flushed-result") + kinds_in(result).count("excess-precision"),
            0);
  EXPECT_EQ(deviation_in(result, "math-library").at("variants").at(0).at("name"), "unfused-fma");
}

TEST(CheckWords, WrongFlagsInAFileAreNoMatch) {
  const Scratch scratch;
  const auto file = scratch.write("f32_add.txt", "3F800000 3F800000 40000000 1F\n");
  EXPECT_THAT(run({"check", "-t", "reference", "--vectors", file}).out,
              AllOf(HasSubstr("exception"), Not(HasSubstr("matches"))));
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
