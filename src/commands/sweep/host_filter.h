#pragma once

#include <functional>
#include <span>
#include <vector>

#include "device/kernels/sweep_filter.h"
#include "src/commands/sweep/twins.h"

namespace ulpscope::sweep {

/// Runs the filter over the `results` for the inputs from `first` up, all of one block. `previous`
/// is the result for the input before, or for the first one if there is none.
filter::BlockSummary filter_block(const filter::SweepRequest& request, const Twin& twin,
                                  filter::Word first, std::span<const filter::Word> results,
                                  filter::Word previous, std::vector<filter::Undecided>& undecided);

/// The places in `results` that the filter leaves undecided, or whose verdict `is_wanted`.
std::vector<std::size_t> select_in_block(
    const filter::SweepRequest& request, const Twin& twin, filter::Word first,
    std::span<const filter::Word> results,
    const std::function<bool(std::size_t, const filter::Verdict&)>& is_wanted);

}  // namespace ulpscope::sweep
