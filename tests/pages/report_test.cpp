#include <fmt/core.h>

#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The H100's record as another GPU might have written it: one result differs, and one has other
/// inputs.
std::string as_an_a100() {
  auto record = Json::parse(read_file("examples/h100.json"));
  for (auto& compiler : record["environment"]["compilers"]) {
    if (compiler["capability"] == "9.0") {
      compiler.update({{"capability", "8.0"}, {"device", "A100"}, {"version", "NVRTC 12.4"}});
    }
  }
  for (auto& result : record["results"]) {
    if (result["target"] == "cuda" && result["format"] == "f32" &&
        (result["op"] == "exp" || result["op"] == "log")) {
      result["results_digest"] = "0";
      result["inputs_digest"] = result["op"] == "log" ? Json("0") : result["inputs_digest"];
    }
  }
  return record.dump();
}

TEST(Report, OneRecordComesOutAsItsRunDid) {
  const Scratch scratch;
  for (const char* words :
       {"check -t host --op add,exp --format f32", "sweep exp -t host --range=1:1.01"}) {
    auto arguments = split(words);
    arguments.insert(arguments.end(),
                     {"--json", scratch.path("a.json"), "--html", scratch.path("a.html")});
    const auto first = run(arguments);
    const auto again = run({"report", scratch.path("a.json"), "--json", scratch.path("b.json"),
                            "--html", scratch.path("b.html")});
    EXPECT_EQ(again.status, first.status);
    EXPECT_EQ(again.out, first.out);
    EXPECT_EQ(read_file(scratch.path("b.json")), read_file(scratch.path("a.json")));
    EXPECT_EQ(read_file(scratch.path("b.html")), read_file(scratch.path("a.html")));
  }
}

TEST(Report, MergesMachinesByCapabilityAndComparesOnlyTheSameInputs) {
  const Scratch scratch;
  const auto merged =
      run_json("report examples/h100.json", {scratch.write("a100.json", as_an_a100())});
  EXPECT_EQ(merged.status, 1);
  EXPECT_LT(merged.err.find("GPU: A100, compute capability 8.0"),
            merged.err.find("HBM3, compute capability 9.0"));
  Json differing;
  for (const auto& comparison : merged.record.at("comparisons")) {
    EXPECT_GT(comparison["compared"], 0);
    if (!comparison["differing"].empty()) {
      differing.push_back({comparison["second"]["target"], comparison["second"]["version"],
                           comparison["differing"]});
    }
  }
  EXPECT_EQ(differing, Json::parse(R"([["cuda", "NVRTC 12.4", ["exp f32"]]])"));
}

TEST(Report, ExportsTablesAndPlots) {
  const Scratch scratch;
  const auto exported =
      run({"report", "examples/h100.json", "--markdown", "-", "--svg", scratch.path("plots")});
  EXPECT_THAT(exported.out, HasSubstr("\n| cuda:ftz | FINDING | yes | "));
  EXPECT_THAT(exported.out, HasSubstr("fuses a\\*b+c"));
  EXPECT_THAT(exported.out, Not(HasSubstr("Every result")));
  EXPECT_THAT(read_file(scratch.path("plots/hard-cases-with-the-same-value-in-math-functions.svg")),
              HasSubstr(">host and cuda: "));
}

TEST(Report, ThePageOfAFullSweepOnThreeTargetsStaysUnderFiveMegabytesAndKeepsItsMaxima) {
  const Scratch scratch;
  auto record = run_json("sweep exp -t host --range=1:1.001").record;
  auto result = record["results"][0];
  Json profile{{"bin_size", 1 << 20}};
  for (std::uint32_t bin = 0; bin < 4096; ++bin) {
    profile["inputs"].push_back(fmt::format("{:#010x}", bin << 20 | 77));
    profile["errors"].push_back(bin == 1001 ? 7.777 : 0.5 + bin * 7919 % 1000 / 1e3);
    profile["allowed"].push_back(8.5);
  }
  result["profile"] = profile;
  record["results"].clear();
  for (int copy = 0; copy < 3 * 52; ++copy) {
    result.update({{"op", fmt::format("f{}", copy / 3)}, {"target", fmt::format("t{}", copy % 3)}});
    record["results"].push_back(result);
  }
  const auto page = run({"report", scratch.write("all.json", record.dump()), "--html", "-"}).out;
  EXPECT_LT(page.size(), 5'000'000);
  EXPECT_THAT(page, HasSubstr(",7.777,0x3e90004d "));
}

TEST(Report, RefusesWhatIsNoRecordAndLosesNothing) {
  const Scratch scratch;
  const auto page = scratch.write("page.html", "kept");
  for (const auto& [contents, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "bad.json: not JSON"},
           {"[1]", "not a record of ulpscope"},
           {R"({"schema": 2, "command": "check"})", "use a newer ulpscope"},
           {R"({"schema": 1, "command": "sweep"})", "record.environment is missing"},
           {R"({"schema": 1, "command": "report"})", "the records that were merged"}}) {
    EXPECT_TRUE(
        is_refused(run({"report", scratch.write("bad.json", contents), "--html", page}), message));
  }
  EXPECT_TRUE(is_refused(run({"report", page, "--html", page}), "is also an input"));
  EXPECT_TRUE(
      is_refused(run({"report", "examples/h100.json", "--svg", page}), "--svg takes a folder"));
  EXPECT_TRUE(
      is_refused(run({"report", "examples/h100.json", "examples/h100.json"}), "given twice"));
  EXPECT_EQ(read_file(page), "kept");
}

}  // namespace
}  // namespace ulpscope::test
