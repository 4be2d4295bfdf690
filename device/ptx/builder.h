#pragma once

#include "device/ptx/program.h"

namespace ulpscope::ptx {

/// The most steps of one kernel, with its calls inlined.
inline constexpr std::size_t max_steps = 200000;

/// Appends steps to a program, and splits those that are not yet one machine operation.
class Builder {
 public:
  explicit Builder(Program& program) : program_(&program) {}

  Register temporary(const Type& type) { return program_->add_register(type.is_wide()); }
  Register constant(const Type& type, std::uint64_t bits);

  /// What the steps from here on get.
  SourceLine line{};
  bool is_users = false;
  Atomicity atomicity = Atomicity::none;
  bool is_of_matrix_product = false;

  Register input(LaunchInput wanted);

  /// Appends the step as it is.
  void append(Step step);

  /// Appends arithmetic, and returns its result: `step.out`, or a new register if there is none.
  /// Throws `Error` if it is not modelled.
  Register compute(Step step);
  Register compute(const std::string& op, const Type& type, std::vector<Register> in,
                   Register out = no_register);

  /// Appends a step that is no arithmetic, and returns a new register with its result.
  Register result_of(Step step);

  /// `value` in a register of that width. PTX lets a register be wider than its instruction's type.
  Register resized(Register value, bool is_wide, bool is_signed = false);
  void assign(Register out, Register value, bool is_signed = false);

  /// Part `index`, from the low end, of `whole` cut into parts of `width` bits.
  Register part_of(Register whole, int index, int width);
  Register joined(const std::vector<Register>& parts, int width);

  std::uint64_t new_label() { return labels_++; }
  void place(std::uint64_t label) { append({.op = "label", .number = label}); }
  void branch(std::uint64_t label, Register condition) {
    append({.op = "branch", .in = {condition}, .number = label});
  }

 private:
  Register convert(const Type& to, const Type& from, Register value);
  Register compute_pairs(Step step);
  Register compute_one(Step step);

  Program* program_;
  std::uint64_t labels_ = 0;
};

}  // namespace ulpscope::ptx
