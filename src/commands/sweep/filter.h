#pragma once

#include <functional>
#include <memory>

#include "device/kernel.h"
#include "src/commands/sweep/enclosed_formula.h"
#include "src/commands/sweep/input_space.h"

namespace ulpscope::sweep {

/// Chooses cases by their place in a run, and by a verdict whose errors are upper bounds.
using Wanted = std::function<bool(std::size_t, const filter::Verdict&)>;

/// What judges a subject's results before MPFR does. With neither member, MPFR judges them all.
struct Filter {
  const Twin* twin = nullptr;  // For the filter by segments.
  std::shared_ptr<const EnclosedFormula> formula{};

  /// The quickest that can. `expression` may be null.
  static Filter of(const Subject& subject, const TrueExpression* expression);

  explicit operator bool() const { return twin != nullptr || formula != nullptr; }

  /// The kernels that apply it on a GPU.
  std::vector<DeviceJudge> device_judges(const Subject& subject) const;

  // These take the `results` for `run`, which has at most 2^16 inputs.

  /// `previous` is the result for the input before, or for the first if there is none.
  filter::BlockSummary summarise(const filter::SweepRequest& request, InputRun run,
                                 std::span<const std::byte> results, Bits previous,
                                 std::vector<filter::Undecided>& undecided) const;

  /// The places that it leaves undecided, or whose verdict `is_wanted`.
  std::vector<std::size_t> select(const filter::SweepRequest& request, InputRun run,
                                  std::span<const std::byte> results,
                                  const Wanted& is_wanted) const;
};

/// Whether the filter by residuals serves the subject, given blocks of whole rows.
bool is_binary32_division(const Subject& subject);

}  // namespace ulpscope::sweep
