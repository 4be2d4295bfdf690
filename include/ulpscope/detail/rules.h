// What stands behind the matchers. It is not for users, and may change. It needs no GoogleTest,
// and leaves all arithmetic to the library, out of reach of the caller's compiler flags.
#pragma once

#include <iterator>
#include <type_traits>

#include "ulpscope/ulpscope.h"

namespace ulpscope::v1::detail {

struct Rule;
using SharedRule = std::shared_ptr<const Rule>;

SharedRule distance_rule(std::vector<Value> expected, double max_distance);
SharedRule error_rule(std::vector<Reference> references, double max_error);
SharedRule rounding_rule(std::vector<Reference> references);
SharedRule bits_rule(std::vector<Value> expected);

void describe(const Rule& rule, bool is_range, bool is_negated, std::ostream& stream);
bool matches(const Rule& rule, bool is_range, const std::vector<Value>& got, std::ostream* stream);

template <class Given, class = void>
inline constexpr bool is_range = false;
template <class Given>
inline constexpr bool is_range<Given, std::void_t<decltype(std::begin(std::declval<Given&>()))>> =
    true;

template <class Element, class Given>
std::vector<Element> elements_of(const Given& given) {
  if constexpr (is_range<const Given>) {
    return std::vector<Element>(std::begin(given), std::end(given));
  } else {
    return {Element(given)};
  }
}

template <bool of_range>
struct Matcher {
  using is_gtest_matcher = void;

  template <class Got>
  bool MatchAndExplain(const Got& got, std::ostream* stream) const {
    static_assert(is_range<const Got> == of_range,
                  "a range matches only a range; use testing::Each to hold many against one value");
    return matches(*rule, of_range, elements_of<Value>(got), stream);
  }
  void DescribeTo(std::ostream* stream) const { describe(*rule, of_range, false, *stream); }
  void DescribeNegationTo(std::ostream* stream) const { describe(*rule, of_range, true, *stream); }

  SharedRule rule;
};

template <class Expected>
using MatcherFor = Matcher<is_range<const Expected>>;

}  // namespace ulpscope::v1::detail
