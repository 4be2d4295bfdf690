#include "src/targets/format_names.h"

#include <limits>
#include <map>

#include "support/text.h"

namespace ulpscope {

std::string own_format_name(std::string_view name) {
  // float128 is left out on purpose: it is f128 in C, but f80 in NumPy on x86.
  static const std::map<std::string, std::string> whole_names{
      {"half", "f16"},
      {"float16", "f16"},
      {"bfloat", "bf16"},
      {"bfloat16", "bf16"},
      {"tensorfloat32", "tf32"},
      {"float", "f32"},
      {"single", "f32"},
      {"float32", "f32"},
      {"real4", "f32"},
      {"real32", "f32"},
      {"double", "f64"},
      {"float64", "f64"},
      {"real8", "f64"},
      {"real64", "f64"},
      {"extended", "f80"},
      {"float80", "f80"},
      {"longdouble", std::numeric_limits<long double>::digits == 64 ? "f80" : "f128"},
      {"quad", "f128"},
      {"quadruple", "f128"},
      {"float8e4m3fn", "e4m3"},
      {"float8e5m2", "e5m2"},
      {"float6e2m3fn", "e2m3"},
      {"float6e3m2fn", "e3m2"},
      {"float4e2m1fn", "e2m1"},
      {"int", "i32"},
      {"unsigned", "u32"},
      {"unsignedint", "u32"},
      {"longlong", "i64"}};
  auto typed = lower_case(trim(name));
  auto word = typed;
  for (const std::string_view module : {"np.", "numpy.", "torch."}) {
    word.erase(0, word.starts_with(module) ? module.size() : 0);
  }
  for (const std::string_view ending : {"_t", "precision"}) {
    word.resize(word.size() - (word.ends_with(ending) ? ending.size() : 0));
  }
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '*'; });
  if (const auto found = whole_names.find(word); found != whole_names.end()) {
    return found->second;
  }
  for (const auto& [theirs, ours] : {std::pair<std::string_view, std::string>{"fp", "f"},
                                     {"binary", "f"},
                                     {"int", "i"},
                                     {"uint", "u"}}) {
    if (word.starts_with(theirs) &&
        word.find_first_not_of("0123456789", theirs.size()) == word.npos) {
      return ours + word.substr(theirs.size());
    }
  }
  return typed;
}

}  // namespace ulpscope
