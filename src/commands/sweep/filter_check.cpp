#include "src/commands/sweep/filter_check.h"

#include <fmt/core.h>

#include <cmath>

#include "src/commands/sweep/maxima.h"

namespace ulpscope::sweep {

std::uint64_t check_filter(const Scanner& scanner,
                           std::span<const filter::BlockSummary> summaries) {
  constexpr std::size_t most_samples = 2048;
  const Subject& subject = scanner.swept().subject();
  // An odd stride meets every place within the binades.
  const std::size_t stride = summaries.size() / most_samples | 1;
  std::uint64_t audited = 0;
  for (std::size_t block = 0; scanner.uses_filter() && block < summaries.size();
       block += stride, ++audited) {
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
  }
  return audited;
}

}  // namespace ulpscope::sweep
