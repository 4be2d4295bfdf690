#include "reference/operation.h"

#include <algorithm>
#include <array>

#include "reference/catalogue.h"

namespace ulpscope {

std::string_view name_of(Family family) {
  constexpr std::array<std::string_view, 10> names{
      "arithmetic", "sign",    "selection", "comparison", "integral",
      "conversion", "pattern", "matrix",    "library",    "intrinsic"};
  return names.at(static_cast<std::size_t>(family));
}

bool Operation::accepts(const Format& operand) const {
  if (only_operand != nullptr) {
    return operand == *only_operand;
  }
  if (family == Family::conversion) {
    return operand != *result && !(operand.is_integer() && result->is_integer());
  }
  return !operand.is_integer();
}

std::span<const Operation> all_operations() {
  static const auto operations = [] {
    std::vector<Operation> all;
    for (const auto& part : {basic_operations(), compound_operations(), library_functions()}) {
      all.insert(all.end(), part.begin(), part.end());
    }
    return all;
  }();
  return operations;
}

const Operation* find_operation(std::string_view name) {
  const auto operations = all_operations();
  const auto found = std::ranges::find(operations, name, &Operation::name);
  return found == operations.end() ? nullptr : &*found;
}

const Operation& ordinary_form(const Operation& operation) {
  if (operation.family != Family::intrinsic) {
    return operation;
  }
  const auto& name = operation.name;
  const Operation* plain =
      find_operation(name == "__fdividef" ? "div" : name.substr(2, name.size() - 3));
  return plain != nullptr ? *plain : operation;
}

}  // namespace ulpscope
