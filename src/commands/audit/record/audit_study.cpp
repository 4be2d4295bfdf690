#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "src/commands/audit/record/audit_sections.h"
#include "src/commands/audit/record/audit_words.h"
#include "src/output/label.h"
#include "src/output/phrases.h"

namespace ulpscope::audit {
namespace {

/// 0 for the first build's bits, 1 for others within the tolerance, 2 for the rest.
int style_of(const StudiedBuild& build) {
  return build.comparison.differing == 0 ? 0 : build.within_tolerance ? 1 : 2;
}

std::optional<Plot> error_against_time(const FunctionReport& function) {
  std::vector<const StudiedBuild*> builds;
  std::vector<double> times;
  std::vector<double> errors{0.25};
  for (const StudiedBuild& build : function.study->builds) {
    if (build.quality.nanoseconds > 0 && build.quality.mean_ulp_error) {
      builds.push_back(&build);
      times.push_back(*build.quality.nanoseconds);
      if (std::isfinite(*build.quality.mean_ulp_error)) {
        errors.push_back(*build.quality.mean_ulp_error);
      }
    }
  }
  if (builds.empty()) {
    return std::nullopt;
  }
  const auto [quickest, slowest] = std::ranges::minmax(times);
  const double worst = std::ranges::max(errors) * 1.05;
  const auto x = slowest < 10 * quickest ? Scale::linear(slowest * 1.05)
                                         : Scale::logarithmic(quickest, slowest);
  const auto y = worst <= 20 ? Scale::linear(worst) : Scale::logarithmic(0.1, worst);
  Plot plot{
      "Error against time for " + function.name,
      "Each point is a build, and is named on pointing at it. Lower and further left is better.",
      x.axis("time of a call, ns"), y.axis("mean error on ordinary inputs, ULP"), 300};
  for (const StudiedBuild* build : builds) {
    const auto& [judged, mean, largest, time] = build->quality;
    plot.points.push_back({x(*time), y(*mean), style_of(*build),
                           fmt::format("{}: {} ULP, {}", build->comparison.target,
                                       error_text(*mean), time_text(*time))});
  }
  constexpr std::array names{"the first build's bits", "other bits, within the tolerance",
                             "other bits"};
  for (int style = 0; style < 3; ++style) {
    if (std::ranges::count(plot.points, style, &Point::style) != 0) {
      plot.keys.push_back({names.at(static_cast<std::size_t>(style)), style, Key::Shape::point});
    }
  }
  return plot;
}

}  // namespace

Section study_section(const FunctionReport& function) {
  Section section{"The builds of " + function.name};
  if (auto plot = error_against_time(function)) {
    section.blocks.emplace_back(std::move(*plot));
  }
  auto builds = function.study->builds;
  std::ranges::sort(builds, {}, [](const StudiedBuild& one) {
    return std::tuple(one.group.value_or(~std::uint64_t{0}), one.quality.nanoseconds,
                      one.comparison.target);
  });
  Sheet sheet{"", "c>>>><", {"Build", "Inputs that differ", "Mean ULP", "Max ULP", "Time", ""}};
  for (const auto& [comparison, group, within_tolerance, quality, is_fastest] : builds) {
    const auto ulps = [](const std::optional<double>& error) {
      return error ? error_text(*error) : "-";
    };
    sheet.head(group ? fmt::format("Result {}", *group) : "No result");
    sheet.rows.push_back({labelled(comparison.target, comparison.origin),
                          describe_share(comparison.differing, comparison.cases),
                          ulps(quality.mean_ulp_error), ulps(quality.max_ulp_error),
                          quality.nanoseconds ? time_text(*quality.nanoseconds) : "-",
                          comparison.target == function.study->fastest_with_same_bits
                              ? Cell("fastest with the same bits", Tone::good)
                          : comparison.target == function.study->fastest_within_tolerance
                              ? Cell("fastest within the tolerance", Tone::good)
                              : Cell(comparison.failure.value_or(""))});
  }
  sheet.note =
      "Builds under one heading gave the same bits throughout. Differences are from the first "
      "build, and errors from the exact value.";
  section.blocks.emplace_back(std::move(sheet));
  return section;
}

}  // namespace ulpscope::audit
