#include "src/commands/sweep/maxima.h"

#include <algorithm>

namespace ulpscope::sweep {
namespace {

// Limits on the work where very many inputs tie, as in a function that is exact or repeats in every
// binade. cbrt repeats in 170.
constexpr std::size_t most_blocks_revisited = 256;
constexpr std::size_t most_cases = 16384;

}  // namespace

double error_in(const filter::Verdict& verdict, ErrorMeasure measure) {
  switch (measure) {
    case ErrorMeasure::normal_ulp:
      return verdict.tiny ? 0 : verdict.ulp_error;
    case ErrorMeasure::subnormal_ulp:
      return verdict.tiny ? verdict.ulp_error : 0;
    case ErrorMeasure::absolute:
      return verdict.absolute_error;
    default:
      return verdict.relative_error;
  }
}

double error_bound(const filter::BlockSummary& summary, ErrorMeasure measure) {
  switch (measure) {
    case ErrorMeasure::normal_ulp:
      return filter::error_of_key(summary.worst[0]);
    case ErrorMeasure::subnormal_ulp:
      return filter::error_of_key(summary.worst[1]);
    case ErrorMeasure::absolute:
      return filter::size_of_key(summary.largest_absolute);
    default:
      return filter::size_of_key(summary.largest_relative);
  }
}

std::uint32_t worst_input(const InputRun& block, filter::Wide key) {
  return block.first / filter::block_size * filter::block_size + filter::place_of_key(key);
}

SettledMaximum settle_maximum(const Scanner& scanner,
                              std::span<const filter::BlockSummary> summaries,
                              ErrorMeasure measure) {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t block = 0; block < summaries.size(); ++block) {
    if (const double bound = error_bound(summaries[block], measure); bound > 0) {
      order.emplace_back(-bound, block);
    }
  }
  const auto leaders = std::min(order.size(), most_cases / 4);
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(leaders));
  order.resize(leaders);

  SettledMaximum best;
  const auto consider = [&](const std::vector<Judged>& cases) {
    for (const Judged& one : cases) {
      const double error = error_in(one.verdict, measure);
      if (error > best.value ||
          (best.worst && error == best.value && one.operands < best.worst->operands)) {
        best = {one, error, best.at_most};
      }
    }
  };
  // Each block's own worst input is known, and cheaply raises the error to be beaten.
  const auto try_worst_of = [&](std::size_t from, std::size_t to) {
    std::vector<std::vector<Bits>> inputs;
    for (auto rank = from; rank < std::min(to, order.size()) && -order[rank].first >= best.value;
         ++rank) {
      const auto block = order[rank].second;
      const auto key = summaries[block].worst[measure == ErrorMeasure::subnormal_ulp ? 1 : 0];
      if (key != 0) {
        inputs.push_back(
            scanner.space().operands(worst_input(scanner.space().blocks()[block], key)));
      }
    }
    consider(scanner.swept().run_and_judge(inputs));
  };
  try_worst_of(0, 16);
  try_worst_of(16, leaders);
  if (measure <= ErrorMeasure::subnormal_ulp && scanner.uses_filter() && leaders > 0 &&
      -order[0].first < 4 * filter::margin) {
    best.at_most = -order[0].first;  // All but exact, so that the filter cannot rank the inputs.
    return best;
  }
  if (!scanner.uses_filter() && measure <= ErrorMeasure::subnormal_ulp) {
    return best;  // MPFR itself chose each block's worst input.
  }

  std::size_t cases_left = most_cases;
  const std::size_t block_limit =
      scanner.uses_filter() ? most_blocks_revisited : most_blocks_revisited / 16;
  for (std::size_t rank = 0; rank < order.size() && -order[rank].first >= best.value; ++rank) {
    // Without a case to beat, everything in the block would be a candidate.
    const double bar = std::max(best.value, -order[rank].first * (rank == 0 ? 1 - 0x1p-10 : 0));
    const auto at_least = [&](double least) {
      return scanner.select(
          order[rank].second,
          [&](std::size_t, const filter::Verdict& verdict) {
            const double error = error_in(verdict, measure);
            return error >= least && error > 0;
          },
          cases_left);
    };
    auto cases = rank < block_limit ? at_least(bar) : std::nullopt;
    if (cases && bar > best.value) {
      consider(*cases);
      cases = best.value < bar ? at_least(best.value) : cases;
    }
    if (!cases) {
      best.at_most = -order[rank].first;
      break;
    }
    cases_left -= cases->size();
    consider(*cases);
  }
  return best;
}

}  // namespace ulpscope::sweep
