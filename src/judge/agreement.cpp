#include "src/judge/agreement.h"

#include <limits>

#include "reference/measures.h"

namespace ulpscope {
namespace {

/// Orders results by how near they are. The correctly rounded one comes first, even in a tie.
double distance_to(const Real& truth, const Subject& subject, Bits got) {
  const Format& format = subject.result_format();
  const auto best = round_to(format, truth, subject.rounding);
  if (!best.representable) {
    return std::numeric_limits<double>::infinity();
  }
  return same_value(format, got, best.bits) ? -1 : ulp_error(format, got, truth, subject.rounding);
}

}  // namespace

void AgreementTally::merge(const AgreementTally& other) {
  cases += other.cases;
  identical += other.identical;
  equal_in_value += other.equal_in_value;
  first_nearer += other.first_nearer;
  second_nearer += other.second_nearer;
  neither_nearer += other.neither_nearer;
  witness.merge(other.witness);
}

AgreementTally compare_targets(const Batch& batch, const KernelOutput& first_output,
                               const KernelOutput& second_output) {
  const BitArray& first = first_output.results;
  const BitArray& second = second_output.results;
  const Subject& subject = batch.subject;
  AgreementTally tally;

  for (std::size_t index = 0; index < batch.cases.size(); ++index) {
    if (first_output.is_uncertain(index) || second_output.is_uncertain(index)) {
      continue;
    }
    ++tally.cases;
    if (first[index] == second[index]) {
      ++tally.identical;
      continue;
    }
    if (same_value(subject.result_format(), first[index], second[index])) {
      ++tally.equal_in_value;
      continue;
    }
    const auto operands = batch.cases.operands(index);
    const Real truth = is_compound(subject.operation->family) ? true_value(subject, operands)
                                                              : batch.expected[index].exact;
    const double first_distance = distance_to(truth, subject, first[index]);
    const double second_distance = distance_to(truth, subject, second[index]);
    if (first_distance < second_distance) {
      ++tally.first_nearer;
    } else if (second_distance < first_distance) {
      ++tally.second_nearer;
    } else {
      ++tally.neither_nearer;
    }
    const double rank = complexity(*subject.format, operands, truth);
    if (tally.witness.would_take(rank, batch.first + index)) {
      tally.witness.take(rank, {batch.first + index, operands, first[index], second[index]});
    }
  }
  return tally;
}

void ModelTally::merge(const ModelTally& other) {
  cases += other.cases;
  differing += other.differing;
  witness.merge(other.witness);
}

ModelTally compare_with_model(const Batch& batch, const BitArray& measured,
                              const KernelOutput& modelled) {
  const Format& format = batch.subject.result_format();
  ModelTally tally;
  for (std::size_t index = 0; index < batch.cases.size(); ++index) {
    if (modelled.is_uncertain(index)) {
      continue;
    }
    ++tally.cases;
    const Bits got = measured[index];
    const Bits expected = modelled.results[index];
    if (got != expected && (format != f64 || !same_but_for_payload(format, got, expected))) {
      ++tally.differing;
      if (tally.witness.would_take(0, batch.first + index)) {
        tally.witness.take(0, {batch.first + index, batch.cases.operands(index), got, expected});
      }
    }
  }
  return tally;
}

}  // namespace ulpscope
