#include "device/canary.h"

#include <ulpscope/same_math.h>

#include <array>
#include <bit>
#include <cmath>

#include "device/same_math.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr std::size_t dot_operands = 32;

const Kernel multiply{"mul", &f32, &f32, 2};
const Kernel divide{"div", &f32, &f32, 2};
Kernel multiply_add(const Format& format) { return {"mul_add", &format, &format, 3}; }
Kernel add_subtract(const Format& format) { return {"add_sub", &format, &format, 2}; }
const Kernel dot{"dot", &f32, &f32, dot_operands};

/// Repeats the case, so that a vectorised loop runs its vector body and not only its tail.
double result_of(Module& module, const Kernel& kernel, std::span<const double> values) {
  constexpr std::size_t repeats = 128;
  std::vector<Bits> operands;
  for (const double value : values) {
    operands.push_back(encode(*kernel.operand, from_double(value)));
  }
  Cases cases(*kernel.operand, kernel.arity, repeats);
  for (std::size_t index = 0; index < repeats; ++index) {
    cases.set(index, operands);
  }
  return to_double(decode(*kernel.result, module.run(kernel, cases, false).results[0]));
}

double after_dot(Module& module, double value) {
  std::array<double, dot_operands> operands{value};
  operands[dot_operands / 2] = 1;
  return result_of(module, dot, operands);
}

bool approximates_division(Module& module) {
  constexpr std::size_t count = 256;
  const auto numerator = [](std::size_t index) { return static_cast<double>(1000 + 7 * index); };
  const auto denominator = [](std::size_t index) { return static_cast<double>(3 + 2 * index); };
  const auto bits = [](double value) { return encode(f32, from_double(value)); };
  Cases cases(f32, 2, count);
  for (std::size_t index = 0; index < count; ++index) {
    cases.set(index, std::array{bits(numerator(index)), bits(denominator(index))});
  }
  const auto results = module.run(divide, cases, false).results;
  for (std::size_t index = 0; index < count; ++index) {
    // Rounding a binary64 quotient again is harmless, as 53 >= 2 x 24 + 2.
    if (results[index] != bits(numerator(index) / denominator(index))) {
      return true;
    }
  }
  return false;
}

const Kernel sine{"sin", &f32, &f32, 1, Rounding::nearest, Kernel::Needs::c_library};
const Kernel hyperbolic_sine{"sinh", &f64, &f64, 1, Rounding::nearest, Kernel::Needs::c_library};

/// The functions of glibc and of CUDA differ from ours at some of these inputs.
template <class T, class Word>
bool agrees_with(T (*ours)(T), Module& module, const Kernel& kernel) {
  constexpr std::size_t count = 512;
  const auto input = [](std::size_t index) { return static_cast<T>(index + 1) / 128; };
  Cases cases(*kernel.operand, 1, count);
  for (std::size_t index = 0; index < count; ++index) {
    cases.set(index, std::array{Bits{std::bit_cast<Word>(input(index))}});
  }
  const auto results = module.run(kernel, cases, false).results;
  for (std::size_t index = 0; index < count; ++index) {
    if (results[index] != std::bit_cast<Word>(ours(input(index)))) {
      return false;
    }
  }
  return true;
}

bool has_same_math(Module& module) {
  return agrees_with<float, std::uint32_t>(same::sinf, module, sine) &&
         agrees_with<double, std::uint64_t>([](double x) { return same::sinh(x); }, module,
                                            hyperbolic_sine);
}

Traits observe(Module& module, const Format& widest) {
  Traits traits;
  const auto note = [&](Trait trait, bool seen) {
    traits = seen ? traits | Traits{trait} : traits;
  };
  note(Trait::flushing, result_of(module, multiply, std::array{0x1p-126, 0.5}) == 0 ||
                            result_of(module, multiply, std::array{0x1p-127, 2.0}) == 0);
  // In binary64, the 2^-104 of this product is lost even in the x87's 64 bits.
  const double ulp = std::ldexp(1.0, -widest.fraction_bits);
  note(Trait::contraction,
       result_of(module, multiply_add(widest), std::array{1 + ulp, 1 + ulp, -1 - 2 * ulp}) != 0);
  note(Trait::reassociation,
       result_of(module, add_subtract(widest), std::array{1.0, 0x1p-120}) != 0);
  note(Trait::excess_precision,
       widest == f64 &&
           result_of(module, add_subtract(f64), std::array{1.0, 0x1p-60 + 0x1p-100}) == 0x1p-60);
  note(Trait::approximate_division, approximates_division(module));

  const double narrowed = after_dot(module, 1 + 0x1p-9 + 0x1p-20);
  const bool overflows = std::isinf(after_dot(module, 0x1p20));
  note(Trait::bf16_operands, narrowed == 1);
  note(overflows ? Trait::f16_operands : Trait::tf32_operands, narrowed == 1 + 0x1p-9);
  return traits;
}

}  // namespace

bool detects_tininess_before_rounding(Module& module) {
  Cases cases(f32, 2, 1);
  cases.set(0, std::array{encode(f32, from_double(0x1p-126 * (1 + 0x1p-23))),
                          encode(f32, from_double(1 - 0x1p-23))});
  return (module.run(multiply, cases, true).flags.at(0) & flag::underflow) != 0;
}

VerifiedModule compile_and_verify(const Target& target, std::vector<Kernel> kernels) {
  const Format& widest = target.supports(multiply_add(f64)) ? f64 : f32;
  kernels.insert(kernels.end(),
                 {multiply, divide, multiply_add(widest), add_subtract(widest), dot});
  const bool wants_same_math = same_math::is_among(target.description().flags);
  if (wants_same_math) {
    kernels.insert(kernels.end(), {sine, hyperbolic_sine});
  }
  auto module = target.compile(kernels);
  if (wants_same_math && !has_same_math(*module)) {
    throw Error(
        "its flags did not take effect: its math functions do not give the bits of same-math");
  }
  const Traits traits = observe(*module, widest);
  const auto [present, absent] = target.expectation();
  if (!(present - traits).empty()) {
    throw Error("its flags did not take effect: the compiled code shows no {}",
                join(names_of(present - traits), " and no "));
  }
  if (!(absent & traits).empty()) {
    throw Error("its flags did not take effect: the compiled code still shows {}",
                join(names_of(absent & traits), " and "));
  }
  return {std::move(module), traits};
}

}  // namespace ulpscope
