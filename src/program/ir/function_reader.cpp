#include "src/program/ir/function_reader.h"

#include <algorithm>
#include <cstring>

#include "support/error.h"

namespace ulpscope::ir {

using enum Opcode;

namespace {

std::uint32_t integer_orders_of(std::string_view predicate) {
  static const std::map<std::string_view, std::uint32_t> orders{
      {"eq", equal},           {"ne", less | greater}, {"slt", less},
      {"ult", less},           {"sle", less | equal},  {"ule", less | equal},
      {"sgt", greater},        {"ugt", greater},       {"sge", greater | equal},
      {"uge", greater | equal}};
  const auto found = orders.find(predicate);
  if (found == orders.end()) {
    throw Error("the comparison {}", predicate);
  }
  return found->second;
}

}  // namespace

FunctionReader::FunctionReader(Syntax& syntax, const Program& program, Function& function,
                               Tokens& parameters)
    : syntax_(syntax), program_(program), function_(function) {
  try {
    while (!parameters.accept(")") && !parameters.accept("...")) {
      const Type& type = syntax_.type(parameters);
      read_attributes(parameters);
      function_.parameters.push_back(value_of(type, parameters).slot);
      parameters.accept(",");
    }
  } catch (const Error& error) {
    emit(unsupported, {}, {}).text = error.what();
  }
}

std::uint32_t FunctionReader::block_named(std::string_view label) {
  const auto block = blocks_.emplace(label, blocks_.size()).first->second;
  function_.block_starts.resize(blocks_.size());
  return block;
}

std::uint32_t FunctionReader::next_label(Tokens& tokens) {
  tokens.skip_past("label");
  return block_named(tokens.next().substr(1));
}

void FunctionReader::begin_block(std::string_view label) {
  block_ = block_named(label);
  function_.block_starts[block_] = function_.instructions.size();
}

Slot FunctionReader::fresh(std::uint64_t bytes) {
  const Slot slot{static_cast<std::uint32_t>(function_.frame.size()),
                  static_cast<std::uint32_t>(bytes)};
  function_.frame.resize(slot.offset + bytes);
  return slot;
}

Slot FunctionReader::named(std::string_view name, std::uint64_t bytes) {
  if (name.empty()) {
    return fresh(bytes);
  }
  const auto found = slots_.find(name);
  return found != slots_.end() ? found->second : slots_[name] = fresh(bytes);
}

Slot FunctionReader::integer_constant(std::uint64_t value) {
  const Slot slot = fresh(sizeof value);
  std::memcpy(&function_.frame[slot.offset], &value, sizeof value);
  return slot;
}

std::uint64_t FunctionReader::read_attributes(Tokens& tokens) {
  Syntax::skip_qualifiers(tokens);
  if (!tokens.accept("byval")) {
    return 0;
  }
  tokens.expect("(");
  const auto bytes = syntax_.type(tokens).bytes;
  tokens.expect(")");
  Syntax::skip_qualifiers(tokens);
  return bytes;
}

Value FunctionReader::value_of(const Type& type, Tokens& tokens) {
  if (unknown_values_.contains(tokens.peek())) {
    throw Error("the result of a call that prints");
  }
  if (tokens.peek().starts_with('%')) {
    return {named(tokens.next(), type.bytes), &type};
  }
  const Slot slot = fresh(type.bytes);
  std::ranges::copy(syntax_.constant(type, tokens), function_.frame.begin() + slot.offset);
  return {slot, &type};
}

Value FunctionReader::typed_value(Tokens& tokens) {
  const Type& type = syntax_.type(tokens);
  return value_of(type, tokens);
}

Instruction& FunctionReader::emit(Opcode opcode, Slot result, std::vector<Slot> operands) {
  return function_.instructions.emplace_back(Instruction{.opcode = opcode,
                                                         .result = result,
                                                         .operands = std::move(operands),
                                                         .block = block_,
                                                         .site = site_});
}

Slot FunctionReader::emit_integer(IntegerOperation operation, int width, Slot a, Slot b) {
  auto& instruction = emit(integer, fresh(a.bytes), {a, b});
  instruction.variant = static_cast<std::uint32_t>(operation);
  instruction.width = width;
  return instruction.result;
}

void FunctionReader::read(Tokens& tokens, Site site) {
  site_ = site;
  result_name_ = tokens.peek(1) == "=" ? tokens.next() : "";
  try {
    tokens.accept("=");
    static_cast<void>(tokens.accept("tail") || tokens.accept("notail"));
    read_instruction(tokens.next(), tokens);
  } catch (const Error& error) {
    emit(unsupported, {}, {}).text = error.what();
  }
}

void FunctionReader::read_instruction(std::string_view opcode, Tokens& tokens) {
  if (read_control(opcode, tokens) || read_memory(opcode, tokens) || read_integer(opcode, tokens) ||
      read_aggregate(opcode, tokens)) {
    return;
  }
  const std::set<std::string_view> known{"fadd",   "fsub",   "fmul",  "fdiv",    "frem",
                                         "fneg",   "fcmp",   "fpext", "fptrunc", "fptosi",
                                         "fptoui", "sitofp", "uitofp"};
  if (!known.contains(opcode)) {
    throw Error("the instruction {}", opcode);
  }
  Syntax::skip_qualifiers(tokens);
  const auto predicate = opcode == "fcmp" ? tokens.next() : "";
  std::vector operands{typed_value(tokens)};
  if (tokens.accept(",") && !tokens.peek().starts_with('!')) {
    operands.push_back(value_of(*operands[0].type, tokens));
  }
  static const Type truth{1, 1, 1};
  const Type& type = tokens.accept("to") ? syntax_.type(tokens) : *operands[0].type;
  if (!float_instruction(opcode, opcode == "fcmp" ? truth : type, operands, predicate)) {
    throw Error("the instruction {} on vectors", opcode);
  }
}

bool FunctionReader::read_control(std::string_view opcode, Tokens& tokens) {
  if (opcode == "call" || opcode == "invoke") {
    read_call(tokens);
    if (opcode == "invoke") {
      const auto normal = next_label(tokens);
      emit(branch, {}, {}).variant = normal;
    }
  } else if (opcode == "br" || opcode == "switch") {
    std::vector<Slot> tested;
    if (tokens.peek() != "label") {
      tested.push_back(typed_value(tokens).slot);
    }
    const auto first = next_label(tokens);
    std::vector<std::array<std::uint64_t, 2>> cases;
    if (opcode == "br" && !tested.empty()) {
      cases.push_back({0, next_label(tokens)});
    }
    for (bool listed = tokens.accept("["); listed && !tokens.accept("]");) {
      const int width = syntax_.type(tokens).width;
      if (width > 64) {
        throw Error("a switch on an integer of {} bits", width);
      }
      const auto value = tokens.next_number() & static_cast<std::uint64_t>(low_bits(width));
      cases.push_back({value, next_label(tokens)});
    }
    auto& instruction = emit(branch, {}, tested);
    instruction.variant = first;
    instruction.cases = cases;
  } else if (opcode == "phi") {
    const Type& type = syntax_.type(tokens);
    std::vector<Slot> sources;
    std::vector<std::array<std::uint64_t, 2>> cases;
    while (tokens.accept("[")) {
      sources.push_back(value_of(type, tokens).slot);
      tokens.accept(",");
      cases.push_back({block_named(tokens.next().substr(1)), cases.size()});
      tokens.accept("]");
      tokens.accept(",");
    }
    if (sources.empty()) {
      throw Error("a phi without values");
    }
    emit(phi, result(type), sources).cases = cases;
  } else if (opcode == "select") {
    const std::array values{typed_value(tokens), typed_value(tokens), typed_value(tokens)};
    if (!values[0].type->is_scalar()) {
      throw Error("the instruction select on vectors");
    }
    emit(select, result(*values[1].type), {values[0].slot, values[1].slot, values[2].slot});
  } else if (opcode == "ret") {
    emit(leave, {}, {tokens.accept("void") ? Slot{} : typed_value(tokens).slot});
  } else if (opcode == "unreachable") {
    emit(undefined, {}, {}).text = "the function ends without returning a value";
  } else {
    return false;
  }
  return true;
}

bool FunctionReader::read_memory(std::string_view opcode, Tokens& tokens) {
  if (opcode == "alloca") {
    auto bytes = integer_constant(syntax_.type(tokens).bytes);
    if (tokens.accept(",") && tokens.peek().starts_with('i')) {
      bytes = emit_integer(IntegerOperation::mul, 64, bytes, typed_value(tokens).slot);
    }
    emit(allocate, named(result_name_, sizeof(std::uint64_t)), {bytes});
  } else if (opcode == "load") {
    const Type& type = syntax_.type(tokens);
    const Slot address = typed_value(tokens).slot;
    emit(load, {result(type).offset, type.accessed_bytes()}, {address}).format = type.format;
  } else if (opcode == "store") {
    const std::array values{typed_value(tokens), typed_value(tokens)};
    const Slot stored{values[0].slot.offset, values[0].type->accessed_bytes()};
    emit(store, {}, {values[1].slot, stored}).format = values[0].type->format;
  } else if (opcode == "getelementptr") {
    read_address(tokens);
  } else {
    return false;
  }
  return true;
}

void FunctionReader::read_address(Tokens& tokens) {
  const Type array{.element = &syntax_.type(tokens)};
  const Value base = typed_value(tokens);
  if (!base.type->is_scalar()) {
    throw Error("the instruction getelementptr on vectors");
  }
  Slot address = base.slot;
  for (const Type* indexed = &array; tokens.accept(",") && !tokens.peek().starts_with('!');) {
    const Type& index_type = syntax_.type(tokens);
    Slot distance;
    if (tokens.peek().starts_with('%') && indexed->element != nullptr) {
      const Slot index = value_of(index_type, tokens).slot;
      auto& widened = emit(resize_integer, fresh(sizeof(std::uint64_t)), {index});
      widened.width = index_type.width;
      widened.is_signed = true;
      widened.variant = 64;
      indexed = indexed->element;
      distance =
          emit_integer(IntegerOperation::mul, 64, widened.result, integer_constant(indexed->bytes));
    } else {
      const auto [offset, part] = indexed->part(tokens.next_number());
      indexed = part;
      distance = integer_constant(offset);
    }
    address = emit_integer(IntegerOperation::add, 64, address, distance);
  }
  give(*base.type, address);
}

bool FunctionReader::read_integer(std::string_view opcode, Tokens& tokens) {
  constexpr std::array<std::string_view, 13> operations{"add",  "sub",  "mul", "sdiv", "udiv",
                                                        "srem", "urem", "shl", "lshr", "ashr",
                                                        "and",  "or",   "xor"};
  const auto* operation = std::ranges::find(operations, opcode);
  if (operation != operations.end() || opcode == "icmp") {
    Syntax::skip_qualifiers(tokens);
    const bool compares = opcode == "icmp";
    const auto predicate = compares ? tokens.next() : "";
    const Value a = typed_value(tokens);
    tokens.accept(",");
    const Value b = value_of(*a.type, tokens);
    if (a.type->width == 0) {
      throw Error("the instruction {} on vectors", opcode);
    }
    const auto variant = compares ? integer_orders_of(predicate)
                                  : static_cast<std::uint32_t>(operation - operations.begin());
    auto& instruction = emit(compares ? compare_integers : integer,
                             compares ? named(result_name_, 1) : result(*a.type), {a.slot, b.slot});
    instruction.width = a.type->width;
    instruction.is_signed = compares ? predicate.starts_with('s') : tokens.contains("nsw");
    instruction.variant = variant;
    return true;
  }
  const bool resizes = opcode == "trunc" || opcode == "zext" || opcode == "sext" ||
                       opcode == "ptrtoint" || opcode == "inttoptr";
  if (!resizes && opcode != "bitcast" && opcode != "freeze") {
    return false;
  }
  const Value operand = typed_value(tokens);
  const Type& type = tokens.accept("to") ? syntax_.type(tokens) : *operand.type;
  if (resizes && type.width == 0) {
    throw Error("the instruction {} on vectors", opcode);
  }
  auto& instruction = emit(resizes ? resize_integer : copy, result(type), {operand.slot});
  instruction.width = operand.type->width;
  instruction.is_signed = opcode == "sext";
  instruction.variant = type.width;
  return true;
}

bool FunctionReader::read_aggregate(std::string_view opcode, Tokens& tokens) {
  const bool inserts = opcode == "insertvalue" || opcode == "insertelement";
  if (!inserts && opcode != "extractvalue" && opcode != "extractelement") {
    return false;
  }
  const Value whole = typed_value(tokens);
  const Slot inserted = inserts ? typed_value(tokens).slot : Slot{};
  std::uint64_t offset = 0;
  const Type* type = whole.type;
  while (tokens.accept(",") && !tokens.peek().starts_with('!')) {
    static_cast<void>(tokens.accept("i32") || tokens.accept("i64"));
    const auto [distance, part] = type->part(tokens.next_number());
    offset += distance;
    type = part;
  }
  if (offset + type->bytes > whole.slot.bytes) {
    throw Error("an element outside its vector");
  }
  const auto part_of = [&](Slot slot) {
    return Slot{static_cast<std::uint32_t>(slot.offset + offset),
                static_cast<std::uint32_t>(type->bytes)};
  };
  if (inserts) {
    give(*whole.type, whole.slot);
    emit(copy, part_of(result(*whole.type)), {inserted});
  } else {
    give(*type, part_of(whole.slot));
  }
  return true;
}

}  // namespace ulpscope::ir
