#include "src/commands/sweep/site_pool.h"

#include <algorithm>
#include <cmath>

namespace ulpscope::sweep {
namespace {

constexpr std::size_t most_kept = 2048;
constexpr int neighbourhoods_per_binade_log2 = 6;

/// The generator asks an operation for its edges, which an expression cannot give.
const Operation& operation_to_draw_for(const Operation& operation) {
  return operation.formula != nullptr ? operation
                                      : *find_operation(operation.arity == 1 ? "exp" : "pow");
}

}  // namespace

SitePool::SitePool(const Subject& subject, const Ranges& ranges, std::uint64_t seed)
    : subject_(subject),
      ranges_(ranges),
      generator_(operation_to_draw_for(*subject.operation), *subject.format, max_level, seed),
      seed_(seed) {}

bool SitePool::is_allowed(const Site& site) const {
  const Format& format = *subject_.format;
  return std::ranges::equal(site.operands, ranges_, [&](Bits operand, const auto& range) {
    const Real value = decode(format, operand);
    return value.is_finite() && (!range || range->contains(value));
  });
}

Site SitePool::fresh(Random& random) {
  const Format& format = *subject_.format;
  Site site{{}, 0, widest_window(format)};
  // The generator begins with the edges of the result's range, and goes on with every sort of case.
  std::ranges::copy(generator_.cases(explored_++ % generator_.size(), 1).operands(0),
                    site.operands.begin());
  for (std::size_t position = 0; position < ranges_.size(); ++position) {
    const auto& range = ranges_[position];
    Bits& operand = site.operands[position];
    while (range && !range->contains(decode(format, operand))) {
      const bool negative = random.coin();
      if (const auto steps = steps_within(format, *range, negative)) {
        // Half evenly among the encodings, which favours small values, and half among the largest.
        const Bits count = steps->second - steps->first + 1;
        const Bits reach = random.coin() ? count : std::min(count, bit(format.fraction_bits + 3));
        operand = from_steps(format, negative, steps->second - random.bits(64) % reach);
      }
    }
  }
  return site;
}

Site SitePool::bred(Site parent, Random& random) const {
  const Format& format = *subject_.format;
  const std::size_t arity = subject_.operation->arity;
  const auto move = [&](Bits& operand, Bits steps, bool up) {
    operand = (up ? operand + steps : operand - steps) & low_bits(format.width);
  };
  Bits& chosen = parent.operands[random.next() % arity];
  const int style = random.between(0, 15);
  const bool up = random.coin();
  if (style == 0) {
    chosen ^= format.sign_mask();
  } else if (style == 1) {  // The same significands in other binades.
    const auto binades = static_cast<Bits>(random.between(1, random.coin() ? 2 : 40));
    for (Bits& operand : std::span(parent.operands).first(arity)) {
      move(operand, binades << format.fraction_bits, up);
    }
  } else {
    // Short steps matter near a zero of the function, where the windows are narrow.
    const int shortest = style < 9 && parent.width > 16 ? format.fraction_bits * 3 / 4
                                                        : std::max(parent.width - 2, 1);
    const int scale = random.between(shortest, format.precision);
    move(chosen, random.bits(scale), up);
  }
  parent.width = std::min(std::max(parent.width + 2, 8), widest_window(format));
  return parent;
}

std::vector<Site> SitePool::next(std::size_t count, double progress) {
  std::vector<Find> ranked;
  for (const auto& [neighbourhood, find] : by_neighbourhood_) {
    ranked.push_back(find);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Find::ulp_error);
  if (ranked.size() > most_kept) {
    ranked.resize(most_kept);
    std::erase_if(by_neighbourhood_, [&](const auto& entry) {
      return entry.second.ulp_error < ranked.back().ulp_error;
    });
  }
  double share_explored = 0.05;
  if (progress < 0.1) {
    share_explored = 0.7;
  } else if (progress < 0.5) {
    share_explored = 0.25;
  }
  std::vector<Site> sites;
  while (sites.size() < count) {
    Random random(seed_, drawn_++);
    Site site;
    if (ranked.empty() || random.fraction() < share_explored) {
      site = fresh(random);
    } else if (random.fraction() < 0.8 - progress) {
      const auto region = random.next() % by_region_.size();
      site = bred(std::next(by_region_.begin(), static_cast<std::ptrdiff_t>(region))->second.site,
                  random);
    } else {
      const double rank =
          std::pow(random.fraction(), 2 + 6 * progress) * static_cast<double>(ranked.size());
      site = bred(ranked[static_cast<std::size_t>(rank)].site, random);
    }
    site.moving = static_cast<unsigned>(random.next() % subject_.operation->arity);
    if (is_allowed(site)) {
      sites.push_back(site);
    }
  }
  return sites;
}

void SitePool::report(const Site& site, double ulp_error, bool tiny) {
  const auto keep_worse = [&](auto& finds, const auto& key) {
    Find& known = finds.try_emplace(key, Find{site, ulp_error}).first->second;
    known = ulp_error > known.ulp_error ? Find{site, ulp_error} : known;
  };
  const int shift = subject_.format->fraction_bits - neighbourhoods_per_binade_log2;
  keep_worse(by_neighbourhood_, std::array{site.operands[0] >> shift, site.operands[1] >> shift});
  const Real value = decode(*subject_.format, site.operands[0]);
  keep_worse(by_region_, std::tuple(value.negative, std::clamp(value.exponent, -8, 12), tiny));
}

}  // namespace ulpscope::sweep
