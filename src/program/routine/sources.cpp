#include "src/program/routine/sources.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <sstream>

#include "device/cuda/file_compiler.h"
#include "device/embedded_file.h"
#include "device/includes.h"
#include "device/routine.h"
#include "device/signature.h"
#include "src/program/source/c_tokens.h"
#include "src/program/source/excerpting.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

constexpr std::string_view gpu_macro = "__CUDA_ARCH__";
constexpr std::string_view own_lines = "\n#line 1 \"ulpscope_caller.cpp\"\n";

UserFunction spliced(UserFunction user) {
  user.source = with_headers(user, /*keeps_lines=*/true);
  return user;
}

std::vector<Definition> definitions_of(const std::string& name, const std::vector<CToken>& tokens) {
  auto all = definitions_in(tokens);
  std::erase_if(all, [&](const Definition& one) { return tokens[one.name] != unqualified(name); });
  return all;
}

/// Defines ULPSCOPE_CHOSEN as the routine's address. The user may have left out its namespaces.
std::string choice_of(const UserFunction& user) {
  const auto bracket = std::min(user.name.find('('), user.name.size());
  auto callee = user.name.substr(0, bracket);
  const auto whole = spliced(user).source;
  const auto tokens = code_tokens(whole);
  const auto definitions = definitions_of(user.name, tokens);
  if (definitions.size() == 1 && callee.find("::") >= callee.find('<')) {
    for (const auto scope : definitions[0].scope | std::views::reverse) {
      callee.insert(0, scope.empty() ? "" : std::string(scope) + "::");
    }
  }
  if (definitions.size() == 1 && definitions[0].first != definitions[0].specifiers &&
      user.name.find_first_of("<(") == std::string::npos) {
    throw Error("{0} is a template; give its arguments, as in '{0}<float>'", user.name);
  }
  return bracket == user.name.size()
             ? fmt::format("{}#define ULPSCOPE_CHOSEN &{}\n", own_lines, callee)
             : fmt::format("{}{}#define ULPSCOPE_CHOSEN ulpscope_pick({})\n", own_lines,
                           pointer_picker(user.name.substr(bracket)), callee);
}

/// Puts __device__ before each declaration of the variable that lies outside all functions.
void move_to_gpu(std::string& source, const std::string& variable) {
  const auto tokens = code_tokens(source);
  const auto definitions = definitions_in(tokens);
  std::set<std::size_t, std::greater<>> places;
  auto next = definitions.begin();
  for (std::size_t index = 0, start = 0; index + 1 < tokens.size(); ++index) {
    const CToken& token = tokens[index];
    if (next != definitions.end() && index >= next->first) {
      index = (next++)->last;
      start = index + 1;
    } else if (token == "(") {
      index = closing_bracket(tokens, index);
    } else if (token == ";" || token == "{" || token == "}") {
      start = index + 1;
    } else if (token == unqualified(variable) &&
               std::find(&tokens[start], &token, "__device__") == &token &&
               std::string_view("=[;,{").find(tokens[index + 1].text) != std::string_view::npos &&
               index > start &&
               (tokens[index - 1].is_name() || tokens[index - 1] == "," ||
                tokens[index - 1] == "*")) {
      places.insert(tokens[start].text.data() - source.data());
    }
  }
  for (const auto place : places) {
    source.insert(place, "__device__ ");
  }
}

/// Replaces each of those names wherever it is no member.
std::string with_names_replaced(const std::string& source,
                                const std::map<std::string_view, std::string_view>& names) {
  std::string text;
  std::size_t done = 0;
  std::string_view before;
  for (const CToken& token : c_tokens(source)) {
    if (const auto found = names.find(token.text); found != names.end() && before != "." &&
                                                   before != "->" &&
                                                   !(token.is_in_directive && before == "<")) {
      const std::size_t place = token.text.data() - source.data();
      text.append(source, done, place - done).append(found->second);
      done = place + token.text.size();
    }
    before = token.text;
  }
  return text.append(source, done);
}

/// Without the toolkit's headers that only a GPU's compiler can read.
std::string without_gpu_headers(const std::string& source) {
  std::string text =
      "namespace cooperative_groups {} namespace cub {} namespace nvcuda { namespace wmma {} }\n";
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    const auto name = included_name(line).value_or("");
    const bool is_for_gpu = std::ranges::any_of(
        split("cooperative_groups cub/ mma.h cuda_pipeline cuda/pipeline cuda/barrier"),
        [&](const std::string& start) { return name.starts_with(start); });
    text += (is_for_gpu ? "" : line) + "\n";
  }
  return text;
}

std::string caller_in_c(const std::string& name, const Interface& interface) {
  static const std::map<const Format*, std::string> types{
      {&f32, "float"}, {&f64, "double"}, {&boolean, "_Bool"}};
  const auto place = [&](std::size_t argument) {
    for (const Quantity& one : interface.quantities) {
      const Format& format = one.format_of(0);
      if (one.argument == argument && one.name == interface.holders[argument].name) {
        return fmt::format(
            "*({}*)places[{}]",
            types.contains(&format)
                ? types.at(&format)
                : fmt::format("__{}INT{}_TYPE__", format.name[0] == 'u' ? "U" : "", format.width),
            argument);
      }
    }
    return fmt::format("*(void**)places[{}]", argument);
  };
  std::vector<std::string> given;
  std::string result;
  for (std::size_t argument = 1; argument < interface.holders.size(); ++argument) {
    if (interface.holders[argument].kind == Holder::Kind::parameter) {
      given.push_back(place(argument));
    } else if (interface.holders[argument].name == "return") {
      result = place(argument) + " = ";
    }
  }
  return fmt::format("{}{}({})", result, name, join(given, ", "));
}

}  // namespace

bool is_marked_as_kernel(const UserFunction& user) {
  const auto whole = spliced(user).source;
  const auto tokens = code_tokens(whole);
  return std::ranges::any_of(definitions_of(user.name, tokens), [&](const Definition& one) {
    return std::find(&tokens[one.first], &tokens[one.name], "__global__") != &tokens[one.name];
  });
}

bool asks_for_gpu(const UserFunction& user) {
  return spliced(user).source.find(gpu_macro) != std::string::npos;
}

UserFunction kernel_source(const UserFunction& user) {
  auto made = user;
  made.source =
      fmt::format("{}{}\n{}extern \"C\" {{ __device__ auto* {} = ULPSCOPE_CHOSEN; }}\n",
                  line_directive(user.file, 1), user.source, choice_of(user), routine_entry);
  return made;
}

UserFunction function_source(const UserFunction& user, bool as_on_cpu,
                             const std::vector<std::string>& variables) {
  auto made = user;
  made.source = reachable_part(spliced(user), "__host__ __device__ ");
  for (const auto& variable : variables) {
    move_to_gpu(made.source, variable);
  }
  std::map<std::string_view, std::string_view> names{
      {"stderr", "nullptr"},           {"stdout", "nullptr"},
      {"fprintf", "ulpscope_fprintf"}, {"fflush", "ulpscope_fprintf"},
      {"calloc", "ulpscope_calloc"},   {"cout", "ulpscope_stream()"},
      {"cerr", "ulpscope_stream()"},   {"endl", "ulpscope_stream()"}};
  if (made.source.find("<vector>") != std::string::npos) {
    names.emplace("vector", "ulpscope_vector");
  }
  if (as_on_cpu) {
    names.emplace(gpu_macro, "ulpscope_not_on_gpu");
  }
  made.source = embedded_file("routine_stand_ins.h").text + with_names_replaced(made.source, names);
  made.preprocessor.emplace_back("-D__builtin_memmove=memcpy");  // For std::copy.
  if (is_c_file(user.file)) {
    made.source.insert(0, "#define restrict __restrict__\n#define _Bool bool\n");
  }
  made.source += choice_of(user) + embedded_file("routine_caller.h").text;
  return made;
}

UserFunction native_source(const UserFunction& user, const Interface& interface) {
  auto made = user;
  if (is_cuda_file(user.file)) {
    made.source =
        "#include <cuda_runtime.h>\n" + without_gpu_headers(reachable_part(spliced(user)));
  } else {
    made.source = line_directive(user.file, 1) + user.source;
  }
  for (const auto& folder : cuda_files::header_folders()) {
    made.preprocessor.insert(made.preprocessor.end(), {"-isystem", folder});
  }
  made.preprocessor.insert(made.preprocessor.end(), {"-w"});
  std::string before;
  std::string after;
  for (std::size_t argument = 0; argument < interface.holders.size(); ++argument) {
    if (const Holder& holder = interface.holders[argument]; holder.is_variable()) {
      // One that is const already holds these bytes, and may lie where nothing can be written.
      before += fmt::format(
          "  if (__builtin_memcmp((void*)&{0}, places[{1}], sizeof {0})) "
          "__builtin_memcpy((void*)&{0}, places[{1}], sizeof {0});\n",
          holder.name, argument);
      after += fmt::format("  __builtin_memcpy(places[{1}], (void*)&{0}, sizeof {0});\n",
                           holder.name, argument);
    }
  }
  const bool is_c = is_c_file(user.file);
  made.source += is_c ? std::string(own_lines)
                      : choice_of(user) + embedded_file("routine_caller.h").text + "extern \"C\" ";
  made.source += fmt::format(
      "void ulpscope_run(void* const* places, const void* launch) {{\n{}  {};\n{}}}\n", before,
      is_c ? caller_in_c(user.name, interface) : "ulpscope_call_at(ULPSCOPE_CHOSEN, places)",
      after);
  return made;
}

}  // namespace ulpscope::routine
