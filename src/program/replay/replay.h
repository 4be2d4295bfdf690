#pragma once

#include <functional>
#include <map>

#include "src/judge/causes.h"
#include "src/program/ir/machine.h"

// Runs a user's function in the reference's arithmetic: as written, or with departures from IEEE
// 754 that might account for a target's bits.
namespace ulpscope {

/// What a compiler may have made of one instruction.
enum class StepRewrite : std::uint8_t {
  none,
  fuse_first,     // With the product that is its first operand, or else with the second.
  fuse_second,    // The other way about.
  cancel,         // (a + b) - a is b.
  regroup,        // (a + b) + c is a + (b + c), and likewise for products.
  regroup_other,  // (a + b) + c is b + (a + c).
  reciprocal,     // a / b is a * (1 / b).
  inverse_root,   // a / sqrt(b) is a times the target's rsqrt(b).
};

/// What a target itself gives for one operation; empty if it cannot say.
using OwnResult = std::function<std::optional<Real>(const Operation&, const Format&,
                                                    std::span<const Real> operands)>;

struct ReplayRules {
  ResultFlush flush = ResultFlush::none;  // Of operands too.
  bool flushes_only_binary32 = false;
  const Format* registers = nullptr;  // Basic operations round to this wider format.
  bool assignments_round = false;
  const Format* long_double = nullptr;
  bool single_literals = false;
  bool float_overloads = false;  // As in C++, where sqrt of a float is a float.
  const Format* narrowed_factors = nullptr;
  const Format* narrowed_sums = nullptr;
  OwnResult own{};             // Answers the library calls.
  bool folds_calls = false;    // Except those with constant operands.
  bool fast_calls = false;     // The calls are known to be approximate by choice.
  bool own_division = false;   // It answers division and square root too.
  int invalid_conversion = 0;  // Which of four ways, as two bits.
  int tied_zero = 0;           // fmin and fmax of both zeros: ordered, the first, the second.
  std::map<const ir::Instruction*, StepRewrite> rewrites{};
  const ir::Instruction* exempt = nullptr;  // This one is done as IEEE 754 says.
};

struct TracedValue {
  ir::Step step{};  // A leaf has no instruction.
  Real value;       // Of a comparison, its `ir::Order`.
  std::array<ir::Number, 4> operands{};
  std::uint8_t arity = 0;
  std::optional<Cause> departure{};  // What made this step give another value than IEEE 754's.
  const Format* format = nullptr;    // In which an arithmetic step was done.
  bool is_folded = false;  // A call that has the compiler's value, where the library's is another.
  bool is_constant = false;
  bool is_rounded = false;  // It or a value before it.

  bool is(std::string_view operation) const {
    return step.instruction != nullptr && step.instruction->opcode == ir::Opcode::arithmetic &&
           step.instruction->operation->name == operation;
  }
  /// Comparisons and conversions to integers act through the control flow, and have no users.
  bool is_decision() const {
    return step.instruction != nullptr && (step.instruction->opcode == ir::Opcode::compare ||
                                           step.instruction->opcode == ir::Opcode::to_integer);
  }
  bool is_sum() const { return is("add") || is("sub"); }
  std::span<const ir::Number> inputs() const { return std::span(operands).first(arity); }
};

struct ReplayTrace {
  ir::Run run;
  std::vector<TracedValue> values;  // Indexed by `ir::Number`.
  std::vector<ir::Remark> remarks;  // The first of each kind that did not stop the run.
};

/// Equal in value and sign, or both NaN.
bool is_same(const Real& a, const Real& b);

/// Arithmetic by those rules, which adds each value to `trace`. Both must outlive it.
std::unique_ptr<ir::Numbers> replaying_numbers(const ReplayRules& rules, ReplayTrace& trace);

ReplayTrace replay_case(const ir::Program& program, const Signature& signature,
                        std::span<const Bits> inputs, const ReplayRules& rules,
                        std::uint64_t limit);

}  // namespace ulpscope
