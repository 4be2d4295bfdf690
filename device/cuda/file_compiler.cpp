#include "device/cuda/file_compiler.h"

#include <algorithm>
#include <sstream>

#include "device/cache.h"
#include "device/compiler_run.h"
#include "device/cuda/cuda_settings.h"
#include "device/host/build_plan.h"
#include "support/context.h"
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

}  // namespace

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
  const TemporaryDirectory folder;
  const fs::path& scratch = folder.path();
  auto options = with_last_settings(flags);
  options.insert(options.end(), {fmt::format("-arch=sm_{}", capability), "-w",
                                 "--expt-relaxed-constexpr", "--extended-lambda"});
  std::ranges::move(user_options(user), std::back_inserter(options));
  const auto make = [&](const char* stage, const SourceFile& source) {
    write_sources({source}, scratch);
    auto words = options;
    words.insert(words.end(), {stage, scratch / source.name, "-o", scratch / "output"});
    run_nvcc(toolkit().nvcc, words, scratch);
    return read_file(scratch / "output");
  };
  auto key = options;
  key.insert(key.end(), {compiler_name(), state_of_command({toolkit().nvcc}, options),
                         environment_variable("NVCC_PREPEND_FLAGS"),
                         environment_variable("NVCC_APPEND_FLAGS")});
  // Only the preprocessor knows which headers the file reads.
  key.push_back(without_scratch(make("-E", {own_name, user.source}), scratch));
  note_headers(key.back());
  auto ptx = cached(key, [&] { return make("-ptx", {own_name, user.source}); });
  if (product == nvrtc::Product::ptx) {
    return ptx;
  }
  key.back() = ptx;
  return cached(key, [&] { return make("-cubin", {"routine.ptx", ptx}); });
}

}  // namespace ulpscope::cuda_files
