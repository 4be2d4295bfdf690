#include "src/commands/diff/complex_limit.h"

#include "src/commands/diff/assessment/values.h"
#include "src/commands/diff/segment.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::diff {
namespace {

bool is_close(const NumpyLimit& limit, const Value& real, const Value& imaginary) {
  const double gap = limit.modulus(real.gap, imaginary.gap);
  const double size = limit.modulus(real.b, imaginary.b);
  return std::isfinite(gap) &&
         limit.passes(gap, std::min(size, std::numeric_limits<double>::max()));
}

}  // namespace

bool is_close_as_complex(const Streams& streams, const NumpyLimit& limit, std::uint64_t position) {
  const auto parts = pairs_from(streams, position / 2 * 2, 2);
  return is_close(limit, value_of(streams.format, parts[0]), value_of(streams.format, parts[1]));
}

Failures beyond_complex_limit(const Streams& streams, const Scan& scan, const NumpyLimit& limit,
                              const std::function<bool(const ValuePair&)>& passes,
                              unsigned threads) {
  const auto segments = scan.segments.size();
  std::vector<Failures> parts(std::min<std::size_t>(1 + segments / 64, 256));
  run_in_parallel(parts.size(), threads, [&](std::size_t part) {
    SegmentReader reader(streams);
    for (auto segment = part * segments / parts.size();
         segment < (part + 1) * segments / parts.size(); ++segment) {
      throw_if_interrupted();
      if (!scan.segments[segment].differs()) {
        continue;
      }
      const auto values = reader.read(segment);
      std::vector<ValuePair> pairs;
      for (std::size_t real = 0; real < values.size(); real += 2) {
        if (is_close(limit, values[real], values[real + 1])) {
          continue;
        }
        if (pairs.empty()) {
          pairs = pairs_from(streams, segment * segment_values, segment_values);
        }
        for (const auto index : {real, real + 1}) {
          if (values[index].gap != 0 && !passes(pairs[index])) {
            parts[part].add({1, pairs[index]});
          }
        }
      }
    }
  });
  throw_if_interrupted();
  Failures total;
  for (const Failures& part : parts) {
    total.add(part);
  }
  return total;
}

}  // namespace ulpscope::diff
