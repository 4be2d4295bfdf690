#include "src/commands/sweep/swept_function.h"

#include <algorithm>
#include <cmath>

#include "reference/measures.h"
#include "src/commands/common/findings.h"
#include "src/judge/hypotheses.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::sweep {

Cases cases_of(const Subject& subject, std::span<const std::vector<Bits>> operands) {
  Cases cases(*subject.format, subject.operation->arity, operands.size());
  for (std::size_t index = 0; index < operands.size(); ++index) {
    cases.set(index, operands[index]);
  }
  return cases;
}

SweptFunction::SweptFunction(const Subject& subject, const TargetRecipe& recipe,
                             const std::shared_ptr<const Target>& target, Kernel kernel,
                             std::size_t devices, std::shared_ptr<const TrueExpression> expression)
    : expression_(std::move(expression)),
      subject_(subject),
      kernel_(std::move(kernel)),
      build_(recipe, target),
      devices_(devices) {
  build_.add(subject_, kernel_);
  flushes_ = build_.traits_for(subject_).contains(Trait::flushing);
  if (flushes_ && subject.operation->arity == 1) {
    const std::vector<std::vector<Bits>> zeros{{0}, {subject.format->sign_mask()}};
    const auto results = run(cases_of(subject_, zeros));
    result_at_zero_ = {results[0], results[1]};
  }
}

bool SweptFunction::has_judge(std::string_view name) const {
  return std::ranges::count(kernel_.judges, name, &DeviceJudge::name) != 0;
}

std::vector<Expected> SweptFunction::expected(const Cases& cases) const {
  if (!expression_) {
    return evaluate(subject_, cases);
  }
  std::vector<Expected> all;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    all.push_back(expected(cases.operands(index)));
  }
  return all;
}

double SweptFunction::on_each_device(
    std::size_t count, const std::function<double(std::size_t, std::size_t)>& run) const {
  std::vector<double> seconds(std::min(devices_, count));
  const auto start_of = [&](std::size_t piece) { return piece * count / seconds.size(); };
  if (!run_in_parallel(seconds.size(), static_cast<unsigned>(devices_), [&](std::size_t piece) {
        seconds[piece] = run(start_of(piece), start_of(piece + 1) - start_of(piece));
      })) {
    throw Interrupted();
  }
  return std::ranges::max(seconds);
}

Bits SweptFunction::result_if_flushed(std::span<const Bits> operands) const {
  const Format& format = *subject_.format;
  if (operands.size() == 1) {
    return result_at_zero((operands[0] & format.sign_mask()) != 0);
  }
  std::vector<Bits> flushed(operands.begin(), operands.end());
  for (Bits& operand : flushed) {
    operand =
        decode(format, operand).is_below_normal(format) ? operand & format.sign_mask() : operand;
  }
  return expected(flushed).rounded.bits;
}

// The same rules as the filter's, for any format.
filter::Finding SweptFunction::finding_in(std::span<const Bits> operands, Bits got,
                                          Bits correct) const {
  const Format& format = subject_.result_format();
  if (same_value(format, got, correct)) {
    return same_but_for_payload(format, got, correct) ? filter::no_finding
                                                      : filter::wrong_zero_sign;
  }
  if (flushes_ && has_subnormal(*subject_.format, operands)) {
    if (same_but_for_payload(format, got, result_if_flushed(operands))) {
      return filter::flushed_input;
    }
  }
  const Real value = decode(format, got);
  if (flushes_ && value.is_zero() && !format.is_integer() &&
      steps_from_zero(format, correct) <=
          bit(format.fraction_bits) + (bit(format.fraction_bits) >> 15)) {
    return filter::flushed_result;
  }
  return value.is_finite() && decode(format, correct).is_finite() ? filter::no_finding
                                                                  : filter::class_change;
}

filter::Verdict SweptFunction::verdict_on(std::span<const Bits> operands, Bits got,
                                          const Expected& expected) const {
  const Format& format = subject_.result_format();
  const auto& [correct, correct_error, flags, representable] = expected.rounded;
  if (got == correct && expected.exact.is_finite_nonzero() && !format.is_integer() &&
      format.width <= 32 && expected.exact.exponent >= format.min_exponent &&
      expected.exact.exponent < format.max_exponent) {
    // The common case, from what the rounding already knows.
    const double significand =
        static_cast<double>(static_cast<std::int64_t>(expected.exact.significand >> 65)) * 0x1p-62;
    const double in_significands = correct_error * filter::power_of_two(-format.fraction_bits);
    return {filter::no_finding,
            false,
            0,
            correct_error,
            in_significands * filter::power_of_two(expected.exact.exponent),
            in_significands / significand};
  }
  const auto is_signalling = [&](Bits operand) {
    return decode(*subject_.format, operand).is_signalling();
  };
  const Real value = decode(format, got);
  const auto is_nan = [&](Bits operand) { return decode(*subject_.format, operand).is_nan(); };
  if (!representable || (expression_ && expected.exact.is_nan() && !value.is_nan() &&
                         std::ranges::none_of(operands, is_nan))) {
    return {.has_no_answer = true};
  }
  if (value.is_nan() && std::ranges::any_of(operands, is_signalling)) {
    return {};  // IEEE 754 prescribes no single result.
  }
  filter::Verdict verdict{got == correct ? filter::no_finding : finding_in(operands, got, correct)};
  if (!verdict.is_measured() || !value.is_finite()) {
    return verdict;
  }
  const Real rounded = decode(format, correct);
  const ResultError error(format, got, expected.exact, subject_.rounding);
  verdict.tiny = !format.is_integer() && (rounded.is_zero() || rounded.is_below_normal(format));
  verdict.distance = static_cast<filter::Word>(
      std::min<Bits>(ulp_distance(format, got, correct), ~filter::Word{0}));
  verdict.ulp_error = got == correct ? correct_error : error.ulps;
  verdict.absolute_error = error.absolute();
  verdict.relative_error = verdict.tiny || rounded.is_zero()
                               ? 0
                               : verdict.absolute_error / std::abs(to_double(error.origin));
  return verdict;
}

Judged SweptFunction::judge(std::vector<Bits> operands, Bits got) const {
  const auto answer = expected(operands);
  const auto verdict = verdict_on(operands, got, answer);
  return {std::move(operands), got, answer, verdict};
}

std::vector<Judged> SweptFunction::run_and_judge(const std::vector<std::vector<Bits>>& operands) {
  std::vector<Judged> all;
  for (std::size_t first = 0; first < operands.size(); first += max_batch) {
    const auto part =
        std::span(operands).subspan(first, std::min(max_batch, operands.size() - first));
    const auto results = run(cases_of(subject_, part));
    for (std::size_t index = 0; index < part.size(); ++index) {
      all.push_back(judge(part[index], results[index]));
    }
  }
  return all;
}

}  // namespace ulpscope::sweep
