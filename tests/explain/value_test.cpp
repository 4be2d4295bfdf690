#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "src/commands/explain/explain.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

Json stored(const std::string& words) {
  return run_json("explain " + words).record.at("values").at(0);
}

TEST(ExplainValue, ATenthInBinary32) {
  const auto value = stored("0.1");
  EXPECT_EQ(value["bits"], "0x3dcccccd");
  EXPECT_EQ(value["decimal"], "0.100000001490116119384765625");
  EXPECT_EQ(value["class"], "normal");
  EXPECT_EQ(value["below"], "0x3dcccccc");
  EXPECT_EQ(value["above"], "0x3dccccce");
  EXPECT_EQ(value["ulp_exponent"], -27);
  EXPECT_EQ(value["error"], "1.49e-09");
  EXPECT_NEAR(value["ulp_error"].get<double>(), 0.2, 1e-12);
}

TEST(ExplainValue, EverySpellingOfANumberGivesItsBits) {
  for (const char* text : {"-0.5", "-.5", "-5E-1", "-0x1p-1", "-0X.8P0", "-2^-1", "-0.5f",
                           "0xBF000000", "0b1_01111110_00000000000000000000000"}) {
    EXPECT_EQ(stored(text)["bits"], "0xbf000000") << text;
  }
  EXPECT_EQ(stored("-inf")["bits"], "0xff800000");
  EXPECT_EQ(stored("--format f16 -Inf")["bits"], "0xfc00");
  EXPECT_EQ(stored("pi")["bits"], "0x40490fdb");
}

TEST(ExplainValue, ADecimalIsRoundedOnceAndNotThroughBinary64) {
  // Just above the midpoint of 1 and its neighbour, by less than binary64 can hold.
  EXPECT_EQ(stored("1.00000005960464477539062500000000000001")["bits"], "0x3f800001");
  EXPECT_EQ(stored("1.000000059604644775390625")["bits"], "0x3f800000");
}

TEST(ExplainValue, DigitsAndNeighboursOfBinary64MatchTheCLibrary) {
  for (const double value : {5e-324, 2.2250738585072014e-308, 1.0 / 3, -0x1p70, 1.0, -0.0}) {
    std::array<char, 1200> text{};
    std::snprintf(text.data(), text.size(), "%a", value);
    const auto got = explain::run({.subject = text.data(), .formats = {"f64"}}, current_context())
                         .workings.values.at(0);
    std::snprintf(text.data(), text.size(), "%.1100g", value);
    EXPECT_EQ(got.decimal, text.data());
    const auto bits = [](double one) {
      return fmt::format("{:#018x}", std::bit_cast<std::uint64_t>(one));
    };
    EXPECT_EQ(got.above, bits(std::nextafter(value, INFINITY)));
    EXPECT_EQ(got.below, bits(std::nextafter(value, -INFINITY)));
  }
}

TEST(ExplainValue, AToyFormatHasSubnormalsAndOverflows) {
  EXPECT_EQ(stored("0.3 --format e3m4")["decimal"], "0.296875");
  EXPECT_EQ(stored("0.02 --format e3m4")["class"], "subnormal");
  EXPECT_EQ(stored("15.74 --format e3m4")["decimal"], "15.5");
  EXPECT_EQ(stored("15.75 --format E3M4")["decision"], "overflow");
  EXPECT_EQ(stored("1000 --format e4m3")["class"], "quiet NaN");
  EXPECT_FALSE(stored("inf --format e3m4").contains("above"));
}

TEST(ExplainValue, IntegerFormatsShowTheirRangeAndEdges) {
  const auto facts = run_json("explain INT4").record["formats"][0];
  EXPECT_EQ(facts["lowest"], "0x8");
  EXPECT_EQ(facts["largest"], "0x7");
  const auto& beyond = facts["edges"][1];  // 8
  EXPECT_FALSE(beyond.contains("truncated"));
  EXPECT_EQ(beyond["saturated"], "0x7");
  EXPECT_EQ(beyond["wrapped"], "0x8");
  EXPECT_EQ(beyond["flags"], "invalid");
  EXPECT_THAT(run({"explain", "int16"}).out, HasSubstr("-32768 to 32767"));
  EXPECT_THAT(run({"explain", "u64"}).out, HasSubstr("0 to 18446744073709551615"));
}

TEST(ExplainValue, AnX86ConvertsWhatDoesNotFitToTheLowestInteger) {
  SKIP_IF(missing_x86_feature("fma"));
  const auto edges = run_json("explain 3e9 --format i32 -t host").record["formats"][0]["edges"];
  EXPECT_EQ(edges[0]["results"][0], "0x80000000");
  EXPECT_EQ(edges[1]["results"][0], "0x7fffffff");
}

TEST(ExplainValue, RefusesWhatItCannotRead) {
  for (const auto& [words, message] : std::vector<std::pair<Words, std::string>>{
           {{}, "give a value"},
           {{"0x123"}, "no usual format has 12 bits"},
           {{"0x3f800000", "--format", "f16"}, "more than the 16 bits of f16"},
           {{"1", "--format", "e1m2"}, "no format 'e1m2'"},
           {{"0,1"}, "column 2"},
           {{"10111101110011001100110011001101"}, "could be bits or a decimal"},
           {{"x+1", "x=10111101110011001100110011001101"}, "could be bits or a decimal"},
           {{"1+00111101110011001100110011001101"}, "if these are bits"},
           {{"0011110111001100110011001100110"}, "no usual format has 31 bits"},
           {{"1_000_000"}, "could be bits or a decimal"},
           {{"0 01111 0000000000", "--format", "bf16"}, "those of f16, and not of bf16"},
           {{"3f800000"}, "bits in hex start with 0x"},
           {{"flt_max"}, "the constant is written FLT_MAX"},
           {{"1", "--format", "float128"}, "no format 'float128'"},
           {{"0.1", "-t", "host"}, "nothing to run"},
           {{"a", "+", "b"}, "put an expression in quotes"},
           {{"a+b", "a=1"}, "column 3: b has no value"},
           {{"a+1", "a=1", "c=2"}, "no variable c"},
           {{"a+1", "a=1", "a=2"}, "given twice"},
           {{"a+1", "a=1,5"}, "write 1.5 with a point"},
           {{"a+1", "a="}, "no value"},
           {{"a+1", "a=0x3c00"}, "do not tell its format"},
           {{"to_f64(a)+a", "a=1"}, "column 10: the operands are f64 and f32"},
           {{"a+1", "a=1", "--format", "i32"}, "add does not take i32"},
           {{"dot", "a=[1,2]", "b=[1]"}, "equally many"},
           {{"mma", "a=1", "b=1", "--format", "f32"}, "no tensor core has"},
           {{"a+1", "a=1", "--format", "e3m4", "-t", "host"}, "it has no add for e3m4"}}) {
    auto arguments = words;
    arguments.insert(arguments.begin(), "explain");
    EXPECT_TRUE(is_refused(run(arguments), message));
  }
}

}  // namespace
}  // namespace ulpscope::test
