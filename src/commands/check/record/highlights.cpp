#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/overview.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/result_words.h"
#include "src/judge/causes.h"
#include "src/output/label.h"

namespace ulpscope::check {
namespace {

// What changes the numbers of ordinary programs comes before what only changes special cases.
constexpr std::array by_interest{Cause::contraction,        Cause::flushed_result,
                                 Cause::reassociation,      Cause::finite_math,
                                 Cause::flushed_reciprocal, Cause::narrowed_operands,
                                 Cause::excess_precision,   Cause::truncated_accumulation,
                                 Cause::approximation,      Cause::fast_function,
                                 Cause::reciprocal,         Cause::math_library,
                                 Cause::nan_to_zero,        Cause::sign_operation_alters_nan,
                                 Cause::flushed_input,      Cause::saturation,
                                 Cause::nan_to_other,       Cause::not_clamped,
                                 Cause::signed_zero,        Cause::missing_rounding_mode};

/// Prefers a GPU, as the less familiar side; after that, results come in the order of the
/// catalogue.
DeviationExample first_example(const Record& record, std::string_view cause, bool with_studies) {
  DeviationExample found{};
  const bool is_survey = record.request.formats.empty() && record.request.vectors.empty();
  for (const auto& result : record.results) {
    if (is_survey && result.format != "f32" && result.format != "f64") {
      continue;  // Few programs would meet it.
    }
    const Compiler* compiler = record.environment.compiler_for(result.target);
    if ((result.study && !with_studies) ||
        (compiler != nullptr && is_museum_piece(record, *compiler))) {
      continue;
    }
    for (const auto& deviation : result.deviations) {
      const auto variant = std::ranges::find(deviation.variants, cause, &Variant::name);
      if (variant == deviation.variants.end() || variant->undocumented > 0) {
        continue;
      }
      if (compiler != nullptr && !compiler->capability.empty()) {
        return {&result, &*variant};
      }
      found = found.result != nullptr ? found : DeviationExample{&result, &*variant};
    }
  }
  return found;
}

Statement highlight(const Run<Record>& run, const CauseFacts& facts,
                    const DeviationExample& example) {
  const Result& result = *example.result;
  auto card = example.card(*run.record);
  card.title = folded_card_title;
  if (facts.kind != Kind::nan_payload) {
    card.sentences.erase(card.sentences.begin());  // The statement gives the values in decimal.
  }
  return {
      Tone::plain,
      fmt::format("On {}, {}. In {}, {}.", target_label(result.target, result.origin, run.name),
                  facts.description, result.format, witness_in_words(result, example.witness())),
      card};
}

/// One example of each cause, from the first run that has it among its most interesting.
std::vector<std::pair<const Result*, Statement>> highlights(const CheckRuns& runs,
                                                            bool with_studies) {
  constexpr std::size_t most_of_a_run = 14;
  std::vector<std::pair<const Result*, Statement>> found;
  std::vector<std::size_t> counts(runs.size());
  for (const Cause cause : by_interest) {
    const auto found_before = found.size();
    for (std::size_t index = 0; index < runs.size(); ++index) {
      const auto example = first_example(*runs[index].record, facts_of(cause).name, with_studies);
      if (example.result != nullptr && example.result->origin != "exact" &&
          ++counts[index] <= most_of_a_run && found.size() == found_before) {
        found.emplace_back(example.result, highlight(runs[index], facts_of(cause), example));
      }
    }
  }
  return found;
}

}  // namespace

Section highlight_section(const CheckRuns& runs) {
  // With many targets or results, the tables fill the screen.
  constexpr std::size_t few_targets = 3;
  const bool has_room = runs.size() == 1 &&
                        runs.front().record->environment.compilers.size() <= few_targets &&
                        runs.front().record->agreement.empty();
  Section of_operations{"", {}, has_room ? Shown::open : Shown::detail, 3};
  for (auto& [result, statement] : highlights(runs, false)) {
    of_operations.blocks.emplace_back(std::move(statement));
  }
  // A study's witness is long, and the terminal has the study's own table.
  Section of_studies{"", {}, Shown::detail};
  for (auto& [result, statement] : highlights(runs, true)) {
    if (result->study) {
      of_studies.blocks.emplace_back(std::move(statement));
    }
  }
  return {"Examples of what is documented", {of_operations, of_studies}};
}

}  // namespace ulpscope::check
