#include <algorithm>
#include <array>

#include "device/cuda/cuda_mma.h"
#include "device/embedded_file.h"
#include "reference/rounding.h"
#include "src/commands/devices/loads.h"
#include "vectors/sampler.h"

namespace ulpscope::devices {
namespace {

constexpr std::size_t row_bits = 256;
constexpr std::size_t warp = 32;

/// Rows of whole numbers, so small that tensor_steps times any dot product of two is exact.
class Rows {
 public:
  Rows(const Format& format, std::size_t count, Random& random)
      : format_(format),
        length_(row_bits / static_cast<std::size_t>(format.width)),
        values_(count * length_) {
    int largest = format == i4 ? 7 : 127;
    if (format == e4m3) {
      largest = 2;  // The FP8 units keep only 14 bits of a sum, and the others 24.
    }
    std::ranges::generate(values_, [&] { return random.between(-largest, largest); });
  }

  std::uint32_t word(std::size_t row, std::size_t index) const {
    const auto bits = [&](std::size_t element) {
      return encode(format_, from_double(values_[row * length_ + element]));
    };
    if (format_ == f64) {  // A thread holds one element, in its words t and t + 4.
      return static_cast<std::uint32_t>(bits(index % 4) >> (index / 4 * 32));
    }
    const std::size_t per_word = length_ / 8;
    Bits word = 0;
    for (std::size_t part = 0; part < per_word; ++part) {
      word |= bits(index * per_word + part) << (part * static_cast<std::size_t>(format_.width));
    }
    return static_cast<std::uint32_t>(word);
  }

  int dot(std::size_t row, const Rows& other, std::size_t other_row) const {
    int sum = 0;
    for (std::size_t element = 0; element < length_; ++element) {
      sum += values_[row * length_ + element] * other.values_[other_row * length_ + element];
    }
    return sum;
  }

 private:
  const Format& format_;
  std::size_t length_;
  std::vector<int> values_;
};

struct KnownProducts {
  std::vector<std::uint32_t> operands;
  std::vector<LoadWord> answers;
};

/// In the layout that kernels/cuda_tensor_load.cu describes.
KnownProducts known_products(const Format& format, const Format& accumulator) {
  KnownProducts known;
  for (std::size_t pattern = 0; pattern < tensor_patterns; ++pattern) {
    Random random(1, pattern);
    const Rows a(format, 32, random);
    const Rows b(format, 16, random);
    for (std::size_t lane = 0; lane < warp; ++lane) {
      const std::size_t g = lane / 4;
      const std::size_t t = lane % 4;
      for (std::size_t k = 0; k < tensor_lane_words; ++k) {
        known.operands.push_back(k < 8 ? a.word(k / 4 * 16 + k % 2 * 8 + g, t + k / 2 % 2 * 4)
                                       : b.word(k / 2 % 2 * 8 + g, t + k % 2 * 4));
      }
      Bits sum = 0;
      for (std::size_t k = 0; k < 16; ++k) {
        const int dot = a.dot(k / 8 * 16 + k / 2 % 2 * 8 + g, b, k / 4 % 2 * 8 + 2 * t + k % 2);
        sum = ULPSCOPE_CHECKSUM(sum, encode(accumulator, from_double(tensor_steps * dot)));
      }
      known.answers.push_back(static_cast<LoadWord>(sum & low_bits(accumulator.width)));
    }
  }
  return known;
}

const Format& accumulator_for(const Format& format) {
  if (format.is_integer()) {
    return i32;
  }
  return format == f64 ? f64 : f32;
}

LoadWord starting_sum(const Format& accumulator, Fault fault) {
  if (fault == Fault::nan) {
    return static_cast<LoadWord>(low_bits(accumulator.width - 1));
  }
  return static_cast<LoadWord>(encode(accumulator, from_double(fault == Fault::bit ? 1 : 0)));
}

}  // namespace

std::vector<const Format*> tensor_formats(int capability) {
  constexpr std::array<std::pair<const Format*, int>, 7> firsts{
      {{&f64, 80}, {&tf32, 80}, {&f16, 75}, {&bf16, 80}, {&e4m3, 89}, {&i8, 75}, {&i4, 75}}};
  std::vector<const Format*> formats;
  for (const auto& [format, first] : firsts) {
    if (capability >= first && (*format != i4 || capability < 90) &&
        nvrtc_knows({Instruction::mma_sync, format, &f32})) {
      formats.push_back(format);
    }
  }
  return formats;
}

Step tensor_load(DeviceUnderTest& tested, const Format& format, int capability, Fault fault) {
  const Format& accumulator = accumulator_for(format);
  const std::shared_ptr code =
      tested.build(mma_definitions({Instruction::mma_sync, &format, &accumulator}, capability) +
                   embedded_file("cuda_tensor_load.cu").text);
  return paced([&tested, &format, code, start = starting_sum(accumulator, fault),
                known = known_products(format, accumulator)](std::uint64_t repeats) {
    Work work = tested.launch_logged("tensor", tested.groups(),
                                     {input_of(known.operands), input_of(known.answers),
                                      argument::number(repeats), argument::number(start)},
                                     code.get());
    const std::size_t per_repeat =
        row_bits / static_cast<std::size_t>(format.width) * 2 * 32 * 16 * tensor_steps;
    const std::size_t warps = tested.groups() * load_threads / warp;
    work.amount = static_cast<double>(warps * repeats) * static_cast<double>(per_repeat);
    return work;
  });
}

}  // namespace ulpscope::devices
