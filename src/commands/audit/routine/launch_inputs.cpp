#include "src/commands/audit/routine/launch_inputs.h"

#include <algorithm>
#include <cmath>

#include "vectors/sampler.h"

namespace ulpscope::audit {
namespace {

enum class DrawKind : std::uint8_t {
  even,
  positive,
  near_literals,
  all_sizes,
  whole,
  negative,
  positive_sizes,
  beyond_literals,
  wide
};

static_assert(static_cast<std::uint64_t>(DrawKind::wide) == draw_kinds);

DrawKind kind_of(const Draw& draw) {
  if (draw.given != nullptr) {
    return DrawKind::even;
  }
  if (draw.number >= first_fresh_draw) {
    return static_cast<DrawKind>(draw.number % 2);
  }
  return draw.number >= first_wide_draw ? DrawKind::wide
                                        : static_cast<DrawKind>(draw.number % draw_kinds);
}

/// Draws the numbers of one slot.
class SlotDrawer {
 public:
  SlotDrawer(const Setting& setting, const LaunchShape& shape, const Draw& draw, std::size_t slot)
      : constants_(setting.constants),
        kind_(kind_of(draw)),
        prefers_ends_(draw.number / draw_kinds / draw_kinds % 2 == 1),
        random_(Random(setting.job.options.seed, draw.number).next(), slot) {
    scale_ = std::pow(10.0, random_.between(-15, 15));
    for (const auto& [number, value] : shape.integers) {
      indices_ = value > 1 ? std::min(indices_, static_cast<double>(value)) : indices_;
    }
  }

  double next(const Format& format, const std::optional<Interval>& range) {
    const double fraction = random_.fraction();
    if (format.is_integer()) {
      const auto [low, high] =
          range.value_or(Interval{0, std::min(indices_ - 1, highest_integer(format))});
      return low + std::floor(fraction * (high - low + 1));
    }
    const double free = unbounded(fraction);
    if (!range) {
      return std::clamp(free, to_double(extreme_value(format, true)),
                        to_double(extreme_value(format)));
    }
    const double low = std::max(range->low, to_double(extreme_value(format, true)));
    const double high = std::min(range->high, to_double(extreme_value(format)));
    const bool is_for_all = kind_ == DrawKind::negative || kind_ == DrawKind::beyond_literals;
    if (is_for_all && (prefers_ends_ || !(free >= low && free <= high))) {
      // Then all lie at that end of the range.
      return std::lerp(low, high, kind_ == DrawKind::negative ? fraction / 16 : 1 - fraction / 16);
    }
    if (kind_ > DrawKind::positive && free >= low && free <= high &&
        (is_for_all || random_.coin())) {
      return free;
    }
    if (kind_ == DrawKind::whole && random_.coin()) {
      return fraction < 0.5 ? low : high;
    }
    if (kind_ > DrawKind::positive && low * high > 0) {
      return low * std::pow(high / low, random_.fraction());
    }
    return std::lerp(low, high, random_.fraction());
  }

 private:
  double one_of(const std::vector<double>& values) {
    return values[random_.next() % values.size()];
  }

  double unbounded(double fraction) {
    const double sign = random_.coin() ? 1 : -1;
    switch (kind_) {
      case DrawKind::even:
        return sign * 2 * fraction;
      case DrawKind::positive:
        return 0.5 + 1.5 * fraction;
      case DrawKind::near_literals:
        return sign * (random_.coin() && !constants_.unambiguous.empty()
                           ? one_of(constants_.unambiguous)
                           : one_of(constants_.all) * std::exp2(4 * fraction - 2));
      case DrawKind::all_sizes:
        return sign * std::pow(10.0, 5 * fraction - 3);
      case DrawKind::whole:
        return random_.coin() ? std::floor(7 * fraction) - 3 : std::floor(13 * fraction) / 2 - 3;
      case DrawKind::negative:
        return -constants_.all.back() * (1.01 + 2 * fraction);
      case DrawKind::beyond_literals:
        return constants_.all.back() * (1.01 + 2 * fraction);
      case DrawKind::positive_sizes:
        return std::pow(10.0, 5 * fraction - 3);
      case DrawKind::wide:
        break;
    }
    return sign * scale_ * std::pow(10.0, 4 * fraction - 2);
  }

  const Constants& constants_;
  DrawKind kind_;
  bool prefers_ends_;  // Of a range to the code's constants, in every other round of the kinds.
  Random random_;
  double scale_ = 1;
  double indices_ = 32;  // Integers without a range lie below this and below every size.
};

SlotValues drawn_values(const Setting& setting, const LaunchShape& shape, const Draw& draw,
                        std::size_t number) {
  const Slot& slot = setting.slots[number];
  SlotDrawer drawer(setting, shape, draw, number);
  SlotValues values(shape.lengths[number]);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Format& format = slot.narrowest(index);
    values[index] = slot_word(
        format, from_double(drawer.next(format, setting.wishes.slots[number].range_of(index))));
  }
  return values;
}

SlotValues initial_values(const Slot& slot) {
  const routine::Bytes bytes(
      slot.holder->initial.begin() + static_cast<std::ptrdiff_t>(slot.own->start),
      slot.holder->initial.end());
  SlotValues values(slot.fixed_length);
  for (std::size_t index = 0; index < slot.own->count * slot.own->fields.size(); ++index) {
    const Format& format = slot.own->format_of(index);
    values[index] = slot_word(format, decode(format, slot.own->get(bytes, index)));
  }
  return values;
}

}  // namespace

bool is_ordinary(const Draw& draw) { return kind_of(draw) <= DrawKind::positive; }

bool is_full_of_ties(const Draw& draw) {
  return kind_of(draw) == DrawKind::whole || kind_of(draw) == DrawKind::near_literals;
}

bool keeps_initial_value(const Setting& setting, std::size_t slot, const Draw& draw) {
  const routine::Holder& holder = *setting.slots[slot].holder;
  const bool is_given = setting.wishes.slots[slot].is_named ||
                        (draw.given != nullptr && !(*draw.given)[slot].empty());
  return !is_given &&
         ((holder.is_variable() && holder.has_initializer && !setting.slots[slot].bounded) ||
          !setting.after_setup[slot].empty());
}

SlotValues starting_values(const Setting& setting, std::size_t slot) {
  return setting.after_setup[slot].empty() ? initial_values(setting.slots[slot])
                                           : setting.after_setup[slot];
}

LaunchInputs inputs_for(const Setting& setting, const LaunchShape& shape, const Draw& draw) {
  LaunchInputs inputs;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    if (draw.given != nullptr && !(*draw.given)[slot].empty()) {
      inputs.push_back((*draw.given)[slot]);
    } else if (keeps_initial_value(setting, slot, draw)) {
      inputs.emplace_back(starting_values(setting, slot)).resize(shape.lengths[slot]);
    } else if (setting.slots[slot].is_text()) {
      const std::string& text = setting.wishes.slots[slot].text;
      inputs.emplace_back(text.begin(), text.end()).resize(shape.lengths[slot], ' ');
    } else if (shape.zeroed.contains(slot)) {
      inputs.emplace_back(shape.lengths[slot]);
    } else if (const auto integer = shape.integers.find(slot); integer != shape.integers.end()) {
      inputs.push_back({static_cast<std::uint64_t>(integer->second)});
    } else {
      inputs.push_back(drawn_values(setting, shape, draw, slot));
    }
  }
  return inputs;
}

routine::LaunchData data_for(const Setting& setting, std::size_t version, const LaunchShape& shape,
                             const LaunchInputs& inputs) {
  const routine::Reading& reading = setting.reading(version);
  routine::LaunchData data;
  if (reading.is_kernel) {
    data = {shape.grid, shape.block, shape.shared_bytes};
  }
  data.values.resize(reading.interface.quantities.size());
  for (std::size_t number = 0; number < inputs.size(); ++number) {
    const Slot& slot = setting.slots[number];
    const routine::Quantity* quantity = slot.quantities[version];
    if (quantity == nullptr) {
      continue;
    }
    const std::size_t length = quantity->is_behind_pointer()
                                   ? inputs[number].size()
                                   : quantity->count * quantity->fields.size();
    routine::Bytes& bytes = data.values[number_in(reading, *quantity)];
    bytes.resize(quantity->bytes_for(length));
    // Each version has its own table, and they may differ.
    const routine::Holder& holder = reading.interface.holders[quantity->argument];
    if (holder.has_initializer && quantity != slot.own && slot.holder->has_initializer &&
        inputs[number] == initial_values(slot)) {
      std::copy_n(&holder.initial[quantity->start], bytes.size(), bytes.begin());
      continue;
    }
    for (std::size_t index = 0; index < length; ++index) {
      const Format& format = quantity->format_of(index);
      const std::uint64_t word = inputs[number][index];
      quantity->set(bytes, index,
                    format.is_integer() ? word : word_of(format, std::bit_cast<double>(word)));
    }
  }
  return data;
}

std::vector<routine::LaunchData> all_data_for(const Setting& setting, const LaunchShape& shape,
                                              const LaunchInputs& inputs) {
  std::vector<routine::LaunchData> all;
  for (std::size_t version = 0; version < setting.versions(); ++version) {
    all.push_back(data_for(setting, version, shape, inputs));
  }
  return all;
}

}  // namespace ulpscope::audit
