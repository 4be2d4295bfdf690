#include "src/program/rtl/program.h"

#include <algorithm>
#include <cstring>

#include "device/cuda/file_compiler.h"
#include "device/ptx/instructions.h"
#include "device/ptx/symbols.h"
#include "src/program/rtl/expressions.h"
#include "support/add_once.h"
#include "support/starts_with_any.h"
#include "support/text.h"

namespace ulpscope::rtl {
namespace {

using ptx::Register;
using ptx::word64;

constexpr std::size_t heap_bytes = 32 << 20;  // As kernels/c_runtime.c takes it to be.
constexpr std::size_t argument_bytes = 1024;  // Those of one call that travel on the stack.

/// Goes beyond an `Error` of one instruction, which only becomes a trap.
struct TooLarge {};

/// GCC does not say how large a frame is, but no variable lies lower than the lowest offset.
void note_offsets(const SExpression& expression, bool is_address, std::int64_t& lowest) {
  const auto is_frame = [](const SExpression& one) {
    return one.items.size() > 2 && one[2].atom == "virtual-stack-vars";
  };
  const auto code = code_of(expression);
  if (is_address && code == "const_int") {
    lowest = std::min<std::int64_t>(lowest, std::atoll(expression[1].atom.c_str()));
  }
  is_address = is_address || code == "mem" || std::ranges::any_of(expression.items, is_frame);
  for (const SExpression& part : expression.items) {
    note_offsets(part, is_address, lowest);
  }
}

/// The registers in which a call's arguments travel, those of each kind in their order.
std::vector<const SExpression*> argument_registers(const SExpression& call) {
  std::vector<const SExpression*> all;
  for (const SExpression* list = &call.items.back(); code_of(*list) == "expr_list";
       list = &list->items.back()) {
    if (code_of((*list)[1]) == "use" && code_of((*list)[1][1]) == "reg") {
      all.push_back(&(*list)[1][1]);
    }
  }
  std::ranges::sort(all, {}, [](const SExpression* one) {
    return std::pair(Mode::of(*one).format == nullptr, std::stoi((*one)[1].atom));
  });
  return all;
}

bool is_ending(const std::string& symbol) {
  return symbol == "abort" || symbol == "exit" || symbol.find("__throw_") != symbol.npos ||
         starts_with_any(
             symbol, {"__assert_fail", "__cxa_throw", "__cxa_allocate_exception", "_gfortran_abort",
                      "_gfortran_exit", "_gfortran_stop", "_gfortran_error_stop",
                      "_gfortran_runtime_error", "_gfortran_os_error"});
}

bool is_printing(const std::string& symbol) {
  return std::ranges::count(split("printf fprintf puts fputs putchar fputc fwrite fflush"),
                            symbol) != 0 ||
         starts_with_any(symbol, {"_ZNSolsE", "_ZStlsI"}) ||
         (symbol.starts_with("_gfortran_") && symbol.find("_write") != symbol.npos);
}

/// It cannot be that of a variable which a launch supplies. The libraries' own have none.
std::string hidden_name(const Definition& variable) {
  const auto name = ptx::source_name(variable.symbol);
  return variable.unit->is_users ? "the variable " + name.substr(0, name.find('.', 1)) : "";
}

class Translator : public Surroundings {
 public:
  Translator(const Units& units, const ProgramPlan& plan) : units_(units), plan_(plan) {}

  Translation run() {
    symbols_.enter_block();
    for (const std::size_t bytes : plan_.parameter_bytes) {
      const auto name = fmt::format("ulpscope_parameter_{}", own_addresses_.size());
      symbols_.declare_parameter({"param", "b8", name, false, bytes});
      own_addresses_[name] = symbols_.find(name).number;
    }
    const auto start = build_.new_label();
    const auto end = build_.new_label();
    const auto main = build_.new_label();
    jump(start);
    build_.place(main);
    add_body(plan_.entry, number(0));
    jump(end);
    add_subroutines();
    build_.place(start);
    for (const auto& [function, subroutine] : subroutines_) {
      build_.assign(subroutine.caller, number(0));
    }
    jump(main);
    build_.place(end);
    return std::move(made_);
  }

  ptx::Builder& build() override { return build_; }

  Register hard_register(std::uint64_t index) override {
    if (!hard_registers_.contains(index)) {
      hard_registers_[index] = build_.temporary(word64);
    }
    return hard_registers_.at(index);
  }

  const Variable* constant_named(const Unit& user, const std::string& symbol) override {
    const auto found = resolve(units_, user, symbol);
    if (!found && symbol.starts_with(".LC")) {  // x86 later makes a zero without reading memory.
      static const Variable zero{std::vector<std::byte>(sizeof(double))};
      return &zero;
    }
    return found && !found->is_function() && !found->variable().is_writable ? &found->variable()
                                                                            : nullptr;
  }

  std::uint64_t address_of(const Unit& user, const std::string& symbol) override {
    if (symbol == "ulpscope_heap" && !own_addresses_.contains(symbol)) {
      own_addresses_[symbol] = symbols_.add_object({ptx::Space::heap, "the heap", heap_bytes});
    }
    if (own_addresses_.contains(symbol)) {
      return own_addresses_.at(symbol);
    }
    auto found = resolve(units_, user, symbol);
    for (const auto& [one, name] : plan_.supplied) {  // The entry can name even a static variable.
      found = &user == plan_.entry.unit && one.symbol == symbol ? one : found;
    }
    if (!found) {
      throw Error("uses {}", undefined_text(symbol));
    }
    if (plan_.unsupplied.contains(*found)) {
      throw Error("uses {}", plan_.unsupplied.at(*found));
    }
    if (!addresses_.contains(*found)) {
      add_address(*found);
    }
    return addresses_.at(*found);
  }

 private:
  /// One of the user's functions, whose code stands once.
  struct Subroutine {
    std::uint64_t start;
    std::uint64_t end;
    Register caller;  // The number of the call that is under way, or else 0.
    Register arguments;
    std::vector<std::uint64_t> returns{};  // The label after each call.
  };

  /// A call through a pointer, which can be made only once all functions are known.
  struct LateCall {
    std::uint64_t start;
    std::uint64_t end;
    Register pointer;
    Register stack;
    ptx::SourceLine line;
  };

  /// The function whose code is being added.
  struct Activation {
    Definition function;
    Expressions expressions;
    Register stack;
    std::map<std::string, std::uint64_t> labels{};
  };

  Register number(std::uint64_t bits) { return build_.constant(word64, bits); }
  void jump(std::uint64_t label) { build_.branch(label, build_.constant(ptx::predicate, 1)); }

  static std::string undefined_text(const std::string& symbol) {
    if (symbol.starts_with("_gfortran_")) {
      return fmt::format("gfortran's library routine {}, which ulpscope cannot follow",
                         symbol.substr(std::strlen("_gfortran_")));
    }
    if (symbol.starts_with("_Z")) {
      return ptx::source_name(symbol) +
             ", which none of the source files defines; if it is your own, name its file too";
    }
    const auto mark = symbol.find("_MOD_");
    const auto name = mark == symbol.npos
                          ? symbol.substr(0, symbol.size() - (symbol.ends_with('_') ? 1 : 0))
                          : symbol.substr(mark + 5) + " of module " + symbol.substr(2, mark - 2);
    return name + ", which none of the source files defines; if it is your own, name its file too";
  }

  void add_address(const Definition& one) {
    if (one.is_function()) {
      addresses_.emplace(one, 2 * addresses_.size() + 2);  // An odd one means a virtual method.
      return;
    }
    const Variable& variable = one.variable();
    const auto supplied = plan_.supplied.find(one);
    const std::size_t object = made_.program.objects.size();
    addresses_[one] =
        symbols_.add_object({variable.is_writable ? ptx::Space::global : ptx::Space::constant,
                             supplied != plan_.supplied.end() ? supplied->second : hidden_name(one),
                             variable.bytes.size(), 0, variable.bytes, variable.has_initializer});
    for (const auto& [offset, symbol, addend] : variable.pointers) {
      const auto target = resolve(units_, *one.unit, symbol);
      const std::uint64_t address = target && !plan_.unsupplied.contains(*target)
                                        ? address_of(*one.unit, symbol) + addend
                                        : 0;
      std::memcpy(&made_.program.objects[object].initial.at(offset), &address, sizeof address);
    }
  }

  /// Returns the address at which it ends.
  std::uint64_t add_local(std::size_t bytes) {
    bytes = (bytes + 63) / 64 * 64;
    const std::size_t offset = made_.program.local_bytes;
    made_.program.local_bytes += bytes;
    return symbols_.add_object({ptx::Space::local, "", bytes, offset}) + bytes;
  }

  void trap(const std::string& lack) {
    auto& lacks = made_.program.lacks;
    add_once(lacks, lack);
    build_.append(
        {.op = "trap",
         .number = ptx::first_lack +
                   static_cast<std::uint64_t>(std::ranges::find(lacks, lack) - lacks.begin())});
  }

  bool is_users_file(const std::string& path) {
    if (!users_files_.contains(path)) {
      users_files_[path] = cuda_files::is_users_file(path);
    }
    return users_files_.at(path);
  }

  bool is_users(const Definition& function) {
    const std::string& text = function.function().text;
    const auto end = text.find("\":");
    const auto start = text.rfind('"', end - 1) + 1;
    return function.unit->is_users && end != text.npos &&
           is_users_file(text.substr(start, end - start));
  }

  void note_line(const SExpression& instruction, const Unit& unit) {
    const auto file = std::ranges::find_if(
        instruction.items, [](const SExpression& one) { return one.atom.starts_with('"'); });
    build_.is_users =
        unit.is_users && file != instruction.items.end() && is_users_file(file->atom.substr(1));
    if (build_.is_users) {
      const auto [entry, is_new] = files_.emplace(file->atom.substr(1), files_.size() + 1);
      made_.files[entry->second] = entry->first;
      build_.line = {entry->second, static_cast<std::uint32_t>(std::atoi(&file[1].atom.at(1)))};
    }
  }

  void call(const Definition& function, Register stack) {
    // The steps of a library's function must have the caller's line.
    if (!is_users(function) && std::ranges::count(inlined_, function) == 0) {
      inlined_.push_back(function);
      add_body(function, stack);
      return inlined_.pop_back();
    }
    if (!subroutines_.contains(function)) {
      subroutines_[function] = {build_.new_label(), build_.new_label(), build_.temporary(word64),
                                build_.temporary(word64)};
      pending_.push_back(function);
    }
    Subroutine& subroutine = subroutines_.at(function);
    const auto is_idle = build_.new_label();
    build_.branch(is_idle, build_.compute("setp.eq", word64, {subroutine.caller, number(0)}));
    trap(fmt::format("calls {} recursively, which ulpscope cannot follow",
                     function.function().name));
    build_.place(is_idle);
    subroutine.returns.push_back(build_.new_label());
    build_.assign(subroutine.caller, number(subroutine.returns.size()));
    build_.assign(subroutine.arguments, stack);
    jump(subroutine.start);
    build_.place(subroutine.returns.back());
    build_.assign(subroutine.caller, number(0));
  }

  /// Those whose addresses are taken. The compiler's own, in a table of methods, are seldom called.
  std::vector<Definition> pointed_functions() const {
    std::vector<Definition> all;
    for (const auto& [one, address] : addresses_) {
      if (one.is_function() && one.symbol.find("_MOD___") == std::string::npos) {
        all.push_back(one);
      }
    }
    return all;
  }

  void add_subroutines() {
    // Each round tests each pointer against the functions that have become known since the last.
    std::set<std::pair<std::size_t, Definition>> tested;
    for (bool is_first = true; std::exchange(is_first, false) || !pending_.empty();) {
      for (const Definition& function : std::exchange(pending_, {})) {
        const Subroutine& subroutine = subroutines_.at(function);
        build_.place(subroutine.start);
        add_body(function, subroutine.arguments);
        jump(subroutine.end);
      }
      for (std::size_t index = 0; index < late_calls_.size(); ++index) {
        LateCall& late = late_calls_[index];
        build_.line = late.line;
        for (const Definition& one : pointed_functions()) {
          if (tested.emplace(index, one).second) {
            build_.place(std::exchange(late.start, build_.new_label()));
            build_.branch(late.start, build_.compute("setp.ne", word64,
                                                     {late.pointer, number(addresses_.at(one))}));
            call(one, late.stack);
            jump(late.end);
          }
        }
      }
    }
    for (const LateCall& late : late_calls_) {
      build_.line = late.line;
      build_.place(late.start);
      trap("calls a procedure that it is given from outside; audit the procedure that passes it");
    }
    for (const auto& [function, subroutine] : subroutines_) {
      build_.place(subroutine.end);
      for (std::size_t index = 0; index < subroutine.returns.size(); ++index) {
        build_.branch(subroutine.returns[index],
                      build_.compute("setp.eq", word64, {subroutine.caller, number(index + 1)}));
      }
    }
  }

  void add_body(const Definition& function, Register arguments) {
    const std::string& text = function.function().text;
    if (!parsed_.contains(function)) {
      parsed_[function] = read_s_expressions(text);
    }
    std::int64_t lowest = 0;
    std::ranges::for_each(parsed_[function], [&](auto& one) { note_offsets(one, false, lowest); });
    const Register frame = number(add_local(-lowest));
    const Register stack = build_.temporary(word64);
    const bool uses_stack =
        text.find(" sp)") != text.npos || text.find("virtual-outgoing-args") != text.npos;
    build_.assign(stack, number(uses_stack ? add_local(2 * argument_bytes) - argument_bytes : 0));
    Activation activation{function,
                          {*this,
                           *function.unit,
                           {{"virtual-stack-vars", frame},
                            {"virtual-incoming-args", arguments},
                            {"virtual-outgoing-args", stack},
                            {"sp", stack}}},
                          stack};
    const ptx::SourceLine of_call = build_.line;
    for (const SExpression& instruction : parsed_[function]) {
      add_instruction(activation, instruction);
    }
    build_.line = of_call;
  }

  std::uint64_t label(Activation& activation, const SExpression& name) {
    return activation.labels.try_emplace(name.atom, build_.new_label()).first->second;
  }

  void add_instruction(Activation& activation, const SExpression& instruction) {
    const auto code = code_of(instruction);
    if (code == "code_label") {
      activation.expressions.forget();
      return build_.place(label(activation, instruction[1]));
    }
    if (!code.ends_with("insn") || code == "debug_insn") {
      return;
    }
    if (made_.program.steps.size() + 1000 > ptx::max_steps) {
      throw TooLarge{};
    }
    note_line(instruction, *activation.function.unit);
    const SExpression& pattern = *std::ranges::find_if(instruction.items, &SExpression::is_list);
    try {
      if (code == "jump_insn") {
        add_jump(activation, pattern[2]);
      } else if (code == "call_insn") {
        add_call(activation, instruction, code_of(pattern) == "parallel" ? pattern[1][0] : pattern);
      } else {
        activation.expressions.carry_out(pattern);
      }
    } catch (const Error& error) {
      trap(error.what());
    }
  }

  void add_jump(Activation& activation, const SExpression& target) {
    if (code_of(target) == "label_ref") {
      return jump(label(activation, target[1]));
    }
    if (code_of(target) != "if_then_else") {
      throw Error("jumps to a computed place, which ulpscope cannot follow");
    }
    const Register holds = activation.expressions.condition(target[1]);
    const bool is_reversed = code_of(target[2]) == "pc";
    build_.branch(label(activation, target[is_reversed ? 3 : 2][1]),
                  is_reversed ? build_.compute("not", ptx::predicate, {holds}) : holds);
  }

  void call_through(Activation& activation, const SExpression& address) {
    const LateCall& late = late_calls_.emplace_back(
        LateCall{build_.new_label(), build_.new_label(),
                 build_.compute("mov", word64, {activation.expressions.value(address, {64}).low}),
                 activation.stack, build_.line});
    jump(late.start);
    build_.place(late.end);
  }

  /// Returns false unless it is a function of the math library that has an exact value.
  bool call_math(Activation& activation, const std::string& symbol, const SExpression& instruction,
                 const SExpression& result) {
    const auto arguments = argument_registers(instruction);
    const Mode mode = code_of(result) == "reg" ? Mode::of(result) : Mode{};
    if (mode.format == nullptr) {
      return false;
    }
    ptx::Step step{.op = "call." + symbol.substr(0, symbol.size() - (mode.width == 32 ? 1 : 0)),
                   .type = {mode.width, false, mode.format}};
    const ptx::Instruction* known = ptx::find_instruction(step);
    if (known == nullptr || known->takes_wide.size() != arguments.size()) {
      return false;
    }
    for (const SExpression* one : arguments) {
      step.in.push_back(activation.expressions.value(*one, mode).low);
    }
    activation.expressions.assign(result, {build_.compute(step)});
    return true;
  }

  void add_call(Activation& activation, const SExpression& instruction,
                const SExpression& pattern) {
    const bool has_result = code_of(pattern) == "set";
    const SExpression& address = (has_result ? pattern[2] : pattern)[1][1];
    if (code_of(address) != "symbol_ref") {
      call_through(activation, address);
      return activation.expressions.forget();
    }
    std::string symbol = symbol_in(address);
    // An optimiser has a better way for a power that it knows.
    if (symbol.starts_with("__powi") &&
        activation.expressions.constant_in(*argument_registers(instruction).back())) {
      symbol = "ulpscope_known" + symbol.substr(1);
    }
    static const std::map<std::string, std::string> lacks{
        {"ulpscope_out_of_memory", "asks for more than 32 MiB of memory"},
        {"ulpscope_moves_memory",
         "allocates, frees or points elsewhere an array that it is given, whose new contents "
         "ulpscope could not compare; audit the procedure that uses the array, with --setup"}};
    if (activation.function == plan_.entry && symbol == plan_.called.symbol) {
      call(plan_.called, activation.stack);
    } else if (const auto callee = resolve(units_, *activation.function.unit, symbol)) {
      call(*callee, activation.stack);
    } else if (lacks.contains(symbol)) {
      trap(lacks.at(symbol));
    } else if (is_ending(symbol)) {
      build_.append({"trap"});
    } else if (is_printing(symbol)) {
      made_.program.printing_lines.insert(build_.line);
    } else if (!starts_with_any(symbol, {"_gfortran_st_flush", "_gfortran_flush"}) &&
               (!has_result || !call_math(activation, symbol, instruction, pattern[1]))) {
      throw Error("calls {}", undefined_text(symbol));
    }
    activation.expressions.forget();
  }

  const Units& units_;
  const ProgramPlan& plan_;
  Translation made_;
  ptx::Builder build_{made_.program};
  const ptx::Unit no_ptx_;
  ptx::Symbols symbols_{no_ptx_, made_.program};
  std::map<std::string, std::uint64_t> own_addresses_;
  std::map<Definition, std::uint64_t> addresses_;
  std::vector<Definition> inlined_;  // The functions whose code is being added.
  std::map<Definition, std::vector<SExpression>> parsed_;
  std::map<std::uint64_t, Register> hard_registers_;
  std::map<std::string, std::uint32_t> files_;
  std::map<std::string, bool> users_files_;
  std::map<Definition, Subroutine> subroutines_;
  std::vector<Definition> pending_;  // Subroutines that have no code yet.
  std::deque<LateCall> late_calls_;
};

}  // namespace

Translation translate(const Units& units, const ProgramPlan& plan) try {
  return Translator(units, plan).run();
} catch (const TooLarge&) {
  throw Error("with all that it calls, it has more than {} instructions; audit a part of it",
              with_commas(ptx::max_steps));
}

}  // namespace ulpscope::rtl
