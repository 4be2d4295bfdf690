#include "device/same_math.h"

#include <ulpscope/same_math.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "device/embedded_file.h"
#include "device/includes.h"
#include "support/text.h"

namespace ulpscope {

/// The files of include/ulpscope.
std::span<const EmbeddedSource> public_headers();

namespace same_math {
namespace {

namespace fs = std::filesystem;

#define ULPSCOPE_NAME(name, Type) #name,
constexpr std::array function_names{ULPSCOPE_SAME_MATH_UNARY(ULPSCOPE_NAME)
                                        ULPSCOPE_SAME_MATH_BINARY(ULPSCOPE_NAME)};
#undef ULPSCOPE_NAME

constexpr const char* cuda_names = "detail/same_math_names.h";

/// `text`, which lies in `folder` of include/ulpscope, with each of our headers in the place of the
/// first line that includes it. NVRTC knows a header only by the words that include it, and a
/// user's own headers may have the same names.
std::string flattened(std::string_view text, const fs::path& folder, std::set<fs::path>& seen) {
  const auto headers = public_headers();
  std::string whole;
  for (const auto& line : split(text, "\n")) {
    const auto path = (folder / included_name(line).value_or("")).lexically_normal();
    const auto found = std::ranges::find(headers, path.native(), &EmbeddedSource::name);
    if (line.starts_with("#include \"") && found != headers.end()) {
      whole += seen.insert(path).second ? flattened(found->text, path.parent_path(), seen) : "";
    } else if (line != "#pragma once") {
      whole += line + "\n";
    }
  }
  return whole;
}

std::string flat_header(const std::string& name, std::set<fs::path> left_out = {}) {
  return flattened(embedded_text(public_headers(), name), fs::path(name).parent_path(), left_out);
}

void replace_line(std::string& text, std::string_view line, const std::string& other) {
  text.replace(text.find(line), line.size(), other);
}

}  // namespace

bool is_among(const std::vector<std::string>& flags) {
  return std::ranges::count(flags, flag) != 0;
}

bool can_apply_to(const TargetDescription& target) {
  if (target.toolchain == Toolchain::nvrtc) {
    return target.compiler.starts_with("NVRTC");  // The oldest models have no compiler.
  }
  return target.toolchain == Toolchain::gcc || target.toolchain == Toolchain::clang;
}

bool covers(std::string_view operation) {
  if (operation.starts_with("__") && operation.ends_with('f')) {
    operation = operation.substr(2, operation.size() - 3);
  }
  return operation == "fdivide" || std::ranges::count(function_names, operation) != 0;
}

bool replaces(const std::vector<std::string>& flags, std::string_view operation,
              const Format& format) {
  return is_among(flags) && covers(operation) && (format == f32 || format == f64);
}

bool is_header(const fs::path& file) {
  return std::ranges::any_of(public_headers(), [&](const EmbeddedSource& one) {
    return file.lexically_normal().native().ends_with("ulpscope/" + std::string(one.name));
  });
}

std::string functions_header() { return flat_header("same_math.h"); }

SourceFile header(bool for_cuda) {
  const auto other = for_cuda ? "detail/same_math_on_cpu.h" : "detail/same_math_in_cuda.h";
  return {"ulpscope_use_same_math.h", flat_header("use_same_math.h", {other})};
}

std::string header_for_stubs() { return flat_header("detail/same_math_in_stubs.h"); }

std::vector<SourceFile> headers_for_nvrtc() {
  const auto names = flat_header(cuda_names);
  std::string undoing;
  for (const auto& line : split(names, "\n")) {
    undoing += line.starts_with("#define ") ? "#undef " + split(line).at(1) + "\n" : "";
  }
  return {header(true), {"ulpscope_cudas_math.h", undoing}, {"ulpscope_same_math_again.h", names}};
}

SourceFile library_source() {
  auto source = embedded_file("same_math_library.cpp");
  replace_line(source.text, "#include <ulpscope/same_math.h>", functions_header());
  auto vectors = embedded_file("same_math_vectors.h").text;
  replace_line(vectors, "#pragma once", "");
  replace_line(source.text, "#include \"same_math_vectors.h\"", vectors);
  return source;
}

std::vector<std::string> no_builtin_flags() {
  std::vector<std::string> flags{"-fno-builtin-sincos", "-fno-builtin-sincosf",
                                 "-fno-builtin-lgamma_r", "-fno-builtin-lgammaf_r"};
  for (const std::string name : function_names) {
    flags.insert(flags.end(), {"-fno-builtin-" + name, "-fno-builtin-" + name + "f"});
  }
  return flags;
}

}  // namespace same_math
}  // namespace ulpscope
