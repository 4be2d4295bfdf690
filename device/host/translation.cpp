#include "device/host/translation.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "device/cuda_only.h"
#include "device/ptx/temporaries.h"
#include "device/same_math.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Formulas = std::map<std::string, const char*>;

// In these, {0} to {3} are the operands, which have the step's type T unless they are converted
// here, and {f} is the suffix of the C library's functions.
const Formulas& common_formulas() {
  static const Formulas all{{"setp.eq", "{0} == {1}"}, {"setp.lt", "{0} < {1}"},
                            {"setp.le", "{0} <= {1}"}, {"setp.gt", "{0} > {1}"},
                            {"setp.ge", "{0} >= {1}"}, {"cvt", "{0}"}};
  return all;
}

const Formulas& integer_formulas() {
  static const Formulas all{{"mov", "{0}"},
                            {"selp", "{c} ? {0} : {1}"},
                            {"add", "{a} + {b}"},
                            {"sub", "{a} - {b}"},
                            {"mul.lo", "{a} * {b}"},
                            {"mul.wide", "widened({0}) * {1}"},
                            {"mul.hi", "high_product({0}, {1})"},
                            {"div", "{1} == 0 ? -1 : widened({0}) / {1}"},
                            {"rem", "{1} == 0 ? -1 : widened({0}) % {1}"},
                            {"neg", "-{a}"},
                            {"abs", "{0} < 0 ? -{a} : {a}"},
                            {"min", "{0} < {1} ? {0} : {1}"},
                            {"max", "{0} > {1} ? {0} : {1}"},
                            {"and", "{0} & {1}"},
                            {"or", "{0} | {1}"},
                            {"xor", "{0} ^ {1}"},
                            {"not", "complement({0})"},
                            {"shl", "{b} < 8 * sizeof({0}) ? {a} << {b} : 0"},
                            {"shr", "shifted_right({0}, {b})"},
                            {"setp.ne", "{0} != {1}"},
                            {"setp.lo", "{0} < {1}"},
                            {"clz", "8 * sizeof({0}) - 1 - highest_bit({a})"},
                            {"popc", "__builtin_popcountll({a})"},
                            {"brev", "reversed({a})"},
                            {"bfind", "highest_bit({0})"},
                            {"bfe", "extracted({0}, {b}, {c})"},
                            {"bfi", "inserted({a}, {b}, {c}, {3})"},
                            {"prmt", "permuted({0}, {1}, {2})"},
                            {"lop3", "looked_up({0}, {1}, {2}, {3})"},
                            {"shf.l.wrap", "funnel_left({0}, {1}, {2} % 32)"},
                            {"shf.r.wrap", "funnel_right({0}, {1}, {2} % 32)"},
                            {"shf.l.clamp", "funnel_left({0}, {1}, {2} < 32 ? {2} : 32)"},
                            {"shf.r.clamp", "funnel_right({0}, {1}, {2} < 32 ? {2} : 32)"}};
  return all;
}

const Formulas& float_formulas() {
  static const Formulas all{{"add", "{0} + {1}"},
                            {"sub", "{0} - {1}"},
                            {"mul", "{0} * {1}"},
                            {"div", "{0} / {1}"},
                            {"fma", "fma{f}({0}, {1}, {2})"},
                            {"rcp", "1 / {0}"},
                            {"sqrt", "sqrt{f}({0})"},
                            {"rsqrt", "1 / sqrt{f}({0})"},
                            {"neg", "-{0}"},
                            {"abs", "fabs{f}({0})"},
                            {"min", "fmin{f}({0}, {1})"},
                            {"max", "fmax{f}({0}, {1})"},
                            {"copysign", "copysign{f}({1}, {0})"},
                            {"saturate", "{0} > 1 ? 1 : {0} > 0 ? {0} : 0"},
                            {"integral", "{0}"},
                            {"canonical", "{0}"},
                            {"ldexp", "ldexp{f}({0}, int({1}))"},
                            {"modf", "copysign{f}(isinf({0}) ? 0 : {0} - trunc{f}({0}), {0})"},
                            {"setp.ne", "{0} < {1} || {0} > {1}"},
                            {"setp.equ", "!({0} < {1} || {0} > {1})"},
                            {"setp.neu", "{0} != {1}"},
                            {"setp.ltu", "!({0} >= {1})"},
                            {"setp.leu", "!({0} > {1})"},
                            {"setp.gtu", "!({0} <= {1})"},
                            {"setp.geu", "!({0} < {1})"},
                            {"setp.num", "!isunordered({0}, {1})"},
                            {"setp.nan", "isunordered({0}, {1})"},
                            {"testp.finite", "isfinite({0})"},
                            {"testp.infinite", "isinf({0})"},
                            {"testp.number", "!isnan({0})"},
                            {"testp.notanumber", "isnan({0})"},
                            {"testp.normal", "isnormal({0}) || {0} == 0"},
                            {"testp.subnormal", "fpclassify({0}) == FP_SUBNORMAL"}};
  return all;
}

[[noreturn]] void refuse_on_cpu(std::string_view what) {
  throw Unfaithful("the code uses {}, which a CPU does not have", what);
}

std::string formula_of(const Routine& routine, const ptx::Step& step, bool is_floating,
                       bool has_same_math) {
  std::string op = step.op;
  if (op.starts_with("call.")) {
    op.erase(0, op.find('.') + 1);
    if (const auto called = routine.plain_functions.find(op);
        called != routine.plain_functions.end()) {
      op = called->second.name;
      const bool is_ours = has_same_math && same_math::covers(op);
      if (is_ours || !float_formulas().contains(op)) {
        if (!is_ours && !called->second.is_in_c_library) {
          refuse_on_cpu(op);
        }
        return op + (step.in.size() == 1 ? "{f}({0})" : "{f}({0}, {1})");
      }
    }
  }
  for (const Formulas* table :
       {&common_formulas(), is_floating ? &float_formulas() : &integer_formulas()}) {
    if (const auto found = table->find(op); found != table->end()) {
      return found->second;
    }
  }
  refuse_on_cpu("PTX's " + step.op);
}

std::string integer_type(const ptx::Type& type) {
  return type.width == 1 ? "bool" : fmt::format("{}int{}_t", type.is_signed ? "" : "u", type.width);
}

/// The class of host_threads.h for the type's format.
std::string format_class(const ptx::Type& type) {
  if (type.width < 16) {
    refuse_on_cpu(type.format->name);
  }
  return "Format_" + type.name();
}

class Translation {
 public:
  Translation(const Routine& routine, bool has_same_math)
      : routine_(routine),
        has_same_math_(has_same_math),
        program_(*routine.as_written),
        last_uses_(ptx::last_uses_of_temporaries(program_)) {}

  std::string text() {
    std::string body;
    for (const ptx::Step& step : program_.steps) {
      body += "  " + statement(step) + "\n";
    }
    std::string kept;
    std::string start;
    for (const ptx::Register value : named_) {
      (last_uses_[value] ? start : kept) += fmt::format("  {} r{} = 0;\n", word_type(value), value);
    }
    for (std::size_t index = 0; index < program_.inputs.size(); ++index) {
      const ptx::LaunchInput& input = program_.inputs[index];
      start += fmt::format("  const {} r{} = {};\n", word_type(input.value), input.value,
                           input_value(input, index));
    }
    for (int wait = 1; wait <= waits_; ++wait) {
      start += fmt::format("  if (thread.place == {0}) goto after{0};\n", wait);
    }
    // Where no thread waits, its registers need not outlast the call.
    return fmt::format(
        "#include \"host_threads.h\"\nnamespace ulpscope_threads {{\nstruct Registers {{\n{}}};\n"
        "static void run_thread(const Block& block, Thread& thread, Registers& kept) {{\n"
        "  {};\n{}{}  thread.state = Thread::ended;\n}}\n}}\n"
        "extern \"C\" void ulpscope_run(void* const*, const void* launch) {{\n"
        "  ulpscope_threads::run_grid(*static_cast<const HostLaunch*>(launch), "
        "ulpscope_threads::run_thread, {}, {});\n}}\n",
        kept, waits_ == 0 ? "Registers all" : "Registers& all = kept", start, body,
        program_.shared_objects.size(), program_.local_bytes);
  }

 private:
  const char* word_type(ptx::Register value) const {
    return program_.registers[value].is_wide ? "uint64_t" : "uint32_t";
  }

  static std::string input_value(const ptx::LaunchInput& input, std::size_t index) {
    switch (input.kind) {
      case ptx::LaunchInput::Kind::thread:
        return fmt::format("thread.index[{}]", input.index);
      case ptx::LaunchInput::Kind::block:
        return fmt::format("block.index[{}]", input.index);
      case ptx::LaunchInput::Kind::thread_rank:
        return "thread.rank";
      default:
        return fmt::format("block.inputs[{}]", index);
    }
  }

  std::string word(ptx::Register value) {
    const ptx::RegisterFacts& facts = program_.registers[value];
    if (facts.constant) {
      return fmt::format("{}({}u)", word_type(value), *facts.constant);
    }
    if (facts.is_input) {
      return fmt::format("r{}", value);
    }
    named_.insert(value);
    return fmt::format("{}r{}", last_uses_[value] ? "" : "all.", value);
  }

  std::string operand(const ptx::Step& step, std::size_t position, const ptx::Type& type) {
    if (position >= step.in.size()) {
      return "";
    }
    if (type.format == nullptr) {
      return fmt::format("{}({})", integer_type(type), word(step.in[position]));
    }
    // CUDA never fuses a sum that states its rounding, as __fadd_rn does.
    const bool is_apart = step.rounding != Rounding::nearest ||
                          (step.states_rounding && (step.op == "add" || step.op == "sub"));
    return fmt::format("{}({}::value({}))", is_apart ? "apart" : "", format_class(type),
                       word(step.in[position]));
  }

  std::string arithmetic(const ptx::Step& step) {
    const ptx::Type& from = step.from.width != 0 ? step.from : step.type;
    const auto raw = [&](std::size_t position) {
      return position < step.in.size() ? word(step.in[position]) : "";
    };
    const char* const suffix = from.width == 32 ? "f" : "";
    auto value = fmt::format(
        fmt::runtime(formula_of(routine_, step, from.format != nullptr, has_same_math_)),
        operand(step, 0, from), operand(step, 1, from), operand(step, 2, from),
        operand(step, 3, from), fmt::arg("a", raw(0)), fmt::arg("b", raw(1)), fmt::arg("c", raw(2)),
        fmt::arg("f", suffix));
    const int rounding = static_cast<int>(step.rounding);
    if (step.to_integral) {
      constexpr std::array names{"rint", "trunc", "ceil", "floor"};
      value = fmt::format("{}{}({})", names.at(rounding), suffix, value);
    }
    if (step.op.starts_with("setp.") || step.op.starts_with("testp.")) {
      return fmt::format("bool({})", value);
    }
    if (step.type.format == nullptr) {
      const auto type = integer_type(step.type);
      if (step.op == "cvt") {
        return from.format != nullptr ? fmt::format("saturated<{}>({})", type, value)
                                      : fmt::format("{}({})", type, value);
      }
      return value;
    }
    const auto format = format_class(step.type);
    if (step.rounding != Rounding::nearest && !step.to_integral) {
      return fmt::format("{}::directed({}, [&] {{ return {}; }})", format, rounding, value);
    }
    return fmt::format("{}::bits({}({}))", format,
                       step.states_rounding && step.op == "mul" ? "apart" : "", value);
  }

  std::string wait(const ptx::Step& step) {
    std::vector<std::string> given{"Thread::" + step.op.substr(step.op.find('.') + 1),
                                   std::to_string(++waits_)};
    std::ranges::transform(step.in, std::back_inserter(given),
                           [&](auto value) { return word(value); });
    return fmt::format("return thread.wait({}); after{}: {};", join(given, ", "), waits_,
                       step.out == ptx::no_register ? "" : word(step.out) + " = thread.value");
  }

  std::string statement(const ptx::Step& step) {
    const auto& op = step.op;
    if (op == "label") {
      return fmt::format("label{}:;", step.number);
    }
    if (op == "branch") {
      return fmt::format("if ({}) goto label{};", word(step.in[0]), step.number);
    }
    if (op == "load" || op == "store") {
      const auto place = fmt::format("<{}>(block, thread, {} + {}u", integer_type(step.type),
                                     word(step.in[0]), step.number);
      return op == "load" ? fmt::format("{} = load{});", word(step.out), place)
                          : fmt::format("store{}, {});", place, word(step.in[1]));
    }
    if (step.waits_for_others()) {
      return wait(step);
    }
    if (step.out == ptx::no_register) {  // The threads run one at a time, so that all is atomic.
      return op == "trap" ? "abort();" : "";
    }
    return fmt::format("{} = {};", word(step.out),
                       op == "unordered" ? word(step.in[0]) : arithmetic(step));
  }

  const Routine& routine_;
  bool has_same_math_;
  const ptx::Program& program_;
  std::vector<std::optional<std::size_t>> last_uses_;
  std::set<ptx::Register> named_;
  int waits_ = 0;
};

}  // namespace

std::string translated_for_cpu(const Routine& routine, bool has_same_math) {
  if (const auto& unknown = routine.as_written->unknown_functions; !unknown.empty()) {
    refuse_on_cpu("CUDA's " + *unknown.begin());
  }
  return Translation(routine, has_same_math).text();
}

}  // namespace ulpscope
