#include "src/program/source/excerpting.h"

#include <algorithm>
#include <set>
#include <utility>

#include "device/includes.h"
#include "src/program/source/c_tokens.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

/// Whether only a call by its name can reach it.
bool is_called_by_name(const std::vector<CToken>& tokens, const Definition& definition) {
  return !definition.is_member && tokens[definition.name].is_name() &&
         tokens[definition.name - std::min<std::size_t>(definition.name, 1)] != "::" &&
         std::find(&tokens[definition.first], &tokens[definition.parameters], "operator") ==
             &tokens[definition.parameters];
}

/// Those that are named by the function, by a macro, by a declaration with an initialiser, or by
/// another that is reached.
std::vector<bool> reached(const std::vector<CToken>& tokens,
                          const std::vector<Definition>& definitions,
                          std::set<std::string_view> names) {
  std::size_t outside = 0;
  const auto note = [&](std::size_t first, std::size_t end) {
    std::for_each(tokens.data() + first, tokens.data() + end,
                  [&](const CToken& token) { names.insert(token.text); });
  };
  for (const auto& definition : definitions) {
    for (; outside < definition.first; ++outside) {
      if (tokens[outside] == "=") {
        note(outside, std::find(&tokens[outside], &tokens[definition.first], ";") - tokens.data());
      }
    }
    outside = definition.last + 1;
  }
  std::vector<bool> is_reached(definitions.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t index = 0; index < definitions.size(); ++index) {
      const auto& definition = definitions[index];
      if (!is_reached[index] && (!is_called_by_name(tokens, definition) ||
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

void splice(std::string_view text, const fs::path& beside, const std::vector<fs::path>& folders,
            std::set<fs::path>& seen, std::string& whole) {
  for (std::size_t start = 0; start < text.size();) {
    const auto end = std::min(text.find('\n', start), text.size());
    const auto line = text.substr(start, end - start);
    start = end + 1;
    auto candidates = folders;
    candidates.insert(candidates.begin(), beside);
    const auto name = included_name(line).value_or("");
    const auto folder = std::ranges::find_if(candidates, [&](const fs::path& one) {
      std::error_code missing;
      return !name.empty() && fs::is_regular_file(one / name, missing);
    });
    if (folder == candidates.end()) {
      whole += trim(line) == "#pragma once" ? "" : std::string(line) + "\n";
    } else if (const auto path = fs::canonical(*folder / name); seen.insert(path).second) {
      splice(read_file(path), path.parent_path(), folders, seen, whole);
    }
  }
}

}  // namespace

std::string unqualified(std::string_view name) {
  name = name.substr(0, name.find_first_of("<("));
  return std::string(trim(name.substr(name.rfind(':') + 1)));
}

std::string reachable_part(const UserFunction& user, std::string_view annotation) {
  const auto wanted = unqualified(user.name);
  std::set<std::string_view> names{wanted};
  auto tokens = c_tokens(user.source);
  for (const auto& token : tokens) {
    if (token.is_in_directive) {
      names.insert(token.text);
    }
  }
  std::erase_if(tokens, [](const CToken& token) { return token.is_in_directive; });
  const auto definitions = definitions_in(tokens);
  const auto is_reached = reached(tokens, definitions, names);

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
    if (is_reached[index] &&
        std::find(&std::as_const(tokens)[definition.first], name, "__device__") == name) {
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

std::string with_headers(const UserFunction& user) {
  std::set<fs::path> seen;
  std::string whole;
  splice(user.source, fs::absolute(user.file).parent_path(), include_folders(user.preprocessor),
         seen, whole);
  return whole;
}

}  // namespace ulpscope
