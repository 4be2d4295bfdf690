#pragma once

#include <cstdint>
#include <map>

namespace ulpscope::diff {

/// One array's largest error against a reference, for values of each size. The error of a huge
/// value, such as a mask's, says nothing of what is normal in far smaller ones.
class ErrorsBySize {
 public:
  void add(double size, double error);
  void merge(const ErrorsBySize& other);

  /// Call this once, after the last `add` or `merge` and before `largest_for`.
  void finish();

  /// The largest error of the values that are not far larger. `size` must have been added.
  double largest_for(double size) const;

 private:
  struct Binade {
    std::uint64_t count = 0;
    double error = 0;    // The largest in it.
    double largest = 0;  // Of all that count for it.
  };
  using Binades = std::map<int, Binade>;

  Binades::iterator end_of_group(Binades::iterator first, std::uint64_t total);

  Binades binades_;
  double largest_for_zero_ = 0;
};

}  // namespace ulpscope::diff
