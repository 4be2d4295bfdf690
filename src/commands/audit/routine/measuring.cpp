#include "src/commands/audit/routine/measuring.h"

#include <algorithm>

#include "reference/measures.h"
#include "support/add_once.h"

namespace ulpscope::audit {
namespace {

const routine::Bytes& bytes_of(const Setting& setting, std::size_t version, const Measured& results,
                               std::size_t slot) {
  return results.data.values[setting.element_of(version, {slot, 0}).quantity];
}

double ulps_between(const Format& format, const Real& first, const Real& other) {
  if (!first.is_finite() || !other.is_finite()) {
    return std::numeric_limits<double>::infinity();
  }
  const auto [a, b] = std::pair(round_to(format, first, Rounding::nearest),
                                round_to(format, other, Rounding::nearest));
  if ((a.flags | b.flags) == 0) {
    return static_cast<double>(ulp_distance(format, a.bits, b.bits));
  }
  return std::ceil(scaled_difference(first, other, ulp_exponent(format, first)));
}

/// Keeps the entries with the highest scores.
class Highest {
 public:
  void offer(double score, const Entry& entry) {
    constexpr std::size_t kept = 3;
    if (best_.size() < kept || score > best_.back().first) {
      best_.emplace(std::ranges::find_if(best_, [&](const auto& one) { return score > one.first; }),
                    score, entry);
      best_.resize(std::min(best_.size(), kept));
    }
  }

  void add_to(std::vector<Entry>& entries) const {
    for (const auto& [score, entry] : best_) {
      add_once(entries, entry);
    }
  }

 private:
  std::vector<std::pair<double, Entry>> best_;
};

double largest_size(const Setting& setting, const Measured& first, std::size_t slot,
                    std::size_t length) {
  const routine::Quantity& quantity = *setting.slots[slot].quantities[0];
  double largest = std::numeric_limits<double>::min();
  for (std::size_t index = 0; index < length; ++index) {
    const double size = std::abs(value_of(quantity.format_of(index),
                                          quantity.get(bytes_of(setting, 0, first, slot), index)));
    largest = std::isfinite(size) ? std::max(largest, size) : largest;
  }
  return largest;
}

}  // namespace

Results measure(const Setting& setting, const std::vector<routine::LaunchData>& data) {
  Results results;
  for (const Side& side : setting.sides.all) {
    try {
      results.push_back(side.build->run(data[side.version]));
    } catch (const Error& error) {
      throw Error("{}: {}", side.label(), error.what());
    }
  }
  return results;
}

Real result_at(const Setting& setting, std::size_t version, const Measured& results,
               const Entry& entry) {
  const routine::Quantity& quantity = *setting.slots[entry.slot].quantities[version];
  return decode(quantity.format_of(entry.index),
                quantity.get(bytes_of(setting, version, results, entry.slot), entry.index));
}

void for_each_difference(const Setting& setting, const LaunchShape& shape, const Measured& first,
                         const Side& side, const Measured& other,
                         const std::function<void(const Difference&)>& visit) {
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    const Slot& own = setting.slots[slot];
    // The tables of two versions may differ, and are no results.
    const bool is_table = own.holder->has_initializer && !shape.zeroed.contains(slot);
    const std::size_t length = is_table ? 0 : common_length(own, shape.lengths[slot]);
    if (length == 0) {
      continue;
    }
    const routine::Quantity& theirs = *own.quantities[0];
    const routine::Quantity& mine = *own.quantities[side.version];
    const auto& first_bytes = bytes_of(setting, 0, first, slot);
    const auto& other_bytes = bytes_of(setting, side.version, other, slot);
    if (first_bytes == other_bytes && theirs.format_of(0) == mine.format_of(0)) {
      continue;
    }
    for (std::size_t index = 0; index < length; ++index) {
      const Real a = decode(theirs.format_of(index), theirs.get(first_bytes, index));
      const Real b = decode(mine.format_of(index), mine.get(other_bytes, index));
      if (!is_same(a, b)) {
        visit(
            {{slot, index}, to_double(a), to_double(b), ulps_between(own.narrowest(index), a, b)});
      }
    }
  }
}

void Deviation::add(const Format& format, const Difference& difference) {
  const double gap = std::abs(difference.first - difference.other);
  if (std::isfinite(gap) && gap != 0) {
    log_sizes += std::log(std::max(std::abs(difference.first), std::abs(difference.other)));
    ++count;
    relative = std::max(relative, gap / std::abs(difference.first));
    beyond_few_ulps =
        std::max(beyond_few_ulps, gap - few_ulps(format) * std::abs(difference.first));
  }
}

LaunchGaps compare_results(const Setting& setting, const LaunchShape& shape, const Draw& draw,
                           const Results& results, std::size_t outputs,
                           std::vector<SideTally>& tallies) {
  LaunchGaps gaps;
  Highest by_ulps;
  Highest by_size;
  std::map<std::size_t, double> scales;
  for (std::size_t number = 0; number < tallies.size(); ++number) {
    SideTally& tally = tallies[number];
    AuditedTarget& target = tally.target;
    const auto before = tally.outputs.differing;
    bool is_beyond = false;
    bool changes_class = false;
    bool changes_integer = false;
    for_each_difference(
        setting, shape, results[0], setting.sides.all[number], results[number],
        [&](const Difference& one) {
          const auto& [slot, index] = one.entry;
          const Format& format = setting.slots[slot].narrowest(index);
          if (!scales.contains(slot)) {
            scales[slot] = largest_size(setting, results[0], slot,
                                        common_length(setting.slots[slot], shape.lengths[slot]));
          }
          const double size =
              std::isinf(one.ulps) ? 1 : std::abs(one.first - one.other) / scales[slot];
          gaps.size = std::max(gaps.size, size);
          by_size.offer(size, one.entry);
          by_ulps.offer(one.ulps, one.entry);
          ++tally.outputs.differing;
          changes_class = changes_class || std::isinf(one.ulps);
          changes_integer = changes_integer || format.is_integer();
          is_beyond = is_beyond || format.is_integer() || !setting.job.request.max_ulp ||
                      one.ulps > *setting.job.request.max_ulp;
          if (!format.is_integer() && std::isfinite(one.ulps)) {
            target.max_ulp_distance = std::max(target.max_ulp_distance, one.ulps);
          }
          if (is_ordinary(draw) && !format.is_integer()) {
            tally.deviations[slot].add(format, one);
          }
        });
    const bool is_drawn = is_ordinary(draw) && draw.given == nullptr;
    tally.outputs.values += outputs;
    ++target.cases;
    target.differing += tally.outputs.differing != before ? 1 : 0;
    target.beyond_tolerance += is_beyond ? 1 : 0;
    target.class_changes += changes_class ? 1 : 0;
    target.ordinary_cases += is_drawn ? 1 : 0;
    target.ordinary_beyond_tolerance += is_drawn && is_beyond ? 1 : 0;
    if (changes_integer) {
      target.integer_changes = target.integer_changes.value_or(0) + 1;
    }
    if (!results[number].uncertain_bytes.empty()) {
      target.uncertain = target.uncertain.value_or(0) + 1;
    }
  }
  by_size.add_to(gaps.largest);
  by_ulps.add_to(gaps.largest);
  return gaps;
}

}  // namespace ulpscope::audit
