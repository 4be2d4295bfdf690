#include "src/commands/audit/record/study_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "src/commands/audit/record/audit_words.h"
#include "src/output/label.h"
#include "src/output/layout.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;

std::string name_of(const StudiedBuild& build) {
  return labelled(build.comparison.target, build.comparison.origin);
}

Strings figures_of(const StudiedBuild& build) {
  const AuditedTarget& one = build.comparison;
  const Quality& quality = build.quality;
  const auto ulps = [](const std::optional<double>& value) {
    return value ? error_text(*value) : "-";
  };
  return {describe_share(one.differing, one.cases),
          one.class_changes != 0 ? "NaN/inf" : error_text(one.max_ulp_distance),
          ulps(quality.mean_ulp_error),
          ulps(quality.max_ulp_error),
          quality.nanoseconds ? time_text(*quality.nanoseconds) : "-",
          name_of(build)};
}

/// Builds that differ only in their level are named together, as in "gcc:-O{1,2} -ffast-math".
std::string members_text(const std::vector<const StudiedBuild*>& members) {
  std::vector<std::pair<std::array<std::string, 2>, Strings>> families;
  for (const auto* member : members) {
    const auto name = name_of(*member);
    const auto level = std::min(name.rfind("-O"), name.size());
    const auto end = std::min(name.find(' ', level), name.size());
    const std::array around{name.substr(0, std::min(level + 2, end)), name.substr(end)};
    if (families.empty() || families.back().first != around) {
      families.push_back({around, {}});
    }
    families.back().second.push_back(name.substr(around[0].size(), end - around[0].size()));
  }
  Strings names;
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

}  // namespace

std::string study_text(const FunctionReport& function, bool detail) {
  const FlagStudy& study = *function.study;
  if (study.builds.empty()) {
    return "";
  }
  std::map<std::uint64_t, std::vector<const StudiedBuild*>> groups;
  std::string failures;
  for (const auto& build : study.builds) {
    if (build.group) {
      groups[*build.group].push_back(&build);
    } else {
      failures += wrapped(build.comparison.failure.value_or("no result"),
                          "  " + name_of(build) + ": ", "    ");
    }
  }
  Table table(">>>>>>><");
  table.add({"  result", "builds", "differ", "by up to", "mean error", "max error", "time",
             detail ? "build" : "fastest build"});
  std::string members;
  for (const auto& [group, builds] : groups) {
    const auto* fastest = std::ranges::min(builds, {}, [](const StudiedBuild* one) {
      return std::pair(!one->fastest_of_group, one->quality.nanoseconds.value_or(1e300));
    });
    for (const auto* build : detail ? builds : std::vector{fastest}) {
      Strings row{std::to_string(group), std::to_string(builds.size())};
      std::ranges::move(figures_of(*build), std::back_inserter(row));
      table.add(row);
    }
    members +=
        detail ? ""
               : wrapped(members_text(builds), fmt::format("{:>8}  ", group), std::string(10, ' '));
  }
  const auto& first = study.builds.front().comparison;
  const auto best = [&](const std::string& kept, const std::optional<std::string>& name) {
    const auto found = std::ranges::find_if(study.builds, [&](const StudiedBuild& one) {
      return one.comparison.target == name && one.quality.nanoseconds;
    });
    return found == study.builds.end()
               ? ""
               : wrapped(fmt::format("Fastest {}: {}, at {} a call{}.", kept, *name,
                                     time_text(*found->quality.nanoseconds),
                                     gain_text(*found, study.builds.front())));
  };
  return wrapped(fmt::format("{} give {} on {}. Differences are from {}, and errors from the exact "
                             "value on ordinary inputs, both in ULPs.",
                             counted(study.builds.size(), "build"),
                             counted(study.groups, "distinct result"),
                             counted(first.cases, "input"), first.target),
                 "  ") +
         table.text() + (detail ? "" : "\n") + members + failures + "\n" +
         best("with the same bits", study.fastest_with_same_bits) +
         best(fmt::format("within {} ULP of those", function.max_ulp.value_or(0)),
              study.fastest_within_tolerance);
}

}  // namespace ulpscope::audit
