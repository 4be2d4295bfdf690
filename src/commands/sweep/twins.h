#pragma once

#include <string_view>

#include "device/kernels/sweep_estimate.h"
#include "reference/operation.h"

namespace ulpscope::sweep {

/// A binary64 version of a unary function, from which the filter estimates its values. Its relative
/// error must be below 2^-48.
struct Twin {
  std::string_view name;
  double (*on_host)(double);
  const char* on_gpu;  // An expression in x.
  filter::FunctionFacts facts;
};

/// In any format. An intrinsic has the twin of the function that it approximates.
const Twin* twin_of(const Operation& operation);

/// Null unless `subject` is a unary binary32 function, rounded to nearest, that the filter knows.
const Twin* twin_for(const Subject& subject);

/// As |x| grows on that side of zero: 1 if the function never falls, -1 if it never rises, else 0.
int direction_of(const Subject& subject, bool negative);

}  // namespace ulpscope::sweep
