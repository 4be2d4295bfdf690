#include "src/program/routine/gcc_reader.h"

#include <dwarf.h>

#include <algorithm>

#include "device/ptx/symbols.h"
#include "device/signature.h"
#include "src/program/routine/interface_builder.h"
#include "src/program/routine/native_sources.h"
#include "src/program/rtl/callee.h"
#include "src/program/rtl/descriptions.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

rtl::Callee callee_in(rtl::Compiler& compiler, const UserFunction& made) {
  const rtl::Unit& first = compiler.add(made);
  for (const UserFunction& other : made.others) {
    compiler.add(other);
  }
  for (const auto& symbol : first.functions.at("ulpscope_which").symbols) {
    if (const auto found = rtl::resolve(compiler.units(), first, symbol);
        found && found->is_function()) {
      return {*found, rtl::reach_of(compiler.units(), {*found})};
    }
  }
  throw Error("none of the files defines '{}'", excerpt(made.name));
}

/// A caller cannot name it.
bool is_hidden(const std::string& symbol) {
  return symbol.starts_with("_ZZ") || symbol.starts_with("_ZGV") || symbol.find('.') != symbol.npos;
}

void describe(rtl::Callee& callee) {
  const rtl::Descriptions entries(callee.reach);
  const auto entry = entries.of(callee.entry);
  if (!entry) {
    throw Error("the compiler's debugging information does not describe it");
  }
  InterfaceBuilder builder;
  builder.add_result(DebugType::of(*entry));
  builder.add_parameters(*entry, rtl::is_passed_by_address);
  for (const rtl::Definition& one : callee.reach.definitions) {
    if (one.is_function() || !one.variable().is_writable || is_hidden(one.symbol)) {
      continue;
    }
    const auto name = ptx::source_name(one.symbol);
    const auto variable = entries.of(one);
    if (!variable || !callee.symbols.emplace(name, one.symbol).second) {
      callee.unsupplied[one] = name + ", which is not described, or has a namesake in another file";
    } else if (one.variable().pointers.empty()) {  // Else the source itself sets its pointers.
      callee.supplied[one] = name;
      builder.add_holder(
          {Holder::Kind::variable, name, one.variable().bytes, one.variable().has_initializer},
          DebugType::of(*variable));
    }
  }
  callee.interface = builder.finish();
}

std::string call_of(const rtl::Callee& callee) {
  std::vector<std::string> places;
  for (const Holder& holder : callee.interface.holders) {
    if (holder.kind == Holder::Kind::parameter) {
      places.push_back(fmt::format("PARAMETER({})", places.size()));
    }
  }
  std::string text =
      fmt::format("void* const places[] = {{{}}};\nulpscope_invoke(places);\n", join(places, ", "));
  for (const Descriptor& one : callee.interface.descriptors) {
    text = around_vector(callee.address_of(one.place), one, text);
  }
  return text;
}

}  // namespace

std::shared_ptr<Reading> read_through_gcc(const UserFunction& user) {
  auto compiler = std::make_unique<rtl::Compiler>("gcc");
  rtl::Callee callee = callee_in(*compiler, source_for_gcc(user, nullptr));
  describe(callee);
  if (is_c_file(user.file) || callee.interface.is_polymorphic ||
      callee.interface.returns_vector) {  // Its caller needs the interface.
    const auto source = source_for_gcc(user, &callee.interface);
    compiler = std::make_unique<rtl::Compiler>("gcc");
    callee = callee_in(*compiler, source);
    describe(callee);
  }
  return callee.reading(*compiler, {user, native_source(user, callee.interface)}, "",
                        callee.variable_declarations() + "void ulpscope_invoke(void* const*);\n",
                        call_of(callee));
}

}  // namespace ulpscope::routine
