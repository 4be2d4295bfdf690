#include "src/commands/audit/routine/routine_words.h"

#include <algorithm>
#include <map>

#include "device/same_math.h"
#include "src/commands/audit/routine/bounds.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

std::string launch_text(const Setting& setting, const LaunchShape& shape) {
  auto text = fmt::format("--grid {} --block {}", dimensions_text(shape.grid),
                          dimensions_text(shape.block));
  text += shape.shared_bytes == 0 ? "" : fmt::format(" --shared {}", shape.shared_bytes);
  if (!setting.wishes.grid) {
    text += setting.wishes.block ? ", where ulpscope chose the grid" : ", which ulpscope chose";
  }
  return text;
}

std::vector<std::string> inputs_without_range(const Setting& setting, const Trial& first) {
  if (first.draw.given != nullptr) {
    return {};
  }
  std::vector<std::string> names;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    if (first.is_read(slot) && !setting.wishes.slots[slot].range_of(0) &&
        !setting.slots[slot].own->format_of(0).is_integer() && !first.shape.zeroed.contains(slot) &&
        !keeps_initial_value(setting, slot, first.draw)) {
      names.push_back(setting.slots[slot].name());
    }
  }
  return names;
}

std::string values_text(const Setting& setting, const Trial& first) {
  const auto names = inputs_without_range(setting, first);
  return names.empty()
             ? ""
             : fmt::format(
                   " Without a --range, ordinary values of {} are random from -2 to 2. The others "
                   "go from 0.001 to 100 in size, or lie at, near or beyond the code's constants.",
                   listed(names));
}

}  // namespace

std::string covered_text(const Setting& setting, const Examination& examination) {
  const Trial& first = examination.first;
  std::string text = setting.has_kernel()
                         ? fmt::format("The launch is {}. ", launch_text(setting, first.shape))
                         : "";
  auto sizes = examination.sizes;
  if (sizes.empty()) {
    sizes = {integers_text(setting, first)};
  }
  if (!sizes[0].empty()) {
    const std::size_t others = sizes.size() - std::min<std::size_t>(sizes.size(), 3);
    sizes.resize(sizes.size() - others);
    text += fmt::format(
        "It ran with {}{}{}. ", join(sizes, "; "),
        others == 0 ? "" : "; and " + counted(others, "other size"),
        examination.free_integers.empty() ? "" : ", as ulpscope chose where there is no --range");
  }
  if (const auto leader = leading_size(setting);
      leader && first.draw.given == nullptr &&
      std::ranges::count_if(setting.slots,
                            [](const Slot& one) { return one.bounded.has_value(); }) > 1) {
    text += fmt::format("Every other size without a --range follows {}. ",
                        setting.slots[*leader].name());
  }
  const SideTally& tally = examination.tallies.back();
  if (tally.target.cases == 0) {
    return text + "No results were compared.";
  }
  text += fmt::format(
      "{} gave {}, and {} of those {} checked in exact arithmetic{}.",
      counted(tally.target.cases, "run"), counted(tally.outputs.values, "output"),
      with_commas(std::min(examination.judged_values, tally.outputs.values)),
      examination.judged_values == 1 ? "was" : "were",
      examination.is_sampled ? ", as a sample that includes the largest differences" : "");
  if (std::ranges::any_of(first.accesses, &routine::AccessReport::has_sampled_races)) {
    text += " Races were sought in a sample of the blocks.";
  }
  return text + values_text(setting, first);
}

std::string range_advice(const Setting& setting, const Trial& trial) {
  auto names = inputs_without_range(setting, trial);
  names.resize(std::min<std::size_t>(names.size(), 4));
  return names.empty() ? ""
                       : fmt::format(". To try only your program's values, add --range {}=LO:HI",
                                     join(names, "=LO:HI,"));
}

std::vector<AuditNote> routine_notes(const Setting& setting, const Examination& examination) {
  std::vector<AuditNote> notes;
  std::vector<std::string> pairs;
  for (const Slot& slot : setting.slots) {
    if (slot.is_paired() &&
        lower_case(slot.quantities.front()->name) != lower_case(slot.quantities.back()->name)) {
      pairs.push_back(slot.quantities.back()->name + " with " + slot.quantities.front()->name);
    }
  }
  if (!pairs.empty()) {
    notes.push_back({"paired", fmt::format("It pairs {}.", listed(pairs, 12)), {}});
  }
  for (const std::size_t slot : examination.first.shape.zeroed) {
    if (examination.first.is_read(slot) && !keeps_initial_value(setting, slot, {})) {
      notes.push_back(
          {"zeroed",
           fmt::format("{} starts at zero in every run, since the code builds on what is there.",
                       setting.slots[slot].name()),
           {}});
    }
  }
  for (const Side& side : setting.sides.all) {
    if (!side.build->recipe().is_cpu()) {
      continue;
    }
    std::vector<std::string> calls;
    for (const ir::Instruction& one :
         setting.sides.reading_of(side).instructions.functions[0].instructions) {
      if (one.operation != nullptr && one.operation->provider == Provider::cuda_library &&
          !one.is_same_math &&
          !same_math::replaces(side.build->description().flags, one.operation->name,
                               *one.operand_format)) {
        add_once(calls, one.operation->name);
      }
    }
    if (!calls.empty()) {
      notes.push_back(
          {"stand-in",
           fmt::format("A CPU has no {}. {} computes that with the C library, as a port would.",
                       listed(calls), side.label()),
           {}});
    }
    if (const auto& why = side.build->why_translated(); !why.empty()) {
      notes.push_back({"translated",
                       fmt::format("{} runs the function as CUDA's compiler reads it, since the "
                                   "source itself does not build there ({}).",
                                   side.label(), why),
                       {}});
    }
  }
  return notes;
}

std::vector<AuditNote> unpaired_notes(const Setting& setting, const Trial& trial) {
  std::vector<std::string> names;
  for (std::size_t slot = 0; slot < setting.slots.size(); ++slot) {
    if (!setting.slots[slot].is_paired() && trial.is_written(slot)) {
      names.push_back(setting.slots[slot].name());
    }
  }
  if (names.empty()) {
    return {};
  }
  return {{"not-compared",
           fmt::format("What only one of the two writes is not compared: {}. --pair gives an "
                       "output its partner.",
                       listed(names)),
           {}}};
}

std::string doubt_about_zeros(const Setting& setting, const Trial& trial) {
  for (const std::size_t slot : trial.shape.zeroed) {
    const auto& flags = trial.slot_flags[slot];
    const auto reader = std::ranges::find_if(
        flags, [](std::uint8_t one) { return (one & routine::ArgumentUse::read_first) != 0; });
    if (reader != flags.end() && !setting.slots[slot].holder->is_variable() &&
        !ptx::swaps_atomically(setting.reading(reader - flags.begin()).plain.program())) {
      return fmt::format(
          "{0} reads {1} before it writes it, and the other version does not, so they agree only "
          "if {1} starts at zero. If your program sees to that, add --range {1}=0",
          setting.reading(reader - flags.begin()).name, setting.slots[slot].name());
    }
  }
  return "";
}

std::string parties_text(const Setting& setting) {
  const auto& sides = setting.sides.all;
  if (setting.sides.has_rival) {
    return fmt::format("between {} and {}", *sides.back().function, *sides.front().function);
  }
  std::vector<std::string> targets;
  for (const Side& side : sides) {
    targets.push_back(
        labelled(side.label(), std::string(name_of(side.build->description().origin))));
  }
  return fmt::format("in {} between {}", setting.job.source.name,
                     targets.size() == 2 ? listed(targets) : "the targets");
}

std::string rounding_text(const Setting& setting, const std::vector<CauseExplanation>& causes,
                          const FunctionReport& function, RoutineReport& routine) {
  const OutputComparison& widest =
      *std::ranges::max_element(routine.comparisons, {}, &OutputComparison::differing);
  const auto [fewer, more] = std::minmax(widest.nearer, widest.first_nearer);
  // A lead of three standard deviations is no chance.
  if (const auto lead = static_cast<double>(more - fewer);
      lead * lead > 9 * static_cast<double>(more + fewer) ||
      (fewer == 0 && more != 0 && !function.searched)) {
    routine.more_accurate = widest.nearer == more ? widest.label : routine.comparisons[0].label;
  }
  const bool is_accepted = std::ranges::all_of(
      function.targets, [](const AuditedTarget& one) { return one.beyond_tolerance == 0; });
  const bool loses_numbers = std::ranges::any_of(
      function.targets, [](const AuditedTarget& one) { return one.class_changes != 0; });
  std::string remark = loses_numbers ? "" : ", not a bug";
  if (is_accepted) {
    remark = fmt::format(", and within {} ULP", function.max_ulp.value_or(0));
  }
  auto text = fmt::format(
      "the difference {} is only rounding{}: in exact arithmetic, every output that was checked is "
      "the same",
      parties_text(setting), remark);
  text += causes.empty() ? "" : ". It " + origin_text(causes);
  if (loses_numbers) {
    text =
        as_sentence(text) + " On some inputs, the sides differ in which infinity or NaN they give";
  }
  return text;
}

std::string fault_text(const Setting& setting, const Trial& trial, const RoutineFinding& fault) {
  if (fault.kind == "data-race") {
    const auto racing = std::ranges::find_if(
        trial.accesses, [](const routine::AccessReport& one) { return one.race.has_value(); });
    return fmt::format(
        "there is a data race in {}. That is a bug, not rounding: the results depend on the timing "
        "of the threads",
        racing == trial.accesses.end() ? setting.job.source.name
                                       : setting.reading(racing - trial.accesses.begin()).name);
  }
  std::string name = setting.job.source.name;
  if (trial.fault) {
    name = setting.reading(trial.fault->version).name;
  } else if (setting.sides.has_rival) {
    name += " or " + *setting.sides.all.front().function;
  }
  const std::map<std::string, std::string> deeds{
      {"out-of-bounds", ": it reads or writes outside an array"},
      {"unset", ": it uses a value that is not defined"}};
  return fmt::format("there is a bug in {} that leaves its results undefined{}", name,
                     deeds.contains(fault.kind) ? deeds.at(fault.kind) : "");
}

}  // namespace ulpscope::audit
