#include <algorithm>
#include <ostream>
#include <stdexcept>

#include "src/api/bridge.h"
#include "src/api/default_state.h"

namespace ulpscope::v1 {
namespace {

/// One rounding of one exact value, to the operands' own format.
bool is_offered(const Operation& operation) {
  return operation.result == nullptr && operation.only_operand == nullptr &&
         !is_compound(operation.family);
}

void require_one_format(const Value& a, const Value& b) {
  if (a.format() != b.format()) {
    throw std::invalid_argument("ulpscope: " + a.to_string() + " and " + b.to_string() +
                                " differ in format; convert one with Value::to");
  }
}

const Operation& operation_for(std::string_view name, std::size_t operands) {
  const Operation* operation = find_operation(name);
  if (operation == nullptr || !is_offered(*operation)) {
    throw std::invalid_argument("ulpscope: no operation '" + std::string(name) +
                                "'; operation_names() lists them, and none has C's suffix f or l");
  }
  if (operands != operation->arity) {
    throw std::invalid_argument(
        "ulpscope: " + operation->name + " takes " + std::to_string(operation->arity) +
        (operation->arity == 1 ? " operand, not " : " operands, not ") + std::to_string(operands));
  }
  return *operation;
}

}  // namespace

std::vector<std::string> operation_names() {
  std::vector<std::string> names;
  for (const Operation& operation : all_operations()) {
    if (is_offered(operation)) {
      names.push_back(operation.name);
    }
  }
  return names;
}

struct Reference::State {
  Subject subject;
  std::vector<Bits> operands;
  Value rounded;
  Real exact;
};

Reference::Reference(std::string_view operation, const std::vector<Value>& operands,
                     Rounding rounding) {
  const DefaultState scope;
  const Operation& chosen = operation_for(operation, operands.size());
  const Format format = operands.front().format();
  std::vector<Bits> bits;
  for (const Value& operand : operands) {
    require_one_format(operands.front(), operand);
    bits.push_back(operand.bits());
  }
  const Subject subject{&chosen, &row_of(format), mode_of(rounding)};
  const Expected expected = evaluate(subject, bits);
  const Value result = value_of(format, expected.rounded);
  state_ = std::make_shared<State>(State{subject, std::move(bits), result, expected.exact});
}

Value Reference::rounded() const { return state_->rounded; }

std::string Reference::to_string() const {
  const DefaultState scope;
  const auto& [operation, format, rounding] = state_->subject;
  std::string operands;
  for (const Bits operand : state_->operands) {
    operands += (operands.empty() ? "" : ", ") + to_decimal(*format, operand);
  }
  using enum ulpscope::Rounding;
  std::string_view direction = name_of(rounding);
  if (rounding == zero) {
    direction = "toward zero";
  } else if (rounding == away) {
    direction = "with ties away from zero";
  }
  return operation->name + "(" + operands + ")" +
         (rounding == nearest ? "" : " rounded " + std::string(direction));
}

std::ostream& operator<<(std::ostream& stream, const Reference& reference) {
  return stream << reference.to_string();
}

Value correctly_rounded(std::string_view operation, const std::vector<Value>& operands,
                        Rounding rounding) {
  return Reference(operation, operands, rounding).rounded();
}

std::uint64_t ulp_distance(const Value& a, const Value& b) {
  require_one_format(a, b);
  const auto& row = row_of(a.format());
  if (!decode(row, a.bits()).is_finite() || !decode(row, b.bits()).is_finite()) {
    return same_but_for_payload(row, a.bits(), b.bits()) ? 0 : class_change;
  }
  return static_cast<std::uint64_t>(
      std::min<Bits>(ulpscope::ulp_distance(row, a.bits(), b.bits()), class_change - 1));
}

double ulp_error(const Value& got, const Reference& reference) {
  require_one_format(got, reference.rounded());
  const DefaultState scope;
  return ulpscope::ulp_error(row_of(got.format()), got.bits(), reference.state_->exact,
                             reference.state_->subject.rounding);
}

}  // namespace ulpscope::v1
