#include "device/ptx/launch_uses.h"

#include <algorithm>
#include <set>

#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::ptx {
namespace {

using Meanings = std::map<std::string_view, std::string>;

const Meanings& special_registers() {
  static const Meanings all{
      {"%tid", "threadIdx"}, {"%ctaid", "blockIdx"}, {"%ntid", "blockDim"}, {"%nctaid", "gridDim"}};
  return all;
}

/// The parts of an opcode that involve other threads.
const Meanings& collective_words() {
  static const Meanings all{{"activemask", "a warp's vote"},
                            {"atom", "an atomic operation"},
                            {"bar", "a barrier"},
                            {"barrier", "a barrier"},
                            {"elect", "a warp's vote"},
                            {"match", "a warp's vote"},
                            {"mbarrier", "a barrier"},
                            {"mma", "a warp's matrix product"},
                            {"movmatrix", "a warp shuffle"},
                            {"red", "an atomic operation"},
                            {"redux", "a warp's reduction"},
                            {"shared", "shared memory"},
                            {"shfl", "a warp shuffle"},
                            {"vote", "a warp's vote"},
                            {"wgmma", "a warp's matrix product"},
                            {"wmma", "a warp's matrix product"}};
  return all;
}

class Walk {
 public:
  explicit Walk(const Unit& unit) : unit_(unit) {}

  std::vector<std::string> from(const std::string& kernel) {
    reach(kernel);
    while (!waiting_.empty()) {
      const std::string name = std::move(waiting_.back());
      waiting_.pop_back();
      if (const auto function = unit_.functions.find(name); function != unit_.functions.end()) {
        visit(function->second.body, {});
      } else {  // A table may hold the addresses of functions.
        visit(unit_.variables.at(name).initial, {});
      }
    }
    return uses_;
  }

 private:
  using Scope = std::vector<const Declaration*>;

  void reach(const std::string& name) {
    if (reached_.insert(name).second) {
      waiting_.push_back(name);
    }
  }

  void visit(const Block& block, Scope scope) {
    for (const Declaration& declared : block.declarations) {
      scope.push_back(&declared);
    }
    for (const Statement& statement : block.statements) {
      for (const Block& inner : statement.block) {
        visit(inner, scope);
      }
      if (statement.kind != Statement::Kind::instruction) {
        continue;
      }
      for (const auto& word : split(statement.name, ".:")) {
        if (const auto found = collective_words().find(word); found != collective_words().end()) {
          add_once(uses_, found->second);
        }
      }
      visit(statement.operands, scope);
    }
  }

  void visit(const std::vector<Operand>& operands, const Scope& scope) {
    for (const Operand& operand : operands) {
      visit(operand.elements, scope);
      if (operand.kind == Operand::Kind::name) {
        visit_name(operand.name.substr(0, operand.name.find('.')), scope);
      }
    }
  }

  void visit_name(const std::string& name, const Scope& scope) {
    if (unit_.functions.contains(name) || unit_.variables.contains(name)) {
      reach(name);
      return;
    }
    const bool is_declared = std::ranges::any_of(scope, [&](const Declaration* declared) {
      const auto& own = declared->name;
      return declared->is_numbered
                 ? name.starts_with(own) &&
                       name.find_first_not_of("0123456789", own.size()) == std::string::npos
                 : name == own;
    });
    // Any register that the code does not declare is one of the hardware's. Its clocks need no
    // particular launch.
    const bool is_clock = name.starts_with("%clock") || name.starts_with("%globaltimer");
    if (name.starts_with('%') && !is_declared && !is_clock) {
      const auto known = special_registers().find(name);
      add_once(uses_, known != special_registers().end() ? known->second : "the register " + name);
    }
  }

  const Unit& unit_;
  std::set<std::string> reached_;
  std::vector<std::string> waiting_;
  std::vector<std::string> uses_;
};

}  // namespace

std::vector<std::string> launch_uses(const Unit& unit, const std::string& name) {
  return Walk(unit).from(name);
}

}  // namespace ulpscope::ptx
