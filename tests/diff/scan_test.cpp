#include "src/commands/diff/scan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "reference/rounding.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

using Category = diff::Difference::Category;

Reader reader_of(const BitArray& values, const Format& format) {
  return [&](std::uint64_t first, std::size_t count, std::byte* into) {
    std::memcpy(into, &values.bytes()[first * format.storage_bytes()],
                count * format.storage_bytes());
  };
}

/// Long runs that are identical, near, far apart, and full of zeros and special values.
std::array<BitArray, 2> drawn_pair(const Format& format, std::size_t count) {
  Random random(static_cast<std::uint64_t>(format.width));
  std::array pair{BitArray(format, count), BitArray(format, count)};
  const auto special = [&] {
    const Bits top = format.max_steps + (format.encoding == Encoding::finite ? 0 : 1);
    return from_steps(
        format, random.coin(),
        std::array<Bits, 6>{0, 1, 2, top, format.max_steps,
                            top + (format.encoding == Encoding::ieee ? 1 : 0)}[random.next() % 6]);
  };
  for (std::size_t index = 0; index < count; ++index) {
    const bool negative = random.coin();
    const Bits steps =
        random.bits(format.exponent_bits + format.fraction_bits) % (format.max_steps - 4);
    const Bits own = from_steps(format, negative, steps);
    const auto style = index / 5000 % 5;
    pair[0].set(index, style == 3 ? special() : style == 4 && index % 7 == 0 ? 0 : own);
    pair[1].set(index, style == 0   ? own
                       : style == 1 ? from_steps(format, negative, steps + random.next() % 4)
                       : style == 2 ? from_steps(format, random.coin(), steps >> random.next() % 3)
                       : style == 3 ? special()
                       : index % 1000 == 0 ? special()
                                           : pair[0][index]);
  }
  return pair;
}

TEST(DiffScan, TheVectorisedPassAgreesWithOnePairAtATime) {
  for (const Format* format : {&f32, &f64, &f16, &bf16, &tf32, &e4m3, &e2m1, &f80, &f128}) {
    const std::size_t count = 26'003;
    const auto [a, b] = drawn_pair(*format, count);
    for (const diff::Tolerance& tolerance : {diff::Tolerance{},
                                             {2, {}, {}},
                                             {{}, 1e-3, {}},
                                             {1, 0.25, 2e-7},
                                             {{}, {}, {}, 3e-7, 1e-3},
                                             {{}, {}, {}, 0.5},
                                             {1, 1e-9, {}, 2e-3, 0.25}}) {
      const diff::Limits limits(tolerance, *format);
      diff::Scan expected;
      std::vector<std::pair<Bits, std::uint64_t>> order;
      double max_abs = 0;
      for (std::size_t index = 0; index < count; ++index) {
        const diff::Difference difference(*format, a[index], b[index]);
        if (difference.category < Category::value) {
          ++expected.specials[static_cast<std::size_t>(difference.category)].count;
        }
        expected.histogram[diff::bit_length(difference.distance)] +=
            difference.distance > 0 ? 1 : 0;
        if (!limits.passes(difference) && expected.failing++ == 0) {
          expected.first_failure = {index};
        }
        max_abs = std::max(max_abs, difference.abs);
        order.emplace_back(~difference.distance, index);
      }
      std::partial_sort(order.begin(), order.begin() + 3, order.end());
      Progress progress;
      const diff::Scan found = diff::scan(
          {*format, count, reader_of(a, *format), reader_of(b, *format)}, {tolerance, 3}, progress);
      SCOPED_TRACE(format->name);
      EXPECT_EQ(found.histogram, expected.histogram);
      EXPECT_EQ(found.failing, expected.failing);
      EXPECT_EQ(found.first_failure->position, expected.first_failure->position);
      for (std::size_t category = 0; category < diff::Difference::special_categories; ++category) {
        EXPECT_EQ(found.specials[category].count, expected.specials[category].count);
      }
      for (std::size_t rank = 0; rank < 3; ++rank) {
        EXPECT_EQ(found.worst.at(rank).position, order[rank].second);
      }
      EXPECT_EQ(diff::Difference(*format, found.worst_absolute->a, found.worst_absolute->b).abs,
                max_abs);
      EXPECT_EQ(found.scale, to_double(extreme_value(*format)));
    }
  }
}

TEST(DiffScan, DistancesAreStepsOfNextafter) {
  for (const float start : {1.0F, 0x1.fffffep0F, -0x1p-148F, 0x1.fffff8p127F}) {
    float value = start;
    for (unsigned steps = 1; steps <= 3; ++steps) {
      value = std::nextafter(value, HUGE_VALF);
      const diff::Difference difference(f32, std::bit_cast<std::uint32_t>(start),
                                        std::bit_cast<std::uint32_t>(value));
      EXPECT_EQ(static_cast<unsigned>(difference.distance), steps);
      EXPECT_EQ(difference.abs, double{value} - start);
    }
  }
}

TEST(DiffScan, OneFaultAmongMillionsIsFoundWhateverTheThreads) {
  const std::size_t count = 3'000'001;
  BitArray a(f32, count);
  std::ranges::fill(a.bytes(), std::byte{0x3f});
  BitArray b = a;
  for (const std::size_t position : {std::size_t{1'048'576}, count - 1}) {
    b.set(position, a[position] + 1);
  }
  for (const unsigned threads : {1U, 3U}) {
    Progress progress;
    const diff::DiffMap map{{}, {0}, {0, 1}, {0, 1'048'576, 2'000'000, count}, {}, {}};
    const diff::Scan found = diff::scan({f32, count, reader_of(a, f32), reader_of(b, f32)},
                                        {{}, 1, 0, map, threads}, progress);
    EXPECT_EQ(found.failing, 2);
    EXPECT_EQ(found.worst.at(0).position, 1'048'576);
    EXPECT_EQ(found.map->differing, (std::vector<std::uint64_t>{0, 1, 1}));
  }
}

}  // namespace
}  // namespace ulpscope::test
