#include "src/commands/audit/routine/launch_witness.h"

#include <algorithm>

#include "reference/decimal.h"
#include "reference/measures.h"
#include "src/commands/audit/routine/findings.h"
#include "src/targets/environment.h"

namespace ulpscope::audit {
namespace {

/// A record holds the inputs of a launch, and each side's outputs, if there are no more than this.
constexpr std::size_t most_stored = 1 << 16;
/// A command holds this many.
constexpr std::size_t most_typed = 64;

/// An array of structures goes member by member.
template <class HexOf>
void add_columns(BitsByName& all, const Slot& slot, std::size_t length, const HexOf& hex_of) {
  const auto& fields = slot.own->fields;
  for (std::size_t field = 0; field < std::min(fields.size(), length); ++field) {
    auto& named =
        all.all.emplace_back(NamedBits{slot.name() + fields[field].name, {}, slot.own->is_array});
    for (std::size_t index = field; index < length; index += fields.size()) {
      named.bits.push_back(hex_of(index));
    }
  }
}

bool is_input(const Setting& setting, const Trial& trial, std::size_t slot) {
  return trial.is_read(slot) && !keeps_initial_value(setting, slot, trial.draw);
}

std::size_t count_of_inputs(const Setting& setting, const Trial& trial) {
  std::size_t count = 0;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    count += is_input(setting, trial, slot) ? trial.inputs[slot].size() : 0;
  }
  return count;
}

BitsByName inputs_of(const Setting& setting, const Trial& trial) {
  const bool has_room = count_of_inputs(setting, trial) <= most_stored;
  BitsByName inputs;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    if (is_input(setting, trial, slot) && (has_room || trial.inputs[slot].size() == 1)) {
      add_columns(inputs, setting.slots[slot], trial.inputs[slot].size(), [&](std::size_t index) {
        const Format& format = setting.slots[slot].narrowest(index);
        return to_hex(format, encode(format, slot_value(format, trial.inputs[slot][index])));
      });
    }
  }
  return inputs;
}

/// If there are too many, it has only the witness's own.
BitsByName outputs_on(const Setting& setting, const Trial& trial, std::size_t version,
                      const Measured& results, const Entry& own) {
  const auto hex_at = [&](const Entry& entry) {
    const Format& format = setting.slots[entry.slot].quantities[version]->format_of(entry.index);
    return to_hex(format, encode(format, result_at(setting, version, results, entry)));
  };
  BitsByName outputs;
  for (std::size_t slot = 0, count = 0; slot < setting.slots.size(); ++slot) {
    const std::size_t length =
        trial.is_written(slot) ? common_length(setting.slots[slot], trial.shape.lengths[slot]) : 0;
    if ((count += length) > most_stored) {
      return {{{setting.name_of(own), {hex_at(own)}}}};
    }
    add_columns(outputs, setting.slots[slot], length,
                [&](std::size_t index) { return hex_at({slot, index}); });
  }
  return outputs;
}

std::string replay_of(const Setting& setting, const FunctionReport& report,
                      const std::optional<std::string>& config, const Trial& trial,
                      const AuditWitness& witness) {
  FunctionRequest request = setting.job.request;
  const Options& options = setting.job.options;
  if (count_of_inputs(setting, trial) > most_typed) {
    return replay_command(
        request, config, setting.job.source.selector,
        {{"--range", request.ranges},
         {"--inputs", {request.inputs.value_or("")}},
         {"--at", request.at},
         {"--cases", {options.request.cases ? std::to_string(*options.request.cases) : ""}},
         {"--seed", {options.seed == 1 ? "" : std::to_string(options.seed)}}});
  }
  if (setting.has_kernel()) {
    request.grid = dimensions_text(trial.shape.grid);
    request.block = dimensions_text(trial.shape.block);
  }
  return replay_command(request, config, setting.job.source.selector,
                        {{"--at", {inputs_text(report, witness, ",")}}});
}

/// Of the sides' formats for the entry, one that holds the values of all.
const Format& widest_format(const Slot& slot, std::size_t index) {
  const Format* widest = &slot.own->format_of(index);
  for (const routine::Quantity* one : slot.quantities) {
    const Format& format = one->format_of(index);
    if (format != *widest && format.width >= widest->width) {
      widest = format.width == widest->width ? (format.is_integer() ? &i64 : &f32) : &format;
    }
  }
  return *widest;
}

/// If the sides store the entry in different formats, whose steps each error is counted in.
std::optional<AuditNote> steps_note(const Setting& setting, const Entry& entry) {
  const Slot& slot = setting.slots[entry.slot];
  const Format& first = slot.quantities.front()->format_of(entry.index);
  const Format& last = slot.quantities.back()->format_of(entry.index);
  if (first == last || first.is_integer() || last.is_integer()) {
    return std::nullopt;
  }
  return AuditNote{
      "steps",
      fmt::format("The two errors are in different units: a ULP is a step of {} for {}, and of {} "
                  "for {}. Differences between the two are in steps of {}.",
                  first.name, setting.sides.all.front().label(), last.name,
                  setting.sides.all.back().label(), slot.narrowest(entry.index).name),
      {}};
}

void mark_nearest(std::vector<TargetResult>& results, const std::vector<double>& gaps) {
  const auto [least, most] = std::ranges::minmax(gaps);
  for (std::size_t side = 0; side < results.size() && least != most; ++side) {
    results[side].nearest = gaps[side] == least;
  }
}

}  // namespace

std::vector<AuditedParameter> routine_parameters(const Setting& setting, const Trial& trial) {
  std::vector<AuditedParameter> parameters;
  for (std::size_t number = 0; number < setting.slots.size(); ++number) {
    const Slot& slot = setting.slots[number];
    const bool is_written = trial.is_written(number);
    const bool is_idle_member =
        !trial.fault && !trial.is_read(number) && slot.name().find('.') != std::string::npos;
    if ((keeps_initial_value(setting, number, trial.draw) || is_idle_member) && !is_written) {
      continue;
    }
    const std::string direction = is_written ? (trial.is_read(number) ? "in-out" : "out") : "in";
    for (std::size_t field = 0; field < slot.own->fields.size(); ++field) {
      const Format& format = slot.narrowest(field);
      auto& made = parameters.emplace_back(AuditedParameter{
          slot.name() + slot.own->fields[field].name, std::string(format.name), direction, {}, {}});
      if (slot.own->is_array && !trial.fault) {
        made.length = std::to_string(trial.shape.lengths[number] / slot.own->fields.size());
      }
      if (const auto& range = setting.wishes.slots[number].range_of(field)) {
        made.range = to_decimal(format, word_of(format, range->low)) + ":" +
                     to_decimal(format, word_of(format, range->high));
      }
    }
  }
  return parameters;
}

AuditWitness launch_witness(const Setting& setting, const FunctionReport& report,
                            const std::optional<std::string>& config, const Trial& trial,
                            const Results& results, const Judgement& judgement, std::size_t place) {
  const Entry& entry = judgement.entries[place];
  const Slot& slot = setting.slots[entry.slot];
  const Format& format = widest_format(slot, entry.index);
  const auto hex = [&](const Real& value) { return to_hex(format, encode(format, value)); };
  AuditWitness witness;
  witness.function = report.name;
  witness.inputs = inputs_of(setting, trial);
  witness.output = setting.name_of(entry);
  witness.format = format.name;
  bool do_formulas_differ = false;
  for (std::size_t version = 1; judgement.is_complete() && version < setting.versions();
       ++version) {
    do_formulas_differ = do_formulas_differ ||
                         judgement.outcome(version, place) >= Judgement::Outcome::first_undefined;
  }
  const bool has_exact =
      judgement.is_complete() && !do_formulas_differ && !judgement.relies_on_bits();
  if (has_exact) {
    witness.exact = hex(judgement.runs[0]->outputs[place].value);
  } else if (judgement.is_complete() && !do_formulas_differ) {
    witness.notes.push_back({"relies-on-bits",
                             "No exact value is shown, since this code works on the bits of a "
                             "rounded number, which has no meaning in real arithmetic.",
                             {}});
  }
  std::vector<double> gaps;
  for (std::size_t number = 0; number < results.size(); ++number) {
    const Side& side = setting.sides.all[number];
    const routine::Quantity& quantity = *slot.quantities[side.version];
    const Real got = result_at(setting, side.version, results[number], entry);
    TargetResult& result = witness.results.emplace_back();
    result.target = side.build->name();
    result.origin = name_of(side.build->description().origin);
    result.function = side.function;
    result.got = hex(got);
    result.outputs = outputs_on(setting, trial, side.version, results[number], entry);
    result.uncertain =
        results[number].is_uncertain(quantity, entry.index) ? std::optional(true) : std::nullopt;
    witness.differs = witness.differs || !is_same(got, result_at(setting, 0, results[0], entry));
    if (do_formulas_differ) {
      const bool is_new = number == 0 || side.version != setting.sides.all[number - 1].version;
      result.exact = is_new ? std::optional(hex(judgement.runs[side.version]->outputs[place].value))
                            : std::nullopt;
    } else if (has_exact) {
      const Format& own = quantity.format_of(entry.index);
      const ResultError error(own, encode(own, got), judgement.runs[0]->outputs[place].value);
      result.ulp_error = error.ulps;
      gaps.push_back(error.is_measured ? error.absolute() : error.ulps);
    }
  }
  if (const auto note = steps_note(setting, entry); note && !gaps.empty()) {
    witness.notes.push_back(*note);
  }
  // Where constants are rounded differently, each source has an exact value of its own.
  std::vector<double> own_gaps;
  for (std::size_t number = 0; number < gaps.size(); ++number) {
    const Real got = result_at(setting, setting.sides.all[number].version, results[number], entry);
    const Real& last = judgement.runs.back()->outputs[place].value;
    own_gaps.push_back(
        got.is_finite() && last.is_finite() ? std::abs(to_double(got) - to_double(last)) : 0);
  }
  if (!gaps.empty() && hex(judgement.runs.back()->outputs[place].value) != witness.exact &&
      std::ranges::min_element(gaps) - gaps.begin() !=
          std::ranges::min_element(own_gaps) - own_gaps.begin()) {
    witness.notes.push_back(
        {"constants",
         fmt::format(
             "That exact value has the constants of {}. With its own, {} has the exact value {}.",
             setting.sides.all.front().label(), setting.sides.all.back().label(),
             to_decimal(format, encode(format, judgement.runs.back()->outputs[place].value))),
         {}});
  } else if (!gaps.empty()) {
    mark_nearest(witness.results, gaps);
  }
  witness.is_finding =
      do_formulas_differ ||
      (witness.differs && std::ranges::any_of(report.targets, [](const AuditedTarget& one) {
         return one.beyond_tolerance != 0;
       }));
  for (std::size_t version = 0; version < setting.versions(); ++version) {
    if (!has_written(setting, trial, version, entry)) {
      witness.notes.push_back({"unwritten",
                               fmt::format("{} leaves {} as it was before the run.",
                                           setting.reading(version).name, witness.output),
                               {}});
    }
  }
  const std::size_t last = setting.versions() - 1;
  if (setting.reading(last).is_kernel && has_written(setting, trial, last, entry) &&
      !do_formulas_differ) {
    const auto writer =
        trial.accesses[last].writer_of(setting.reading(last), setting.element_of(last, entry));
    witness.notes.push_back({"writer",
                             fmt::format("{} is written by {}.", witness.output,
                                         thread_text(setting, trial, last, writer.thread)),
                             place_in_version(setting, last, writer.line)});
  }
  witness.replay = replay_of(setting, report, config, trial, witness);
  return witness;
}

}  // namespace ulpscope::audit
