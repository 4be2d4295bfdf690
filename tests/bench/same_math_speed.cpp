// The throughput of <ulpscope/same_math.h> on one core, beside that of the C library's functions.
#include <ulpscope/same_math.h>

#include <algorithm>
#include <chrono>
#include <numbers>

#include "tests/bench/same_math_inputs.h"

namespace {

// What a program writes where its C library lacks the function.
template <class Float>
Float rsqrt(Float x) {
  return 1 / std::sqrt(x);
}
template <class Float>
Float sinpi(Float x) {
  return std::sin(std::numbers::pi_v<Float> * x);
}
template <class Float>
Float cospi(Float x) {
  return std::cos(std::numbers::pi_v<Float> * x);
}
float exp10(float x) { return exp10f(x); }
using ::exp10;

template <class Float, class Function>
double nanoseconds(const char* name, const Function& function) {
  constexpr std::size_t count = 1 << 17;  // Too many for the CPU to learn their branches.
  const auto inputs = same_math_bench::inputs_for<Float>(name, count + 1);
  std::vector<Float> results(count);
  std::chrono::duration<double, std::nano> best{1e18};
  for (int repeat = 0; repeat < 12; ++repeat) {
    const auto began = std::chrono::steady_clock::now();
    for (std::size_t index = 0; index < count; ++index) {
      results[index] = function(&inputs[index]);
    }
    asm volatile("" : : "r"(results.data()) : "memory");
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - began);
  }
  return best.count() / count;
}

template <class Theirs, class Ours>
void add_row(same_math_bench::Table& table, const char* name, Theirs theirs, Ours ours) {
  table.add(name, nanoseconds<float>(name, theirs), nanoseconds<float>(name, ours),
            nanoseconds<double>(name, theirs), nanoseconds<double>(name, ours));
}

}  // namespace

int main() {
  using namespace std;
  same_math_bench::Table table("libm", "ns");
#define ROW(name, ...)                                               \
  add_row(                                                           \
      table, #name, [](const auto* x) { return name(__VA_ARGS__); }, \
      [](const auto* x) { return ulpscope::same::name(__VA_ARGS__); });
#define UNARY(name, Type) ROW(name, x[0])
#define BINARY(name, Type) ROW(name, x[0], x[1])
  ULPSCOPE_SAME_MATH_UNARY(UNARY)
  ULPSCOPE_SAME_MATH_BINARY(BINARY)
}
