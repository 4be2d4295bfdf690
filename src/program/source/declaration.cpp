#include "src/program/source/declaration.h"

#include <dwarf.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <map>

#include "src/program/source/c_tokens.h"
#include "src/program/source/excerpting.h"
#include "src/program/source/globals.h"
#include "src/program/source/object_file.h"
#include "src/program/source/preprocessed.h"
#include "src/program/source/printing.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Strings = std::vector<std::string>;
using Symbol = ObjectFile::Symbol;
using enum Parameter::Passing;

const std::string pointer_name = "ulpscope_chosen";

/// A function, or a variable that outlasts a call.
struct Entity {
  Dwarf_Die entry;
  std::string name;  // With its namespaces and classes.
  bool can_be_named = true;
  bool is_local = false;

  bool is_of_library() const { return name.starts_with("std::") || name.starts_with("__"); }
};

std::optional<Dwarf_Addr> address_of(Dwarf_Die entry) {
  Dwarf_Addr address = 0;
  if (dwarf_lowpc(&entry, &address) == 0) {
    return address;
  }
  Dwarf_Attribute location;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&entry, DW_AT_location, &location), &steps, &count) == 0 &&
      count == 1 && steps->atom == DW_OP_addr) {
    return steps->number;
  }
  return std::nullopt;
}

bool is_thread_local(Dwarf_Die entry) {
  Dwarf_Attribute location;
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  return dwarf_getlocation(dwarf_attr(&entry, DW_AT_location, &location), &steps, &count) == 0 &&
         count == 2 &&
         (steps[1].atom == DW_OP_form_tls_address || steps[1].atom == DW_OP_GNU_push_tls_address);
}

void collect_statics(Dwarf_Die holder, std::map<Dwarf_Off, Entity>& found) {
  for (Dwarf_Die child : children_of(holder)) {
    if (dwarf_tag(&child) != DW_TAG_variable) {
      collect_statics(child, found);
    } else if (address_of(child) || is_thread_local(child)) {
      found.emplace(dwarf_dieoffset(&child), Entity{child, name_in(child), false, true});
    }
  }
}

std::vector<Dwarf_Die> parameters_of(Dwarf_Die function) {
  std::vector<Dwarf_Die> parameters;
  for (Dwarf_Die child : children_of(function)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_GNU_formal_parameter_pack) {
      std::ranges::move(children_of(child), std::back_inserter(parameters));
    } else if (tag == DW_TAG_formal_parameter || tag == DW_TAG_unspecified_parameters) {
      parameters.push_back(child);
    }
  }
  return parameters;
}

/// Such as "(float, double*)", by which overloads are told apart.
std::string types_of(Dwarf_Die function) {
  Strings types;
  for (const Dwarf_Die parameter : parameters_of(function)) {
    types.push_back(DebugType::of(parameter).spelling());
  }
  return "(" + join(types, ", ") + ")";
}

std::string without_qualifiers(std::string_view types) {
  std::string text;
  for (const auto& token : c_tokens(types)) {
    text += token == "const" || token == "&" || token == "void" ? "" : token.text;
  }
  return text;
}

/// The name in the source of an import that may be a variable of the user's.
std::optional<std::string> variable_name(const std::string& symbol) {
  const auto name = symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol;
  const bool is_of_library = name.starts_with("__") || name.starts_with("std::") ||
                             name == "stderr" || name == "stdout" ||
                             name == "_GLOBAL_OFFSET_TABLE_" || symbol.starts_with("_ZT");
  if (is_of_library || name.find('(') != std::string::npos) {
    return std::nullopt;
  }
  return name;
}

/// The user's source as one compiler describes it.
class Description {
 public:
  /// `more` follows the source, and `flags` the compiler's own.
  Description(const UserFunction& user, const HostCompiler& compiler, const std::string& more,
              const Strings& flags)
      : object_(object_for(user, compiler, more, flags)),
        user_(user),
        compiler_(compiler),
        more_(more),
        flags_(flags),
        long_double_(long_double_of(compiler)) {
    std::map<Dwarf_Off, Entity> declared;
    collect(object_.unit(), "", true, declared);
    for (auto& [offset, entity] : declared) {
      Dwarf_Attribute attribute;
      Dwarf_Die first;
      if (dwarf_formref_die(dwarf_attr(&entity.entry, DW_AT_specification, &attribute), &first) !=
              nullptr &&
          declared.contains(dwarf_dieoffset(&first))) {
        const Entity& declaration = declared.at(dwarf_dieoffset(&first));
        entity = {entity.entry, declaration.name, declaration.can_be_named};
      }
      if (const auto address = address_of(entity.entry)) {
        by_address_.emplace(*address, entity);
      } else if (dwarf_hasattr(&entity.entry, DW_AT_location) != 0) {
        thread_locals_.push_back(entity);
      }
    }
  }

  /// The function whose address the variable `pointer_name` holds; null if another file defines it.
  const Symbol* pointed_function() const {
    const auto& symbols = object_.symbols();
    const auto pointer = std::ranges::find(symbols, pointer_name, &Symbol::name);
    const auto reached =
        pointer == symbols.end() ? std::vector<Symbol>{} : object_.reached_from(*pointer);
    if (reached.size() < 2 || !reached[1].is_function || entity_of(reached[1]) == nullptr) {
      return nullptr;
    }
    return &*std::ranges::find(symbols, reached[1].name, &Symbol::name);
  }

  /// Throws unless `wanted` names exactly one of the functions that the object defines.
  const Symbol& function_named(const std::string& wanted) const {
    const auto bracket = std::min(wanted.find('('), wanted.size());
    const auto ending = "::" + std::string(trim(wanted.substr(0, bracket)));
    std::vector<const Symbol*> matches;
    std::map<Dwarf_Word, Strings> spellings;  // By line.
    for (const Symbol& symbol : object_.symbols()) {
      const Entity* entity = symbol.is_function ? entity_of(symbol) : nullptr;
      if (entity == nullptr || entity->is_of_library() ||
          unqualified(entity->name) != unqualified(wanted)) {
        continue;
      }
      const auto types = types_of(entity->entry);
      spellings[number_in(entity->entry, DW_AT_decl_line).value_or(0)].push_back(entity->name +
                                                                                 types);
      if (("::" + entity->name).ends_with(ending) &&
          (bracket == wanted.size() ||
           without_qualifiers(wanted.substr(bracket)) == without_qualifiers(types))) {
        matches.push_back(&symbol);
      }
    }
    if (matches.size() == 1) {
      return *matches.front();
    }
    Strings choices;
    for (const auto& [line, some] : spellings) {
      choices.insert(choices.end(), some.begin(), some.end());
    }
    throw choices.empty() ? Error("it defines no function '{}'", excerpt(wanted))
                          : Error("say which function is meant: '{}'", join(choices, "' or '"));
  }

  /// An empty `callee` stands for the function's own name.
  CDeclaration declaration_of(const Symbol& function, const std::string& callee) const {
    const Entity& entity = *entity_of(function);
    CDeclaration declaration{callee.empty() ? entity.name : callee};
    declaration.place = place_in(entity.entry);
    declaration.file_prints = std::ranges::any_of(object_.imports(), prints);
    add_result(DebugType::of(entity.entry), declaration);
    std::size_t position = 0;
    for (const Dwarf_Die parameter : parameters_of(entity.entry)) {
      declaration.parameters.push_back(read_parameter(parameter, ++position));
    }
    std::map<Dwarf_Off, GlobalVariable> variables;  // In the order of the source.
    std::optional<Strings> changing;
    for (const Symbol& symbol : object_.reached_from(function)) {
      const Entity* used = entity_of(symbol);
      const auto changes = [this, symbol, used, &changing] {
        return may_change(symbol, *used, changing);
      };
      if (symbol.is_function) {
        declaration.symbols.insert(symbol.name);
        declaration.function_names.insert(used == nullptr ? "" : unqualified(used->name));
      } else if (used != nullptr && !used->is_of_library() && (!used->is_local || changes())) {
        declaration.has_statics = declaration.has_statics || used->is_local;
        auto entry = used->entry;
        variables.emplace(
            dwarf_dieoffset(&entry),
            GlobalVariable{DebugType::of(entry), used->name, place_in(entry), used->can_be_named,
                           used->is_local, changes, [this, symbol] {
                             return object_.is_writable(symbol) && says_mutable();
                           }});
      }
    }
    for (const auto& [offset, variable] : variables) {
      add_global(variable, long_double_, declaration);
    }
    for (const auto& symbol : object_.imports_addressed_from(function)) {
      if (const auto name = variable_name(symbol)) {
        add_imported(*name, declaration);
      }
    }
    return declaration;
  }

 private:
  bool says_mutable() const {
    if (!says_mutable_) {
      says_mutable_ = false;
      for (const auto& [file, lines] : own_source(translate_with(compiler_, user_, "", {"-E"}))) {
        for (const auto& [number, text] : lines) {
          says_mutable_ = *says_mutable_ || text.find("mutable") != std::string::npos;
        }
      }
    }
    return *says_mutable_;
  }

  /// Empty if the source does not compile with `more` after it.
  std::optional<ObjectFile> object_with(const std::string& more) const {
    try {
      return ObjectFile(object_for(user_, compiler_, more, {}));
    } catch (const Error&) {
      throw_if_interrupted();
      return std::nullopt;
    }
  }

  /// clang does not describe a variable that another file defines, but it does a pointer to one.
  void add_imported(const std::string& name, CDeclaration& declaration) const {
    if (const auto object = object_with(fmt::format("__typeof__({})* {};\n", name, pointer_name))) {
      for (const Dwarf_Die entry : children_of(object->unit())) {
        if (name_in(entry) == pointer_name) {
          return add_global({.type = DebugType::of(entry).inner(),
                             .name = name,
                             .place = declaration.place,
                             .may_have_mutable_members = [this] { return says_mutable(); }},
                            long_double_, declaration);
        }
      }
    }
    // The name is that of an overloaded function, or else it is declared only inside a function.
    if (!object_with(fmt::format("namespace ulpscope_names {{ using ::{}; }}\n", name))) {
      declaration.opaque_globals.push_back({name, declaration.place});
    }
  }

  /// A static table that is never written does not survive the optimiser as one that can be.
  /// `survivors` keeps the symbols of those that do.
  bool may_change(const Symbol& symbol, const Entity& variable,
                  std::optional<Strings>& survivors) const {
    if (!object_.is_writable(symbol) || symbol.name.starts_with("_ZZNSt") ||
        symbol.name.starts_with("_ZZSt")) {
      return false;
    }
    if (object_.starts_at_zero(symbol)) {
      return true;
    }
    if (!survivors) {
      survivors.emplace();
      auto flags = flags_;
      flags.emplace_back("-O2");
      const ObjectFile optimised(object_for(user_, compiler_, more_, flags));
      for (const Symbol& one : optimised.symbols()) {
        if (optimised.is_writable(one)) {
          survivors->push_back(one.name);
        }
      }
    }
    return std::ranges::any_of(*survivors, [&](const std::string& name) {
      return name == symbol.name || name.starts_with(symbol.name + ".") ||
             name.starts_with(variable.name + ".");
    });
  }

  static std::string object_for(const UserFunction& user, const HostCompiler& compiler,
                                const std::string& more, const Strings& flags) {
    auto stage = unoptimised(compiler);
    stage.insert(stage.end(), {"-c", "-g2", "-gdwarf-4", "-gno-split-dwarf", "-fno-common",
                               "-fdata-sections", "-fplt", "-fno-debug-types-section"});
    stage.insert(stage.end(), flags.begin(), flags.end());
    return translate_with(compiler, user, more, stage);
  }

  static const Format& long_double_of(const HostCompiler& compiler) {
    const auto digits = compiler.value_of("__LDBL_MANT_DIG__");
    if (digits == "53") {
      return f64;
    }
    return digits == "64" ? f80 : f128;
  }

  static void collect(Dwarf_Die holder, const std::string& scope, bool can_be_named,
                      std::map<Dwarf_Off, Entity>& found) {
    for (Dwarf_Die child : children_of(holder)) {
      const int tag = dwarf_tag(&child);
      const auto name = name_in(child);
      const bool is_open = can_be_named && is_public(child, holder);
      if (tag == DW_TAG_namespace || tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
        collect(child, name.empty() ? scope : scope + name + "::", is_open, found);
      } else if (tag == DW_TAG_subprogram || tag == DW_TAG_variable || tag == DW_TAG_member) {
        found.emplace(dwarf_dieoffset(&child), Entity{child, scope + name, is_open});
      }
      if (tag == DW_TAG_subprogram) {
        collect_statics(child, found);
      }
    }
  }

  /// Null for a function inside a function, and for what the compiler made itself.
  const Entity* entity_of(const Symbol& symbol) const {
    if (symbol.is_thread_local) {
      // Its symbol is its name, or holds that with the length in front.
      const auto found = std::ranges::find_if(thread_locals_, [&](const Entity& one) {
        const auto name = unqualified(one.name);
        return symbol.name == name || symbol.name.starts_with(name + ".") ||
               symbol.name.ends_with("." + name) ||
               symbol.name.find(std::to_string(name.size()) + name) != std::string::npos;
      });
      return found == thread_locals_.end() ? nullptr : &*found;
    }
    const auto found = by_address_.find(symbol.address);
    return found == by_address_.end() ? nullptr : &found->second;
  }

  void add_result(DebugType type, CDeclaration& declaration) const {
    if (type.tag() == 0) {
      return;
    }
    const auto number = type.tag() == DW_TAG_reference_type ? type.inner() : type;
    const Format* format = number.format(long_double_);
    if (format == nullptr) {
      throw Error(
          "the return type '{}' is not a number; audit a function that calls this one and "
          "writes the parts through pointers",
          excerpt(type.spelling()));
    }
    declaration.parameters.push_back(
        {{"return", number.spelling(), format, returned, 1, false, true}, {}, number.bytes()});
  }

  DeclaredParameter read_parameter(Dwarf_Die entry, std::size_t position) const {
    const auto type = DebugType::of(entry);
    const auto name = name_in(entry).empty() ? fmt::format("_{}", position) : name_in(entry);
    const bool is_pointer = type.tag() == DW_TAG_pointer_type;
    const bool is_reference = type.tag() == DW_TAG_reference_type;
    const auto number = is_pointer || is_reference ? type.inner() : type;
    const Format* format = number.format(long_double_);
    if (format == nullptr) {
      throw Error(
          "the parameter '{}' is not a number, nor a pointer or reference to numbers; audit "
          "a function that takes those and calls this one",
          dwarf_tag(&entry) == DW_TAG_unspecified_parameters
              ? "..."
              : excerpt(type.spelling() + " " + name));
    }
    DeclaredParameter declared{{name, number.spelling(), format}, {}, number.bytes()};
    if (is_pointer || is_reference) {
      declared.parameter.passing = is_pointer ? pointer : reference;
      declared.parameter.is_const = number.is_const;
      declared.parameter.is_output = !number.is_const;
    }
    return declared;
  }

  ObjectFile object_;
  const UserFunction& user_;
  const HostCompiler& compiler_;
  std::string more_;
  Strings flags_;
  mutable std::optional<bool> says_mutable_;
  const Format& long_double_;
  std::map<Dwarf_Addr, Entity> by_address_;
  std::vector<Entity> thread_locals_;
};

/// Defines `pointer_name`, which makes the compiler choose the function and emit it.
std::string pointer_source(const std::string& callee, const std::string& types, bool is_c) {
  if (is_c) {
    // The first line gives an inline function a definition.
    return fmt::format("extern __typeof__({0}) {0};\n__typeof__({0})* {1} = {0};\n", callee,
                       pointer_name);
  }
  if (types.empty()) {
    return fmt::format("extern \"C\" {{ auto {} = &{}; }}\n", pointer_name, callee);
  }
  return pointer_picker(types) +
         fmt::format("extern \"C\" {{ auto {} = ulpscope_pick({}); }}\n", pointer_name, callee);
}

}  // namespace

std::string CDeclaration::text() const {
  std::string result = "void";
  Strings arguments;
  Strings globals;
  for (const auto& declared : parameters) {
    const Parameter& one = declared.parameter;
    const auto type =
        one.type == "long double" ? fmt::format("long double ({})", one.format->name) : one.type;
    if (one.passing == returned) {
      result = type;
    } else if (one.passing == global) {
      globals.push_back(fmt::format("{} {}", type, one.name) +
                        (one.elements == 1 ? "" : fmt::format("[{}]", one.elements)));
    } else {
      arguments.push_back(type + (one.passing == pointer ? "*" : "") +
                          (one.passing == reference ? "&" : ""));
    }
  }
  std::ranges::sort(globals);
  return fmt::format("{} {}({}){}", result, callee, join(arguments, ", "),
                     globals.empty() ? "" : " with the globals " + join(globals, ", "));
}

std::string translate_with(const HostCompiler& compiler, UserFunction user, const std::string& more,
                           Strings stage) {
  user.source += fmt::format("\n#line 1 \"{}\"\n{}", user_file_name, more);
  user.signature = std::make_shared<Signature>();
  return compiler.translate(kernel_for_function(std::make_shared<UserFunction>(std::move(user))),
                            stage);
}

Strings unoptimised(const HostCompiler& compiler) {
  Strings flags{"-O0", "-w", "-fno-lto", "-ffunction-sections"};
  if (compiler.defines("__FAST_MATH__")) {  // -O0 takes back what -Ofast gave.
    flags.emplace_back("-ffast-math");
  }
  return flags;
}

CDeclaration read_declaration(const UserFunction& user, const HostCompiler& compiler) {
  const auto& wanted = user.name;
  const auto bracket = std::min(wanted.find('('), wanted.size());
  const auto scope = template_scope(user.source, wanted);
  const auto callee = scope.value_or("") + std::string(trim(wanted.substr(0, bracket)));
  const bool has_arguments = callee.find('<') != std::string::npos;
  std::optional<Description> direct;
  try {
    direct.emplace(user, compiler,
                   pointer_source(callee, wanted.substr(bracket), is_c_file(user.file)), Strings{});
  } catch (const Error&) {
    throw_if_interrupted();  // Otherwise the list of all functions tells what is wrong.
  }
  if (const Symbol* function = direct ? direct->pointed_function() : nullptr) {
    return direct->declaration_of(*function, callee);
  }
  const Description all(user, compiler, "",
                        compiler.toolchain() == Toolchain::clang
                            ? Strings{"-femit-all-decls"}
                            : Strings{"-fkeep-inline-functions", "-fkeep-static-functions"});
  if (scope && (has_arguments || bracket == wanted.size())) {
    throw has_arguments
        ? Error("the compiler cannot make one function of '{}'", excerpt(wanted))
        : Error("{0} is a template; give its arguments, as in --function '{0}<float>'", wanted);
  }
  return all.declaration_of(all.function_named(wanted), "");
}

}  // namespace ulpscope
