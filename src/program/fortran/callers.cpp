#include "src/program/fortran/callers.h"

#include "device/embedded_file.h"
#include "device/signature.h"
#include "support/text.h"

namespace ulpscope::fortran {
namespace {

UserFunction with_project(const Project& project, const rtl::Definition& entry,
                          std::string source) {
  return {"",     "ulpscope_caller.c",           std::move(source),
          {"-w"}, std::make_shared<Signature>(), project.sources_for(entry)};
}

}  // namespace

std::string declarations_for(const Procedure& procedure) {
  std::string text = embedded_file("fortran_descriptor.h").text + procedure.variable_declarations();
  std::vector<std::string> types;
  for (const auto& parameter : procedure.parameters) {
    types.push_back(fmt::format("Type{}", types.size()));
    text += fmt::format("typedef {} {};\n", parameter.type, types.back());
  }
  return fmt::format("{}typedef {} Result;\nextern Result procedure({}) __asm__(\"{}\");\n", text,
                     procedure.result_type, types.empty() ? "void" : join(types, ", "),
                     procedure.entry.symbol);
}

std::string call_of(const Procedure& procedure) {
  const routine::Interface& interface = procedure.interface;
  std::string text;
  for (const routine::Descriptor& one : interface.descriptors) {
    const auto place = "((Descriptor*)" + procedure.address_of(one.place) + ")";
    for (std::size_t axis = 0; axis < one.rank; ++axis) {
      text +=
          one.has_lower_bounds ? "" : fmt::format("{}->dimension[{}].lower = 1;\n", place, axis);
      text += one.is_single ? fmt::format("{}->dimension[{}].upper = 1;\n", place, axis) : "";
    }
    text +=
        fmt::format("describe({}, {}, {}, {});\n", place, one.rank, one.element_bytes, one.type);
  }
  for (const auto& [place, table] : interface.method_tables) {
    if (procedure.symbols.contains(table)) {
      text += fmt::format("{{ extern char {0}[] __asm__(\"{1}\"); *(char**){2} = {0}; }}\n", table,
                          procedure.symbols.at(table), procedure.address_of(place));
    }
  }
  std::vector<std::string> given;
  std::size_t holder = 0;
  for (const auto& parameter : procedure.parameters) {
    const auto value = parameter.value.empty()
                           ? fmt::format("*(Type{}*)PARAMETER({})", given.size(), ++holder)
                           : parameter.value;
    given.push_back(
        parameter.presence.empty() ? value : fmt::format("{} ? {} : 0", parameter.presence, value));
  }
  return fmt::format(
      "{}{}procedure({});\n", text,
      procedure.result_type == "void" ? "" : "**(Result**)PARAMETER(0) = ", join(given, ", "));
}

UserFunction caller_for_cpu(const Project& project, const Procedure& procedure) {
  std::string text = declarations_for(procedure) + "#define PARAMETER(n) (char*)places[n]\n";
  // The model stops before any of these is called, so that the rest of a program need not be there.
  for (const auto& symbol : procedure.reach.undefined) {
    if ((symbol.ends_with('_') || symbol.find("_MOD_") != symbol.npos) &&
        !symbol.starts_with("__ieee_")) {
      text += fmt::format(
          "void missing_{0}(void) __asm__(\"{1}\") __attribute__((weak));\n"
          "void missing_{0}(void) {{ __builtin_abort(); }}\n",
          text.size(), symbol);
    }
  }
  std::string before;
  std::string after;
  for (std::size_t number = 0; number < procedure.interface.holders.size(); ++number) {
    if (procedure.interface.holders[number].is_variable()) {
      before += fmt::format("__builtin_memcpy(variable_{0}, places[{0}], sizeof variable_{0});\n",
                            number);
      after += fmt::format("__builtin_memcpy(places[{0}], variable_{0}, sizeof variable_{0});\n",
                           number);
    }
  }
  return with_project(
      project, procedure.entry,
      fmt::format("{}void ulpscope_run(void* const* places, const void* launch) {{\n{}{}{}}}\n",
                  text, before, call_of(procedure), after));
}

UserFunction setup_source(const UserFunction& user, const std::string& setup) {
  Project project(user);
  const Procedure procedure(project, user.name);
  const Procedure first(project, setup);
  if (!first.parameters.empty()) {
    throw Error("{} takes arguments; name a subroutine that takes none", setup);
  }
  std::string body;
  for (std::size_t number = 0; number < procedure.interface.holders.size(); ++number) {
    if (procedure.interface.holders[number].is_variable()) {
      body += fmt::format("ulpscope_keep(variable_{0}, sizeof variable_{0});\n", number);
    }
  }
  return with_project(
      project, first.entry,
      fmt::format("{}void set_up(void) __asm__(\"{}\");\n"
                  "void ulpscope_keep(const void*, __SIZE_TYPE__);\n"
                  "void ulpscope_set_up(int argc, char** argv) {{\nset_up();\n{}}}\n",
                  procedure.variable_declarations(), first.entry.symbol, body));
}

}  // namespace ulpscope::fortran
