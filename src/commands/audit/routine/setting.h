#pragma once

#include "src/commands/audit/routine/constants.h"
#include "src/commands/audit/routine/wishes.h"

namespace ulpscope::audit {

/// What stays the same throughout one routine's audit.
struct Setting {
  Setting(const FunctionJob& its_job, Record& record, Progress& progress);

  const routine::Reading& reading(std::size_t version) const { return *sides.versions[version]; }
  std::size_t versions() const { return sides.versions.size(); }
  bool has_kernel() const { return reading(0).is_kernel || sides.versions.back()->is_kernel; }
  bool runs_openmp(const Side& side) const {
    return job.targets.runs_openmp && uses_openmp(side.build->recipe());
  }
  std::string name_of(const Entry& entry) const {
    return slots[entry.slot].own->name_of(entry.index);
  }

  /// The entry as that version has it, which it must.
  routine::Element element_of(std::size_t version, const Entry& entry) const {
    return {number_in(reading(version), *slots[entry.slot].quantities[version]), entry.index};
  }

  const FunctionJob& job;
  Sides sides;
  std::vector<Slot> slots;
  Wishes wishes;
  Constants constants;
  GivenLaunch after_setup;  // Without --setup, no slot has values.
};

/// The sizes of a launch. Its other inputs can vary.
struct LaunchShape {
  /// Who chose the integers. A failure proves most for the user's, and least for those that were
  /// varied, since the code may not be meant for them.
  enum class Choice : std::uint8_t { user, fitted, varied };

  std::map<std::size_t, std::int64_t> integers;  // By slot.
  Choice choice = Choice::user;
  Dimensions grid{};
  Dimensions block{};
  std::size_t shared_bytes = 0;
  std::vector<std::size_t> lengths{};  // By slot, in numbers.
  std::int64_t lengthening =
      0;  // Of the later dimensions of arrays with bounds, against the first.
  std::set<std::size_t> zeroed{};  // The slots that a routine adds to, and its rival sets.
};

/// Which inputs a launch has.
struct Draw {
  std::uint64_t number = 0;
  const GivenLaunch* given = nullptr;
};

using LaunchInputs = std::vector<SlotValues>;

}  // namespace ulpscope::audit
