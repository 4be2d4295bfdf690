#include "device/host/compiler.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "device/cache.h"
#include "device/compiler_run.h"
#include "device/host/build_plan.h"
#include "device/host/folder_compiler.h"
#include "device/same_math.h"
#include "device/signature.h"
#include "support/context.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

const std::string in_scratch = "SCRATCH/";

#ifdef __x86_64__
constexpr const char* this_kind_of_cpu = "__x86_64__";
#else
constexpr const char* this_kind_of_cpu = "__aarch64__";
#endif

/// Without a -std= for the other language, which clang refuses.
std::vector<std::string> for_language(std::vector<std::string> words, bool is_c) {
  std::erase_if(words, [&](const std::string& word) {
    return word.starts_with("-std=") && is_c == (word.find("++") != std::string::npos);
  });
  return words;
}

std::vector<std::string> followed_by(std::vector<std::string> words,
                                     const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// What `probe` prints. One audit opens the same compiler dozens of times, so that is remembered.
std::string answer_to(const std::vector<std::string>& program,
                      const std::vector<std::string>& probe) {
  static std::mutex mutex;
  static std::map<std::vector<std::string>, std::string> answers;
  auto key = followed_by(probe, {state_of_command(program, probe), fs::current_path()});
  for (char** setting = environ; *setting != nullptr; ++setting) {
    key.emplace_back(*setting);
  }
  std::unique_lock lock(mutex);
  if (const auto known = answers.find(key); known != answers.end()) {
    return known->second;
  }
  lock.unlock();
  auto answer = require_success(program.front(), try_compiler(probe, TemporaryDirectory().path()));
  lock.lock();
  return answers[key] = std::move(answer);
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
  probe.insert(probe.end(), {"-w", "-E", "-dD", "-Wp,-v", "-x", "c++", "/dev/null", "-x", "none"});
  preprocessed_ = answer_to(program_, for_language(probe, false));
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

std::string same_math_library(const std::vector<std::string>& program,
                              const std::vector<std::string>& given) {
  // Whatever else the flags say, it is built as the installed library is.
  auto flags = split("-O2 -std=c++17 -fPIC -fno-exceptions -fno-builtin -ffunction-sections -w");
  for (std::size_t index = 0; index < given.size(); ++index) {
    const auto chooses_machine = [&](std::string_view start) {
      const bool is_its_value = index > 0 && given[index - 1] == start;
      return given[index].starts_with(start) || is_its_value;
    };
    if (given[index] == "-m32" ||
        std::ranges::any_of(split("-target --target --sysroot --gcc-toolchain -B"),
                            chooses_machine)) {
      flags.push_back(given[index]);
    }
  }
  const HostCompiler plain(program, flags);
  if (plain.defines(this_kind_of_cpu)) {
    return std::string(same_math::library_object());
  }
  static std::mutex one_at_a_time;  // The others then find it in the cache.
  const std::lock_guard lock(one_at_a_time);
  const auto source = same_math::library_source();
  return plain.compile_among(
      {source}, followed_by(plain.command(in_scratch + source.name, in_scratch + "output"), {"-c"}),
      HostCompiler::Job::our_object);
}

std::string HostCompiler::compile_among(std::vector<SourceFile> sources,
                                        std::vector<std::string> words, Job job) const {
  if (same_math::is_among(flags_)) {
    sources.push_back(same_math::header(false));
    words = followed_by(followed_by(words, same_math::no_builtin_flags()),
                        {"-include", in_scratch + sources.back().name});
    if (job == Job::program) {
      // Vector routines that nothing calls must not seem to be in use.
      sources.push_back({"same_math.o", same_math_library(program_, flags_)});
      words = followed_by(words, {in_scratch + sources.back().name, "-Wl,--gc-sections"});
    }
  }
  const TemporaryDirectory folder;
  const auto& scratch = folder.path();
  write_sources(sources, scratch);
  auto plain = words;
  for (auto& word : plain) {
    if (word.starts_with(in_scratch)) {
      word = scratch / word.substr(in_scratch.size());
    }
  }
  if (job != Job::program && toolchain() == Toolchain::clang) {
    // Under -Werror, it would refuse -x none and whatever is meant for the linker.
    plain.emplace_back("-Qunused-arguments");
  }
  const auto listing = followed_by(plain, BuildPlan::listing_options(scratch, job == Job::program));
  const auto account = try_compiler(followed_by(listing, {"-###"}), scratch);
  const BuildPlan plan(account.failure.empty() ? account.output : "", scratch);
  const auto build = [&] {
    auto completed = try_compiler(account.failure.empty() ? listing : plain, scratch);
    auto inputs = plan.inputs(preprocessed_, completed.output);
    // Binutils before 2.35 cannot list what they read, and a listing would bury any other error.
    if (!completed.failure.empty() && job == Job::program) {
      inputs.reset();
      completed = try_compiler(plain, scratch);
    }
    require_success(program_.front(), completed);
    return Built{read_file(scratch / "output"), std::move(inputs)};
  };

  auto key = followed_by(words, {plan.key(), preprocessed_, state_of_command(program_, words)});
  if (plan.key().empty() || job == Job::users_preprocessed_text) {
    return build().bytes;
  }
  for (const auto& source : sources) {
    key.push_back(source.text);
  }
  if (job == Job::users_code) {
    // Only the preprocessor knows which headers the user's code seeks and does not find.
    if (!try_compiler(followed_by(plain, {"-w", "-E", "-P"}), scratch).failure.empty()) {
      return build().bytes;
    }
    const auto text = without_scratch(read_file(scratch / "output"), scratch);
    if (text.find(".incbin") != std::string::npos || text.find(".include") != std::string::npos) {
      return build().bytes;  // The assembler does not list what it reads.
    }
    key.insert(key.end(), {text, fs::current_path()});
  }
  return cached_while_unchanged(key, build);
}

std::string HostCompiler::translate(const Kernel& kernel,
                                    const std::vector<std::string>& stage) const {
  const UserFunction& user = *kernel.user;
  const auto sources = user_sources(kernel, false);
  const bool is_c = user.signature && is_c_file(user.file);
  auto words = for_language(command(in_scratch + user_file_name, in_scratch + "output"), is_c);
  auto options = user_options(user);
  options.insert(options.end(), {"-idirafter", in_scratch, "-x", is_c ? "c" : "c++"});
  // The language is the source's alone, since an object file may follow it.
  words.insert(words.begin() + std::ssize(program_) + 1, {"-x", "none"});
  words.insert(words.begin() + std::ssize(program_), options.begin(), options.end());
  words.insert(words.end(), stage.begin(), stage.end());
  const bool only_preprocesses = std::ranges::count(stage, "-E") != 0;
  return compile_among(sources, words,
                       only_preprocesses ? Job::users_preprocessed_text : Job::users_code);
}

std::string HostCompiler::build(const std::vector<SourceFile>& sources,
                                const Kernel* kernel) const {
  const auto compile = [&](const std::vector<SourceFile>& files,
                           const std::vector<std::string>& more, Job job) {
    auto words =
        for_language(command(in_scratch + files.front().name, in_scratch + "output"), false);
    words.insert(words.begin() + std::ssize(program_) + 1, more.begin(), more.end());
    return compile_among(files, words, job);
  };
  if (kernel == nullptr || !kernel->user) {
    return compile(sources, {}, Job::program);
  }
  // Without the user's source, the worker's object is the same for every function.
  auto own = sources;
  std::erase_if(own, [](const SourceFile& file) { return file.name == user_file_name; });
  std::vector<SourceFile> objects{{"worker.o", compile(own, {"-c"}, Job::our_object)}};
  // Dropping what the function does not reach spares it the rest of the user's program.
  std::vector<std::string> linked{"-Wl,--gc-sections"};
  const auto add_object = [&](const Kernel& one) {
    const auto name = fmt::format("user{}.o", objects.size());
    objects.push_back({name, translate(one, {"-c", "-ffunction-sections"})});
    linked.push_back(in_scratch + name);
  };
  add_object(*kernel);
  if (is_compiled_file(kernel->user->file)) {
    const auto path = std::filesystem::canonical(kernel->user->file);
    linked.insert(linked.end(), {path, "-Xlinker", "-rpath", "-Xlinker", path.parent_path()});
  }
  const auto& others = kernel->user->others;
  if (std::ranges::any_of(others, is_fortran_file, &UserFunction::file)) {
    // Clang's driver would quietly hand the files to GCC.
    if (toolchain() != Toolchain::gcc) {
      throw Error("clang does not compile Fortran; use a target of GCC's, such as gcc or gcc:fma");
    }
    auto driver = followed_by(program_, flags_);
    if (same_math::is_among(flags_)) {  // Some of the files may be C.
      driver = followed_by(driver, same_math::no_builtin_flags());
    }
    const FolderCompiler fortran(driver);
    for (const UserFunction& other : others) {
      objects.push_back({fmt::format("user{}.s", objects.size()), fortran.assembly_of(other)});
      linked.push_back(in_scratch + objects.back().name);
    }
    linked.emplace_back("-lgfortran");
    return compile(objects, linked, Job::program);
  }
  for (const UserFunction& other : others) {
    add_object(kernel_for_function(std::make_shared<UserFunction>(other)));
  }
  return compile(objects, linked, Job::program);
}

}  // namespace ulpscope
