#include "src/program/routine/run/instructions.h"

#include "device/cuda_only.h"

namespace ulpscope::routine {
namespace {

using enum ir::Opcode;

const Operation* operation_named(const std::string& name) {
  static const std::map<std::string, std::string> others{{"min", "fmin"}, {"max", "fmax"}};
  const Operation* found = find_operation(others.contains(name) ? others.at(name) : name);
  if (found == nullptr) {
    throw Unfaithful("ulpscope has no exact value for PTX's {}", name);
  }
  return found;
}

const Operation* rounding_to_whole(Rounding rounding) {
  constexpr std::array names{"rint", "trunc", "ceil", "floor", "round"};
  return operation_named(names.at(static_cast<std::size_t>(rounding)));
}

/// Such as "ltu", which also holds if either is a NaN.
std::uint32_t orders_for(const std::string& relation) {
  using namespace ir;
  static const std::map<std::string, std::uint32_t> relations{{"eq", equal},
                                                              {"ne", less | greater},
                                                              {"lt", less},
                                                              {"le", less | equal},
                                                              {"gt", greater},
                                                              {"ge", greater | equal},
                                                              {"nu", less | equal | greater},
                                                              {"na", unordered}};
  return relations.at(relation.substr(0, 2)) | (relation.ends_with('u') ? unordered : 0);
}

/// A bit each for zero, normal, infinite, NaN and subnormal.
std::uint32_t classes_for(const std::string& property) {
  static const std::map<std::string, std::uint32_t> properties{
      {"finite", 0b10011},     {"infinite", 0b00100}, {"number", 0b10111},
      {"notanumber", 0b01000}, {"normal", 0b00011},   {"subnormal", 0b10000}};
  return properties.at(property);
}

ir::Instruction conversion_for(const ptx::Step& step) {
  const ptx::Type& to = step.type;
  const ptx::Type& from = step.from;
  if (to.format == nullptr) {
    return {.opcode = to_integer,
            .operation = rounding_to_whole(step.rounding),
            .format = from.format,
            .operand_format = from.format,
            .width = to.width,
            .is_signed = to.is_signed};
  }
  return {.opcode = from.format == nullptr ? from_integer : arithmetic,
          .operation = step.to_integral ? rounding_to_whole(step.rounding)
                                        : operation_named("to_" + to.name()),
          .format = to.format,
          .operand_format = from.format != nullptr ? from.format : to.format,
          .width = from.width,
          .is_signed = from.is_signed};
}

ir::Instruction instruction_for(const ptx::Step& step) {
  if (step.out == ptx::no_register || step.op == "canonical" ||
      (step.type.format == nullptr && step.from.format == nullptr)) {
    return {copy};
  }
  if (step.op.starts_with("cvt")) {
    return conversion_for(step);
  }
  ir::Instruction made{
      .opcode = arithmetic, .format = step.type.format, .operand_format = step.type.format};
  const auto ending = step.op.substr(step.op.find('.') + 1);
  if (step.op.starts_with("setp.") || step.op.starts_with("testp.")) {
    made.opcode = step.in.size() == 2 ? ir::Opcode::compare : classify;
    made.variant = step.in.size() == 2 ? orders_for(ending) : classes_for(ending);
    made.operation = operation_named("less");
  } else {
    made.variant = step.is_of_matrix_product ? in_matrix_product : 0;
    made.is_same_math = step.is_same_math;
    made.operation = step.op == "integral"
                         ? rounding_to_whole(step.rounding)
                         : operation_named(step.op == "saturate" ? "max" : ending);
  }
  return made;
}

}  // namespace

ir::Program instructions_of(const ptx::Program& program,
                            const std::map<std::uint32_t, std::string>& files) {
  ir::Program made;
  constexpr std::uint32_t most_files = 1 << 16;
  for (const auto& [number, path] : files) {
    made.files.resize(std::min(number, most_files) + 1);
    made.files.back() = path;
  }
  auto& all = made.functions.emplace_back(ir::Function{"", true}).instructions;
  for (const ptx::Step& step : program.steps) {
    all.push_back(instruction_for(step));
    all.back().site = {step.line.file, step.line.line};
  }
  for (std::size_t place = 0; place < program.steps.size(); ++place) {
    if (program.steps[place].op == "saturate") {
      all[place].block = static_cast<std::uint32_t>(all.size());
      all.push_back(ir::Instruction(all[place]));
      all.back().operation = operation_named("min");
    }
  }
  return made;
}

}  // namespace ulpscope::routine
