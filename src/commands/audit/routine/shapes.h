#pragma once

#include "src/commands/audit/routine/trial.h"

namespace ulpscope::audit {

/// The launches to try: for each of the user's own, or for several values of the integers.
struct LaunchPlan {
  std::vector<LaunchShape> shapes;
  std::optional<Trial> first;           // The trial of the first shape, with the first draw.
  std::set<std::size_t> free_integers;  // The slots for which ulpscope chose values.
};

/// An integer without a range gets a value that fits the launch, and then others near it. Throws
/// `Error` if the user must say more.
LaunchPlan plan_launches(const Setting& setting);

/// Such as "n=100, m=3", for the integers that the trial reads.
std::string integers_text(const Setting& setting, const Trial& trial,
                          std::string_view separator = ", ");

}  // namespace ulpscope::audit
