#include "device/ptx/lowering.h"

#include <algorithm>
#include <utility>

#include "device/cuda_only.h"
#include "device/embedded_file.h"
#include "device/ptx/builder.h"
#include "device/ptx/symbols.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::ptx {
namespace {

using Operands = std::vector<Operand>;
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

void require(bool holds) {
  if (!holds) {
    throw Error("operands of this form");
  }
}

/// State spaces and cache hints, which one thread cannot tell apart.
bool is_plain_access(const std::string& op) {
  static const auto plain = split(
      "ld ldu st cvta to global local const param param::func param::entry "
      "nc volatile weak ca cg cs lu cv wb wt v2 v4 v8");
  return std::ranges::all_of(split(op, "."),
                             [](const auto& word) { return std::ranges::count(plain, word) != 0; });
}

class Lowering {
 public:
  Lowering(const Unit& unit, Program& program)
      : unit_(&unit), build_(program), symbols_(unit, program) {}

  void kernel(const Function& function) {
    symbols_.enter_block();
    bind_value("%tid.x", Program::thread_in_block);
    bind_value("%ctaid.x", Program::block_number);
    bind_value("%ntid.x", build_.constant(word32, threads_per_block));
    bind_value("%carry", build_.temporary(predicate));
    require(function.parameters.size() == 3);
    bind_value(function.parameters[0].name, Program::count);
    bind_value(function.parameters[1].name, build_.constant(word64, address_in(Region::operands)));
    bind_value(function.parameters[2].name, build_.constant(word64, address_in(Region::results)));
    body(function);
  }

 private:
  struct Activation {
    const Function* function;
    std::uint64_t end;
  };

  void bind_value(const std::string& name, Register value) {
    symbols_.bind(name, {Symbol::Kind::value, value});
  }
  Type type_of(const Declaration& declared) const {
    return type_named(declared.type == "T" ? generic_ : declared.type);
  }
  Register always() { return build_.constant(predicate, 1); }

  Symbol symbol_of_kind(const Operand& operand, Symbol::Kind kind) {
    require(operand.kind == Kind::name);
    const Symbol symbol = symbols_.find(operand.name);
    require(symbol.kind == kind);
    return symbol;
  }

  Register destination(const Operand& operand, const Type& type) {
    return operand.name == "_"
               ? build_.temporary(type)
               : static_cast<Register>(symbol_of_kind(operand, Symbol::Kind::value).number);
  }

  std::uint64_t label(const Operand& operand) {
    return symbol_of_kind(operand, Symbol::Kind::label).number;
  }

  Register value(const Operand& operand, const Type& type) {
    if (operand.kind != Kind::name) {
      return build_.constant(type.is_wide() || type.format != nullptr ? type : word64,
                             literal_bits(operand, type));
    }
    const Symbol symbol = symbols_.find(operand.name);
    if (symbol.kind == Symbol::Kind::memory) {
      return build_.constant(word64, symbol.number + operand.value);
    }
    require(symbol.kind == Symbol::Kind::value && operand.value == 0);
    const auto held = static_cast<Register>(symbol.number);
    return operand.negated ? build_.compute("not", predicate, {held}) : held;
  }

  void body(const Function& function) {
    if (calls_.size() >= max_nesting ||
        std::ranges::count(calls_, &function, &Activation::function) != 0) {
      throw Error("recursion");
    }
    calls_.push_back({&function, build_.new_label()});
    block(function.body);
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

  void guarded(const Statement& statement) try {
    const auto& [kind, name, operands, guard, nested] = statement;
    const auto opcode = name.ends_with(".T") ? name.substr(0, name.size() - 1) + generic_ : name;
    const Step step = step_for(opcode);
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

  void instruction(const std::string& opcode, const Step& step, const Operands& operands) {
    const auto stem = step.op.substr(0, step.op.find('.'));
    if (const Function* expansion = find_expansion(opcode)) {
      expand(*expansion, opcode.substr(opcode.rfind('.') + 1), operands);
    } else if (step.op == "call") {
      call(operands);
    } else if (step.op == "trap") {
      build_.append({"trap"});
    } else if (step.op == "brx.idx") {
      jump_by_table(operands);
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

  void arithmetic(Step step, const Operands& operands) {
    for (std::size_t position = 1; position < operands.size(); ++position) {
      if (operands[position].kind == Kind::address || operands[position].kind == Kind::list) {
        throw Error("no such instruction");
      }
      step.in.push_back(value(operands[position], step.from.width != 0 ? step.from : step.type));
    }
    if (operands[0].kind != Kind::name) {
      throw Error("no such instruction");
    }
    step.out = destination(operands[0], step.type);
    build_.compute(step);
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

  void access(const Step& step, bool is_store, const Operands& operands) {
    const Operand& place = operands[is_store ? 0 : 1];
    const Operand& data = operands[is_store ? 1 : 0];
    require(place.kind == Kind::address && place.elements.size() == 1 && step.type.width >= 8);
    Operand base = place.elements.front();
    std::uint64_t offset = std::exchange(base.value, 0);
    const Register start = build_.compute("mov", word64, {value(base, word64)});
    const auto& parameters = calls_.front().function->parameters;
    if (!is_store && calls_.size() == 1 &&
        std::ranges::count(parameters, base.name, &Declaration::name) != 0) {
      require(offset == 0);
      return build_.assign(destination(data, step.type), start);
    }
    const Type type{step.type.width * (step.type.is_pair ? 2 : 1), step.type.is_signed};
    for (const auto& element : data.kind == Kind::list ? data.elements : Operands{data}) {
      if (is_store) {
        const auto stored = build_.resized(value(element, step.type), type.is_wide());
        build_.append({.op = "store", .type = type, .in = {start, stored}, .number = offset});
      } else {
        const Register loaded = build_.temporary(type);
        build_.append({.op = "load", .type = type, .out = loaded, .in = {start}, .number = offset});
        build_.assign(destination(element, type), loaded, type.is_signed);
      }
      offset += type.width / 8;
    }
  }

  void jump_by_table(const Operands& operands) {
    require(operands.size() == 2);
    const Register index = value(operands[0], word32);
    std::uint64_t entry = 0;
    for (const auto& target : *symbol_of_kind(operands[1], Symbol::Kind::label).targets) {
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

  void expand(const Function& expansion, const std::string& type, const Operands& operands) {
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

  void call(const Operands& operands) {
    const auto callee = std::ranges::find(operands, Kind::name, &Operand::kind);
    require(callee != operands.end());
    if (callee->name == "__assertfail") {
      return build_.append({"trap"});
    }
    const auto function = unit_->functions.find(callee->name);
    if (function == unit_->functions.end()) {
      throw Error(
          "{}", callee->name.starts_with('%') ? "a call through a pointer" : excerpt(callee->name));
    }
    std::vector<Symbol> actuals;
    for (const auto& list : operands) {
      for (const auto& argument : list.elements) {
        actuals.push_back(symbol_of_kind(argument, Symbol::Kind::memory));
      }
    }
    inline_body(function->second, actuals);
  }

  const Unit* unit_;
  Builder build_;
  Symbols symbols_;
  std::vector<Activation> calls_;
  std::string generic_;  // What the type T means in the expansion at hand.
  std::size_t statements_ = 0;
};

}  // namespace

Program lower(const Unit& unit, const std::string& name) {
  const auto kernel = unit.functions.find(name);
  if (kernel == unit.functions.end()) {
    throw Error("the PTX has no kernel {}", excerpt(name));
  }
  Program program;
  try {
    Lowering(unit, program).kernel(kernel->second);
  } catch (const Unfaithful&) {
    throw;
  } catch (const Error& error) {
    throw Unfaithful("the model cannot run {}", error.what());
  }
  return program;
}

}  // namespace ulpscope::ptx
