#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/commands/check/record/overview.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/result_words.h"
#include "support/add_once.h"

namespace ulpscope::check {
namespace {

using Results = std::vector<const Result*>;

Results main_results(const Record& record, Area area) {
  Results found;
  for (const Result& result : record.results) {
    const Compiler* compiler = record.environment.compiler_for(result.target);
    if (compiler != nullptr && is_main_target(record, *compiler) &&
        is_usual(record.request, result) && area_of(result.op, result.family) == area &&
        (result.cases > 0 || result.failure)) {
      found.push_back(&result);
    }
  }
  return found;
}

/// Such as "+, -, * and / in float and double".
std::string what_was_tried(const Results& results, Area area) {
  static const std::map<std::string, std::string> symbols{
      {"add", "+"}, {"sub", "-"}, {"mul", "*"}, {"div", "/"}};
  constexpr std::size_t most_named = 6;
  std::vector<std::string> ops;
  std::vector<std::string> formats;
  for (const Result* result : results) {
    add_once(ops, symbols.contains(result->op) ? symbols.at(result->op) : result->op);
    add_once(formats, result->format);
  }
  if (std::ranges::count(ops, "/") != 0) {
    std::erase(ops, "rcp");
  }
  std::ranges::replace(formats, std::string("f32"), "float");
  std::ranges::replace(formats, std::string("f64"), "double");
  const bool is_named = ops.size() <= (area == Area::arithmetic ? most_named : 2);
  return fmt::format("{} in {}", is_named ? listed(ops, most_named) : name_of(area),
                     listed(formats));
}

/// Targets that depart from the correct results for the same reasons, or not at all.
struct Alike {
  std::string reasons;
  std::string tried;
  std::vector<std::string> targets;
};

std::vector<Alike> targets_alike(const Results& results, Area area) {
  std::vector<std::string> targets;
  for (const Result* result : results) {
    add_once(targets, result->target);
  }
  std::vector<Alike> groups;
  for (const auto& target : targets) {
    auto own = results;
    std::erase_if(own, [&](const Result* result) { return result->target != target; });
    auto kinds = kinds_that_change_values(own);
    if (std::ranges::any_of(own, [](const Result* one) { return one->failure.has_value(); })) {
      kinds.emplace_back("a run that failed");
    }
    const Alike its{kinds_in_words(kinds), what_was_tried(own, area), {}};
    auto group = std::ranges::find_if(groups, [&](const Alike& other) {
      return other.reasons == its.reasons && other.tried == its.tried;
    });
    group = group == groups.end() ? groups.insert(group, its) : group;
    group->targets.push_back(target);
  }
  std::ranges::stable_partition(groups, [](const Alike& group) { return group.reasons.empty(); });
  return groups;
}

std::string conformance_in(const Run<Record>& run, const Results& results, Area area) {
  constexpr std::size_t most_groups = 3;
  const bool is_formula = area == Area::formulas;
  const auto groups = targets_alike(results, area);
  std::string text;
  for (std::size_t index = 0; index < std::min(groups.size(), most_groups); ++index) {
    const auto& [reasons, tried, targets] = groups[index];
    const auto who = targets_in_words(run, targets);
    const auto* rule =
        is_formula ? "the values of the source as written" : "the values that IEEE 754 prescribes";
    text += text.empty() ? "" : " ";
    if (reasons.empty()) {
      text += fmt::format("On {}, {} gave {} in every case tried{}.", who, tried, rule,
                          area == Area::conversions ? " whose result C defines" : "");
    } else if (index > 0 && tried == groups[index - 1].tried && groups[index - 1].reasons.empty()) {
      text += fmt::format("On {} that was not so, because of {}.", who, reasons);
    } else {
      text += fmt::format("On {}, {} did not always give {}, because of {}.", who, tried, rule,
                          reasons);
    }
  }
  return groups.size() > most_groups ? text + " The table has the other targets." : text;
}

std::string largest_error_in(const Run<Record>& run, const Results& results) {
  const Result& worst = **std::ranges::max_element(results, {}, &Result::max_ulp_error);
  const bool has_wrong_class = std::ranges::any_of(results, [](const Result* result) {
    return std::ranges::any_of(result->deviations, [](const Deviation& deviation) {
      return deviation.kind == "class-change" || deviation.kind == "finite-math";
    });
  });
  return fmt::format(
      "The largest error seen in a math function is {} ULP, in {} on {}{}. A ULP is the step "
      "between neighbouring numbers, so correct rounding stays within 0.5.",
      describe_ulps(worst.max_ulp_error), describe_subject(worst),
      targets_in_words(run, {worst.target}),
      has_wrong_class ? ", not counting results that are wrongly NaN, infinite or finite" : "");
}

}  // namespace

std::vector<std::string> conformance_sentences(const Run<Record>& run, bool has_pair) {
  std::vector<std::string> sentences;
  for (const Area area : all_areas) {
    const auto results = main_results(*run.record, area);
    // The comparison of a pair says what becomes of formulas.
    if (!results.empty() && (sentences.empty() || (area == Area::formulas && !has_pair))) {
      sentences.push_back(area == Area::functions ? largest_error_in(run, results)
                                                  : conformance_in(run, results, area));
    }
  }
  return sentences;
}

}  // namespace ulpscope::check
