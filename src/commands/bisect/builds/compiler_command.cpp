#include "src/commands/bisect/builds/compiler_command.h"

#include <algorithm>

#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope::bisect {
namespace {

bool is_among(const std::string& word, std::string_view list) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

bool takes_a_value(const std::string& flag, bool is_nvcc) {
  return is_among(flag,
                  " -I -D -U -L -l -J -B -T -u -z -e -include -imacros -isystem -iquote -idirafter"
                  " -isysroot -iprefix -MF -MT -MQ -Xlinker -Xassembler -Xpreprocessor -Xclang"
                  " -mllvm --param -target --sysroot -module -module-dir -include-pch -dumpbase"
                  " -dumpdir -fintrinsic-modules-path ") ||
         (is_nvcc &&
          is_among(flag,
                   " -arch --gpu-architecture -code --gpu-code -gencode --generate-code -ccbin"
                   " --compiler-bindir -Xcompiler --compiler-options --linker-options -Xptxas"
                   " --ptxas-options -Xnvlink -Xcudafe -Xfatbin -std --std -O -t --threads -rdc"
                   " -cudart --cudart -maxrregcount --maxrregcount --default-stream -Werror"
                   " --include-path --library --library-path --define-macro --pre-include"
                   " -diag-suppress --diag-suppress -fmad --fmad -ftz --ftz -prec-div --prec-div"
                   " -prec-sqrt --prec-sqrt --relocatable-device-code "));
}

bool is_for_linker(const std::string& flag) {
  return (flag.starts_with("-l") && flag != "-lineinfo") || flag.starts_with("-L") ||
         flag.starts_with("-Wl,") || flag.starts_with("-fuse-ld") || flag.starts_with("-static") ||
         is_among(flag, " -Xlinker -shared -rdynamic -pie -no-pie -s -T -u -z -e -r ");
}

void add_expanded(const Words& words, int depth, Words& all) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    const bool names_file = is_among(words[index], " --options-file -optf ");
    const auto file = names_file && index + 1 < words.size() ? words[++index]
                      : words[index].starts_with('@')        ? words[index].substr(1)
                                                             : "";
    if (depth < 8 && std::filesystem::is_regular_file(file)) {
      add_expanded(split_words(read_file(file), Backslash::escapes), depth + 1, all);
    } else {
      all.push_back(words[index]);
    }
  }
}

}  // namespace

const char* const compiler_names =
    "(^|/)([^/]*-)?(gcc|g\\+\\+|cc|c\\+\\+|gfortran|f77|f95|clang|clang\\+\\+|flang|flang-new|icc|"
    "icpc|icx|icpx|ifort|ifx|nvc|nvc\\+\\+|nvfortran|nvcc)(-?[0-9.]+)?$";

bool is_source(const std::string& word) {
  return is_among(lower_case(std::filesystem::path(word).extension().string()),
                  " .c .cc .cpp .cxx .c++ .cp .i .ii .cu .s .f .for .ftn .fpp .f77 .f90 .f95 .f03"
                  " .f08 ");
}

Language language_of_compiler(const std::string& program) {
  const auto name = std::filesystem::path(program).filename().string();
  const auto has_any = [&](const char* parts) {
    return std::ranges::any_of(split(parts),
                               [&](const auto& part) { return name.find(part) != name.npos; });
  };
  if (has_any("nvcc")) {
    return Language::cuda;
  }
  if (has_any("fort flang f77 f95 ifx")) {
    return Language::fortran;
  }
  return has_any("++ icp") ? Language::cpp : Language::c;
}

Toolchain toolchain_of(const std::string& program) {
  if (language_of_compiler(program) == Language::cuda) {
    return Toolchain::nvrtc;
  }
  std::error_code ignored;
  const auto names = std::filesystem::path(program).filename().string() + " " +
                     std::filesystem::canonical(find_program(program), ignored).filename().string();
  const auto is_in_names = [&](const std::string& part) { return names.find(part) != names.npos; };
  return std::ranges::any_of(split("clang flang icx icpx"), is_in_names) ? Toolchain::clang
                                                                         : Toolchain::gcc;
}

CompilerCommand read_command(const Words& given, bool is_nvcc) {
  Words words;
  add_expanded(given, 0, words);
  CompilerCommand command;
  std::string language;
  bool only_compiles = false;
  bool makes_no_code = false;
  bool has_inputs = false;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const auto& word = words[index];
    const bool has_next = index + 1 < words.size();
    if (is_among(word, " -o --output-file ") && has_next) {
      command.output = words[++index];
    } else if (word.starts_with("-o") && !is_nvcc && !word.starts_with("-op")) {
      command.output = word.substr(2);
    } else if (word.starts_with("-x") &&
               (word.size() > 2 ? word[2] == 'c' || word[2] == 'f' : has_next)) {
      language = word.size() > 2 ? word.substr(2) : words[++index];
      language = language == "none" ? "" : language;
    } else if (is_among(word, " -c --compile ")) {
      only_compiles = true;
    } else if (word.starts_with('-')) {
      only_compiles = only_compiles || is_among(word, " -dc --device-c -dw ");
      makes_no_code = makes_no_code || word.starts_with("-print-") ||
                      is_among(word,
                               " - -E -S -M -MM -### -fsyntax-only --version --help -ptx"
                               " --ptx -cubin --cubin -fatbin --fatbin -dryrun --dryrun ");
      const std::size_t length = takes_a_value(word, is_nvcc) && has_next ? 2 : 1;
      for (Words* into : {&command.link_words, &command.compile_flags}) {
        if (into == &command.link_words || !is_for_linker(word)) {
          into->insert(into->end(), &word, &word + length);
        }
      }
      index += length - 1;
    } else {
      has_inputs = true;
      command.link_words.push_back(word);
      if (!language.empty() || is_source(word)) {
        command.sources.push_back({word, language});
      } else if (!std::filesystem::is_regular_file(word)) {
        command.compile_flags.push_back(word);  // The value of an option that we do not know.
      }
      makes_no_code = makes_no_code || language.ends_with("-header") ||
                      is_among(std::filesystem::path(word).extension(), " .h .hpp .hh .hxx ");
    }
  }
  if (!makes_no_code && has_inputs && !command.output.starts_with("/dev/")) {
    // nvcc's device link may come with -c.
    command.job = only_compiles && !command.sources.empty() ? CompilerCommand::Job::compile
                                                            : CompilerCommand::Job::link;
  }
  return command;
}

Words changed(Words flags, const FlagChange& change) {
  std::erase_if(flags,
                [&](const auto& flag) { return std::ranges::count(change.removed, flag) != 0; });
  flags.insert(flags.end(), change.added.begin(), change.added.end());
  return flags;
}

const Words& flags_that_flush() {
  static const Words flags{"-ffast-math",     "-Ofast",    "-funsafe-math-optimizations",
                           "-ffp-model=fast", "-mdaz-ftz", "-l:crtfastmath.o"};
  return flags;
}

}  // namespace ulpscope::bisect
