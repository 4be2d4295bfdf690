#include "src/commands/audit/routine/findings.h"

#include <algorithm>

#include "src/commands/audit/causes/describing.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Facts = ptx::ThreadFault::Facts;

std::string index_text(const Dimensions& sizes, std::uint64_t rank) {
  const auto [x, y, z] = sizes.place_of(rank);
  if (sizes.z != 1) {
    return fmt::format("({}, {}, {})", x, y, z);
  }
  return sizes.y != 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

/// Adds the line to the finding, and returns such words as " at line 12".
std::string at_line(const Setting& setting, std::size_t version, ptx::SourceLine line,
                    RoutineFinding& finding) {
  const auto place = place_in_version(setting, version, line);
  if (!place) {
    return "";
  }
  if (finding.places.empty() || finding.places.back().line != place->line ||
      finding.places.back().file != place->file) {
    finding.places.push_back(*place);
  }
  return fmt::format(" at line {}{}", place->line,
                     place->file == setting.sides.text.file ? "" : " of " + place->file);
}

/// Such words as "reads x[100], but x has 100 values".
std::string access_text(const Setting& setting, std::size_t version, const Facts& facts,
                        RoutineFinding& finding) {
  const char* const verb = facts.is_write ? "writes" : "reads";
  if (!facts.view) {
    return fmt::format("{} through a pointer that leads to no array", verb);
  }
  const ptx::MemoryView& view = *facts.view;
  const routine::Interface& interface = setting.reading(version).interface;
  const auto array = std::ranges::find_if(interface.quantities, [&](const routine::Quantity& one) {
    return one.argument == view.argument && one.is_array &&
           (one.is_behind_pointer() || one.count * one.stride == view.bytes);
  });
  if (array != interface.quantities.end() && facts.kind == ptx::ThreadFault::Kind::outside) {
    const auto stride = static_cast<std::int64_t>(array->stride);
    const auto last = facts.offset < 0 ? facts.offset - stride + 1
                                       : std::max<std::int64_t>(facts.offset, view.bytes);
    finding.elements = {fmt::format("{}[{}]", array->name, last / stride)};
    return fmt::format("{} {}, {}", verb, finding.elements[0],
                       facts.offset < 0
                           ? "which lies before the array"
                           : fmt::format("but {} has {}", array->name,
                                         counted(view.bytes / array->stride, "element")));
  }
  std::string name = view.argument ? interface.holders[*view.argument].name : view.object->name;
  name = name.empty() ? "a local array" : name;
  if (facts.kind == ptx::ThreadFault::Kind::outside) {
    return fmt::format("{} at byte {} of {}, which has {}", verb, facts.offset, name,
                       counted(view.bytes, "byte"));
  }
  return fmt::format("{} at byte {} of {}, {}", verb, facts.offset, name,
                     facts.kind == ptx::ThreadFault::Kind::misaligned
                         ? "which is not aligned for an access of that size"
                         : "which is constant");
}

/// An array is as long as its sizes say, even if the rival leaves out its last corner.
std::size_t likely_length(const LaunchShape& shape, std::size_t used, std::size_t fields) {
  std::set<std::size_t> products{1, fields};
  for (int factors = 0; factors < 4; ++factors) {
    for (const std::size_t product : std::set(products)) {
      for (const auto& [slot, value] : shape.integers) {
        if (value > 1 && static_cast<std::size_t>(value) <= 2 * used / product) {
          products.insert(product * value);
        }
      }
    }
  }
  const auto found = products.lower_bound(used);
  return found != products.end() && *found - used <= std::max<std::size_t>(*found / 4, fields)
             ? *found
             : used;
}

}  // namespace

std::optional<SourcePlace> place_in_version(const Setting& setting, std::size_t version,
                                            ptx::SourceLine line) {
  if (line.line == 0) {
    return std::nullopt;
  }
  return place_at(setting.sides.text,
                  {setting.reading(version).instructions.files.at(line.file), line.line});
}

std::string thread_text(const Setting& setting, const Trial& trial, std::size_t version,
                        std::uint64_t thread) {
  if (!setting.reading(version).is_kernel) {
    return setting.reading(version).name;
  }
  const Dimensions& block = trial.shape.block;
  return fmt::format("thread {} of block {}", index_text(block, thread % block.count()),
                     index_text(trial.shape.grid, thread / block.count()));
}

RoutineFinding fault_finding(const Setting& setting, const Trial& trial) {
  const auto& [version, facts] = *trial.fault;
  if (!facts) {
    return {
        "beyond-model",
        setting.reading(version).name +
            " does not end, or takes too long for the model; give it smaller sizes with --range"};
  }
  if (facts->kind == ptx::ThreadFault::Kind::beyond_model) {
    RoutineFinding finding{"beyond-model", ""};
    finding.text = fmt::format(
        "{}{} {}", setting.reading(version).name, at_line(setting, version, facts->line, finding),
        facts->trap_number >= ptx::first_lack
            ? setting.reading(version).plain.program().lacks.at(facts->trap_number -
                                                                ptx::first_lack)
            : "calls a function that CUDA's compiler cannot read, such as one from another file, "
              "asks for more than 8 MiB of memory, or makes a vector that it is given grow");
    return finding;
  }
  if (const auto& left = setting.reading(version).interface.left_null;
      facts->kind == ptx::ThreadFault::Kind::outside && !facts->view && !left.empty()) {
    RoutineFinding finding{"beyond-model", ""};
    finding.text = fmt::format("{}{} follows a null pointer, and ulpscope cannot supply {}",
                               setting.reading(version).name,
                               at_line(setting, version, facts->line, finding), listed(left, 4));
    return finding;
  }
  RoutineFinding finding{facts->kind == ptx::ThreadFault::Kind::outside ? "out-of-bounds" : "fault",
                         ""};
  finding.threads = {
      thread_text(setting, trial, version, facts->block * trial.shape.block.count() + facts->lane)};
  std::string deed = setting.reading(version).is_fortran
                         ? "stops the program, or divides an integer by zero"
                         : "fails an assertion, or traps";
  if (setting.reading(version).is_read_by_gcc && !setting.reading(version).is_fortran) {
    deed = "throws, exits, fails an assertion or divides an integer by zero";
  }
  if (facts->kind == ptx::ThreadFault::Kind::waits_in_vain) {
    deed = "waits for other threads, which are waiting somewhere else";
  } else if (facts->kind != ptx::ThreadFault::Kind::trap) {
    deed = access_text(setting, version, *facts, finding);
  }
  finding.text = fmt::format("{}{} {}", finding.threads[0],
                             at_line(setting, version, facts->line, finding), deed);
  return finding;
}

RoutineFinding race_finding(const Setting& setting, const Trial& trial, std::size_t version) {
  const routine::Race& race = *trial.accesses[version].race;
  const routine::Interface& interface = setting.reading(version).interface;
  RoutineFinding finding{"data-race", ""};
  const auto element = race.shared_variable.empty()
                           ? interface.element_at(race.argument, race.offset)
                           : std::nullopt;
  finding.elements = {element ? interface.quantities[element->quantity].name_of(element->index)
                              : fmt::format("byte {} of {}", race.offset, race.shared_variable)};
  const auto spot = element ? finding.elements[0]
                            : fmt::format("element {} of {} (byte {})", race.offset / race.bytes,
                                          race.shared_variable, race.offset);
  std::vector<std::string> deeds;
  for (const routine::Access& one : {race.first, race.second}) {
    finding.threads.push_back(thread_text(setting, trial, version, one.thread));
    deeds.push_back(fmt::format("{} {} {}{}", finding.threads.back(),
                                one.is_write ? "writes" : "reads", deeds.empty() ? spot : "it",
                                at_line(setting, version, one.line, finding)));
  }
  const std::uint64_t threads = trial.shape.block.count();
  finding.text = fmt::format("{}, and {}, {}", deeds[0], deeds[1],
                             race.first.thread / threads == race.second.thread / threads
                                 ? "with no barrier between"
                                 : "and blocks run in no fixed order");
  return finding;
}

RoutineFinding unset_finding(const Setting& setting, const Trial& trial, std::size_t version,
                             const routine::UnsetUse& use) {
  RoutineFinding finding{"unset", ""};
  finding.threads = {
      thread_text(setting, trial, version, use.block * trial.shape.block.count() + use.lane)};
  const auto line = use.read != nullptr ? use.read->line : ptx::SourceLine{};
  const auto read = at_line(setting, version, line, finding);
  const auto used = at_line(setting, version, use.used, finding);
  if (use.read != nullptr && use.read->op == "warp.shuffle") {
    finding.text = fmt::format(
        "{} uses{} what a shuffle{} took from a lane that has ended or is not in its mask, which "
        "CUDA leaves undefined",
        finding.threads[0], used, read);
  } else {
    finding.text = fmt::format("{} uses{} a value that was never set{}", finding.threads[0], used,
                               read.empty() || line == use.used ? "" : ", which is read" + read);
  }
  return finding;
}

std::optional<RoutineFinding> overrun_finding(const Setting& setting, const Trial& trial) {
  for (std::size_t slot = 0; setting.sides.has_rival && slot < setting.slots.size(); ++slot) {
    const Slot& own = setting.slots[slot];
    const std::size_t used = used_length(setting, trial, 0, slot);
    if (used == 0 || stated_length(setting, trial.shape, trial.draw, slot)) {
      continue;
    }
    const std::size_t fields = own.own->fields.size();
    const std::size_t length =
        (likely_length(trial.shape, used, fields) + fields - 1) / fields * fields;
    if (used_length(setting, trial, setting.versions() - 1, slot) <= length) {
      continue;
    }
    LaunchInputs inputs = trial.inputs;
    inputs[slot].resize(length);
    if (const Trial shorter = try_inputs(setting, trial.shape, trial.draw, std::move(inputs));
        shorter.fault) {
      auto finding = fault_finding(setting, shorter);
      finding.text += fmt::format(" as far as {} uses it; if it has more, give --length {}=N",
                                  setting.reading(0).name, own.name());
      return finding;
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::audit
