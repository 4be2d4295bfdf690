#include "src/commands/bisect/code/function_mixer.h"

#include <algorithm>
#include <memory>

#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/builds/workspace.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

using Renaming = std::map<std::string, std::string>;

/// GCC numbers the static variables inside functions, as in count.3, and not alike in each build.
std::map<std::string, std::map<long, std::string>> numbered_variables(const Assembly& assembly) {
  std::map<std::string, std::map<long, std::string>> by_stem;
  for (const auto& [name, symbol] : assembly.symbols) {
    const auto dot = name.rfind('.');
    if (symbol.is_variable && dot != name.npos && std::isdigit(name[dot + 1]) != 0) {
      by_stem[name.substr(0, dot)][std::stol(name.substr(dot + 1))] = name;
    }
  }
  return by_stem;
}

/// What the second build's variables must be called to be those of the first.
Renaming matching_variables(const Assembly& first, const Assembly& second) {
  Renaming names;
  auto known = numbered_variables(first);
  for (const auto& [stem, variables] : numbered_variables(second)) {
    if (known.contains(stem) && known[stem].size() != variables.size()) {
      throw Error("the static variables named {} cannot be matched between the builds", stem);
    }
    auto partner = known[stem].begin();
    for (const auto& [number, name] : variables) {
      names[name] = partner == known[stem].end() ? name : (partner++)->second;
    }
  }
  return names;
}

/// Internal procedures are numbered too, and are matched by their lines. Each build keeps its own
/// functions from system headers, so that the user's function that calls them is the one to blame.
Renaming matching_functions(const Assembly& first, const Assembly& second) {
  static const Pattern numbered(R"(^\w+\.(?=\d+$))");
  Renaming names;
  for (const auto& [name, symbol] : second.symbols) {
    const auto stem = numbered.find(name);
    if (!symbol.is_function || !(stem || is_system_header(symbol.start.file))) {
      continue;
    }
    names[name] = name + ".second";
    for (const auto& [other, partner] : stem ? first.symbols : decltype(first.symbols){}) {
      if (numbered.find(other) == stem && partner.start == symbol.start) {
        names[name] = other;
      }
    }
  }
  return names;
}

class AssemblyPair {
 public:
  AssemblyPair(const std::array<std::string, 2>& texts, std::array<Words, 2> compilers)
      : sides_{Assembly(texts[0]), Assembly(texts[1])}, compilers_(std::move(compilers)) {
    auto names = matching_variables(sides_[0], sides_[1]);
    names.merge(matching_functions(sides_[0], sides_[1]));
    std::string text;
    for (const auto& line : sides_[1].lines) {
      text += (names.empty() ? line.text : renamed(line.text, names)) + "\n";
    }
    sides_[1] = Assembly(text);
    for (const auto& [name, symbol] : sides_[0].symbols) {
      const auto other = sides_[1].symbols.find(name);
      const bool is_callable = symbol.is_function || !symbol.alias_of.empty();
      if (symbol.is_defined && other != sides_[1].symbols.end() && other->second.is_defined &&
          (is_callable ? name.find(".cold") == name.npos
                       : symbol.is_variable || !symbol.binding.empty())) {
        shared_.insert(name);
      }
    }
    bodies_ = {body_of(0), body_of(1)};
  }

  const Assembly& first() const { return sides_[0]; }
  const std::set<std::string>& shared() const { return shared_; }
  const AssemblySymbol& symbol(int side, const std::string& name) const {
    return sides_[side].symbols.at(name);
  }

  std::string object_with(const std::set<std::string>& from_second) const {
    auto texts = bodies_;
    std::string locals;
    std::string weak;
    for (const auto& name : shared_) {
      const AssemblySymbol& own = symbol(0, name);
      const bool is_second = from_second.contains(name) || from_second.contains(own.alias_of);
      texts[0] += (is_second || own.binding == ".weak" ? ".weak " : ".globl ") + name + "\n";
      texts[1] += (is_second ? ".globl " : ".weak ") + name + "\n";
      (own.binding.empty() ? locals : weak) += own.binding == ".globl" ? "" : name + "\n";
    }
    const TemporaryDirectory scratch;
    const auto file = [&](const char* name) { return (scratch.path() / name).string(); };
    assemble(texts[0], compilers_[0], file("first.o"));
    assemble(texts[1], compilers_[1], file("second.o"));
    run_tool({"ld", "-r", file("first.o"), file("second.o"), "-o", file("both.o")});
    write_file(file("local"), locals + "#\n");
    write_file(file("weak"), weak + "#\n");
    run_tool({"objcopy", "--localize-symbols", file("local"), "--weaken-symbols", file("weak"),
              file("both.o")});
    return read_binary(file("both.o"));
  }

 private:
  /// Without the bindings of the shared symbols. The second also loses its constructors, which the
  /// first runs, and its groups, which the linker would drop for those of the first.
  std::string body_of(int side) const {
    std::string text;
    for (const auto& [line, word, operands, function, place] : sides_[side].lines) {
      const auto parts = word.starts_with('.') ? split(operands, ", \t") : Words{};
      const bool is_shared = !parts.empty() && shared_.contains(parts[0]);
      const bool is_binding =
          word == ".globl" || word == ".global" || word == ".weak" || word == ".local";
      if ((is_shared && is_binding) || word.starts_with(".addrsig")) {
        continue;
      }
      if (is_shared && word == ".comm") {
        text += fmt::format(".pushsection .bss\n.balign {2}\n{0}: .zero {1}\n.popsection\n",
                            parts[0], parts[1], parts.size() > 2 ? parts[2] : "16");
      } else if (side == 1 && word == ".type" && operands.ends_with("gnu_unique_object")) {
        text += fmt::format(".type {}, %object\n", parts[0]);
      } else if (side == 1 && word == ".section" && parts.size() > 1 &&
                 (parts[0].starts_with(".init_array") || parts[0].starts_with(".fini_array"))) {
        text += ".section .data.unused,\"aw\"\n";
      } else if (side == 1 && word == ".section" && operands.ends_with(",comdat")) {
        auto flags = parts[1];
        std::erase(flags, 'G');
        const auto size = flags.find('M') == flags.npos ? "" : "," + parts[3];
        text += fmt::format(".section {}.second,{},{}{}\n", parts[0], flags, parts[2], size);
      } else {
        text += line + "\n";
      }
    }
    return text;
  }

  std::array<Assembly, 2> sides_;
  std::array<Words, 2> compilers_;
  std::set<std::string> shared_;
  std::array<std::string, 2> bodies_;
};

/// A function, a variable or a directive of PTX.
struct PtxPart {
  std::string name;  // Empty for a directive. A prototype's ends with a semicolon.
  std::string text;
  bool is_function = false;
};

std::vector<PtxPart> parts_of_ptx(const std::string& text) {
  static const Pattern function(R"(^[.\w ]*\.(entry|func)\s*(\([^)]*\))?\s*\K[\w$]+)");
  static const Pattern variable(R"(^[.\w ]*\.(global|const|shared) .*? \K[\w$]+(?=[\[;]| =))");
  std::vector<PtxPart> parts;
  bool is_open = false;
  bool has_body = false;
  for (const auto& line : split(text, "\n")) {
    if (trim(line).starts_with(".loc\t") || trim(line).starts_with(".loc ")) {
      continue;  // The two builds number their files differently.
    }
    if (!is_open) {
      const auto name = function.find(line);
      parts.push_back(
          {std::string(name.value_or(variable.find(line).value_or(""))), "", name.has_value()});
      is_open = name.has_value();
      has_body = false;
    }
    parts.back().text += line + "\n";
    has_body = has_body || line == "{";
    if (is_open && (has_body ? line == "}" : line.ends_with(';'))) {
      is_open = false;
      parts.back().name += has_body ? "" : ";";
    }
  }
  return parts;
}

}  // namespace

void FunctionMixer::add(const std::string& symbol, const FunctionInSource& source) {
  auto known = std::ranges::find_if(functions, [&](const Function& function) {
    return function.source.name == source.name && function.source.start == source.start;
  });
  if (known == functions.end()) {
    known = functions.insert(known, {source});
  }
  known->symbols.insert(symbol);
}

FunctionMixer assembly_mixer(const std::array<std::string, 2>& assemblies,
                             const std::array<Words, 2>& compilers, Language language) {
  const auto pair = std::make_shared<AssemblyPair>(assemblies, compilers);
  FunctionMixer mixer{{}, [pair](const auto& symbols) { return pair->object_with(symbols); }};
  for (const auto& name : pair->shared()) {
    const AssemblySymbol& first = pair->symbol(0, name);
    // The same instructions may read other constants, which have local labels.
    if (first.is_function && first.alias_of.empty() &&
        (first.code != pair->symbol(1, name).code || first.code.find('.') != std::string::npos)) {
      mixer.add(name, {function_name(name, language), first.start,
                       can_be_named(pair->first(), name, language)});
    }
  }
  std::ranges::stable_sort(mixer.functions, {},
                           [](const auto& function) { return function.source.start; });
  return mixer;
}

std::set<std::string> differing_in_ptx(const std::string& first, const std::string& second) {
  std::set<std::string> names;
  const auto others = parts_of_ptx(second);
  for (const auto& [name, text, is_function] : parts_of_ptx(first)) {
    const auto other = std::ranges::find(others, name, &PtxPart::name);
    if (is_function && !name.ends_with(';') && other != others.end() && other->text != text) {
      names.insert(name);
    }
  }
  return names;
}

std::string mixed_ptx(const std::string& first, const std::string& second,
                      const std::set<std::string>& from_second) {
  const auto own = parts_of_ptx(first);
  const auto others = parts_of_ptx(second);
  std::string text;
  std::set<std::string> written;
  const auto write = [&](const PtxPart& part) {
    if (part.name.empty() || written.insert(part.name).second) {
      text += part.text;
    }
  };
  const auto is_own = [&](const PtxPart& part) {
    return part.name.empty() || std::ranges::count(own, part.name, &PtxPart::name) != 0;
  };
  for (const PtxPart& part : own) {
    if (!from_second.contains(part.name)) {
      write(part);
      continue;
    }
    const auto other = std::ranges::find(others, part.name, &PtxPart::name);
    std::for_each(others.begin(), other, [&](const PtxPart& earlier) {
      if (!is_own(earlier)) {
        write(earlier);
      }
    });
    write(other == others.end() ? part : *other);
  }
  for (const PtxPart& other : others) {
    if (!is_own(other) && written.contains(other.name + ";")) {
      write(other);
    }
  }
  return text;
}

}  // namespace ulpscope::bisect
