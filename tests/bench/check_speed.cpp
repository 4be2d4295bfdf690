// How fast check computes references and judges a conforming target, beside a plain MPFR loop.
// Both take the generator's hard cases. Drawing them and running the target are not timed.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ctime>

#include "reference/mpfr_bridge.h"
#include "src/judge/judge.h"
#include "src/targets/operation_build.h"
#include "src/targets/reference_target.h"
#include "support/error.h"
#include "support/parallel.h"
#include "vectors/generator.h"

namespace ulpscope {
namespace {

constexpr std::size_t batch_size = 4096;
constexpr std::size_t batch_count = 32;
constexpr int repeats = 15;

struct Work {
  Cases cases;
  KernelOutput output;
};

std::vector<Work> prepare(const Subject& subject) {
  const Generator generator(*subject.operation, *subject.format, 2, 1);
  const auto module = open_reference()->compile({});
  std::vector<Work> all;
  for (std::size_t batch = 0; batch < batch_count; ++batch) {
    auto cases = generator.cases(batch * batch_size, batch_size);
    auto output = module->run(kernel_for(subject), cases, true);
    all.push_back({std::move(cases), std::move(output)});
  }
  return all;
}

class ExponentRange {
 public:
  explicit ExponentRange(const Format& format) {
    mpfr_set_emin(format.min_exponent - format.fraction_bits + 1);
    mpfr_set_emax(format.max_exponent + 1);
  }
  ExponentRange(const ExponentRange&) = delete;
  ExponentRange& operator=(const ExponentRange&) = delete;
  ~ExponentRange() {
    mpfr_set_emin(least_);
    mpfr_set_emax(greatest_);
  }

 private:
  mpfr_exp_t least_ = mpfr_get_emin();
  mpfr_exp_t greatest_ = mpfr_get_emax();
};

using MpfrCall = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr);

/// The usual way to emulate a format with MPFR. It gives no flags, ULP errors or witnesses.
std::uint64_t plain_loop(const Format& format, MpfrCall call, const Work& work) {
  const auto value = [&](Bits bits) -> double {
    return format == f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                         : std::bit_cast<double>(static_cast<std::uint64_t>(bits));
  };
  const ExponentRange range(format);
  const int precision = format.precision;
  std::array<BigFloat, 3> x{BigFloat(precision), BigFloat(precision), BigFloat(precision)};
  BigFloat result(precision);
  std::uint64_t wrong = 0;
  for (std::size_t index = 0; index < work.cases.size(); ++index) {
    for (std::size_t position = 0; position < work.cases.arity(); ++position) {
      mpfr_set_d(x[position], value(work.cases.operand(index, position)), MPFR_RNDN);
    }
    mpfr_subnormalize(result, call(result, x[0], x[1], x[2]), MPFR_RNDN);
    const double expected = mpfr_get_d(result, MPFR_RNDN);
    const double got = value(work.output.results[index]);
    wrong += expected == got || (std::isnan(expected) && std::isnan(got)) ? 0 : 1;
  }
  return wrong;
}

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// Millions of cases a second, as the median of several passes. One thread is timed by its own CPU
/// time, several by the wall clock.
double rate(const std::vector<Work>& all, unsigned threads,
            const std::function<std::uint64_t(const Work&)>& count_wrong) {
  const clockid_t clock = threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  const std::size_t tasks = all.size() * threads;
  std::vector<double> rates;
  for (int pass = 0; pass < repeats; ++pass) {
    const double start = seconds_on(clock);
    run_in_parallel(tasks, threads, [&](std::size_t task) {
      if (count_wrong(all[task % all.size()]) != 0) {
        throw Error("a correct result was judged wrong");
      }
    });
    rates.push_back(1e-6 * static_cast<double>(tasks * batch_size) / (seconds_on(clock) - start));
  }
  std::ranges::sort(rates);
  return rates[rates.size() / 2];
}

void measure(const Subject& subject, MpfrCall call) {
  const auto all = prepare(subject);
  const Documentation documentation(open_reference()->description());
  const JudgedTarget target{.documentation = &documentation, .has_exception_flags = true};
  const auto ours = [&](const Work& work) {
    return judge(Batch(subject, 0, work.cases), work.output, target).misrounded;
  };
  const auto plain = [&](const Work& work) { return plain_loop(*subject.format, call, work); };
  const unsigned cores = available_cores();
  fmt::print("{:<4} {:<4} {:>10.1f} {:>10.1f} {:>10.1f} {:>10.1f}\n", subject.format->name,
             subject.operation->name, rate(all, 1, ours), rate(all, 1, plain),
             rate(all, cores, ours), rate(all, cores, plain));
}

void measure_all() {
  using Out = mpfr_ptr;
  using In = mpfr_srcptr;
  constexpr std::array<std::pair<const char*, MpfrCall>, 5> calls{{
      {"add", [](Out r, In a, In b, In /*c*/) { return mpfr_add(r, a, b, MPFR_RNDN); }},
      {"mul", [](Out r, In a, In b, In /*c*/) { return mpfr_mul(r, a, b, MPFR_RNDN); }},
      {"div", [](Out r, In a, In b, In /*c*/) { return mpfr_div(r, a, b, MPFR_RNDN); }},
      {"sqrt", [](Out r, In a, In /*b*/, In /*c*/) { return mpfr_sqrt(r, a, MPFR_RNDN); }},
      {"fma", [](Out r, In a, In b, In c) { return mpfr_fma(r, a, b, c, MPFR_RNDN); }},
  }};
  fmt::print("Millions of cases a second\n{:>31} {:>21}\n", "one core",
             fmt::format("{} cores", available_cores()));
  fmt::print("{:>20} {:>10} {:>10} {:>10}\n", "ulpscope", "plain MPFR", "ulpscope", "plain MPFR");
  for (const Format* format : {&f32, &f64}) {
    for (const auto& [name, call] : calls) {
      measure({find_operation(name), format}, call);
    }
  }
}

}  // namespace
}  // namespace ulpscope

int main() { ulpscope::measure_all(); }
