#include "support/text.h"
#include "tests/harness.h"
#include "vectors/file_name.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

// 1 + 1, 1 + 2^-24 (a tie) and inf - inf.
const std::string sums =
    "3F800000 3F800000 40000000 00\n"
    "3F800000 33800000 3F800000 01\n"
    "7F800000 FF800000 FFC00000 10\n";

std::string replaced(std::string text, const std::string& old_text, const std::string& new_text) {
  for (auto at = text.find(old_text); at != std::string::npos;
       at = text.find(old_text, at + new_text.size())) {
    text.replace(at, old_text.size(), new_text);
  }
  return text;
}

Finished check_file(const std::string& name, const std::string& contents,
                    const std::string& options = "") {
  const Scratch scratch;
  return run_json("check -t reference " + options + " --vectors", {scratch.write(name, contents)});
}

TEST(VectorFile, All25TestFloatFilesMatchTheReferenceAndTheStrictHost) {
  SKIP_IF(missing_public_data());
  auto files = files_in(public_data("testfloat"), ".txt");
  std::erase(files, public_data("testfloat/COPYING.txt"));
  const auto checked = run_json("check -t reference -t host:strict --vectors", files);
  EXPECT_EQ(checked.status, 0) << checked.err;
  ASSERT_EQ(checked.record.at("results").size(), 50);
  for (const auto& result : checked.record.at("results")) {
    EXPECT_EQ(result.at("cases"), 2000);
    EXPECT_EQ(result.at("file_mismatches"), 0) << result;
    EXPECT_EQ(result.at("file_flag_mismatches"), 0) << result;
  }
}

TEST(VectorFile, CoreMathsHardCasesRunOnTheHost) {
  SKIP_IF(missing_public_data());
  const auto checked =
      run_json("check -t host:strict --vectors", files_in(public_data("core-math"), ".wc"));
  // glibc 2.36's sin loses up to 16 bits at huge arguments next to a multiple of pi.
  const auto findings = undocumented_in(checked.record);
  EXPECT_THAT(findings, testing::IsSubsetOf({"host:strict sin f64: math-library"}));
  EXPECT_EQ(checked.status, findings.empty() ? 0 : 1) << checked.err;
  for (const char* subject : {"exp f64", "log f64", "sin f64"}) {
    const auto& result = result_for(checked.record, "host:strict", subject);
    EXPECT_GT(result.at("cases"), 5000);
    EXPECT_GE(result.at("max_ulp_error"), 0.4999);
    EXPECT_FALSE(result.contains("file_mismatches"));
  }
}

TEST(VectorFile, APlantedWrongResultIsFoundByLineAndBlamedOnTheFile) {
  const auto checked = check_file("f32_add.txt", replaced(sums, "3F800000 01", "3F800001 01"));
  EXPECT_EQ(checked.status, 1);
  const auto& result = result_for(checked.record, "reference", "add f32");
  EXPECT_EQ(result.at("file_mismatches"), 1);
  EXPECT_EQ(result.at("file_errors"), 1);
  EXPECT_EQ(result.at("file_witness").at("line"), 2);
  EXPECT_EQ(result.at("misrounded"), 0);
}

TEST(VectorFile, APlantedWrongFlagIsFoundEvenIfTheFirstLineHasNoFlags) {
  for (const auto& text : {sums, replaced(sums, " 00\n", "\n")}) {
    const auto checked = check_file("f32_add.txt", replaced(text, " 01\n", " 00\n"));
    EXPECT_EQ(checked.status, 1);
    EXPECT_EQ(result_for(checked.record, "reference", "add f32").at("file_flag_mismatches"), 1);
  }
}

TEST(VectorFile, FmaOfZeroInfinityAndAQuietNanMayOrMayNotBeInvalid) {
  const auto status = [](const std::string& addend_result_flags) {
    return check_file("f32_mulAdd.txt", "00000000 7F800000 " + addend_result_flags + "\n").status;
  };
  EXPECT_EQ(status("7FC00000 7FC00000 10"), 0);
  EXPECT_EQ(status("7FC00000 7FC00000 00"), 0);
  EXPECT_EQ(status("7FA00000 7FE00000 00"), 1);
  EXPECT_EQ(status("3F800000 7FC00000 00"), 1);
}

// testfloat_gen's default is -notexact.
TEST(VectorFile, RoundToIntRaisesInexactOnlyIfItsNameSaysExact) {
  EXPECT_EQ(check_file("f32_roundToInt.txt", "3FC00000 40000000 00\n").status, 0);
  EXPECT_EQ(check_file("f32_roundToInt.exact.txt", "3FC00000 40000000 01\n").status, 0);
  EXPECT_EQ(check_file("f32_roundToInt.exact.txt", "3FC00000 40000000 00\n").status, 1);
}

TEST(VectorFile, AZeroOfTheOtherSignIsAMismatch) {
  EXPECT_EQ(check_file("f32_add.txt", "3F800000 BF800000 80000000\n").status, 1);
  EXPECT_EQ(check_file("f32_add.min.txt", "3F800000 BF800000 80000000\n").status, 0);
}

TEST(VectorFile, OptionsOutrankTheName) {
  EXPECT_EQ(check_file("cases.txt", sums, "--op add --format f32").status, 0);
  EXPECT_EQ(check_file("f32_add.txt", sums, "--rounding up").status, 1);
}

TEST(VectorFile, ReadsTheSameAfterBeingSavedByOtherPrograms) {
  const auto digest = [](const std::string& text) {
    const auto checked = check_file("f32_add.txt", text);
    EXPECT_EQ(checked.status, 0) << checked.err;
    return result_for(checked.record, "reference", "add f32").at("inputs_digest");
  };
  const auto original = digest(sums);
  for (const auto& text :
       {replaced(sums, "\n", "\r\n"), replaced(sums, "\n", "\r"), "\xef\xbb\xbf" + sums,
        lower_case(sums), replaced(sums, " ", "\t"), replaced(sums, " ", " 0x"),
        "a;b;result;flags\n" + replaced(sums, " ", ";"), replaced(sums, "\n", " # note\n\n"),
        std::string(trim(sums))}) {
    EXPECT_EQ(digest(text), original) << text;
  }
}

TEST(VectorFile, BadInputIsRefusedWithItsFileAndLine) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"3F800000 3F80000G 40000000 00", "f32_add.txt:4: '3F80000G' is not a hex"},
      {"3F800000 3F800000 400000", "f32_add.txt:4: '400000' has 6 hex digits"},
      {"3F800000 3F800000", "f32_add.txt:4: found 2 fields"},
      {"3F800000 3F800000 40000000 20", "f32_add.txt:4: '20' is not a flags field"},
      {"total: 3", "f32_add.txt:4:"},
      {std::string(5000, '0'), "f32_add.txt:4: the line is longer"}};
  for (const auto& [line, message] : faults) {
    EXPECT_TRUE(is_refused(check_file("f32_add.txt", sums + line), message));
  }
  EXPECT_TRUE(is_refused(check_file("f32_add.txt", "# nothing\n"), "holds no f32 add cases"));
  EXPECT_TRUE(is_refused(check_file("f32_add.txt", std::string("3\0F\0", 4)), "UTF-16"));
  EXPECT_TRUE(is_refused(check_file("f64_add.txt", sums), "f64_add.txt:1:"));
  EXPECT_TRUE(is_refused(check_file("cases.txt", sums), "give --op"));
  EXPECT_TRUE(is_refused(check_file("f32_add.odd.txt", sums), "rounding to odd"));
  EXPECT_TRUE(is_refused(check_file("exp.wc", "0x1p0\n1,5\n"), "exp.wc:2:"));
  EXPECT_TRUE(is_refused(check_file("expf.wc", "0x1.0000001p0\n"), "not a value of f32"));
}

TEST(VectorFile, AFirstLineOfAnotherFormatIsNotMistakenForAHeading) {
  EXPECT_TRUE(is_refused(check_file("f32_add.txt", "BC00 BC00 C000 00\n" + sums), "add.txt:1:"));
}

TEST(VectorFile, NamesAreReadInTestFloatsWordsAndCoreMaths) {
  const auto read = [](const char* name) {
    const auto hints = read_file_name(name);
    return hints.operation->name + " " + std::string(hints.format->name) + " " +
           std::string(hints.rounding ? name_of(*hints.rounding) : "unstated");
  };
  EXPECT_EQ(read("f64_mulAdd.minMag.txt"), "fma f64 zero");
  EXPECT_EQ(read("extF80_rem.max.txt"), "remainder f80 up");
  EXPECT_EQ(read("f32_to_ui64.min.txt"), "rint_to_u64 f32 down");
  EXPECT_EQ(read("f32_to_i32_r_minMag.txt"), "to_i32 f32 unstated");
  EXPECT_EQ(read("f32_roundToInt.max.txt"), "nearbyint f32 up");
  EXPECT_EQ(read("f32_roundToInt.max.exact.txt"), "rint f32 up");
  EXPECT_EQ(read("erf.wc"), "erf f64 unstated");
  EXPECT_EQ(read("erff.wc"), "erf f32 unstated");
}

TEST(VectorsCommand, WritesFilesThatCheckReadsBackWithoutAMismatch) {
  const Scratch scratch;
  for (const auto& [operation, name] :
       std::vector<std::pair<std::string, std::string>>{{"fma", "f32_fma.up.txt"},
                                                        {"div", "f80_div.txt"},
                                                        {"less", "e2m3_less.txt"},
                                                        {"to_tf32", "f64_to_tf32.zero.txt"},
                                                        {"to_i32", "f32_to_i32_r_minMag.txt"},
                                                        {"rint_to_i32", "f32_rint_to_i32.up.txt"},
                                                        {"dot", "f32_dot.txt"}}) {
    ASSERT_EQ(run({"vectors", operation, "-o", scratch.path(name)}).status, 0);
    const auto checked = run_json("check -t reference --vectors", {scratch.path(name)});
    EXPECT_EQ(checked.status, 0) << name << checked.err;
    EXPECT_EQ(checked.record.at("results").at(0).at("file_mismatches"), 0) << name;
  }
}

TEST(VectorFile, ANameThatMayMeanTruncatingOrRoundingIsNotGuessedAt) {
  const std::string truncated = "3FE00000 00000001\n";
  EXPECT_TRUE(is_refused(check_file("f32_to_i32.txt", truncated), "does not say how it rounds"));
  EXPECT_EQ(check_file("f32_to_i32.txt", truncated, "--op to_i32").status, 0);
  EXPECT_EQ(check_file("f32_to_i32.near_even.txt", truncated).status, 1);
}

TEST(VectorFile, SaysHowManyInvalidConversionsItDidNotCompare) {
  const auto checked = check_file("f32_to_i32.zero.txt", "7FC00000 80000000\n3F800000 00000001\n");
  EXPECT_EQ(checked.record.at("results").at(0).at("file_not_compared"), 1);
  EXPECT_THAT(checked.err, HasSubstr("leaving out 1 case"));
}

TEST(VectorsCommand, RefusesANameThatWouldBeReadBackAsSomethingElse) {
  const Scratch scratch;
  EXPECT_TRUE(is_refused(run({"vectors", "mul", "-o", scratch.path("f32_add.txt")}), "as add f32"));
  EXPECT_TRUE(
      is_refused(run({"vectors", "add", "--rounding", "up", "-o", scratch.path("f32_add.min.txt")}),
                 "rounding down"));
}

TEST(VectorsCommand, WritesTestFloatsLineFormat) {
  const auto written = run({"vectors", "div", "--format", "f16"});
  EXPECT_THAT(written.out, testing::StartsWith("0000 0000 7E00 10\n0000 3C00 0000 00\n"));
  EXPECT_THAT(written.out, HasSubstr("\n3C00 0000 7C00 08\n"));
  EXPECT_EQ(split(run({"vectors", "div", "--cases", "10"}).out, "\n").size(), 10);
}

TEST(VectorsCommand, WritesTheSameOnAnyNumberOfThreads) {
  const auto alone = run({"vectors", "mul", "--level", "2", "-j", "1"}).out;
  EXPECT_GT(alone.size(), 1000000);
  EXPECT_TRUE(alone == run({"vectors", "mul", "--level", "2", "-j", "5"}).out);
}

}  // namespace
}  // namespace ulpscope::test
