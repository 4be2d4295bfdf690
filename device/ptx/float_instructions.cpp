#include "device/model/float_rules.h"
#include "device/model/special_function_unit.h"
#include "device/ptx/lanes.h"

// After the PTX ISA, 9.7.3 and 9.7.4. The CPU's own arithmetic does the rounding.
namespace ulpscope::ptx {
namespace {

using std::uint16_t;
using std::uint32_t;

template <class Function, class Result, class... Arguments>
Instruction flushing(Result (Function::* /*call*/)(Arguments...) const) {
  return over_lanes([](Arguments... arguments) {
    const Result result = Function{}(flushed(arguments)...);
    if constexpr (std::is_same_v<Result, float>) {
      return flushed(result);
    } else {
      return result;
    }
  });
}

/// The lower of two values, where a NaN is missing data and -0 lies below +0.
template <class T>
T lower(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
void add_arithmetic(InstructionTable& table) {
  const auto add = [&]<class Function>(const std::string& op, Function function) {
    table[op + "." + name_of_type<T>()] = over_lanes(function);
    if constexpr (std::is_same_v<T, float>) {
      // Operations that can round up to the smallest normal are entered beforehand.
      table.emplace(op + ".ftz.f32", flushing(&Function::operator()));
    }
  };
  add("add", [](T a, T b) { return with_gpu_nan(a + b, b, a); });
  add("sub", [](T a, T b) { return with_gpu_nan(a - b, b, a); });
  add("mul", [](T a, T b) { return with_gpu_nan(a * b, b, a); });
  add("fma", [](T a, T b, T c) { return gpu_fma(a, b, c); });
  add("div", [](T a, T b) { return with_gpu_nan(a / b, a, b); });
  add("rcp", [](T a) { return with_gpu_nan(1 / a, a); });
  add("sqrt", [](T a) { return with_gpu_nan(std::sqrt(a), a); });
  add("neg", [](T a) { return with_gpu_nan(-a, a); });
  add("abs", [](T a) { return with_gpu_nan(std::fabs(a), a); });
  add("min", [](T a, T b) { return with_gpu_nan(lower(a, b), b); });
  add("max", [](T a, T b) { return with_gpu_nan(-lower(-a, -b), b); });
  add("copysign", [](T sign, T magnitude) { return std::copysign(magnitude, sign); });
  add("saturate", [](T a) { return a > 1 ? 1 : a > 0 ? a : 0; });
  add("integral", [](T a) { return with_gpu_nan(std::nearbyint(a), a); });
  add("canonical", [](T a) { return with_gpu_nan(a, a); });

  add("setp.eq", [](T a, T b) { return a == b; });
  add("setp.ne", [](T a, T b) { return std::islessgreater(a, b); });
  add("setp.lt", [](T a, T b) { return a < b; });
  add("setp.le", [](T a, T b) { return a <= b; });
  add("setp.gt", [](T a, T b) { return a > b; });
  add("setp.ge", [](T a, T b) { return a >= b; });
  add("setp.equ", [](T a, T b) { return !std::islessgreater(a, b); });
  add("setp.neu", [](T a, T b) { return a != b; });
  add("setp.ltu", [](T a, T b) { return !(a >= b); });
  add("setp.leu", [](T a, T b) { return !(a > b); });
  add("setp.gtu", [](T a, T b) { return !(a <= b); });
  add("setp.geu", [](T a, T b) { return !(a < b); });
  add("setp.num", [](T a, T b) { return !std::isunordered(a, b); });
  add("setp.nan", [](T a, T b) { return std::isunordered(a, b); });

  const auto add_test = [&](const std::string& property, auto function) {
    table["testp." + property + "." + name_of_type<T>()] = over_lanes(function);
  };
  add_test("finite", [](T a) { return std::isfinite(a); });
  add_test("infinite", [](T a) { return std::isinf(a); });
  add_test("number", [](T a) { return !std::isnan(a); });
  add_test("notanumber", [](T a) { return std::isnan(a); });
  add_test("normal", [](T a) { return std::isnormal(a) || a == 0; });
  add_test("subnormal", [](T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
}

float flushing_product(float a, float b) { return with_gpu_nan(flushed(a * b, 2 * a * b)); }

/// Compute capability 1.x cuts the product to 24 bits, unless there is nothing to add to it.
float truncating_multiply_add(float a, float b, float c) {
  if (c == 0) {
    return with_gpu_nan(flushing_product(a, b) + c);
  }
  const double product = double{a} * b;
  const auto cut = std::bit_cast<std::uint64_t>(product) & ~std::uint64_t{0} << 29;
  return with_gpu_nan(
      flushed(static_cast<float>(sum_rounded_to_odd(std::bit_cast<double>(cut), c))));
}

void add_flushing_products(InstructionTable& table) {
  const auto add = [&]<class Function>(const std::string& op, Function /*function*/) {
    table[op + ".ftz.f32"] = flushing(&Function::operator());
  };
  add("mul", [](float a, float b) { return flushing_product(a, b); });
  add("fma", [](float a, float b, float c) {
    return with_gpu_nan(flushed(std::fma(a, b, c), std::fma(2 * a, b, 2 * c)));
  });
  add("div", [](float a, float b) { return with_gpu_nan(flushed(a / b, 2 * a / b)); });
  add("fmad", [](float a, float b, float c) { return truncating_multiply_add(a, b, c); });
  // One multiplication whose result is also scaled by a power of two.
  add("mul.scaled", [](float a, float b, float scale) {
    const double exact = double{a} * b * scale;
    return with_gpu_nan(flushed(static_cast<float>(exact), static_cast<float>(2 * exact)));
  });
  table["mul.scaled.f32"] = over_lanes([](float a, float b, float scale) {
    return with_gpu_nan(static_cast<float>(double{a} * b * scale));
  });
}

template <const Format& format>
double widened(uint16_t bits) {
  return to_double(decode(format, bits));
}

template <const Format& format>
uint16_t narrowed(double value, Rounding rounding = Rounding::nearest) {
  return std::isnan(value) ? 0x7fff
                           : static_cast<uint16_t>(encode(format, from_double(value), rounding));
}

/// The 16-bit forms cut off the binary32 result, but overflow to infinity.
template <const Format& format, class Function>
uint16_t approximated(uint16_t bits, Function function) {
  const auto argument = static_cast<float>(widened<format>(bits));
  const auto result = std::bit_cast<float>(function(std::bit_cast<uint32_t>(argument)));
  return narrowed<format>(
      result, std::ilogb(result) > format.max_exponent ? Rounding::nearest : Rounding::zero);
}

template <const Format& format>
void add_16_bit_arithmetic(InstructionTable& table) {
  const auto add = [&](const std::string& op, auto function) {
    table[op + "." + std::string(format.name)] = over_lanes(function);
  };
  static constexpr auto in = widened<format>;
  static constexpr auto out = [](double value) { return narrowed<format>(value); };
  add("add", [](uint16_t a, uint16_t b) { return out(sum_rounded_to_odd(in(a), in(b))); });
  add("sub", [](uint16_t a, uint16_t b) { return out(sum_rounded_to_odd(in(a), -in(b))); });
  add("mul", [](uint16_t a, uint16_t b) { return out(in(a)*in(b)); });
  add("fma", [](uint16_t a, uint16_t b, uint16_t c) {
    return out(sum_rounded_to_odd(in(a)*in(b), in(c)));
  });
  add("neg", [](uint16_t a) { return out(-in(a)); });
  add("abs", [](uint16_t a) { return out(std::fabs(in(a))); });
  add("min", [](uint16_t a, uint16_t b) { return out(lower(in(a), in(b))); });
  add("max", [](uint16_t a, uint16_t b) { return out(-lower(-in(a), -in(b))); });
  add(format == f16 ? "ex2.approx" : "ex2.approx.ftz", [](uint16_t a) {
    return approximated<format>(a, [](uint32_t bits) { return sfu::ex2(bits); });
  });
  add("tanh.approx", [](uint16_t a) {
    return approximated<format>(a, [](uint32_t bits) { return sfu::tanh(bits); });
  });
}

void add_folded_functions(InstructionTable& table) {
  const auto add = [&]<class Function>(const std::string& name, Function /*function*/) {
    table["folded.mufu." + name + ".f32"] = over_lanes(
        [](float a) { return with_gpu_nan(flushed(static_cast<float>(Function{}(flushed(a))))); });
  };
  add("rcp", [](double x) { return 1 / x; });
  add("rsqrt", [](double x) { return 1 / std::sqrt(x); });
  add("sqrt", [](double x) { return std::sqrt(x); });
  add("ex2", [](double x) { return std::exp2(x); });
  add("lg2", [](double x) { return std::log2(x); });
  add("sin", [](double x) { return std::sin(x); });
  add("cos", [](double x) { return std::cos(x); });
}

void add_special_functions(InstructionTable& table) {
  table["mufu.rcp.f32"] = over_lanes([](uint32_t a) { return sfu::rcp(a); });
  table["mufu.rsqrt.f32"] = over_lanes([](uint32_t a) { return sfu::rsqrt(a); });
  table["mufu.sqrt.f32"] = over_lanes([](uint32_t a) { return sfu::sqrt(a); });
  table["mufu.ex2.f32"] = over_lanes([](uint32_t a) { return sfu::ex2(a); });
  table["mufu.lg2.f32"] = over_lanes([](uint32_t a) { return sfu::lg2(a); });
  table["mufu.sin.f32"] = over_lanes([](uint32_t a) { return sfu::sin(a); });
  table["mufu.cos.f32"] = over_lanes([](uint32_t a) { return sfu::cos(a); });
  table["mufu.tanh.f32"] = over_lanes([](uint32_t a) { return sfu::tanh(a); });
  table["mufu.rcp.f64"] =
      over_lanes([](std::uint64_t a) { return std::uint64_t{sfu::rcp_upper_word(a >> 32)} << 32; });
  table["mufu.rsqrt.f64"] = over_lanes(
      [](std::uint64_t a) { return std::uint64_t{sfu::rsqrt_upper_word(a >> 32)} << 32; });
}

}  // namespace

void add_float_instructions(InstructionTable& table) {
  add_flushing_products(table);
  add_arithmetic<float>(table);
  add_arithmetic<double>(table);
  add_16_bit_arithmetic<f16>(table);
  add_16_bit_arithmetic<bf16>(table);
  add_special_functions(table);
  add_folded_functions(table);
}

}  // namespace ulpscope::ptx
