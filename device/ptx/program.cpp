#include "device/ptx/program.h"

#include <algorithm>
#include <map>

#include "support/text.h"

namespace ulpscope::ptx {

std::string Type::name() const {
  if (format != nullptr) {
    return std::string(format->name);
  }
  if (width == 1) {
    return "pred";
  }
  return (is_signed ? "s" : "u") + std::to_string(width);
}

std::optional<Type> find_type(std::string_view name) {
  static const auto types = [] {
    std::map<std::string, Type, std::less<>> all{{"pred", predicate}};
    for (const int width : {8, 16, 32, 64}) {
      for (const char kind : {'b', 'u', 's'}) {
        all[kind + std::to_string(width)] = {width, kind == 's'};
      }
    }
    for (const Format* format : {&e4m3, &e5m2, &f16, &bf16, &tf32, &f32, &f64}) {
      all[std::string(format->name)] = {format->width, false, format};
      if (format->width < 64) {
        all[std::string(format->name) + "x2"] = {format->width, false, format, true};
      }
    }
    return all;
  }();
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

Step step_for(std::string_view opcode) {
  using enum Rounding;
  static const std::map<std::string, Rounding> roundings{
      {"rn", nearest},  {"rz", zero},  {"rp", up},  {"rm", down}, {"rna", away},
      {"rni", nearest}, {"rzi", zero}, {"rpi", up}, {"rmi", down}};
  Step step;
  for (const auto& word : split(opcode, ".")) {
    if (const auto type = find_type(word)) {
      (step.type.width == 0 ? step.type : step.from) = *type;
    } else if (const auto rounding = roundings.find(word); rounding != roundings.end()) {
      step.rounding = rounding->second;
      step.states_rounding = true;
      step.to_integral = word.ends_with('i');
    } else if (word == "ftz" || word == "sat") {
      (word == "ftz" ? step.flushes : step.saturates) = true;
    } else if (word != "uni") {
      step.op += step.op.empty() ? word : "." + word;
    }
  }
  return step;
}

bool swaps_atomically(const Program& program) {
  return std::ranges::any_of(program.steps, [](const Step& step) {
    return step.atomicity == Atomicity::ordered && step.op == "setp.eq";
  });
}

bool depends_on_order(const Program& program) {
  return std::ranges::any_of(program.steps, [](const Step& step) {
    return step.op == "unordered" || step.atomicity == Atomicity::ordered;
  });
}

}  // namespace ulpscope::ptx
