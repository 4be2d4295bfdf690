#include "device/cuda/user_code.h"

#include <algorithm>

#include "device/cuda/nvrtc.h"
#include "device/cuda_only.h"
#include "device/embedded_file.h"
#include "device/ptx/launch_uses.h"
#include "device/signature.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Strings = std::vector<std::string>;

const std::string in_namespace_as_c = "-DULPSCOPE_C_IN_NAMESPACE";
const std::string in_namespace_as_cxx = "-DULPSCOPE_CXX_IN_NAMESPACE";
const std::string without_long_double = "-DULPSCOPE_WITHOUT_LONG_DOUBLE";

/// What NVRTC made of kernels/user_probe.cu.
struct Attempt {
  std::string ptx;
  std::string error;

  bool says(std::string_view words) const { return error.find(words) != std::string::npos; }
  bool has_long_double() const { return says("'long double' is treated as"); }
};

class Probe {
 public:
  Probe(const Kernel& kernel, Strings options)
      : sources_(user_sources(kernel, true)), options_(std::move(options)) {
    sources_.insert(sources_.begin(), embedded_file("user_probe.cu"));
    if (kernel.user->signature) {
      options_.emplace_back("-DULPSCOPE_HAS_SIGNATURE");
    }
  }

  Attempt with(const Strings& macros) const {
    auto options = options_;
    options.insert(options.end(), macros.begin(), macros.end());
    try {
      return {nvrtc::compile(sources_, options, nvrtc::Product::ptx), ""};
    } catch (const Error& error) {
      return {"", error.what()};
    }
  }

  /// The same, but throws if the function reaches arithmetic in long double.
  Attempt strictly(Strings macros, const std::string& in_namespace) const {
    macros.push_back(without_long_double);
    auto attempt = with(macros);
    if (!attempt.has_long_double()) {
      return attempt;
    }
    // Only in a namespace is the code left out that the function does not reach.
    if (!with({in_namespace, without_long_double}).error.empty()) {
      throw Unfaithful(
          "the function uses long double, which a GPU does not have: nvcc would compute it as "
          "double; write double, or add the flag -diag-suppress=20208 to measure that");
    }
    macros.pop_back();
    return with(macros);
  }

 private:
  std::vector<SourceFile> sources_;
  Strings options_;
};

bool accepts_long_double(const Strings& flags) {
  return std::ranges::any_of(
      flags, [](const std::string& flag) { return flag.ends_with("-diag-suppress=20208"); });
}

}  // namespace

Strings options_for_user_code(const Kernel& kernel, int capability, const Strings& flags) {
  const UserFunction& user = *kernel.user;
  auto options = user_options(user);
  options.emplace_back("--device-as-default-execution-space");
  // C++ has C's designated initializers from C++20 on, and NVRTC has that from 12.0.
  if (is_c_file(user.file) && nvrtc::release().first >= 12 &&
      std::ranges::none_of(flags, [](const std::string& flag) {
        return flag.starts_with("--std") || flag.starts_with("-std");
      })) {
    options.emplace_back("--std=c++20");
  }

  auto for_probe = nvrtc::options_for(capability, flags, nvrtc::Product::ptx);
  // These would keep code that is never run, or give no PTX.
  std::erase_if(for_probe, [](const std::string& flag) {
    return flag == "-G" || flag == "--device-debug" || flag == "-dlto" ||
           flag == "--dlink-time-opt";
  });
  for_probe.insert(for_probe.end(), options.begin(), options.end());
  const Probe probe(kernel, for_probe);

  // C has no overloads, so there a function that hides one of CUDA's does just what it means to.
  const bool is_c = user.signature && is_c_file(user.file);
  const auto& in_namespace = is_c ? in_namespace_as_c : in_namespace_as_cxx;
  const auto attempt_with = [&](const Strings& macros) {
    return accepts_long_double(flags) ? probe.with(macros) : probe.strictly(macros, in_namespace);
  };
  const Strings first = is_c ? Strings{in_namespace} : Strings{};
  const Strings second = is_c ? Strings{} : Strings{in_namespace};

  auto placement = first;
  auto attempt = attempt_with(first);
  if (is_cuda_file(user.file) && attempt.says("has already been defined") &&
      attempt.says("user_probe.cu(")) {
    throw Unfaithful(
        "{} defines {}, as CUDA's library does, and nvcc would call the library's; give yours "
        "another name",
        user.file, split(attempt.error, "\"(").at(2));
  }
  if (const auto error = attempt.error; !error.empty()) {
    placement = second;
    attempt = attempt_with(second);
    if (!attempt.error.empty()) {
      throw Error("{}", error);
    }
  }
  if (const auto uses = ptx::launch_uses(ptx::parse(attempt.ptx), "ulpscope_probe");
      !uses.empty()) {
    throw Unfaithful("the function uses {}; {}", join(uses, ", "), launch_advice);
  }
  options.insert(options.end(), placement.begin(), placement.end());
  return options;
}

}  // namespace ulpscope
