#include "src/commands/sweep/profile.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <map>

#include "src/commands/sweep/maxima.h"

namespace ulpscope::sweep {
namespace {

constexpr std::size_t most_profile_bins = 4096;

double in_four_decimals(double value) {
  return value < 1e9 ? std::round(value * 1e4) / 1e4 : value;
}

/// The bound as an error in ULPs of the exact value.
double allowed_at(const Subject& subject, const Accuracy& accuracy, Bits input) {
  constexpr double none = std::numeric_limits<double>::infinity();
  const Bound* bound = accuracy.bound_at(f32, std::array{input});
  if (bound == nullptr || bound->measure == Measure::none) {
    return none;
  }
  const double growth =
      bound->growth == 0 ? 0 : std::floor(std::abs(bound->growth * to_double(decode(f32, input))));
  if (bound->measure != Measure::absolute && bound->measure != Measure::relative) {
    // A distance counts from the correctly rounded result, which has an error of its own.
    const double own_error = subject.rounding == Rounding::nearest ? 0.5 : 1;
    return bound->limit + growth + (bound->measure == Measure::ulp_distance ? own_error : 0);
  }
  const Real exact = evaluate(subject, std::array{input}).exact;
  const double limit =
      bound->limit * (bound->measure == Measure::relative ? std::abs(to_double(exact)) : 1);
  return exact.is_finite_nonzero()
             ? std::ldexp(limit, f32.fraction_bits - std::max(exact.exponent, f32.min_exponent))
             : none;
}

}  // namespace

std::optional<Profile> profile_of(const Scanner& scanner,
                                  std::span<const filter::BlockSummary> summaries,
                                  const std::vector<Binade>& binades, const Accuracy& accuracy) {
  const Subject& subject = scanner.swept().subject();
  if (*subject.format != f32 || subject.operation->arity != 1) {
    return std::nullopt;
  }
  Profile profile{filter::block_size *
                  std::bit_ceil((summaries.size() + most_profile_bins - 1) / most_profile_bins)};
  std::map<std::uint64_t, std::pair<double, Input>> worst;
  for (std::size_t block = 0; block < summaries.size(); ++block) {
    const InputRun run = scanner.space().blocks()[block];
    const auto key = std::max(summaries[block].worst[0], summaries[block].worst[1]);
    if (const double bound = filter::error_of_key(key); bound > 0) {
      auto& known = worst[run.first / profile.bin_size];
      known = bound > known.first ? std::pair(bound, worst_input(run, key)) : known;
    }
  }
  // The filter's errors are upper bounds, and none exceeds what MPFR measured for its binade.
  auto binade = binades.begin();
  for (const auto& [bin, found] : worst) {
    const auto [bound, input] = found;
    while (*from_hex(binade->first) >> f32.fraction_bits != input >> f32.fraction_bits) {
      ++binade;
    }
    const double error = in_four_decimals(std::min(bound, binade->max_ulp_error));
    if (error == 0) {
      continue;  // To the filter, an exact result is one with an error inside its margin.
    }
    profile.inputs.push_back(to_hex(f32, input));
    profile.errors.push_back(error);
    profile.allowed.push_back(in_four_decimals(allowed_at(subject, accuracy, input)));
  }
  return profile;
}

}  // namespace ulpscope::sweep
