#include <algorithm>

#include "device/cuda/cuda_mma.h"
#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

// 1 x 3 x 2^-24 + 1 is cut to 1 + 2^-23, where rounding would give 1 + 2^-22.
const std::string right_line = "3f800000 34400000 3f800000 3f800001\n";
const std::string wrong_line = "3f800000 34400000 3f800000 3f800002\n";

std::uint64_t matching_cases(const Finished& checked) {
  EXPECT_EQ(checked.status, 0) << checked.err;
  std::uint64_t cases = 0;
  for (const auto& result : checked.record.at("results")) {
    EXPECT_EQ(result.at("file_mismatches"), 0) << result.at("file");
    EXPECT_EQ(result.at("origin"), "modelled");
    cases += result.at("cases").get<std::uint64_t>();
  }
  return cases;
}

TEST(CheckMma, ModelsMatchEveryPublishedRecording) {
  SKIP_IF(missing_public_data());
  EXPECT_EQ(
      matching_cases(run_json("check --vectors", files_in(public_data("tensor-cores"), ".txt"))),
      24300);
  EXPECT_EQ(matching_cases(
                run_json("check -t sm_90 --vectors", files_in(public_data("h100"), "fp32.txt"))),
            3750);
}

TEST(CheckMma, OnlyHoppersModelMatchesOurH100Recordings) {
  const auto files = files_in("vectors/recordings/mma", ".txt");
  EXPECT_GT(matching_cases(run_json("check --vectors", files)), 500);
  EXPECT_EQ(run_json("check -t sm_89 --vectors", files).status, 1);
}

TEST(CheckMma, FindsAPlantedWrongLine) {
  const Scratch scratch;
  const auto checked = run_json("check --op mma --format f16 -t sm_80 --vectors",
                                {scratch.write("mine.txt", right_line + wrong_line + right_line)});
  EXPECT_EQ(checked.status, 1);
  const auto& result = result_for(checked.record, "sm_80", "mma f16");
  EXPECT_EQ(result.at("file_mismatches"), 1);
  EXPECT_EQ(result.at("file_witness").at("line"), 2);
  EXPECT_EQ(result.at("misrounded"), 3);
  EXPECT_EQ(result.at("max_ulp_error"), 0.5);
  EXPECT_EQ(kinds_in(result), Names{"truncated-accumulation"});
}

TEST(CheckMma, ReadsAFileAsASpreadsheetSavesIt) {
  const Scratch scratch;
  const auto path =
      scratch.write("A100_FP16_FP32.CSV",
                    "\xef\xbb\xbf"
                    "a0;b0;c;d\r\n\r\n0x3F800000;\"34400000\", 3F800000\t3F800001\r\n;;;\r\n");
  EXPECT_EQ(matching_cases(run_json("check --vectors", {path})), 1);
}

TEST(CheckMma, RefusesBadFilesWithTheirPlace) {
  const Scratch scratch;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {right_line + "3f800000 3f800000 3f800000\n", ":2: has 3 values, but line 1 has 4"},
           {"3f800001 3f800000 3f800000 3f800000\n", ":1: '3f800001' is not a value of f16"},
           {"3c00 3c00 3c00 3c00\n", ":1: '3c00' is not 8 hex digits"},
           {"3f800000\n", ":1: has 1 values"},
           {"a title\n", "holds no f16 mma cases"}}) {
    EXPECT_TRUE(is_refused(run_json("check --vectors", {scratch.write("a100_fp16_fp32.txt", text)}),
                           message));
  }
}

TEST(CheckMma, SaysWhatATargetLacks) {
  for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
           {"--op mma --format tf32 -t sm_75", "has no mma for tf32, which begins with 8.0"},
           {"--op mma --format f16,e4m3 -t sm_80", "has no mma for e4m3, which begins with 8.9"},
           {"--op mma --instruction wgmma -t sm_100", "has no wgmma, which is on 9.0"},
           {"--op mma --format bf16 --accumulator f16 -t sm_90", "no modelled tensor core has"},
           {"--op mma --instruction hmma", "no instruction 'hmma'"},
           {"--op mma -t host", "mma needs tensor cores"},
           {"--op mma -t sm_61", "compute capability 6.1 has no mma"},
           {"--op add -t sm_80:tf32", "only for check --op matmul"},
           {"--op add --accumulator f16", "only with --op mma"},
           {"--op matmul -t sm_70:tf32", "begins with 8.0"}}) {
    EXPECT_TRUE(is_refused(run_json("check " + words), message)) << words;
  }
}

TEST(CheckMma, LabelsAModelAndItsEvidence) {
  const auto checked = run(split("check --op mma --format tf32 -t sm_120 --cases 100 --detail"));
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.out, HasSubstr("sm_120 (modelled RTX 5090)"));
  EXPECT_THAT(checked.out, HasSubstr("checked against no recording"));
  EXPECT_THAT(checked.out, HasSubstr("aligned_bits: 25"));
}

TEST(CheckMma, ABaselineNoticesAnotherGeneration) {
  const Scratch scratch;
  const auto before = scratch.path("before.json");
  ASSERT_EQ(run(split("check --op mma --format f16 --cases 500 -t sm_80 --json " + before)).status,
            0);
  EXPECT_EQ(run_json("check -t sm_86 --baseline " + before).status, 0);
  const auto moved = run_json("check -t sm_90 --baseline " + before);
  EXPECT_EQ(moved.status, 1) << moved.err;
  EXPECT_EQ(moved.record.at("baseline").at("compared"), 2);
}

TEST(CudaMma, EveryKernelCompilesForItsGeneration) {
  SKIP_IF(missing_nvrtc());
  for (const int capability : {75, 80, 89, 90, 100, 120}) {
    for (const MmaForm& form : cuda_mma_forms(capability)) {
      EXPECT_FALSE(compile_mma(form, capability, capability).empty());
    }
  }
}

}  // namespace
}  // namespace ulpscope::test
