#include "src/commands/sweep/filter_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/commands/sweep/maxima.h"
#include "src/output/phrases.h"
#include "support/text.h"
#include "vectors/sampler.h"

namespace ulpscope::sweep {
namespace {

constexpr std::size_t most_samples = 2048;

/// `again` must have the same counts, and no error beyond the bounds in `filtered`.
void require_agreement(const Scanner& scanner, InputRun run, const filter::BlockSummary& filtered,
                       const filter::BlockSummary& again, const char* second_judge) {
  const auto is_bounded = [&](ErrorMeasure measure) {
    // Both are upper bounds, and the second may be the looser by this much.
    return error_bound(again, measure) <= error_bound(filtered, measure) * (1 + 0x1p-30) + 0x1p-24;
  };
  if (filtered.bit_sum == again.bit_sum &&
      std::ranges::equal(filtered.histogram, again.histogram) &&
      filtered.without_answer == again.without_answer &&
      std::ranges::equal(filtered.findings, again.findings) &&
      std::tie(filtered.tiny_cases, filtered.tiny_misrounded, filtered.largest_distance) ==
          std::tie(again.tiny_cases, again.tiny_misrounded, again.largest_distance) &&
      is_bounded(ErrorMeasure::normal_ulp) && is_bounded(ErrorMeasure::subnormal_ulp)) {
    return;
  }
  const Subject& subject = scanner.swept().subject();
  std::vector<std::string> operands;
  for (const Bits operand : scanner.space().operands(run.first)) {
    operands.push_back(to_hex(*subject.format, operand));
  }
  throw FilterFailure(fmt::format(
      "audit failed: on {} the filter and {} disagree about the {} of {} from {} on, so no figure "
      "can be trusted. Either the code gives other results from one call to the next, or the "
      "filter is at fault; --no-filter has MPFR judge every input",
      scanner.swept().build().name(), second_judge, counted(run.size(), "input"),
      subject.operation->name, join(operands, ", ")));
}

/// Short runs go through the filter, on the device that it ran on, and through MPFR alone.
std::uint64_t check_verdicts(const Scanner& scanner) {
  constexpr std::size_t runs = 64;
  const auto& blocks = scanner.space().blocks();
  std::vector<InputRun> drawn;
  std::uint64_t audited = 0;
  for (std::size_t index = 0; index < runs; ++index) {
    Random random(scanner.seed(), index);
    const InputRun block = blocks[(index * blocks.size() + random.next() % blocks.size()) / runs];
    const Input first = block.first + random.next() % block.size();
    drawn.push_back({first, first + std::min<Input>(block.last - first, most_samples / runs - 1)});
    audited += drawn.back().size();
  }
  run_all(runs, scanner.threads(), [&](std::size_t index) {
    const InputRun run = drawn[index];
    require_agreement(scanner, run, scanner.scan_run(run, scanner.filter())->total(),
                      scanner.scan_run(run, {})->total(), "MPFR");
  });
  return std::min(audited, scanner.space().size());
}

std::uint64_t check_estimates(const Scanner& scanner,
                              std::span<const filter::BlockSummary> summaries) {
  const Subject& subject = scanner.swept().subject();
  // An odd stride meets every place within the binades.
  const std::size_t stride = summaries.size() / most_samples | 1;
  const std::size_t audited = (summaries.size() + stride - 1) / stride;
  // MPFR needs a tenth of a millisecond for some functions.
  run_all(audited, scanner.threads() == 1 ? 1 : 4, [&](std::size_t sample) {
    const std::size_t block = sample * stride;
    const auto& summary = summaries[block];
    const Bits input = worst_input(scanner.space().blocks()[block], summary.sample_place);
    const double exact = to_double(evaluate(subject, std::array{input}).exact);
    const int extreme = filter::extreme_class(summary.sample_value);
    const bool agrees = (extreme != 0 && extreme == filter::extreme_class(exact)) ||
                        std::abs(summary.sample_value - exact) <= summary.sample_tolerance;
    if (summary.sample_place == 0 || !agrees) {
      throw FilterFailure(
          fmt::format("audit failed: on {} the filter took {}({}) to be {:a} within {:.3g}, but "
                      "MPFR gives {:a}; "
                      "no figure can be trusted. --no-filter has MPFR judge every input",
                      scanner.swept().build().name(), subject.operation->name, to_hex(f32, input),
                      summary.sample_value, summary.sample_tolerance, exact));
    }
  });
  return audited;
}

}  // namespace

std::uint64_t check_filter(const Scanner& scanner,
                           std::span<const filter::BlockSummary> summaries) {
  if (scanner.filter().twin != nullptr) {
    return check_estimates(scanner, summaries);
  }
  constexpr std::size_t large_blocks_checked = 4;
  for (std::size_t index = 0; scanner.space().has_large_blocks() && index < large_blocks_checked;
       ++index) {
    parts_of(scanner, summaries, Random(scanner.seed(), index).next() % summaries.size());
  }
  return scanner.uses_filter() ? check_verdicts(scanner) : 0;
}

std::unique_ptr<const ScannedRun> parts_of(const Scanner& scanner,
                                           std::span<const filter::BlockSummary> summaries,
                                           std::size_t block) {
  const InputRun run = scanner.space().blocks()[block];
  auto parts = scanner.scan_run(run, scanner.filter());
  require_agreement(scanner, run, summaries[block], parts->total(), "a second pass");
  return parts;
}

}  // namespace ulpscope::sweep
