#include <csignal>
#include <thread>

#include "tests/usual_report.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const std::string small_atlas =
    "atlas -t host --op hypot,mul --only operations,searches --mode default,ftz";

TEST(Atlas, KeepsWhatCheckAndSweepFound) {
  const auto atlas = run_json(small_atlas + " --seconds 0.05");
  EXPECT_EQ(atlas.status, 0) << atlas.err;
  const auto check = run_json("check -t host -t host:ftz --op hypot,mul").record;
  std::size_t searched = 0;
  for (const auto& result : atlas.record.at("results")) {
    if (result.at("part") == "searches") {
      ++searched;
      EXPECT_EQ(result.at("exhaustive"), false);
      EXPECT_FALSE(result.contains("misrounded"));
      EXPECT_GT(result.at("max_ulp_error"), 0.49);
      continue;
    }
    const auto& whole = result_for(check, result.at("target"), subject_of(result));
    for (const char* key : {"cases", "misrounded", "max_ulp_error", "results_digest"}) {
      EXPECT_EQ(result.at(key), whole.at(key)) << key;
    }
    EXPECT_EQ(result.at("kinds").get<Names>(), kinds_in(whole));
  }
  EXPECT_EQ(searched, 2);
  EXPECT_EQ(atlas.record.at("results").size(), check.at("results").size() + searched);
}

TEST(Atlas, AMachineMatchesItsOwnAtlasUntilOneBitIsChanged) {
  const Scratch scratch;
  auto record = run_json(small_atlas + " --seconds 0.05").record;
  const auto against = [&] {
    return run_json(small_atlas, {"--baseline", scratch.write("own.json", record.dump())});
  };
  const auto same = against();
  EXPECT_EQ(same.status, 0) << same.err;
  EXPECT_EQ(same.record.at("baseline").at("compared"), record.at("results").size());

  EXPECT_THAT(answer_in(same.err), HasSubstr("Nothing changed"));

  record["results"].front()["results_digest"] = "0000000000000000";
  record["results"].back()["worst"]["got"] = "0x3ff0000000000001";
  const auto changed = against();
  EXPECT_EQ(changed.status, 1);
  ASSERT_EQ(changed.record.at("baseline").at("changes").size(), 2);
  EXPECT_THAT(answer_in(changed.err), HasSubstr("In 2 of the "));
  EXPECT_THAT(changed.err, HasSubstr("hypot f64 at the worst input"));

  record["results"].back()["worst"]["inputs"] = {"0x1"};
  EXPECT_TRUE(is_refused(against(), "the worst case of hypot f64 is not one of its inputs"));
}

TEST(Atlas, OpensWithWhetherThePlatformKeepsToItsDocuments) {
  EXPECT_THAT(
      answer_in(run({"report", "atlas/h100.json"}).out),
      HasSubstr("In 20 of 2,210 tests, cuda (NVIDIA H100 80GB HBM3) gives results that its"));
  EXPECT_THAT(answer_in(run({"report", "tests/fixtures/atlas.json"}).out),
              testing::AllOf(HasSubstr("sm_90 (modelled"), HasSubstr("gave no result that")));
}

TEST(Atlas, SaysWhatOfTheBaselineItCouldNotCompare) {
  const auto finished = run_json(
      "atlas --baseline atlas/h100.json -t host --only operations --mode default --op add");
  EXPECT_GT(finished.record.at("baseline").at("compared"), 0);
  EXPECT_THAT(finished.err, HasSubstr("no counterpart"));
}

TEST(Atlas, CtrlCKeepsTheFinishedParts) {
  const Scratch scratch;
  const Words arguments{"atlas", "-t", "host", "--op", "hypot", "--mode", "default", "--json", "-"};
  auto warming = arguments;
  warming.insert(warming.end(), {"--seconds", "0"});
  ASSERT_EQ(run(warming).status, 0);
  auto endless = arguments;
  endless.insert(endless.end(), {"--seconds", "600"});
  Running running(endless);
  std::this_thread::sleep_for(std::chrono::seconds(4));
  running.send(SIGINT);
  const auto finished = running.finish();
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(finished.record.at("interrupted"), true);
  EXPECT_EQ(finished.record.at("results").at(0).at("part"), "operations");
}

TEST(Atlas, RefusesWhatItCannotDo) {
  EXPECT_TRUE(is_refused(run_json("atlas -t host:ftz"), "choose modes with --mode"));
  EXPECT_TRUE(is_refused(run_json("atlas -t host --only all"), "--only takes operations"));
  EXPECT_TRUE(is_refused(run_json("atlas -t sm_13 --mode tf32"), "--mode takes default"));
  EXPECT_TRUE(
      is_refused(run_json("atlas -t host --only sweeps --op add"), "nothing ran for sweeps"));
  EXPECT_TRUE(is_refused(run_json("atlas -t host --baseline atlas/h100.json --seconds 1"),
                         "leave out --seconds"));
  EXPECT_TRUE(
      is_refused(run_json("atlas -t host --baseline examples/h100.json"), "examples/h100.json"));
}

}  // namespace
}  // namespace ulpscope::test
