#include "src/program/rtl/expressions.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <regex>

#include "support/text.h"

namespace ulpscope::rtl {
namespace {

using ptx::no_register;
using ptx::Register;
using ptx::word32;
using ptx::word64;
using Table = std::map<std::string_view, const char*>;

constexpr Mode address_mode{64};

std::string_view mode_name(const SExpression& expression) {
  const auto colon = expression.head().find(':');
  return colon == std::string_view::npos ? "" : expression.head().substr(colon + 1);
}

std::uint64_t integer_in(const SExpression& atom) {
  return static_cast<std::uint64_t>(std::strtoll(atom.atom.c_str(), nullptr, 10));
}

/// Empty for one of the compiler's own, of which there can be any number.
std::string register_name(const SExpression& reg) {
  return reg.items.size() > 2 ? reg[2].atom : "";
}

bool is_flags(const SExpression& expression) { return mode_name(expression).starts_with("CC"); }

[[noreturn]] void refuse(const SExpression& expression) {
  throw Error("has an operation that ulpscope cannot follow (GCC calls it {})",
              excerpt(expression.head()));
}

const char* entry_for(const Table& table, const SExpression& expression) {
  const auto found = table.find(code_of(expression));
  if (found == table.end()) {
    refuse(expression);
  }
  return found->second;
}

/// The width of the pieces in which that memory can be moved. The machine insists on alignment.
int piece_width(const SExpression& memory) {
  const Mode mode = Mode::of(memory);
  int width = std::min(mode.width, 64);
  for (const SExpression& note : memory.items.back().items) {
    if (const int alignment = std::atoi(note.atom.c_str() + (note.atom.starts_with('A') ? 1 : 0));
        note.atom.starts_with('A') && alignment >= 8 &&
        &note >= &memory.items.back().items.back()) {
      width = std::min(width, alignment);
    }
  }
  return mode.format != nullptr && !mode.is_vector() ? mode.width : width;
}

/// Whether that memory is one of the user's variables, and not the compiler's bookkeeping.
bool is_named_by_user(const SExpression& memory) {
  static const std::regex bookkeeping(
      R"(^[\w$]*\.\d+|^_(?!_result)|(\.|->)(dim|data|offset|dtype|span|_data|_vptr)\b)");
  const auto& notes = memory.items.back().items;
  return notes.size() > 3 && std::ranges::none_of(notes, [](const SExpression& note) {
           return std::regex_search(note.atom, bookkeeping);
         });
}

}  // namespace

std::string_view code_of(const SExpression& expression) {
  return expression.head().substr(0, expression.head().find_first_of("/:"));
}

Mode Mode::of(const SExpression& expression) {
  static const std::map<std::string_view, Mode> modes{
      {"", {0}},       {"QI", {8}},           {"HI", {16}},          {"SI", {32}},
      {"DI", {64}},    {"TI", {128}},         {"SF", {32, &f32}},    {"DF", {64, &f64}},
      {"V2SF", {64}},  {"V4SF", {128, &f32}}, {"V2DF", {128, &f64}}, {"V16QI", {128}},
      {"V4SI", {128}}, {"V2DI", {128}},       {"V1TI", {128}}};
  const auto name = mode_name(expression);
  if (const auto found = modes.find(name); found != modes.end()) {
    return found->second;
  }
  if (name == "XF" || name == "TF" || name == "XC" || name == "TC") {
    throw Error("computes with more than 64 bits, which ulpscope cannot follow");
  }
  refuse(expression);
}

Expressions::Expressions(Surroundings& surroundings, const Unit& unit,
                         std::map<std::string, Register> bases)
    : surroundings_(surroundings),
      build_(surroundings.build()),
      unit_(unit),
      bases_(std::move(bases)) {}

void Expressions::forget() {
  known_.clear();
  flags_.reset();
}

std::optional<std::uint64_t> Expressions::constant_in(const SExpression& reg) const {
  const auto found = known_.find(integer_in(reg[1]));
  return found == known_.end() ? std::nullopt : found->second.constant;
}

Value Expressions::constant(Mode mode, std::uint64_t low, std::uint64_t high) {
  return {build_.constant(mode.word(), low), mode.width > 64 ? number(high) : no_register,
          no_register, low};
}

Register Expressions::compute(const std::string& opcode, std::vector<Register> in) {
  ptx::Step step = ptx::step_for(opcode);
  step.in = std::move(in);
  return build_.compute(step);
}

Register Expressions::extended(const Value& value, int from, int to, bool is_signed) {
  to = std::max(to, 32);
  return from >= to ? value.low
                    : compute(fmt::format("cvt.{0}{1}.{0}{2}", is_signed ? 's' : 'u', to, from),
                              {value.low});
}

Value Expressions::storage_of(const SExpression& reg) {
  const Mode mode = Mode::of(reg);
  const auto name = register_name(reg);
  const std::uint64_t index = integer_in(reg[1]);
  if (bases_.contains(name)) {
    return {bases_.at(name)};
  }
  if (name.starts_with("virtual-")) {
    throw Error(
        "has a variable on the stack whose size is not fixed, which ulpscope cannot follow");
  }
  if (!name.empty()) {
    return {surroundings_.hard_register(index),
            mode.width > 64 ? surroundings_.hard_register(index + 1) : no_register};
  }
  if (!pseudos_.contains(index)) {
    pseudos_[index] = {build_.temporary(mode.word()),
                       mode.width > 64 ? build_.temporary(word64) : no_register};
  }
  return pseudos_.at(index);
}

Value Expressions::read_register(const SExpression& reg) {
  Value held = storage_of(reg);
  held.low = build_.resized(held.low, Mode::of(reg).width > 32);
  if (const auto found = known_.find(integer_in(reg[1])); found != known_.end()) {
    held.sign_of = found->second.sign_of;
    held.constant = found->second.constant;
    held.is_converted = found->second.is_converted;
  }
  return held;
}

Value Expressions::read_part(const SExpression& part) {
  const Mode mode = Mode::of(part);
  const Value whole = value(part[1], {});
  const std::uint64_t byte = integer_in(part[2]);
  Register word = byte >= 8 ? whole.high : whole.low;
  if (byte % 8 != 0) {
    word = compute(fmt::format("shr.u{}", Mode::of(part[1]).word().width),
                   {word, number(byte % 8 * 8)});
  }
  Value made{build_.resized(word, mode.width > 32)};
  if (mode.width > 64) {
    made.high = whole.high != no_register ? whole.high : number(0);
  }
  made.constant = byte == 0 && mode.width > 64 ? whole.constant : std::nullopt;
  return made;
}

/// GCC keeps floating-point literals in memory, and their users want to see them as constants.
std::optional<Value> Expressions::read_literal(const SExpression& memory) {
  const Mode mode = Mode::of(memory);
  const Variable* literal = code_of(memory[1]) == "symbol_ref"
                                ? surroundings_.constant_named(unit_, symbol_in(memory[1]))
                                : nullptr;
  const auto size = static_cast<std::size_t>(mode.width / 8);
  if (literal == nullptr || !literal->pointers.empty() || literal->bytes.size() < size) {
    return std::nullopt;
  }
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), literal->bytes.data(), size);
  return constant(mode, words[0], words[1]);
}

Value Expressions::load(const SExpression& memory) {
  if (const auto literal = read_literal(memory)) {
    return *literal;
  }
  const int whole = Mode::of(memory).width;
  const int piece = piece_width(memory);
  const Register address = value(memory[1], address_mode).low;
  const auto word_at = [&](int first) {
    std::vector<Register> pieces;
    for (int bit = first; bit < std::min(whole, first + 64); bit += piece) {
      pieces.push_back(build_.result_of({.op = "load",
                                         .type = {piece},
                                         .in = {address},
                                         .number = static_cast<std::uint64_t>(bit / 8)}));
    }
    return pieces.size() == 1 ? pieces[0] : build_.joined(pieces, piece);
  };
  return {word_at(0), whole > 64 ? word_at(64) : no_register};
}

void Expressions::store(const SExpression& memory, const Value& stored) {
  const int whole = Mode::of(memory).width;
  const int piece = piece_width(memory);
  Register address = no_register;
  if (const auto code = code_of(memory[1]); code == "pre_dec" || code == "pre_modify") {
    assign(memory[1][1],
           code == "pre_modify"
               ? value(memory[1][2], address_mode)
               : Value{compute("sub.s64", {read_register(memory[1][1]).low, number(whole / 8)})});
    address = read_register(memory[1][1]).low;
  } else {
    address = value(memory[1], address_mode).low;
  }
  const bool is_users = build_.is_users;
  build_.is_users = is_users && is_named_by_user(memory);
  for (int bit = 0; bit < whole; bit += piece) {
    const Register word = bit < 64 ? stored.low : stored.high;
    build_.append(
        {.op = "store",
         .type = {piece},
         .in = {address, piece == 64 ? word : build_.part_of(word, bit % 64 / piece, piece)},
         .number = static_cast<std::uint64_t>(bit / 8)});
  }
  build_.is_users = is_users;
}

void Expressions::assign(const SExpression& place, const Value& given) {
  const auto code = code_of(place);
  if (code == "mem") {
    return store(place, given);
  }
  const SExpression& reg = code == "subreg" ? place[1] : place;
  const std::uint64_t byte = code == "subreg" ? integer_in(place[2]) : 0;
  if (code_of(reg) != "reg" || byte % 8 != 0) {
    refuse(place);
  }
  const Value storage = storage_of(reg);
  build_.assign(byte == 0 ? storage.low : storage.high, given.low);
  if (storage.high != no_register && given.high != no_register) {
    build_.assign(storage.high, given.high);
  }
  known_[integer_in(reg[1])] = code == "reg" ? given : Value{};
}

Expressions::Comparison Expressions::compared(const SExpression& pair) {
  const Mode mode = Mode::of(pair[Mode::of(pair[1]).width != 0 ? 1 : 2]);
  if (mode.width == 0 || mode.width > 64) {
    refuse(pair);
  }
  const auto copy_of = [&](const SExpression& operand) {
    return Value{build_.compute("mov", mode.word(), {value(operand, mode).low})};
  };
  return {copy_of(pair[1]), copy_of(pair[2]), mode};
}

Register Expressions::condition(const SExpression& comparison) {
  static const Table of_numbers{
      {"eq", "eq"},    {"ne", "neu"},   {"lt", "lt"},       {"le", "le"},        {"gt", "gt"},
      {"ge", "ge"},    {"uneq", "equ"}, {"ltgt", "ne"},     {"unlt", "ltu"},     {"unle", "leu"},
      {"ungt", "gtu"}, {"unge", "geu"}, {"ordered", "num"}, {"unordered", "nan"}};
  static const Table of_integers{{"eq", "eq.u"},  {"ne", "ne.u"}, {"lt", "lt.s"},  {"le", "le.s"},
                                 {"gt", "gt.s"},  {"ge", "ge.s"}, {"ltu", "lt.u"}, {"leu", "le.u"},
                                 {"gtu", "gt.u"}, {"geu", "ge.u"}};
  if (is_flags(comparison[1]) && !flags_) {
    refuse(comparison);
  }
  const auto [left, right, mode] = is_flags(comparison[1]) ? *flags_ : compared(comparison);
  if (mode.format != nullptr) {
    return compute(fmt::format("setp.{}.f{}", entry_for(of_numbers, comparison), mode.width),
                   {left.low, right.low});
  }
  const std::string relation = entry_for(of_integers, comparison);
  const bool is_signed = relation.back() == 's';
  return compute(
      fmt::format("setp.{}{}", relation, mode.word().width),
      {extended(left, mode.width, 32, is_signed), extended(right, mode.width, 32, is_signed)});
}

Value Expressions::conversion(const SExpression& expression) {
  static const Table opcodes{{"float_extend", "cvt.f{}.f{}"}, {"float_truncate", "cvt.rn.f{}.f{}"},
                             {"float", "cvt.rn.f{}.s{}"},     {"unsigned_float", "cvt.rn.f{}.u{}"},
                             {"fix", "cvt.rzi.s{}.f{}"},      {"unsigned_fix", "cvt.rzi.u{}.f{}"}};
  const auto code = code_of(expression);
  const Mode to = Mode::of(expression);
  const Mode from = Mode::of(expression[1]);
  const Value operand = value(expression[1], to);
  if (code == "truncate") {
    return {build_.resized(operand.low, to.width > 32)};
  }
  if (code != "sign_extend" && code != "zero_extend") {
    const bool is_users = std::exchange(build_.is_users, build_.is_users && code != "float");
    const auto opcode =
        fmt::format(fmt::runtime(entry_for(opcodes, expression)), to.width, from.width);
    const Value made{.low = compute(opcode, {operand.low}), .is_converted = code == "float"};
    build_.is_users = is_users;
    return made;
  }
  const bool is_signed = code == "sign_extend";
  Value made{extended(operand, from.width, std::min(to.width, 64), is_signed)};
  if (to.width > 64) {
    made.high = is_signed ? compute("shr.s64", {made.low, number(63)}) : number(0);
  }
  return made;
}

Value Expressions::floating(const SExpression& expression) {
  static const Table opcodes{
      {"plus", "add"}, {"minus", "sub"},    {"mult", "mul"}, {"div", "div.rn"}, {"neg", "neg"},
      {"abs", "abs"},  {"sqrt", "sqrt.rn"}, {"smin", "min"}, {"smax", "max"},   {"fma", "fma.rn"}};
  const Mode mode = Mode::of(expression);
  if (expression.items.back().atom == "UNSPEC_ROUND") {
    constexpr std::array ways{"rni", "rmi", "rpi", "rzi"};
    return {compute(
        fmt::format("cvt.{0}.f{1}.f{1}", ways.at(integer_in(expression[1][1][1]) % 4), mode.width),
        {value(expression[1][0], mode).low})};
  }
  const auto opcode = fmt::format("{}.f{}", entry_for(opcodes, expression), mode.width);
  std::vector<Register> in;
  Value last;
  for (const SExpression& operand : std::span(expression.items).subspan(1)) {
    last = value(operand, mode);
    in.push_back(last.low);
  }
  // x86 converts a huge unsigned integer in a branch of its own, which no input need reach.
  const bool converts = (last.is_converted && code_of(expression) == "plus" && in[0] == in[1]) ||
                        last.constant == encode(*mode.format, from_double(0x1p63));
  const bool is_users = std::exchange(build_.is_users, build_.is_users && !converts);
  const Value made{compute(opcode, in)};
  build_.is_users = is_users;
  return made;
}

/// x86 copies a sign with masks, but the bits of a number mean nothing in real arithmetic.
Value Expressions::masked(const SExpression& expression) {
  const Mode mode = Mode::of(expression);
  const int width = mode.format->width;
  const std::uint64_t sign = std::uint64_t{1} << (width - 1);
  const auto as_vector = [&](const std::string& op, std::vector<Register> in) {
    return Value{build_.resized(compute(fmt::format("{}.f{}", op, width), std::move(in)), true),
                 number(0)};
  };
  Value first = value(expression[1], mode);
  if (code_of(expression) == "not" && first.constant) {
    return constant(mode, ~*first.constant);
  }
  Value second = value(expression[2], mode);
  for (int turn = 0; turn < 2; ++turn, std::swap(first, second)) {
    const std::uint64_t mask = first.constant.value_or(0) & (2 * sign - 1);
    if (code_of(expression) == "and" && mask == sign - 1) {
      return as_vector("abs", {second.low});
    }
    if (code_of(expression) == "and" && mask == sign) {
      Value made = as_vector("copysign", {second.low, number(0)});
      made.sign_of = build_.compute("mov", word64, {second.low});
      return made;
    }
    if (code_of(expression) == "ior" && first.sign_of != no_register) {
      return as_vector("copysign", {first.sign_of, second.low});
    }
  }
  refuse(expression);
}

Value Expressions::integer(const SExpression& expression) {
  static const Table opcodes{{"plus", "add.u"},
                             {"minus", "sub.u"},
                             {"mult", "mul.lo.u"},
                             {"neg", "neg.u"},
                             {"and", "and.u"},
                             {"ior", "or.u"},
                             {"xor", "xor.u"},
                             {"not", "not.u"},
                             {"ashift", "shl.u"},
                             {"ashiftrt", "shr.s"},
                             {"lshiftrt", "shr.u"},
                             {"abs", "abs.s"},
                             {"div", "div.s"},
                             {"udiv", "div.u"},
                             {"mod", "rem.s"},
                             {"umod", "rem.u"},
                             {"smin", "min.s"},
                             {"smax", "max.s"},
                             {"umin", "min.u"},
                             {"umax", "max.u"},
                             {"clz", "clz.u"},
                             {"smul_highpart", "mul.hi.s"},
                             {"umul_highpart", "mul.hi.u"}};
  const Mode mode = Mode::of(expression);
  const std::string opcode = entry_for(opcodes, expression);
  std::vector<Register> in;
  for (const SExpression& operand : std::span(expression.items).subspan(1)) {
    const int width = Mode::of(operand).width;
    in.push_back(
        extended(value(operand, mode), width != 0 ? width : mode.width, 32, opcode.back() == 's'));
  }
  if (opcode.starts_with("div") || opcode.starts_with("rem")) {  // A CPU stops at a divisor of 0.
    const auto next = build_.new_label();
    build_.branch(next, build_.compute("setp.ne", mode.word(), {in.at(1), number(0)}));
    build_.append({"trap"});
    build_.place(next);
  }
  if (opcode.starts_with("mul.hi") && mode.width < 32) {
    refuse(expression);
  }
  return {build_.resized(compute(opcode + std::to_string(mode.word().width), in), mode.width > 32)};
}

/// Sizes in bits, and divisions by a constant, are worked out in 128 bits.
Value Expressions::double_word(const SExpression& expression) {
  const auto code = code_of(expression);
  const Value a = value(expression[1], {128});
  const Value b = value(expression[2], {code == "mult" ? 128 : 64});
  if (code == "mult") {
    const Register across = compute("add.u64", {compute("mul.lo.u64", {a.low, b.high}),
                                                compute("mul.lo.u64", {a.high, b.low})});
    return {compute("mul.lo.u64", {a.low, b.low}),
            compute("add.u64", {compute("mul.hi.u64", {a.low, b.low}), across})};
  }
  if (code == "lshiftrt" && b.constant == 64) {
    return {a.high, number(0)};
  }
  if (code != "ashift" || b.constant.value_or(64) >= 64) {
    refuse(expression);
  }
  return {compute("shl.u64", {a.low, b.low}),
          compute("or.u64", {compute("shl.u64", {a.high, b.low}),
                             compute("shr.u64", {a.low, number(64 - *b.constant)})})};
}

Value Expressions::value(const SExpression& expression, Mode of_constant) {
  static const auto comparisons =
      split("eq ne lt le gt ge ltu leu gtu geu uneq ltgt unlt unle ungt unge ordered unordered");
  static const auto conversions = split(
      "truncate sign_extend zero_extend float_extend float_truncate float unsigned_float fix "
      "unsigned_fix");
  const auto code = code_of(expression);
  const Mode mode = Mode::of(expression);
  if (code == "const_int") {
    const std::uint64_t bits = integer_in(expression[1]);
    return constant(of_constant, bits, bits >> 63 != 0 ? ~std::uint64_t{0} : 0);
  }
  if (code == "const_double" && mode.format != nullptr) {
    const double exact = std::strtod(expression[2][0].atom.c_str(), nullptr);
    return constant(mode, static_cast<std::uint64_t>(encode(*mode.format, from_double(exact))));
  }
  if (code == "const_vector" && mode.width != 0) {
    if (std::ranges::any_of(expression[1].items, [&](const SExpression& one) {
          return code_of(one).starts_with("const") && value(one, {64}).constant != 0;
        })) {
      refuse(expression);
    }
    return constant(mode, 0);
  }
  if (code == "symbol_ref") {
    return {number(surroundings_.address_of(unit_, symbol_in(expression)))};
  }
  if (code == "const") {
    return value(expression[1], mode);
  }
  if (code == "reg") {
    return read_register(expression);
  }
  if (code == "subreg") {
    return read_part(expression);
  }
  if (code == "mem") {
    return load(expression);
  }
  if (code == "if_then_else" && mode.width <= 64) {
    return {build_.compute("selp", mode.word(),
                           {value(expression[2], mode).low, value(expression[3], mode).low,
                            condition(expression[1])})};
  }
  if (mode.format == nullptr && std::ranges::count(comparisons, code) != 0) {
    return {build_.compute("selp", mode.word(), {number(1), number(0), condition(expression)})};
  }
  if (std::ranges::count(conversions, code) != 0) {
    return conversion(expression);
  }
  if (mode.format != nullptr) {
    return mode.is_vector() ? masked(expression) : floating(expression);
  }
  return mode.width > 64 ? double_word(expression) : integer(expression);
}

void Expressions::carry_out(const SExpression& pattern) {
  std::vector<std::pair<const SExpression*, Value>> sets;
  auto flags = flags_;
  for (const SExpression& one :
       code_of(pattern) == "parallel" ? std::span(pattern[1].items) : std::span(&pattern, 1)) {
    const auto code = code_of(one);
    if (code == "set" && is_flags(one[1])) {
      // A comparison that raises no exception is wrapped.
      const SExpression& source = code_of(one[2]) == "unspec" ? one[2][1][0] : one[2];
      flags = code_of(source) == "compare" ? std::optional(compared(source)) : std::nullopt;
    } else if (code == "set") {
      sets.emplace_back(&one[1], value(one[2], Mode::of(one[1])));
    } else if (code == "clobber" && is_flags(one[1])) {
      flags.reset();
    } else if (code != "clobber" && code != "use" && code != "const_int") {
      refuse(one);
    }
  }
  flags_ = flags;
  for (const auto& [place, given] : sets) {
    assign(*place, given);
  }
}

}  // namespace ulpscope::rtl
