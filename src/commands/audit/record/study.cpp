#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_results_in_terminal = 12;

/// 0 for the first build's bits, 1 for others within the tolerance, 2 for the rest.
int style_of(const StudiedBuild& build) {
  if (build.comparison.differing == 0) {
    return 0;
  }
  return build.within_tolerance ? 1 : 2;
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

using StudiedBuilds = std::vector<const StudiedBuild*>;

std::string build_label(const StudiedBuild& build) {
  return labelled(build.comparison.target, build.comparison.origin);
}

/// Builds that differ only in their level are named together, as in "gcc:-O{1,2} -ffast-math".
std::string members_text(const StudiedBuilds& members) {
  std::vector<std::pair<std::array<std::string, 2>, std::vector<std::string>>> families;
  for (const auto* member : members) {
    const auto name = build_label(*member);
    const auto level = std::min(name.rfind("-O"), name.size());
    const auto end = std::min(name.find(' ', level), name.size());
    const std::array around{name.substr(0, std::min(level + 2, end)), name.substr(end)};
    if (families.empty() || families.back().first != around) {
      families.push_back({around, {}});
    }
    families.back().second.push_back(name.substr(around[0].size(), end - around[0].size()));
  }
  std::vector<std::string> names;
  for (const auto& [around, levels] : families) {
    names.push_back(around[0] + (levels.size() == 1 ? levels[0] : "{" + join(levels, ",") + "}") +
                    around[1]);
  }
  return join(names, "; ");
}

/// Times within a tenth of each other swap places from run to run.
std::string gain_text(const StudiedBuild& build, const StudiedBuild& baseline) {
  const auto& before = baseline.quality.nanoseconds;
  if (&build == &baseline || !before) {
    return "";
  }
  return fmt::format(", {} {} for {}",
                     build.quality.nanoseconds > 0.9 * *before ? "a tie with" : "against",
                     time_text(*before), baseline.comparison.target);
}

/// Appends the columns that both tables have.
std::vector<Cell> with_figures(std::vector<Cell> row, const StudiedBuild& build) {
  const AuditedTarget& one = build.comparison;
  const Quality& quality = build.quality;
  const auto ulps = [](const std::optional<double>& value) {
    return value ? error_text(*value) : "-";
  };
  row.insert(row.end(),
             {describe_share(one.differing, one.cases),
              one.class_changes != 0 ? "NaN or inf" : error_text(one.max_ulp_distance),
              ulps(quality.mean_ulp_error), ulps(quality.max_ulp_error),
              quality.nanoseconds ? time_text(*quality.nanoseconds) : "-", build_label(build)});
  return row;
}

StudiedBuilds fastest_first(StudiedBuilds builds) {
  std::ranges::stable_sort(builds, {}, [](const StudiedBuild* one) {
    return std::pair(!one->fastest_of_group, one->quality.nanoseconds.value_or(1e300));
  });
  return builds;
}

Sheet build_sheet(const std::map<std::uint64_t, StudiedBuilds>& groups, const FlagStudy& study) {
  Sheet sheet{"Every build",
              ">>>>>><<",
              {"Result", "Differ", "By up to", "Mean error", "Largest error", "Time", "Build", ""}};
  sheet.page_columns = {7};
  for (const auto& [group, builds] : groups) {
    for (const StudiedBuild* build : fastest_first(builds)) {
      auto& row = sheet.rows.emplace_back(with_figures({std::to_string(group)}, *build));
      if (build->comparison.target == study.fastest_with_same_bits) {
        row.emplace_back("fastest with the same bits", Tone::good);
      } else if (build->comparison.target == study.fastest_within_tolerance) {
        row.emplace_back("fastest within the tolerance", Tone::good);
      } else {
        row.emplace_back("");
      }
    }
  }
  return sheet;
}

}  // namespace

std::vector<Block> study_blocks(const FunctionReport& function) {
  const FlagStudy& study = *function.study;
  if (study.builds.empty()) {
    return {};
  }
  std::map<std::uint64_t, StudiedBuilds> groups;
  Section failures{"", {}, Shown::open, 3};
  for (const StudiedBuild& build : study.builds) {
    if (build.group) {
      groups[*build.group].push_back(&build);
    } else {
      failures.blocks.emplace_back(
          Statement{Tone::notable,
                    build_label(build) + ": " + build.comparison.failure.value_or("no result")});
    }
  }
  Sheet results{"The different results",
                ">>>>>>><",
                {"Result", "Builds", "Differ", "By up to", "Mean error", "Largest error", "Time",
                 "Fastest build"}};
  results.most_rows = most_results_in_terminal;
  results.note = fmt::format(
      "Builds with one result gave the same bits throughout. Differences are from {}, and errors "
      "from the exact value on ordinary inputs, both in ULPs. {}",
      study.builds.front().comparison.target, ulp_legend);
  FactList members{"The builds that give each result"};
  for (const auto& [group, builds] : groups) {
    results.rows.push_back(with_figures({std::to_string(group), std::to_string(builds.size())},
                                        *fastest_first(builds).front()));
    members.facts.emplace_back(fmt::format("Result {}", group), members_text(builds));
  }
  return {results, failures, Section{"", {members, build_sheet(groups, study)}, Shown::detail}};
}

std::vector<Block> study_plot(const FunctionReport& function) {
  auto drawn = error_against_time(function);
  return drawn ? std::vector<Block>{std::move(*drawn)} : std::vector<Block>{};
}

std::string study_answer(const FunctionReport& function) {
  const FlagStudy& study = *function.study;
  if (study.builds.empty()) {
    return fmt::format("No build of {} was compared.", function.name);
  }
  const StudiedBuild& baseline = study.builds.front();
  const auto same = std::ranges::count_if(study.builds, [&](const StudiedBuild& one) {
    return one.group && one.group == baseline.group;
  });
  auto answer =
      fmt::format("Of {} of {}, {} gave the bits of {} for the {} tried.",
                  counted(study.builds.size(), "build"), function.name,
                  std::cmp_equal(same, study.builds.size()) ? "all" : std::to_string(same),
                  build_label(baseline), counted(baseline.comparison.cases, "input"));
  const auto add_fastest = [&](const std::string& which, const std::optional<std::string>& name) {
    const auto found = std::ranges::find_if(study.builds, [&](const StudiedBuild& one) {
      return one.comparison.target == name && one.quality.nanoseconds;
    });
    if (found != study.builds.end()) {
      answer += fmt::format(" The fastest {} is {}, at {} a call{}.", which, *name,
                            time_text(*found->quality.nanoseconds), gain_text(*found, baseline));
    }
  };
  add_fastest("of those", study.fastest_with_same_bits);
  add_fastest(fmt::format("within {} ULP", function.max_ulp.value_or(0)),
              study.fastest_within_tolerance);
  return answer;
}

}  // namespace ulpscope::audit
