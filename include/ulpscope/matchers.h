// GoogleTest matchers, for version 1.11 or later:
//
//   EXPECT_THAT(gpu_results, ulpscope::WithinUlps(cpu_results, 2));
//
// Each takes one expected thing, to match a float, double, long double or Value; or a range of
// them, to match a range of the same length place by place. A NaN matches only a NaN, and an
// infinity only the same infinity, whatever the tolerance.
#pragma once

#include <gmock/gmock.h>

#include "ulpscope/detail/rules.h"

namespace ulpscope::v1 {

/// At most `max_distance` steps from `expected`, by `ulp_distance`, so the zeros match each other.
/// The steps are those of the value under test: `expected` is first rounded to nearest in its
/// format.
template <class Expected>
detail::MatcherFor<Expected> WithinUlps(const Expected& expected, double max_distance) {
  return {detail::distance_rule(detail::elements_of<Value>(expected), max_distance)};
}

/// At most `max_error` from the exact value of a `Reference`, by `ulp_error`.
template <class References>
detail::MatcherFor<References> WithinUlpError(const References& reference, double max_error) {
  return {detail::error_rule(detail::elements_of<Reference>(reference), max_error)};
}

/// The rounded value of a `Reference`, down to the sign of a zero. Any NaN matches any NaN.
template <class References>
detail::MatcherFor<References> IsCorrectlyRounded(const References& reference) {
  return {detail::rounding_rule(detail::elements_of<Reference>(reference))};
}

/// The format and the bits of `expected`, down to a NaN's payload.
template <class Expected>
detail::MatcherFor<Expected> HasSameBits(const Expected& expected) {
  return {detail::bits_rule(detail::elements_of<Value>(expected))};
}

}  // namespace ulpscope::v1
