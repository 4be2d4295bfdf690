#include "device/mode.h"

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"
#include "support/words.h"

namespace ulpscope {
namespace {

using enum Trait;

constexpr Traits narrowings{tf32_operands, f16_operands, bf16_operands};

constexpr Mode narrowing_mode(std::string_view name, const char* flag, Trait trait) {
  return {name, flag, flag, flag, nullptr, {{trait}, narrowings - Traits{trait}}};
}

#if defined(__x86_64__)
constexpr const char* host_fma = "-mfma -ffp-contract=fast";
#else
constexpr const char* host_fma = "-ffp-contract=fast";
#endif

// Listed in the order in which their flags apply, so that "no-fma+fast-math" means what it says.
// The ULPSCOPE_ macros are read by the sources in kernels/.
constexpr std::array modes{
    Mode{"default", "", "", "", ""},
    Mode{"strict",
         "-ffp-contract=off -frounding-math -fsignaling-nans",
         "-ffp-model=strict",
         "--fmad=false --ftz=false --prec-div=true --prec-sqrt=true",
         "-DULPSCOPE_CONTRACT=0 -cl-fp32-correctly-rounded-divide-sqrt",
         {{}, {flushing, contraction, excess_precision, reassociation, approximate_division}}},
    // What the macro stands for is in same_math.h.
    Mode{"same-math",
         "-DULPSCOPE_USE_SAME_MATH -ffp-contract=off",
         "-DULPSCOPE_USE_SAME_MATH -ffp-contract=off",
         "-DULPSCOPE_USE_SAME_MATH --fmad=false",
         nullptr,
         {{}, {contraction}}},
    Mode{"fast-math", "-ffast-math", "-ffast-math", "--use_fast_math", "-cl-fast-relaxed-math"},
    // Host compilers use reciprocal estimates only when also given these flags.
    Mode{"approx-div",
         "-funsafe-math-optimizations -fno-associative-math -fsigned-zeros -ffinite-math-only "
         "-mrecip=all -DULPSCOPE_KEEP_SUBNORMALS",
         "-freciprocal-math -fapprox-func -ffinite-math-only -fno-math-errno -mrecip=all",
         "--prec-div=false --prec-sqrt=false",
         "-no-cl-fp32-correctly-rounded-divide-sqrt",
         {{approximate_division}}},
    Mode{"fma",
         host_fma,
         host_fma,
         "--fmad=true",
         "-DULPSCOPE_CONTRACT=1 -cl-mad-enable",
         {{contraction}}},
    Mode{"no-fma",
         "-ffp-contract=off",
         "-ffp-contract=off",
         "--fmad=false",
         "-DULPSCOPE_CONTRACT=0",
         {{}, {contraction}}},
    Mode{"ftz",
         "-UULPSCOPE_KEEP_SUBNORMALS -DULPSCOPE_FLUSH_SUBNORMALS",
         "-DULPSCOPE_FLUSH_SUBNORMALS",
         "--ftz=true",
         "-cl-denorms-are-zero",
         {{flushing}}},
    // A vectorised loop would run on SSE whatever -mfpmath says.
    Mode{"x87",
         "-mfpmath=387 -fno-tree-vectorize",
         "-ffp-eval-method=extended",
         nullptr,
         nullptr,
         {{excess_precision}}},
    narrowing_mode("tf32", "-DULPSCOPE_NARROW_TF32", tf32_operands),
    narrowing_mode("fp16", "-DULPSCOPE_NARROW_F16", f16_operands),
    narrowing_mode("bf16", "-DULPSCOPE_NARROW_BF16", bf16_operands),
};

const Mode* const default_mode = modes.data();
const Mode* const strict_mode = &modes[1];
const Mode* const same_math_mode = &modes[2];

const Mode* find_mode(const std::string& name, std::string_view target) {
  const auto* found = std::ranges::find(modes, name, &Mode::name);
  if (found != modes.end()) {
    return found;
  }
  std::vector<std::string> names;
  std::ranges::transform(modes, std::back_inserter(names),
                         [](const Mode& mode) { return std::string(mode.name); });
  throw Error("target '{}': no mode '{}'; the modes are {}, and raw flags begin with '-'",
              excerpt(target), excerpt(name), join(names, ", "));
}

Expectation combined(const std::vector<const Mode*>& chosen) {
  Expectation all;
  for (const Mode* mode : chosen) {
    // Beside other modes, these two are only the ground that they depart from.
    const auto is_ground = [](const Mode* one) {
      return one == strict_mode || one == same_math_mode;
    };
    if (!is_ground(mode) || std::ranges::all_of(chosen, is_ground)) {
      all = {all.present | mode->expectation.present, all.absent | mode->expectation.absent};
    }
  }
  return all;
}

const char* flags_in(const Mode& mode, Toolchain toolchain) {
  switch (toolchain) {
    case Toolchain::gcc:
      return mode.gcc;
    case Toolchain::clang:
      return mode.clang;
    case Toolchain::opencl:
      return mode.opencl;
    default:
      return mode.nvrtc;
  }
}

}  // namespace

std::vector<std::string> names_of(Traits traits) {
  constexpr std::array all{"flushing",      "contraction",          "excess-precision",
                           "reassociation", "approximate-division", "tf32-operands",
                           "f16-operands",  "bf16-operands"};
  std::vector<std::string> names;
  traits.for_each(
      [&](Trait trait) { names.emplace_back(all.at(static_cast<std::size_t>(trait))); });
  return names;
}

std::span<const Mode> all_modes() { return modes; }

bool TargetSpec::has_mode(std::string_view name) const {
  return std::ranges::count(modes, name, &Mode::name) != 0;
}

std::vector<std::string> TargetSpec::flags_for(Toolchain toolchain) const {
  std::vector<std::string> flags;
  for (const Mode* mode : modes) {
    const char* words = flags_in(*mode, toolchain);
    if (words == nullptr) {
      throw Error("{} has no {} mode", platform, mode->name);
    }
    std::ranges::move(split(words), std::back_inserter(flags));
  }
  flags.insert(flags.end(), raw_flags.begin(), raw_flags.end());
  return flags;
}

Expectation TargetSpec::expectation() const {
  return raw_flags.empty() ? combined(modes) : Expectation{};
}

bool TargetSpec::narrows_operands() const {
  return !(combined(modes).present & narrowings).empty();
}

TargetSpec parse_target(std::string_view text) {
  const auto colon = text.find(':');
  TargetSpec spec{std::string(text), lower_case(trim(text.substr(0, colon))), {}, {}};
  if (colon != std::string_view::npos) {
    spec.raw_flags = split_words(text.substr(colon + 1));
  }
  if (!spec.raw_flags.empty() && !spec.raw_flags.front().starts_with('-')) {
    for (const auto& name : split(lower_case(spec.raw_flags.front()), "+")) {
      spec.modes.push_back(find_mode(name, text));
    }
    spec.raw_flags.erase(spec.raw_flags.begin());
  }
  std::erase(spec.modes, default_mode);
  std::ranges::sort(spec.modes);
  spec.modes.erase(std::unique(spec.modes.begin(), spec.modes.end()), spec.modes.end());
  const auto wanted = combined(spec.modes);
  if (!(wanted.present & wanted.absent).empty()) {
    throw Error("target '{}': its modes contradict each other", excerpt(text));
  }
  return spec;
}

}  // namespace ulpscope
