#include "device/trace/signature.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace ulpscope::trace {
namespace {

/// A char or a void pointer says nothing of what it points at, so those are not here.
constexpr std::array<std::pair<std::string_view, const char*>, 25> formats_of_types{{
    {"float", "f32"},
    {"float2", "f32"},
    {"float3", "f32"},
    {"float4", "f32"},
    {"double", "f64"},
    {"double2", "f64"},
    {"double3", "f64"},
    {"double4", "f64"},
    {"__half", "f16"},
    {"__half2", "f16"},
    {"c10::Half", "f16"},
    {"cutlass::half_t", "f16"},
    {"__nv_bfloat16", "bf16"},
    {"__nv_bfloat162", "bf16"},
    {"c10::BFloat16", "bf16"},
    {"cutlass::bfloat16_t", "bf16"},
    {"short", "i16"},
    {"unsigned short", "u16"},
    {"int", "i32"},
    {"unsigned int", "u32"},
    {"long", "i64"},
    {"unsigned long", "u64"},
    {"long long", "i64"},
    {"unsigned long long", "u64"},
    {"bool", "u8"},
}};

int nesting_of(char letter) {
  return static_cast<int>(std::string_view("<([{").find(letter) != std::string_view::npos) -
         static_cast<int>(std::string_view(">)]}").find(letter) != std::string_view::npos);
}

/// The place of the parenthesis that opens the parameters, or the end.
std::size_t start_of_parameters(std::string_view signature) {
  int depth = 0;
  for (std::size_t place = signature.size(); signature.ends_with(')') && place-- > 0;) {
    depth += static_cast<int>(signature[place] == ')') - static_cast<int>(signature[place] == '(');
    if (depth == 0) {
      return place;
    }
  }
  return signature.size();
}

ParameterType type_of(std::string_view text) {
  const auto take = [&](std::string_view ending) {
    const bool has = text.ends_with(ending);
    text.remove_suffix(has ? ending.size() : 0);
    return has;
  };
  ParameterType type;
  take(" restrict");
  type.is_pointer = take("*");
  take(" volatile");
  type.is_const = take(" const");
  const auto known =
      std::ranges::find_if(formats_of_types, [&](const auto& row) { return row.first == text; });
  type.format = known == formats_of_types.end() ? "" : known->second;
  return type;
}

std::vector<ParameterType> parameters_in(std::string_view signature) {
  std::vector<ParameterType> types;
  int depth = 0;
  std::size_t start = start_of_parameters(signature) + 1;
  for (std::size_t place = start; place < signature.size(); ++place) {
    if (place + 1 == signature.size() || (depth == 0 && signature[place] == ',')) {
      types.push_back(type_of(signature.substr(start, place - std::min(start, place))));
      start = std::min(place + 2, signature.size());
    }
    depth += nesting_of(signature[place]);
  }
  return types;
}

}  // namespace

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> text(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
      std::free);
  return text ? text.get() : symbol;
}

std::string name_in(const std::string& signature) {
  const auto name = signature.substr(0, start_of_parameters(signature));
  return name.starts_with("void ") ? name.substr(5) : name;
}

TypeRule::TypeRule(std::string_view text) {
  const auto sign = text.rfind('=');
  format = text.substr(sign + 1);
  kernel = sign == text.npos ? "" : text.substr(0, sign);
  if (const auto colon = kernel.find_last_not_of("0123456789");
      colon != kernel.npos && kernel[colon] == ':' && colon + 1 < kernel.size()) {
    parameter = std::strtoul(&kernel[colon + 1], nullptr, 10);
    kernel.resize(colon);
  }
}

KernelTypes::KernelTypes(const std::string& signature, std::size_t count,
                         const std::vector<TypeRule>& rules)
    : declared(parameters_in(signature)), pointed_at_(count) {
  if (declared.size() != count) {
    declared.assign(count, {});
  }
  for (std::size_t index = 0; index < count; ++index) {
    const auto own = declared[index].is_pointer ? declared[index].format : "";
    pointed_at_[index] = own;
    for (const TypeRule& rule : rules) {
      if (rule.is_for(signature) &&
          (rule.parameter == 0 ? own.empty() : rule.parameter == index + 1)) {
        pointed_at_[index] = rule.format;
      }
    }
  }
}

std::optional<FloatLayout> float_layout(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, FloatLayout>, 4> layouts{
      {{"f16", {2, 5}}, {"bf16", {2, 8}}, {"f32", {4, 8}}, {"f64", {8, 11}}}};
  for (const auto& [name, layout] : layouts) {
    if (name == format) {
      return layout;
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::trace
