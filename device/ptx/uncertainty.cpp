#include "device/ptx/uncertainty.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "device/ptx/lanes.h"

namespace ulpscope::ptx {

void Uncertainty::begin_block(std::uint64_t block) {
  block_ = block;
  if (!has_begun_) {
    return;
  }
  lanes_.fill(false);
  for (std::size_t view = 0; view < bytes_.size() && memory_.views()[view].space == Space::shared;
       ++view) {
    bytes_[view].clear();
  }
}

bool Uncertainty::depends_on_order(const LaneOperands& operands, std::size_t lane,
                                   Memory::Place place) {
  const MemoryView& view = memory_.views()[place.view];
  const std::byte* const held = view.start + place.offset;
  const Contest fresh{block_, barriers_, lane};
  Contest& contest = contests_.try_emplace(held, fresh).first->second;
  const bool is_settled =
      contest.block == block_
          ? contest.barriers != barriers_ && (view.space == Space::shared || !contest.has_rivals)
          : view.space == Space::shared;
  if (is_settled) {
    contest = fresh;
  }
  contest.has_rivals = contest.has_rivals || contest.block != block_ || contest.lane != lane;
  const Format* format = operands.step->from.format;
  if (format == nullptr) {
    return contest.has_rivals;
  }
  const auto add_term = [&](std::uint64_t bits) {
    if (const Real term = decode(*format, bits & low_bits(format->width)); !term.is_zero()) {
      ++contest.terms;
      contest.magnitude += std::fabs(to_double(term));
      const int zeros = std::countr_zero(static_cast<std::uint64_t>(term.significand >> 64));
      contest.finest_bit = std::min(contest.finest_bit, term.exponent - 63 + zeros);
    }
  };
  if (contest.terms == 0) {
    std::uint64_t before = 0;
    std::memcpy(&before, held, format->storage_bytes());
    add_term(before);
  }
  add_term(format->width == 64 ? lane_of<std::uint64_t>(operands.in[2], lane)
                               : lane_of<std::uint32_t>(operands.in[2], lane));
  // Two terms have one sum, and so have any number whose partial sums are all exact.
  const bool is_exact =
      contest.finest_bit >= format->min_exponent &&
      contest.magnitude <
          std::ldexp(1, std::min(contest.finest_bit + format->precision, format->max_exponent));
  return contest.has_rivals && contest.terms > 2 && !is_exact;
}

void Uncertainty::follow(const LaneOperands& operands, const ActiveLanes& lanes) {
  const Step& step = *operands.step;
  const std::size_t width = step.type.width / 8;
  lanes.for_each([&](std::size_t lane) {
    const Memory::Place place = memory_.place_of(operands, lane);
    const MemoryView& view = memory_.views()[place.view];
    auto& marks = bytes_[place.view];
    const bool was_marked =
        !marks.empty() && std::count(&marks[place.offset], &marks[place.offset] + width, 1) != 0;
    if (step.out != no_register) {
      // What an atomic operation read counts only if the thread goes on to use it.
      lanes_[lane] = lanes_[lane] || (was_marked && step.atomicity != Atomicity::ordered);
      return;
    }
    const bool is_open =
        step.atomicity == Atomicity::ordered && depends_on_order(operands, lane, place);
    const bool is_marked =
        lanes_[lane] || is_open || (was_marked && step.atomicity != Atomicity::none);
    if (is_marked != was_marked && view.space != Space::local) {
      has_begun_ = true;
      marks.resize(view.bytes);
    }
    if (!marks.empty()) {
      std::fill_n(&marks[place.offset], width, is_marked ? 1 : 0);
    }
  });
}

std::vector<std::vector<std::uint8_t>> Uncertainty::of_arguments(std::size_t count) const {
  std::vector<std::vector<std::uint8_t>> all;
  for (std::size_t view = 0; view < bytes_.size(); ++view) {
    if (const auto argument = memory_.views()[view].argument; argument && !bytes_[view].empty()) {
      all.resize(count);
      all[*argument] = bytes_[view];
    }
  }
  return all;
}

}  // namespace ulpscope::ptx
