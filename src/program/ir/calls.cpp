#include <algorithm>

#include "src/program/ir/function_reader.h"
#include "support/error.h"

namespace ulpscope::ir {
namespace {

using enum Opcode;

const std::map<std::string_view, std::string_view> catalogue_names{
    {"fadd", "add"},    {"fsub", "sub"},       {"fmul", "mul"},     {"fdiv", "div"},
    {"frem", "fmod"},   {"fneg", "neg"},       {"fabs", "abs"},     {"maxnum", "fmax"},
    {"minnum", "fmin"}, {"roundeven", "rint"}, {"scalbn", "ldexp"}, {"powi", "pow"}};

std::string_view in_catalogue(std::string_view name) {
  const auto found = catalogue_names.find(name);
  return found == catalogue_names.end() ? name : found->second;
}

/// "llvm.experimental.constrained.sin.f32" is "sin".
std::string_view intrinsic_stem(std::string_view name) {
  for (const std::string_view prefix : {"llvm.", "experimental.constrained."}) {
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
  }
  return name.substr(0, name.find('.'));
}

/// "sinf" on a float is "sin". CUDA's intrinsics keep their whole names.
std::string_view library_stem(std::string_view name, std::span<const Value> operands) {
  if (const Operation* known = find_operation(name);
      known != nullptr && known->family == Family::intrinsic) {
    return name;
  }
  const Format* format = operands.empty() ? nullptr : operands[0].type->format;
  const bool has_suffix = (format == &f32 && name.ends_with('f')) ||
                          ((format == &f80 || format == &f128) && name.ends_with('l'));
  return name.substr(0, name.size() - (has_suffix ? 1 : 0));
}

/// Such as "oge": ordered or unordered, then the relation.
std::uint32_t orders_of(std::string_view predicate) {
  const std::map<std::string_view, int> relations{
      {"eq", equal},        {"gt", greater},        {"ge", greater | equal},        {"lt", less},
      {"le", less | equal}, {"ne", less | greater}, {"rd", less | equal | greater}, {"no", 0}};
  const auto found = predicate.empty() ? relations.end() : relations.find(predicate.substr(1));
  if (found == relations.end() || predicate.find_first_of("ou") != 0) {
    throw Error("the comparison {}", predicate);
  }
  return found->second | (predicate.starts_with('u') ? unordered : 0);
}

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) != 0;
}

bool fits_a_word(const Type& type) { return type.width != 0 && type.width <= 64; }

/// No library has such a function, so one called "mul" is the user's own and may do anything.
bool is_operator(std::string_view name) {
  const Operation* operation = find_operation(in_catalogue(name));
  return operation != nullptr && operation->provider == Provider::operators &&
         !is_among(name, {"sqrt", "fma", "fabs"});
}

}  // namespace

Slot FunctionReader::emit_arithmetic(std::string_view name, const Format& format,
                                     std::vector<Slot> operands) {
  auto& instruction = emit(arithmetic, fresh(format.storage_bytes()), std::move(operands));
  instruction.operation = find_operation(name);
  instruction.format = instruction.operand_format = &format;
  return instruction.result;
}

Slot FunctionReader::emit_conversion(const Format& to, const Format& from, Slot operand) {
  const Slot converted = emit_arithmetic("to_" + std::string(to.name), to, {operand});
  function_.instructions.back().operand_format = &from;
  return converted;
}

Slot FunctionReader::emit_integer_conversion(Opcode opcode, const Type& whole, bool is_signed,
                                             const Format& format, Slot operand) {
  auto& instruction =
      emit(opcode, fresh(opcode == to_integer ? whole.bytes : format.storage_bytes()), {operand});
  instruction.operation = find_operation(opcode == to_integer ? "trunc" : "to_f64");
  instruction.format = instruction.operand_format = &format;
  instruction.width = whole.width;
  instruction.is_signed = is_signed;
  return instruction.result;
}

void FunctionReader::read_call(Tokens& tokens) {
  static const Type pointer{8, 8, 64};
  const Type& type = syntax_.type(tokens);
  const auto symbol = tokens.peek();
  if (symbol.starts_with("@llvm.dbg.")) {
    return;
  }
  std::vector slots{value_of(pointer, tokens).slot};
  std::vector<Value> operands;
  std::string_view predicate;
  for (tokens.expect("("); !tokens.accept(")"); tokens.accept(",")) {
    if (tokens.accept("metadata")) {
      const auto text = tokens.next();
      const auto word = text.starts_with("!\"") ? text.substr(2, text.size() - 3) : text;
      if (word.find('.') == std::string_view::npos) {
        predicate = word;
      } else if (!word.starts_with("fpexcept.") &&
                 !is_among(word, {"round.dynamic", "round.tonearest"})) {
        throw Error("the setting {}", word);
      }
      continue;
    }
    const Type& its_type = syntax_.type(tokens);
    const auto copied = read_attributes(tokens);
    operands.push_back(value_of(its_type, tokens));
    slots.push_back(operands.back().slot);
    if (copied != 0) {
      const Slot bytes = integer_constant(copied);
      slots.back() = emit(allocate, fresh(pointer.bytes), {bytes}).result;
      emit(copy_memory, {}, {slots.back(), operands.back().slot, bytes});
    }
  }
  const auto name = symbol.substr(1);
  const auto callee = std::ranges::find(program_.functions, name, &Function::name);
  if (!symbol.starts_with('@') || callee == program_.functions.end() || callee->is_defined) {
    emit(call, result(type), slots);
    return;
  }
  const bool is_intrinsic = name.starts_with("llvm.");
  const auto stem = is_intrinsic ? intrinsic_stem(name) : library_stem(name, operands);
  const bool is_math = is_intrinsic ? float_instruction(stem, type, operands, predicate) ||
                                          math_call(stem, type, operands)
                                    : !is_operator(stem) && math_call(stem, type, operands);
  if (!is_math && !runtime_call(stem, type, operands)) {
    throw Error("a call of {}", name);
  }
}

bool FunctionReader::float_instruction(std::string_view name, const Type& type,
                                       std::span<const Value> operands,
                                       std::string_view predicate) {
  if (operands.empty()) {
    return false;
  }
  const auto& [first, first_type] = operands[0];
  if (is_among(name, {"sitofp", "uitofp"}) && type.format != nullptr) {
    give(type,
         emit_integer_conversion(from_integer, *first_type, name[0] == 's', *type.format, first));
  } else if (first_type->format == nullptr) {
    return false;
  } else if (is_among(name, {"fptosi", "fptoui"})) {
    give(type,
         emit_integer_conversion(to_integer, type, name == "fptosi", *first_type->format, first));
  } else if (is_among(name, {"fpext", "fptrunc"}) && type.format != nullptr) {
    give(type, emit_conversion(*type.format, *first_type->format, first));
  } else if (is_among(name, {"fcmp", "fcmps", "is"}) && operands.size() == 2) {
    const bool classifies = name == "is";
    const auto orders = classifies ? 0 : orders_of(predicate);
    auto& instruction =
        emit(classifies ? classify : compare, result(type), {first, operands[1].slot});
    instruction.operation = find_operation("less");
    instruction.format = instruction.operand_format = first_type->format;
    instruction.variant = orders;
  } else {
    return name.starts_with('f') && math_call(name, type, operands);
  }
  return true;
}

bool FunctionReader::math_call(std::string_view name, const Type& type,
                               std::span<const Value> operands) {
  if (operands.empty() || operands[0].type->format == nullptr) {
    return false;
  }
  const Format& format = *operands[0].type->format;
  const Slot x = operands[0].slot;
  const auto put = [&](std::size_t pointer, Slot value) {
    emit(store, {}, {operands[pointer].slot, value});
  };
  if (is_among(name, {"lrint", "llrint", "lround", "llround"})) {
    const Slot whole = emit_arithmetic(name.ends_with("rint") ? "rint" : "round", format, {x});
    give(type, emit_integer_conversion(to_integer, type, true, format, whole));
  } else if (name == "sincos" && operands.size() == 3) {
    put(1, emit_arithmetic("sin", format, {x}));
    put(2, emit_arithmetic("cos", format, {x}));
  } else if (name == "modf" && operands.size() == 2) {
    put(1, emit_arithmetic("trunc", format, {x}));
    give(type, emit_arithmetic("modf", format, {x}));
  } else if (name == "frexp") {
    const Slot exponent = fresh(sizeof(int));
    emit(binary_exponent, exponent, {x}).format = &format;
    give(type, emit_arithmetic("frexp", format, {x}));
    if (operands.size() == 2) {
      put(1, exponent);
    } else {  // The intrinsic returns both.
      const auto offset = result(type).offset + type.part(1).first;
      emit(copy, {static_cast<std::uint32_t>(offset), exponent.bytes}, {exponent});
    }
  } else if ((name.starts_with("__div") || name.starts_with("__mul")) && name.ends_with("c3") &&
             operands.size() == 4) {
    complex_call(name.starts_with("__div"), type, operands);
  } else {
    const Operation* operation = find_operation(in_catalogue(name));
    if (operation == nullptr || operation->arity != operands.size() || type.format != &format ||
        is_compound(operation->family)) {
      return false;
    }
    std::vector<Slot> slots;
    for (const auto& [slot, its_type] : operands) {
      slots.push_back(its_type->format != nullptr
                          ? slot
                          : emit_integer_conversion(from_integer, *its_type, true, format, slot));
    }
    give(type, emit_arithmetic(operation->name, format, slots));
  }
  return true;
}

/// The textbook formulas. Division takes them in a wider format, where nothing overflows, which is
/// what the compilers' run-time routines achieve by scaling. Where both parts are NaN, those
/// routines may recover an infinity or a zero (C17 G.5.1), and this gives no value.
void FunctionReader::complex_call(bool divides, const Type& type, std::span<const Value> operands) {
  const Format& format = *operands[0].type->format;
  const Format& wider = format == f32 ? f64 : f128;
  const Format& wide = divides ? wider : format;
  std::array<Slot, 4> x{};
  std::ranges::transform(operands, x.begin(), [&](const Value& operand) {
    return emit_conversion(wide, format, operand.slot);
  });
  const auto products = [&](const char* sum, int a, int b, int c, int d) {
    return emit_arithmetic(
        sum, wide,
        {emit_arithmetic("mul", wide, {x[a], x[b]}), emit_arithmetic("mul", wide, {x[c], x[d]})});
  };
  const std::array parts{products(divides ? "add" : "sub", 0, 2, 1, 3),
                         products(divides ? "sub" : "add", 1, 2, 0, 3)};
  Slot place{result(type).offset, result(type).bytes / 2};
  Slot has_no_part = integer_constant(1);
  for (Slot part : parts) {
    part = divides ? emit_arithmetic("div", wide, {part, products("add", 2, 2, 3, 3)}) : part;
    emit(copy, place, {emit_conversion(format, wide, part)});
    place.offset += place.bytes;
    const Slot is_nan = fresh(1);
    const Slot nan_classes = integer_constant(0b11);
    emit(classify, is_nan, {part, nan_classes}).format = &wide;
    has_no_part = emit_integer(IntegerOperation::bit_and, 64, has_no_part, is_nan);
  }
  emit(unsupported, {}, {has_no_part}).text = "a complex product or quotient that is not finite";
}

/// As for the size of a new[].
void FunctionReader::multiply_checking_overflow(const Type& type, std::span<const Value> operands) {
  const Slot product = fresh(sizeof(Bits));
  emit_integer(IntegerOperation::mul, 128, operands[0].slot, operands[1].slot);
  function_.instructions.back().result = product;
  give(type, {product.offset, operands[0].slot.bytes});
  const Slot overflowed{static_cast<std::uint32_t>(result(type).offset + type.part(1).first), 1};
  const auto largest = static_cast<std::uint64_t>(low_bits(operands[0].type->width));
  auto& comparison = emit(compare_integers, overflowed, {product, integer_constant(largest)});
  comparison.width = 128;
  comparison.variant = greater;
}

bool FunctionReader::runtime_call(std::string_view name, const Type& type,
                                  std::span<const Value> operands) {
  const auto slot = [&](std::size_t index) {
    return index < operands.size() ? operands[index].slot : Slot{};
  };
  if (is_among(name, {"memcpy", "memmove", "memset"})) {
    emit(name == "memset" ? fill_memory : copy_memory, {}, {slot(0), slot(1), slot(2)});
    give(type, slot(0));
  } else if (is_among(name, {"malloc", "_Znwm", "_Znam"})) {
    emit(allocate, result(type), {slot(0)}).variant = 1;
  } else if (name == "calloc") {
    const Slot bytes = emit_integer(IntegerOperation::mul, 64, slot(0), slot(1));
    emit(allocate, result(type), {bytes}).variant = 1;
    emit(fill_memory, {}, {result(type), integer_constant(0), bytes});
  } else if (name == "umul" && type.members.size() == 2 && operands.size() == 2 &&
             fits_a_word(*operands[0].type)) {
    multiply_checking_overflow(type, operands);
  } else if (is_among(name, {"abs", "labs", "llabs"}) && type.width != 0) {
    const Slot sign =
        emit_integer(IntegerOperation::ashr, type.width, slot(0), integer_constant(type.width - 1));
    const Slot flipped = emit_integer(IntegerOperation::bit_xor, type.width, slot(0), sign);
    give(type, emit_integer(IntegerOperation::sub, type.width, flipped, sign));
  } else if (name == "ctlz" && fits_a_word(type)) {  // std::sort takes a logarithm with it.
    Slot count = integer_constant(0);
    for (int shift = 0; shift < type.width; ++shift) {
      auto& is_above = emit(compare_integers, fresh(1), {integer_constant(1ULL << shift), slot(0)});
      is_above.width = type.width;
      is_above.variant = greater;
      count = emit_integer(IntegerOperation::add, 64, count, is_above.result);
    }
    give(type, count);
  } else if (name == "is" && operands.size() == 1) {  // llvm.is.constant may always say no.
    give(type, integer_constant(0));
  } else if (name == "nan" && type.format == &f64) {
    give(type, integer_constant(0x7ff8ULL << 48));
  } else if (name == "nanf" && type.format == &f32) {
    give(type, integer_constant(0x7fc0U << 16));
  } else if (name == "__cxa_guard_acquire") {
    give(type, integer_constant(1));
  } else if (is_among(name, {"expect", "threadlocal"})) {
    give(type, slot(0));
  } else if (is_among(name, {"printf", "fprintf", "puts", "putchar"})) {
    unknown_values_.insert(result_name_);
  } else {
    return is_among(name, {"lifetime", "stacksave", "stackrestore", "assume", "invariant", "free",
                           "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm", "__cxa_atexit",
                           "__cxa_guard_release", "_ZNSt8ios_base4InitC1Ev"});
  }
  return true;
}

}  // namespace ulpscope::ir
