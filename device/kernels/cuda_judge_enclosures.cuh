// The filter for any formula. A block of threads takes up to 65,536 inputs of one block.
#pragma once

#include "cuda_judges.cuh"
#include "enclosure_filter.h"

namespace ulpscope::filter {

// Kept out of line, with its summary in local memory, so that the common case stays in registers.
__device__ __noinline__ void add_rare_verdict(BlockSummary& summary, Word place, Verdict verdict) {
  summary.add(place, verdict);
}

template <class Subject, class Formula, bool monotonic>
ULPSCOPE_SHARED void judge_by_enclosures(const SweepRequest& request, Answer answer, Word number) {
  const auto pieces = static_cast<Word>((request.block_length + block_size - 1) / block_size);
  const BlockOfRequest block(request, number / pieces);
  const Wide start = block.first + Wide{number % pieces} * block_size;
  const Word count =
      start > block.last ? 0 : static_cast<Word>(smaller<Wide>(block.last - start + 1, block_size));

  const Formula formula;
  const Grid grid = formula.result_grid();
  InputWalk walk(request.inputs, formula.arity(), start + threadIdx.x, threads_in_block);
  BlockSummary right{};
  BlockSummary rest{};
  for (Word index = threadIdx.x; index < count; index += threads_in_block, walk.advance()) {
    const Operands operands = walk.operands(formula.operand_grid());
    const Word* bits = operands.bits;
    const Wide got = Subject()(bits[0], bits[1], bits[2], bits[3]);
    const Word place = (static_cast<Word>(start) + index) % block_size;
    right.bit_sum += grid.is_nan(got) ? 0 : got;
    if (monotonic && start + index != request.range_start) {
      const Grid format = formula.operand_grid();
      const Wide previous = Subject()(bits[0] - (1U << format.padding_bits));
      right.findings[not_monotonic] += steps_wrong_way(
          grid, previous, got, request.facts.direction[bits[0] >> (format.width - 1)]);
    }
    if (Verdict verdict; !judge_enclosed(request, formula, operands, got, verdict)) {
      answer.leave_undecided(start + index, got);
    } else if (verdict.finding == no_finding && verdict.distance == 0) {
      right.add(place, {no_finding, verdict.tiny, 0, verdict.ulp_error, verdict.absolute_error,
                        verdict.relative_error, verdict.has_no_answer});
    } else {
      add_rare_verdict(rest, place, verdict);
    }
  }
  rest.merge(right);
  add_to_answer(rest, answer.summaries[number / pieces]);
}

}  // namespace ulpscope::filter

// The last arguments are the members of a formula, as `EnclosedFormula` spells them.
#define ULPSCOPE_JUDGE_enclosures(symbol, Subject, monotonic, ...) \
  ULPSCOPE_STRUCT(symbol##_formula, __VA_ARGS__)                   \
  ULPSCOPE_SWEEP_KERNEL(symbol, 4, judge_by_enclosures<Subject, symbol##_formula, monotonic>)
