#include "src/program/rtl/callee.h"

#include <algorithm>

#include "device/embedded_file.h"
#include "device/ptx/assembler.h"
#include "src/program/routine/run/instructions.h"
#include "src/program/rtl/program.h"

namespace ulpscope::rtl {

using routine::Holder;

std::string Callee::variable_declarations() const {
  std::string text;
  for (std::size_t number = 0; number < interface.holders.size(); ++number) {
    if (const Holder& holder = interface.holders[number]; holder.is_variable()) {
      text += fmt::format("extern char variable_{}[{}] __asm__(\"{}\");\n", number,
                          holder.initial.size(), symbols.at(holder.name));
    }
  }
  return text;
}

std::string Callee::address_of(const AddressPlace& place) const {
  const Holder& holder = interface.holders[place.argument];
  const auto start =
      holder.address_place
          ? "*(char**)" + address_of(*holder.address_place)
          : fmt::format(fmt::runtime(holder.is_variable() ? "variable_{}" : "PARAMETER({})"),
                        place.argument);
  return fmt::format("({} + {})", start, place.offset);
}

std::shared_ptr<routine::Reading> Callee::reading(Compiler& compiler, Routine code,
                                                  const std::string& runtime,
                                                  const std::string& declarations,
                                                  const std::string& call) const {
  std::string text = declarations + "#define PARAMETER(n) ulpscope_parameter_##n\n";
  std::string before;
  std::string after;
  std::vector<std::size_t> parameter_bytes;
  for (std::size_t number = 0; number < interface.holders.size(); ++number) {
    if (const Holder& holder = interface.holders[number]; holder.kind == Holder::Kind::parameter) {
      text += fmt::format("extern char PARAMETER({})[];\n", number);
      parameter_bytes.push_back(holder.initial.size());
    } else if (holder.address_place) {  // Results behind a new pointer would not be compared.
      const auto pointer = "*(char**)" + address_of(*holder.address_place);
      before += fmt::format("char* const before_{} = {};\n", number, pointer);
      after += fmt::format("if ({} != before_{}) ulpscope_moves_memory();\n", pointer, number);
    }
  }
  code.keeps_state = std::ranges::any_of(reach.definitions, [&](const Definition& one) {
    return !one.is_function() && one.variable().is_writable && !supplied.contains(one) &&
           one.symbol.find("_MOD___") == std::string::npos;
  });
  compiler.add_own(embedded_file("c_runtime.c").text + runtime);
  const Unit& caller = compiler.add_own(
      fmt::format("{}void ulpscope_moves_memory(void);\nvoid ulpscope_model(void) {{\n{}{}{}}}\n",
                  text, before, call, after));
  auto [whole, files] =
      translate(compiler.units(),
                {{&caller, "ulpscope_model"}, entry, parameter_bytes, supplied, unsupplied});
  const ptx::Program program = ptx::tidied(std::move(whole));
  const auto name = code.for_gpu.name;
  return std::make_shared<routine::Reading>(routine::Reading{
      name, false, interface, std::move(code), ptx::Machine(program), ptx::Machine(program),
      routine::instructions_of(program, files), "", false, true});
}

}  // namespace ulpscope::rtl
