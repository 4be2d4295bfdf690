#include "src/commands/diff/against_reference.h"

#include <algorithm>
#include <cmath>

#include "reference/measures.h"
#include "reference/rounding.h"
#include "support/context.h"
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

}  // namespace

ReferenceComparison against_reference(const Streams& streams, const Side& reference,
                                      unsigned threads, Progress& progress) {
  const Format& format = streams.format;
  const Format& exact_format = *reference.array.format;
  // The parts do not depend on the number of threads, and their sums are added in order.
  const std::uint64_t blocks = (streams.count + block_size - 1) / block_size;
  std::vector<std::array<SideTally, 2>> parts(std::min<std::uint64_t>(blocks, 1024));
  run_in_parallel(parts.size(), threads, [&](std::size_t part) {
    std::array<SideTally, 2> sides;
    for (auto block = part * blocks / parts.size(); block < (part + 1) * blocks / parts.size();
         ++block) {
      throw_if_interrupted();
      const auto first = block * block_size;
      BitArray a(format, std::min<std::uint64_t>(block_size, streams.count - first));
      BitArray b = a;
      BitArray exact(exact_format, a.size());
      streams.a(first, a.size(), a.bytes().data());
      streams.b(first, a.size(), b.bytes().data());
      reference.read(first, a.size(), exact.bytes().data());
      for (std::size_t index = 0; index < a.size(); ++index) {
        const Real value = decode(exact_format, exact[index]);
        const ErrorSizes of_a({format, a[index], value});
        const ErrorSizes of_b = a[index] == b[index] ? of_a : ErrorSizes({format, b[index], value});
        sides[0].add(of_a, of_b);
        sides[1].add(of_b, of_a);
      }
      progress.advance(a.size());
    }
    parts[part] = sides;
  });
  throw_if_interrupted();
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
