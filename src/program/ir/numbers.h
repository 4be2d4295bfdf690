#pragma once

#include <optional>
#include <span>

#include "src/program/ir/program.h"

namespace ulpscope::ir {

/// Names a floating-point value that a `Numbers` holds. They count up from 0.
using Number = std::uint32_t;

/// One execution of a floating-point instruction.
struct Step {
  const Instruction* instruction;
  Site site;  // Its own, or if it is not in the user's files, that of the call which led to it.
};

/// Something about a run that its result alone does not tell.
struct Remark {
  enum class Kind : std::uint8_t {
    undefined,    // The language gives the program no meaning from here on.
    unspecified,  // The language allows more than one result.
    unsupported,  // The machine cannot go on.
    too_long,
    from_bits,  // A value was put together from the bits of another.
  };

  Kind kind;
  Site site;
  std::string text;
};

/// What the floating-point instructions mean. The machine itself does everything else.
/// A member may throw a `Remark`, which stops the run.
class Numbers {
 public:
  virtual ~Numbers() = default;

  virtual Number leaf(const Format& format, const Real& value, bool is_constant) = 0;
  virtual Number apply(const Step& step, std::span<const Number> operands) = 0;
  virtual Order compare(const Step& step, Number a, Number b) = 0;
  /// In two's complement.
  virtual Bits to_integer(const Step& step, Number operand) = 0;

  /// The value, or its leading bits.
  virtual Real value_of(Number number) const = 0;
  /// The same, where the run will depend on its class or its exponent.
  virtual Real value_to_classify(Number number) const { return value_of(number); }
  /// Is told when a number is assigned to a variable of that format.
  virtual void assign(Number /*number*/, const Format& /*format*/) {}
};

/// `whole` as the integer that the instruction makes, or empty if that type cannot hold it.
std::optional<Bits> as_integer(const Instruction& instruction, const Real& whole);

/// For a conversion where `as_integer` is empty.
Remark undefined_conversion(const Step& step, const Real& operand);

}  // namespace ulpscope::ir
