#include "src/commands/check/studies/mma_judge.h"

#include <algorithm>
#include <bit>

#include "reference/measures.h"
#include "src/judge/exact_dot.h"
#include "src/judge/tensor_allowance.h"
#include "support/hash.h"

namespace ulpscope::check {
namespace {

constexpr const char* unspecified =
    "PTX ISA, mma and wgmma: order, rounding and subnormal handling are unspecified";

Example mma_example(std::uint64_t index, std::span<const Word> operands, Word got, Word expected) {
  return {index, {operands.begin(), operands.end()}, got, expected};
}

}  // namespace

Cause MmaJudge::cause_of(Word got, Word expected) const {
  const Format& format = *form_.accumulator;
  if (same_value(format, got, expected)) {
    return Cause::signed_zero;
  }
  if (!decode(format, got).is_finite() || !decode(format, expected).is_finite()) {
    return Cause::class_change;
  }
  const bool in_steps = model_->scheme == Datapath::Scheme::fma_chain || format.is_integer();
  return in_steps ? Cause::order_dependent : Cause::truncated_accumulation;
}

void MmaJudge::note(Seen& seen, bool by_simplicity, std::uint64_t index,
                    std::span<const Word> operands, Word got, Word expected) const {
  ++seen.count;
  // Few products, and those of ordinary values, are the easiest to check by hand.
  double rank = 0;
  const auto length = operands.size() / 2;
  const auto magnitude = static_cast<Word>(form_.input->sign_mask() - 1);
  for (std::size_t place = 0; by_simplicity && place < length; ++place) {
    rank += (operands[place] & magnitude) != 0 && (operands[length + place] & magnitude) != 0;
  }
  if (by_simplicity) {
    const Real value = decode(*form_.accumulator, expected);
    rank += value.is_finite_nonzero() ? std::abs(value.exponent) / 16.0 : 2;
  }
  if (seen.simplest.would_take(rank, index)) {
    seen.simplest.take(rank, mma_example(index, operands, got, expected));
  }
}

void MmaJudge::judge(const MmaCases& cases, std::span<const Word> results, std::uint64_t first) {
  const Format& format = *form_.accumulator;
  results_digest_ += hash64(std::as_bytes(results), first);
  for (std::size_t place = 0; place < cases.size(); ++place) {
    const auto operands = cases[place];
    const auto index = first + place;
    const Word got = results[place];
    const auto [exact, expected, magnitude] = exact_dot(form_, operands);
    inputs_digest_ += hash64(std::as_bytes(operands), index);
    const double error = errors_.add(format, got, exact, expected, magnitude);
    if (worst_.would_take(-error, index)) {
      worst_.take(-error, mma_example(index, operands, got, expected));
    }
    const Word modelled = model_ ? model_dot(form_, *model_, operands) : expected;
    // Which NaN a chain of binary64 operations passes on is known only for the H100.
    if (got != modelled &&
        !((!model_ || format == f64) && same_but_for_payload(format, got, modelled))) {
      const bool is_allowed = may_depart_from_model(core_, form_, operands, got);
      note(is_allowed ? allowed_departures_ : causes_[Cause::unexplained], true, index, operands,
           got, modelled);
    } else if (!same_but_for_payload(format, got, expected)) {
      note(causes_[cause_of(got, expected)], true, index, operands, got, expected);
    }
    if (file_ != nullptr && !same_but_for_payload(format, got, file_->results[index])) {
      note(unlike_file_, false, index, operands, got, file_->results[index]);
    }
  }
}

void MmaJudge::merge(const MmaJudge& other) {
  const auto add = [](Seen& total, const Seen& part) {
    total.count += part.count;
    total.simplest.merge(part.simplest);
  };
  errors_.merge(other.errors_);
  worst_.merge(other.worst_);
  for (const auto& [cause, seen] : other.causes_) {
    add(causes_[cause], seen);
  }
  add(allowed_departures_, other.allowed_departures_);
  add(unlike_file_, other.unlike_file_);
  inputs_digest_ += other.inputs_digest_;
  results_digest_ += other.results_digest_;
}

std::uint64_t MmaJudge::model_mismatches() const {
  return allowed_departures_.count +
         (causes_.contains(Cause::unexplained) ? causes_.at(Cause::unexplained).count : 0);
}

Witness MmaJudge::witness_of(const Best& best) const {
  const Example& example = *best.example();
  const std::vector<Word> operands(example.operands.begin(), example.operands.end());
  auto witness = mma_witness(form_, operands, static_cast<Word>(example.got),
                             static_cast<Word>(example.expected));
  if (file_ != nullptr) {
    witness.line = file_->lines[example.index];
  }
  return witness;
}

void MmaJudge::fill(Result& result) const {
  errors_.fill(result);
  if (worst_.example()) {
    result.worst = witness_of(worst_);
  }
  for (const auto& [cause, seen] : causes_) {
    const char* source = cause == Cause::unexplained ? "" : unspecified;
    result.deviations.push_back(deviation_of(cause, seen.count, source, witness_of(seen.simplest)));
  }
  if (allowed_departures_.count > 0 && !causes_.contains(Cause::unexplained)) {
    result.deviations.push_back(deviation_of(Cause::unexplained, allowed_departures_.count,
                                             model_is_unverified,
                                             witness_of(allowed_departures_.simplest)));
  }
  result.inputs_digest = digest_text(inputs_digest_);
  result.results_digest = digest_text(results_digest_);
  if (file_ != nullptr) {
    result.file->file_mismatches = unlike_file_.count;
    if (unlike_file_.count > 0) {
      result.file->file_witness = witness_of(unlike_file_.simplest);
    }
  }
}

}  // namespace ulpscope::check
