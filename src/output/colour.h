#pragma once

#include <string>
#include <string_view>

#include "src/output/document.h"

namespace ulpscope {

/// Parameters of ECMA-48's "select graphic rendition". An empty one changes nothing.
using Colour = std::string_view;

inline constexpr Colour emphasis = "1";
inline constexpr Colour command_colour = "36";

Colour colour_of(Tone tone);

/// Colours each line by itself, so that a pager or grep can show any of them alone.
std::string painted(std::string_view lines, Colour colour);

}  // namespace ulpscope
