#include "src/commands/audit/builds/slowness.h"

#include <algorithm>

#include "src/commands/audit/builds/gap.h"

namespace ulpscope::audit {

bool does_little_work(Build& build, WordSpan point) {
  // A thousandth of full patience. No choice of flags, and no emulator, loses that much.
  constexpr double little = full_patience / 1000;
  if (!build.recipe().is_cpu()) {
    return false;
  }
  // At -O0 GCC would also stop fusing, and clang does not.
  const bool is_gcc = build.description().toolchain == Toolchain::gcc;
  Build& control = build.control({{is_gcc ? "-fno-tree-loop-optimize" : "-O0"}});
  // The time is that of the clock, which other work on the machine can lengthen.
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto answers = control.run(only(point), 10 * little);
    if (!answers.finished(0) || answers.seconds() < little) {
      return answers.finished(0);
    }
  }
  return false;
}

void mark_slow_builds(std::span<Build* const> builds, std::span<Answers> answers, WordSpan point) {
  if (std::ranges::none_of(answers, [](const Answers& one) { return one.timed_out(0); })) {
    return;
  }
  const auto ended = std::ranges::find_if(builds, [&](Build* const& build) {
    return build->recipe().is_cpu() && answers[&build - builds.data()].finished(0);
  });
  const bool has_result =
      std::ranges::any_of(answers, [](const Answers& one) { return one.finished(0); });
  if (!has_result || (ended != builds.end() && does_little_work(**ended, point))) {
    return;
  }
  for (Answers& one : answers) {
    if (one.timed_out(0)) {
      one.mark_too_slow(0);
    }
  }
}

}  // namespace ulpscope::audit
