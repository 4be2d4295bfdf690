#pragma once

#include "src/commands/audit/routine/setting.h"

namespace ulpscope::audit {

/// The draws go through this many kinds of values in turn.
inline constexpr std::uint64_t draw_kinds = 8;
/// From this number on, they have values of very different sizes, to reach rare branches.
inline constexpr std::uint64_t first_wide_draw = std::uint64_t{draw_kinds} << 56;
/// And from this one on they are all ordinary, and fresh for testing what the others suggest.
inline constexpr std::uint64_t first_fresh_draw = std::uint64_t{draw_kinds} << 57;

/// Whether its values are the user's, or spread evenly over their ranges.
bool is_ordinary(const Draw& draw);
/// Whether it has whole numbers and halves, or the code's own constants.
bool is_full_of_ties(const Draw& draw);

/// Whether the slot is a variable of the code that keeps the value with which the program starts,
/// or that --setup gives it.
bool keeps_initial_value(const Setting& setting, std::size_t slot, const Draw& draw);

/// That value.
SlotValues starting_values(const Setting& setting, std::size_t slot);

/// Each slot with the shape's length. A number depends only on the seed, the draw and its place.
LaunchInputs inputs_for(const Setting& setting, const LaunchShape& shape, const Draw& draw);

routine::LaunchData data_for(const Setting& setting, std::size_t version, const LaunchShape& shape,
                             const LaunchInputs& inputs);

/// For each version.
std::vector<routine::LaunchData> all_data_for(const Setting& setting, const LaunchShape& shape,
                                              const LaunchInputs& inputs);

}  // namespace ulpscope::audit
