#include "src/judge/opencl_bounds.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "support/text.h"

namespace ulpscope {
namespace {

/// OpenCL measures against the exact value, but its 0 means correctly rounded.
constexpr Bound opencl_ulps(double limit, Domain domain = {}) {
  return {limit == 0 ? Measure::ulp_distance : Measure::ulp_error, limit, domain};
}

struct OpenClRow {
  const char* operations;
  double binary16;
  double binary32;
  double binary64;
};

// As OpenCL-CTS b8f8906c applies them in function_list.cpp. lgamma has no bound.
constexpr std::array rows{
    OpenClRow{"div", 1, 2.5, 0},
    OpenClRow{"rcp", 1, 2.5,
              0},  // For binary16 the suite asks more than the specification, which holds here.
    OpenClRow{"sqrt", 1.5, 3, 0},
    OpenClRow{"rsqrt", 1, 2, 2},
    OpenClRow{"cbrt log1p", 2, 2, 2},
    OpenClRow{"exp exp2 exp10 expm1 log log2 log10", 2, 3, 3},
    OpenClRow{"sin cos sinpi cospi asin acos sinh cosh asinh acosh hypot", 2, 4, 4},
    OpenClRow{"tan", 2.5, 5, 5},
    OpenClRow{"atan tanh atanh", 2, 5, 5},
    OpenClRow{"atan2", 2, 6, 6},
    OpenClRow{"pow erf erfc tgamma", 4, 16, 16},
    OpenClRow{"fdim frexp ldexp logb modf nextafter", 0, 0, 0},
};

struct RelaxedRow {
  const char* operations;
  std::vector<Bound> bounds;
};

// The specification's table for unsafe math, which covers binary32. It lets the last row's
// functions be derived from others, with whatever error that gives.
const std::vector<RelaxedRow>& relaxed_rows() {
  static const std::vector<RelaxedRow> table{
      // Stated up to 2^126, but there an error within the bound may be flushed, as unsafe math
      // allows.
      {"rcp", {opencl_ulps(2.5, {0x1p-126, 0x1.fffff8p125, true})}},
      {"div",
       {{Measure::none, 0, {0, 0x1p-62, true}},
        {Measure::none, 0, {0x1p62, Domain{}.high, true}},
        opencl_ulps(2.5, {0x1p-62, 0x1p62, true, 1})}},
      {"asin acos atan", {opencl_ulps(4096)}},
      {"sin cos", {{Measure::absolute, 0x1p-11, {0, std::numbers::pi, true}}}},
      {"sinpi cospi", {{Measure::absolute, 0x1p-11, {0, 1, true}}}},
      {"exp exp2", {{Measure::ulp_error, 3, {}, 2}}},
      {"log log2 log10", {{Measure::absolute, 0x1p-21, {0.5, 2}}, opencl_ulps(3)}},
      {"acosh asinh atanh atan2 cbrt cosh exp10 expm1 log1p pow sinh tan tanh", {}},
  };
  return table;
}

}  // namespace

Accuracy opencl_accuracy(std::string_view operation, const Format& format, bool relaxed) {
  const auto covers = [&](const auto& row) {
    return std::ranges::count(split(row.operations), operation) != 0;
  };
  if (const auto row = std::ranges::find_if(relaxed_rows(), covers);
      relaxed && row != relaxed_rows().end()) {
    // Unsafe math also frees the other formats' division from IEEE 754, with no bound stated.
    if (format == f32 || operation == "div" || operation == "rcp") {
      return {format == f32 ? row->bounds : std::vector<Bound>{}, "OpenCL C 3.0, with unsafe math"};
    }
  }
  constexpr std::string_view source = "OpenCL C 3.0, Relative Error as ULPs";
  const auto* row = std::ranges::find_if(rows, covers);
  if (row == rows.end()) {
    return {{}, source};
  }
  if (format == f16) {
    return {{opencl_ulps(row->binary16)}, source};
  }
  return {{opencl_ulps(format == f32 ? row->binary32 : row->binary64)}, source};
}

}  // namespace ulpscope
