#pragma once

#include <cmath>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

// What same_math_speed.cpp and same_math_speed.cu share: the inputs, and the table that they print.
namespace same_math_bench {

struct Range {
  const char* function;
  double low;
  double high;
};

/// Inputs are uniform in a range where the function is mostly used, and in random order.
template <class Float>
std::vector<Float> inputs_for(const char* function, std::size_t count) {
  static const Range ranges[] = {
      {"exp", -20, 20},  {"exp2", -20, 20}, {"exp10", -10, 10}, {"log", 0, 100}, {"log2", 0, 100},
      {"log10", 0, 100}, {"log1p", -1, 3},  {"asin", -1, 1},    {"acos", -1, 1}, {"atanh", -1, 1},
      {"acosh", 1, 10},  {"rsqrt", 0, 100}, {"erf", -4, 4},     {"erfc", -2, 8}, {"tgamma", 0, 20},
      {"lgamma", 0, 20}, {"tanh", -5, 5},   {"pow", 0, 10}};
  Range range{function, -10, 10};
  for (const Range& row : ranges) {
    range = std::strcmp(row.function, function) == 0 ? row : range;
  }
  std::mt19937_64 random(1);
  std::vector<Float> inputs(count);
  for (Float& input : inputs) {
    const double place = std::ldexp(static_cast<double>(random() >> 11), -53);
    input = static_cast<Float>(range.low + (range.high - range.low) * place);
  }
  return inputs;
}

/// Prints a row for each function and, in the end, the geometric means of the ratios.
class Table {
 public:
  Table(const char* baseline, const char* unit) {
    std::printf("%s a result    binary32: %8s     same  ratio  binary64: %8s     same  ratio\n",
                unit, baseline, baseline);
  }
  ~Table() {
    std::printf("geometric mean %34.2f %35.2f\n", std::exp(logs_32_ / rows_),
                std::exp(logs_64_ / rows_));
  }

  void add(const char* function, double theirs_32, double ours_32, double theirs_64,
           double ours_64) {
    std::printf("%-24s %8.2f %8.2f %6.2f %19.2f %8.2f %6.2f\n", function, theirs_32, ours_32,
                ours_32 / theirs_32, theirs_64, ours_64, ours_64 / theirs_64);
    logs_32_ += std::log(ours_32 / theirs_32);
    logs_64_ += std::log(ours_64 / theirs_64);
    ++rows_;
  }

 private:
  double logs_32_ = 0;
  double logs_64_ = 0;
  int rows_ = 0;
};

}  // namespace same_math_bench
