#include "tests/same_math/functions.h"

#include <bit>
#include <cmath>

#include "tests/same_math/inputs.h"

namespace ulpscope::test {

#define ROW(name, Type, ...)                                                                     \
  SameFunction{                                                                                  \
      #name,                                                                                     \
      [](double x, [[maybe_unused]] double y) { return same::name(__VA_ARGS__); },               \
      [](float x, [[maybe_unused]] float y) { return same::name(__VA_ARGS__); },                 \
      [](float x, [[maybe_unused]] float y) { return same::detail::Type::covers(__VA_ARGS__); }, \
      [](double x, [[maybe_unused]] double y) {                                                  \
        return same::detail::Type::estimate(__VA_ARGS__).value;                                  \
      },                                                                                         \
      same::detail::Type::estimate_bits,                                                         \
      [](double x, [[maybe_unused]] double y) {                                                  \
        const auto pair = same::detail::Type::precise(__VA_ARGS__);                              \
        return std::array{pair.hi.value, pair.lo.value};                                         \
      }},
#define UNARY(name, Type) ROW(name, Type, x)
#define BINARY(name, Type) ROW(name, Type, x, y)

std::vector<SameFunction> same_functions() {
  return {ULPSCOPE_SAME_MATH_UNARY(UNARY) ULPSCOPE_SAME_MATH_BINARY(BINARY)};
}

double same_input(std::uint64_t number) { return same_math_inputs::binary64_input(number); }
float same_float_input(std::uint64_t number) { return same_math_inputs::binary32_input(number); }

std::vector<float> inputs_near_ties(const SameFunction& function, float second) {
  std::vector<float> inputs;
  for (auto bits = std::bit_cast<std::uint32_t>(0.5F); bits < std::bit_cast<std::uint32_t>(2.0F);
       ++bits) {
    const auto x = std::bit_cast<float>(bits);
    const auto result = std::bit_cast<std::uint64_t>(function.binary64(x, second));
    if ((result + 64 - (1 << 28)) % (1 << 29) <= 128) {
      inputs.push_back(x);
    }
  }
  return inputs;
}

double same_lgamma_r(double x, int* sign) { return same::lgamma_r(x, sign); }

}  // namespace ulpscope::test
