#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/result_words.h"
#include "src/judge/causes.h"
#include "src/output/label.h"

namespace ulpscope::check {
namespace {

// What changes the numbers of ordinary programs comes before what only changes special cases.
constexpr std::array by_interest{Cause::contraction,
                                 Cause::flushed_reciprocal,
                                 Cause::narrowed_operands,
                                 Cause::nan_to_zero,
                                 Cause::sign_operation_alters_nan,
                                 Cause::flushed_result,
                                 Cause::reassociation,
                                 Cause::finite_math,
                                 Cause::excess_precision,
                                 Cause::truncated_accumulation,
                                 Cause::approximation,
                                 Cause::fast_function,
                                 Cause::reciprocal,
                                 Cause::flushed_input,
                                 Cause::saturation,
                                 Cause::nan_to_other,
                                 Cause::not_clamped,
                                 Cause::math_library,
                                 Cause::signed_zero,
                                 Cause::missing_rounding_mode};

/// Prefers a GPU, as the less familiar side; after that, results come in the order of the
/// catalogue.
DeviationExample first_example(const Record& record, std::string_view cause) {
  DeviationExample found{};
  const bool is_survey = record.request.formats.empty() && record.request.vectors.empty();
  for (const auto& result : record.results) {
    if (is_survey && result.format != "f32" && result.format != "f64") {
      continue;  // Few programs would meet it.
    }
    if (result.study) {
      continue;  // A study has a section of its own.
    }
    for (const auto& deviation : result.deviations) {
      const auto variant = std::ranges::find(deviation.variants, cause, &Variant::name);
      if (variant == deviation.variants.end() || variant->undocumented > 0) {
        continue;
      }
      const Compiler* compiler = record.environment.compiler_for(result.target);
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
  const auto describe = facts.kind == Kind::nan_payload ? witness_in_hex : witness_in_decimal;
  auto card = example.card(*run.record);
  card.title = folded_card_title;
  return {Tone::notable,
          fmt::format("{}: {}: {} {}", target_label(result.target, result.origin, run.name),
                      facts.description, result.format, describe(result, example.witness())),
          card};
}

}  // namespace

Section highlight_section(const CheckRuns& runs) {
  constexpr std::size_t most_in_all = 10;
  constexpr std::size_t many_targets = 12;
  Section section{"Documented, and worth knowing"};
  std::size_t targets = 0;
  for (const auto& run : runs) {
    targets += run.record->environment.compilers.size();
  }
  section.most_blocks = targets > many_targets ? 5 : 8;
  for (const Cause cause : by_interest) {
    for (const auto& run : runs) {
      const auto example = first_example(*run.record, facts_of(cause).name);
      if (example.result != nullptr && example.result->origin != "exact" &&
          section.blocks.size() < most_in_all) {
        section.blocks.emplace_back(highlight(run, facts_of(cause), example));
        break;
      }
    }
  }
  return section;
}

}  // namespace ulpscope::check
