#include "src/commands/bisect/code/assembly.h"

#include <algorithm>

#include "device/ptx/symbols.h"
#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/builds/workspace.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

bool is_in_symbol(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || byte == '.';
}

bool holds_variables(const std::string& section) {
  return (section.starts_with(".data") && !section.starts_with(".data.rel.ro")) ||
         std::ranges::any_of(split(".bss .tbss .tdata .lbss .ldata"),
                             [&](const auto& start) { return section.starts_with(start); });
}

AssemblyLine assembly_line(std::string_view text) {
  const auto bare = trim(text);
  const auto word = bare.substr(0, bare.find_first_of(" \t"));
  auto rest = bare.substr(word.size());
  if (rest.find('"') == rest.npos) {
    rest = rest.substr(0, rest.find("# "));
  }
  return {std::string(text), std::string(word), std::string(trim(rest))};
}

}  // namespace

bool is_system_header(const std::string& file) {
  return file.starts_with("/usr/include/") || file.find("/include/c++/") != file.npos ||
         file.find("/lib/gcc/") != file.npos || file.find("/lib/clang/") != file.npos;
}

Assembly::Assembly(std::string_view text) {
  std::map<std::string, std::string> files;
  std::set<std::string> locals;
  std::string section;
  std::string function;
  SourcePlace place;
  for (const auto& one : split(text, "\n")) {
    AssemblyLine& line = lines.emplace_back(assembly_line(one));
    const auto& word = line.word;
    const auto parts = word.starts_with('.') ? split(line.operands, ", \t") : Words{};
    if (word == ".file" && parts.size() > 1 && !line.operands.starts_with('"')) {
      const auto names = split_words(line.operands, Backslash::escapes);
      const bool has_folder = names.size() > 2 && names[2] != "md5";
      files[names[0]] =
          (has_folder ? fs::path(names[1]) / names[2] : fs::path(names[1])).lexically_normal();
    } else if (word == ".loc" && parts.size() > 1 && parts[1] != "0") {
      if (!is_system_header(files[parts[0]]) || place.line == 0) {
        place = {files[parts[0]], std::stoull(parts[1])};
      }
      if (!function.empty() && symbols[function].start.line == 0) {
        symbols[function].start = place;
      }
    } else if (word == ".section" || word == ".text" || word == ".data" || word == ".bss") {
      section = word == ".section" && !parts.empty() ? parts[0] : word;
    } else if (word == ".type" && parts.size() > 1) {
      symbols[parts[0]].is_function = parts[1].substr(1) == "function";
    } else if ((word == ".globl" || word == ".global" || word == ".weak") && !parts.empty()) {
      symbols[parts[0]].binding = word == ".weak" ? word : ".globl";
    } else if (word == ".local" && !parts.empty()) {
      locals.insert(parts[0]);
    } else if (word == ".comm" && !parts.empty() && locals.contains(parts[0])) {
      symbols[parts[0]].is_defined = symbols[parts[0]].is_variable = true;
    } else if (word == ".set" && parts.size() == 2 && !parts[0].starts_with(".L")) {
      symbols[parts[0]].is_defined = true;
      symbols[parts[0]].alias_of = parts[1];
    } else if (word == ".size" && !parts.empty() && parts[0] == function) {
      function.clear();
    } else if (const auto name = word.substr(0, word.size() - 1);
               word.ends_with(':') && !word.starts_with(".L") && symbols.contains(name)) {
      AssemblySymbol& symbol = symbols[name];
      symbol.is_defined = true;
      symbol.is_variable = !symbol.is_function && holds_variables(section);
      if (symbol.is_function && function.empty()) {
        function = name;
        place = {};
      }
    } else if (!function.empty() && !word.empty() && std::isalpha(word[0]) != 0) {
      symbols[function].code += word + " " + line.operands + "\n";
    }
    line.function = function;
    line.place = place;
  }
}

std::string function_name(const std::string& symbol, Language language) {
  // What follows a dot marks a copy that the compiler made.
  // gfortran puts the code of a procedure with an ENTRY into master.N.NAME_.
  const bool has_entries = language == Language::fortran && symbol.starts_with("master.");
  const auto stem =
      has_entries ? split(symbol + ".?", ".").at(2) : symbol.substr(0, symbol.find('.', 1));
  if (language == Language::fortran) {
    const auto mark = stem.find("_MOD_");
    if (stem == "MAIN__" || mark != stem.npos) {
      return mark == stem.npos ? "main program" : stem.substr(mark + 5);
    }
    return stem.substr(0, stem.size() - (stem.ends_with('_') ? 1 : 0));
  }
  // A template's name begins with the type that it returns.
  auto name = ptx::source_name(stem);
  if (name.find("{lambda") != name.npos || name.find("$_") != name.npos) {
    return "a lambda";
  }
  const auto space = name.rfind(' ', name.find('<'));
  return name.ends_with('>') && space != name.npos ? name.substr(space + 1) : name;
}

bool can_be_named(const Assembly& assembly, const std::string& symbol, Language language) {
  const auto name = function_name(symbol, language);
  const auto start = assembly.symbols.at(symbol).start;
  const bool is_internal = language == Language::fortran && Pattern(R"(\.\d)").find(symbol);
  return !is_internal && std::ranges::none_of(assembly.symbols, [&](const auto& other) {
    return other.second.start.line != 0 && other.second.start != start &&
           other.first.find("._omp") == std::string::npos &&
           function_name(other.first, language) == name;
  });
}

std::string renamed(std::string_view text, const std::map<std::string, std::string>& names) {
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = *at == '"' ? text.end() : std::find_if_not(at + 1, text.end(), [&](char byte) {
      return is_in_symbol(*at) && is_in_symbol(byte);
    });
    const std::string piece(at, end);
    const auto found = names.find(piece);
    result += found == names.end() ? piece : found->second;
    at = end;
  }
  return result;
}

void assemble(const std::string& text, const Words& compiler, const fs::path& object) {
  const auto source = fs::path(object).replace_extension(".s");
  write_file(source, text);
  Words command{compiler.front(), "-c", source, "-o", object};
  std::ranges::copy_if(compiler, std::back_inserter(command), [](const std::string& flag) {
    return flag == "-m32" || flag.starts_with("--target=") || flag.starts_with("-Wa,");
  });
  run_tool(command);
}

}  // namespace ulpscope::bisect
