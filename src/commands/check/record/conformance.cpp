#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "src/commands/check/record/overview.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/result_words.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

using Results = std::vector<const Result*>;

template <class Condition>
Results those(Results results, const Condition& holds) {
  std::erase_if(results, [&](const Result* result) { return !holds(*result); });
  return results;
}

Results main_results(const Record& record, std::initializer_list<Area> areas) {
  Results found;
  for (const Result& result : record.results) {
    const Compiler* compiler = record.environment.compiler_for(result.target);
    if (compiler != nullptr && is_main_target(record, *compiler) &&
        is_usual(record.request, result) && (result.cases > 0 || result.failure) &&
        std::ranges::count(areas, area_of(result.op, result.family)) != 0) {
      found.push_back(&result);
    }
  }
  return found;
}

std::vector<std::string> targets_of(const Results& results) {
  std::vector<std::string> targets;
  for (const Result* result : results) {
    add_once(targets, result->target);
  }
  return targets;
}

std::string operations_in_words(std::vector<std::string> ops, const char* name_of_many) {
  static const std::map<std::string, std::string> symbols{
      {"add", "+"}, {"sub", "-"}, {"mul", "*"}, {"div", "/"}, {"mul_add", "a*b + c"}};
  constexpr std::size_t most_named = 6;
  if (std::ranges::count(ops, "div") != 0) {
    std::erase(ops, "rcp");
  }
  for (auto& op : ops) {
    op = symbols.contains(op) ? symbols.at(op) : op;
  }
  return name_of_many != nullptr && ops.size() > most_named ? name_of_many
                                                            : listed(ops, most_named);
}

/// Such as "+ and * in float and double". It names no operation in a format that `results` lack.
std::string subjects_in_words(const Results& results, const char* name_of_many = nullptr) {
  std::vector<std::string> formats;
  std::vector<std::string> roundings;
  for (const Result* result : results) {
    add_once(formats, result->format);
    add_once(roundings, result->rounding);
  }
  std::vector<std::pair<std::string, std::vector<std::string>>> formats_by_ops;
  for (const auto& format : formats) {
    std::vector<std::string> ops;
    for (const Result* result :
         those(results, [&](const Result& one) { return one.format == format; })) {
      add_once(ops, result->op);
    }
    const auto words = operations_in_words(ops, name_of_many);
    if (formats_by_ops.empty() || formats_by_ops.back().first != words) {
      formats_by_ops.push_back({words, {}});
    }
    formats_by_ops.back().second.push_back(format);
  }
  std::vector<std::string> parts;
  for (auto& [ops, its_formats] : formats_by_ops) {
    std::ranges::replace(its_formats, std::string("f32"), "float");
    std::ranges::replace(its_formats, std::string("f64"), "double");
    parts.push_back(ops + " in " + listed(its_formats));
  }
  const bool is_nearest = roundings == std::vector<std::string>{"nearest"};
  return join(parts, ", and ") + (is_nearest ? "" : " (rounding " + listed(roundings) + ")");
}

/// What one target did with `results`, to follow "On the CPU, ".
std::string outcome_of(const Results& results, bool are_formulas, const Request& request) {
  const auto* rule =
      are_formulas ? "the values of the source as written" : "the values that IEEE 754 prescribes";
  const auto* name_of_many = are_formulas ? "formulas such as a*b + c" : "basic operations";
  const auto wrong = those(results, [](const Result& one) {
    return one.failure || !kinds_that_change_values({&one}).empty();
  });
  if (!wrong.empty()) {
    auto kinds = kinds_that_change_values(wrong);
    if (!those(wrong, [](const Result& one) { return one.failure.has_value(); }).empty()) {
      kinds.emplace_back("a run that failed");
    }
    return fmt::format("{} did not always give {}, because of {}.",
                       subjects_in_words(wrong, name_of_many), rule, kinds_in_words(kinds));
  }
  // Of many basic operations, these say most to a reader.
  auto named = those(results, [](const Result& one) { return one.family == "arithmetic"; });
  if (named.empty() || std::ranges::all_of(results, [&](const Result* one) {
        return was_named(request, one->op);
      })) {
    named = results;
  }
  const bool has_open_cases = std::ranges::any_of(named, [](const Result* result) {
    return result->misrounded > 0 ||
           std::ranges::count(result->deviations, "integer-conversion", &Deviation::kind) != 0;
  });
  return fmt::format("{} gave {} in every case tried{}.",
                     subjects_in_words(named, are_formulas ? name_of_many : "the operations"), rule,
                     has_open_cases ? " that C defines" : "");
}

/// A sentence for each group of targets with the same outcome.
std::string conformance_in(const Run<Record>& run, const Results& results, bool are_formulas) {
  std::vector<std::pair<std::string, std::string>> outcomes;
  for (const auto& target : targets_of(results)) {
    outcomes.emplace_back(
        target, outcome_of(those(results, [&](const Result& one) { return one.target == target; }),
                           are_formulas, run.record->request));
  }
  return sentences_by_target(run, outcomes);
}

/// What is worse than any error in ULPs comes first.
std::string accuracy_in(const Run<Record>& run, const Results& results) {
  std::vector<std::string> sentences;
  const auto say = [&](const Results& some, const char* what) {
    if (!some.empty()) {
      sentences.push_back(fmt::format("On {}, {} {}.", targets_in_words(run, targets_of(some)),
                                      subjects_in_words(some), what));
    }
  };
  say(those(results, [](const Result& one) { return one.failure.has_value(); }),
      "failed to run to the end");
  say(those(results,
            [](const Result& one) {
              return std::ranges::any_of(one.deviations, [](const Deviation& deviation) {
                return deviation.kind == "class-change" || deviation.kind == "finite-math";
              });
            }),
      "gave results that are wrongly NaN, infinite or finite");
  if (const auto finished = those(results, [](const Result& one) { return !one.failure; });
      !finished.empty()) {
    const Result& worst = **std::ranges::max_element(finished, {}, &Result::max_ulp_error);
    sentences.push_back(fmt::format(
        "{} largest error seen in a math function is {} ULP, in {} on {}{}. A ULP is the step "
        "between neighbouring numbers.",
        sentences.empty() ? "The" : "Otherwise, the", describe_ulps(worst.max_ulp_error),
        describe_subject(worst), targets_in_words(run, {worst.target}),
        worst.bound || worst.misrounded == 0 || worst.family == "arithmetic"
            ? ""
            : ", to which no error bound applies"));
  }
  return join(sentences, " ");
}

/// The operations that the user named and that a named target does not have.
std::string what_did_not_run(const Run<Record>& run) {
  const Record& record = *run.record;
  if (record.request.targets.empty() || record.interrupted) {
    return "";
  }
  const auto named = those(
      main_results(record, {Area::arithmetic, Area::formulas, Area::functions, Area::conversions}),
      [&](const Result& one) { return was_named(record.request, one.op); });
  std::vector<std::pair<std::string, std::string>> outcomes;
  for (const Compiler& compiler : record.environment.compilers) {
    const auto lacking = those(named, [&](const Result& one) {
      return std::ranges::none_of(record.results, [&](const Result& own) {
        return own.target == compiler.target && std::tie(own.op, own.format, own.rounding) ==
                                                    std::tie(one.op, one.format, one.rounding);
      });
    });
    if (!lacking.empty()) {
      outcomes.emplace_back(compiler.target,
                            "there is no " + subjects_in_words(lacking) + " to check.");
    }
  }
  return sentences_by_target(run, outcomes);
}

}  // namespace

std::vector<std::string> conformance_sentences(const Run<Record>& run, bool has_pair) {
  const Request& request = run.record->request;
  const auto basic = main_results(*run.record, {Area::arithmetic, Area::conversions});
  const auto formulas = main_results(*run.record, {Area::formulas});
  const auto functions = main_results(*run.record, {Area::functions});
  std::vector<std::string> sentences{conformance_in(run, basic, false)};
  // The comparison of a pair says what becomes of formulas.
  constexpr std::size_t few_targets = 4;
  const bool is_notable = !has_pair && targets_of(formulas).size() <= few_targets &&
                          !kinds_that_change_values(formulas).empty();
  if (basic.empty() || is_notable) {
    sentences.push_back(conformance_in(run, formulas, true));
  }
  const bool were_functions_named = std::ranges::any_of(functions, [&](const Result* one) {
    return !request.ops.empty() && one->family != "arithmetic";
  });
  if (basic.empty() || were_functions_named) {
    sentences.push_back(accuracy_in(run, functions));
  }
  sentences.push_back(what_did_not_run(run));
  return sentences;
}

}  // namespace ulpscope::check
