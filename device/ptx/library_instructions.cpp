#include <cmath>

#include "device/ptx/lanes.h"

namespace ulpscope::ptx {
namespace {

template <class T>
void add_functions(InstructionTable& table) {
  const auto add = [&](const std::string& name, auto function) {
    table["call." + name + "." + name_of_type<T>()] = over_lanes(function);
  };
  add("exp", [](T a) { return std::exp(a); });
  add("exp2", [](T a) { return std::exp2(a); });
  add("expm1", [](T a) { return std::expm1(a); });
  add("log", [](T a) { return std::log(a); });
  add("log2", [](T a) { return std::log2(a); });
  add("log10", [](T a) { return std::log10(a); });
  add("log1p", [](T a) { return std::log1p(a); });
  add("sin", [](T a) { return std::sin(a); });
  add("cos", [](T a) { return std::cos(a); });
  add("tan", [](T a) { return std::tan(a); });
  add("asin", [](T a) { return std::asin(a); });
  add("acos", [](T a) { return std::acos(a); });
  add("atan", [](T a) { return std::atan(a); });
  add("sinh", [](T a) { return std::sinh(a); });
  add("cosh", [](T a) { return std::cosh(a); });
  add("tanh", [](T a) { return std::tanh(a); });
  add("asinh", [](T a) { return std::asinh(a); });
  add("acosh", [](T a) { return std::acosh(a); });
  add("atanh", [](T a) { return std::atanh(a); });
  add("erf", [](T a) { return std::erf(a); });
  add("erfc", [](T a) { return std::erfc(a); });
  add("tgamma", [](T a) { return std::tgamma(a); });
  add("lgamma", [](T a) { return std::lgamma(a); });
  add("cbrt", [](T a) { return std::cbrt(a); });
  add("sqrt", [](T a) { return std::sqrt(a); });
  add("round", [](T a) { return std::round(a); });
  add("trunc", [](T a) { return std::trunc(a); });
  add("floor", [](T a) { return std::floor(a); });
  add("ceil", [](T a) { return std::ceil(a); });
  add("rint", [](T a) { return std::rint(a); });
  add("pow", [](T a, T b) { return std::pow(a, b); });
  add("atan2", [](T a, T b) { return std::atan2(a, b); });
  add("hypot", [](T a, T b) { return std::hypot(a, b); });
  add("fmod", [](T a, T b) { return std::fmod(a, b); });
  add("remainder", [](T a, T b) { return std::remainder(a, b); });
  add("fmin", [](T a, T b) { return std::fmin(a, b); });
  add("fmax", [](T a, T b) { return std::fmax(a, b); });
  add("copysign", [](T a, T b) { return std::copysign(a, b); });
  add("fdim", [](T a, T b) { return std::fdim(a, b); });
  add("exp10", [](T a) { return std::pow(T{10}, a); });
  add("fma", [](T a, T b, T c) { return std::fma(a, b, c); });
  add("ldexp", [](T a, T b) { return std::ldexp(a, static_cast<int>(b)); });
}

}  // namespace

void add_library_functions(InstructionTable& table) {
  add_functions<float>(table);
  add_functions<double>(table);
}

}  // namespace ulpscope::ptx
