#include <gmock/gmock.h>
#include <mpfr.h>
#include <ulpscope/ulpscope.h>

#include <cerrno>
#include <cfenv>
#include <cfloat>
#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <thread>

namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using ulpscope::Bits;
using ulpscope::class_change;
using ulpscope::correctly_rounded;
using ulpscope::Format;
using ulpscope::Reference;
using ulpscope::Rounding;
using ulpscope::Value;

Value f32(Bits bits) { return Value::from_bits(Format::f32, bits); }
Value f64(Bits bits) { return Value::from_bits(Format::f64, bits); }

auto is_refused(const char* words) {
  return ThrowsMessage<std::invalid_argument>(HasSubstr(words));
}

/// Whether an infinite error is seen as one cannot be asked of this file's own arithmetic.
bool is_infinite(double error) { return Value(error).is_infinite(); }

TEST(LibraryFormat, AgreesWithTheCompilersLimits) {
  EXPECT_EQ(Format::f32.largest(), FLT_MAX);
  EXPECT_EQ(Format::f64.smallest_normal(), DBL_MIN);
  EXPECT_EQ(Format::f32.smallest_subnormal(), FLT_TRUE_MIN);
  EXPECT_EQ(Format::f64.precision(), DBL_MANT_DIG);
  EXPECT_EQ(Format::f32.min_exponent(), FLT_MIN_EXP - 1);
  EXPECT_EQ(Format::f32.max_exponent(), FLT_MAX_EXP - 1);
  EXPECT_EQ(Value(1.0L).format().largest(), LDBL_MAX);
  EXPECT_EQ(Value(1.0L).next_up(), 1 + LDBL_EPSILON);
  EXPECT_EQ(Value(Value(0.1).to_long_double()), static_cast<long double>(0.1));
}

TEST(LibraryFormat, HasTheLimitsOfTheOcpSpecifications) {
  EXPECT_EQ(Format::e4m3.largest().to_double(), 448);
  EXPECT_EQ(Format::e5m2.largest().to_float(), 57344);
  EXPECT_EQ(Format::e2m1.largest().to_double(), 6);
  EXPECT_TRUE(Format::e4m3.has_nan() && !Format::e4m3.has_infinity());
  EXPECT_FALSE(Format::e2m3.has_nan());
}

TEST(LibraryFormat, EveryFormatHasAConstantAndAName) {
  EXPECT_THAT(Format::all(), testing::UnorderedElementsAre(
                                 Format::f16, Format::bf16, Format::tf32, Format::f32, Format::f64,
                                 Format::f80, Format::f128, Format::e4m3, Format::e5m2,
                                 Format::e2m3, Format::e3m2, Format::e2m1));
  EXPECT_EQ(Format::named(std::string("bf16")).width(), 16);
  EXPECT_THAT([] { Format::named("i32"); }, is_refused("the formats are f32 f64"));
}

TEST(LibraryValue, TakesNoTypeThatWouldBeConvertedUnseen) {
  static_assert(std::is_convertible_v<float, Value> && !std::is_constructible_v<Value, int> &&
                !std::is_constructible_v<Value, std::uint16_t>);
  EXPECT_NE(Value(1.0F), Value(1.0));
}

TEST(LibraryValue, RefusesBitsThatAreNoEncoding) {
  EXPECT_THAT([] { Value::from_bits(Format::f16, 0x10000); }, is_refused("0x10000 is no encoding"));
  EXPECT_THAT([] { Value::from_bits(Format::tf32, 0x3f800001); }, is_refused("of tf32"));
  EXPECT_THAT([] { Value::from_bits(Format::f80, Bits{0x3fff} << 64); }, is_refused("of f80"));
}

TEST(LibraryValue, IsParsedWithOneRounding) {
  // Just above a midpoint of binary32, and exactly that midpoint once it is a double.
  EXPECT_EQ(Value::parse(Format::f32, "1.00000005960464477539062500000000001"), f32(0x3f800001));
  EXPECT_EQ(Value::parse(Format::f32, "0.1", Rounding::down), f32(0x3dcccccc));
  EXPECT_EQ(Value::parse(Format::f32, "0.1").to_string(), "f32 0x3dcccccd (0.1)");
  EXPECT_THAT([] { Value::parse(Format::f32, "1,5"); }, is_refused("not a number"));
}

TEST(LibraryValue, IsConvertedInEachRoundingMode) {
  const Value tie = -2049.0F;
  const auto as_f16 = [&](Rounding rounding) { return tie.to(Format::f16, rounding).to_float(); };
  EXPECT_EQ(as_f16(Rounding::nearest), -2048);
  EXPECT_EQ(as_f16(Rounding::away), -2050);
  EXPECT_EQ(as_f16(Rounding::zero), -2048);
  EXPECT_EQ(as_f16(Rounding::up), -2048);
  EXPECT_EQ(as_f16(Rounding::down), -2050);
  EXPECT_TRUE(Value(1e6).to(Format::e4m3).is_nan());
  EXPECT_EQ(Value(1e6).to(Format::e2m1), Format::e2m1.largest());
  EXPECT_THROW(f32(0x7fc00000).to(Format::e2m1), std::domain_error);
}

TEST(LibraryValue, StepsThroughEveryNumberOfASmallFormatInOrder) {
  for (const auto& [format, steps] :
       {std::pair{Format::f16, 2U * 0x7bff}, {Format::e4m3, 2U * 0x7e}, {Format::e2m1, 2U * 7}}) {
    const Value lowest = correctly_rounded("neg", {format.largest()});
    Value value = lowest;
    for (unsigned step = 1; step <= steps; ++step) {
      const Value next = value.next_up();
      ASSERT_LT(value.to_double(), next.to_double());
      ASSERT_EQ(ulp_distance(lowest, next), step);
      ASSERT_EQ(ulp_distance(next.next_down(), value), 0U);
      value = next;
    }
    EXPECT_EQ(value, format.largest());
  }
  EXPECT_EQ(Format::f32.largest().next_up().next_up(), f32(0x7f800000));
  EXPECT_EQ(f32(0xff800000).next_up(), -FLT_MAX);
  EXPECT_EQ(Format::e2m1.largest().next_up(), Format::e2m1.largest());
  EXPECT_TRUE(f32(0).next_down().is_subnormal() && f32(0).next_down().is_negative());
}

TEST(LibraryDistance, KeepsSpecialValuesApartFromCounts) {
  EXPECT_EQ(ulp_distance(f32(0), f32(0x80000000)), 0U);
  EXPECT_EQ(ulp_distance(f32(1), f32(0x80000001)), 2U);
  EXPECT_EQ(ulp_distance(f32(0x7fc00000), f32(0xffc00001)), 0U);
  EXPECT_EQ(ulp_distance(f32(0x7f800000), f32(0x7f800000)), 0U);
  EXPECT_EQ(ulp_distance(f32(0x7f800000), f32(0x7f7fffff)), class_change);
  EXPECT_EQ(ulp_distance(f32(0x7f800000), f32(0xff800000)), class_change);
  EXPECT_EQ(ulp_distance(f32(0x7fc00000), f32(0x7f800000)), class_change);
  EXPECT_EQ(ulp_distance(Format::f128.largest(), Format::f128.smallest_normal()), class_change - 1);
  EXPECT_THAT([] { ulpscope::ulp_distance(1.0F, 1.0); }, is_refused("differ in format"));
}

TEST(LibraryReference, AgreesWithTheHardwaresDivisionInEveryMode) {
  std::fenv_t before;
  std::fegetenv(&before);
  std::fesetenv(FE_DFL_ENV);
  std::mt19937 random(1);
  for (const auto& [mode, rounding] : {std::pair{FE_TONEAREST, Rounding::nearest},
                                       {FE_TOWARDZERO, Rounding::zero},
                                       {FE_UPWARD, Rounding::up},
                                       {FE_DOWNWARD, Rounding::down}}) {
    std::fesetround(mode);
    for (int trial = 0; trial < 5000; ++trial) {
      const volatile float a = f32(random() % 0x7f800000).to_float();
      const volatile float b = f32(0x80000001 + random() % 0x7f7fffff).to_float();
      const volatile float quotient = a / b;
      const Reference reference("div", {a, b}, rounding);
      EXPECT_EQ(reference.rounded(), quotient) << reference;
      EXPECT_LE(ulp_error(quotient, reference), rounding == Rounding::nearest ? 0.5 : 1);
    }
  }
  std::fesetenv(&before);
}

TEST(LibraryReference, KnowsFunctionsAndNarrowFormats) {
  EXPECT_EQ(correctly_rounded("exp", {1.0}), M_E);
  EXPECT_EQ(correctly_rounded("atan2", {0.0, -1.0}), M_PI);
  EXPECT_EQ(correctly_rounded("sqrt", {Value(2.0).to(Format::bf16)}).bits(), Bits{0x3fb5});
  EXPECT_EQ(correctly_rounded("sub", {1.0F, 1.0F}, Rounding::down), f32(0x80000000));
  EXPECT_EQ(Reference("div", {1.0, 3.0}, Rounding::zero).to_string(),
            "div(1, 3) rounded toward zero");
  EXPECT_THAT(ulpscope::operation_names(), testing::IsSupersetOf({"fma", "rint", "erfinv"}));
}

TEST(LibraryReference, RefusesWhatItCannotAnswer) {
  EXPECT_THAT([] { Reference("expf", {1.0F}); }, is_refused("no operation 'expf'"));
  EXPECT_THAT([] { Reference("less", {1.0F, 2.0F}); }, is_refused("no operation 'less'"));
  EXPECT_THAT([] { Reference("pow", {}); }, is_refused("pow takes 2 operands, not 0"));
  EXPECT_THAT([] { Reference("pow", {1.0F, 2.0}); }, is_refused("differ in format"));
  EXPECT_THROW(Reference("sqrt", {Value(-1.0).to(Format::e2m1)}), std::domain_error);
}

TEST(LibraryError, IsMeasuredInTheExactValuesBinade) {
  // 1/3 is 0xaaaaaa and two thirds of a step.
  const Reference third("div", {1.0F, 3.0F});
  EXPECT_NEAR(ulp_error(f32(0x3eaaaaab), third), 1.0 / 3, 1e-10);
  EXPECT_NEAR(ulp_error(f32(0x3eaaaaa9), third), 5.0 / 3, 1e-10);
  EXPECT_EQ(ulp_error(Value(1.0).next_down(), Reference("sqrt", {1.0})), 0.5);
  EXPECT_EQ(ulp_error(f32(0), Reference("mul", {f32(7), 0.5F})), 3.5);
}

TEST(LibraryError, IsInfiniteOnlyForAChangeOfClass) {
  const Reference overflow("exp", {100.0F});
  EXPECT_EQ(ulp_error(f32(0x7f800000), overflow), 0);
  EXPECT_TRUE(is_infinite(ulp_error(FLT_MAX, overflow)));
  EXPECT_EQ(ulp_error(FLT_MAX, Reference("exp", {100.0F}, Rounding::zero)), 0);
  EXPECT_EQ(ulp_error(f32(0xffc00001), Reference("log", {-1.0F})), 0);
  EXPECT_TRUE(is_infinite(ulp_error(f32(0x7fc00000), Reference("log", {2.0F}))));
}

/// Results that flushing, a rounding mode or MPFR's exponent range could each change.
std::string delicate_results() {
  const Reference tiny("exp", {-740.0});
  return tiny.rounded().to_string() + Value(ulp_error(0.0, tiny)).to_string() +
         Value(ulp_error(1.0, Reference("add", {1.0, f64(1)}))).to_string() +
         Value(ulp_error(0.0, Reference("mul", {f64(1), f64(Bits{1} << 44)}))).to_string() +
         correctly_rounded("tgamma", {150.5}).to_string() +
         correctly_rounded("erfcx", {1e10}).to_string() +
         Value::parse(Format::f64, "1e-320").to(Format::f128).to_string();
}

TEST(LibraryState, TheCallersIsNeitherHeededNorChanged) {
  std::fenv_t before;
  std::fegetenv(&before);
  std::fesetenv(FE_DFL_ENV);
  const auto expected = delicate_results();
  std::fesetenv(&before);
  std::thread([&] {
    const auto flushes = [] {
      const volatile float smallest_normal = FLT_MIN;
      return Value(smallest_normal / 2).is_zero();
    };
    ASSERT_TRUE(flushes()) << "linking with -ffast-math should have turned on flush-to-zero";
    std::fesetround(FE_UPWARD);
    std::feclearexcept(FE_ALL_EXCEPT);
    mpfr_set_emin(-10);
    mpfr_set_emax(10);
    mpfr_flags_restore(MPFR_FLAGS_ERANGE, MPFR_FLAGS_ALL);
    errno = 0;
    const auto results = delicate_results();
    EXPECT_EQ(errno, 0);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
    EXPECT_EQ(results, expected);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_EQ(mpfr_get_emin(), -10);
    EXPECT_EQ(mpfr_get_emax(), 10);
    EXPECT_EQ(mpfr_flags_save(), mpfr_flags_t{MPFR_FLAGS_ERANGE});
    std::fesetround(FE_TONEAREST);
    EXPECT_TRUE(flushes());
  }).join();
}

TEST(LibraryState, TextHasADecimalPointInAnyLocale) {
  if (!std::filesystem::exists("/usr/share/i18n/locales/de_DE")) {
    GTEST_SKIP() << "Skipped because the package locales is not installed";
  }
  auto folder = testing::TempDir() + "ulpscope.XXXXXX";
  ASSERT_NE(::mkdtemp(folder.data()), nullptr);
  ::setenv("LOCPATH", folder.c_str(), 1);
  EXPECT_EQ(std::system("localedef -i de_DE -f ISO-8859-1 \"$LOCPATH/comma\""), 0);
  EXPECT_NE(std::setlocale(LC_NUMERIC, "comma"), nullptr);
  std::filesystem::remove_all(folder);
  EXPECT_EQ(Value(1.5F).to_string(), "f32 0x3fc00000 (1.5)");
  EXPECT_THROW(Value::parse(Format::f32, "1,5"), std::invalid_argument);
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::setlocale(LC_NUMERIC, "C");
}

}  // namespace
