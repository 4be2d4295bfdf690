#include "src/program/ir/program.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <optional>

#include "device/same_math.h"
#include "src/program/ir/function_reader.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::ir {
namespace {

/// Joins the lines of a switch, an invoke or a landing pad, and leaves out debug records.
std::vector<std::string> logical_lines(std::string_view text) {
  std::vector<std::string> lines;
  for (auto& line : split(text, "\n")) {
    if (line.starts_with("    #dbg_")) {
      continue;
    }
    if (!lines.empty() && (line.starts_with("    ") || line.starts_with("  ]"))) {
      lines.back() += line;
    } else {
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

bool is_users_file(const std::string& path) {
  const auto name = std::filesystem::path(path).filename();
  return path.find("/usr/include/") == std::string::npos &&
         path.find("/include/c++/") == std::string::npos &&
         path.find("/lib/clang/") == std::string::npos && !same_math::is_header(path) &&
         name != "user_source.cpp" && name != "user_case.h" && name != "user_function.h" &&
         name != "cuda_runtime.h";
}

void require_our_layout(std::string_view line) {
  if (line.find("\"e-") == std::string_view::npos || line.find("-p:32") != std::string_view::npos) {
    throw Error("clang builds for a machine that is not 64-bit and little-endian");
  }
}

std::string_view symbol_in(Tokens& tokens) {
  while (!tokens.peek().starts_with('@')) {
    tokens.skip();
  }
  return tokens.next();
}

class ModuleReader {
 public:
  explicit ModuleReader(std::string_view text) : lines_(logical_lines(text)) {}

  Program read() {
    std::ranges::for_each(lines_, [&](const std::string& line) { declare(line); });
    std::ranges::for_each(lines_, [&](const std::string& line) { define_alias(line); });
    std::ranges::for_each(lines_, [&](const std::string& line) { define(line); });
    list_constructors();
    return std::move(program_);
  }

 private:
  void declare(std::string_view line) {
    if (line.starts_with('!')) {
      metadata_[line.substr(0, line.find(' '))] = line;
    } else if (line.starts_with("target datalayout")) {
      require_our_layout(line);
    } else if (line.starts_with('%')) {
      Tokens tokens(line);
      const auto name = tokens.next();
      syntax_.define_type(name, tokens);
    } else if (line.starts_with('@')) {
      const auto name = Tokens(line).next();
      program_.globals.push_back({std::string(name.substr(1))});
      syntax_.define_address(name, program_.globals.size() << allocation_shift);
    } else if (line.starts_with("define ") || line.starts_with("declare ")) {
      Tokens tokens(line);
      const auto name = symbol_in(tokens);
      syntax_.define_address(name, (first_function + program_.functions.size())
                                       << allocation_shift);
      program_.functions.push_back({std::string(name.substr(1)), line.starts_with("define ")});
    }
  }

  void define_alias(std::string_view line) {
    if (line.starts_with('@') && Tokens(line).contains("alias")) {
      Tokens tokens(line);
      const auto name = tokens.next();
      // An alias of a part of something stays declared only.
      if (!tokens.contains("getelementptr")) {
        syntax_.define_address(name,
                               syntax_.address_of(Tokens(line.substr(line.rfind('@'))).next()));
      }
    }
  }

  void define(std::string_view line) {
    if (line.starts_with('!')) {
      return;
    }
    Tokens tokens(line);
    if (line.starts_with('@')) {
      define_global(tokens);
    } else if (line.starts_with("define ")) {
      const auto index =
          (syntax_.address_of(symbol_in(tokens)) >> allocation_shift) - first_function;
      tokens.next();
      if (!program_.functions.at(index).instructions.empty()) {
        throw Error("a function is defined twice");
      }
      function_.emplace(syntax_, program_, program_.functions.at(index), tokens);
    } else if (line == "}") {
      function_.reset();
    } else if (function_ && tokens.peek(1) == ":") {
      function_->begin_block(tokens.next());
    } else if (function_ && !tokens.at_end()) {
      function_->read(tokens, site_of(tokens.after("!dbg")));
    }
  }

  void define_global(Tokens& tokens) {
    auto& [name, bytes] = program_.globals[globals_read_++];
    const bool is_variable = tokens.contains("global");
    if (tokens.contains("external") || tokens.contains("alias")) {
      return;
    }
    try {
      tokens.skip_past(is_variable ? "global" : "constant");
      const Type& type = syntax_.type(tokens);
      bytes = syntax_.constant(type, tokens);
    } catch (const Error&) {
      bytes.clear();  // It counts as declared only, which matters only if it is read.
    }
  }

  void list_constructors() {
    const auto list = std::ranges::find(program_.globals, "llvm.global_ctors", &Global::name);
    if (list == program_.globals.end()) {
      return;
    }
    struct Entry {
      std::uint32_t priority;
      std::uint64_t function;
      std::uint64_t initialised;
    };
    std::vector<Entry> entries(list->bytes.size() / sizeof(Entry));
    if (entries.empty()) {
      throw Error("the list of functions that run before main could not be read");
    }
    std::memcpy(entries.data(), list->bytes.data(), entries.size() * sizeof(Entry));
    std::ranges::stable_sort(entries, {}, &Entry::priority);
    for (const Entry& entry : entries) {
      const auto index = (entry.function >> allocation_shift) - first_function;
      if (index >= program_.functions.size()) {
        throw Error("something that is no function is to run before main");
      }
      program_.constructors.push_back(index);
    }
  }

  std::string_view field(std::string_view node, std::string_view name) const {
    const auto found = metadata_.find(node);
    return found == metadata_.end() ? "" : Tokens(found->second).after(name, 2);
  }

  Site site_of(std::string_view location) {
    const auto quoted = field(field(field(location, "scope"), "file"), "filename");
    const std::string file(quoted.size() < 2 ? "" : quoted.substr(1, quoted.size() - 2));
    if (file.empty() || !is_users_file(file)) {
      return {};
    }
    auto& files = program_.files;
    const auto index = std::ranges::find(files, file) - files.begin();
    if (index == std::ssize(files)) {
      files.push_back(file);
    }
    const auto number = [&](const char* name) {
      return static_cast<std::uint32_t>(std::atoi(std::string(field(location, name)).c_str()));
    };
    return {static_cast<std::uint32_t>(index), number("line"), number("column")};
  }

  std::vector<std::string> lines_;
  std::map<std::string_view, std::string_view> metadata_;
  Syntax syntax_;
  Program program_;
  std::size_t globals_read_ = 0;
  std::optional<FunctionReader> function_;
};

}  // namespace

Program read_program(std::string_view text) { return ModuleReader(text).read(); }

}  // namespace ulpscope::ir
