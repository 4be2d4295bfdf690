// The filter for binary32 division, where a block is whole rows. A block of threads takes a tile of
// it, and each thread keeps to one divisor at a time.
#pragma once

#include "cuda_judge_enclosures.cuh"
#include "quotient_filter.h"

namespace ulpscope::filter {

template <class Subject, class Formula>
__device__ __noinline__ void judge_quotients_singly(const SweepRequest& request, Wide input, Word a,
                                                    int count, Word b, BlockSummary& summary,
                                                    Answer answer) {
  for (int index = 0; index < count; ++index, input += request.inputs.columns.size()) {
    const Wide got = Subject()(a + index, b);
    summary.bit_sum += binary32_grid().is_nan(got) ? 0 : got;
    if (Verdict verdict; judge_enclosed(request, Formula(), {{a + index, b}}, got, verdict)) {
      summary.add(0, verdict);
    } else {
      answer.leave_undecided(input, got);
    }
  }
}

template <class Subject, class Formula>
ULPSCOPE_SHARED void judge_quotients(const SweepRequest& request, Answer answer, Word number) {
  const Axis columns = request.inputs.columns;
  const auto row_length = static_cast<Word>(columns.size());
  const QuotientTiles tiles(request.block_length, row_length);
  const BlockOfRequest block(request, number / tiles.count());
  const Word tile = number % tiles.count();
  const Wide row = block.first / row_length + tile / tiles.across * most_dividends;
  const Wide end_row = block.last / row_length + 1;
  const int count = row < end_row ? smaller<Wide>(end_row - row, most_dividends) : 0;
  const auto a = static_cast<Word>(request.inputs.rows.at(row));
  const Word first_column = tile % tiles.across * QuotientTiles::width;
  const Word end_column = count == 0 ? 0 : smaller(first_column + QuotientTiles::width, row_length);

  QuotientTotals totals;
  BlockSummary rest{};
  for (Word column = first_column + threadIdx.x; column < end_column; column += threads_in_block) {
    const auto b = static_cast<Word>(columns.at(column));
    if (!totals.add_run([](Word x, Word y) { return static_cast<Word>(Subject()(x, y)); }, a, count,
                        b)) {
      judge_quotients_singly<Subject, Formula>(request, row * row_length + column, a, count, b,
                                               rest, answer);
    }
  }
  totals.add_to(rest);
  add_to_answer(rest, answer.summaries[number / tiles.count()]);
}

}  // namespace ulpscope::filter

#define ULPSCOPE_JUDGE_quotients(symbol, Subject, ...) \
  ULPSCOPE_STRUCT(symbol##_formula, __VA_ARGS__)       \
  ULPSCOPE_SWEEP_KERNEL(symbol, 6, judge_quotients<Subject, symbol##_formula>)
