#pragma once

#include <fmt/core.h>

#include <bit>

#include "tests/harness.h"

namespace ulpscope::test {

/// The --range that holds the binary32 encodings within `reach` steps of `value`.
inline std::string range_around(float value, std::uint32_t reach) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const auto inner = std::bit_cast<float>(bits - std::min(reach, bits & 0x7fffffff));
  const auto outer = std::bit_cast<float>(bits + reach);
  return fmt::format("--range={:a}:{:a}", std::signbit(value) ? outer : inner,
                     std::signbit(value) ? inner : outer);
}

/// Everything but what the filter alone has, or may leave open within its margin.
inline Json figures_of(Json result) {
  result.erase("audited");
  result.erase("binades");
  result.erase("profile");
  for (const char* part : {"normal", "subnormal"}) {
    if (auto& maximum = result[part]["max_ulp_error"]; maximum["value"] < 1e-5) {
      maximum = 0;
    }
  }
  if (result["max_ulp_error"] < 1e-5) {
    result.erase("max_ulp_error");
    result.erase("worst");
  }
  return result;
}

/// Where either left near ties untried, each maximum must lie within the other's bounds.
inline void expect_same_figures(Json filtered, Json by_mpfr, const std::string& words) {
  for (const char* path : {"/normal/max_ulp_error", "/subnormal/max_ulp_error",
                           "/max_absolute_error", "/max_relative_error"}) {
    Json& ours = filtered[Json::json_pointer(path)];
    Json& theirs = by_mpfr[Json::json_pointer(path)];
    if (!ours.contains("at_most") && !theirs.contains("at_most")) {
      continue;
    }
    for (const auto& [one, other] : {std::pair(&ours, &theirs), {&theirs, &ours}}) {
      EXPECT_LE(one->at("value"), other->value("at_most", other->at("value"))) << words << path;
    }
    if (std::string_view(path).ends_with("ulp_error")) {
      EXPECT_NEAR(ours.at("value"), theirs.at("value"), 1e-5) << words << path;
      for (const char* key : {"max_ulp_error", "worst"}) {
        filtered[key] = by_mpfr[key];
      }
    }
    ours = theirs;
  }
  EXPECT_EQ(Json::diff(figures_of(by_mpfr), figures_of(filtered)), Json::array()) << words;
}

/// A profile holds the filter's upper bounds to four decimals. Its margin is widest, at a few
/// thousandths of an ULP, near the zeros of the Bessel functions.
inline void expect_profiles_to_agree(const Json& filtered, const Json& by_mpfr,
                                     const std::string& words) {
  ASSERT_EQ(filtered.size(), by_mpfr.size()) << words;
  for (std::size_t bin = 0; bin < filtered.size(); ++bin) {
    const double exact = by_mpfr[bin];
    const double rounding = 1.5e-4 + 1e-5 * exact;
    EXPECT_GE(filtered[bin], exact - rounding) << words;
    EXPECT_LE(filtered[bin], exact + rounding + 0.005) << words;
  }
}

inline void expect_filter_to_agree_with_mpfr(const std::string& words, const Words& more = {}) {
  const auto filtered = run_json(words, more);
  const auto by_mpfr = run_json(words + " --no-filter", more);
  ASSERT_TRUE(filtered.record.is_object() && by_mpfr.record.is_object()) << words << filtered.err;
  ASSERT_FALSE(filtered.record.at("results").empty()) << words << filtered.err;
  for (std::size_t index = 0; index < by_mpfr.record.at("results").size(); ++index) {
    expect_same_figures(filtered.record["results"].at(index), by_mpfr.record["results"][index],
                        words);
  }
  EXPECT_EQ(filtered.record.at("agreement"), by_mpfr.record.at("agreement")) << words;
  if (const Json::json_pointer errors("/results/0/profile/errors");
      by_mpfr.record.contains(errors)) {
    expect_profiles_to_agree(filtered.record.at(errors), by_mpfr.record.at(errors), words);
  }
  EXPECT_EQ(filtered.status, by_mpfr.status) << words;
  EXPECT_GT(filtered.record["results"][0]["audited"], 0) << words;
}

/// Each method of the filter, and each place where results change class or binade.
inline const std::vector<std::pair<std::string, float>> hard_places{
    {"exp", 88.7228F},   {"exp", -87.3365F},  {"exp", -103.972F}, {"exp", 0x1p-24F},
    {"exp", 0.693147F},  {"log", 1.0F},       {"log", 0x1p-126F}, {"log1p", -1.0F},
    {"sin", 3.1415927F}, {"sin", 512.0F},     {"sin", -1e30F},    {"cos", 0x1p-12F},
    {"cos", 0x1p100F},   {"tan", 1.5707964F}, {"tan", -3e7F},     {"asin", 1.0F},
    {"sqrt", 4.0F},      {"rcp", 0x1p126F},   {"erf", 3.9F},      {"tgamma", -2.0F},
    {"tgamma", -41.5F},  {"lgamma", -2.457F}, {"lgamma", 2.0F},   {"j0", 2.4048F},
    {"y1", 1000.0F},     {"j0", -3e7F},       {"j1", -32.0F},     {"y0", 3.9576784F},
    {"j0", 33.77582F},   {"y0", 1e30F},       {"y0", -600.0F},    {"tanh", 0x1p-126F},
    {"j1", -0x1p-125F}};

}  // namespace ulpscope::test
