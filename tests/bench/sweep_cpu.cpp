// A full sweep on the CPU, beside only evaluating the function and beside MPFR at every input.
#include <fmt/core.h>
#include <mpfr.h>

#include <bit>
#include <cmath>

#include "src/commands/sweep/swept_function.h"
#include "support/parallel.h"
#include "tests/bench/timing.h"

namespace ulpscope {
namespace {

using MpfrFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

/// Scaled up from evenly spaced inputs, since all of them would take hours.
double seconds_for_mpfr_loop(MpfrFunction function) {
  constexpr std::uint32_t stride = 4099;
  constexpr std::size_t tasks = 256;
  return stride * seconds_for([&] {
           run_in_parallel(tasks, 0, [&](std::size_t task) {
             mpfr_set_emin(-148);
             mpfr_set_emax(128);
             MPFR_DECL_INIT(value, 24);
             for (std::uint64_t input = task * stride; input < std::uint64_t{1} << 32;
                  input += tasks * stride) {
               mpfr_set_flt(value, std::bit_cast<float>(static_cast<std::uint32_t>(input)),
                            MPFR_RNDN);
               mpfr_subnormalize(value, function(value, value, MPFR_RNDN), MPFR_RNDN);
               mpfr_get_flt(value, MPFR_RNDN);
             }
             mpfr_set_emin(MPFR_EMIN_DEFAULT);
             mpfr_set_emax(MPFR_EMAX_DEFAULT);
           });
         });
}

double seconds_for_evaluation(const char* name) {
  const Subject subject{find_operation(name), &f32};
  sweep::SweptFunction swept(subject, recipe_for("host", {}), nullptr, kernel_for(subject));
  constexpr std::size_t piece = 1 << 18;
  return seconds_for([&] {
    run_in_parallel((std::size_t{1} << 32) / piece, 0, [&](std::size_t task) {
      thread_local std::vector<std::uint32_t> results(piece);
      swept.module().run_consecutive(swept.kernel(), static_cast<std::uint32_t>(task * piece),
                                     results);
    });
  });
}

void run() {
  const std::array<std::pair<const char*, MpfrFunction>, 5> functions{{{"exp", mpfr_exp},
                                                                       {"log", mpfr_log},
                                                                       {"sin", mpfr_sin},
                                                                       {"erf", mpfr_erf},
                                                                       {"tgamma", mpfr_gamma}}};
  fmt::print("{} threads\nfunction  sweep s  evaluation s  ratio  MPFR loop s (scaled)  speed-up\n",
             available_cores());
  double cost = 1;
  double gain = 1;
  for (const auto& [name, by_mpfr] : functions) {
    const double evaluation = seconds_for_evaluation(name);
    const double loop = seconds_for_mpfr_loop(by_mpfr);
    Context context;
    const auto options = sweep_of(name, "host");
    const double sweep = seconds_for([&] { sweep::run(options, context); });
    fmt::print("{:<8} {:>8.2f} {:>13.2f} {:>6.2f} {:>21.0f} {:>9.0f}\n", name, sweep, evaluation,
               sweep / evaluation, loop, loop / sweep);
    cost *= std::pow(sweep / evaluation, 1.0 / functions.size());
    gain *= std::pow(loop / sweep, 1.0 / functions.size());
  }
  fmt::print("geometric mean {:>23.2f} {:>31.0f}\n", cost, gain);
}

}  // namespace
}  // namespace ulpscope

int main() { ulpscope::run(); }
