#include "src/program/routine/run/lazy_numbers.h"

#include <algorithm>
#include <bit>

#include "support/add_once.h"

namespace ulpscope::routine {
namespace {

constexpr ir::Number first_kept = 1 << 20;
constexpr ir::Number latest_kept = 1 << 23;

}  // namespace

double LazyNumbers::Node::value() const {
  return std::bit_cast<double>(std::uint64_t{operands[1]} << 32 | operands[0]);
}

bool LazyNumbers::is_forgotten(Number number) const {
  return number >= first_kept && count_ - number > latest_kept;
}

LazyNumbers::Node& LazyNumbers::at(Number number) const {
  if (is_forgotten(number)) {
    throw ir::Remark{ir::Remark::Kind::too_long, {}, "more than 2^23 operations for one result"};
  }
  return nodes_[number < first_kept ? number : first_kept + (number - first_kept) % latest_kept];
}

ir::Number LazyNumbers::add(const Node& node) {
  if (nodes_.size() < first_kept + latest_kept) {
    nodes_.emplace_back();
  }
  const Number number = count_++;
  at(number) = node;
  return number;
}

ir::Number LazyNumbers::leaf(const Format& format, const Real& value, bool is_constant) {
  if (value.sticky || (value.is_finite_nonzero() && (value.significand & low_bits(75)) != 0)) {
    return add({0, {}, inner_.leaf(format, value, is_constant)});
  }
  add_once(formats_, &format);
  const auto bits = std::bit_cast<std::uint64_t>(to_double(value));
  const Node node{
      static_cast<std::uint32_t>(first_leaf +
                                 (std::ranges::find(formats_, &format) - formats_.begin())),
      {static_cast<Number>(bits), static_cast<Number>(bits >> 32), is_constant ? 1U : 0U}};
  Number& recent = recent_leaves_[bits * 0x9e3779b97f4a7c15 >> 54];
  const bool is_fresh = recent < count_ && (recent < first_kept || count_ - recent < first_kept);
  if (!is_fresh || at(recent).instruction != node.instruction ||
      at(recent).operands != node.operands) {
    recent = add(node);
  }
  return recent;
}

ir::Number LazyNumbers::apply(const ir::Step& step, std::span<const Number> operands) {
  Node node{static_cast<std::uint32_t>(step.instruction - instructions_.data()),
            {pending, pending, pending}};
  if (operands.size() <= node.operands.size()) {
    std::ranges::copy(operands, node.operands.begin());
    return add(node);
  }
  std::vector<Number> given;
  std::ranges::transform(operands, std::back_inserter(given),
                         [&](Number one) { return worked_out(one); });
  node.inner = inner_.apply(step, given);
  return add(node);
}

ir::Order LazyNumbers::compare(const ir::Step& step, Number a, Number b) {
  const Node& first = at(a);
  const Node& second = at(b);
  if (first.instruction < first_leaf || second.instruction < first_leaf) {
    const Number left = worked_out(a);
    return inner_.compare(step, left, worked_out(b));
  }
  const std::partial_ordering order = first.value() <=> second.value();
  if (std::is_lt(order) || std::is_gt(order)) {
    return std::is_lt(order) ? ir::less : ir::greater;
  }
  return std::is_eq(order) ? ir::equal : ir::unordered;
}

void LazyNumbers::assign(Number number, const Format& /*format*/) {
  assigned_.emplace(number, worked_out(number));
}

ir::Number LazyNumbers::worked_out(Number number) const {
  if (is_forgotten(number) && assigned_.contains(number)) {
    return assigned_.at(number);
  }
  if (at(number).inner != pending) {
    return at(number).inner;
  }
  for (std::vector stack{number}; !stack.empty();) {
    Node& node = at(stack.back());
    if (node.inner == pending && node.instruction >= first_leaf) {
      node.inner = inner_.leaf(*formats_[node.instruction - first_leaf], from_double(node.value()),
                               node.operands[2] != 0);
    }
    if (node.inner != pending) {
      stack.pop_back();
      continue;
    }
    std::array<Number, 3> given{};
    std::size_t count = 0;
    const std::size_t depth = stack.size();
    for (; count < given.size() && node.operands[count] != pending; ++count) {
      given[count] = at(node.operands[count]).inner;
      if (given[count] == pending) {
        stack.push_back(node.operands[count]);
      }
    }
    if (stack.size() == depth) {
      const ir::Instruction& instruction = instructions_[node.instruction];
      node.inner = inner_.apply({&instruction, instruction.site}, std::span(given).first(count));
    }
  }
  return at(number).inner;
}

}  // namespace ulpscope::routine
