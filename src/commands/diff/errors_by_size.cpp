#include "src/commands/diff/errors_by_size.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ulpscope::diff {
namespace {

constexpr int reach = 4;  // In binades.

int binade_of(double size) {
  return std::ilogb(std::min(size, std::numeric_limits<double>::max()));
}

}  // namespace

void ErrorsBySize::add(double size, double error) {
  if (size > 0) {
    Binade& binade = binades_[binade_of(size)];
    ++binade.count;
    binade.error = std::max(binade.error, error);
  }
}

void ErrorsBySize::merge(const ErrorsBySize& other) {
  for (const auto& [exponent, more] : other.binades_) {
    Binade& binade = binades_[exponent];
    binade.count += more.count;
    binade.error = std::max(binade.error, more.error);
  }
}

/// A group ends at a gap in the sizes. Chance leaves n values 2^g times below all the others in
/// only one of 2^(ng) arrays. Very few make a group only below values of a few sizes, as masks are.
ErrorsBySize::Binades::iterator ErrorsBySize::end_of_group(Binades::iterator first,
                                                           std::uint64_t total) {
  constexpr std::uint64_t unlikely = 12;
  std::uint64_t count = first->second.count;
  auto next = std::next(first);
  for (; next != binades_.end(); ++next) {
    const int gap = next->first - std::prev(next)->first;
    if (gap > reach && count * static_cast<std::uint64_t>(gap) >= unlikely &&
        (16 * count >= total || std::distance(next, binades_.end()) <= 4)) {
      break;
    }
    count += next->second.count;
  }
  return next;
}

void ErrorsBySize::finish() {
  const auto count_in = [](Binades::iterator first, Binades::iterator end) {
    std::uint64_t count = 0;
    std::for_each(first, end, [&](const auto& entry) { count += entry.second.count; });
    return count;
  };
  const auto total = count_in(binades_.begin(), binades_.end());
  double largest = 0;
  for (auto first = binades_.begin(); first != binades_.end();) {
    const auto end = end_of_group(first, total);
    const auto count = count_in(first, end);
    auto median = first;
    for (auto below = median->second.count; 2 * below < count; below += median->second.count) {
      ++median;
    }
    auto counted = first;
    for (auto own = first; own != end; ++own) {
      // A value below the median may be what is left of terms that cancelled, and has their error.
      const int top = std::max(median->first, own->first) + reach;
      for (; counted != end && counted->first <= top; ++counted) {
        largest = std::max(largest, counted->second.error);
      }
      own->second.largest = largest;
    }
    // Zeros go with the smallest group, unless that is all of one size, as a mask is.
    if (first == binades_.begin() && std::next(first) != end) {
      largest_for_zero_ = median->second.largest;
    }
    first = end;
  }
}

double ErrorsBySize::largest_for(double size) const {
  return size > 0 ? binades_.at(binade_of(size)).largest : largest_for_zero_;
}

}  // namespace ulpscope::diff
