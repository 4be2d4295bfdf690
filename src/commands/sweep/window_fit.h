#pragma once

#include <array>

#include "device/kernels/search_filter.h"
#include "src/commands/sweep/true_expression.h"

namespace ulpscope::sweep {

/// A place to search: the operands, and which of them moves.
struct Site {
  std::array<Bits, 2> operands{};
  unsigned moving = 0;
  int width = 0;  // The window holds 2^width encodings.
};

/// The widest window that is ever tried for the format.
int widest_window(const Format& format);

/// Fits a quartic through five of MPFR's values around `site`, and narrows the window until a sixth
/// agrees within 2^-12 ULP. Where nothing wider fits, the window is the site alone. `site.width` is
/// the first width to try, and receives the last.
filter::Window fit_window(const Subject& subject, Site& site,
                          const TrueExpression* expression = nullptr);

}  // namespace ulpscope::sweep
