#include "src/judge/vector_routines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

namespace ulpscope {
namespace {

// A name is _ZGV, a letter for the instruction set, N for "no mask", the number of lanes, a v for
// each operand, an underscore, and the function's name.
constexpr std::size_t lanes_place = 6;

long lanes_in(const std::string& symbol) {
  return std::strtol(symbol.c_str() + lanes_place, nullptr, 10);
}

std::optional<Subject> subject_in(const std::string& symbol) {
  const auto end = symbol.find("v_");
  if (end == std::string::npos || end <= lanes_place || symbol[lanes_place - 1] != 'N' ||
      lanes_in(symbol) < 2) {
    return std::nullopt;
  }
  const auto name = symbol.substr(end + 2);
  Subject subject{find_operation(name), &f64};
  if (subject.operation == nullptr && name.ends_with('f')) {
    subject = {find_operation(name.substr(0, name.size() - 1)), &f32};
  }
  const bool is_known =
      subject.operation != nullptr && subject.operation->provider == Provider::c_library;
  return is_known ? std::optional(subject) : std::nullopt;
}

}  // namespace

std::string VectorRoutines::scalar_switch() const {
  std::string flag = "-DULPSCOPE_SCALAR_CALLS=";
  for (const auto& symbol : symbols) {
    flag += fmt::format("ULPSCOPE_BY_LANES_{}({},{},{},{}{})", subject.operation->arity, symbol,
                        subject.format->name, lanes_in(symbol), subject.operation->name,
                        *subject.format == f32 ? "f" : "");
  }
  return flag;
}

std::vector<VectorRoutines> vector_routines_among(std::span<const std::string> symbols) {
  std::vector<VectorRoutines> all;
  for (const auto& symbol : symbols) {
    const auto subject = subject_in(symbol);
    if (!subject) {
      continue;
    }
    const auto same = std::ranges::find(all, *subject, &VectorRoutines::subject);
    if (same == all.end()) {
      all.push_back({*subject, {symbol}});
    } else {
      same->symbols.push_back(symbol);
    }
  }
  return all;
}

}  // namespace ulpscope
