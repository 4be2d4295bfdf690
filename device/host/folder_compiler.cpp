#include "device/host/folder_compiler.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "device/compiler_run.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

/// The compiler runs in another folder than ours.
void make_paths_absolute(std::vector<std::string>& words) {
  if (words.front().find('/') != std::string::npos) {
    words.front() = fs::absolute(words.front());
  }
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (words[index - 1] == "-I" || words[index - 1] == "-include") {
      words[index] = fs::absolute(words[index]);
    } else if (words[index].starts_with("-I") && words[index].size() > 2) {
      words[index] = "-I" + fs::absolute(words[index].substr(2)).string();
    }
  }
}

[[noreturn]] void throw_failure(const std::string& program, const Completed& completed) {
  if (completed.output.find("cannot execute 'f951'") != std::string::npos) {
    throw Error("{} has no Fortran compiler beside it; install that (apt-get install gfortran)",
                program);
  }
  for (const auto& line : split(completed.output, "\n")) {
    constexpr std::string_view missing = "Cannot open module file '";
    if (const auto at = line.find(missing); at != std::string::npos) {
      const auto start = at + missing.size();
      throw Error(
          "{} uses the module {}, which none of the files defines; name its file too, or give the "
          "folder of its .mod file with -I. Files may come in any order, and those that are not "
          "needed do no harm",
          line.substr(0, line.find(": ")), line.substr(start, line.find(".mod", start) - start));
    }
    if (line.find("Error: ") != std::string::npos) {
      throw Error("gfortran failed: {}", line);
    }
  }
  require_success(program, completed);
  throw Error("{} failed", program);
}

}  // namespace

bool is_fortran_file(const std::string& file) {
  return std::ranges::count(split(".f .for .ftn .fpp .f77 .f90 .f95 .f03 .f08"),
                            lower_case(fs::path(file).extension().string())) != 0;
}

std::vector<std::string> fortran_dialect(const std::vector<std::string>& flags) {
  static const auto starts = split(
      "-fdefault- -freal- -finteger- -ffixed-form -ffixed-line -ffree-form -ffree-line -finit- "
      "-fno-automatic -fdec -fcray -fd-lines -fdollar -fbackslash -fno-range-check -fno-sign-zero "
      "-fpack-derived -fno-underscoring -fsecond-underscore -ff2c -fno-align-commons -fallow- "
      "-fno-realloc-lhs -fmax-identifier -cpp");
  std::vector<std::string> found;
  std::ranges::copy_if(flags, std::back_inserter(found), [](const std::string& flag) {
    return std::ranges::any_of(starts, [&](const auto& start) { return flag.starts_with(start); });
  });
  return found;
}

std::string FolderCompiler::compile(const UserFunction& file,
                                    const std::vector<std::string>& stage) const {
  const fs::path path = fs::absolute(file.file).lexically_normal();
  const auto ending = path.extension().string();
  const bool is_known = is_fortran_file(file.file) || ending == ".c";
  const auto name = "source" + (lower_case(ending) == ".f77" ? ".f" : (is_known ? ending : ".cpp"));
  std::ostringstream text;
  text << "# 1 " << std::quoted(path.string()) << '\n' << file.source << '\n';
  write_sources({{name, text.str()}}, folder());
  auto words = command_;
  if (is_fortran_file(file.file)) {
    // These refuse less, and change the meaning of nothing that compiles without them.
    words.insert(words.end(), {"-std=legacy", "-ffree-line-length-none"});
    if (file.source.starts_with('#') || file.source.find("\n#") != std::string::npos) {
      words.emplace_back("-cpp");
    }
  }
  words.insert(words.end(), file.preprocessor.begin(), file.preprocessor.end());
  words.insert(words.end(), stage.begin(), stage.end());
  words.push_back("-I" + path.parent_path().string());
  make_paths_absolute(words);
  words.insert(words.end(), {"-w", "-fno-diagnostics-show-caret", name, "-o", "output"});
  if (find_program(words.front()).empty()) {
    throw Error("{0} was not found; install it (apt-get install {0})", words.front());
  }
  if (const auto completed = try_compiler(words, folder(), folder()); !completed.failure.empty()) {
    throw_failure(words.front(), completed);
  }
  return read_file(folder() / "output", 1024 * mebibyte);
}

std::string FolderCompiler::assembly_of(const UserFunction& file) const {
  auto stage = split("-S -g0 -fno-lto -ffunction-sections -fdata-sections");
  if (!file.name.empty()) {
    stage.emplace_back("-fkeep-static-functions");
  }
  auto text = compile(file, stage);
  for (const std::string_view of_program : {"\t.globl\tmain\n", "\t.global\tmain\n"}) {
    if (const auto at = text.find(of_program); at != std::string::npos) {
      text.erase(at, of_program.size());
    }
  }
  return file.name.empty() ? text : fmt::format("{}\t.globl\t{}\n", text, file.name);
}

}  // namespace ulpscope
