#include "src/commands/check/record/highlights.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "src/commands/common/findings.h"
#include "src/commands/common/replay.h"
#include "src/judge/causes.h"
#include "src/output/layout.h"

namespace ulpscope {
namespace {

using enum Cause;

// What changes the numbers of ordinary programs comes before what only changes special cases.
constexpr std::array by_interest{contraction,
                                 flushed_reciprocal,
                                 narrowed_operands,
                                 nan_to_zero,
                                 sign_operation_alters_nan,
                                 flushed_result,
                                 reassociation,
                                 finite_math,
                                 excess_precision,
                                 truncated_accumulation,
                                 approximation,
                                 fast_function,
                                 reciprocal,
                                 flushed_input,
                                 saturation,
                                 nan_to_other,
                                 not_clamped,
                                 math_library,
                                 signed_zero,
                                 missing_rounding_mode};

/// Prefers a GPU, as the less familiar side; after that, results come in the order of the
/// catalogue.
Sighting first_sighting(const Record& record, std::string_view cause) {
  Sighting found;
  const bool is_survey = record.request.formats.empty() && record.request.vectors.empty();
  for (const auto& result : record.results) {
    if (is_survey && result.format != "f32" && result.format != "f64") {
      continue;  // Few programs would meet it.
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
      found = found.result != nullptr ? found : Sighting{&result, &*variant};
    }
  }
  return found;
}

}  // namespace

std::vector<Sighting> notable_sightings(const Record& record, std::size_t most) {
  std::vector<Sighting> sightings;
  for (const Cause cause : by_interest) {
    const auto sighting = first_sighting(record, facts_of(cause).name);
    if (sighting.result != nullptr && sighting.result->origin != "exact" &&
        sightings.size() < most) {
      sightings.push_back(sighting);
    }
  }
  return sightings;
}

std::string highlights(const Record& record, std::size_t most) {
  std::string text;
  for (const auto& [result, variant] : notable_sightings(record, most)) {
    const auto& facts = *find_cause(variant->name);
    auto witness = variant->witness;
    if (facts.standing == Standing::undefined) {
      witness.expected = witness.got;  // No result is the right one.
    }
    const auto example = facts.kind == Kind::nan_payload ? witness_in_hex(*result, witness)
                                                         : witness_in_decimal(*result, witness);
    text += wrapped(fmt::format("{}: {}: {} {}", result->target, facts.description, result->format,
                                example),
                    "  ", "      ") +
            replay_line(replay_command(record, *result, witness), 6);
  }
  return text;
}

}  // namespace ulpscope
