#include "device/kernel_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "device/embedded_file.h"
#include "device/signature.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string_view embedded(std::string_view name) { return embedded_text(embedded_sources(), name); }

bool is_directed(const Kernel& kernel, RoundingControl control) {
  return control == RoundingControl::per_instruction && kernel.rounding != Rounding::nearest;
}

/// Such as "a, b", with `prefix` before each name.
std::string operand_list(const Kernel& kernel, std::string_view prefix) {
  std::string list;
  for (std::size_t position = 0; position < kernel.arity; ++position) {
    list += fmt::format("{}{}{}", position == 0 ? "" : ", ", prefix, "abcd"[position]);
  }
  return list;
}

std::string user_signature(const Kernel& kernel) {
  const std::string type = *kernel.operand == f32 ? "float " : "double ";
  return fmt::format("{}ulpscope_user_function({})", type, operand_list(kernel, type));
}

/// Converting the result would measure another function than the user's, so its type must fit.
std::string plain_caller(const Kernel& kernel) {
  const std::string type = *kernel.operand == f32 ? "float" : "double";
  return callee_source(kernel.user->name, type, operand_list(kernel, type + " ")) +
         fmt::format(
             "{0} {{\n"
             "#ifdef __cplusplus\n"
             "  static_assert(sizeof({1}) == sizeof(a) && decltype(+{1})(0.5) > 0,\n"
             "                \"the function must return {2}, as the format is {3}; see "
             "--format\");\n"
             "#else\n"
             "  typedef char the_function_must_return_{2}[sizeof({1}) == sizeof(a) ? 1 : -1];\n"
             "#endif\n"
             "  return {1};\n}}",
             user_signature(kernel), fmt::format("ULPSCOPE_CALLEE({})", operand_list(kernel, "")),
             type, kernel.operand->name);
}

/// Under another name, the compiler cannot put its own code in the function's place.
std::string caller_of_compiled(const Kernel& kernel) {
  const std::string type = *kernel.operand == f32 ? "float " : "double ";
  return fmt::format(
      "{}\nextern \"C\" {}ulpscope_compiled({}) __asm__(\"{}\");\n{} {{ return "
      "ulpscope_compiled({}); }}\n",
      kernel.user->source, type, operand_list(kernel, type), kernel.user->name,
      user_signature(kernel), operand_list(kernel, ""));
}

bool names_cuda(const UserFunction& user) {
  return is_cuda_file(user.file) ||
         (!is_c_file(user.file) && user.source.find("__device__") != std::string::npos);
}

/// The user's source and a call of the function. On a GPU it joins our module.
std::string user_source(const Kernel& kernel, bool on_gpu) {
  const auto& user = *kernel.user;
  if (is_compiled_file(user.file)) {
    if (on_gpu) {
      throw Error("{} holds code for a CPU, so use a target such as host", user.file);
    }
    return caller_of_compiled(kernel);
  }
  auto shown = user.file;
  std::ranges::replace_if(shown, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  const auto caller =
      user.signature ? "#include \"user_case.h\"\n" + case_source(user) : plain_caller(kernel);
  std::string before;
  std::string after;
  if (on_gpu) {
    before = "#include \"user_function.h\"\nULPSCOPE_BEGIN_USER";
    after =
        fmt::format("ULPSCOPE_END_USER(ulpscope_user_{})", user.signature ? "case" : "function");
  } else if (is_written_for_cuda(user)) {
    // What is measured against the exact function must be the code that the user wrote.
    before = user.signature ? "" : "#define ULPSCOPE_WITHOUT_STAND_INS\n";
    before += names_cuda(user) ? "" : "#define ULPSCOPE_WITHOUT_MIN_AND_MAX\n";
    before += "#include \"user_function.h\"";
  }
  if (!on_gpu && user.signature) {  // See host_guard.h.
    before +=
        "\n#ifndef ULPSCOPE_FOR_REFERENCE\n#pragma redefine_extname exit ulpscope_exit\n#endif";
  }
  return fmt::format(
      "{}\n#define main ulpscope_user_main\n#line 1 \"{}\"\n{}\n\n#line 1 \"{}\"\n{}\n{}\n", before,
      shown, user.source, user_file_name, caller, after);
}

std::string user_declarations(const Kernel& kernel, bool on_gpu) {
  if (on_gpu) {
    return fmt::format("#include \"{}\"\n", user_file_name);
  }
  return kernel.user->signature
             ? "#include \"host_guard.h\"\nextern \"C\" void ulpscope_user_case(long, const "
               "unsigned long long*, unsigned long long*);\n"
             : user_signature(kernel) + ";\n";
}

std::string operand_type(const Kernel& kernel, RoundingControl control) {
  const std::map<Rounding, const char*> templates{
      {Rounding::zero, "Zero"}, {Rounding::up, "Up"}, {Rounding::down, "Down"}};
  return is_directed(kernel, control)
             ? fmt::format("{}<{}>", templates.at(kernel.rounding), kernel.operand->name)
             : std::string(kernel.operand->name);
}

/// A judge has CUDA's functions even under the mode same-math, so as not to rely on its subject.
std::string with_cudas_math(const std::string& lines) {
  return fmt::format(
      "#ifdef ULPSCOPE_USE_SAME_MATH\n#include \"ulpscope_cudas_math.h\"\n#endif\n{}"
      "#ifdef ULPSCOPE_USE_SAME_MATH\n#include \"ulpscope_same_math_again.h\"\n#endif\n",
      lines);
}

std::string judge_instantiation(const Kernel& kernel, const std::string& symbol) {
  std::string text;
  for (const auto& [name, arguments] : kernel.judges) {
    text += with_cudas_math(fmt::format("#include \"cuda_judge_{}.cuh\"\n", name));
  }
  if (!text.empty()) {
    text +=
        fmt::format("ULPSCOPE_SUBJECT({}_subject, {}, {}, {}, {})\n", symbol, kernel.operand->name,
                    operand_type(kernel, RoundingControl::per_instruction), kernel.result->name,
                    statement_for(kernel));
  }
  for (const auto& [name, arguments] : kernel.judges) {
    text += with_cudas_math(
        fmt::format("ULPSCOPE_JUDGE_{1}({0}_{1}, {0}_subject, {2})\n", symbol, name, arguments));
  }
  return text;
}

std::string instantiation(const Kernel& kernel, RoundingControl control) {
  const auto symbol = symbol_of(kernel, control);
  if (kernel.user && kernel.user->signature) {
    return fmt::format("ULPSCOPE_USER_CASES({})\n", symbol);
  }
  if (kernel.is_matrix_product()) {
    return fmt::format("ULPSCOPE_PRODUCT({}, {}_kernel)\n", symbol, kernel.operation);
  }
  return fmt::format("ULPSCOPE_KERNEL({}, {}, {}, {}, {})\n", symbol, operand_type(kernel, control),
                     kernel.result->name, kernel.arity, statement_for(kernel));
}

}  // namespace

bool is_cuda_file(const std::string& file) {
  return file.ends_with(".cu") || file.ends_with(".cuh");
}

bool is_compiled_file(const std::string& file) {
  const auto name = std::filesystem::path(file).filename().string();
  return name.ends_with(".o") || name.ends_with(".a") || (name + ".").find(".so.") != name.npos;
}

bool is_written_for_cuda(const UserFunction& user) { return !user.signature || names_cuda(user); }

std::vector<std::string> user_options(const UserFunction& user) {
  auto options = user.preprocessor;
  options.insert(options.begin(),
                 "-I" + std::filesystem::absolute(user.file).parent_path().string());
  return options;
}

std::vector<SourceFile> stand_in_headers(bool on_gpu) {
  std::vector<SourceFile> files;
  const char* const own = on_gpu ? "user_on_gpu.h user_cmath.h" : "host_guard.h";
  for (const auto& name : split(std::string("user_function.h user_case.h ") + own)) {
    files.push_back({name, std::string(embedded(name))});
  }
  // The source may include these, but on a CPU there is no toolkit and under NVRTC no C library.
  const char* const absent =
      on_gpu ? "math.h cmath stdint.h cstdint string.h cstring limits.h climits "
               "limits stddef.h cstddef stdlib.h cstdlib stdio.h cstdio assert.h cassert stdbool.h "
               "time.h algorithm utility iostream iomanip vector string chrono random "
               "array complex fstream map memory numeric sstream"
             : "";
  for (const auto& name : split(std::string(absent) + " cuda.h device_launch_parameters.h")) {
    files.push_back({name, ""});
  }
  for (const auto& name : split(on_gpu ? "float.h cfloat" : "")) {
    files.push_back({name, std::string(embedded("user_float.h"))});
  }
  files.push_back({"cuda_runtime.h", std::string(on_gpu ? "" : embedded("user_vectors.h"))});
  return files;
}

std::vector<SourceFile> user_sources(const Kernel& kernel, bool on_gpu) {
  auto files = stand_in_headers(on_gpu);
  files.insert(files.begin(), {user_file_name, user_source(kernel, on_gpu)});
  return files;
}

std::string statement_for(const Kernel& kernel) {
  if (!kernel.statement.empty()) {
    return kernel.statement;
  }
  if (kernel.user) {
    return fmt::format("result = ulpscope_user_function({})", operand_list(kernel, ""));
  }
  const auto& name = kernel.operation;
  const auto stem =
      kernel.is_conversion() ? name.substr(0, name.size() - kernel.result->name.size() - 1) : name;
  if (embedded("operations.h").find(fmt::format("#define op_{} ", stem)) !=
      std::string_view::npos) {
    return "op_" + stem;
  }
  const char* suffix = "";
  if (!name.starts_with("__") && (*kernel.operand == f32 || *kernel.operand == f80)) {
    suffix = *kernel.operand == f32 ? "f" : "l";
  }
  return fmt::format("result = {}{}({})", name, suffix, operand_list(kernel, ""));
}

std::string symbol_of(const Kernel& kernel, RoundingControl control) {
  return fmt::format("kernel_{}_{}_{}", kernel.user ? "user" : kernel.operation,
                     kernel.operand->name,
                     name_of(is_directed(kernel, control) ? kernel.rounding : Rounding::nearest));
}

std::vector<SourceFile> module_sources(std::initializer_list<std::string_view> names,
                                       const std::vector<Kernel>& kernels,
                                       RoundingControl control) {
  std::vector<SourceFile> files;
  for (const auto name : names) {
    files.push_back({std::string(name), std::string(embedded(name))});
  }
  const bool on_gpu = control == RoundingControl::per_instruction;
  std::map<std::string, std::string> lines;
  for (const auto& kernel : kernels) {
    const auto symbol = symbol_of(kernel, control);
    lines.emplace(symbol, instantiation(kernel, control) +
                              (on_gpu ? judge_instantiation(kernel, symbol) : ""));
    if (kernel.user) {
      std::ranges::move(user_sources(kernel, on_gpu), std::back_inserter(files));
      lines.emplace("", user_declarations(kernel, on_gpu));
    }
  }
  // Declarations have a file of their own, because the host's worker reads the list twice.
  files.push_back({"declarations.inc", std::exchange(lines[""], "")});
  auto& list = files.emplace_back(SourceFile{"kernel_list.inc", ""});
  for (const auto& [symbol, line] : lines) {
    list.text += line;
  }
  return files;
}

}  // namespace ulpscope
