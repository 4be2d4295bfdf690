#include "src/commands/diff/against_reference.h"

#include <algorithm>
#include <cmath>

#include "reference/measures.h"
#include "reference/rounding.h"
#include "src/commands/diff/errors_by_size.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::diff {
namespace {

constexpr std::size_t block_size = 32768;

/// The sizes of a `ResultError`, of which `ulps` is infinite only for a class change.
struct ErrorSizes {
  explicit ErrorSizes(const ResultError& error)
      : ulps(error.is_measured ? std::min(error.ulps, std::numeric_limits<double>::max())
                               : error.ulps),
        absolute(error.absolute()) {}

  double ulps;
  double absolute;
};

struct SideTally {
  ErrorAgainstReference errors;
  double sum = 0;

  void add(ErrorSizes own, ErrorSizes other) {
    errors.nearer += own.ulps < other.ulps ? 1 : 0;
    if (std::isinf(own.ulps)) {
      ++errors.class_changes;
      return;
    }
    errors.max_ulp_error = std::max(errors.max_ulp_error, own.ulps);
    errors.max_absolute_error = std::max(errors.max_absolute_error, own.absolute);
    sum += own.ulps;
  }

  void merge(const SideTally& other) {
    errors.nearer += other.errors.nearer;
    errors.class_changes += other.errors.class_changes;
    errors.max_ulp_error = std::max(errors.max_ulp_error, other.errors.max_ulp_error);
    errors.max_absolute_error =
        std::max(errors.max_absolute_error, other.errors.max_absolute_error);
    sum += other.sum;
  }

  ErrorAgainstReference finish(std::uint64_t count) {
    errors.mean_ulp_error =
        sum / static_cast<double>(std::max<std::uint64_t>(1, count - errors.class_changes));
    return errors;
  }
};

/// Calls `visit(tally, pair, exact)` for every position, and returns the tallies in order. They do
/// not depend on the number of threads.
template <class Tally, class Visit>
std::vector<Tally> visit_all(const Streams& streams, const Side& reference, unsigned threads,
                             Progress& progress, const Visit& visit) {
  const Format& exact_format = *reference.array.format;
  const std::uint64_t blocks = (streams.count + block_size - 1) / block_size;
  std::vector<Tally> parts(std::min<std::uint64_t>(blocks, 1024));
  run_in_parallel(parts.size(), threads, [&](std::size_t part) {
    Tally tally;
    for (auto block = part * blocks / parts.size(); block < (part + 1) * blocks / parts.size();
         ++block) {
      throw_if_interrupted();
      const auto first = block * block_size;
      BitArray a(streams.format, std::min<std::uint64_t>(block_size, streams.count - first));
      BitArray b = a;
      BitArray exact(exact_format, a.size());
      streams.a(first, a.size(), a.bytes().data());
      streams.b(first, a.size(), b.bytes().data());
      reference.read(first, a.size(), exact.bytes().data());
      for (std::size_t index = 0; index < a.size(); ++index) {
        visit(tally, ValuePair{first + index, a[index], b[index]},
              decode(exact_format, exact[index]));
      }
      progress.advance(a.size());
    }
    parts[part] = tally;
  });
  throw_if_interrupted();
  return parts;
}

/// Of a value, as the two arrays that are trusted have it. It is 0 unless `a` is finite.
double size_of(const Real& a, const Real& exact) {
  return a.is_finite() ? std::fmax(std::abs(to_double(a)), std::abs(to_double(exact))) : 0;
}

ErrorsBySize errors_of_a(const Streams& streams, const Side& reference, unsigned threads) {
  const auto visit = [&](ErrorsBySize& errors, const ValuePair& pair, const Real& exact) {
    const ErrorSizes error({streams.format, pair.a, exact});
    errors.add(size_of(decode(streams.format, pair.a), exact),
               std::isfinite(error.ulps) ? error.absolute : 0);
  };
  Progress quiet;
  ErrorsBySize total;
  for (const auto& part : visit_all<ErrorsBySize>(streams, reference, threads, quiet, visit)) {
    total.merge(part);
  }
  total.finish();
  return total;
}

}  // namespace

Failures beyond_reference_limit(const Streams& streams, const Side& reference, double factor,
                                const std::function<bool(const ValuePair&)>& passes,
                                unsigned threads) {
  const ErrorsBySize usual = errors_of_a(streams, reference, threads);
  const auto visit = [&](Failures& failures, const ValuePair& pair, const Real& exact) {
    if (pair.a == pair.b) {
      return;
    }
    const ErrorSizes error({streams.format, pair.b, exact});
    const Real a = decode(streams.format, pair.a);
    const double limit = factor * usual.largest_for(size_of(a, exact));
    const bool is_near = std::isfinite(error.ulps) && std::isfinite(limit) &&
                         error.absolute <= limit && a.is_finite() &&
                         decode(streams.format, pair.b).is_finite();
    if (!is_near && !passes(pair)) {
      failures.add({1, pair});
    }
  };
  Progress quiet;
  Failures total;
  for (const auto& part : visit_all<Failures>(streams, reference, threads, quiet, visit)) {
    total.add(part);
  }
  return total;
}

void check_reference_limits(const Options& options, bool has_reference) {
  for (const auto& [limit, pattern, value] : options.tolerances) {
    if (limit == &Tolerance::ref_factor && !has_reference) {
      throw Error(
          "--ref-factor needs a more precise result to measure against; give it with --ref");
    }
    if (limit == &Tolerance::ref_factor && !(value >= 1)) {
      throw Error("--ref-factor takes a factor of 1 or more, such as 2, not {}", value);
    }
  }
}

ReferenceComparison against_reference(const Streams& streams, const Side& reference,
                                      unsigned threads, Progress& progress) {
  using Sides = std::array<SideTally, 2>;
  const auto parts =
      visit_all<Sides>(streams, reference, threads, progress,
                       [&](Sides& sides, const ValuePair& pair, const Real& exact) {
                         const ErrorSizes of_a({streams.format, pair.a, exact});
                         const ErrorSizes of_b =
                             pair.a == pair.b ? of_a : ErrorSizes({streams.format, pair.b, exact});
                         sides[0].add(of_a, of_b);
                         sides[1].add(of_b, of_a);
                       });
  std::array<SideTally, 2> total;
  for (const auto& part : parts) {
    total[0].merge(part[0]);
    total[1].merge(part[1]);
  }
  const auto a = total[0].finish(streams.count);
  const auto b = total[1].finish(streams.count);
  // Winning more often is not enough: neither the largest nor the mean error may contradict it.
  const auto beats = [](const ErrorAgainstReference& x, const ErrorAgainstReference& y) {
    return x.nearer > y.nearer && x.class_changes <= y.class_changes &&
           ((x.max_absolute_error <= y.max_absolute_error &&
             x.mean_ulp_error <= y.mean_ulp_error) ||
            x.class_changes < y.class_changes);
  };
  if (beats(a, b)) {
    return {"a", a, b};
  }
  return {beats(b, a) ? "b" : "neither", a, b};
}

}  // namespace ulpscope::diff
