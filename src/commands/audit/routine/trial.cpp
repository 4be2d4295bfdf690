#include "src/commands/audit/routine/trial.h"

#include <algorithm>
#include <numeric>

#include "device/ptx/symbols.h"
#include "src/commands/audit/routine/bounds.h"
#include "support/context.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using routine::ArgumentUse;

constexpr std::size_t first_length = 1024;

/// A whole number of every version's elements.
std::size_t in_whole_elements(const Slot& slot, std::size_t length) {
  std::size_t unit = 1;
  for (const routine::Quantity* one : slot.quantities) {
    unit = one != nullptr ? std::lcm(unit, one->fields.size()) : unit;
  }
  return (length + unit - 1) / unit * unit;
}

void note_slot_flags(const Setting& setting, Trial& trial) {
  trial.slot_flags.assign(setting.slots.size(), std::vector<std::uint8_t>(setting.versions()));
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    for (std::size_t version = 0; version < trial.accesses.size(); ++version) {
      const routine::Quantity* quantity = setting.slots[slot].quantities[version];
      const std::size_t length =
          quantity == nullptr ? 0 : used_length(setting, trial, version, slot);
      for (std::size_t index = 0; index < length; ++index) {
        trial.slot_flags[slot][version] |= trial.accesses[version].flags_of(*quantity, index);
      }
    }
  }
  // A caller reads all bounds, but only those of the arrays in use matter.
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    if (const auto array = setting.slots[slot].bounded;
        array && !trial.is_written(slot) && !trial.is_read(*array) && !trial.is_written(*array) &&
        slot != leading_size(setting)) {
      std::ranges::fill(trial.slot_flags[slot], 0);
    }
  }
}

/// Returns the fault of the first version that has one.
std::optional<LaunchFault> check_versions(const Setting& setting, Trial& trial,
                                          std::uint64_t most_work, Tried tried) {
  trial.data.resize(setting.versions());
  trial.accesses.resize(setting.versions());
  std::vector<std::optional<LaunchFault>> faults(setting.versions());
  run_in_parallel(setting.versions(), setting.job.options.threads, [&](std::size_t version) {
    if (tried == Tried::only_kernels && !setting.reading(version).is_kernel) {
      trial.accesses[version].arguments.resize(setting.reading(version).interface.holders.size());
      return;
    }
    trial.data[version] = data_for(setting, version, trial.shape, trial.inputs);
    try {
      trial.accesses[version] =
          routine::check_accesses(setting.reading(version), trial.data[version], most_work);
    } catch (const ptx::ThreadFault& fault) {
      faults[version] = {version, fault.facts};
    } catch (const ptx::TooMuchWork&) {
      faults[version] = {version, std::nullopt};
    }
  });
  throw_if_interrupted();
  const auto fault = std::ranges::find_if(faults, [](const auto& one) { return one.has_value(); });
  trial.accesses.resize(fault - faults.begin());
  return fault == faults.end() ? std::nullopt : *fault;
}

/// Returns false if more room would not help, or may not be given.
bool make_room(const Setting& setting, const LaunchFault& fault, LaunchShape& shape,
               const Draw& draw) {
  if (!fault.facts || fault.facts->kind != ptx::ThreadFault::Kind::outside || !fault.facts->view ||
      fault.facts->offset < 0) {
    return false;
  }
  const ptx::MemoryView& view = *fault.facts->view;
  const std::size_t needed = fault.facts->offset + fault.facts->bytes;
  if (view.space == ptx::Space::shared) {
    const bool may_grow =
        view.object->bytes == 0 && !setting.wishes.shared_bytes && needed <= ptx::max_shared_bytes;
    shape.shared_bytes =
        may_grow ? std::min(std::max<std::size_t>(4 * needed, 4096), ptx::max_shared_bytes)
                 : shape.shared_bytes;
    return may_grow;
  }
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    const routine::Quantity* quantity = setting.slots[slot].quantities[fault.version];
    if (quantity == nullptr || quantity->argument != view.argument ||
        stated_length(setting, shape, draw, slot) ||
        quantity->numbers_in(needed) > most_slot_numbers) {
      continue;
    }
    // Arrays of one launch tend to be equally long.
    const std::size_t old = shape.lengths[slot];
    for (std::size_t other = 0; other < setting.slots.size(); ++other) {
      if (shape.lengths[other] == old && !stated_length(setting, shape, draw, other)) {
        shape.lengths[other] = std::min(4 * quantity->numbers_in(needed), most_slot_numbers);
      }
    }
    return true;
  }
  return false;
}

void trim_to_use(const Setting& setting, Trial& trial) {
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    std::size_t length = 0;
    for (std::size_t version = 0; version < setting.versions(); ++version) {
      length = std::max(length, used_length(setting, trial, version, slot));
    }
    trial.shape.lengths[slot] = stated_length(setting, trial.shape, trial.draw, slot)
                                    .value_or(in_whole_elements(setting.slots[slot], length));
  }
  if (!setting.wishes.shared_bytes) {
    constexpr std::size_t widest_access = 16;
    trial.shape.shared_bytes = 0;
    for (const routine::AccessReport& one : trial.accesses) {
      trial.shape.shared_bytes =
          std::max(trial.shape.shared_bytes,
                   (one.shared_end + widest_access - 1) / widest_access * widest_access);
    }
  }
}

/// Whether one version adds to the slot what the other simply stores there, or it is a variable
/// that the code itself changes. A program starts those at zero.
bool needs_zeros(const Setting& setting, const Trial& trial, std::size_t slot) {
  const auto& flags = trial.slot_flags[slot];
  if (setting.wishes.slots[slot].is_named || setting.slots[slot].bounded ||
      (trial.draw.given != nullptr && !(*trial.draw.given)[slot].empty()) ||
      !trial.is_written(slot)) {
    return false;
  }
  const auto only_stores = [](std::uint8_t one) { return one == ArgumentUse::written; };
  const bool is_counter = trial.has_flag(slot, ArgumentUse::updated_first) &&
                          !trial.has_flag(slot, ArgumentUse::read_first);
  return setting.slots[slot].holder->is_variable() || is_counter ||
         (trial.is_read(slot) && std::ranges::any_of(flags, only_stores) &&
          std::ranges::all_of(flags,
                              [](std::uint8_t one) { return (one & ArgumentUse::written) != 0; }));
}

}  // namespace

bool Trial::has_flag(std::size_t slot, int flags) const {
  return std::ranges::any_of(slot_flags[slot],
                             [&](std::uint8_t one) { return (one & flags) != 0; });
}

std::uint64_t Trial::work() const {
  return std::transform_reduce(accesses.begin(), accesses.end(), std::uint64_t{0}, std::plus(),
                               [](const auto& one) { return one.work; });
}

std::optional<std::size_t> stated_length(const Setting& setting, const LaunchShape& shape,
                                         const Draw& draw, std::size_t slot) {
  if (draw.given != nullptr && !(*draw.given)[slot].empty()) {
    return (*draw.given)[slot].size();
  }
  const Slot& own = setting.slots[slot];
  if (!own.bounds.empty()) {
    return std::max(own.fixed_length, length_by_bounds(setting, shape, slot));
  }
  const auto& terms = setting.wishes.slots[slot].length;
  if (terms.empty() && own.fixed_length == 0 && !setting.after_setup[slot].empty()) {
    return setting.after_setup[slot].size();
  }
  if (terms.empty()) {
    return own.fixed_length != 0 ? std::optional(own.fixed_length) : std::nullopt;
  }
  double length = 0;
  for (const auto& factors : terms) {
    auto product = static_cast<double>(own.own->fields.size());
    for (const auto& factor : factors) {
      const auto named = std::ranges::find(setting.slots, factor, &Slot::name);
      product *=
          named == setting.slots.end()
              ? std::atof(factor.c_str())
              : static_cast<double>(integer_in(setting, shape, named - setting.slots.begin()));
    }
    length += product;
  }
  if (length < 0 || length > most_slot_numbers) {
    throw Error("--length: {} would have {:.0f} values, and an array may have from 0 to {}",
                own.name(), length, with_commas(most_slot_numbers));
  }
  return std::max(own.fixed_length, static_cast<std::size_t>(length));
}

std::size_t used_length(const Setting& setting, const Trial& trial, std::size_t version,
                        std::size_t slot) {
  const routine::Quantity* quantity = setting.slots[slot].quantities[version];
  if (quantity == nullptr || !quantity->is_behind_pointer()) {
    return quantity == nullptr ? 0 : quantity->count * quantity->fields.size();
  }
  const std::size_t end = trial.accesses[version].arguments[quantity->argument].end;
  return end == 0
             ? 0
             : setting.reading(version).interface.element_at(quantity->argument, end - 1)->index +
                   1;
}

Trial try_inputs(const Setting& setting, const LaunchShape& shape, const Draw& draw,
                 LaunchInputs inputs) {
  Trial trial{shape, draw, std::move(inputs)};
  trial.fault = check_versions(setting, trial, most_launch_work, Tried::all);
  note_slot_flags(setting, trial);
  return trial;
}

Trial try_launch(const Setting& setting, LaunchShape shape, const Draw& draw,
                 std::uint64_t most_work, Tried tried) {
  settle_bounds(setting, shape, draw);
  std::size_t guess = first_length;
  for (const SlotValues& values :
       draw.given != nullptr ? std::span(*draw.given) : std::span<const SlotValues>{}) {
    guess = std::max(guess, values.size());
  }
  shape.lengths.resize(setting.slots.size(), guess);
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    shape.lengths[slot] = stated_length(setting, shape, draw, slot).value_or(shape.lengths[slot]);
  }
  shape.shared_bytes = setting.wishes.shared_bytes.value_or(shape.shared_bytes);
  Trial trial{std::move(shape), draw};
  for (bool has_changed = true; has_changed;) {
    trial.inputs = inputs_for(setting, trial.shape, draw);
    trial.fault = check_versions(setting, trial, most_work, tried);
    has_changed = trial.fault && make_room(setting, *trial.fault, trial.shape, draw);
    if (has_changed) {
      continue;
    }
    note_slot_flags(setting, trial);
    for (std::size_t slot = 0; !trial.fault && tried == Tried::all && slot < setting.slots.size();
         ++slot) {
      has_changed = (needs_zeros(setting, trial, slot) && trial.shape.zeroed.insert(slot).second &&
                     trial.is_read(slot)) ||
                    has_changed;
    }
  }
  if (trial.fault || tried == Tried::only_kernels) {
    return trial;
  }
  const LaunchShape before = trial.shape;
  trim_to_use(setting, trial);
  if (trial.shape.lengths != before.lengths || trial.shape.shared_bytes != before.shared_bytes) {
    for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
      trial.inputs[slot].resize(trial.shape.lengths[slot]);
    }
    trial.data = all_data_for(setting, trial.shape, trial.inputs);
  }
  return trial;
}

bool has_written(const Setting& setting, const Trial& trial, std::size_t version,
                 const Entry& entry) {
  const routine::Quantity* quantity = setting.slots[entry.slot].quantities[version];
  return quantity != nullptr && trial.accesses[version].has_written(*quantity, entry.index);
}

std::vector<Entry> outputs_of(const Setting& setting, const Trial& trial) {
  std::vector<Entry> outputs;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    const std::size_t length =
        trial.is_written(slot) ? common_length(setting.slots[slot], trial.shape.lengths[slot]) : 0;
    for (std::size_t index = 0; index < length; ++index) {
      bool is_written = false;
      for (std::size_t version = 0; version < setting.versions() && !is_written; ++version) {
        is_written = has_written(setting, trial, version, {slot, index});
      }
      if (is_written) {
        outputs.push_back({slot, index});
      }
    }
  }
  return outputs;
}

bool do_all_write(const Setting& setting, const Trial& trial, std::span<const Entry> outputs) {
  for (std::size_t version = 0; version < setting.versions(); ++version) {
    if (!std::ranges::all_of(outputs, [&](const Entry& entry) {
          return has_written(setting, trial, version, entry);
        })) {
      return false;
    }
  }
  return true;
}

}  // namespace ulpscope::audit
