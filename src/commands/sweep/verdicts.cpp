#include "src/commands/sweep/verdicts.h"

#include <algorithm>
#include <cmath>

#include "src/commands/sweep/filter_check.h"
#include "src/commands/sweep/maxima.h"

namespace ulpscope::sweep {
namespace {

using filter::BlockSummary;
using filter::Verdict;

constexpr std::size_t most_blocks = 512;
constexpr std::size_t most_large_blocks = 16;

/// The ratio of errors of these sizes to the bound, in its own measure. Above 1, they break it.
double excess(const Bound& bound, double x, double distance, double ulps, double absolute,
              double relative) {
  const double limit =
      bound.limit + (bound.growth == 0 ? 0 : std::floor(std::abs(bound.growth * x)));
  switch (bound.measure) {
    case Measure::ulp_distance:
      return (distance + 1) / (limit + 1);
    case Measure::ulp_error:
      return ulps / limit;
    case Measure::absolute:
      return absolute / limit;
    default:
      return relative / limit;
  }
}

double block_excess(const Accuracy& accuracy, const Format& format, const InputSpace& space,
                    InputRun run, const BlockSummary& summary) {
  if (summary.largest_distance == 0 && summary.findings[filter::class_change] == 0) {
    return 0;
  }
  const Bound& first = accuracy.bounds.front();
  if (first.domain.is_everything() && first.measure == Measure::ulp_distance &&
      summary.largest_distance <= first.limit && summary.findings[filter::class_change] == 0) {
    return 0;  // The usual case, with no look at the operands.
  }
  double most = 0;
  // Domains are far wider than a block, so only the bounds at its ends can apply within it. But a
  // second operand runs through all its values.
  for (const auto input : {run.first, run.last}) {
    const auto operands = space.operands(input);
    for (const Bound& bound : accuracy.bounds) {
      if (bound.domain.operand == 0 && accuracy.bound_at(format, operands) != &bound) {
        continue;
      }
      // The summaries hold no relative error for subnormal results, so a wrong one needs a look.
      const double relative =
          summary.tiny_misrounded > 0 ? HUGE_VAL : error_bound(summary, ErrorMeasure::relative);
      most = std::max(
          most, excess(bound, to_double(decode(format, operands[0])), summary.largest_distance,
                       filter::error_of_key(std::max(summary.worst[0], summary.worst[1])),
                       error_bound(summary, ErrorMeasure::absolute), relative));
      most = summary.findings[filter::class_change] > 0 ? std::max(most, 2.0) : most;
    }
  }
  return most;
}

bool breaks_tolerance(const Verdict& verdict, double max_ulp) {
  return !verdict.is_measured() || verdict.ulp_error > max_ulp;
}

/// Walks the number line, on which the negative inputs' blocks come first and run backward.
class ToleranceWalk {
 public:
  ToleranceWalk(const Scanner& scanner, std::span<const BlockSummary> summaries, double max_ulp)
      : scanner_(scanner), summaries_(summaries), max_ulp_(max_ulp) {
    for (std::size_t block = 0; block < summaries.size(); ++block) {
      const auto first = scanner.space().blocks()[block].first;
      if (!value_of(first).is_nan()) {
        line_.push_back(block);
      }
    }
    const auto positives =
        std::ranges::stable_partition(line_, [&](std::size_t block) { return is_negative(block); });
    std::reverse(line_.begin(), positives.begin());
  }

  ToleranceVerdict conclude() {
    std::size_t best_begin = 0;
    std::size_t best_end = 0;
    for (std::size_t begin = 0, end = 0; end < line_.size(); ++end) {
      begin = is_clear(line_[end]) ? begin : end + 1;
      if (end + 1 - begin > best_end - best_begin) {
        best_begin = begin;
        best_end = end + 1;
      }
    }
    ToleranceVerdict verdict{max_ulp_, false, {}, {}};
    if (best_begin < best_end) {
      const Format& format = *scanner_.swept().subject().format;
      verdict.low = to_hex(format, scanner_.space().operands(extend(best_begin, false))[0]);
      verdict.high = to_hex(format, scanner_.space().operands(extend(best_end - 1, true))[0]);
    }
    return verdict;
  }

 private:
  Real value_of(Input input) const {
    return decode(*scanner_.swept().subject().format, scanner_.space().operands(input)[0]);
  }
  bool is_negative(std::size_t block) const {
    return scanner_.space().is_negative(scanner_.space().blocks()[block].first);
  }

  bool is_clear(std::size_t block) const {
    const auto& summary = summaries_[block];
    const auto* found = summary.findings;
    return found[filter::class_change] + found[filter::flushed_input] +
                   found[filter::flushed_result] ==
               0 &&
           filter::error_of_key(std::max(summary.worst[0], summary.worst[1])) <= max_ulp_;
  }

  Input end_of(std::size_t block, bool upward) const {
    const InputRun run = scanner_.space().blocks()[block];
    const auto end = upward != is_negative(block) ? run.last : run.first;
    return value_of(end).is_nan() ? run.first : end;
  }

  /// Goes on from a clear block to the last input before one that breaks the tolerance.
  Input extend(std::size_t position, bool upward) const {
    for (std::size_t doubtful = 0; upward ? position + 1 < line_.size() : position > 0;) {
      const auto reached = end_of(line_[position], upward);
      position += upward ? 1 : -1;
      const auto block = line_[position];
      if (is_clear(block)) {
        continue;
      }
      if (++doubtful > most_blocks) {
        return reached;
      }
      if (const auto breach = first_breach(block, upward != is_negative(block))) {
        if (*breach == end_of(block, !upward)) {
          return reached;
        }
        return upward != is_negative(block) ? *breach - 1 : *breach + 1;
      }
    }
    return end_of(line_[position], upward);
  }

  std::optional<Input> first_breach(std::size_t block, bool by_growing_magnitude) const {
    std::vector<Input> candidates;
    const InputRun run = scanner_.space().blocks()[block];
    const auto undecided = scanner_.select(
        block,
        [&](std::size_t place, const Verdict& verdict) {
          if (breaks_tolerance(verdict, max_ulp_)) {
            candidates.push_back(run.first + place);
          }
          return false;
        },
        filter::block_size);
    for (const Judged& one : undecided.value_or(std::vector<Judged>{})) {
      candidates.push_back(
          static_cast<Input>(one.operands[0] >> scanner_.swept().subject().format->padding_bits));
    }
    std::ranges::sort(candidates,
                      [&](auto a, auto b) { return by_growing_magnitude ? a < b : b < a; });
    const auto results = scanner_.results(block);
    const auto breach = std::ranges::find_if(candidates, [&](Input input) {
      return breaks_tolerance(
          scanner_.swept()
              .judge(scanner_.space().operands(input), results[input - run.first])
              .verdict,
          max_ulp_);
    });
    return breach == candidates.end() ? std::nullopt : std::optional(*breach);
  }

  const Scanner& scanner_;
  std::span<const BlockSummary> summaries_;
  double max_ulp_;
  std::vector<std::size_t> line_;
};

}  // namespace

BoundCheck check_bound(const Scanner& scanner, std::span<const BlockSummary> summaries,
                       const Accuracy& accuracy) {
  const Subject& subject = scanner.swept().subject();
  const InputSpace& space = scanner.space();
  std::vector<std::pair<double, std::size_t>> doubtful;
  for (std::size_t block = 0; block < summaries.size(); ++block) {
    if (const double times =
            block_excess(accuracy, *subject.format, space, space.blocks()[block], summaries[block]);
        times > 1) {
      doubtful.emplace_back(-times, block);
    }
  }
  std::ranges::sort(doubtful);
  if (space.has_large_blocks()) {
    bool is_complete = doubtful.size() <= most_large_blocks;
    doubtful.resize(std::min(doubtful.size(), most_large_blocks));
    for (const auto& [times, block] : doubtful) {
      const auto parts = parts_of(scanner, summaries, block);
      auto check = check_bound(parts->scanner, parts->summaries, accuracy);
      if (check.violation) {
        return check;
      }
      is_complete = is_complete && check.is_complete;
    }
    return {std::nullopt, is_complete};
  }
  for (const auto& [times, block] :
       std::span(doubtful).first(std::min(doubtful.size(), most_blocks))) {
    const auto first = space.blocks()[block].first;
    const auto may_break = [&](std::size_t place, const Verdict& verdict) {
      if (verdict.finding != filter::class_change &&
          (verdict.distance == 0 || !verdict.is_measured())) {
        return false;
      }
      const auto operands = space.operands(first + place);
      const Bound* bound = accuracy.bound_at(*subject.format, operands);
      return bound != nullptr &&
             (verdict.finding == filter::class_change ||
              excess(*bound, to_double(decode(*subject.format, operands[0])), verdict.distance,
                     verdict.ulp_error, verdict.absolute_error,
                     verdict.tiny ? HUGE_VAL : verdict.relative_error) > 1);
    };
    BoundCheck check;
    for (auto& one :
         scanner.select(block, may_break, filter::block_size).value_or(std::vector<Judged>{})) {
      const bool is_flushed =
          !one.verdict.is_measured() && one.verdict.finding != filter::class_change;
      if (!is_flushed && !accuracy.allows(subject, one.operands, one.expected, one.got) &&
          (!check.violation || one.verdict.ulp_error > check.violation->verdict.ulp_error)) {
        check.violation = std::move(one);
      }
    }
    if (check.violation) {
      return check;
    }
  }
  return {std::nullopt, doubtful.size() <= most_blocks};
}

ToleranceVerdict check_tolerance(const Scanner& scanner, std::span<const BlockSummary> summaries,
                                 double max_ulp) {
  return ToleranceWalk(scanner, summaries, max_ulp).conclude();
}

}  // namespace ulpscope::sweep
