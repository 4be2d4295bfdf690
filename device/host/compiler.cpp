#include "device/host/compiler.h"

#include <algorithm>

#include "device/cache.h"
#include "device/host/machine.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds compile_limit{600};

std::string run_compiler(const std::vector<std::string>& command, const fs::path& scratch) {
  // With TMPDIR there, a compiler that is stopped leaves no file behind.
  auto [failure, output] =
      run_to_completion(command, compile_limit, {"LC_ALL=C", "TMPDIR=" + scratch.string()});
  if (failure.empty()) {
    return std::move(output);
  }
  const auto lines = split(output, "\n");
  const auto error = std::ranges::find_if(lines, [](const std::string& line) {
    return line.find("error") != std::string::npos || line.find("undefined") != std::string::npos;
  });
  throw Error("{} failed: {}", command.front(), error != lines.end() ? *error : failure);
}

/// Changes when the file that `word` names does; empty if it names none.
std::string file_stamp(const fs::path& word) {
  std::error_code missing;
  const auto size = fs::file_size(word, missing);
  return missing ? ""
                 : fmt::format("{} {} {}", fs::canonical(word).string(), size,
                               fs::last_write_time(word).time_since_epoch().count());
}

}  // namespace

HostCompiler::HostCompiler(std::vector<std::string> program, std::vector<std::string> flags)
    : program_(std::move(program)), flags_(std::move(flags)) {
  if (find_program(program_.front()).empty()) {
    throw Error("{} was not found; install it (apt-get install {})", program_.front(),
                program_.front().starts_with("clang") ? "clang" : "g++");
  }
  auto probe = program_;
  probe.insert(probe.end(), flags_.begin(), flags_.end());
  probe.insert(probe.end(), {"-w", "-E", "-dD", "-x", "c++", "/dev/null"});
  preprocessed_ = run_compiler(probe, TemporaryDirectory().path());
}

std::string HostCompiler::value_of(std::string_view macro) const {
  const auto definition = fmt::format("#define {} ", macro);
  const auto start = preprocessed_.rfind(definition);
  if (start == std::string::npos) {
    return "";
  }
  const auto value = start + definition.size();
  return preprocessed_.substr(value, preprocessed_.find('\n', value) - value);
}

std::string HostCompiler::version() const {
  auto text = value_of("__VERSION__");
  std::erase(text, '"');
  return (toolchain() == Toolchain::gcc ? "GCC " : "") + std::string(trim(text));
}

std::vector<std::string> HostCompiler::command(const std::string& source,
                                               const std::string& output) const {
  // The source comes first, so that libraries among the flags can satisfy it.
  auto words = program_;
  words.push_back(source);
  words.insert(words.end(), flags_.begin(), flags_.end());
  words.insert(words.end(), {"-o", output});
  return words;
}

std::string HostCompiler::build(const std::vector<SourceFile>& sources,
                                const UserFunction* user) const {
  std::vector key{preprocessed_, libm_name(), file_stamp(find_program(program_.front()))};
  for (const auto& word : command("", "")) {
    key.insert(key.end(), {word, file_stamp(word.starts_with('@') ? word.substr(1) : word)});
  }
  for (const auto& source : sources) {
    key.push_back(source.text);
  }
  const auto compile = [&] {
    const TemporaryDirectory scratch;
    for (const auto& source : sources) {
      write_file(scratch.path() / source.name, source.text);
    }
    const auto executable = scratch.path() / "worker";
    auto words = command(scratch.path() / sources.front().name, executable);
    if (user != nullptr) {
      words.insert(words.begin() + std::ssize(program_),
                   {scratch.path() / user_file_name, include_flag(*user)});
    }
    run_compiler(words, scratch.path());
    return read_file(executable);
  };
  return user != nullptr ? compile() : cached(key, compile);
}

}  // namespace ulpscope
