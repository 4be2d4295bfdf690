#pragma once

#include "src/output/document.h"

namespace ulpscope {

/// A row with each field in its colour. One that can be flipped has a button for each bit.
std::string bits_html(const BitRow& row);

/// The script that works those buttons, as an element. Empty if `html` has none of them.
std::string flipping_script(std::string_view html);

}  // namespace ulpscope
