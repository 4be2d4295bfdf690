#include "reference/operation.h"

#include <algorithm>
#include <array>

#include "reference/catalogue.h"

namespace ulpscope {
namespace {

/// The functions of cuda_fp16.h and cuda_bf16.h, each with the operation that it computes.
constexpr std::pair<const char*, const char*> half_functions[] = {
    {"hexp", "exp"},     {"hexp2", "exp2"},        {"hexp10", "exp10"}, {"hlog", "log"},
    {"hlog2", "log2"},   {"hlog10", "log10"},      {"hsin", "sin"},     {"hcos", "cos"},
    {"htanh", "tanh"},   {"htanh_approx", "tanh"}, {"hsqrt", "sqrt"},   {"hrsqrt", "rsqrt"},
    {"hrcp", "rcp"},     {"__hdiv", "div"},        {"hceil", "ceil"},   {"hfloor", "floor"},
    {"htrunc", "trunc"}, {"hrint", "rint"}};

}  // namespace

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
  if (family == Family::intrinsic) {
    return operand == f16 || operand == bf16;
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
    for (const auto& [name, plain] : half_functions) {
      const Operation like = *std::ranges::find(all, plain, &Operation::name);
      all.push_back(
          {name, Family::intrinsic, like.arity, like.formula, Provider::cuda_library, like.usual});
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
  if (const auto* half =
          std::ranges::find(half_functions, name, [](auto row) { return row.first; });
      half != std::end(half_functions)) {
    return *find_operation(half->second);
  }
  const Operation* plain =
      find_operation(name == "__fdividef" ? "div" : name.substr(2, name.size() - 3));
  return plain != nullptr ? *plain : operation;
}

}  // namespace ulpscope
