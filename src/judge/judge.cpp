#include "src/judge/judge.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/judge/special_results.h"

namespace ulpscope {
namespace {

class Scorer {
 public:
  Scorer(const Batch& batch, const KernelOutput& output, const JudgedTarget& target)
      : batch_(batch),
        output_(output),
        target_(target),
        result_format_(batch.subject.result_format()),
        checked_flags_(batch.subject.operation->checked_flags),
        allowed_(target.documentation->allowed_for(batch.subject)),
        operands_(batch.cases.arity()) {}

  Tally score() {
    for (std::size_t index = 0; index < batch_.cases.size(); ++index) {
      const Rounded& correct = batch_.expected[index].rounded;
      if (output_.is_uncertain(index)) {
        ++tally_.uncertain;
      } else if (output_.results[index] == correct.bits && correct.representable) {
        note_error(index, correct.ulp_error);
        check_flags(index);
      } else {
        examine(index);
      }
    }
    tally_.cases = batch_.cases.size() - tally_.uncertain;
    const auto diagnosis = diagnose(batch_, output_.results, std::move(wrong_), target_);
    for (const auto& [index, causes, undocumented] : diagnosis.explanations) {
      count(index, causes, undocumented);
    }
    tally_.was_substituted = diagnosis.was_substituted;
    if (worst_error_ >= 0) {
      tally_.max_ulp_error = worst_error_;
      tally_.worst.take(-worst_error_, example(worst_index_));
    }
    return std::move(tally_);
  }

 private:
  std::span<const Bits> operands(std::size_t index) {
    for (std::size_t position = 0; position < operands_.size(); ++position) {
      operands_[position] = batch_.cases.operand(index, position);
    }
    return operands_;
  }

  Flags raised(std::size_t index) const {
    return output_.flags.empty() ? Flags{} : output_.flags[index];
  }

  Flags due(std::size_t index) const {
    const Flags flags = batch_.expected[index].rounded.flags;
    return target_.detects_tininess_early ? flags | flag_of_early_tininess(batch_, index) : flags;
  }

  Example example(std::size_t index) const {
    const Rounded& correct = batch_.expected[index].rounded;
    return {batch_.first + index,   batch_.cases.operands(index),
            output_.results[index], correct.bits,
            raised(index),          due(index)};
  }

  void note_error(std::size_t index, double error) {
    if (error > worst_error_) {
      worst_error_ = error;
      worst_index_ = index;
    }
  }

  void check_flags(std::size_t index) {
    const Flags wrong = (raised(index) ^ due(index)) & checked_flags_;
    if (wrong != 0 && !(target_.has_exception_flags && output_.flags.empty())) {
      count_wrong_flags(index, wrong);
    }
  }

  [[gnu::noinline]] void count_wrong_flags(std::size_t index, Flags wrong) {
    // A target without flags comes here for every inexact case, so the cheap test is first.
    if (wrong == flag::invalid && wrong == flags_left_open(batch_, index)) {
      return;
    }
    const Causes causes{target_.has_exception_flags ? Cause::wrong_flags : Cause::no_flags};
    const bool signalling = std::ranges::any_of(operands(index), [&](Bits operand) {
      return decode(*batch_.subject.format, operand).is_signalling();
    });
    const bool excused = signalling && allowed_.contains(Cause::signalling_nan);
    count(index, causes, excused ? Causes{} : causes - allowed_);
  }

  void examine(std::size_t index) {
    const Expected& expected = batch_.expected[index];
    const Bits got = output_.results[index];
    if (const auto causes = judge_special_result(batch_.subject, operands(index), expected, got)) {
      count(index, *causes, *causes - allowed_);
      if (expected.exact.is_nan()) {
        check_flags(index);
      }
      return;
    }
    wrong_.push_back(index);
    tally_.misrounded += same_value(result_format_, got, expected.rounded.bits) ? 0 : 1;
    if (const ResultError error(result_format_, got, expected.exact, batch_.subject.rounding);
        error.is_measured) {
      note_error(index, error.ulps);
      tally_.max_ulp_distance = std::max(tally_.max_ulp_distance,
                                         ulp_distance(result_format_, got, expected.rounded.bits));
    }
  }

  void count(std::size_t index, Causes causes, Causes undocumented) {
    if (causes.empty()) {
      return;
    }
    // Witnesses rank: undocumented before documented, a single cause before several, then simplest.
    constexpr double per_cause = 1e8;
    constexpr double if_documented = 1e10;
    const double rank =
        per_cause * causes.size() +
        complexity(*batch_.subject.format, operands(index), batch_.expected[index].exact);
    EnumSet<Kind> kinds;
    causes.for_each([&](Cause cause) {
      auto& tally = tally_.by_cause[static_cast<std::size_t>(cause)];
      const bool is_finding = undocumented.contains(cause);
      ++tally.count;
      tally.undocumented += is_finding ? 1 : 0;
      const double own_rank = is_finding ? rank : rank + if_documented;
      if (tally.witness.would_take(own_rank, batch_.first + index)) {
        tally.witness.take(own_rank, example(index));
      }
      kinds.insert(facts_of(cause).kind);
    });
    kinds.for_each([&](Kind kind) { ++tally_.by_kind[static_cast<std::size_t>(kind)]; });
  }

  const Batch& batch_;
  const KernelOutput& output_;
  const JudgedTarget& target_;
  const Format& result_format_;
  Flags checked_flags_;
  Causes allowed_;
  std::vector<Bits> operands_;
  std::vector<std::size_t> wrong_;
  double worst_error_ = -1;
  std::size_t worst_index_ = 0;
  Tally tally_;
};

}  // namespace

Tally judge(const Batch& batch, const KernelOutput& output, const JudgedTarget& target) {
  return Scorer(batch, output, target).score();
}

}  // namespace ulpscope
