#include <fmt/core.h>

#include <bit>
#include <cfloat>
#include <climits>
#include <cmath>

#include "src/commands/explain/explain.h"
#include "src/program/expression/typed_value.h"
#include "src/targets/names.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

explain::Record typed_in(const std::string& subject, const Words& assignments = {}) {
  return explain::run({subject, assignments}, current_context());
}

std::string bits_of_double(double value) {
  return to_hex(f64, std::bit_cast<std::uint64_t>(value));
}

TEST(ExplainSpelling, ConstantsAreThoseOfTheCLibrary) {
#define NAMED(constant) {#constant, constant}
  for (const auto& [name, value] :
       std::vector<std::pair<const char*, double>>{NAMED(FLT_MAX),        NAMED(FLT_MIN),
                                                   NAMED(FLT_EPSILON),    NAMED(FLT_TRUE_MIN),
                                                   NAMED(FLT_DIG),        NAMED(FLT_DECIMAL_DIG),
                                                   NAMED(FLT_MANT_DIG),   NAMED(FLT_MIN_EXP),
                                                   NAMED(FLT_MAX_EXP),    NAMED(FLT_MIN_10_EXP),
                                                   NAMED(FLT_MAX_10_EXP), NAMED(FLT_RADIX),
                                                   NAMED(DBL_MAX),        NAMED(DBL_MIN),
                                                   NAMED(DBL_EPSILON),    NAMED(DBL_TRUE_MIN),
                                                   NAMED(DBL_DIG),        NAMED(DBL_DECIMAL_DIG),
                                                   NAMED(DBL_MIN_10_EXP), NAMED(DBL_MAX_10_EXP),
                                                   NAMED(LDBL_EPSILON),   NAMED(LDBL_DIG),
                                                   NAMED(INT_MAX),        NAMED(INT_MIN),
                                                   NAMED(UINT_MAX),       NAMED(INFINITY),
                                                   NAMED(HUGE_VAL),       NAMED(M_PI),
                                                   NAMED(M_PI_2),         NAMED(M_PI_4),
                                                   NAMED(M_1_PI),         NAMED(M_2_PI),
                                                   NAMED(M_2_SQRTPI),     NAMED(M_E),
                                                   NAMED(M_LN2),          NAMED(M_LN10),
                                                   NAMED(M_LOG2E),        NAMED(M_LOG10E),
                                                   NAMED(M_SQRT2),        NAMED(M_SQRT1_2),
                                                   NAMED(-DBL_MAX),       NAMED(-FLT_MIN_EXP)}) {
    EXPECT_EQ(to_double(read_value(name).value().number), value) << name;
  }
#undef NAMED
}

TEST(ExplainSpelling, PowersHaveTheValuesThatPythonGivesThem) {
  for (const auto& [text, value] :
       std::vector<std::pair<const char*, double>>{{"-2^2 + 0", -4},
                                                   {"(-2)^2", 4},
                                                   {"-3**2", -9},
                                                   {"2^-24*3", 0x3p-24},
                                                   {"2^3^2", 512},
                                                   {"2**53 + 1", 0x1p53},
                                                   {"10^-3*1", 1e-3},
                                                   {"1/2^3", 0.125},
                                                   {"2^-1^2", 0.5},
                                                   {"ln(e)", 1},
                                                   {"max(abs(-3), min(2, 5))", 3}}) {
    EXPECT_EQ(typed_in(text).binary64.value().as_written, bits_of_double(value)) << text;
  }
  EXPECT_EQ(typed_in("10^-3").workings.exact, typed_in("0.001").workings.exact);
}

TEST(ExplainSpelling, AnAssignedEIsAVariable) {
  EXPECT_EQ(typed_in("e*2", {"e=3"}).binary64.value().as_written, bits_of_double(6));
  EXPECT_EQ(typed_in("e*2").binary64.value().as_written, bits_of_double(2 * M_E));
  EXPECT_EQ(typed_in("x*2", {"x=e"}).binary64.value().as_written, bits_of_double(2 * M_E));
  EXPECT_EQ(typed_in("e").workings.values.at(1).delivery.bits, bits_of_double(M_E));
}

TEST(ExplainSpelling, WhatIsTypedChoosesTheFormats) {
  for (const auto& [text, assignments, formats] :
       std::vector<std::tuple<std::string, Words, std::string>>{
           {"0.1 + 0.2", {}, "f32 f64"},
           {"x*x", {"x=0.1"}, "f32 f64"},
           {"0.1f == 0.1", {}, "f32 f64"},
           {"1.0 + FLT_EPSILON/2", {}, "f32 f64"},
           {"1 + FLT_EPSILON/2", {}, "f32"},
           {"0.1f + 0.2f == 0.3f", {}, "f32"},
           {"sqrtf(0.1)", {}, "f32"},
           {"to_f64(x)*3", {"x=0.1"}, "f32"},
           {"x + 0.1", {"x=0x3f800000"}, "f32"},
           {"x + 1", {"x=0_01111_0000000000"}, "f16"},
           {"DBL_MAX", {}, "f64"},
           {"FLT_MAX*DBL_EPSILON", {}, "f64"},
           {"1 + x", {"x=-DBL_EPSILON"}, "f64"}}) {
    const auto record = typed_in(text, assignments);
    EXPECT_EQ(record.workings.format + (record.binary64 ? " f64" : ""), formats) << text;
  }
}

TEST(ExplainSpelling, BitsMayBeWrittenAsTextbooksWriteThem) {
  for (const auto& [words, format, bits] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"0 01111011 10011001100110011001101", "f32", "0x3dcccccd"},
           {"1 01111011 10011001100110011001101", "f32", "0xbdcccccd"},
           {"00111101110011001100110011001101", "f32", "0x3dcccccd"},
           {"0011 1100 0000 0000", "f16", "0x3c00"},
           {"0 01111111 0000000", "bf16", "0x3f80"},
           {"0 011 0100", "e3m4", "0x34"},
           {"0b1.1", "f32", "0x3fc00000"},
           {"1000000000000000", "f32", "0x58635fa9"}}) {
    const auto value = run_json("explain " + words).record.at("values").at(0);
    EXPECT_EQ(value["format"], format) << words;
    EXPECT_EQ(value["bits"], bits) << words;
  }
  EXPECT_THAT(run({"explain", "1000000000000000"}).out, testing::HasSubstr("read as a decimal"));
  EXPECT_FALSE(read_value("0000000000000001").value().pattern);  // In a file it is a padded 1.
}

TEST(ExplainSpelling, EveryCommandTakesAFormatByItsUsualNameAndRecordsOurs) {
  for (const auto& [ours, names] : std::vector<std::pair<const Format*, Words>>{
           {&f64, {"double", "Float64", "BINARY64", "fp64", "np.float64", "real*8"}},
           {&f32, {"float", "single", "float32", "binary32", "FP32", "single precision"}},
           {&f16, {"half", "float16", "binary16", "fp16"}},
           {&bf16, {"bfloat16", "BF16", "torch.bfloat16"}},
           {&e4m3, {"float8_e4m3fn", "E4M3"}},
           {&i32, {"int", "int32", "int32_t"}},
           {&u8, {"uint8"}}}) {
    for (const auto& name : names) {
      EXPECT_EQ(format_named(name).name, ours->name) << name;
      EXPECT_EQ(any_format_named(name).name, ours->name) << name;
    }
  }
  for (const char* command :
       {"explain 0.1", "check -t reference --op neg", "sweep sqrt -t host --range 1:1.0001",
        "audit --expr x+1 --at x=1 -t gcc"}) {
    const auto finished = run_json(command, {"--format", "Single"});
    const auto& request = finished.record.at("request");
    EXPECT_EQ(request.contains("formats") ? request["formats"][0] : request.at("format"), "f32")
        << command << finished.err;
  }
}

}  // namespace
}  // namespace ulpscope::test
