#include "device/ptx/builder.h"

#include <utility>

#include "device/ptx/instructions.h"
#include "support/error.h"

namespace ulpscope::ptx {
namespace {

constexpr Type binary32{32, false, &f32};

bool ends_in_logic(const std::string& op) {
  return op.ends_with(".and") || op.ends_with(".or") || op.ends_with(".xor");
}

}  // namespace

Register Builder::constant(const Type& type, std::uint64_t bits) {
  return program_->add_register(type.is_wide(), type.is_wide() ? bits : bits & 0xffffffff);
}

void Builder::append(Step step) {
  if (program_->steps.size() >= max_steps) {
    throw Error("more than {} instructions", max_steps);
  }
  if (step.out != no_register &&
      (program_->registers[step.out].is_input || program_->registers[step.out].constant)) {
    throw Error("a result that goes to no register");
  }
  step.line = line;
  step.is_users = is_users;
  step.atomicity = atomicity;
  step.is_of_matrix_product = is_of_matrix_product;
  program_->steps.push_back(std::move(step));
}

Register Builder::input(LaunchInput wanted) {
  for (const LaunchInput& known : program_->inputs) {
    if (known.kind == wanted.kind && known.index == wanted.index && known.offset == wanted.offset &&
        known.type == wanted.type) {
      return known.value;
    }
  }
  wanted.value = temporary(wanted.type);
  program_->registers[wanted.value].is_input = true;
  return program_->inputs.emplace_back(wanted).value;
}

Register Builder::result_of(Step step) {
  step.out = temporary(step.type);
  append(step);
  return step.out;
}

Register Builder::convert(const Type& to, const Type& from, Register value) {
  return compute({.op = "cvt", .type = to, .from = from, .in = {value}});
}

Register Builder::resized(Register value, bool is_wide, bool is_signed) {
  if (program_->registers[value].is_wide == is_wide) {
    return value;
  }
  return convert(is_wide ? word64 : word32, {is_wide ? 32 : 64, is_signed}, value);
}

void Builder::assign(Register out, Register value, bool is_signed) {
  const bool is_wide = program_->registers[out].is_wide;
  append({.op = "mov",
          .type = is_wide ? word64 : word32,
          .out = out,
          .in = {resized(value, is_wide, is_signed)}});
}

Register Builder::part_of(Register whole, int index, int width) {
  const Type type = program_->registers[whole].is_wide ? word64 : word32;
  const auto shifted =
      index == 0 ? whole : compute("shr", type, {whole, constant(word32, index * width)});
  return resized(shifted, false);
}

Register Builder::joined(const std::vector<Register>& parts, int width) {
  const Type type = std::ssize(parts) * width > 32 ? word64 : word32;
  Register whole = convert(type, {width}, parts.front());
  for (std::size_t index = 1; index < parts.size(); ++index) {
    const auto part = compute(
        "shl", type, {convert(type, {width}, parts[index]), constant(word32, index * width)});
    whole = compute("or", type, {whole, part});
  }
  return whole;
}

Register Builder::compute(const std::string& op, const Type& type, std::vector<Register> in,
                          Register out) {
  return compute({.op = op, .type = type, .out = out, .in = std::move(in)});
}

Register Builder::compute_pairs(Step step) {
  if (step.op.starts_with("set.") && step.type.format == nullptr) {
    step.type = {16, false, nullptr, true};  // Each half gets a mask.
  }
  const Step pair = step;
  const Type& source = pair.from.width != 0 ? pair.from : pair.type;
  if (!pair.type.is_pair || pair.op.starts_with("setp") ||
      (!source.is_pair && pair.in.size() != 2)) {
    throw Error("no such instruction");
  }
  step.type.is_pair = step.from.is_pair = false;
  step.out = no_register;
  std::vector<Register> halves;
  for (const int half : {0, 1}) {
    step.in.clear();
    for (std::size_t position = 0; source.is_pair && position < pair.in.size(); ++position) {
      step.in.push_back(part_of(pair.in[position], half, source.width));
    }
    // Of two single operands, the first is converted into the upper half.
    step.in = source.is_pair ? step.in : std::vector{pair.in[1 - half]};
    halves.push_back(compute(step));
  }
  return compute("mov", pair.type, {joined(halves, pair.type.width)}, pair.out);
}

Register Builder::compute(Step step) {
  if (step.op == "mov" || step.op == "selp") {
    step.type = step.type.is_wide() ? word64 : word32;
  }
  if (step.type.is_pair || step.from.is_pair) {
    return compute_pairs(step);
  }
  if (step.saturates && step.type.format != nullptr) {
    const auto out = std::exchange(step.out, no_register);
    step.saturates = false;
    return compute("saturate", step.type, {compute(step)}, out);
  }
  if (step.op.starts_with("setp.") && ends_in_logic(step.op) && step.in.size() == 3) {
    const Step whole = step;
    const auto dot = step.op.rfind('.');
    step.op.resize(dot);
    step.out = no_register;
    step.in.pop_back();
    return compute(whole.op.substr(dot + 1), predicate, {compute(step), whole.in.back()},
                   whole.out);
  }
  if (step.op.starts_with("set.")) {
    const auto holds = compute({.op = "setp" + step.op.substr(3),
                                .type = step.from,
                                .flushes = step.flushes,
                                .in = step.in});
    const Bits one =
        step.type.format != nullptr ? encode(*step.type.format, from_double(1)) : ~Bits{0};
    const auto truth = constant(step.type, static_cast<std::uint64_t>(one));
    return compute("selp", step.type, {truth, constant(step.type, 0), holds}, step.out);
  }
  if (step.op.starts_with("setp.") && step.type.format != nullptr && step.type.width == 16 &&
      !step.flushes) {
    for (auto& operand : step.in) {
      operand = convert(binary32, step.type, operand);
    }
    step.type = binary32;
  }
  if (step.op == "cvt" && step.type == step.from && step.type.format != nullptr &&
      step.type.width >= 32) {
    step.op = step.to_integral ? "integral" : "canonical";
    step.from = {};
  }
  if (step.op.starts_with("call.")) {
    const Register out = step.out;
    const Register result = result_of(step);
    return out == no_register ? result : compute("mov", step.type, {result}, out);
  }
  if (step.op == "mad" && step.states_rounding) {
    step.op = "fma";
  }
  return compute_one(step);
}

Register Builder::compute_one(Step step) {
  // Conversions from floating point clamp whether or not they say so.
  const bool is_clamped = step.op == "cvt" && step.from.format != nullptr;
  const Instruction* instruction = find_instruction(step);
  if (instruction == nullptr || instruction->takes_wide.size() != step.in.size() ||
      (step.saturates && !is_clamped)) {
    throw Error("no such instruction");
  }
  for (std::size_t position = 0; position < step.in.size(); ++position) {
    step.in[position] = resized(step.in[position], instruction->takes_wide[position]);
  }
  const Register out = step.out;
  if (out == no_register || program_->registers[out].is_wide != instruction->gives_wide) {
    step.out = program_->add_register(instruction->gives_wide);
  }
  append(step);
  if (out != no_register && out != step.out) {
    assign(out, step.out, step.type.is_signed);
  }
  return out == no_register ? step.out : out;
}

}  // namespace ulpscope::ptx
