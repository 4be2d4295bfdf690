#include "src/program/source/excerpting.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "device/includes.h"
#include "src/program/source/c_tokens.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

/// Whether only a call by its name can reach it. A method may be virtual, so one that is never
/// named must still be there, but need not run on a GPU.
bool is_called_by_name(const std::vector<CToken>& tokens, const Definition& definition,
                       bool counts_methods) {
  const auto before = [&](std::size_t steps) {
    return tokens[definition.name - std::min(definition.name, steps)].text;
  };
  const CToken& name = tokens[definition.name];
  const auto owner = definition.is_member ? definition.scope.back() : before(2);
  const bool is_special =
      name == owner || before(1) == "~" || before(2) == ">" || name == "begin" || name == "end";
  const bool is_method = definition.is_member || before(1) == "::" || before(1) == "~";
  return name.is_name() && (!is_method || (counts_methods && !is_special)) &&
         std::find(&tokens[definition.first], &tokens[definition.parameters], "operator") ==
             &tokens[definition.parameters];
}

/// The words of each macro's definitions, by its name.
using Macros = std::multimap<std::string_view, std::string_view>;

Macros macros_in(const std::vector<CToken>& tokens) {
  Macros macros;
  std::string_view name;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    if (index >= 2 && tokens[index - 2] == "#" && tokens[index - 1] == "define") {
      name = tokens[index].text;
    } else if (tokens[index].is_in_directive && tokens[index].is_name()) {
      macros.emplace(name, tokens[index].text);
    }
  }
  return macros;
}

/// Those that are named by the function, by a declaration with an initialiser, by a macro that is
/// used, or by another that is reached.
std::vector<bool> reached(const std::vector<CToken>& tokens,
                          const std::vector<Definition>& definitions, const Macros& macros,
                          std::string_view wanted, bool counts_methods) {
  std::set<std::string_view> names;
  std::size_t outside = 0;
  const auto add = [&](std::string_view first) {
    for (std::vector pending{first}; !pending.empty();) {
      const auto name = pending.back();
      pending.pop_back();
      auto [word, end] = names.insert(name).second ? macros.equal_range(name)
                                                   : std::pair(macros.end(), macros.end());
      std::for_each(word, end, [&](const auto& one) { pending.push_back(one.second); });
    }
  };
  const auto note = [&](std::size_t first, std::size_t end) {
    std::for_each(tokens.data() + first, tokens.data() + end,
                  [&](const CToken& token) { add(token.text); });
  };
  add(wanted);
  const auto note_outside = [&](std::size_t end) {
    for (; outside < end; ++outside) {
      if (tokens[outside] == "=") {
        note(outside, std::find(&tokens[outside], tokens.data() + end, ";") - tokens.data());
      } else if (macros.contains(tokens[outside].text)) {
        add(tokens[outside].text);
      }
    }
  };
  for (const auto& definition : definitions) {
    note_outside(definition.first);
    outside = definition.last + 1;
  }
  note_outside(tokens.size());
  std::vector<bool> is_reached(definitions.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t index = 0; index < definitions.size(); ++index) {
      const auto& definition = definitions[index];
      if (!is_reached[index] && (!is_called_by_name(tokens, definition, counts_methods) ||
                                 names.contains(tokens[definition.name].text))) {
        is_reached[index] = grew = true;
        note(definition.parameters, definition.last);
      }
    }
  }
  return is_reached;
}

/// Only tokens go, since a directive among them may belong to a condition that began earlier.
void blank_out(std::string& text, std::size_t place, const CToken& token) {
  const auto begin = text.begin() + static_cast<std::ptrdiff_t>(place);
  std::replace_if(begin, begin + std::ssize(token.text), [](char c) { return c != '\n'; }, ' ');
}

class Splicer {
 public:
  Splicer(const UserFunction& user, bool keeps_lines)
      : folders_(include_folders(user.preprocessor)), keeps_lines_(keeps_lines) {
    splice(user.source, fs::absolute(user.file).lexically_normal());
    for (const UserFunction& other : user.others) {
      splice(other.source, fs::absolute(other.file).lexically_normal());
    }
  }

  std::string whole;

 private:
  void splice(std::string_view text, const fs::path& file) {
    auto candidates = folders_;
    candidates.insert(candidates.begin(), file.parent_path());
    bool needs_mark = true;
    for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
      const auto end = std::min(text.find('\n', start), text.size());
      const auto line = text.substr(start, end - start);
      start = end + 1;
      whole += keeps_lines_ && needs_mark ? line_directive(file, number) : "";
      const auto name = included_name(line).value_or("");
      const auto folder = std::ranges::find_if(candidates, [&](const fs::path& one) {
        std::error_code missing;
        return !name.empty() && fs::is_regular_file(one / name, missing);
      });
      const bool is_dropped = folder != candidates.end() || trim(line) == "#pragma once";
      needs_mark = is_dropped || ends_condition(line);
      if (!is_dropped) {
        whole += std::string(line) + "\n";
      } else if (folder != candidates.end() && seen_.insert(fs::canonical(*folder / name)).second) {
        splice(read_file(*folder / name), fs::canonical(*folder / name));
      }
    }
  }

  /// The compiler passes over the marks in a branch that it does not take.
  static bool ends_condition(std::string_view line) {
    const auto words = split(line, "# \t");
    return trim(line).starts_with('#') && !trim(line).ends_with('\\') && !words.empty() &&
           (words[0].starts_with("el") || words[0].starts_with("endif"));
  }

  std::vector<fs::path> folders_;
  bool keeps_lines_;
  std::set<fs::path> seen_;
};

}  // namespace

std::string unqualified(std::string_view name) {
  name = name.substr(0, name.find_first_of("<("));
  return std::string(trim(name.substr(name.rfind(':') + 1)));
}

std::string reachable_part(const UserFunction& user, std::string_view annotation) {
  const auto wanted = unqualified(user.name);
  auto tokens = c_tokens(user.source);
  const auto macros = macros_in(tokens);
  std::erase_if(tokens, [](const CToken& token) { return token.is_in_directive; });
  const auto definitions = definitions_in(tokens);
  const auto is_reached = reached(tokens, definitions, macros, wanted, false);
  const auto is_called = reached(tokens, definitions, macros, wanted, true);

  std::string text = user.source;
  const auto place = [&](std::size_t token) {
    return static_cast<std::size_t>(tokens[token].text.data() - user.source.data());
  };
  for (auto index = definitions.size(); index-- > 0;) {
    const auto& definition = definitions[index];
    for (auto token = definition.first; !is_reached[index] && token <= definition.last; ++token) {
      blank_out(text, place(token), tokens[token]);
    }
    const auto* const name = &tokens[definition.name];
    if (is_called[index] &&
        std::none_of(&std::as_const(tokens)[definition.first], name, [](const CToken& token) {
          return token == "__device__" || token == "__global__";
        })) {
      const bool has_linkage = tokens[definition.specifiers + 1].text.starts_with('"');
      text.insert(place(definition.specifiers + (has_linkage ? 2 : 0)), annotation);
    }
  }
  return text;
}

std::string without_bodies(const std::string& source) {
  const auto tokens = code_tokens(source);
  std::string text = source;
  for (const auto& definition : definitions_in(tokens)) {
    const auto* const body = &tokens[definition.body];
    if (std::find(&tokens[definition.first], body, "constexpr") != body) {
      continue;
    }
    for (const auto* token = body + 1; token != &tokens[definition.last]; ++token) {
      blank_out(text, token->text.data() - source.data(), *token);
    }
  }
  return text;
}

std::optional<std::string> template_scope(const std::string& source, const std::string& name) {
  const auto tokens = code_tokens(source);
  const std::string head(trim(name.substr(0, name.find_first_of("<("))));
  std::optional<std::string> found;
  for (const auto& definition : definitions_in(tokens)) {
    std::string full;
    for (const auto scope : definition.scope) {
      full += scope.empty() ? "" : std::string(scope) + "::";
    }
    full += tokens[definition.name].text;
    if (definition.first != definition.specifiers && ("::" + full).ends_with("::" + head) &&
        (!found || full == head)) {
      found = full.substr(0, full.size() - head.size());
    }
  }
  return found;
}

std::string with_headers(const UserFunction& user, bool keeps_lines) {
  return Splicer(user, keeps_lines).whole;
}

std::string line_directive(const std::string& file, std::size_t line) {
  std::ostringstream name;
  name << std::quoted(fs::absolute(file).lexically_normal().string());
  return fmt::format("#line {} {}\n", line, name.str());
}

std::string pointer_picker(const std::string& types) {
  return fmt::format(
      "template <class R> constexpr auto ulpscope_pick(R (*p){}) -> decltype(p) {{ return p; }}\n",
      types);
}

}  // namespace ulpscope
