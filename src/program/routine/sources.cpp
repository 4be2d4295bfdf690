#include "src/program/routine/sources.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "device/embedded_file.h"
#include "device/routine.h"
#include "device/signature.h"
#include "src/program/source/c_tokens.h"
#include "src/program/source/excerpting.h"
#include "support/text.h"

namespace ulpscope::routine {
namespace {

constexpr std::string_view gpu_macro = "__CUDA_ARCH__";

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

/// So that a private method can be called.
std::string with_public_members(const std::string& source) {
  std::string text = with_names_replaced(source, {{"private", "public"}, {"protected", "public"}});
  const auto tokens = code_tokens(text);
  std::set<std::size_t, std::greater<>> places;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view before = index == 0 ? "" : tokens[index - 1].text;
    if (tokens[index] == "class" && before != "enum" && before != "<" && before != ",") {
      const auto next =
          std::find_if(tokens.begin() + std::ptrdiff_t(index), tokens.end(), [](const CToken& one) {
            return one == "{" || one == ";" || one == "(" || one == ")" || one == "=";
          });
      if (next != tokens.end() && *next == "{") {
        places.insert(next->text.data() + 1 - text.data());
      }
    }
  }
  for (const auto place : places) {
    text.insert(place, "public:");
  }
  return text;
}

/// Spells C's `float complex` and C++'s `complex` as the class of kernels/routine_complex.h.
std::string with_complex_class(const std::string& source, bool is_c) {
  const auto tokens = c_tokens(source);
  const auto is_real = [](const CToken& one) { return one == "float" || one == "double"; };
  std::string text;
  std::size_t done = 0;
  const auto replace = [&](std::size_t first, std::size_t last, const std::string& words) {
    text.append(source, done, tokens[first].text.data() - source.data() - done).append(words);
    done = tokens[last].text.data() + tokens[last].text.size() - source.data();
  };
  for (std::size_t index = 1; index + 3 < tokens.size(); ++index) {
    if (tokens[index] != "complex" && tokens[index] != "_Complex") {
      continue;
    }
    const std::size_t real = is_real(tokens[index - 1]) ? index - 1 : index + 1;
    if (is_c && tokens[index - 1] == "<" && tokens[index + 1] == ".") {
      replace(index, index, "math");
    } else if (is_c && is_real(tokens[real])) {
      replace(std::min(index, real), std::max(index, real),
              fmt::format("ulpscope_complex<{}>", tokens[real].text));
    } else if (!is_c && tokens[index + 1] == "<" && source.find("<complex>") != source.npos &&
               (tokens[index - 1] != "::" ||
                (tokens[index - 2] == "std" && tokens[index - 3] != "::"))) {
      replace(index, index, "ulpscope_complex");
    }
  }
  return text.append(source, done);
}

}  // namespace

UserFunction spliced(UserFunction user) {
  user.source = with_headers(user, /*keeps_lines=*/true);
  user.others.clear();
  return user;
}

std::vector<Definition> definitions_of(const std::string& name, const std::vector<CToken>& tokens) {
  auto all = definitions_in(tokens);
  std::erase_if(all, [&](const Definition& one) { return tokens[one.name] != unqualified(name); });
  return all;
}

std::string choice_of(const UserFunction& user) {
  const auto bracket = std::min(user.name.find('('), user.name.size());
  auto callee = user.name.substr(0, bracket);
  const auto whole = spliced(user).source;
  const auto tokens = code_tokens(whole);
  const auto definitions = definitions_of(user.name, tokens);
  if (definitions.size() == 1 && callee.find("::") >= callee.find('<')) {
    if (const std::size_t name = definitions[0].name; name >= 2 && tokens[name - 1] == "::") {
      callee.insert(0, std::string(tokens[name - 2].text) + "::");
    }
    for (const auto scope : definitions[0].scope | std::views::reverse) {
      callee.insert(0, scope.empty() ? "" : std::string(scope) + "::");
    }
  }
  if (definitions.size() == 1 && definitions[0].first != definitions[0].specifiers &&
      user.name.find_first_of("<(") == std::string::npos) {
    throw Error("{0} is a template; give its arguments, as in '{0}<float>'", user.name);
  }
  const auto name = fmt::format("{}#define ULPSCOPE_NAME {}\n", own_lines, callee);
  return bracket == user.name.size() ? name + "#define ULPSCOPE_CHOSEN &ULPSCOPE_NAME\n"
                                     : name + pointer_picker(user.name.substr(bracket)) +
                                           "#define ULPSCOPE_CHOSEN ulpscope_pick(ULPSCOPE_NAME)\n";
}

std::string_view what_a_gpu_lacks(const UserFunction& made) {
  if (made.source.find("struct ulpscope_complex") != std::string::npos) {
    return "the complex numbers of C and C++";
  }
  const auto tokens = code_tokens(is_cuda_file(made.file) ? std::string_view() : made.source);
  for (const Definition& one : definitions_in(tokens)) {
    for (auto index = closing_bracket(tokens, one.parameters); index < one.last; ++index) {
      if (tokens[index] == "long" && tokens[index + 1] == "double") {
        return "long double";
      }
    }
  }
  return "";
}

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
  made.others.clear();
  made.source =
      fmt::format("{}{}\n{}extern \"C\" {{ __device__ auto* {} = ULPSCOPE_CHOSEN; }}\n",
                  line_directive(user.file, 1), user.source, choice_of(user), routine_entry);
  return made;
}

UserFunction function_source(const UserFunction& user, bool as_on_cpu,
                             const std::vector<std::string>& variables) {
  auto made = spliced(user);
  made.source = with_public_members(reachable_part(made, "__host__ __device__ "));
  made.source = with_complex_class(made.source, is_c_file(user.file));
  for (const auto& variable : variables) {
    move_to_gpu(made.source, variable);
  }
  std::map<std::string_view, std::string_view> names{{"thread_local", ""},
                                                     {"_Thread_local", ""},
                                                     {"__thread", ""},
                                                     {"_Noreturn", ""},
                                                     {"_Alignas", "alignas"},
                                                     {"_Static_assert", "static_assert"},
                                                     {"stderr", "nullptr"},
                                                     {"stdout", "nullptr"},
                                                     {"fprintf", "ulpscope_fprintf"},
                                                     {"fflush", "ulpscope_fprintf"},
                                                     {"calloc", "ulpscope_calloc"},
                                                     {"cout", "ulpscope_cout"},
                                                     {"cerr", "ulpscope_cout"},
                                                     {"endl", "ulpscope_cout"}};
  if (made.source.find("<vector>") != std::string::npos) {
    names.emplace("vector", "ulpscope_vector");
  }
  if (as_on_cpu) {
    names.emplace(gpu_macro, "ulpscope_not_on_gpu");
  }
  made.source = embedded_file("routine_stand_ins.h").text + with_names_replaced(made.source, names);
  if (made.source.find("ulpscope_complex<") != std::string::npos) {
    made.source.insert(0, embedded_file("routine_complex.h").text);
  }
  made.preprocessor.emplace_back("-D__builtin_memmove=memcpy");  // For std::copy.
  if (is_c_file(user.file)) {
    made.source.insert(
        0, "#define restrict __restrict__\n#define _Bool bool\n#define ULPSCOPE_IN_C\n");
  }
  made.source += choice_of(user) + embedded_file("routine_caller.h").text;
  return made;
}

}  // namespace ulpscope::routine
