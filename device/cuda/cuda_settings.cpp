#include "device/cuda/cuda_settings.h"

#include <algorithm>
#include <array>

namespace ulpscope {
namespace {

constexpr std::array arithmetic_options{
    "-ftz=", "-fmad=", "-prec-div=", "-prec-sqrt=", "-use_fast_math"};

}  // namespace

std::vector<std::string> with_last_settings(const std::vector<std::string>& flags) {
  std::vector<std::string> kept;
  for (auto flag : flags) {
    for (const std::string setting : arithmetic_options) {
      if (flag.starts_with(setting)) {
        flag.insert(flag.begin(), '-');
      }
      if (flag.starts_with("-" + setting)) {
        std::erase_if(kept, [&](const auto& old) { return old.starts_with("-" + setting); });
      }
    }
    kept.push_back(flag);
  }
  return kept;
}

bool is_arithmetic_setting(const std::string& flag) {
  return std::ranges::any_of(arithmetic_options, [&](const std::string& setting) {
    return setting.ends_with('=')
               ? flag == "-" + setting + "true" || flag == "-" + setting + "false"
               : flag == "-" + setting;
  });
}

CudaSettings cuda_settings(const std::vector<std::string>& flags) {
  const auto has = [&](const char* flag) { return std::ranges::count(flags, flag) != 0; };
  const bool fast = has("--use_fast_math");
  return {.is_fast_math = fast,
          .flushes = has("--ftz=true") || (fast && !has("--ftz=false")),
          .approximates_division = has("--prec-div=false") || (fast && !has("--prec-div=true")),
          .approximates_root = has("--prec-sqrt=false") || (fast && !has("--prec-sqrt=true")),
          .fuses = !has("--fmad=false")};
}

Expectation cuda_expectation(const std::vector<std::string>& flags) {
  const auto set = cuda_settings(flags);
  Expectation expectation;
  const auto expect = [&](Trait trait, bool present) {
    (present ? expectation.present : expectation.absent).insert(trait);
  };
  expect(Trait::flushing, set.flushes);
  expect(Trait::approximate_division, set.approximates_division);
  if (!set.fuses) {  // --fmad=true only permits contraction.
    expect(Trait::contraction, false);
  }
  return expectation;
}

}  // namespace ulpscope
