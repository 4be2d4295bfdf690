#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

namespace ulpscope {

/// Appends `item` unless the list has it, and returns whether it was new. For short lists that
/// keep their order.
template <class Item>
bool add_once(std::vector<Item>& list, const std::type_identity_t<Item>& item) {
  if (std::ranges::find(list, item) != list.end()) {
    return false;
  }
  list.push_back(item);
  return true;
}

}  // namespace ulpscope
