#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/cuda/cublas_lt.h"
#include "reference/bit_array.h"
#include "reference/rounding.h"
#include "src/commands/devices/meter.h"
#include "support/files.h"
#include "vectors/sampler.h"

namespace ulpscope::devices {
namespace {

/// A random square matrix whose row i is elements i to i + size - 1 of one list, so that the host
/// can make it, and check a product, in a moment. Its significands are full: a GPU runs faster on
/// zeros and small whole numbers than on real data.
struct BandedMatrix {
  BandedMatrix(const Format& format, std::size_t size, std::uint64_t seed)
      : stored(format, size * size) {
    const double scale = format.is_integer() ? 127 : 1;
    BitArray list(format, 2 * size);
    Random random(seed, 0);
    for (std::size_t index = 0; index < list.size(); ++index) {
      const auto value = static_cast<float>(static_cast<double>(random.bits(48)) * 0x1p-47 - 1);
      original.push_back(scale * value);
      list.set(index, encode(format, from_double(original.back())));
      rounded.push_back(to_double(decode(format, list[index])));
    }
    const std::size_t width = format.storage_bytes();
    for (std::size_t row = 0; row < size; ++row) {
      std::ranges::copy(list.bytes().subspan(row * width, size * width),
                        &stored.bytes()[row * size * width]);
    }
  }

  std::vector<double> original;
  std::vector<double> rounded;
  BitArray stored;
};

template <class Sum>
Sum dot(const double* a, const double* b, std::size_t size) {
  return std::inner_product(a, a + size, b, Sum{0});
}

template <class Element>
void check_product(Measurement& measurement, const cublas::TimedProduct& product,
                   const BandedMatrix& a, const BandedMatrix& b, std::size_t size) {
  std::vector<Element> result(size * size);
  product.download(std::as_writable_bytes(std::span(result)));

  long double error = 0;
  long double magnitude = 0;
  constexpr std::size_t samples = 256;
  Random random(3, 0);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t place = random.next() % result.size();
    const auto exact = dot<long double>(&b.original[place / size], &a.original[place % size], size);
    error += (result[place] - exact) * (result[place] - exact);
    magnitude += exact * exact;
  }
  const auto relative_error = static_cast<double>(std::sqrt(error / magnitude));
  measurement.relative_error =
      std::isfinite(relative_error) ? std::optional(relative_error) : std::nullopt;

  // Every element counts in the sum of its row, which is that row of b times the sum of a's rows.
  // The tolerance is about one typical element, and FP8's short sums use a tenth of it.
  const auto tolerance = static_cast<double>(std::sqrt(magnitude / samples));
  std::vector<double> sums(size);
  for (std::size_t column = 0; column < size; ++column) {
    sums[column] = std::accumulate(&a.rounded[column], &a.rounded[column + size], 0.0);
  }
  for (std::size_t row = 0; row < size; ++row) {
    const auto* first = &result[row * size];
    const double difference =
        std::accumulate(first, first + size, 0.0) - dot<double>(&b.rounded[row], sums.data(), size);
    measurement.verified = measurement.verified && std::abs(difference) <= tolerance;
  }
}

/// A product is one kernel, which on a small card can outlast a display's watchdog.
std::size_t size_for(const DeviceUnderTest& tested, const Format& format) {
  const std::size_t largest = tested.free_memory() > 2048 * mebibyte ? 8192 : 2048;
  if (!tested.gpu()->has_watchdog()) {
    return largest;
  }
  constexpr double longest_seconds = 0.25;
  std::size_t size = 512;
  for (; size < largest; size *= 2) {
    const BandedMatrix a(format, size, 1);
    cublas::TimedProduct product(*tested.gpu(), format, size, a.stored.bytes(), a.stored.bytes());
    if (8 * product.run(1) > longest_seconds) {
      break;
    }
  }
  return size;
}

}  // namespace

Measurement measure_product(const Meter& meter, const Format& format) {
  const std::size_t size = size_for(meter.tested, format);
  const BandedMatrix a(format, size, 1);
  const BandedMatrix b(format, size, 2);
  cublas::TimedProduct product(*meter.tested.gpu(), format, size, a.stored.bytes(),
                               b.stored.bytes());
  product.spoil_result();
  const Step step = paced([&](std::uint64_t times) {
    return Work{product.run(times),
                static_cast<double>(2 * size * size * size) * static_cast<double>(times)};
  });
  // Within a few hundredths of a second, a product reaches the power limit and the clock drops.
  // Bursts show what the units can do, and the sustained rate what the board's power allows.
  auto measurement = Meter{meter.tested, 2 * meter.seconds, 0.04}.measure(
      {"matmul", std::string(format.name)}, step);
  measurement.sustained = meter.measure({}, step).rate;
  meter.add_peak(measurement, format == f32 ? "lanes" : "tensor");
  const Format& result = product.result_format();
  if (result == f64) {
    check_product<double>(measurement, product, a, b, size);
  } else if (result == i32) {
    check_product<std::int32_t>(measurement, product, a, b, size);
  } else {
    check_product<float>(measurement, product, a, b, size);
  }
  return measurement;
}

}  // namespace ulpscope::devices
