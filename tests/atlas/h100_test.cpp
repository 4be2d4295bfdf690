#include <fmt/core.h>

#include "device/cuda/nvrtc.h"
#include "reference/evaluate.h"
#include "reference/measures.h"
#include "src/commands/atlas/published_errors.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

const Json& h100() {
  static const auto record = Json::parse(read_file("atlas/h100.json"));
  return record;
}

const Json* maximum_of(const std::string& target, const std::string& op,
                       const std::string& format) {
  for (const auto& result : h100().at("results")) {
    if (result.contains("worst") && result.at("target") == target && result.at("op") == op &&
        result.at("format") == format) {
      return &result;
    }
  }
  return nullptr;
}

std::string missing_toolkit() {
  const auto reason = missing_nvrtc();
  return !reason.empty() || h100().at("environment").at("toolkit") == nvrtc::version()
             ? reason
             : "the atlas is of another version of NVRTC";
}

TEST(H100Atlas, ItsPageIsWhatReportWrites) {
  EXPECT_TRUE(run({"report", "atlas/h100.json", "--markdown", "-"}).out ==
              read_file("docs/atlas-h100.md"))
      << "Run: ulpscope report atlas/h100.json --markdown docs/atlas-h100.md";
}

TEST(H100Atlas, IsWholeAndMeasured) {
  EXPECT_EQ(h100().at("interrupted"), false);
  EXPECT_EQ(h100().at("skipped"), Json::array());
  Names parts;
  Names targets;
  for (const auto& result : h100().at("results")) {
    EXPECT_EQ(result.at("origin"), "measured");
    EXPECT_FALSE(result.contains("failure")) << result;
    parts.insert(result.at("part"));
    targets.insert(result.at("target"));
  }
  EXPECT_EQ(parts.size(), 5);
  EXPECT_EQ(targets.size(), 8);
  EXPECT_TRUE(h100().contains("capabilities"));
}

TEST(H100Atlas, EachLargestErrorIsThatOfItsWitness) {
  int witnesses = 0;
  for (const auto& result : h100().at("results")) {
    if (result.contains("worst")) {
      const Subject subject{find_operation(result.at("op").get<std::string>()),
                            find_format(result.at("format").get<std::string>())};
      std::vector<Bits> operands;
      for (const std::string input : result.at("worst").at("inputs")) {
        operands.push_back(*from_hex(input));
      }
      const Real got =
          decode(*subject.format, *from_hex(result.at("worst").at("got").get<std::string>()));
      const double stated = result.at("max_ulp_error");
      EXPECT_NEAR(ulp_error(*subject.format, encode(*subject.format, got),
                            evaluate(subject, operands).exact),
                  stated, stated * 1e-9)
          << result;
      ++witnesses;
    }
  }
  EXPECT_GT(witnesses, 250);
}

TEST(H100Atlas, AgreesWithTheSweepsRecordedByOtherCode) {
  SKIP_IF(missing_public_data());
  for (const auto& row : csv_rows(public_data("h100/sweeps.csv"))) {
    const Json* result = maximum_of(row[1] == "default" ? "cuda" : "cuda:" + row[1], row[0], "f32");
    ASSERT_NE(result, nullptr) << row[0];
    EXPECT_EQ(result->at("bit_sum"), row[6]) << row[0];
  }
  for (const auto& row : csv_rows(public_data("published/largest_errors.csv"))) {
    if (row[0] == "CUDA 11.2" &&
        Names{"j0", "j1", "y0", "y1", "sin", "cos", "tan"}.contains(row[2])) {
      EXPECT_EQ(maximum_of("cuda", row[2], "f32")->at("misrounded").dump(), row[8]) << row[2];
    }
  }
}

// A figure above a published one is a record only if both are of the same code.
TEST(PublishedErrors, AreQuotedRightlyAndTheSearchedOnesRecurInTheAtlassToolkit) {
  SKIP_IF(missing_public_data());
  SKIP_IF(missing_toolkit());
  int quoted = 0;
  for (const auto& row : csv_rows(public_data("published/largest_errors.csv"))) {
    const std::string format = row[3] == "binary32" ? "f32" : "f64";
    const auto ours = atlas::published_error(row[2], format);
    if (!ours || row[0] != fmt::format("CUDA {}", ours->toolkit)) {
      continue;
    }
    ++quoted;
    EXPECT_EQ(ours->ulps, std::stod(row[4])) << row[2];
    if (row[7] != "exhaustive") {
      const auto replayed =
          run_json(fmt::format("explain -t sm_90 --format {} {}{} a={}", format, row[2],
                               row[6].empty() ? "(a)" : "(a,b) b=" + row[6], row[5]));
      EXPECT_NEAR(replayed.record.at("results").back().at("ulp_error"), ours->ulps,
                  ours->ulps / 100)
          << row[2];
    }
  }
  EXPECT_EQ(quoted, 67);
}

TEST(H100Atlas, TheModelGivesItsBits) {
  SKIP_IF(missing_toolkit());
  const auto finished = run_json(
      "atlas --baseline atlas/h100.json -t sm_90 --mode default,fast-math "
      "--only operations,tensor-cores,searches --op div,exp,pow,asinh,erfc,to_e4m3");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_GT(finished.record.at("baseline").at("compared"), 60);
}

TEST(GpuAtlas, AnH100GivesItsBits) {
  SKIP_IF(missing_gpu());
  SKIP_IF(missing_toolkit());
  const auto finished = run_json("atlas --baseline atlas/h100.json --op add,exp,j0,pow");
  SKIP_IF(std::string(finished.record.at("environment").at("capability") == "9.0"
                          ? ""
                          : "the atlas is of compute capability 9.0"));
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.record.at("baseline").at("not_in_baseline"), 0);
}

}  // namespace
}  // namespace ulpscope::test
