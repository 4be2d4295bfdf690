#include "src/commands/audit/project.h"

#include <algorithm>
#include <set>

#include "device/host/folder_compiler.h"
#include "src/output/record_json.h"
#include "src/program/fortran/outline.h"
#include "src/program/routine/sources.h"
#include "src/targets/user_function.h"
#include "support/add_once.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope::audit {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

struct CompileCommand {
  std::string compiler;
  Strings folders;
  Strings macros;
  Strings flags;  // Those that can change what the code computes.

  bool builds_like(const CompileCommand& other) const {
    return macros == other.macros && flags == other.flags;
  }
};

CompileCommand command_of(Strings words, const fs::path& folder) {
  std::erase_if(words, [](const std::string& word) { return word.ends_with("ccache"); });
  CompileCommand command{words.empty() ? "" : words.front(), {}, {}, {}};
  if (command.compiler.find('/') != std::string::npos) {
    command.compiler = folder / command.compiler;
  }
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string word = words[index];
    const auto value_after = [&](std::string_view option) -> std::optional<std::string> {
      if (!word.starts_with(option)) {
        return std::nullopt;
      }
      return word == option && index + 1 < words.size()
                 ? words[++index]
                 : word.substr(option.size() + (word[option.size()] == '=' ? 1 : 0));
    };
    for (const char* option : {"-I", "-J", "-isystem", "-iquote", "-idirafter"}) {
      if (const auto value = value_after(option)) {
        command.folders.push_back("-I" + (folder / *value).lexically_normal().string());
      }
    }
    for (const char* option : {"-D", "-U"}) {
      if (const auto value = value_after(option)) {
        command.macros.push_back(option + *value);
      }
    }
    if (const auto header = value_after("-include")) {
      const fs::path beside = folder / *header;
      command.macros.insert(command.macros.end(),
                            {"-include", fs::exists(beside) ? beside.string() : *header});
    } else if (word.starts_with('@')) {
      throw Error("some flags are in the file {}, which is not read; give them with -t, -I and -D",
                  excerpt(word.substr(1)));
    } else if (word == "-mllvm" && index + 1 < words.size()) {
      command.flags.insert(command.flags.end(), {word, words[++index]});
    } else if (word.starts_with("-O") || word.starts_with("-m") || word.starts_with("-std=") ||
               word == "-ansi" || word == "-cpp" ||
               (word.starts_with("-f") && !word.starts_with("-fdiagnostics"))) {
      command.flags.push_back(word);
    }
  }
  return command;
}

/// Those for `file`, of which there are several if it is built more than once.
std::vector<CompileCommand> commands_for(const std::string& file, const JsonIn& entries) {
  std::vector<CompileCommand> found;
  for (std::size_t index = 0; index < entries.length(); ++index) {
    const JsonIn entry = entries.element(index);
    const auto text_of = [&](const char* key) {
      std::string text;
      entry.member(key).get(text);
      return text;
    };
    const fs::path folder = text_of("directory");
    if (std::error_code missing; !fs::equivalent(folder / text_of("file"), file, missing)) {
      continue;
    }
    Strings words;
    if (entry.has("arguments")) {
      read_json(entry.member("arguments"), words);
    } else {
      words = split_words(text_of("command"), Backslash::escapes);
    }
    found.push_back(command_of(words, folder));
  }
  return found;
}

/// Our own code around the user's is C++.
std::string cxx_driver_beside(const fs::path& compiler) {
  std::string name = compiler.filename();
  for (const auto& [of_c, of_cxx] :
       std::array<std::pair<std::string, const char*>, 8>{{{"gfortran", "g++"},
                                                           {"mpif90", "mpicxx"},
                                                           {"mpifort", "mpicxx"},
                                                           {"f95", "g++"},
                                                           {"clang", "clang++"},
                                                           {"gcc", "g++"},
                                                           {"mpicc", "mpicxx"},
                                                           {"cc", "c++"}}}) {
    if (const auto place = name.find(of_c); place != name.npos && name.find("++") == name.npos) {
      return compiler.parent_path() / name.replace(place, of_c.size(), of_cxx);
    }
  }
  return compiler;
}

CompileCommand command_for_all(const FunctionRequest& request, const JsonIn& entries) {
  auto commands = commands_for(*request.file, entries);
  if (commands.empty()) {
    throw Error("it has no entry for {}; name a source file that the project compiles",
                *request.file);
  }
  for (const auto& file : request.other_files) {
    std::ranges::move(commands_for(file, entries), std::back_inserter(commands));
  }
  CompileCommand all = commands.front();
  for (const CompileCommand& one : commands) {
    if (!one.builds_like(all)) {
      throw Error(
          "it has more than one set of flags for these files ('{}' and '{}'); give those that you "
          "mean with -t, -I and -D",
          join(all.macros, " ") + " " + join(all.flags, " "),
          join(one.macros, " ") + " " + join(one.flags, " "));
    }
    std::ranges::for_each(one.folders, [&](const auto& folder) { add_once(all.folders, folder); });
  }
  return all;
}

void require_usable(const std::string& file) {
  if (is_for_linker(file) && !fs::exists(file)) {
    throw Error("{}: there is no such file", file);
  }
}

/// With --against in another folder, each version has the file of that name in its own folder, if
/// there is one.
std::string own_version_of(const std::string& named, const std::string& file,
                           const FunctionRequest& request) {
  const auto folder_of = [](const std::string& one) {
    return fs::absolute(one).lexically_normal().parent_path();
  };
  const auto rival = rival_parts(request.against.value_or("")).first;
  if (rival.empty()) {
    return named;
  }
  const auto whole = fs::absolute(named).lexically_normal();
  const auto own = whole.lexically_relative(folder_of(file));
  const auto theirs = whole.lexically_relative(folder_of(file == rival ? *request.file : rival));
  const bool is_theirs = *theirs.begin() != ".." &&
                         (*own.begin() == ".." || theirs.native().size() < own.native().size());
  const auto beside = fs::path(file).parent_path() / theirs;
  return is_theirs && fs::exists(beside) ? beside.string() : named;
}

}  // namespace

bool is_for_linker(const std::string& file) {
  return file.ends_with(".o") || file.ends_with(".a") || file.ends_with(".so") ||
         fs::path(file).filename().string().find(".so.") != std::string::npos;
}

void put_defining_file_first(FunctionRequest& request) {
  if (!request.file) {
    return;
  }
  std::ranges::for_each(request.other_files, require_usable);
  require_usable(*request.file);
  const auto defines = [&](const std::string& file) {
    const auto source = is_for_linker(file) ? "" : read_source(file);
    if (is_for_linker(file) || request.functions.empty()) {
      return !is_for_linker(file);
    }
    const auto& name = request.functions.front();
    return is_fortran_file(file) ? fortran::Outline(file, source).defines(name)
                                 : !routine::definitions_of(name, code_tokens(source)).empty();
  };
  const auto found = std::ranges::find_if(request.other_files, defines);
  if (found != request.other_files.end() && !defines(*request.file)) {
    std::swap(*request.file, *found);
  }
  if (is_for_linker(*request.file)) {
    throw Error("{} is already compiled; name the function's source file first", *request.file);
  }
}

UserFunction function_in_project(const FunctionRequest& request, const std::string& file,
                                 const std::string& name) {
  UserFunction user{name, file, read_source(file), preprocessor_options(request)};
  auto others = request.other_files;
  if (is_fortran_file(file)) {  // Files that it does not need do no harm.
    others.push_back(*request.file);
  }
  std::set<fs::path> taken{fs::weakly_canonical(file)};
  for (const auto& named : others) {
    const auto other = own_version_of(named, file, request);
    if (!is_for_linker(other) && (is_fortran_file(file) || !is_fortran_file(other)) &&
        taken.insert(fs::weakly_canonical(other)).second) {
      user.others.push_back({name, other, read_source(other), user.preprocessor});
    }
  }
  return user;
}

std::optional<TargetRecipe> apply_compile_commands(FunctionRequest& request) {
  if (!request.compile_commands) {
    return std::nullopt;
  }
  if (!request.file) {
    throw Error("--compile-commands is for a source file");
  }
  fs::path path = *request.compile_commands;
  path = fs::is_directory(path) ? path / "compile_commands.json" : path;
  const std::string text = read_file(path, 256 * mebibyte);
  CompileCommand command;
  try {
    read_json_text(text, "entries", "",
                   [&](const JsonIn& entries) { command = command_for_all(request, entries); });
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
  request.project_options = command.folders;
  std::ranges::copy(command.macros, std::back_inserter(request.project_options));
  if (is_fortran_file(*request.file)) {
    std::ranges::copy(fortran_dialect(command.flags), std::back_inserter(request.project_options));
    std::erase_if(command.flags,
                  [](const std::string& flag) { return !fortran_dialect({flag}).empty(); });
  }
  if (std::ranges::any_of(command.flags, [](const std::string& flag) {
        return flag.starts_with("-std=") && flag.find("++2") != flag.npos;
      })) {
    request.project_options.emplace_back("-std=c++20");
  }
  if (fs::path(command.compiler).filename() == "nvcc") {
    return std::nullopt;
  }
  TargetRecipe recipe = recipe_for("host", {});
  recipe.compiler = {cxx_driver_beside(command.compiler)};
  recipe.spec.raw_flags = command.flags;
  // A target has -O2 unless it says otherwise, and a compiler has not.
  if (std::ranges::none_of(command.flags,
                           [](const auto& flag) { return flag.starts_with("-O"); })) {
    recipe.spec.raw_flags.emplace_back("-O0");
  }
  return recipe;
}

}  // namespace ulpscope::audit
