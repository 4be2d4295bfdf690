#include <csignal>
#include <thread>

#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

TEST(Check, ByDefaultFindsNothingOnTheHostButGlibcsRemainder) {
  const Scratch scratch;
  const auto checked =
      run({"check", "--json", scratch.path("all.json")}, {"CUDA_VISIBLE_DEVICES="});
  const auto record = Json::parse(read_file(scratch.path("all.json")));
  // glibc 2.36 gives some exact ties of remainder the wrong sign in binary64.
  const auto findings = undocumented_in(record);
  EXPECT_THAT(findings, testing::Each(testing::EndsWith(" remainder f64: math-library")));
  EXPECT_EQ(checked.status, findings.empty() ? 0 : 1) << checked.out;
  for (const auto& result : record.at("results")) {
    EXPECT_FALSE(result.contains("failure")) << result;
    if (result.at("target") == "host:strict" && result.at("family") != "library" &&
        subject_of(result) != "remainder f64") {
      EXPECT_EQ(result.at("misrounded"), 0) << result;
    }
  }
  EXPECT_GT(record.at("results").size(), 1000);
  EXPECT_THAT(checked.out, HasSubstr("Skipped cuda"));
  auto lines = split(checked.out, "\n");
  // A command to paste is never wrapped.
  std::erase_if(lines, [](const std::string& line) { return trim(line).starts_with("$ "); });
  EXPECT_LE(lines.size(), 40);
  EXPECT_THAT(lines, testing::Each(testing::SizeIs(testing::Le(100))));
}

TEST(Check, WritesTheSameRecordOnAnyNumberOfThreads) {
  const std::string words = "check -t host:ftz -t reference --op mul,exp --format f32 --level 2 -j";
  const auto alone = run_json(words, {"1"});
  EXPECT_GT(result_for(alone.record, "host:ftz", "mul f32").at("misrounded"), 0);
  EXPECT_EQ(run_json(words, {"7"}).out, alone.out);
}

TEST(Check, SpellsTheTargetAsGivenAndRecordsWhatRan) {
  const auto record = run_json("check -t HOST:Ftz --op mul --format f32 --seed 9").record;
  EXPECT_EQ(result_for(record, "HOST:Ftz", "mul f32").at("origin"), "measured");
  EXPECT_EQ(record.at("schema"), 1);
  EXPECT_EQ(record.at("environment").at("seed"), 9);
  const auto& compiler = record.at("environment").at("compilers").at(0);
  EXPECT_EQ(compiler.at("canary"), Json::array({"flushing"}));
  EXPECT_THAT(compiler.at("command").get<Words>(), testing::Contains("-O2"));
}

TEST(Check, MaxUlpTurnsADocumentedErrorIntoAFinding) {
  EXPECT_EQ(run_json("check -t host:ftz --op mul --format f32").status, 0);
  EXPECT_EQ(run_json("check -t host:ftz --op mul --format f32 --max-ulp 1").status, 1);
}

TEST(Check, DetailGivesTheClauseTheSourceAndAWitnessInBothSpellings) {
  const auto text = run(split("check -t host:ftz --op mul --format f32 --detail")).out;
  for (const char* part : {"IEEE 754 7.5 forbids it", "Documented:", "mul(0x", "mul(2^-"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Check, ANamedTargetThatCannotRunIsStatus2AndListedAsSkipped) {
  const auto checked = run_json("check -t reference -t cuda99 --op neg --format f32");
  EXPECT_TRUE(is_refused(checked, "cuda99 could not run"));
  EXPECT_EQ(checked.record.at("skipped").at(0).at("target"), "cuda99");
  EXPECT_EQ(checked.record.at("results").size(), 1);
}

TEST(Check, RefusesWhatItCannotDoAndSaysWhy) {
  const std::vector<std::pair<std::string, std::string>> requests{
      {"check -t nowhere", "no platform 'nowhere'"},
      {"check -t host:slow", "no mode 'slow'"},
      {"check -t host:fma+no-fma", "contradict"},
      {"check --op sinf", "write sin with --format f32"},
      {"check --format f33", "no format 'f33'"},
      {"check --level 6", "from 1 to 5"},
      {"check --op sin --format i32", "takes i32 operands"},
      {"check -t host --op add --format e2m1", "it has no add for e2m1"},
      {"check -t host --op add,rsqrt --format f32", "no target ran anything for rsqrt"},
      {"check --vectors absent.txt", "absent.txt: no such file"},
      {"check --json - --csv -", "two outputs"},
      {"check --json absent/record.json", "cannot write"}};
  for (const auto& [words, message] : requests) {
    EXPECT_TRUE(is_refused(run(split(words)), message)) << words;
  }
}

TEST(Check, CtrlCWhileCompilingEndsTheCompilerAndLeavesNoFiles) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("tmp"));
  const auto started = scratch.path("started");
  const auto stalling = scratch.write_script(
      "cxx", "echo $$ >'" + started + ".new'; mv '" + started + "'{.new,}; exec sleep 600");
  Running running(split("check -t host"), {"CXX=" + stalling, "TMPDIR=" + scratch.path("tmp")});
  while (!std::filesystem::exists(started)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  running.send(SIGINT);
  EXPECT_TRUE(is_refused(running.finish(), "interrupted"));
  EXPECT_FALSE(std::filesystem::exists("/proc/" + std::string(trim(read_file(started)))));
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path("tmp")));
}

TEST(Check, CtrlCWhileCheckingKeepsTheResultsSoFarAndMarksThem) {
  // The worker's parent is ulpscope, so the signal comes when the conversions are under way.
  const std::string target = "host:-include tests/device/faults.h -DFAULT=interrupt";
  const auto checked = run_json("check --op neg,to_f32 --format f64 --level 5 -j 1 -t", {target});
  EXPECT_TRUE(is_refused(checked, "interrupted"));
  EXPECT_EQ(checked.record.at("interrupted"), true);
  EXPECT_GT(result_for(checked.record, target, "neg f64").at("cases"), 0);
}

}  // namespace
}  // namespace ulpscope::test
