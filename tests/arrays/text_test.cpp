#include <cmath>

#include "src/arrays/text/number.h"
#include "support/error.h"
#include "tests/arrays/samples.h"
#include "tests/harness.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

ArrayFile read_as(const std::string& name, const std::string& text,
                  const ReadOptions& options = {}) {
  return read_array_file(Scratch().write(name, text), options);
}

std::vector<double> values_in(const std::string& name, const std::string& text,
                              const ReadOptions& options = {}) {
  return doubles_in(as_one_array(read_as(name, text, options)).value());
}

std::string refusal(const std::string& name, const std::string& text) {
  try {
    values_in(name, text);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(TextNumbers, AreRoundedAsTheCLibraryRoundsThem) {
  Random random(1);
  for (int turn = 0; turn < 50'000; ++turn) {
    const double value = std::ldexp(static_cast<double>(random.next()),
                                    random.between(-120, turn % 8 == 0 ? 900 : 0));
    std::array<char, 512> text{};
    const int digits = random.between(1, 22);
    const int style = turn % 4;
    std::snprintf(text.data(), text.size(), std::array{"%.*e", "%+.*G", "%.*f", "%.*a"}[style],
                  digits - 1, random.coin() ? value : -value);
    Number number;
    const std::string line = text.data() + std::string(turn % 3 == 0 ? "" : " and more");
    ASSERT_TRUE(scan_number(line, '.', number)) << line;
    ASSERT_EQ(number.text, text.data());
    ASSERT_EQ(number.value, std::strtod(text.data(), nullptr)) << line;
    ASSERT_TRUE(style != 0 || number.digits == digits) << line;
  }
}

TEST(TextNumbers, AreRoundedOnlyOnceToANarrowerFormat) {
  // By way of binary64, each of these would land on a tie and round the other way.
  const auto bits = [](const char* text, const Format& format) {
    return static_cast<std::uint32_t>(
        load(read_as("a.txt", text, {.format = &format}).arrays.at(0), format)[0]);
  };
  EXPECT_EQ(bits("7.038531e-26", f32), std::bit_cast<std::uint32_t>(7.038531e-26F));
  EXPECT_EQ(bits("1.00048828125000000001", f16), 0x3c01);
  EXPECT_EQ(bits("1.00048828125", f16), 0x3c00);
}

TEST(TextNumbers, SpecialValuesAreReadInEverySpelling) {
  for (const char* text :
       {"nan", "-NaN", "-nan(ind)", "nan(0x7)", "NaNQ", "1.#QNAN0", "-1.#IND00e+000", "NA"}) {
    EXPECT_THAT(values_in("a.csv", fmt::format("1.5,{},2", text)), ElementsAre(1.5, IsNan(), 2))
        << text;
  }
  for (const char* text : {"inf", "+Infinity", "INF", "1.#INF", "1.#INF00"}) {
    EXPECT_THAT(values_in("a.txt", fmt::format("x = {}, y = 2", text)), ElementsAre(HUGE_VAL, 2))
        << text;
  }
}

TEST(TextFiles, WhatGfortranAndNumpyPrintIsRead) {
  const auto printed =
      doubles_in(read_array_file("tests/arrays/files/gfortran_formats.txt").arrays.at(0));
  auto expected = doubles_in(read_array_file("tests/arrays/files/numpy_version3.npy").arrays.at(0));
  const auto saved = read_array_file("tests/arrays/files/numpy_savetxt.txt");
  EXPECT_EQ(saved.arrays.at(3).name, "d");
  EXPECT_EQ(doubles_in(as_one_array(saved).value()), expected);
  expected.insert(expected.end(), {1e-120, -2e200, 1e-120, 2e200});
  EXPECT_EQ(printed, expected);
  EXPECT_THAT(values_in("a.txt", "1.50-100.25  7-0.5D+01"), ElementsAre(1.5, -100.25, 7, -5));
}

TEST(TextFiles, ResavingsOfATableGiveTheSameColumns) {
  for (const char* text :
       {"t,u\n1,0.5\n2,-1e-3\n", "\xef\xbb\xbft,u\r\n1,0.5\r\n2,-1e-3", "t,u\r1,0.5\r2,-1e-3\r",
        "t;u\n1;0,5\n2;-1E-03\n", "sep=;\nt;u\n1;0.5\n2;-.001\n", "t\tu\n1\t0,5\n2\t-0,001\n",
        "t|u\n1|.5\n2|-1.0D-03\n", "\"t\",\"u\"\n\"1\",\"0,5\"\n\"2\",\"-0,001\"\n",
        " t , u \n 1 , +0.5 \n\n,\n 2 , -0.001 \n\n", "Run 3 of 2024,\n,\nt,u\n1,0.5\n2,-1e-3\n",
        "t,u,\n1,0.5,\n2,-1e-3,\n", ",t,u\n,1,0.5\n,2,-1e-3\n",
        "# made today\nt,u\n1,0.5\n# more\n2,-1e-3\n",
        "  t    u\n---  ---\n  1  0.5\n  2 -1e-3\n"}) {
    const auto file = read_as("a.csv", text);
    ASSERT_EQ(file.arrays.size(), 2) << text;
    EXPECT_EQ(file.arrays[0].name + file.arrays[1].name, "tu") << text;
    EXPECT_THAT(doubles_in(as_one_array(file).value()), ElementsAre(1, 0.5, 2, -1e-3)) << text;
  }
}

TEST(TextFiles, AnAmbiguousCommaIsNamedAndCanBeSettled) {
  EXPECT_THAT(refusal("a.csv", "1,05\n2,5\n"), HasSubstr("a.csv:1: '1,05' is ambiguous"));
  EXPECT_THAT(values_in("a.csv", "1,05\n2,5\n", {.decimal_mark = ','}), ElementsAre(1.05, 2.5));
  EXPECT_THAT(values_in("a.csv", "1,05\n2,5\n", {.decimal_mark = '.'}), ElementsAre(1, 5, 2, 5));
  EXPECT_THAT(values_in("a.csv", "1,2\n3,4\n"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(refusal("a.csv", "t;u\n1;0.5\n2;0,25\n"), HasSubstr("decimal mark"));
  EXPECT_THAT(refusal("a.txt", "1,234.5\n"), HasSubstr("'1,234.5' is ambiguous"));
  EXPECT_THAT(refusal("a.tsv", "a\tb\n1,234\t5\n"), HasSubstr("'1,234' is ambiguous"));
}

TEST(TextFiles, WhatIsUnreadableIsNamedWithItsPlace) {
  EXPECT_THAT(refusal("a.csv", "a,b\n1.5,2\n3,4x\n"), HasSubstr("a.csv:3:2: the field '4x'"));
  EXPECT_THAT(refusal("a.csv", "a,b\n1.5,oops\n3,4\n5,6\n"), HasSubstr("a.csv:2:2:"));
  EXPECT_THAT(refusal("a.csv", "a,b\n1.5,2\n#NUM!,4\n"), HasSubstr("a.csv:3:1:"));
  EXPECT_THAT(refusal("a.csv", "a,b\n1.5,2\n3.5"), HasSubstr("a.csv:3: has 1 of"));
  EXPECT_THAT(refusal("a.csv", "a,b\n1.5,1e999\n"), HasSubstr("f64 has no such value"));
  EXPECT_THAT(refusal("a.txt", "1.5\n*****\n"), HasSubstr("a.txt:2:1:"));
  EXPECT_THAT(refusal("a.log", "step 1\nenergy = ******\n"), HasSubstr("a.log:2:10:"));
  EXPECT_THAT(refusal("a.csv", std::string("\xff\xfe"
                                           "1\0",
                                           4)),
              HasSubstr("UTF-16"));
}

TEST(TextFiles, ALogGivesItsNumbersAndNotItsWords) {
  EXPECT_THAT(
      values_in("a.log",
                "*** run v1.2.3 on sm_90, info 0x7ffe ***\nE.....-1.5, took 2.5ms (3,4).\ntime 9\n",
                {.ignore = {"^time \\d"}}),
      ElementsAre(-1.5, 2.5, 3, 4));
}

TEST(TextFiles, ValuesAndPlacesAreRightAcrossChunks) {
  constexpr std::uint64_t rows = 60'000;
  for (const auto& [name, head, line] : {std::array{"a.csv", "i,x\n", "{0},{0}.5\r\n"},
                                         {"a.txt", "\n", "{0} {0}.5\n"},
                                         {"a.log", "go\n", "i={0} x={0}.5\n"}}) {
    std::string text = head;
    for (std::uint64_t row = 0; row < rows; ++row) {
      text += fmt::format(fmt::runtime(line), row);
    }
    const Array array = as_one_array(read_as(name, text)).value();
    const auto values = doubles_in(array);
    ASSERT_EQ(values.size(), 2 * rows) << name;
    for (std::size_t index = 0; index < values.size(); ++index) {
      ASSERT_EQ(values[index], 0.5 * static_cast<double>(index)) << name;
    }
    EXPECT_EQ(array.place_of(2 * 55'555 + 1).line, 55'557) << name;
  }
}

}  // namespace
}  // namespace ulpscope::test
