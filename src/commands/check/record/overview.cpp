#include "src/commands/check/record/overview.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/judge/causes.h"
#include "src/output/label.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

std::string target_in_words(const Compiler& compiler) {
  if (compiler.target == "host" || compiler.target == "cuda") {
    return fmt::format("the {} ({})", compiler.target == "host" ? "CPU" : "GPU", compiler.target);
  }
  return labelled(compiler.target, compiler.origin);
}

bool changes_values(const Variant& variant) {
  const CauseFacts* facts = find_cause(variant.name);
  return facts == nullptr ||
         (facts->standing != Standing::undefined && facts->cause != Cause::either_zero &&
          facts->kind != Kind::nan_payload && facts->kind != Kind::missing_flags);
}

}  // namespace

Area area_of(const std::string& op, const std::string& family) {
  if (family == "library" || family == "intrinsic" || op == "remainder" || op == "fmod") {
    return Area::functions;
  }
  if (family == "pattern" || family == "matrix") {
    return Area::formulas;
  }
  return family == "arithmetic" ? Area::arithmetic : Area::conversions;
}

std::string name_of(Area area) {
  return std::array{"basic arithmetic", "formulas such as a*b + c", "math functions",
                    "conversions and comparisons"}
      .at(static_cast<std::size_t>(area));
}

bool was_named(const Request& request, const std::string& name) {
  return std::ranges::any_of(request.ops,
                             [&](const std::string& op) { return lower_case(trim(op)) == name; });
}

bool is_usual(const Request& request, const std::string& format, const std::string& rounding) {
  return !request.vectors.empty() ||
         ((!request.formats.empty() || format == "f32" || format == "f64") &&
          (!request.roundings.empty() || rounding == "nearest"));
}

bool is_usual(const Request& request, const Result& result) {
  const Format* result_format = find_format(result.result_format);
  const bool is_rare =
      result.family == "intrinsic" ||
      (result_format != nullptr && !result_format->is_integer() && result_format->width <= 8);
  return !result.study && is_usual(request, result.format, result.rounding) &&
         (!is_rare || was_named(request, result.op) || was_named(request, result.family) ||
          !request.vectors.empty());
}

bool is_museum_piece(const Record& record, const Compiler& compiler) {
  return record.request.targets.empty() && compiler.target == "sm_13";
}

bool is_main_target(const Record& record, const Compiler& compiler) {
  return !record.request.targets.empty() || !record.request.vectors.empty() ||
         (compiler.target.find(':') == std::string::npos && !is_museum_piece(record, compiler));
}

std::string targets_in_words(const Run<Record>& run, const std::vector<std::string>& targets) {
  std::vector<std::string> names;
  for (const auto& target : targets) {
    const Compiler* compiler = run.record->environment.compiler_for(target);
    names.push_back(compiler == nullptr ? target : target_in_words(*compiler));
  }
  return listed(names, 3);
}

std::string sentences_by_target(const Run<Record>& run,
                                const std::vector<std::pair<std::string, std::string>>& outcomes) {
  constexpr std::size_t most_sentences = 3;
  std::vector<std::string> distinct;
  for (const auto& [target, outcome] : outcomes) {
    add_once(distinct, outcome);
  }
  std::vector<std::string> sentences;
  for (const auto& shared : distinct) {
    if (sentences.size() == most_sentences) {
      sentences.emplace_back("The other targets differ from these, as the tables show.");
      break;
    }
    std::vector<std::string> targets;
    for (const auto& [target, outcome] : outcomes) {
      if (outcome == shared) {
        targets.push_back(target);
      }
    }
    sentences.push_back(fmt::format("On {}, {}", targets_in_words(run, targets), shared));
  }
  return join(sentences, " ");
}

std::vector<std::string> kinds_that_change_values(const std::vector<const Result*>& results) {
  std::vector<std::string> kinds;
  for (const Result* result : results) {
    for (const Deviation& deviation : result->deviations) {
      if (std::ranges::any_of(deviation.variants, changes_values)) {
        add_once(kinds, deviation.kind);
      }
    }
  }
  return kinds;
}

std::string kinds_in_words(std::vector<std::string> kinds) {
  if (std::ranges::count(kinds, "flushed-result") != 0 && std::erase(kinds, "flushed-input") != 0) {
    std::ranges::replace(kinds, std::string("flushed-result"), "tiny numbers flushed to zero");
  }
  for (auto& kind : kinds) {
    kind = std::string(plain_name_of(kind));
  }
  return listed(kinds, 6);
}

}  // namespace ulpscope::check
