#pragma once

#include "src/commands/audit/routine/judgement.h"

// What to say of two versions whose exact values differ.
namespace ulpscope::audit {

struct FormulaDifference {
  std::size_t version;         // It differs from the first.
  std::vector<Entry> entries;  // Of those that were judged, in order.
  std::size_t judged;
  bool is_sample;
  bool is_first_finite = true;  // The version's value for the first of the entries.
};

/// Says which outputs differ, and how they lie.
RoutineFinding formula_finding(const Setting& setting, const Trial& trial,
                               const FormulaDifference& difference);

/// A launch that still shows the difference, with smaller sizes and as many zeros and ones as a
/// limited search finds. `free_integers` may change, like those that have a range.
std::pair<Trial, Entry> simplest_difference(const Setting& setting, Trial trial,
                                            const FormulaDifference& difference,
                                            const std::set<std::size_t>& free_integers);

}  // namespace ulpscope::audit
