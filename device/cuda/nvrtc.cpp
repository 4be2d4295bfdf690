#include "device/cuda/nvrtc.h"

#include <algorithm>
#include <memory>

#include "device/cache.h"
#include "device/cuda/cuda_settings.h"
#include "device/includes.h"
#include "device/library_candidates.h"
#include "device/same_math.h"
#include "support/error.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace ulpscope::nvrtc {
namespace {

/// Declared here, after nvrtc.h of CUDA 13.0, so that building needs no toolkit.
struct NvrtcApi {
  SharedLibrary library = load_nvidia_library(
      "ULPSCOPE_NVRTC", {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2", "libnvrtc.so"},
      "NVRTC was not found; install the CUDA Toolkit, conda-forge's cuda-nvrtc or pip's "
      "nvidia-cuda-nvrtc "
      "(none needs a GPU), or set ULPSCOPE_NVRTC to the path of libnvrtc.so");
  int (*get_version)(int*, int*) = library["nvrtcVersion"];
  const char* (*error_text)(int) = library["nvrtcGetErrorString"];
  int (*create)(void**, const char*, const char*, int, const char* const*,
                const char* const*) = library["nvrtcCreateProgram"];
  int (*destroy)(void**) = library["nvrtcDestroyProgram"];
  int (*compile)(void*, int, const char* const*) = library["nvrtcCompileProgram"];
  int (*log_size)(void*, std::size_t*) = library["nvrtcGetProgramLogSize"];
  int (*log)(void*, char*) = library["nvrtcGetProgramLog"];
  int (*cubin_size)(void*, std::size_t*) = library["nvrtcGetCUBINSize"];
  int (*cubin)(void*, char*) = library["nvrtcGetCUBIN"];
  int (*ptx_size)(void*, std::size_t*) = library["nvrtcGetPTXSize"];
  int (*ptx)(void*, char*) = library["nvrtcGetPTX"];

  /// NVRTC itself seeks its other half only on the loader's path.
  NvrtcApi() {
    std::pair<int, int> number;
    get_version(&number.first, &number.second);
    library.load_neighbour(fmt::format("libnvrtc-builtins.so.{}.{}", number.first, number.second));
  }
};

const NvrtcApi& api() {
  static const NvrtcApi loaded;
  return loaded;
}

class Program {
 public:
  Program(const std::vector<SourceFile>& sources, const std::vector<std::string>& options) {
    std::vector<const char*> names;
    std::vector<const char*> texts;
    for (const auto& source : sources) {
      names.push_back(source.name.c_str());
      texts.push_back(source.text.c_str());
    }
    void* created = nullptr;
    check(api().create(&created, texts[0], names[0], static_cast<int>(sources.size() - 1),
                       texts.data() + 1, names.data() + 1));
    handle_.reset(created);
    std::vector<const char*> words(options.size());
    std::ranges::transform(options, words.begin(), &std::string::c_str);
    if (api().compile(created, static_cast<int>(words.size()), words.data()) != 0) {
      const auto log = fetch(api().log_size, api().log);
      auto lines = split(log.c_str(), "\n");
      std::ranges::stable_partition(lines, [](const std::string& line) {
        return line.find("error") != std::string::npos || line.starts_with("Error");
      });
      const std::string first = lines.empty() ? "no message" : lines.front();
      throw Error("NVRTC failed: {}{}", first,
                  first.find("--gpu-architecture") == first.npos
                      ? ""
                      : fmt::format("; version {}.{} does not know this compute capability, so set "
                                    "ULPSCOPE_NVRTC to one that does",
                                    release().first, release().second));
    }
  }

  std::string cubin() const { return fetch(api().cubin_size, api().cubin); }
  std::string ptx() const { return fetch(api().ptx_size, api().ptx); }

 private:
  struct Destroy {
    void operator()(void* handle) const { api().destroy(&handle); }
  };

  static void check(int status) {
    if (status != 0) {
      throw Error("NVRTC failed: {}", api().error_text(status));
    }
  }

  std::string fetch(int (*get_size)(void*, std::size_t*), int (*get)(void*, char*)) const {
    std::size_t size = 0;
    check(get_size(handle_.get(), &size));
    std::string bytes(size, '\0');
    check(get(handle_.get(), bytes.data()));
    return bytes;
  }

  std::unique_ptr<void, Destroy> handle_;
};

/// NVRTC's own cache, new in 12.9, has been seen to return code built with other flags.
std::vector<std::string> cache_options() {
  return release() >= std::pair(12, 9) ? std::vector<std::string>{"--no-cache"}
                                       : std::vector<std::string>{};
}

}  // namespace

std::pair<int, int> release() {
  std::pair<int, int> number;
  api().get_version(&number.first, &number.second);
  return number;
}

std::string version() {
  // The interface gives no patch level, but the header of any PTX does.
  static const auto text = [] {
    const auto ptx = Program({{"empty.cu", ""}}, cache_options()).ptx();
    const auto start = ptx.find(", V");
    return start == std::string::npos
               ? fmt::format("NVRTC {}.{}", release().first, release().second)
               : "NVRTC " + split(ptx.substr(start + 3)).front();
  }();
  return text;
}

std::vector<std::string> options_for(int capability, const std::vector<std::string>& flags,
                                     Product product) {
  auto options = cache_options();
  // It is the default from 12.0, and may be given only once.
  if (release().first < 12 && std::ranges::none_of(
                                  flags,
                                  [](const std::string& flag) {
                                    return flag.starts_with("--std") || flag.starts_with("-std");
                                  })) {
    options.emplace_back("--std=c++17");
  }
  options.push_back(fmt::format("--gpu-architecture={}_{}",
                                product == Product::ptx ? "compute" : "sm", capability));
  // nvcc's -O levels are for host code, and NVRTC refuses them.
  std::ranges::copy_if(with_last_settings(flags), std::back_inserter(options),
                       [](const std::string& flag) {
                         return flag != "-O0" && flag != "-O1" && flag != "-O2" && flag != "-O3";
                       });
  return options;
}

std::string compile(const std::vector<SourceFile>& given, const std::vector<std::string>& options,
                    Product product) {
  auto sources = given;
  if (same_math::is_among(options)) {
    std::ranges::move(same_math::headers_for_nvrtc(), std::back_inserter(sources));
  }
  auto key = options;
  key.push_back(version());
  for (const auto& source : sources) {
    key.push_back(source.text);
  }
  const auto build = [&] {
    const Program program(sources, options);
    return product == Product::ptx ? program.ptx() : program.cubin();
  };
  if (is_self_contained(sources, options)) {
    return cached(key, build);
  }
  // NVRTC does not say which files it read, so nothing could tell when this build is out of date.
  note_possible_headers(sources, options);
  return build();
}

}  // namespace ulpscope::nvrtc
