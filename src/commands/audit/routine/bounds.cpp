#include "src/commands/audit/routine/bounds.h"

#include <algorithm>

#include "src/commands/audit/routine/launch_inputs.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

bool is_left_to_us(const Setting& setting, std::size_t slot, const Draw& draw) {
  return setting.slots[slot].bounded && !setting.wishes.slots[slot].is_named &&
         (draw.given == nullptr || (*draw.given)[slot].empty()) &&
         !keeps_initial_value(setting, slot, draw);
}

/// In elements. 0 if it has no values.
std::int64_t given_length(const Setting& setting, std::size_t slot, const Draw& draw) {
  return draw.given == nullptr ? 0
                               : static_cast<std::int64_t>((*draw.given)[slot].size() /
                                                           setting.slots[slot].own->fields.size());
}

}  // namespace

std::optional<std::size_t> leading_size(const Setting& setting) {
  std::optional<std::size_t> first;
  for (const Slot& array : setting.slots) {
    for (const auto& [lower, upper] : array.bounds) {
      // Another version has it as a plain integer, or the user has chosen the size of a vector.
      if (!setting.slots[upper].bounded ||
          (array.bounds.size() == 1 && setting.wishes.slots[upper].is_named)) {
        return upper;
      }
      first = first || !is_left_to_us(setting, upper, {}) ? first : upper;
    }
  }
  return first;
}

std::int64_t integer_in(const Setting& setting, const LaunchShape& shape, std::size_t slot) {
  return shape.integers.contains(slot)
             ? shape.integers.at(slot)
             : static_cast<std::int64_t>(starting_values(setting, slot).at(0));
}

void settle_bounds(const Setting& setting, LaunchShape& shape, const Draw& draw) {
  std::int64_t size = 1;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    size = std::max(size, given_length(setting, slot, draw));
  }
  if (const auto leader = leading_size(setting);
      leader && shape.integers.contains(*leader) &&
      (draw.given == nullptr || !is_left_to_us(setting, *leader, draw))) {
    size = shape.integers.at(*leader);
  }
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    const Slot& array = setting.slots[slot];
    const std::int64_t given = given_length(setting, slot, draw);
    if (array.is_presence()) {
      shape.integers.emplace(slot, 1);
    }
    for (std::size_t axis = 0; axis < array.bounds.size(); ++axis) {
      const auto& [lower, upper] = array.bounds[axis];
      if (lower && is_left_to_us(setting, *lower, draw)) {
        shape.integers[*lower] = 1;
      }
      if (is_left_to_us(setting, upper, draw)) {
        const std::int64_t before = lower ? integer_in(setting, shape, *lower) - 1 : 0;
        shape.integers[upper] = given != 0 && array.bounds.size() == 1
                                    ? before + given
                                    : size + (axis == 0 ? 0 : shape.lengthening);
      }
    }
    if (!array.bounds.empty() && given != 0 &&
        length_by_bounds(setting, shape, slot) != (*draw.given)[slot].size()) {
      std::vector<std::string> names;
      for (const auto& [lower, upper] : array.bounds) {
        names.push_back(setting.slots[upper].name());
      }
      throw Error("{} has {} elements, which does not fit {}; give that too", array.name(),
                  with_commas(given), join(names, " times "));
    }
  }
}

std::size_t length_by_bounds(const Setting& setting, const LaunchShape& shape, std::size_t slot) {
  const Slot& array = setting.slots[slot];
  auto length = static_cast<double>(array.own->fields.size());
  for (const auto& [lower, upper] : array.bounds) {
    const auto first = static_cast<double>(lower ? integer_in(setting, shape, *lower) : 1);
    length *= std::max(static_cast<double>(integer_in(setting, shape, upper)) - first + 1, 0.0);
  }
  if (length > most_slot_numbers) {
    throw Error("{} would have {:.0f} values, and an array may have up to {}", array.name(), length,
                with_commas(most_slot_numbers));
  }
  return static_cast<std::size_t>(length);
}

}  // namespace ulpscope::audit
