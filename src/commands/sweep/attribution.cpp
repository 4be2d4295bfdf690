#include "src/commands/sweep/attribution.h"

#include <algorithm>

#include "src/commands/common/from_tally.h"
#include "src/judge/judge.h"
#include "src/targets/environment.h"

namespace ulpscope::sweep {
namespace {

/// No platform says how near a user's function is to an expression, so an error of any size is only
/// measured. A NaN or an infinity in the wrong place is a fault.
void add_deviation_from_expression(SweepResult& result, const Subject& subject,
                                   const Judged& witness, std::uint64_t count) {
  constexpr std::array causes{Cause::class_change, Cause::signed_zero, Cause::flushed_input,
                              Cause::flushed_result};
  if (const auto finding = witness.verdict.finding; finding != filter::no_finding) {
    const auto& facts = facts_of(causes.at(finding));
    result.deviations.push_back({std::string(name_of(facts.kind)),
                                 count,
                                 finding != filter::class_change,
                                 std::string(name_of(facts.standing)),
                                 std::string(facts.clause),
                                 witness_of(subject, witness),
                                 {}});
  }
}

}  // namespace

Witness witness_of(const Subject& subject, const Judged& judged) {
  return witness_of(subject, Example{0, judged.operands, judged.got, judged.expected.rounded.bits});
}

SweepResult blank_result(SweptFunction& swept) {
  const Subject& subject = swept.subject();
  SweepResult result;
  result.target = swept.build().name();
  result.origin = name_of(swept.build().description().origin);
  if (swept.module().may_be_uncertain(swept.kernel())) {
    result.may_be_uncertain = true;
  }
  result.op = subject.operation->name;
  result.format = subject.format->name;
  result.result_format = subject.result_format().name;
  result.rounding = name_of(subject.rounding);
  if (swept.kernel().user) {
    result.function = swept.kernel().user->name;
  }
  return result;
}

Accuracy accuracy_for(SweptFunction& swept) {
  const Subject& subject = swept.subject();
  const Documentation& documentation = swept.build().documentation();
  const Accuracy ieee_754{{{Measure::ulp_distance, 0}}, "IEEE 754"};
  if (is_compound(subject.operation->family) || swept.expression() != nullptr) {
    return {};
  }
  if (is_basic(subject.operation->family) &&
      !documentation.allowed_for(subject).contains(Cause::approximation)) {
    return ieee_754;
  }
  if (subject.rounding != Rounding::nearest) {
    return {};
  }
  const Operation* substitute = swept.build().substitute_in(subject);
  const Operation* ran = substitute != nullptr ? substitute : subject.operation;
  // CUDA's fast math does that to division too, whose bound then leaves out huge divisors.
  if (documentation.toolchain() == Toolchain::nvrtc && documentation.has_flag("--use_fast_math") &&
      ran->name == "div" && *subject.format == f32) {
    ran = find_operation("__fdividef");
  }
  const auto accuracy = documentation.accuracy_of(ran->name, *subject.format);
  const bool is_exact = is_basic(subject.operation->family) &&
                        documentation.toolchain() == Toolchain::opencl && accuracy.bounds.empty() &&
                        !documentation.allowed_for(subject).contains(Cause::fast_function);
  return is_exact ? ieee_754 : accuracy;
}

void ReachTally::add(std::span<const Bits> operands) {
  (accuracy_.bound_at(format_, operands) != nullptr ? reach_.some_covered : reach_.some_uncovered) =
      true;
}

bool ReachTally::is_needed() const {
  return !std::ranges::all_of(accuracy_.bounds, &Domain::is_everything, &Bound::domain);
}

std::optional<BoundReach> ReachTally::conclude(const std::optional<Judged>& worst) const {
  if (!is_needed()) {
    return std::nullopt;
  }
  auto reach = reach_;
  reach.worst_covered = worst && accuracy_.bound_at(format_, worst->operands) != nullptr;
  return reach;
}

void add_deviation(SweepResult& result, SweptFunction& swept, const Judged& witness,
                   std::uint64_t count) {
  const Subject& subject = swept.subject();
  if (swept.expression() != nullptr) {
    add_deviation_from_expression(result, subject, witness, count);
    return;
  }
  // Repeated, the case also runs in the vector body of a loop, as it did in the sweep.
  constexpr std::size_t repeats = 64;
  const Batch batch(subject, 0, cases_of(subject, std::vector(repeats, witness.operands)));
  KernelOutput output{BitArray(subject.result_format(), repeats), {}};
  for (std::size_t index = 0; index < repeats; ++index) {
    output.results.set(index, witness.got);
  }
  auto target = swept.build().for_judging(batch);
  target.has_exception_flags = true;  // The output has no flags, so none are judged.
  auto found =
      result_of(subject, judge(batch, output, target), swept.build().documentation()).deviations;
  if (found.empty()) {
    return;
  }
  Deviation& deviation = found.front();
  deviation.count = count;
  deviation.variants.clear();
  const auto same = std::ranges::find(result.deviations, deviation.kind, &Deviation::kind);
  if (same == result.deviations.end()) {
    result.deviations.push_back(deviation);
    return;
  }
  deviation.count = same->count += count;
  if (same->documented && !deviation.documented) {
    *same = deviation;
  }
}

}  // namespace ulpscope::sweep
