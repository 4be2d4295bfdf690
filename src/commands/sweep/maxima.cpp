#include "src/commands/sweep/maxima.h"

#include <algorithm>

#include "src/commands/sweep/filter_check.h"

namespace ulpscope::sweep {
namespace {

// Limits on the work where very many inputs tie, as in a function that is exact or repeats in every
// binade. cbrt repeats in 170.
constexpr std::size_t most_blocks_revisited = 256;
constexpr std::size_t most_large_blocks_revisited = 16;
constexpr std::size_t blocks_at_once =
    16;  // Whatever the number of threads, which no result may show.
constexpr std::size_t most_cases = 16384;

using BlockSummaries = std::span<const filter::BlockSummary>;

std::size_t most_revisits(const Filter& filter) {
  if (filter.twin != nullptr) {
    return most_blocks_revisited;
  }
  return most_blocks_revisited / (filter ? 8 : 16);
}

class MaximumSearch {
 public:
  MaximumSearch(const Scanner& scanner, ErrorMeasure measure)
      : measure_(measure), blocks_left_(most_revisits(scanner.filter())) {}

  void visit(const Scanner& scanner, BlockSummaries summaries) {
    const auto leaders = leaders_of(summaries);
    if (scanner.space().has_large_blocks()) {
      for (std::size_t rank = 0; rank < leaders.size() && may_win(scanner, leaders[rank]); ++rank) {
        if (rank == most_large_blocks_revisited) {
          leave_untried(leaders[rank].bound);
          break;
        }
        const auto parts = parts_of(scanner, summaries, leaders[rank].block);
        visit(parts->scanner, parts->summaries);
      }
      return;
    }
    const auto likeliest = std::min<std::size_t>(leaders.size(), 16);
    try_worst_of(scanner, summaries, std::span(leaders).first(likeliest));
    try_worst_of(scanner, summaries, std::span(leaders).subspan(likeliest));
    if (measure_ <= ErrorMeasure::subnormal_ulp && !scanner.uses_filter()) {
      return;  // MPFR itself chose each block's worst input.
    }
    if (measure_ <= ErrorMeasure::subnormal_ulp && !leaders.empty() &&
        leaders[0].bound < 4 * filter::margin) {
      leave_untried(leaders[0].bound);  // All but exact, so that the filter cannot rank the inputs.
      return;
    }
    // Without a case to beat, everything in the first block would be a candidate.
    if (const double bar = leaders.empty() ? 0 : leaders[0].bound * (1 - 0x1p-10);
        bar > best_.value) {
      revisit(scanner, std::span(leaders).first(1), bar);
    }
    auto rest = std::span(leaders);
    while (!rest.empty() && may_win(scanner, rest[0])) {
      const auto batch = rest.first(std::min({rest.size(), blocks_at_once, blocks_left_}));
      if (batch.empty() || !revisit(scanner, batch, 0)) {
        leave_untried(rest[0].bound);
        break;
      }
      blocks_left_ -= batch.size();
      rest = rest.subspan(batch.size());
      // Bounds in ULPs are tight, so that ties which outnumber the revisits will stay ties.
      if (measure_ <= ErrorMeasure::subnormal_ulp && rest.size() > blocks_left_ &&
          may_win(scanner, rest[blocks_left_])) {
        blocks_left_ = 0;
      }
    }
  }

  SettledMaximum conclude() const {
    auto settled = best_;
    settled.at_most = untried_ > best_.value ? std::optional(untried_) : std::nullopt;
    return settled;
  }

 private:
  struct Leader {
    double bound;
    std::size_t block;
  };

  std::vector<Leader> leaders_of(BlockSummaries summaries) const {
    std::vector<Leader> all;
    for (std::size_t block = 0; block < summaries.size(); ++block) {
      if (const double bound = error_bound(summaries[block], measure_); bound > 0) {
        all.push_back({bound, block});
      }
    }
    const auto end = all.begin() + std::min<std::ptrdiff_t>(std::ssize(all), most_cases / 4);
    const auto order = [](const Leader& one) { return std::pair(-one.bound, one.block); };
    std::ranges::nth_element(all, end, {}, order);
    all.erase(end, all.end());
    std::ranges::sort(all, {}, order);
    return all;
  }

  /// Among equal errors the lowest input wins.
  bool may_beat(const Scanner& scanner, double bound, Input input) const {
    return bound > best_.value || (bound == best_.value && best_.worst &&
                                   scanner.space().operands(input) < best_.worst->operands);
  }

  bool may_win(const Scanner& scanner, const Leader& leader) const {
    return may_beat(scanner, leader.bound, scanner.space().blocks()[leader.block].first);
  }

  void leave_untried(double bound) { untried_ = std::max(untried_, bound); }

  void consider(const std::vector<Judged>& cases) {
    for (const Judged& one : cases) {
      const double error = error_in(one.verdict, measure_);
      if (error > best_.value ||
          (best_.worst && error == best_.value && one.operands < best_.worst->operands)) {
        best_ = {one, error, {}};
      }
    }
  }

  /// Each block's own worst input is known, and cheaply raises the error to be beaten.
  void try_worst_of(const Scanner& scanner, BlockSummaries summaries,
                    std::span<const Leader> leaders) {
    std::vector<std::vector<Bits>> inputs;
    for (const Leader& leader : leaders) {
      const auto key =
          summaries[leader.block].worst[measure_ == ErrorMeasure::subnormal_ulp ? 1 : 0];
      if (key != 0 && may_win(scanner, leader)) {
        inputs.push_back(
            scanner.space().operands(worst_input(scanner.space().blocks()[leader.block], key)));
      }
    }
    consider(scanner.swept().run_and_judge(inputs));
  }

  /// Has MPFR judge each case that may win, and has an error of at least `least`. False if that
  /// would be more than is left to spend.
  bool revisit(const Scanner& scanner, std::span<const Leader> leaders, double least) {
    std::vector<std::optional<std::vector<Judged>>> found(leaders.size(), std::vector<Judged>{});
    run_all(leaders.size(), scanner.threads(), [&](std::size_t index) {
      const Input first = scanner.space().blocks()[leaders[index].block].first;
      const auto is_candidate = [&](std::size_t place, const filter::Verdict& verdict) {
        const double error = error_in(verdict, measure_);
        return error >= least && may_beat(scanner, error, first + place);
      };
      if (may_win(scanner, leaders[index])) {
        found[index] = scanner.select(leaders[index].block, is_candidate, cases_left_);
      }
    });
    for (const auto& cases : found) {
      if (cases) {
        cases_left_ -= std::min(cases_left_, cases->size());
        consider(*cases);
      }
    }
    return std::ranges::count(found, false, &std::optional<std::vector<Judged>>::has_value) == 0;
  }

  ErrorMeasure measure_;
  std::size_t blocks_left_;
  std::size_t cases_left_ = most_cases;
  SettledMaximum best_;
  double untried_ = 0;
};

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

Input worst_input(const InputRun& block, filter::Wide key) {
  return block.first / filter::block_size * filter::block_size + filter::place_of_key(key);
}

SettledMaximum settle_maximum(const Scanner& scanner,
                              std::span<const filter::BlockSummary> summaries,
                              ErrorMeasure measure) {
  MaximumSearch search(scanner, measure);
  search.visit(scanner, summaries);
  return search.conclude();
}

}  // namespace ulpscope::sweep
