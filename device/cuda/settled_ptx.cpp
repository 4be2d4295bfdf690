#include "device/cuda/settled_ptx.h"

#include "device/host/loaded_code.h"

namespace ulpscope {

std::optional<std::string> settled_ptx(
    const std::string& ptx, const ptx::Program& program,
    const std::function<std::string(const std::string&)>& machine_code_of) {
  std::set<std::size_t, std::greater<>> places;
  for (const ptx::Step& step : program.steps) {
    if (step.op == "doubt" && step.text_offset != 0) {
      places.insert(step.text_offset);
    }
  }
  std::string settled = ptx;
  for (const std::size_t place : places) {
    if (const auto op = std::string_view(ptx).substr(place, 4); op == "add." || op == "sub.") {
      settled.insert(place + op.size(), "rn.");
    }
  }
  if (settled == ptx ||
      digest_of_sections(machine_code_of(settled)) != digest_of_sections(machine_code_of(ptx))) {
    return std::nullopt;
  }
  return settled;
}

}  // namespace ulpscope
