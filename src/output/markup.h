#pragma once

#include <string>
#include <string_view>

namespace ulpscope {

/// Any text made fit for an element or a quoted attribute of XML or HTML.
std::string markup_text(std::string_view text);

}  // namespace ulpscope
