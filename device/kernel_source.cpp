#include "device/kernel_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "device/embedded_sources.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string_view embedded(std::string_view name) {
  return std::ranges::find(embedded_sources(), name, &EmbeddedSource::name)->text;
}

bool is_directed(const Kernel& kernel, RoundingControl control) {
  return control == RoundingControl::per_instruction && kernel.rounding != Rounding::nearest;
}

/// The template of operations.h if it has one for the operation, else the C function of that name.
std::string function_for(const Kernel& kernel) {
  const auto& name = kernel.operation;
  if (name.starts_with("__")) {
    return name;
  }
  const auto stem =
      kernel.is_conversion() ? name.substr(0, name.size() - kernel.result->name.size() - 1) : name;
  if (embedded("operations.h").find(fmt::format(" op_{}(", stem)) != std::string_view::npos) {
    return fmt::format("op_{}<{}>", stem, kernel.result->name);
  }
  return name + (*kernel.operand == f32 ? "f" : *kernel.operand == f80 ? "l" : "");
}

std::string instantiation(const Kernel& kernel, RoundingControl control) {
  const auto symbol = symbol_of(kernel, control);
  if (kernel.is_matrix_product()) {
    return fmt::format("ULPSCOPE_PRODUCT({}, {}_kernel)\n", symbol, kernel.operation);
  }
  std::vector<std::string> arguments;
  for (std::size_t position = 0; position < kernel.arity; ++position) {
    const auto operand = fmt::format("operand({})", position);
    arguments.push_back(
        is_directed(kernel, control)
            ? fmt::format("directed<Mode::{}>({})", name_of(kernel.rounding), operand)
            : operand);
  }
  return fmt::format("ULPSCOPE_KERNEL({}, {}, {}, {}({}))\n", symbol, kernel.operand->name,
                     kernel.result->name, function_for(kernel), join(arguments, ", "));
}

}  // namespace

std::string symbol_of(const Kernel& kernel, RoundingControl control) {
  return fmt::format("kernel_{}_{}_{}", kernel.operation, kernel.operand->name,
                     name_of(is_directed(kernel, control) ? kernel.rounding : Rounding::nearest));
}

std::vector<SourceFile> module_sources(std::initializer_list<std::string_view> names,
                                       const std::vector<Kernel>& kernels,
                                       RoundingControl control) {
  std::vector<SourceFile> files;
  for (const auto name : names) {
    files.push_back({std::string(name), std::string(embedded(name))});
  }
  std::map<std::string, std::string> lines;
  for (const auto& kernel : kernels) {
    lines.emplace(symbol_of(kernel, control), instantiation(kernel, control));
  }
  auto& list = files.emplace_back(SourceFile{"kernel_list.inc", ""});
  for (const auto& [symbol, line] : lines) {
    list.text += line;
  }
  return files;
}

}  // namespace ulpscope
