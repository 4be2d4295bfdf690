#include "src/commands/audit/builds/switches.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/judge/documentation.h"
#include "src/judge/vector_routines.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using enum Cause;

// Our worker reads this macro. A user's program gets the same from its link line.
constexpr std::string_view keeps_subnormals = "-DULPSCOPE_KEEP_SUBNORMALS";

struct Granting {
  Cause cause;
  const char* on_cpu;
  const char* on_gpu = "";
};

constexpr std::array grantings{
    Granting{approximation, "-mrecip", "--prec-div=false --prec-sqrt=false"},
    Granting{contraction, "-ffp-contract=fast", "--fmad=true"},
    Granting{reassociation, "-fassociative-math"},
    Granting{reciprocal, "-freciprocal-math"},
    Granting{flushed_result, "-ffast-math when linking", "--ftz=true"},
    Granting{signed_zero, "-fno-signed-zeros"},
    Granting{finite_math, "-ffinite-math-only"},
    Granting{fast_function, "-funsafe-math-optimizations"},
    Granting{excess_precision, "-mfpmath=387"}};

constexpr std::array<std::pair<Cause, const char*>, 6> opencl_grantings{
    {{approximation, "OpenCL's default division and square root"},
     {contraction, "FP_CONTRACT ON"},
     {finite_math, "-cl-finite-math-only"},
     {reassociation, "-cl-unsafe-math-optimizations"},
     {flushed_result, "-cl-denorms-are-zero"},
     {signed_zero, "-cl-no-signed-zeros"}}};

bool has_flag(const Build& build, std::string_view flag) {
  return std::ranges::count(build.description().flags, flag) != 0;
}

std::string granting_flag(const Build& build, Cause cause) {
  const Toolchain toolchain = build.description().toolchain;
  if (toolchain == Toolchain::opencl) {
    const auto* row =
        std::ranges::find(opencl_grantings, cause, [](const auto& one) { return one.first; });
    return row == opencl_grantings.end() ? "" : row->second;
  }
  if (cause == flushed_result && has_flag(build, "-DULPSCOPE_FLUSH_SUBNORMALS")) {
    return "the ftz mode";
  }
  if (toolchain == Toolchain::clang && cause == excess_precision) {
    return "-ffp-eval-method=extended";
  }
  if (toolchain == Toolchain::clang && cause == contraction &&
      !has_flag(build, "-ffp-contract=fast") && !has_flag(build, "-ffast-math")) {
    return "-ffp-contract=on";
  }
  const auto* row = std::ranges::find(grantings, cause, &Granting::cause);
  return row == grantings.end()          ? ""
         : build.recipe().is_cpu()       ? row->on_cpu
         : toolchain == Toolchain::nvrtc ? row->on_gpu
                                         : "";
}

std::vector<FlagSwitch> vector_switches(const Build& build) {
  // glibc declares its vector routines to GCC only under __FAST_MATH__.
  const bool is_gcc = build.description().toolchain == Toolchain::gcc;
  std::vector<FlagSwitch> switches;
  for (const auto& routines : vector_routines_among(build.vector_math())) {
    if (!has_flag(build, routines.scalar_switch())) {
      switches.push_back({.cause = math_library,
                          .flag = is_gcc ? "-ffast-math" : "-fveclib",
                          .off = {{routines.scalar_switch()}},
                          .call = routines.subject.operation->name,
                          .routines = routines.symbols,
                          .remedy = {{is_gcc ? "-U__FAST_MATH__" : "-fveclib=none"}}});
    }
  }
  return switches;
}

}  // namespace

std::vector<FlagSwitch> switches_of(const Build& build) {
  // The canary's division is in a loop, and a compiler may approximate only the one that is not.
  const Traits seen = build.traits() | Traits{Trait::approximate_division};
  const Toolchain toolchain = build.description().toolchain;
  auto switches = vector_switches(build);
  for (const auto& [cause, flags] :
       Documentation(build.description()).switches_for({find_operation("mul_add"), &f32}, seen)) {
    const bool is_wide = Causes{signed_zero, finite_math, fast_function}.contains(cause) ||
                         (toolchain == Toolchain::opencl && cause == reassociation);
    switches.push_back({cause, granting_flag(build, cause), {flags}, is_wide});
  }
  if (toolchain == Toolchain::gcc && (has_flag(build, "-ffast-math") || has_flag(build, "-Ofast") ||
                                      has_flag(build, "-fcx-limited-range"))) {
    switches.push_back({class_change, "-fcx-limited-range", {{"-fno-cx-limited-range"}}});
  }
  if (toolchain == Toolchain::nvrtc && has_flag(build, "--use_fast_math")) {
    // No option turns off the intrinsics alone, so the others that it implies are spelt out.
    switches.push_back({fast_function,
                        "--use_fast_math",
                        {{"--ftz=true", "--prec-div=false", "--prec-sqrt=false"},
                         {"--use_fast_math", "-use_fast_math"}}});
  }
  return switches;
}

std::optional<FlagSwitch> switch_for(const Build& build, Cause cause) {
  const auto switches = switches_of(build);
  const auto found = std::ranges::find(switches, cause == flushed_input ? flushed_result : cause,
                                       &FlagSwitch::cause);
  return found == switches.end() || cause == math_library ? std::nullopt : std::optional(*found);
}

std::vector<std::string> own_flags(const Build& build, const Build& other) {
  auto flags = build.recipe().spec.raw_flags;
  if (build.recipe().spec.has_mode("fast-math")) {
    flags.push_back(parse_target("any:fast-math").flags_for(build.description().toolchain).front());
  }
  const bool share_compiler = build.recipe().compiler == other.recipe().compiler;
  std::erase_if(flags, [&](const std::string& flag) {
    return flag == "-O2" || !flag.starts_with('-') || flag.starts_with("-I") ||
           flag.starts_with("-std=") || (share_compiler && has_flag(other, flag));
  });
  // A level or an instruction set only lets a compiler use what another flag permits.
  std::ranges::stable_partition(flags, [](const std::string& flag) {
    return flag == "-Ofast" || !(flag.starts_with("-O") || flag.starts_with("-m"));
  });
  return flags;
}

FlagChange combined(FlagChange first, const FlagChange& second) {
  first += second;
  // What takes the place of --use_fast_math must not outlast the switches that undo it.
  constexpr std::array opposites{std::pair("--ftz=false", "--ftz=true"),
                                 std::pair("--prec-div=true", "--prec-div=false"),
                                 std::pair("--prec-sqrt=true", "--prec-sqrt=false")};
  for (const auto& [kept, undone] : opposites) {
    if (std::ranges::count(first.added, kept) != 0) {
      std::erase(first.added, undone);
    }
  }
  return first;
}

std::string describe(const FlagChange& change) {
  auto added = change.added;
  auto removed = change.removed;
  std::erase(removed, "-use_fast_math");
  const bool stops_flushing = std::erase(added, keeps_subnormals) != 0;
  std::vector<std::string> parts;
  // OpenCL's switches are options of our own, which a user's build has to spell otherwise.
  if (std::erase(added, "-DULPSCOPE_CONTRACT=0") != 0) {
    parts.emplace_back("write #pragma OPENCL FP_CONTRACT OFF");
  }
  std::erase_if(added, [&](const std::string& flag) {
    if (flag.starts_with("-no-cl-")) {
      parts.push_back(fmt::format("leave out {} and any option that includes it", flag.substr(3)));
    }
    return flag.starts_with("-no-cl-");
  });
  if (!removed.empty()) {
    parts.push_back("remove " + join(removed, " "));
  }
  if (!added.empty()) {
    parts.push_back("add " + join(added, " "));
  }
  if (stops_flushing) {
    parts.emplace_back("keep subnormals (linking with -ffast-math flushes them)");
  }
  return join(parts, ", ");
}

}  // namespace ulpscope::audit
