#pragma once

#include "device/ptx/builder.h"
#include "src/program/rtl/unit.h"

// Turns the expressions of one function into steps of the model's machine.
namespace ulpscope::rtl {

/// Such as "plus" for (plus:DI ...).
std::string_view code_of(const SExpression& expression);

/// The type of a value. A vector is only ever copied, or masked to get at a sign.
struct Mode {
  int width = 0;                   // 0 for a constant that takes the mode of its place.
  const Format* format = nullptr;  // Of a vector, that of its elements.

  /// Throws `Error` for a type that the machine lacks.
  static Mode of(const SExpression& expression);

  bool is_vector() const { return format != nullptr && width > format->width; }
  /// What holds its first 64 bits.
  ptx::Type word() const { return width > 32 ? ptx::word64 : ptx::word32; }
};

/// Bits above a narrow integer's width mean nothing.
struct Value {
  ptx::Register low = ptx::no_register;
  ptx::Register high = ptx::no_register;  // Of 128 bits.
  /// The number whose sign this has, if it has nothing else.
  ptx::Register sign_of = ptx::no_register;
  std::optional<std::uint64_t> constant{};  // Its low word, if that is known.
  bool is_converted = false;                // From an integer.
};

/// What the functions of a program share.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  virtual ptx::Builder& build() = 0;
  virtual std::uint64_t address_of(const Unit& user, const std::string& symbol) = 0;
  /// Null unless that is a variable which cannot change.
  virtual const Variable* constant_named(const Unit& user, const std::string& symbol) = 0;
  /// One of the processor's own, in which arguments and results travel. It has 64 bits.
  virtual ptx::Register hard_register(std::uint64_t number) = 0;
};

class Expressions {
 public:
  /// `bases` holds the registers that point into the stack, by GCC's names.
  Expressions(Surroundings& surroundings, const Unit& unit,
              std::map<std::string, ptx::Register> bases);

  /// These throw `Error` for what the machine lacks.
  Value value(const SExpression& expression, Mode of_constant);
  ptx::Register condition(const SExpression& comparison);
  /// Carries out the sets of a pattern, all at once.
  void carry_out(const SExpression& pattern);
  void assign(const SExpression& place, const Value& value);

  /// What a register is known to hold.
  std::optional<std::uint64_t> constant_in(const SExpression& reg) const;
  /// Code may come here from elsewhere.
  void forget();

 private:
  struct Comparison {
    Value left;
    Value right;
    Mode mode;
  };

  Value constant(Mode mode, std::uint64_t low, std::uint64_t high = 0);
  ptx::Register number(std::uint64_t bits) { return build_.constant(ptx::word64, bits); }
  ptx::Register compute(const std::string& opcode, std::vector<ptx::Register> in);
  /// An integer in at least 32 bits, all of which are right.
  ptx::Register extended(const Value& value, int from, int to, bool is_signed);

  Value storage_of(const SExpression& reg);
  Value read_register(const SExpression& reg);
  Value read_part(const SExpression& part);
  std::optional<Value> read_literal(const SExpression& memory);
  Value load(const SExpression& memory);
  void store(const SExpression& memory, const Value& value);
  Comparison compared(const SExpression& pair);
  Value conversion(const SExpression& expression);
  Value floating(const SExpression& expression);
  Value masked(const SExpression& expression);
  Value integer(const SExpression& expression);
  Value double_word(const SExpression& expression);

  Surroundings& surroundings_;
  ptx::Builder& build_;
  const Unit& unit_;
  std::map<std::string, ptx::Register> bases_;
  std::map<std::uint64_t, Value> pseudos_;
  std::map<std::uint64_t, Value> known_;  // What was last put into each register.
  std::optional<Comparison> flags_;
};

}  // namespace ulpscope::rtl
