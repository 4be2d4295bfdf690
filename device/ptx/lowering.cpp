#include "device/ptx/lowering.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/cuda_only.h"
#include "device/embedded_file.h"
#include "device/kernels/model_addresses.h"
#include "device/ptx/collectives.h"
#include "device/ptx/heap.h"
#include "device/ptx/library_calls.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::ptx {
namespace {

using Kind = Operand::Kind;

const Function* find_expansion(const std::string& opcode) {
  static const Unit expansions = parse(embedded_text(embedded_sources(), "expansions.ptx"));
  for (const auto& name : {opcode, opcode.substr(0, opcode.rfind('.')) + ".T"}) {
    if (const auto found = expansions.functions.find(name); found != expansions.functions.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

/// State spaces, scopes and cache hints, which change no value.
bool is_plain_access(const std::string& op) {
  static const auto plain = split(
      "ld ldu st cvta to global local const shared shared::cta param param::func param::entry "
      "nc volatile weak relaxed acquire release cta gpu sys ca cg cs lu cv wb wt v2 v4 v8");
  return std::ranges::all_of(split(op, "."), [](const auto& word) {
    return std::ranges::count(plain, word) != 0 || word.starts_with("L1::") ||
           (word.starts_with("L2::") && word != "L2::cache_hint");
  });
}

/// Adds the functions whose addresses the operands take.
void note_functions(const Unit& unit, const OperandList& operands, std::set<std::string>& names) {
  for (const Operand& operand : operands) {
    if (unit.functions.contains(operand.name)) {
      names.insert(operand.name);
    }
  }
}

void note_functions(const Unit& unit, const Block& block, std::set<std::string>& names) {
  for (const Statement& statement : block.statements) {
    if (!statement.block.empty()) {
      note_functions(unit, statement.block.front(), names);
    } else if (!statement.name.starts_with("call")) {
      note_functions(unit, statement.operands, names);
    }
  }
}

class Lowering {
 public:
  Lowering(const Unit& unit, Program& program, const LoweringOptions& options)
      : unit_(&unit), program_(&program), options_(options), reader_(unit, program) {}

  void kernel(const Function& function) {
    symbols_.enter_block();
    symbols_.bind("%carry", {Symbol::Kind::value, build_.temporary(predicate)});
    for (const Declaration& parameter : function.parameters) {
      symbols_.declare_parameter(parameter);
    }
    if (options_.heap_bytes != 0) {
      heap_.emplace(reader_, options_.heap_bytes);
    }
    body(function);
  }

 private:
  struct Activation {
    const Function* function;
    std::uint64_t end;
  };

  Type type_of(const Declaration& declared) const {
    return type_named(declared.type == "T" ? generic_ : declared.type);
  }
  Register always() { return build_.constant(predicate, 1); }
  Register value(const Operand& operand, const Type& type) { return reader_.value(operand, type); }
  Register destination(const Operand& operand, const Type& type) {
    return reader_.destination(operand, type);
  }
  std::uint64_t label(const Operand& operand) {
    return reader_.symbol_of_kind(operand, Symbol::Kind::label).number;
  }

  void body(const Function& function) {
    if (calls_.size() >= max_nesting ||
        std::ranges::count(calls_, &function, &Activation::function) != 0) {
      throw Error("recursion");
    }
    calls_.push_back({&function, build_.new_label()});
    const SourceLine of_call = build_.line;
    block(function.body);
    build_.line = of_call;
    build_.place(calls_.back().end);
    calls_.pop_back();
  }

  void block(const Block& block) {
    symbols_.enter_block();
    for (const auto& declared : block.declarations) {
      symbols_.declare(declared, type_of(declared));
    }
    for (const auto& statement : block.statements) {
      if (statement.kind == Statement::Kind::label) {
        symbols_.bind(statement.name,
                      {Symbol::Kind::label, build_.new_label(), &statement.operands});
      }
    }
    for (const auto& statement : block.statements) {
      if (++statements_ > max_steps) {
        throw Error("more than {} instructions", max_steps);
      }
      if (statement.kind == Statement::Kind::block) {
        this->block(statement.block.front());
      } else if (statement.kind == Statement::Kind::label) {
        build_.place(symbols_.find(statement.name).number);
      } else {
        guarded(statement);
      }
    }
    symbols_.leave_block();
  }

  /// --fmad=false makes every operation state its rounding. Only in CUDA's own functions, such as
  /// __fmul_rn, does that come from the source.
  Step as_written(Step step) const {
    if (calls_.back().function->has_lines && step.rounding == Rounding::nearest &&
        (step.op == "add" || step.op == "sub" || step.op == "mul")) {
      step.states_rounding = false;
    }
    return without_approximation(step);
  }

  void guarded(const Statement& statement) try {
    const auto& [kind, name, operands, guard, nested, line, text_offset] = statement;
    build_.is_users = line.line != 0 && options_.users_files.contains(line.file);
    build_.line = build_.is_users ? line : build_.line;
    const auto opcode = name.ends_with(".T") ? name.substr(0, name.size() - 1) + generic_ : name;
    Step step = options_.is_as_written() ? as_written(step_for(opcode)) : step_for(opcode);
    step.text_offset = generic_.empty() ? text_offset : 0;
    const Register holds =
        guard.kind == Kind::name ? build_.resized(value(guard, predicate), false) : no_register;
    if (step.op == "bra" || step.op == "ret" || step.op == "exit") {
      require(operands.size() == (step.op == "bra" ? 1 : 0));
      const auto end = (step.op == "ret" ? calls_.back() : calls_.front()).end;
      build_.branch(step.op == "bra" ? label(operands[0]) : end,
                    holds == no_register ? always() : holds);
    } else if (holds == no_register) {
      instruction(opcode, step, operands);
    } else {
      const auto after = build_.new_label();
      build_.branch(after, build_.compute("not", predicate, {holds}));
      instruction(opcode, step, operands);
      build_.place(after);
    }
  } catch (const Unfaithful&) {
    throw;
  } catch (const Error& error) {
    throw Unfaithful("the model cannot run PTX's {}: {}", excerpt(statement.name), error.what());
  }

  void instruction(const std::string& opcode, const Step& step, const OperandList& operands) {
    const auto stem = step.op.substr(0, step.op.find('.'));
    if (lower_collective(reader_, opcode, operands, options_.is_as_written()) ||
        lower_matrix_instruction(reader_, opcode, operands, options_.is_as_written()) ||
        stem == "nanosleep" || stem == "prefetch") {
      return;
    }
    const Function* expansion = step.op.starts_with("call.") ? nullptr : find_expansion(opcode);
    if (expansion != nullptr) {
      expand(*expansion, opcode.substr(opcode.rfind('.') + 1), operands);
    } else if (step.op == "call") {
      call(operands);
    } else if (step.op == "trap") {
      build_.append({"trap"});
    } else if (step.op == "brx.idx") {
      jump_by_table(operands);
    } else if (stem == "isspacep") {
      test_space(step.op.substr(stem.size()), operands);
    } else if (step.type.width == 0 || operands.size() < 2) {
      throw Error("no such instruction");
    } else if (is_plain_access(step.op) && stem != "cvta") {
      access(step, stem == "st", operands);
    } else if (step.op == "mov" || is_plain_access(step.op)) {
      move(step.type, operands[0], operands[1]);
    } else {
      arithmetic(step, operands);
    }
  }

  void arithmetic(Step step, const OperandList& operands) {
    for (std::size_t position = 1; position < operands.size(); ++position) {
      if (operands[position].kind == Kind::address || operands[position].kind == Kind::list) {
        throw Error("no such instruction");
      }
      step.in.push_back(value(operands[position], step.from.width != 0 ? step.from : step.type));
    }
    if (operands[0].kind == Kind::pair && step.op.starts_with("setp.") && step.in.size() == 2) {
      return compare_twice(step, operands[0].elements);
    }
    if (operands[0].kind != Kind::name) {
      throw Error("no such instruction");
    }
    step.out = destination(operands[0], step.type);
    build_.compute(step);
  }

  /// Gives the comparisons of a pair's two halves, or else a comparison and its opposite.
  void compare_twice(const Step& whole, const OperandList& results) {
    for (const int half : {0, 1}) {
      Step step = whole;
      step.type.is_pair = false;
      for (Register& operand : step.in) {
        operand = whole.type.is_pair ? build_.part_of(operand, half, step.type.width) : operand;
      }
      const bool is_opposite = half == 1 && !whole.type.is_pair;
      build_.compute(is_opposite ? "not" : "mov", predicate, {build_.compute(step)},
                     destination(results[half], predicate));
    }
  }

  void test_space(const std::string& space, const OperandList& operands) {
    constexpr std::uint64_t after_shared = std::uint64_t{1} << 32;
    static const std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> spans{
        {".shared", {0, after_shared}},
        {".global", {after_shared, ulpscope_addresses::local_mark - after_shared}},
        {".local", {ulpscope_addresses::local_mark, ulpscope_addresses::local_mark}}};
    require(operands.size() == 2 && spans.contains(space));
    const auto [first, length] = spans.at(space);
    const Register offset =
        build_.compute("sub", word64, {value(operands[1], word64), build_.constant(word64, first)});
    build_.compute("setp.lt", word64, {offset, build_.constant(word64, length)},
                   destination(operands[0], predicate));
  }

  void move(const Type& type, const Operand& to, const Operand& from) {
    const auto& parts = (to.kind == Kind::list ? to : from).elements;
    require(parts.empty() ||
            ((parts.size() == 2 || parts.size() == 4) && type.width >= 8 * std::ssize(parts)));
    const Type part{parts.empty() ? type.width : type.width / static_cast<int>(parts.size())};
    if (to.kind == Kind::list) {
      const Register whole = build_.compute("mov", type, {value(from, type)});
      for (int index = 0; index < std::ssize(parts); ++index) {
        build_.assign(destination(parts[index], part), build_.part_of(whole, index, part.width));
      }
    } else if (!parts.empty()) {
      std::vector<Register> values;
      for (const auto& operand : parts) {
        values.push_back(value(operand, part));
      }
      build_.assign(destination(to, type), build_.joined(values, part.width));
    } else {
      build_.assign(destination(to, type), value(from, type));
    }
  }

  void access(const Step& step, bool is_store, const OperandList& operands) {
    const Operand& place = operands[is_store ? 0 : 1];
    const Operand& data = operands[is_store ? 1 : 0];
    require(step.type.width >= 8);
    auto [start, offset] = reader_.address(place);
    const auto& parameters = calls_.front().function->parameters;
    const auto parameter =
        std::ranges::find(parameters, place.elements[0].name, &Declaration::name);
    const Type type{step.type.width * (step.type.is_pair ? 2 : 1), step.type.is_signed};
    const auto words = split(step.op, ".");
    const std::array orders{"relaxed", "acquire", "release"};
    if (std::ranges::find_first_of(words, orders) != words.end()) {
      build_.append({"fence"});
      build_.atomicity = Atomicity::any_order;
    }
    const auto elements = OperandReader::elements_of(data);
    require(std::has_single_bit(elements.size()) && elements.size() <= 8);
    auto alignment =
        static_cast<std::uint8_t>(elements.size() > 1 ? elements.size() * type.width / 8 : 1);
    for (const auto& element : elements) {
      if (is_store) {
        const auto stored = build_.resized(value(element, step.type), type.is_wide());
        build_.append({.op = "store",
                       .type = type,
                       .in = {start, stored},
                       .number = offset,
                       .alignment = alignment});
      } else if (calls_.size() == 1 && parameter != parameters.end()) {
        const auto number = static_cast<std::size_t>(parameter - parameters.begin());
        require(offset < max_local_bytes &&
                offset + type.width / 8 <= program_->parameter_bytes[number]);
        build_.assign(destination(element, type),
                      build_.input({LaunchInput::Kind::parameter, number, offset, type}),
                      type.is_signed);
      } else {
        build_.assign(destination(element, type),
                      build_.result_of({.op = "load",
                                        .type = type,
                                        .in = {start},
                                        .number = offset,
                                        .alignment = alignment}),
                      type.is_signed);
      }
      offset += type.width / 8;
      alignment = 1;
    }
    build_.atomicity = Atomicity::none;
  }

  void jump_by_table(const OperandList& operands) {
    require(operands.size() == 2);
    const Register index = value(operands[0], word32);
    std::uint64_t entry = 0;
    for (const auto& target : *reader_.symbol_of_kind(operands[1], Symbol::Kind::label).targets) {
      build_.branch(label(target),
                    build_.compute("setp.eq", word32, {index, build_.constant(word32, entry++)}));
    }
    build_.append({"trap"});
  }

  /// Runs `function` with its results and then its parameters standing for `actuals`.
  void inline_body(const Function& function, const std::vector<Symbol>& actuals) {
    require(actuals.size() == function.results.size() + function.parameters.size());
    symbols_.enter_block();
    auto actual = actuals.begin();
    for (const auto* formals : {&function.results, &function.parameters}) {
      for (const auto& formal : *formals) {
        symbols_.bind(formal.name, *actual++);
      }
    }
    body(function);
    symbols_.leave_block();
  }

  void expand(const Function& expansion, const std::string& type, const OperandList& operands) {
    require(operands.size() == 1 + expansion.parameters.size());
    const auto outer = std::exchange(generic_, type);
    std::vector<Symbol> actuals{
        {Symbol::Kind::value, destination(operands[0], type_of(expansion.results[0]))}};
    for (const auto& formal : expansion.parameters) {
      actuals.push_back({Symbol::Kind::value, value(operands[actuals.size()], type_of(formal))});
    }
    inline_body(expansion, actuals);
    generic_ = outer;
  }

  void call_by_name(const std::string& name, const std::vector<Symbol>& actuals) {
    const Function& function = unit_->functions.at(name);
    if (options_.is_as_written() &&
        lower_library_call(reader_, name, function, actuals, options_)) {
      return;
    }
    if (options_.is_as_written() && is_approximation(function)) {
      program_->unknown_functions.insert(name);
    }
    inline_body(function, actuals);
  }

  /// Whether the function's result and parameters have the sizes of `actuals`.
  bool fits(const Function& function, const std::vector<Symbol>& actuals) const {
    auto formals = function.results;
    formals.insert(formals.end(), function.parameters.begin(), function.parameters.end());
    return std::ranges::equal(formals, actuals,
                              [&](const Declaration& formal, const Symbol& actual) {
                                const auto number = ulpscope_addresses::number_at(actual.number);
                                return number < program_->objects.size() &&
                                       type_named(formal.type).width / 8 * formal.length ==
                                           program_->objects[number].bytes;
                              });
  }

  /// The pointer is tested against each function that it can stand for.
  void call_through(Register pointer, const std::vector<Symbol>& actuals) {
    std::set<std::string> names;
    for (const auto& [name, function] : unit_->functions) {
      note_functions(*unit_, function.body, names);
    }
    for (const auto& [name, variable] : unit_->variables) {
      note_functions(*unit_, variable.initial, names);
    }
    const auto end = build_.new_label();
    for (const auto& name : names) {
      const Function& function = unit_->functions.at(name);
      if (function.is_kernel || !fits(function, actuals) ||
          std::ranges::count(calls_, &function, &Activation::function) != 0) {
        continue;
      }
      const auto next = build_.new_label();
      build_.branch(
          next, build_.compute("setp.ne", word64, {pointer, value({Kind::name, name}, word64)}));
      call_by_name(name, actuals);
      build_.branch(end, always());
      build_.place(next);
    }
    build_.append({.op = "trap", .number = 1});
    build_.place(end);
  }

  void call(const OperandList& operands) {
    const auto callee = std::ranges::find(operands, Kind::name, &Operand::kind);
    require(callee != operands.end());
    std::vector<Symbol> actuals;
    for (const auto& list : operands) {
      for (const auto& argument : list.elements) {
        actuals.push_back(reader_.symbol_of_kind(argument, Symbol::Kind::memory));
      }
    }
    if (callee->name == "__assertfail") {
      build_.append({"trap"});
    } else if (callee->name == "vprintf") {
      program_->printing_lines.insert(build_.line);
    } else if ((callee->name == "malloc" || callee->name == "free") && heap_) {
      callee->name == "malloc" ? heap_->allocate(actuals) : heap_->release(actuals);
    } else if (unit_->functions.contains(callee->name)) {
      call_by_name(callee->name, actuals);
    } else if (callee->name.starts_with('%')) {
      call_through(value(*callee, word64), actuals);
    } else {
      throw Error("{}", excerpt(source_name(callee->name)));
    }
  }

  const Unit* unit_;
  Program* program_;
  const LoweringOptions& options_;
  OperandReader reader_;
  Builder& build_ = reader_.build;
  Symbols& symbols_ = reader_.symbols;
  std::optional<Heap> heap_;
  std::vector<Activation> calls_;
  std::string generic_;  // What the type T means in the expansion at hand.
  std::size_t statements_ = 0;
};

}  // namespace

Program lower(const Unit& unit, const std::string& name, const LoweringOptions& options) {
  const auto kernel = unit.functions.find(name);
  if (kernel == unit.functions.end()) {
    throw Error("the PTX has no kernel {}", excerpt(name));
  }
  Program program;
  program.capability = unit.capability;
  try {
    Lowering(unit, program, options).kernel(kernel->second);
  } catch (const Unfaithful&) {
    throw;
  } catch (const Error& error) {
    throw Unfaithful("the model cannot run {}", error.what());
  }
  return program;
}

}  // namespace ulpscope::ptx
