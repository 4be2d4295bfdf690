#include "device/kernel_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "device/embedded_sources.h"

namespace ulpscope {
namespace {

std::string_view embedded(std::string_view name) {
  return std::ranges::find(embedded_sources(), name, &EmbeddedSource::name)->text;
}

bool is_directed(const Kernel& kernel, RoundingControl control) {
  return control == RoundingControl::per_instruction && kernel.rounding != Rounding::nearest;
}

/// The macro of operations.h if it has one for the operation, else a call of the function so named.
std::string statement_for(const Kernel& kernel) {
  const auto& name = kernel.operation;
  const auto stem =
      kernel.is_conversion() ? name.substr(0, name.size() - kernel.result->name.size() - 1) : name;
  if (embedded("operations.h").find(fmt::format("#define op_{} ", stem)) !=
      std::string_view::npos) {
    return "op_" + stem;
  }
  const char* suffix = name.starts_with("__")   ? ""
                       : *kernel.operand == f32 ? "f"
                       : *kernel.operand == f80 ? "l"
                                                : "";
  return fmt::format("result = {}{}({})", name, suffix,
                     std::string_view("a, b, c, d").substr(0, 3 * kernel.arity - 2));
}

std::string instantiation(const Kernel& kernel, RoundingControl control) {
  const auto symbol = symbol_of(kernel, control);
  if (kernel.is_matrix_product()) {
    return fmt::format("ULPSCOPE_PRODUCT({}, {}_kernel)\n", symbol, kernel.operation);
  }
  std::string type(kernel.operand->name);
  if (is_directed(kernel, control)) {
    const auto mode = kernel.rounding;
    type = fmt::format("{}<{}>",
                       mode == Rounding::zero ? "Zero"
                       : mode == Rounding::up ? "Up"
                                              : "Down",
                       type);
  }
  return fmt::format("ULPSCOPE_KERNEL({}, {}, {}, {}, {})\n", symbol, type, kernel.result->name,
                     kernel.arity, statement_for(kernel));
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
