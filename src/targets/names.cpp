#include "src/targets/names.h"

#include <algorithm>
#include <map>

#include "device/mode.h"
#include "device/model/capabilities.h"
#include "device/reduction_method.h"
#include "src/output/layout.h"
#include "src/targets/device_families.h"
#include "src/targets/format_names.h"
#include "support/error.h"
#include "support/text.h"
#include "vectors/file_name.h"

namespace ulpscope {
namespace {

std::string platform_names() {
  std::string names = "host gcc clang ";
  for (const DeviceFamily& family : device_families()) {
    names += family.open != nullptr ? fmt::format("{0} {0}1 ... ", family.name) : "";
  }
  return names + "reference";
}

std::string format_names() {
  std::vector<std::string> names;
  for (const Format* format : all_formats()) {
    names.emplace_back(format->name);
  }
  return join(names, " ");
}

}  // namespace

const Operation& operation_named(const std::string& name) {
  const auto lower = lower_case(trim(name));
  if (const Operation* operation = find_operation(lower)) {
    return *operation;
  }
  const auto stem = lower.substr(0, lower.size() - 1);
  if (lower.ends_with('f') && find_operation(stem) != nullptr) {
    throw Error("no operation '{}'; write {} with --format f32", excerpt(name), stem);
  }
  throw Error("no operation '{}'; 'ulpscope check --help' lists them", excerpt(name));
}

std::vector<const Operation*> operations_named(const std::string& name) {
  const auto lower = lower_case(trim(name));
  std::vector<const Operation*> family;
  for (const Operation& operation : all_operations()) {
    if (lower == name_of(operation.family) || (lower == "basic" && is_basic(operation.family))) {
      family.push_back(&operation);
    }
  }
  return family.empty() ? std::vector{&operation_named(name)} : family;
}

const Format& format_named(const std::string& name) {
  const Format* format = find_format(own_format_name(name));
  if (format == nullptr || *format == boolean) {
    throw Error("no format '{}'; the formats are {}", excerpt(name), format_names());
  }
  return *format;
}

Rounding rounding_named(const std::string& name) {
  if (const auto rounding = rounding_from_word(trim(name))) {
    return *rounding;
  }
  throw Error("no rounding mode '{}'; the modes are nearest zero up down away", excerpt(name));
}

void require_file_subject(const Operation& operation, const Format& format) {
  if (!operation.accepts(format)) {
    throw Error("{} does not take {} operands", operation.name, format.name);
  }
  if (operation.name == "matmul") {
    throw Error("a line of a vector file is one element of a product; use dot instead of matmul");
  }
}

std::string catalogue_text() {
  std::vector<std::string> modes;
  for (const Mode& mode : all_modes()) {
    modes.emplace_back(mode.name);
  }
  std::map<Family, std::vector<std::string>> families;
  for (const Operation& operation : all_operations()) {
    families[operation.family].push_back(operation.name);
  }
  const auto line = [](std::string_view title, const std::string& names) {
    return wrapped(names, fmt::format("  {:<12}", title), std::string(14, ' '));
  };
  auto text =
      "Names (a target is PLATFORM, PLATFORM:MODE[+MODE] or 'PLATFORM:-flag -flag'; 'cuda*' is "
      "every GPU):\n" +
      line("platforms", platform_names()) + line("models", join(models_named("sm_"), " ")) +
      line("cuBLAS", "cublas cublas:pedantic cublas:tf32 cublas:fp16 cublas:bf16 (matmul only)") +
      line("methods", join({method_names.begin(), method_names.end()}, " ")) +
      line("modes", join(modes, " ")) +
      line("formats", format_names() + " (or by their usual names, such as double and bfloat16)") +
      "Operations by family (--op also takes a family, or 'basic' for the first six):\n";
  for (const auto& [family, names] : families) {
    text += line(name_of(family), join(names, " "));
  }
  return text +
         line("if named", "mma (tensor cores), sum (long sums, and with it long dot products)");
}

}  // namespace ulpscope
