#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "reference/real.h"

namespace ulpscope {

/// A short spelling that reads back as the same value: "0.1", "2^-149", "-0", "NaN", "sNaN".
std::string to_decimal(const Format& format, Bits bits);

/// A decimal or hex float as C reads it, "inf", "nan" or "snan", with any sign and letter case.
/// Empty unless all of `text` is one number.
std::optional<Real> parse_number(std::string_view text);

}  // namespace ulpscope
