#pragma once

#include <map>

#include "src/program/ir/numbers.h"

namespace ulpscope::routine {

/// Only records each operation, and has another arithmetic work out those that a decision or a
/// wanted result depends on. It keeps the first operations and the latest, and throws `ir::Remark`
/// if one between is needed. A number that is assigned is worked out at once, and never forgotten.
class LazyNumbers : public ir::Numbers {
 public:
  using Number = ir::Number;

  /// Every step's instruction is among `instructions`.
  LazyNumbers(std::span<const ir::Instruction> instructions, ir::Numbers& inner)
      : instructions_(instructions), inner_(inner) {}

  Number leaf(const Format& format, const Real& value, bool is_constant) override;
  Number apply(const ir::Step& step, std::span<const Number> operands) override;
  ir::Order compare(const ir::Step& step, Number a, Number b) override;
  Bits to_integer(const ir::Step& step, Number operand) override {
    return inner_.to_integer(step, worked_out(operand));
  }
  Real value_of(Number number) const override { return inner_.value_of(worked_out(number)); }
  Real value_to_classify(Number number) const override {
    return inner_.value_to_classify(worked_out(number));
  }
  void assign(Number number, const Format& format) override;

  /// The other arithmetic's number for it.
  Number worked_out(Number number) const;

 private:
  static constexpr Number pending = ~Number{0};
  static constexpr std::uint32_t first_leaf = 1U << 31;

  /// A leaf has its value in the first two operands, and in the third whether it is constant.
  struct Node {
    std::uint32_t instruction;  // Or `first_leaf` plus the place of its format.
    std::array<Number, 3> operands;
    Number inner = pending;

    double value() const;
  };

  Number add(const Node& node);
  bool is_forgotten(Number number) const;
  Node& at(Number number) const;

  std::span<const ir::Instruction> instructions_;
  ir::Numbers& inner_;
  mutable std::vector<Node> nodes_;
  Number count_ = 0;
  std::vector<const Format*> formats_;
  std::array<Number, 1024> recent_leaves_{};  // By a hash of the value.
  std::map<Number, Number> assigned_;
};

}  // namespace ulpscope::routine
