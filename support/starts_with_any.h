#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace ulpscope {

template <class Texts = std::initializer_list<const char*>>
bool starts_with_any(std::string_view text, const Texts& starts) {
  return std::ranges::any_of(starts, [&](const auto& start) { return text.starts_with(start); });
}

}  // namespace ulpscope
