#include <gtest/gtest.h>

#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

TEST(Formats, HaveTheirPublishedRanges) {
  struct Range {
    const Format& format;
    const char* smallest;
    const char* largest;
  };
  for (const auto& [format, smallest, largest] :
       {Range{f16, "0x1p-24", "65504"},
        {bf16, "0x1p-133", "0x1.fep127"},
        {tf32, "0x1p-136", "0x1.ffcp127"},
        {f32, "0x1p-149", "0x1.fffffep127"},
        {f64, "0x1p-1074", "0x1.fffffffffffffp1023"},
        {f80, "0x1p-16445", "0x1.fffffffffffffffep16383"},
        {f128, "0x1p-16494", "0x1.ffffffffffffffffffffffffffffp16383"},
        {e4m3, "0x1p-9", "448"},
        {e5m2, "0x1p-16", "57344"},
        {e2m3, "0.125", "7.5"},
        {e3m2, "0.0625", "28"},
        {e2m1, "0.5", "6"}}) {
    SCOPED_TRACE(format.name);
    EXPECT_EQ(compare(decode(format, from_steps(format, false, 1)), *parse_number(smallest)), 0);
    EXPECT_EQ(compare(extreme_value(format), *parse_number(largest)), 0);
  }
}

TEST(Formats, EveryEncodingUpTo16BitsSurvivesDecodingAndItsDecimalSpelling) {
  for (const Format* format : all_formats()) {
    for (Bits bits = 0; format->width <= 16 && bits < bit(format->width); ++bits) {
      const Real value = decode(*format, bits);
      ASSERT_EQ(encode(*format, value), bits) << format->name;
      const auto text = to_decimal(*format, bits);
      if (!value.is_nan() && text.find('^') == std::string::npos) {
        ASSERT_EQ(bits_of(*format, text), bits) << format->name << " " << text;
      }
    }
  }
}

TEST(Hex, HasTheFormatsWidth) {
  EXPECT_EQ(to_hex(f32, 0xabc), "0x00000abc");
  EXPECT_EQ(to_hex(e2m3, 1), "0x01");
  EXPECT_EQ(to_hex(f80, bits_of(f80, "1")), "0x3fff8000000000000000");
}

TEST(Hex, RefusesAnythingButOneTo32Digits) {
  EXPECT_EQ(from_hex("0XaB"), Bits{0xab});
  for (const auto* text : {"", "0x", "-1", "1g", "1 ", "100000000000000000000000000000000"}) {
    EXPECT_FALSE(from_hex(text)) << text;
  }
}

TEST(Decimal, IsShortAndNamesPowersOfTwo) {
  EXPECT_EQ(to_decimal(f32, 0x3dcccccd), "0.1");
  EXPECT_EQ(to_decimal(f32, 0x80000001), "-2^-149");
  EXPECT_EQ(to_decimal(f32, 0x7f800001), "sNaN");
  EXPECT_EQ(to_decimal(i32, 0x80000000), "-2147483648");
}

TEST(Decimal, IsRoundedOnceWhenRead) {
  // By way of binary64 this would become a tie, and round down.
  EXPECT_EQ(bits_of(f32, "1.00000005960464477539062500000000000000000000000001"), 0x3f800001);
}

TEST(Decimal, RefusesTextThatIsOnlyPartlyANumber) {
  for (const auto* text : {"", "1,5", "1.5x", "0x", "--1"}) {
    EXPECT_FALSE(parse_number(text)) << text;
  }
}

}  // namespace
}  // namespace ulpscope::test
