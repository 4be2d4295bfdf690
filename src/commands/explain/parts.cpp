#include "src/commands/explain/parts.h"

#include <algorithm>

#include "reference/decimal.h"
#include "src/commands/common/replay.h"

namespace ulpscope::explain {
namespace {

/// What C writes after a literal of a format, and after the name of a function that takes it.
struct Suffixes {
  const char* literal;
  const char* function;
};

Suffixes suffixes_of(const Format& format) {
  for (const auto& [own, suffixes] : {std::pair{&f32, Suffixes{"F", "f"}},
                                      {&f64, {"", ""}},
                                      {&f80, {"L", "l"}},
                                      {&f128, {"Q", ""}}}) {
    if (format == *own) {
      return suffixes;
    }
  }
  return {"F", ""};
}

/// The nodes of a subexpression, each once, from left to right.
void gather(const Calculation& calculation, std::size_t index, std::vector<std::size_t>& nodes) {
  if (std::ranges::count(nodes, index) == 0) {
    for (const auto operand : calculation.node(index).operands) {
      gather(calculation, operand, nodes);
    }
    nodes.push_back(index);
  }
}

/// The operation of the catalogue whose source is this subexpression, but for the names.
const Operation* built_in(const Calculation& calculation, std::size_t index,
                          const std::vector<std::size_t>& variables) {
  const Node& node = calculation.node(index);
  if (node.operands == variables) {
    return node.operation;
  }
  auto renamed = calculation.expression();
  for (std::size_t position = 0; position < variables.size(); ++position) {
    renamed.nodes[variables[position]].text = std::string(1, static_cast<char>('a' + position));
  }
  const auto text = spell(renamed)[index];
  const auto all = all_operations();
  const auto found = std::ranges::find_if(
      all, [&](const Operation& one) { return source_text(one.name, one.arity) == text; });
  return found == all.end() ? nullptr : &*found;
}

/// In the terms of device/kernels/operations.h, with casts that OpenCL C has too.
std::string statement_for(const Calculation& calculation, std::size_t index,
                          const std::vector<std::size_t>& variables) {
  const auto values = calculation.evaluate();
  const auto index_of = [&](const Node& node) {
    return static_cast<std::size_t>(&node - calculation.expression().nodes.data());
  };
  const auto leaf = [&](const Node& node) {
    if (node.kind == Node::Kind::variable) {
      return fmt::format("Operand(in[{} * stride + i])",
                         std::ranges::find(variables, index_of(node)) - variables.begin());
    }
    const Format& format = calculation.format_of(index_of(node));
    const char* suffix = suffixes_of(format).literal;
    return fmt::format("({})({}{})", format.name, hex_float(values[index_of(node)].exact), suffix);
  };
  const auto call = [&](const Node& node, const std::string& arguments) {
    const auto [operation, format, rounding] = calculation.subject_of(index_of(node));
    const auto& name = operation->name;
    if (name.starts_with("to_")) {
      return fmt::format("convert(As<{}>(), {})", operation->result->name, arguments);
    }
    if (name == "rcp") {
      return fmt::format("(({})1.0F/({}))", format->name, arguments);
    }
    const bool is_overloaded = operation->provider == Provider::operators || name.starts_with("__");
    return fmt::format("{}{}({})", name == "abs" ? "fabs" : name,
                       is_overloaded ? "" : suffixes_of(*format).function, arguments);
  };
  return "result = " + spell(calculation.expression(), {leaf, call})[index];
}

/// False where the kernels have no plain call or literal for the node.
bool can_be_written(const Calculation& calculation, std::size_t index) {
  const Node& node = calculation.node(index);
  if (node.kind == Node::Kind::number) {
    const Format& format = calculation.format_of(index);
    return format.width >= 16 && !format.is_integer() &&
           decode(format, encode(format, node.value)).is_finite() &&
           !(node.is_single && node.value.exponent > f32.max_exponent - 1);
  }
  const std::string name = node.operation != nullptr ? node.operation->name : "";
  return name != "ldexp" && name != "frexp" && name != "modf" && !name.starts_with("rint_to_");
}

StepKernel checked(const Subject& subject, std::vector<std::size_t> operands,
                   const Target& target) {
  const auto kernel = kernel_for(subject);
  if (!target.supports(kernel)) {
    throw Error("it has no {} for {}{}", kernel.operation, subject.format->name,
                kernel.rounding == Rounding::nearest ? "" : " in that rounding mode");
  }
  return {kernel, std::move(operands), subject};
}

StepKernel part_for(const Calculation& calculation, std::size_t index, const Target& target) {
  auto last = checked(calculation.subject_of(index), calculation.node(index).operands, target);
  std::vector<std::size_t> nodes;
  gather(calculation, index, nodes);
  std::vector<std::size_t> variables;
  std::ranges::copy_if(nodes, std::back_inserter(variables), [&](std::size_t one) {
    return calculation.node(one).kind == Node::Kind::variable;
  });
  const Subject whole{built_in(calculation, index, variables), &calculation.format(),
                      calculation.rounding()};
  if (whole.operation != nullptr && target.supports(kernel_for(whole))) {
    return checked(whole, variables, target);
  }

  Kernel kernel{fmt::format("step{}", index), &calculation.format(), &calculation.format_of(index),
                std::max<std::size_t>(variables.size(), 1), calculation.rounding()};
  kernel.statement = statement_for(calculation, index, variables);
  const auto& description = target.description();
  // A GPU has directed rounding only as intrinsics, which are never fused or regrouped.
  const bool compiles = description.origin != Origin::exact &&
                        (kernel.rounding == Rounding::nearest || description.capability.empty());
  if (compiles && kernel.arity * kernel.operand->storage_bytes() <= max_case_bytes &&
      std::ranges::all_of(nodes, [&](auto one) { return can_be_written(calculation, one); }) &&
      target.supports(kernel)) {
    return {kernel, variables};
  }
  last.is_chained = nodes.size() > last.operands.size() + 1;
  return last;
}

/// Each partial sum is the target's own dot product, with zeros for the terms still to come.
std::vector<std::optional<StepKernel>> partial_sums(const Calculation& calculation,
                                                    const Operation& product,
                                                    const Target& target) {
  std::vector<std::optional<StepKernel>> parts(calculation.expression().nodes.size());
  std::vector<std::size_t> operands;
  std::size_t term = 0;
  for (const auto index : calculation.steps()) {
    const Node& node = calculation.node(index);
    if (node.operation->name == "add") {
      operands.resize(max_arity, node.operands[0]);  // The first sum starts from the zero.
      const auto& factors = calculation.node(node.operands[1]).operands;
      operands[term] = factors[0];
      operands[dot_length + term++] = factors[1];
      parts[index] = checked({&product, &f32, calculation.rounding()}, operands, target);
    }
  }
  return parts;
}

}  // namespace

std::vector<std::optional<StepKernel>> parts_for(const Calculation& calculation,
                                                 const StandIn& stand_in, const Target& target) {
  if (stand_in.product != nullptr) {
    return partial_sums(calculation, *stand_in.product, target);
  }
  std::vector<std::optional<StepKernel>> parts(calculation.expression().nodes.size());
  if (stand_in.user) {
    const auto subject = calculation.subject_of(parts.size() - 1);
    parts.back() = {kernel_for(subject), calculation.expression().nodes.back().operands, subject};
    parts.back()->kernel.user = stand_in.user;
    parts.back()->kernel.needs = Kernel::Needs::operators;
    return parts;
  }
  for (const auto index : calculation.steps()) {
    parts[index] = part_for(calculation, index, target);
  }
  return parts;
}

}  // namespace ulpscope::explain
