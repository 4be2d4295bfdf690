#include "device/cuda/file_compiler.h"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "device/cache.h"
#include "device/compiler_run.h"
#include "device/cuda/cuda_settings.h"
#include "device/host/build_plan.h"
#include "device/same_math.h"
#include "support/context.h"
#include "support/hash.h"
#include "support/once.h"
#include "support/text.h"

namespace ulpscope::cuda_files {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

constexpr const char* own_name = "ulpscope_routine.cu";

struct Toolkit {
  Once sought;
  fs::path nvcc;
  std::string version;
  Strings header_folders;
};

/// The places where a toolkit usually lies.
std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    if (const auto root = environment_variable(variable); !root.empty()) {
      roots.emplace_back(root);
    }
  }
  roots.emplace_back("/usr/local/cuda");
  return roots;
}

fs::path find_nvcc() {
  const auto chosen = environment_variable("ULPSCOPE_NVCC");
  if (chosen == "none") {
    return {};
  }
  auto found = find_program(chosen.empty() ? "nvcc" : chosen);
  if (found.empty() && !chosen.empty()) {
    throw Error("ULPSCOPE_NVCC names {}, which was not found", chosen);
  }
  for (const auto& root : toolkit_roots()) {
    found = found.empty() ? find_program(root / "bin/nvcc") : found;
  }
  return found;
}

std::string run_nvcc(const fs::path& nvcc, Strings words, const fs::path& scratch) {
  words.insert(words.begin(), nvcc);
  return require_success("nvcc", try_compiler(words, scratch));
}

/// nvcc's plan for a build begins with its settings, which name the folders in quotes.
Strings folders_in_plan(const std::string& plan) {
  Strings folders;
  for (const auto& line : split(plan, "\n")) {
    if (line.starts_with("#$ INCLUDES=") || line.starts_with("#$ SYSTEM_INCLUDES=")) {
      for (auto word : split(line, "\"")) {
        word.erase(0, word.starts_with("-I") ? 2 : 0);
        if (word.starts_with('/')) {
          folders.push_back(fs::weakly_canonical(word));
        }
      }
    }
  }
  return folders;
}

const Toolkit& toolkit() {
  auto& known = current_context().resources.get<Toolkit>();
  known.sought.run([&] {
    known.nvcc = find_nvcc();
    if (known.nvcc.empty()) {
      for (const auto& root : toolkit_roots()) {
        if (known.header_folders.empty() && fs::exists(root / "include/cuda_fp16.h")) {
          known.header_folders = {fs::canonical(root / "include"),
                                  fs::canonical(root / "include") / "cccl"};
        }
      }
      return;
    }
    const TemporaryDirectory scratch;
    const auto text = run_nvcc(known.nvcc, {"--version"}, scratch.path());
    const auto start = text.find(", V");
    known.version = start == text.npos ? "" : " " + split(text.substr(start + 3)).at(0);
    known.header_folders =
        folders_in_plan(run_nvcc(known.nvcc, {"--dryrun", "-E", own_name}, scratch.path()));
  });
  return known;
}

std::string with_nvrtc(const UserFunction& user, int capability, const Strings& flags,
                       nvrtc::Product product) {
  auto options = nvrtc::options_for(capability, flags, product);
  std::ranges::move(user_options(user), std::back_inserter(options));
  for (const auto& folder : header_folders()) {
    options.push_back("-I" + folder);
  }
  options.insert(options.end(), {"--device-as-default-execution-space", "-w"});
  auto sources = stand_in_headers(true);
  sources.insert(sources.begin(), {own_name, "#include \"user_function.h\"\n" + user.source});
  try {
    return nvrtc::compile(sources, options, product);
  } catch (const Error& error) {
    throw Error("{}; nvcc was not found, and NVRTC accepts less than it does", error.what());
  }
}

/// Counts as inputs of this run the files that the preprocessor's markers name.
void note_headers(const std::string& preprocessed) {
  std::set<std::string> names;
  for (auto start = preprocessed.find("\n# 1 \""); start != std::string::npos;
       start = preprocessed.find("\n# 1 \"", start + 1)) {
    std::string name;
    std::istringstream(preprocessed.substr(start + 5, 4096)) >> std::quoted(name);
    names.insert(name);
  }
  std::ranges::for_each(names, note_input);
}

class Nvcc {
 public:
  Nvcc(int capability, const Strings& flags, const Strings& more)
      : options_(with_last_settings(flags)) {
    options_.insert(options_.end(), {fmt::format("-arch=sm_{}", capability), "-w",
                                     "--expt-relaxed-constexpr", "--extended-lambda"});
    options_.insert(options_.end(), more.begin(), more.end());
  }

  std::string make(const char* stage, const SourceFile& source) const {
    const fs::path& scratch = folder_.path();
    write_sources({source}, scratch);
    auto words = options_;
    if (same_math::is_among(options_)) {
      const auto header = same_math::header(true);
      write_sources({header}, scratch);
      words.insert(words.end(), {"-include", scratch / header.name});
    }
    words.insert(words.end(), {stage, scratch / source.name, "-o", scratch / "output"});
    run_nvcc(toolkit().nvcc, words, scratch);
    const auto output = read_file(scratch / "output");
    return std::string_view(stage) == "-E" ? without_scratch(output, scratch) : output;
  }

  /// From the cache, if the same compiler has had the same `whole` input before.
  std::string make_once(const char* stage, const SourceFile& source,
                        const std::string& whole) const {
    auto key = options_;
    key.insert(key.end(), {stage, compiler_name(), state_of_command({toolkit().nvcc}, options_),
                           whole, environment_variable("NVCC_PREPEND_FLAGS"),
                           environment_variable("NVCC_APPEND_FLAGS")});
    return cached(key, [&] { return make(stage, source); });
  }

 private:
  Strings options_;
  TemporaryDirectory folder_;
};

struct PreprocessedFiles {
  std::mutex mutex;
  std::map<Strings, std::pair<Once, std::string>> digests;
};

/// Only the preprocessor knows which headers the file reads. That takes a third of a build's time,
/// so a run asks it once for all the flags that define no macro.
std::string preprocessed_digest(const UserFunction& user, int capability, const Strings& given) {
  auto flags = with_last_settings(given);
  std::erase_if(flags, [](const std::string& flag) {
    return flag.starts_with("--fmad=") || std::ranges::count(debugging_flags(), flag) != 0;
  });
  auto key = user_options(user);
  key.insert(key.end(), {user.source, join(flags, " "), std::to_string(capability)});
  auto& files = current_context().resources.get<PreprocessedFiles>();
  std::unique_lock lock(files.mutex);
  auto& known = files.digests[key];
  lock.unlock();
  known.first.run([&] {
    const auto whole =
        Nvcc(capability, flags, user_options(user)).make("-E", {own_name, user.source});
    note_headers(whole);
    known.second = fingerprint(whole);
  });
  return known.second;
}

}  // namespace

Strings debugging_flags() { return {"-G", "-U__CUDACC_DEBUG__"}; }

bool has_nvcc() { return !toolkit().nvcc.empty(); }

std::string compiler_name() { return has_nvcc() ? "nvcc" + toolkit().version : nvrtc::version(); }

Strings header_folders() { return toolkit().header_folders; }

bool is_users_file(const std::string& path) {
  std::error_code missing;
  const std::string whole = fs::weakly_canonical(path, missing);
  auto foreign = header_folders();
  foreign.insert(foreign.end(), {"/usr/include", "/usr/lib"});
  return fs::path(path).is_absolute() && fs::is_regular_file(whole, missing) &&
         whole.find("/include/c++/") == whole.npos &&
         std::ranges::none_of(foreign,
                              [&](const auto& one) { return whole.starts_with(one + "/"); });
}

std::string compile(const UserFunction& user, int capability, const Strings& flags,
                    nvrtc::Product product) {
  if (!has_nvcc()) {
    return with_nvrtc(user, capability, flags, product);
  }
  Nvcc nvcc(capability, flags, user_options(user));
  const auto ptx =
      nvcc.make_once("-ptx", {own_name, user.source}, preprocessed_digest(user, capability, flags));
  return product == nvrtc::Product::ptx ? ptx : machine_code_of(ptx, capability, flags);
}

std::string machine_code_of(const std::string& ptx, int capability, const Strings& flags) {
  return Nvcc(capability, flags, {}).make_once("-cubin", {"routine.ptx", ptx}, ptx);
}

}  // namespace ulpscope::cuda_files
