#include "device/host/compiler.h"

#include <algorithm>
#include <array>

#include "device/cache.h"
#include "device/host/machine.h"
#include "device/includes.h"
#include "device/signature.h"
#include "support/error.h"
#include "support/mishap.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds compile_limit{600};
const std::string in_scratch = "SCRATCH/";

/// Whether a line from GCC, clang or binutils blames the machine and not the source or flags.
bool tells_of_mishap(std::string_view line) {
  constexpr std::array phrases{"No space left on device",
                               "Disk quota exceeded",
                               "File size limit exceeded",
                               "Cannot allocate memory",
                               "out of memory allocating",
                               "memory exhausted",
                               "LLVM ERROR: out of memory",
                               "failed to map segment",
                               "Too many open files",
                               "Resource temporarily unavailable",
                               "CPU time limit exceeded",
                               "Killed signal",
                               "Terminated signal",
                               "[Killed]",
                               "[Terminated]",
                               "command: Killed",
                               "command: Terminated"};
  const bool quotes_source = line.starts_with(' ');
  return !quotes_source && std::ranges::any_of(phrases, [&](const char* phrase) {
    return line.find(phrase) != std::string_view::npos;
  });
}

std::string run_compiler(const std::vector<std::string>& command, const fs::path& scratch) {
  // With TMPDIR there, a compiler that is stopped leaves no file behind.
  auto [failure, output] =
      run_to_completion(command, compile_limit, {"LC_ALL=C", "TMPDIR=" + scratch.string()});
  if (failure.empty()) {
    return std::move(output);
  }
  const auto lines = split(output, "\n");
  if (const auto line = std::ranges::find_if(lines, tells_of_mishap); line != lines.end()) {
    stop_for_mishap(fmt::format("{} could not finish, working in {}: {}", command.front(),
                                scratch.parent_path().string(), *line));
  }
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

/// Without a -std= for the other language, which clang refuses.
std::vector<std::string> for_language(std::vector<std::string> words, bool is_c) {
  std::erase_if(words, [&](const std::string& word) {
    return word.starts_with("-std=") && is_c == (word.find("++") != std::string::npos);
  });
  return words;
}

/// Runs `words` among `sources`, where "SCRATCH/" in a word stands for their folder, and returns
/// the file named output.
std::string compile_among(const std::vector<SourceFile>& sources, std::vector<std::string> words) {
  const TemporaryDirectory scratch;
  try {
    for (const auto& source : sources) {
      write_file(scratch.path() / source.name, source.text);
    }
  } catch (const Error& error) {
    stop_for_mishap(fmt::format("{}; set TMPDIR to a folder with more room", error.what()));
  }
  for (auto& word : words) {
    if (word.starts_with(in_scratch)) {
      word = scratch.path() / word.substr(in_scratch.size());
    }
  }
  run_compiler(words, scratch.path());
  return read_file(scratch.path() / "output");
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
  preprocessed_ = run_compiler(for_language(probe, false), TemporaryDirectory().path());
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

std::vector<std::string> HostCompiler::cache_key(const std::vector<std::string>& words,
                                                 const std::vector<SourceFile>& sources) const {
  std::vector key{preprocessed_, libm_name(), file_stamp(find_program(program_.front()))};
  for (const auto& word : words) {
    key.insert(key.end(), {word, file_stamp(word.starts_with('@') ? word.substr(1) : word)});
  }
  for (const auto& source : sources) {
    key.push_back(source.text);
  }
  return key;
}

std::string HostCompiler::translate(const Kernel& kernel,
                                    const std::vector<std::string>& stage) const {
  const UserFunction& user = *kernel.user;
  const auto sources = user_sources(kernel, false);
  const bool is_c = user.signature && is_c_file(user.file);
  auto words = for_language(command(in_scratch + user_file_name, in_scratch + "output"), is_c);
  auto options = user_options(user);
  options.insert(options.end(), {"-idirafter", in_scratch, "-x", is_c ? "c" : "c++"});
  words.insert(words.begin() + std::ssize(program_), options.begin(), options.end());
  words.insert(words.end(), stage.begin(), stage.end());
  const auto compile = [&] { return compile_among(sources, words); };
  const auto includes = digest_of_includes(sources, words);
  auto key = cache_key(words, sources);
  key.push_back(includes.value_or(""));
  return includes ? cached(key, compile) : compile();
}

std::string HostCompiler::build(const std::vector<SourceFile>& sources,
                                const Kernel* kernel) const {
  const auto compile = [&](const std::vector<SourceFile>& files,
                           const std::vector<std::string>& more) {
    auto words =
        for_language(command(in_scratch + files.front().name, in_scratch + "output"), false);
    words.insert(words.begin() + std::ssize(program_), more.begin(), more.end());
    return cached(cache_key(words, files), [&] { return compile_among(files, words); });
  };
  if (kernel == nullptr || !kernel->user) {
    return compile(sources, {});
  }
  // Without the user's source, the worker's object is the same for every function.
  auto own = sources;
  std::erase_if(own, [](const SourceFile& file) { return file.name == user_file_name; });
  // Dropping what the function does not reach spares it the rest of the user's program.
  return compile({{"worker.o", compile(own, {"-c"})},
                  {"user.o", translate(*kernel, {"-c", "-ffunction-sections"})}},
                 {in_scratch + "user.o", "-Wl,--gc-sections"});
}

}  // namespace ulpscope
