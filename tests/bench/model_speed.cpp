// Nanoseconds a result on one core: the model of 9.0 beside the host's own math library.
#include <fmt/core.h>

#include "src/targets/operation_build.h"
#include "tests/bench/timing.h"

namespace {

using namespace ulpscope;

/// Over one stretch of inputs in every binade.
double nanoseconds_each(const std::string& target, const char* function) {
  const auto spec = parse_target(target);
  const Kernel kernel = kernel_for({find_operation(function), &f32});
  const auto module = open_target(spec)->compile({kernel});
  constexpr std::uint32_t binades = 512;
  std::vector<std::uint32_t> results(max_consecutive / 2);
  module->run_consecutive(kernel, 0, results);
  const double seconds = seconds_for([&] {
    for (std::uint32_t binade = 0; binade < binades; ++binade) {
      module->run_consecutive(kernel, binade << 23, results);
    }
  });
  return 1e9 * seconds / binades / static_cast<double>(results.size());
}

}  // namespace

int main() {
  fmt::print("| Function | `sm_90` | `host` |\n|---|---|---|\n");
  for (const char* function : {"exp", "log", "sin", "erf", "tgamma"}) {
    fmt::print("| {} | {:.1f} | {:.1f} |\n", function, nanoseconds_each("sm_90", function),
               nanoseconds_each("host", function));
  }
}
