#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "tests/diff/seeded/pairs.h"

// How often the assessment and the hints are right. The output is the table of docs/inside/diff.md.
namespace ulpscope::test::seeded {
namespace {

template <class Test>
double share_of_differences(const Pair& pair, const Test& test) {
  double all = 0;
  double chosen = 0;
  for (std::size_t index = 0; index < pair.a.values.size(); ++index) {
    const double a = pair.a.values[index];
    const double b = pair.b.values[index];
    all += a != b ? 1 : 0;
    chosen += a != b && test(a, b) ? 1 : 0;
  }
  return chosen / all;
}

bool has_narrow_type(const Pair& pair) {
  return pair.bug.starts_with("narrow") || pair.bug == "constant is a float";
}

/// Goes by what was planted, or by all the values where a hint had only a sample.
bool is_true_of(const Pair& pair, const diff::DiffHint& hint) {
  if (hint.kind == "one-way") {
    const double up = share_of_differences(pair, std::less{});
    const double outward =
        share_of_differences(pair, [](double a, double b) { return (a > 0) == (b > a); });
    return std::max({up, 1 - up, outward, 1 - outward}) > 0.9;
  }
  if (hint.kind == "swapped") {
    return pair.bug == "rows swapped";
  }
  if (hint.kind == "shifted") {
    return pair.bug == "shifted" || pair.bug == "own term left out";
  }
  if (hint.kind == "narrow-sum" || hint.kind == "widened") {
    return pair.bug == "narrow sum";
  }
  if (hint.kind.ends_with("-sized")) {
    return has_narrow_type(pair);
  }
  return !pair.bug.empty() &&
         (hint.kind == "factor" || hint.kind == "offset" || hint.kind == "formula");
}

/// The hint's figure must be that of all the values, and it must not lay the blame.
void expect_only_a_size(const Pair& pair, const diff::DiffHint& hint) {
  if (hint.text.find("rounded to") != std::string::npos) {
    EXPECT_TRUE(has_narrow_type(pair)) << hint.text;
    return;
  }
  constexpr std::string_view start = "The median relative difference is ";
  ASSERT_THAT(hint.text, testing::AllOf(testing::StartsWith(std::string(start)),
                                        testing::HasSubstr("do not show why")));
  const double median = std::stod(hint.text.substr(start.size()));
  const double above = share_of_differences(pair, [&](double a, double b) {
    return std::abs(a - b) > median * std::max(std::abs(a), std::abs(b));
  });
  EXPECT_NEAR(above, 0.5, 0.15) << hint.text;
}

void expect_tolerance_to_hold(const Pair& pair, const diff::DiffResult& result) {
  if (result.assessment == diff::rounding_sized ||
      (result.suggested_tolerance && result.evidence->outliers == 0)) {
    ASSERT_TRUE(result.suggested_tolerance);
    EXPECT_TRUE(compare(pair.a, pair.b, *pair.format, *result.suggested_tolerance).passed);
  } else if (result.suggested_tolerance) {
    const auto failing = compare(pair.a, pair.b, *pair.format, *result.suggested_tolerance).failing;
    EXPECT_GT(failing, 0);
    EXPECT_LE(failing, result.evidence->outliers);
  }
}

void expect_rates(const char* name, const std::vector<Computation>& computations,
                  std::uint64_t seed, int count) {
  const PairSet set = draw_pairs(computations, seed, count);
  std::map<std::string_view, int> harmless;
  std::map<std::string_view, int> bugs;
  int size_hints = 0;
  int misleading = 0;
  for (const Pair& pair : set.pairs) {
    SCOPED_TRACE(pair.description);
    const auto result = compare(pair.a, pair.b, *pair.format);
    for (const auto assessment : {diff::rounding_sized, diff::unclear, diff::beyond_rounding}) {
      (pair.bug.empty() ? harmless : bugs)[assessment] += result.assessment == assessment ? 1 : 0;
    }
    expect_tolerance_to_hold(pair, result);
    for (const auto& hint : result.hints) {
      // A bug can be of a narrow type's size, as that hint says. A harmless pair cannot.
      if (hint.kind.ends_with("-sized") && !pair.bug.empty()) {
        ++size_hints;
        expect_only_a_size(pair, hint);
        misleading += is_true_of(pair, hint) ? 0 : 1;
      } else {
        EXPECT_TRUE(is_true_of(pair, hint)) << hint.text;
      }
    }
  }
  const auto percent = [&](int some) { return 200.0 * some / count; };
  fmt::print(
      "{}: of {} bugs, {}% rounding-sized and {}% unclear; of as many harmless pairs, {}% "
      "beyond rounding and {}% unclear; {} faint bugs left out; {} of {} hints of a size "
      "had another cause\n",
      name, count / 2, percent(bugs[diff::rounding_sized]), percent(bugs[diff::unclear]),
      percent(harmless[diff::beyond_rounding]), percent(harmless[diff::unclear]), set.faint_bugs,
      misleading, size_hints);
  EXPECT_LT(percent(bugs[diff::rounding_sized]), 2);
  EXPECT_LT(percent(harmless[diff::beyond_rounding]), 5);
  // Calling everything unclear would meet those two.
  EXPECT_LT(percent(bugs[diff::unclear]), 25);
  EXPECT_LT(percent(harmless[diff::unclear]), 15);
}

TEST(DiffRates, OnTheTuningComputationsWithOtherSeeds) {
  expect_rates("tuning", tuning_computations(), 3, 800);
}

TEST(DiffRates, OnHeldOutComputations) {
  expect_rates("held out", held_out_computations(), 4, 2000);
}

}  // namespace
}  // namespace ulpscope::test::seeded
