#include "src/commands/audit/builds/target_source.h"

#include <algorithm>
#include <cctype>

#include "device/cuda/nvrtc.h"
#include "device/host/compiler.h"
#include "src/program/routine/scalar_program.h"
#include "src/program/source/c_tokens.h"
#include "src/program/source/excerpting.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Names = std::set<std::string>;

// The C library derives these from the compiler's own.
const MacroValues library_macros{{"FP_FAST_FMA", "__FP_FAST_FMA"},
                                 {"FP_FAST_FMAF", "__FP_FAST_FMAF"},
                                 {"FLT_EVAL_METHOD", "__FLT_EVAL_METHOD__"}};

/// Whether a compiler may define it. Those that describe the language must stay clang's own.
bool is_predefined(const std::string& name) {
  const bool is_of_language = name == "__cplusplus" || name.starts_with("__STDC") ||
                              name.starts_with("__cpp_") || name.starts_with("__has_");
  return (name.starts_with("__") && !is_of_language) || name == "_OPENMP" ||
         library_macros.contains(name);
}

bool is_number(std::string_view value) {
  return !value.empty() && std::isdigit(static_cast<unsigned char>(value.front())) != 0;
}

/// What the directives of the user's own files mention.
struct Directives {
  Names predefined;
  Names standard_headers;
  bool asks_for_extensions = false;
};

Directives directives_in(const UserFunction& user) {
  const auto c_headers = split("assert complex fenv float limits math stdint stdio stdlib string");
  const auto text = with_headers(user);
  auto tokens = c_tokens(text);
  std::erase_if(tokens, [](const CToken& token) { return !token.is_in_directive; });
  Directives found;
  bool is_condition = false;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string name(tokens[index].text);
    if (index > 0 && tokens[index - 1] == "#") {
      is_condition = name.starts_with("if") || name.starts_with("elif");
    }
    if (is_condition && is_predefined(name)) {
      found.predefined.insert(name);
    }
    found.asks_for_extensions = found.asks_for_extensions || name == "_GNU_SOURCE";
    if (name == "include" && index + 3 < tokens.size() && tokens[index + 1] == "<") {
      const std::string stem(tokens[index + 2].text);
      if (tokens[index + 3] == ">") {
        found.standard_headers.insert(stem);
      } else if (std::ranges::count(c_headers, stem) != 0) {
        found.standard_headers.insert(stem + ".h");
      }
    }
  }
  return found;
}

MacroValues ask_host(const HostCompiler& compiler, const Names& names) {
  MacroValues values;
  for (const auto& name : names) {
    values[name] =
        compiler.value_of(library_macros.contains(name) ? library_macros.at(name) : name);
  }
  return values;
}

/// NVRTC has no -E, so a kernel carries the values into comments of its PTX.
MacroValues ask_nvrtc(std::string capability, const Names& names) {
  std::string source =
      "#define SPELT(...) #__VA_ARGS__\n#define VALUE(...) SPELT(__VA_ARGS__)\n"
      "__global__ void macros() {\n";
  for (const auto& name : names) {
    source +=
        fmt::format("#ifdef {0}\nasm volatile(\"// macro {0} \" VALUE({0}));\n#endif\n", name);
  }
  std::erase(capability, '.');
  constexpr auto product = nvrtc::Product::ptx;
  const auto ptx = nvrtc::compile({{"macros.cu", source + "}\n"}},
                                  nvrtc::options_for(std::stoi(capability), {}, product), product);
  MacroValues values;
  for (const auto& line : split(ptx, "\n")) {
    if (const auto words = split(line); words.size() > 2 && words[1] == "macro") {
      values[words[2]] = words.size() > 3 ? words[3] : "1";
    }
  }
  return values;
}

MacroValues predefined_by(const TargetRecipe& recipe, const TargetDescription& description,
                          const Names& names) {
  MacroValues values;
  if (names.empty()) {
    return values;
  }
  if (recipe.is_cpu()) {
    values = ask_host(HostCompiler(recipe.compiler, description.flags), names);
  } else if (description.toolchain == Toolchain::nvrtc) {
    values = ask_nvrtc(description.capability, names);
  } else if (names.contains("__OPENCL_VERSION__")) {
    values["__OPENCL_VERSION__"] = "120";  // The version that kernels are written in.
  }
  // The others, such as __device__, are parts of a compiler and no choice of lines.
  std::erase_if(values, [](const auto& one) { return !is_number(one.second); });
  return values;
}

/// The source between lines that give the compiler's macros the target's values, and then restore
/// them. The standard headers come first, since they must know that clang is reading them.
std::string with_predefined(const UserFunction& user, const MacroValues& macros) {
  const auto [names, headers, asks_for_extensions] = directives_in(user);
  const bool is_clang = has_reference_compiler();
  auto own = is_clang ? ask_host(HostCompiler(reference_compiler(), {}), names)
                      : ask_nvrtc(std::to_string(routine::reference_capability), names);
  std::string before;
  std::string after;
  for (const auto& name : names) {
    const auto value = macros.contains(name) ? macros.at(name) : "";
    if (value != own[name] && (!value.empty() || is_number(own[name]))) {
      before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
      before += value.empty() ? "" : fmt::format("#define {} {}\n", name, value);
      after += fmt::format("#pragma pop_macro(\"{}\")\n", name);
    }
  }
  if (before.empty()) {
    return user.source;
  }
  std::string first = asks_for_extensions ? "#define _GNU_SOURCE\n" : "";
  for (const auto& header : headers) {
    if (header.ends_with(".h") || !is_c_file(user.file)) {
      first += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
    }
  }
  const bool lacks_qualifiers = is_clang && macros.contains("__CUDACC__");
  for (const auto& qualifier : split(lacks_qualifiers ? "host device global" : "")) {
    first += fmt::format("#define __{}__\n", qualifier);
  }
  return first + before + "#line 1\n" + user.source + "\n\n" + after;
}

}  // namespace

MacroValues macros_of(const AuditedFunction& function, const TargetRecipe& recipe,
                      const TargetDescription& description) {
  auto values = predefined_by(recipe, description, directives_in(*function.for_cpu).predefined);
  for (const auto& flag : recipe.macros()) {
    const auto equals = flag.find('=');
    if (flag.starts_with("-I")) {
      values["-I"] += flag + "\n";
    } else if (flag.starts_with("-U")) {
      values.erase(flag.substr(2));
      values[flag] = "";
    } else {
      values[flag.substr(2, equals - 2)] =
          equals == std::string::npos ? "1" : flag.substr(equals + 1);
    }
  }
  // Our own are read by the worker, and by no user's source.
  std::erase_if(values, [](const auto& one) { return one.first.find("ULPSCOPE_") <= 2; });
  return values;
}

std::set<std::string> differing_macros(const MacroValues& first, const MacroValues& second) {
  MacroValues unshared;
  std::ranges::set_symmetric_difference(first, second, std::inserter(unshared, unshared.end()));
  Names names;
  for (const auto& [name, value] : unshared) {
    names.insert(name);
  }
  return names;
}

void read_program_under(AuditedFunction& function, const MacroValues& macros) {
  UserFunction user = macros.contains("__CUDACC__") ? *function.for_gpu : *function.for_cpu;
  for (const auto& [name, value] : macros) {
    if (name == "-I") {
      std::ranges::move(split(value, "\n"), std::back_inserter(user.preprocessor));
    } else if (name.starts_with("-U")) {
      user.preprocessor.push_back(name);
    } else if (!is_predefined(name) || !directives_in(user).predefined.contains(name)) {
      user.preprocessor.push_back(fmt::format("-D{}={}", name, value));
    }
  }
  user.source = with_predefined(user, macros);
  function.program.reset();
  read_program(function, user);
}

void follow_macros_of(AuditedFunction& function, const TargetRecipe& recipe) {
  if (!function.program || directives_in(*function.for_cpu).predefined.empty()) {
    return;
  }
  std::unique_ptr<Target> target;
  try {
    target = recipe.open();
  } catch (const Error&) {
    return;  // Its build is skipped with this reason.
  }
  read_program_under(function, macros_of(function, recipe, target->description()));
}

}  // namespace ulpscope::audit
