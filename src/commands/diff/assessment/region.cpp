#include "src/commands/diff/assessment/region.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

constexpr std::uint64_t least_with_border = 8;  // A shorter axis more likely holds components.

double fraction(std::uint64_t part, std::uint64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

/// The size of the tiles, if the values from `start` on are what whole tiles leave over. Else 0.
std::uint64_t tile_before(std::uint64_t start, std::uint64_t extent) {
  const auto least = std::max<std::uint64_t>(std::bit_ceil(extent - start + 1), 4);
  if (start == 0 || start % least != 0 || least > 1024) {
    return 0;
  }
  return std::max(least, std::gcd(start, std::uint64_t{32}));
}

std::string tile_remark(std::uint64_t tile) {
  return tile == 0 ? "" : fmt::format(" (the last partial tile, if a tile has {})", tile);
}

std::string range_text(const Region::Indices& indices, std::uint64_t extent) {
  const auto& [low, high, step, listed] = indices;
  if (low == high) {
    return std::to_string(low);
  }
  return fmt::format("{}:{}{}", low == 0 ? "" : std::to_string(low),
                     high + step >= extent ? "" : std::to_string(high + 1),
                     step == 1 ? "" : fmt::format(":{}", step));
}

}  // namespace

std::uint64_t stride_of(const Array& array, std::size_t axis) {
  std::uint64_t stride = array.parts();
  for (std::size_t other = 0; other < array.shape.size(); ++other) {
    stride *= (array.column_major ? other < axis : other > axis) ? array.shape[other] : 1;
  }
  return stride;
}

void Region::Indices::add(std::uint64_t index) {
  if (step != 1 && low != UINT64_MAX) {
    step = std::gcd(step, std::max(index, low) - std::min(index, low));
  }
  low = std::min(low, index);
  high = std::max(high, index);
  if (listed.size() <= most_listed && !std::ranges::binary_search(listed, index)) {
    listed.insert(std::ranges::upper_bound(listed, index), index);
  }
}

void Region::Indices::merge(const Indices& other) {
  for (const auto index : other.listed) {
    add(index);
  }
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  step = std::gcd(step, other.step);
}

void Region::add(std::uint64_t position) {
  const Shape& shape = array_->shape;
  ++count_;
  first_ = std::min(first_, position);
  parts_.add(array_->is_complex ? position % 2 : 0);
  auto rest = array_->is_complex ? position / 2 : position;
  auto depth = UINT64_MAX;
  std::array<std::uint64_t, 2> last_two{};
  for (std::size_t turn = 0; turn < shape.size(); ++turn) {
    const auto axis = array_->column_major ? turn : shape.size() - 1 - turn;
    const auto index = rest % shape[axis];
    rest /= shape[axis];
    axes_[axis].add(index);
    if (shape[axis] >= least_with_border) {
      depth = std::min({depth, index, shape[axis] - 1 - index});
    }
    if (axis + 2 >= shape.size()) {
      last_two[axis + 2 - shape.size()] = index;
    }
  }
  depth_ = std::max(depth_, depth);
  const auto [row, column] = last_two;
  diagonal_sides_ |= 1U << (int{column >= row} + int{column > row});
}

void Region::merge(const Region& other) {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    axes_[axis].merge(other.axes_[axis]);
  }
  parts_.merge(other.parts_);
  count_ += other.count_;
  first_ = std::min(first_, other.first_);
  depth_ = std::max(depth_, other.depth_);
  diagonal_sides_ |= other.diagonal_sides_;
}

/// Whether scattered positions would seldom all lie in a share of the array that was drawn around
/// `chosen` of them.
bool Region::is_unlikely(double share, std::uint64_t chosen) const {
  const auto elements = count_ / array_->parts();
  return elements > chosen && share <= 0.9 &&
         std::pow(share, static_cast<double>(elements - chosen)) < 1e-4;
}

std::optional<RegionName> Region::as_slices() const {
  std::vector<std::string> slices(axes_.size(), ":");
  double share = 1;
  std::uint64_t tile = 0;
  int narrowed = 0;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const auto& [low, high, step, listed] = axes_[axis];
    const auto extent = array_->shape[axis];
    const auto in_range = low == high ? 1 : (high - low) / step + 1;
    const bool is_list = listed.size() <= Indices::most_listed &&
                         (listed.size() < in_range || (listed.size() == 2 && step > 1));
    const double own = fraction(is_list ? listed.size() : in_range, extent);
    const auto chosen = is_list ? listed.size() : std::min<std::uint64_t>(in_range, 2);
    if (is_unlikely(own, chosen) && (own <= 0.75 || high + 1 == extent)) {
      slices[axis] =
          is_list ? fmt::format("[{}]", fmt::join(listed, ", ")) : range_text(axes_[axis], extent);
      share *= own;
      ++narrowed;
      tile = high + 1 == extent && step <= 1 ? tile_before(low, extent) : 0;
    }
  }
  auto where = "[" + join(slices, ", ") + "]";
  if (array_->is_complex && parts_.low == parts_.high && is_unlikely(0.5, 1)) {
    where += parts_.low == 0 ? ".real" : ".imag";
    share /= 2;
  }
  if (share == 1) {
    return std::nullopt;
  }
  return RegionName{where, "in " + where + tile_remark(narrowed == 1 ? tile : 0), share};
}

std::optional<RegionName> Region::as_border() const {
  constexpr std::uint64_t deepest = 3;
  if (depth_ > deepest) {
    return std::nullopt;
  }
  double inside = 1;
  for (const auto extent : array_->shape) {
    inside *= extent >= least_with_border ? fraction(extent - 2 * (depth_ + 1), extent) : 1;
  }
  if (inside < 0.5 || !is_unlikely(1 - inside, 1)) {
    return std::nullopt;
  }
  return RegionName{"border",
                    depth_ == 0 ? "on the border" : fmt::format("in a border {} deep", depth_ + 1),
                    1 - inside};
}

std::optional<RegionName> Region::as_triangle() const {
  const Shape& shape = array_->shape;
  if (shape.size() < 2 || shape.back() != shape[shape.size() - 2]) {
    return std::nullopt;
  }
  const double diagonal = fraction(1, shape.back());
  for (const auto& [sides, name] :
       {std::pair{2U, RegionName{"diagonal", "on the diagonal", diagonal}},
        {4U, {"upper-triangle", "above the diagonal", 0.5}},
        {1U, {"lower-triangle", "below the diagonal", 0.5}}}) {
    if (diagonal_sides_ == sides && is_unlikely(name.share, 1)) {
      return name;
    }
  }
  return std::nullopt;
}

/// A kernel that treats the array as one long row can go wrong from the middle of a row on.
std::optional<RegionName> Region::as_tail() const {
  const auto start = first_ / array_->parts();
  const auto all = element_count(array_->shape);
  const double share = fraction(all - start, all);
  if (axes_.size() < 2 || 2 * count_ < array_->values() - first_ || !is_unlikely(share, 1)) {
    return std::nullopt;
  }
  return RegionName{fmt::format("flat[{}:]", start),
                    fmt::format("among the last {} in storage{}", with_commas(all - start),
                                tile_remark(tile_before(start, all))),
                    share};
}

std::optional<RegionName> Region::name() const {
  if (count_ == 0) {
    return std::nullopt;
  }
  std::optional<RegionName> best;
  for (const auto& name : {as_slices(), as_border(), as_triangle(), as_tail()}) {
    if (name && (!best || name->share < 0.9 * best->share)) {
      best = name;
    }
  }
  return best;
}

}  // namespace ulpscope::diff
