#include "src/commands/common/from_tally.h"

#include <fmt/core.h>

#include "src/judge/bounds.h"

namespace ulpscope {
namespace {

Accuracy accuracy_in_force(const Subject& subject, const Tally& tally,
                           const Documentation& documentation) {
  const bool approximated =
      tally.by_cause[static_cast<std::size_t>(Cause::approximation)].count > 0;
  if (is_approximated(subject.operation->family) ? subject.rounding != Rounding::nearest
                                                 : !approximated) {
    return {};
  }
  const Operation* ran = tally.was_substituted ? fast_substitute(subject) : subject.operation;
  return documentation.accuracy_of(ran->name, *subject.format);
}

std::vector<Deviation> deviations_in(const Subject& subject, const Tally& tally,
                                     const Documentation& documentation, const Accuracy& accuracy) {
  std::vector<Deviation> deviations;
  for (const auto& facts : all_causes()) {
    const auto& [count, undocumented, best] = tally.by_cause[static_cast<std::size_t>(facts.cause)];
    const auto& example = best.example();
    if (!example) {
      continue;
    }
    auto source = documentation.source_for(facts.cause, subject);
    if (source.empty() && undocumented == 0) {
      // The diagnosis excused these cases one by one: by the bound, or for their operands.
      source = facts.kind == Kind::missing_flags
                   ? documentation.source_for(Cause::signalling_nan, subject)
                   : std::string(accuracy.source);
    }
    Variant variant{std::string(facts.name), count, undocumented, source,
                    witness_of(subject, *example, facts.kind == Kind::missing_flags)};
    const bool is_new = deviations.empty() || deviations.back().kind != name_of(facts.kind);
    Deviation& deviation = is_new ? deviations.emplace_back() : deviations.back();
    if (is_new || (deviation.documented && undocumented > 0)) {
      deviation = {std::string(name_of(facts.kind)),
                   tally.by_kind[static_cast<std::size_t>(facts.kind)],
                   undocumented == 0,
                   std::string(name_of(facts.standing)),
                   std::string(facts.clause),
                   variant.witness,
                   std::move(deviation.variants)};
    }
    deviation.variants.push_back(std::move(variant));
  }
  return deviations;
}

}  // namespace

Witness witness_of(const Subject& subject, const Example& example, bool with_flags) {
  Witness witness{{},
                  to_hex(subject.result_format(), example.got),
                  to_hex(subject.result_format(), example.expected)};
  for (const Bits operand : example.operands) {
    witness.inputs.push_back(to_hex(*subject.format, operand));
  }
  if (with_flags) {
    witness.got_flags = describe_flags(example.got_flags);
    witness.expected_flags = describe_flags(example.expected_flags);
  }
  return witness;
}

Result result_of(const Subject& subject, const Tally& tally, const Documentation& documentation) {
  Result result;
  result.op = subject.operation->name;
  result.family = name_of(subject.operation->family);
  result.format = subject.format->name;
  result.result_format = subject.result_format().name;
  result.rounding = name_of(subject.rounding);
  result.cases = tally.cases;
  if (tally.uncertain > 0) {
    result.uncertain = tally.uncertain;
  }
  result.misrounded = tally.misrounded;
  result.max_ulp_error = tally.max_ulp_error;
  result.max_ulp_distance = static_cast<double>(tally.max_ulp_distance);
  if (const auto& worst = tally.worst.example()) {
    result.worst = witness_of(subject, *worst);
  }
  const auto accuracy = accuracy_in_force(subject, tally, documentation);
  if (!accuracy.source.empty()) {
    result.bound = accuracy.describe();
    result.bound_source = accuracy.source;
  }
  result.deviations = deviations_in(subject, tally, documentation, accuracy);
  return result;
}

Deviation deviation_of(Cause cause, std::uint64_t count, const std::string& source,
                       const Witness& witness) {
  const auto& facts = facts_of(cause);
  return {std::string(name_of(facts.kind)),
          count,
          !source.empty(),
          std::string(name_of(facts.standing)),
          std::string(facts.clause),
          witness,
          {{std::string(facts.name), count, source.empty() ? count : 0, source, witness}}};
}

std::string digest_text(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

}  // namespace ulpscope
