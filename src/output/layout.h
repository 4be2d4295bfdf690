#pragma once

#include <string>
#include <string_view>

namespace ulpscope {

inline constexpr std::size_t screen_width = 100;

/// Whether `text` has no more than the 40 lines of one screen.
bool fits_screen(std::string_view text);

/// How many columns `text` takes on the screen.
std::size_t width_of(std::string_view text);

/// Breaks `text` at spaces to fit `width`. `lead` starts the first line, `indent` the others.
std::string wrapped(std::string_view text, std::string_view lead = "",
                    std::string_view indent = "  ", std::size_t width = screen_width);

}  // namespace ulpscope
