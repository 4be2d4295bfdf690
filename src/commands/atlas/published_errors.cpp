#include "src/commands/atlas/published_errors.h"

#include <span>
#include <utility>

namespace ulpscope::atlas {
namespace {

struct Row {
  std::string_view function;
  double binary32;  // 0 where there is no figure.
  double binary64;
};

constexpr Row cuda_13_3[] = {
    {"acos", 1.34, 1.53},        {"acosh", 2.10, 2.52},  {"asin", 1.36, 1.99},
    {"asinh", 1.74, 2.29},       {"atan", 1.21, 1.77},   {"atan2", 1.86, 1.76},
    {"atanh", 3.16, 2.50},       {"cbrt", 0.991, 0.501}, {"cos", 1.52, 1.52},
    {"cosh", 2.34, 1.40},        {"cospi", 0.966, 1.52}, {"erf", 1.02, 1.50},
    {"erfc", 4.49, 4.51},        {"exp", 1.94, 0.928},   {"exp10", 2.07, 1.11},
    {"exp2", 2.39, 0.948},       {"expm1", 1.36, 1.18},  {"hypot", 1.03, 1.89},
    {"lgamma", 1.35e7, 5.11e15}, {"log", 0.865, 0.564},  {"log10", 2.09, 1.43},
    {"log1p", 0.887, 1.50},      {"log2", 0.919, 1.31},  {"pow", 2.60, 1.84},
    {"rsqrt", 1.52, 0.510},      {"sin", 1.50, 1.52},    {"sinh", 2.94, 1.51},
    {"sinpi", 0.967, 1.52},      {"sqrt", 0, 0.500},     {"tan", 3.10, 2.09},
    {"tanh", 1.82, 1.48},        {"tgamma", 4.34, 10.1}};

// The same code as in 13.3.1, whose search found 1.76.
constexpr Row cuda_12_8[] = {{"atan2", 0, 1.77}};

constexpr Row cuda_11_2[] = {
    {"j0", 3.78e10, 0}, {"j1", 7.48e9, 0}, {"y0", 2.36e10, 0}, {"y1", 4.96e10, 0}};

}  // namespace

std::optional<PublishedError> published_error(std::string_view function, std::string_view format) {
  if (format != "f32" && format != "f64") {
    return std::nullopt;
  }
  using Source = std::pair<std::span<const Row>, const char*>;
  for (const auto& [rows, toolkit] :
       {Source(cuda_12_8, "12.8"), Source(cuda_13_3, "13.3.1"), Source(cuda_11_2, "11.2")}) {
    for (const Row& row : rows) {
      const double ulps = format == "f32" ? row.binary32 : row.binary64;
      if (row.function == function && ulps != 0) {
        return PublishedError{ulps, toolkit};
      }
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::atlas
