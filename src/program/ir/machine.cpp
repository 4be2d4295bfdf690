#include "src/program/ir/machine.h"

#include <algorithm>

#include "src/program/ir/integers.h"
#include "src/program/ir/memory.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope::ir {
namespace {

using enum Opcode;
using Why = Remark::Kind;

constexpr std::size_t word = sizeof(std::uint64_t);
constexpr int deepest_call = 2000;

/// The bit of llvm.is.fpclass's mask that stands for the value's class.
int class_bit(const Format& format, const Real& value) {
  if (value.is_nan()) {
    return value.is_signalling() ? 0 : 1;
  }
  int size = 3;
  if (value.is_zero()) {
    size = 0;
  } else if (value.is_below_normal(format)) {
    size = 1;
  } else if (value.is_finite()) {
    size = 2;
  }
  return value.negative ? 5 - size : 6 + size;
}

class Machine {
 public:
  Machine(const Program& program, Numbers& numbers, std::uint64_t limit)
      : program_(program), numbers_(numbers), limit_(limit) {}

  Run run(const Signature& signature, std::span<const Bits> inputs) {
    try {
      start(signature, inputs);
    } catch (const Remark& remark) {
      run_.stop = {remark.kind, site_, remark.text};
    }
    return std::move(run_);
  }

 private:
  void start(const Signature& signature, std::span<const Bits> inputs) {
    for (const auto& global : program_.globals) {
      const auto size = global.bytes.size();
      memory_.write(locate(memory_.allocate(size, mark::constant), size), global.bytes);
    }
    const auto in = memory_.allocate(signature.input_words() * word, mark::computed);
    const auto out = memory_.allocate(signature.output_words() * word, mark::computed);
    std::size_t index = 0;
    auto next = in;
    for (const auto& parameter : signature.parameters) {
      for (std::size_t element = 0; parameter.is_input && element < parameter.elements; ++element) {
        const Format& format = *parameter.format;
        const auto size = parameter.words() * word;
        memory_.write(locate(next, size), size, inputs[index],
                      format.is_integer()
                          ? mark::computed
                          : numbers_.leaf(format, decode(format, inputs[index]), false));
        ++index;
        next += size;
      }
    }
    const auto arguments = memory_.reserve(3 * word, mark::computed);
    memory_.write(arguments, 2 * word, Bits{in} << 64 | 1, mark::computed);
    memory_.write(arguments + 2 * word, word, out, mark::computed);
    for (const std::size_t constructor : program_.constructors) {
      enter(program_.functions[constructor], arguments, {}, {});
    }
    for (const auto& function : program_.functions) {
      if (function.name.starts_with("ulpscope_user_case")) {
        enter(function, arguments, std::array<Slot, 3>{{{0, word}, {word, word}, {2 * word, word}}},
              {});
      }
    }
    collect(signature, locate(out, 0));
  }

  void collect(const Signature& signature, std::size_t place) {
    for (const auto& parameter : signature.parameters) {
      for (std::size_t element = 0; parameter.is_output && element < parameter.elements;
           ++element) {
        run_.outputs.push_back(memory_.read(place, parameter.words() * word));
        run_.numbers.push_back(parameter.format->is_integer()
                                   ? std::nullopt
                                   : std::optional(number_at(place, *parameter.format)));
        place += parameter.words() * word;
      }
    }
  }

  std::size_t locate(std::uint64_t pointer, std::uint64_t size) const {
    if (const auto place = memory_.locate(pointer, size)) {
      return *place;
    }
    const auto global = (pointer >> allocation_shift) - 1;
    if (global < program_.globals.size() && program_.globals[global].bytes.empty()) {
      throw Remark{Why::unsupported, {}, "the variable " + program_.globals[global].name};
    }
    throw Remark{Why::undefined, {}, "memory outside an array is accessed (C17 6.5.6)"};
  }

  Number mark_of(std::size_t place) const {
    const Number marked = memory_.mark_at(place);
    if (marked == mark::uninitialised) {
      throw Remark{Why::undefined, {}, "a variable is used before it is set (C17 6.3.2.1)"};
    }
    return marked;
  }

  /// A mark counts only while the bytes are still those of its number.
  Number number_at(std::size_t place, const Format& format) {
    const Number marked = mark_of(place);
    const Bits bits = memory_.read(place, format.storage_bytes()) & low_bits(format.width);
    if (mark::is_number(marked) && encode(format, numbers_.value_of(marked)) == bits) {
      return marked;
    }
    if (marked != mark::constant && marked != mark::computed && !run_.from_bits) {
      run_.from_bits = site_;
    }
    return numbers_.leaf(format, decode(format, bits), marked == mark::constant);
  }

  /// Runs a function whose arguments, and the place for whose result, are in the frame at `caller`.
  void enter(const Function& function, std::size_t caller, std::span<const Slot> arguments,
             Slot result) {
    if (!function.is_defined || ++depth_ > deepest_call) {
      throw Remark{Why::unsupported,
                   {},
                   function.is_defined ? "recursion this deep" : "a call of " + function.name};
    }
    const auto level = memory_.level();
    const auto frame = memory_.reserve(function.frame.size(), mark::constant);
    memory_.write(frame, function.frame);
    for (std::size_t index = 0; index < std::min(arguments.size(), function.parameters.size());
         ++index) {
      move(frame, function.parameters[index], caller, arguments[index]);
    }
    move(caller, result, frame, execute(function, frame));
    memory_.release_to(level);
    --depth_;
  }

  void move(std::size_t to_frame, Slot to, std::size_t from_frame, Slot from) {
    memory_.copy(to_frame + to.offset, from_frame + from.offset, std::min(to.bytes, from.bytes));
  }

  /// Returns where the result is.
  Slot execute(const Function& function, std::size_t frame) {
    std::uint64_t previous_block = 0;
    for (std::size_t next = 0; next < function.instructions.size();) {
      const Instruction& instruction = function.instructions[next++];
      const auto& [opcode, result, operands] =
          std::tie(instruction.opcode, instruction.result, instruction.operands);
      site_ = instruction.site.line != 0 ? instruction.site : site_;
      count_instruction();
      if (opcode == leave) {
        return operands[0];
      }
      if (opcode != branch && opcode != phi) {
        perform(instruction, frame);
        continue;
      }
      Bits key = 0;
      if (opcode == phi) {
        key = previous_block;
      } else if (!operands.empty()) {
        key = integer_at(frame, operands[0]);
      }
      const auto match =
          std::ranges::find(instruction.cases, key, [](const auto& one) { return one[0]; });
      const auto chosen = match == instruction.cases.end() ? instruction.variant : (*match)[1];
      if (opcode == phi) {
        move(frame, result, frame, operands.at(chosen));
      } else {
        previous_block = instruction.block;
        next = function.block_starts[chosen];
      }
    }
    return {};
  }

  void count_instruction() {
    if (++run_.instructions % 65536 == 0) {
      throw_if_interrupted();
    }
    if (run_.instructions > limit_) {
      throw Remark{Why::too_long, {}, "more than " + with_commas(limit_) + " instructions"};
    }
  }

  Bits integer_at(std::size_t frame, Slot slot) const {
    if (slot.bytes != 0) {
      mark_of(frame + slot.offset);
    }
    return memory_.read(frame + slot.offset, slot.bytes);
  }

  void perform(const Instruction& instruction, std::size_t frame) {
    const auto& operands = instruction.operands;
    const Slot result = instruction.result;
    const auto whole = [&](std::size_t index) {
      return static_cast<std::uint64_t>(integer_at(frame, operands[index]));
    };
    switch (instruction.opcode) {
      case copy:
        return move(frame, result, frame, operands[0]);
      case select:
        return move(frame, result, frame, operands[whole(0) != 0 ? 1 : 2]);
      case load:
        return memory_.copy(frame + result.offset, locate(whole(0), result.bytes), result.bytes);
      case store:
        if (const auto marked = instruction.format == nullptr
                                    ? mark::computed
                                    : memory_.mark_at(frame + operands[1].offset);
            mark::is_number(marked)) {
          numbers_.assign(marked, *instruction.format);
        }
        return memory_.copy(locate(whole(0), operands[1].bytes), frame + operands[1].offset,
                            operands[1].bytes);
      case allocate:
        memory_.write(frame + result.offset, result.bytes,
                      memory_.allocate(whole(0), mark::uninitialised), mark::computed);
        return instruction.variant != 0 ? memory_.pin() : void();
      case copy_memory:
        return memory_.copy(locate(whole(0), whole(2)), locate(whole(1), whole(2)), whole(2));
      case fill_memory:
        return memory_.fill(locate(whole(0), whole(2)), whole(2),
                            static_cast<std::uint8_t>(whole(1)));
      case call:
        return call_through(whole(0), instruction, frame);
      case integer:
      case compare_integers:
      case resize_integer:
        return compute_integer(instruction, frame);
      case undefined:
        throw Remark{Why::undefined, {}, instruction.text};
      case unsupported:
        if (!operands.empty() && whole(0) == 0) {
          return;
        }
        throw Remark{Why::unsupported, {}, instruction.text};
      default:
        return compute_float(instruction, frame);
    }
  }

  void call_through(std::uint64_t pointer, const Instruction& instruction, std::size_t frame) {
    const auto index = (pointer >> allocation_shift) - first_function;
    if (index >= program_.functions.size()) {
      throw Remark{Why::undefined, {}, "a pointer that is no function's is called (C17 6.5.2.2)"};
    }
    enter(program_.functions[index], frame, std::span(instruction.operands).subspan(1),
          instruction.result);
  }

  void compute_integer(const Instruction& instruction, std::size_t frame) {
    const auto& [offset, bytes] = instruction.result;
    const Slot first = instruction.operands.front();
    if (instruction.opcode == resize_integer) {
      // The mark stays, because this is how a float enters and leaves a wider word.
      const Bits value = memory_.read(frame + first.offset, first.bytes);
      const Bits wide = instruction.is_signed ? sign_extended(value, instruction.width) : value;
      memory_.write(frame + offset, bytes, wide & low_bits(static_cast<int>(instruction.variant)),
                    memory_.mark_at(frame + first.offset));
      return;
    }
    const Slot second = instruction.operands.back();
    const Bits a = integer_at(frame, first);
    const Bits b = integer_at(frame, second);
    const Bits value = instruction.opcode == integer
                           ? integer_result(instruction, a, b) & low_bits(instruction.width)
                           : Bits{(integer_order(instruction, a, b) & instruction.variant) != 0};
    const bool reads_bits =
        std::min(mark_of(frame + first.offset), mark_of(frame + second.offset)) <= mark::from_bits;
    memory_.write(frame + offset, bytes, value, reads_bits ? mark::from_bits : mark::computed);
  }

  void compute_float(const Instruction& instruction, std::size_t frame) {
    const Step step{&instruction, site_};
    const Format& format = *instruction.format;
    const auto& operands = instruction.operands;
    const auto operand = [&](std::size_t index) {
      return number_at(frame + operands[index].offset, instruction.operand_format != nullptr
                                                           ? *instruction.operand_format
                                                           : format);
    };
    const auto give = [&](Bits value, Number marked = mark::computed) {
      memory_.write(frame + instruction.result.offset, instruction.result.bytes, value, marked);
    };
    std::array<Number, 4> numbers{};
    if (instruction.opcode == from_integer) {
      const Bits value = integer_at(frame, operands[0]);
      const auto with_sign = sign_extended(value, instruction.width);
      const bool negative = instruction.is_signed && with_sign < 0;
      numbers[0] = numbers_.leaf(
          i64, Real::scaled(negative, negative ? -static_cast<Bits>(with_sign) : value),
          mark_of(frame + operands[0].offset) == mark::constant);
    } else {
      for (std::size_t index = 0; index < (instruction.opcode == classify ? 1 : operands.size());
           ++index) {
        numbers.at(index) = operand(index);
      }
    }
    switch (instruction.opcode) {
      case compare:
        return give((numbers_.compare(step, numbers[0], numbers[1]) & instruction.variant) != 0);
      case classify:
        return give(integer_at(frame, operands[1]) >>
                        class_bit(format, numbers_.value_to_classify(numbers[0])) &
                    1);
      case binary_exponent: {
        const Real value = numbers_.value_to_classify(numbers[0]);
        return give(value.is_finite_nonzero() ? value.exponent + 1 : 0);
      }
      case to_integer:
        return give(numbers_.to_integer(step, numbers[0]) & low_bits(instruction.width));
      default:
        const Number made = numbers_.apply(step, std::span(numbers).first(operands.size()));
        return give(encode(format, numbers_.value_of(made)), made);
    }
  }

  const Program& program_;
  Numbers& numbers_;
  std::uint64_t limit_;
  Memory memory_;
  Run run_;
  Site site_;
  int depth_ = 0;
};

}  // namespace

Run run_case(const Program& program, const Signature& signature, std::span<const Bits> inputs,
             Numbers& numbers, std::uint64_t limit) {
  return program.run_otherwise ? program.run_otherwise(program, signature, inputs, numbers, limit)
                               : Machine(program, numbers, limit).run(signature, inputs);
}

}  // namespace ulpscope::ir
