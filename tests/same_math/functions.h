#pragma once

#include <array>
#include <cstdint>
#include <ostream>
#include <vector>

// The header's functions and their stages, compiled once and with optimisation. Those of one
// operand ignore the second.
namespace ulpscope::test {

struct SameFunction {
  const char* name;
  double (*binary64)(double, double);
  float (*binary32)(float, float);
  bool (*covers)(float, float);
  double (*estimate)(double, double);
  int estimate_bits;
  std::array<double, 2> (*precise)(double, double);

  friend void PrintTo(const SameFunction& function, std::ostream* out) { *out << function.name; }
};

std::vector<SameFunction> same_functions();

double same_input(std::uint64_t number);
float same_float_input(std::uint64_t number);

/// The inputs from 1/2 to 2 whose binary64 result lies within 64 ULP of a tie of binary32.
std::vector<float> inputs_near_ties(const SameFunction& function, float second);

double same_lgamma_r(double x, int* sign);

}  // namespace ulpscope::test
