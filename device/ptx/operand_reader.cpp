#include "device/ptx/operand_reader.h"

#include <utility>

#include "support/error.h"

namespace ulpscope::ptx {

void require(bool holds) {
  if (!holds) {
    throw Error("operands of this form");
  }
}

Symbol OperandReader::symbol_of_kind(const Operand& operand, Symbol::Kind kind) {
  require(operand.kind == Operand::Kind::name);
  const Symbol symbol = symbols.find(operand.name);
  require(symbol.kind == kind);
  return symbol;
}

Register OperandReader::destination(const Operand& operand, const Type& type) {
  return operand.name == "_"
             ? build.temporary(type)
             : static_cast<Register>(symbol_of_kind(operand, Symbol::Kind::value).number);
}

Register OperandReader::lane() {
  return build.compute("and", word32, {build.input({LaunchInput::Kind::thread_rank}), number(31)});
}

std::optional<Register> OperandReader::special_register(const std::string& name) {
  using enum LaunchInput::Kind;
  static const std::map<std::string, LaunchInput::Kind> with_axes{
      {"%tid.", thread}, {"%ctaid.", block}, {"%ntid.", block_size}, {"%nctaid.", grid_size}};
  // What is shifted left by the lane's number, and whether the result is then inverted.
  static const std::map<std::string, std::pair<std::uint32_t, bool>> lane_masks{
      {"%lanemask_eq", {1, false}},
      {"%lanemask_ge", {~0U, false}},
      {"%lanemask_gt", {~1U, false}},
      {"%lanemask_lt", {~0U, true}},
      {"%lanemask_le", {~1U, true}}};
  if (const auto found = with_axes.find(name.substr(0, name.size() - 1));
      found != with_axes.end() && name.back() >= 'x' && name.back() <= 'z') {
    return build.input({found->second, static_cast<std::size_t>(name.back() - 'x')});
  }
  if (const auto found = lane_masks.find(name); found != lane_masks.end()) {
    const Register mask = build.compute("shl", word32, {number(found->second.first), lane()});
    return found->second.second ? build.compute("not", word32, {mask}) : mask;
  }
  if (name == "%laneid") {
    return lane();
  }
  if (name == "WARP_SZ") {
    return number(32);
  }
  if (name == "%dynamic_smem_size") {
    return build.input({shared_bytes});
  }
  if (name == "%reserved_smem_offset_1") {  // Cooperative groups keep their scratch memory there.
    return build.constant(
        word32, symbols.address_of_variable({"shared", "b8", "cooperative_groups", false, 1024}));
  }
  return std::nullopt;
}

Register OperandReader::value(const Operand& operand, const Type& type) {
  if (operand.kind != Operand::Kind::name) {
    return build.constant(type.is_wide() || type.format != nullptr ? type : word64,
                          literal_bits(operand, type));
  }
  if (const auto special = special_register(operand.name)) {
    return *special;
  }
  const Symbol symbol = symbols.find(operand.name);
  if (symbol.kind == Symbol::Kind::memory) {
    return build.constant(word64, symbol.number + operand.value);
  }
  require(symbol.kind == Symbol::Kind::value && operand.value == 0);
  const auto held = static_cast<Register>(symbol.number);
  return operand.negated ? build.compute("not", predicate, {held}) : held;
}

OperandReader::Address OperandReader::address(const Operand& operand) {
  require(operand.kind == Operand::Kind::address && operand.elements.size() == 1);
  Operand base = operand.elements.front();
  const std::uint64_t offset = std::exchange(base.value, 0);
  return {build.compute("mov", word64, {value(base, word64)}), offset};
}

OperandList OperandReader::elements_of(const Operand& operand) {
  return operand.kind == Operand::Kind::list ? operand.elements : OperandList{operand};
}

}  // namespace ulpscope::ptx
