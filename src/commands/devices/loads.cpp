#include "src/commands/devices/loads.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>

#include "reference/evaluate.h"
#include "support/context.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "vectors/sampler.h"

namespace ulpscope::devices {
namespace {

struct KnownChains {
  std::vector<LoadWord> seeds = std::vector<LoadWord>(load_chains * load_patterns);
  std::array<LoadWord, 2> factors{};
  std::vector<LoadWord> answers = std::vector<LoadWord>(load_patterns);
};

int values_per_word(const Format& format) { return format == f16 ? 2 : 1; }

/// The bits to flip in a value, given those that would make it a NaN.
LoadWord flip_for(Fault fault, LoadWord to_nan) {
  if (fault == Fault::nan) {
    return to_nan;
  }
  return fault == Fault::bit ? 1 : 0;
}

using Ring = std::array<Bits, load_chains>;

/// Of one sign and binade, with significands from 1.5 to 1.75.
Ring starting_ring(const Format& format, Random random) {
  const int exponent = random.between(format.min_exponent / 2, format.max_exponent / 2);
  const Bits base = encode(format, from_double(std::ldexp(random.coin() ? 1.5 : -1.5, exponent)));
  Ring ring;
  std::ranges::generate(ring, [&] { return base | random.bits(format.fraction_bits - 2); });
  return ring;
}

/// As kernels/loads.cu defines it.
Ring iterated(const Format& format, Ring x, std::array<Bits, 2> factors) {
  const Subject fma{find_operation("fma"), &format};
  for (std::size_t i = 0; i < std::size_t{2} * load_rounds * load_steps * load_chains; ++i) {
    Bits& value = x[i % load_chains];
    value = evaluate(fma, std::array{x[(i + 1) % load_chains], factors[i / load_chains % 2], value})
                .rounded.bits;
  }
  return x;
}

KnownChains compute_chains(const Format& format) {
  // A little over 2^-6, which shrinks the values by a sixth in all. Odd significands allow no tie.
  const Bits up = encode(format, from_double(0.01654321987654321)) | 1;
  const std::array factors{up, (up - 2) | format.sign_mask()};
  KnownChains known;
  std::vector<Ring> ends(load_patterns);
  for (int part = 0; part < values_per_word(format); ++part) {
    const int shift = part * format.width;
    known.factors[0] |= static_cast<LoadWord>(factors[0] << shift);
    known.factors[1] |= static_cast<LoadWord>(factors[1] << shift);
    if (!run_in_parallel(load_patterns, 0, [&](std::size_t pattern) {
          const Ring start =
              starting_ring(format, Random(static_cast<std::uint64_t>(part), pattern));
          const Ring end = iterated(format, start, factors);
          for (std::size_t chain = 0; chain < load_chains; ++chain) {
            known.seeds[chain * load_patterns + pattern] |=
                static_cast<LoadWord>(start[chain] << shift);
            ends[pattern][chain] |= end[chain] << shift;
          }
        })) {
      throw Interrupted();
    }
  }
  std::ranges::transform(ends, known.answers.begin(), [&](const Ring& end) {
    const Bits checksum = std::accumulate(end.begin(), end.end(), Bits{0}, [](Bits sum, Bits bits) {
      return ULPSCOPE_CHECKSUM(sum, bits);
    });
    return static_cast<LoadWord>(checksum & low_bits(std::max(format.width, 32)));
  });
  return known;
}

const KnownChains& known_chains(const Format& format) {
  static std::mutex mutex;
  static std::map<const Format*, KnownChains> known;
  const std::lock_guard lock(mutex);
  return known.contains(&format) ? known[&format] : known[&format] = compute_chains(format);
}

}  // namespace

std::vector<const Format*> chain_formats(const DeviceUnderTest& tested) {
  std::vector<const Format*> formats;
  const Device& device = tested.device();
  std::ranges::copy_if(std::array{&f64, &f32, &f16}, std::back_inserter(formats),
                       [&](const Format* format) {
                         return std::ranges::count(device.formats, format->name) != 0 &&
                                (device.kind != "cpu" || device.lanes);
                       });
  return formats;
}

Step chain_load(DeviceUnderTest& tested, const Format& format, Fault fault) {
  const auto& known = known_chains(format);
  const LoadWord flip =
      flip_for(fault, static_cast<LoadWord>(~known.seeds[0] & low_bits(format.width - 1)));
  return paced([&tested, &format, &known, flip](std::uint64_t repeats) {
    Work work = tested.launch_logged(
        "chains_" + std::string(format.name), tested.groups(),
        {input_of(known.seeds), input_of(known.answers), argument::number(repeats),
         argument::number(flip), argument::number(known.factors[0]),
         argument::number(known.factors[1])});
    constexpr double per_repeat = 4 * load_chains * load_rounds * load_steps;
    work.amount = static_cast<double>(tested.groups() * load_threads * repeats) * per_repeat *
                  values_per_word(format);
    return work;
  });
}

Work PatternedMemory::fill(Fault fault) {
  static std::atomic<std::uint64_t> fills;
  key_ = hash64(std::to_string(fills++));
  const LoadWord flip = flip_for(fault, ~ULPSCOPE_MEMORY_WORD(0, key_));
  return {tested_->launch(
              "fill", bytes_ / granule,
              {argument::resident(*buffer_), argument::number(key_), argument::number(flip)}),
          static_cast<double>(bytes_)};
}

Work PatternedMemory::verify() {
  Work work = tested_->launch_logged("verify", bytes_ / granule,
                                     {argument::resident(*buffer_), argument::number(key_)});
  work.amount = static_cast<double>(bytes_);
  return work;
}

Work PatternedMemory::copy_from(const PatternedMemory& other) {
  key_ = other.key_;
  const auto groups = bytes_ / granule * (pairs_filled / pairs_copied);
  return {tested_->launch("copy", groups,
                          {argument::resident(*other.buffer_), argument::resident(*buffer_)}),
          2 * static_cast<double>(bytes_)};
}

}  // namespace ulpscope::devices
