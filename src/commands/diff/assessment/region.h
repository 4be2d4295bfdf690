#pragma once

#include "src/arrays/array.h"

namespace ulpscope::diff {

struct RegionName {
  std::string where;  // As numpy would index it, or "border", "diagonal" and so on.
  std::string text;   // Such as "in [:, 47]".
  double share = 1;   // Of the array.
};

/// The bounds of a set of positions in an array. Its memory does not grow with their number.
class Region {
 public:
  /// The indices along one axis.
  struct Indices {
    static constexpr std::size_t most_listed = 4;

    std::uint64_t low = UINT64_MAX;
    std::uint64_t high = 0;
    std::uint64_t step = 0;
    std::vector<std::uint64_t> listed;  // In order. Incomplete if there are over `most_listed`.

    void add(std::uint64_t index);
    void merge(const Indices& other);
  };

  explicit Region(const Array& array) : array_(&array), axes_(array.shape.size()) {}

  void add(std::uint64_t position);
  void merge(const Region& other);

  std::uint64_t count() const { return count_; }
  const std::vector<Indices>& axes() const { return axes_; }

  /// The smallest simple shape that holds every position. Empty if chance would give the same.
  std::optional<RegionName> name() const;

 private:
  bool is_unlikely(double share, std::uint64_t chosen) const;
  std::optional<RegionName> as_slices() const;
  std::optional<RegionName> as_border() const;
  std::optional<RegionName> as_triangle() const;
  std::optional<RegionName> as_tail() const;

  const Array* array_;
  std::vector<Indices> axes_;
  Indices parts_;  // 0 for a real part and 1 for an imaginary one.
  std::uint64_t count_ = 0;
  std::uint64_t first_ = UINT64_MAX;
  std::uint64_t depth_ = 0;      // The furthest that a position is from the border.
  unsigned diagonal_sides_ = 0;  // In the last two axes: 1 for below, 2 for on and 4 for above.
};

/// How far apart in storage two values are whose indices differ by one on `axis`.
std::uint64_t stride_of(const Array& array, std::size_t axis);

}  // namespace ulpscope::diff
