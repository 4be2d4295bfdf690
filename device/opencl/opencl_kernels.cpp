#include "device/opencl/opencl_kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "device/embedded_file.h"
#include "device/kernel_source.h"
#include "support/text.h"

namespace ulpscope::opencl {
namespace {

/// The functions of C, and of the catalogue, that OpenCL C has built in.
const std::vector<std::string>& built_in_functions() {
  static const auto names = split(
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc exp exp10 "
      "exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ldexp lgamma log log10 log1p log2 "
      "logb modf nextafter pow remainder rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma "
      "trunc");
  return names;
}

/// Null where OpenCL C has no such type.
const char* type_of(const Format& format) {
  static const std::map<const Format*, const char*> types{
      {&f16, "half"}, {&f32, "float"}, {&f64, "double"}, {&i8, "char"},   {&u8, "uchar"},
      {&i32, "int"},  {&u32, "uint"},  {&i64, "long"},   {&u64, "ulong"}, {&boolean, "uchar"}};
  const auto found = types.find(&format);
  return found == types.end() ? nullptr : found->second;
}

std::string conversion(const DeviceInfo& device, const Kernel& kernel) {
  constexpr std::array modes{"rte", "rtz", "rtp", "rtn"};
  const bool truncates = kernel.result->is_integer() && !kernel.operation.starts_with("rint_");
  const char* mode =
      modes.at(static_cast<std::size_t>(truncates ? Rounding::zero : kernel.rounding));
  if (device.f16_config == 0 && *kernel.result == f16) {
    return fmt::format("vstore_half_{}(a, 0, (half*)&result)", mode);
  }
  const bool is_stored = device.f16_config == 0 && *kernel.operand == f16;
  return fmt::format("result = convert_{}_{}({})", type_of(*kernel.result), mode,
                     is_stored ? "vload_half(0, (const half*)&a)" : "a");
}

std::string instantiation(const DeviceInfo& device, const Kernel& kernel) {
  if (kernel.user && kernel.user->signature) {
    return fmt::format("ULPSCOPE_USER_CASES({})\n", symbol_of(kernel));
  }
  if (kernel.is_matrix_product()) {
    return fmt::format("ULPSCOPE_PRODUCT({}, op_{})\n", symbol_of(kernel), kernel.operation);
  }
  return fmt::format(
      "ULPSCOPE_KERNEL({}, {}, {}, {}, {})\n", symbol_of(kernel), kernel.operand->name,
      kernel.result->name, kernel.arity,
      kernel.is_conversion() && !kernel.user ? conversion(device, kernel) : statement_for(kernel));
}

/// C's names for the binary32 functions, which convert their operands as C's prototypes do.
std::string c_names() {
  std::string text;
  for (const auto& name : built_in_functions()) {
    const auto among = [&](const char* names) {
      return std::ranges::count(split(names), name) != 0;
    };
    std::pair call("a", "(float)(a)");
    if (among("fma")) {
      call = {"a, b, c", "(float)(a), (float)(b), (float)(c)"};
    } else if (among("frexp ldexp modf")) {
      call = {"a, b", "(float)(a), b"};
    } else if (among("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder")) {
      call = {"a, b", "(float)(a), (float)(b)"};
    }
    const auto [parameters, operands] = call;
    text += fmt::format("#define {0}f({1}) {0}({2})\n", name, parameters, operands);
  }
  return text;
}

/// Blanks the system's headers, which OpenCL C does not have, and respells the little of C++ that
/// code in the manner of C often holds. Lines and columns stay as they are.
std::string as_opencl_c(std::string text) {
  const auto at_each = [&](std::string_view word, const auto& change) {
    for (auto start = text.find(word); start != std::string::npos;
         start = text.find(word, start + 1)) {
      change(start, start + word.size());
    }
  };
  const auto blank = [&](std::size_t start, std::size_t end) {
    text.replace(start, end - start, end - start, ' ');
  };
  at_each("#include", [&](std::size_t start, std::size_t end) {
    const auto name = trim(std::string_view(text).substr(end, 32));
    if (name.starts_with('<') || name.starts_with("\"user_case.h") ||
        name.starts_with("\"user_function.h")) {
      text.replace(start, 2, "//");
    }
  });
  at_each("std::", blank);
  at_each("static_cast<", [&](std::size_t start, std::size_t end) {
    if (const auto close = text.find('>', end); close != std::string::npos) {
      blank(start, end);
      text[start] = '(';
      text[close] = ')';
    }
  });
  return text;
}

std::string user_source(const Kernel& kernel) {
  std::string before = embedded_file("user_on_opencl.cl").text + embedded_file("user_case.h").text;
  std::string after = "#undef inline\n";
  // C programs use these words as names, and OpenCL C has taken them.
  for (const auto& word :
       split(kernel.user->file.ends_with(".cl")
                 ? ""
                 : "all any clamp constant cross degrees distance dot fract global half kernel "
                   "length local "
                   "mad mix normalize private radians rotate select sign smoothstep step")) {
    before += fmt::format("#undef {0}\n#define {0} ulpscope_user_{0}\n", word);
    after += fmt::format("#undef {}\n", word);
  }
  // In C99, a function that is only inline has no definition to call.
  return before + "#undef inline\n#define inline\n" +
         as_opencl_c(user_sources(kernel, false).front().text) + after;
}

}  // namespace

bool supports(const DeviceInfo& device, const Kernel& kernel) {
  const auto either = [&](const Format& format) {
    return *kernel.operand == format || *kernel.result == format;
  };
  if (type_of(*kernel.operand) == nullptr || type_of(*kernel.result) == nullptr ||
      (either(f64) && device.f64_config == 0) || kernel.rounding == Rounding::away) {
    return false;
  }
  if (kernel.is_conversion()) {
    return device.f16_config != 0 || *kernel.result != f16 || *kernel.operand == f32 ||
           *kernel.operand == f64;
  }
  // Only conversions take a rounding mode. Binary16 that cannot round to nearest rounds to zero.
  return kernel.rounding == Rounding::nearest &&
         ((device.f16_config & round_to_nearest) != 0 || !either(f16)) &&
         (kernel.needs == Kernel::Needs::operators ||
          std::ranges::count(built_in_functions(), kernel.operation) != 0);
}

std::string symbol_of(const Kernel& kernel) {
  return ulpscope::symbol_of(kernel, RoundingControl::per_instruction);
}

std::string source_of(const DeviceInfo& device, const std::vector<Kernel>& kernels) {
  std::string text = device.f16_config != 0 ? "#define ULPSCOPE_HAS_F16\n" : "";
  text += embedded_file("opencl_pragmas.cl").text + c_names();
  text += kernels.front().user ? user_source(kernels.front()) : "";
  text += embedded_file("opencl_module.cl").text + embedded_file("operations.h").text;
  std::map<std::string, std::string> lines;
  for (const Kernel& kernel : kernels) {
    lines.emplace(symbol_of(kernel), instantiation(device, kernel));
  }
  for (const auto& [symbol, line] : lines) {
    text += line;
  }
  return text;
}

std::vector<std::string> build_options(const DeviceInfo& device,
                                       const std::vector<std::string>& flags) {
  // The options that include others, widest first.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 2> bundles{
      {{"-cl-fast-relaxed-math", "-cl-finite-math-only -cl-unsafe-math-optimizations"},
       {"-cl-unsafe-math-optimizations",
        "-cl-no-signed-zeros -cl-mad-enable -cl-denorms-are-zero"}}};
  std::vector<std::string> options;
  for (const auto& flag : flags) {
    if (flag.starts_with("-DULPSCOPE_CONTRACT=")) {
      std::erase_if(options,
                    [](const auto& old) { return old.starts_with("-DULPSCOPE_CONTRACT="); });
    }
    if (!flag.starts_with("-no-cl-")) {
      options.push_back(flag);
      continue;
    }
    const auto undone = flag.substr(3);
    for (const auto& [bundle, parts] : bundles) {
      if ((undone == bundle ||
           (bundle == bundles[0].first && parts.find(undone) != std::string_view::npos)) &&
          std::erase(options, bundle) > 0) {
        std::ranges::move(split(parts), std::back_inserter(options));
      }
    }
    std::erase(options, undone);
  }
  if ((device.f32_config & correctly_rounded_divide_sqrt) == 0) {
    std::erase(options, "-cl-fp32-correctly-rounded-divide-sqrt");
  }
  return options;
}

}  // namespace ulpscope::opencl
