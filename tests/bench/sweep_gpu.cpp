// The time of each kind of sweep on a GPU, beside a plain kernel's. Run from the source root.
#include <fmt/core.h>

#include <array>

#include "device/cuda/cuda_context.h"
#include "device/cuda/gpu.h"
#include "device/cuda/nvrtc.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "tests/bench/timing.h"

namespace ulpscope {
namespace {

struct Plain {
  double seconds;
  std::array<std::uint64_t, 2> totals;  // The sum of the bits, and the count of wrong results.
};

Plain run_plain_kernel(const std::string& entry, const std::string& result,
                       const std::vector<std::string>& flags = {}) {
  const Gpu& gpu = Gpu::open(0);
  const auto code = open_cuda_here(0)->load(nvrtc::compile(
      {{"plain_sweep.cu",
        fmt::format("#define RESULT {}\n{}", result, read_file("tests/bench/plain_sweep.cu"))}},
      nvrtc::options_for(gpu.capability(), flags)));
  Plain plain{};
  const auto once = [&] {
    const unsigned blocks = entry == "plain_quotients" ? 32769 : 8192;
    return code
        ->run({entry,
               {blocks},
               {256},
               {argument::zeroed_output(std::as_writable_bytes(std::span(plain.totals)))}})
        .seconds;
  };
  plain.seconds = entry == "plain_quotients" ? once() : std::min(once(), once());
  return plain;
}

struct Swept {
  sweep::Record record;
  double seconds;  // In all, with the compiled code in the cache and CUDA started.
};

Swept run_sweep(const sweep::Options& options) {
  Swept swept{};
  for (int repeat = 0; repeat < (options.request.exhaustive ? 1 : 2); ++repeat) {
    Context context;
    context.worker = std::filesystem::canonical("/proc/self/exe").parent_path() / "../ulpscope";
    swept.seconds = seconds_for([&] { swept.record = sweep::run(options, context); });
    if (!swept.record.not_done.empty() || swept.record.results.at(0).failure) {
      throw Error("{}{}", join(swept.record.not_done, "; "),
                  swept.record.results.empty() ? "" : swept.record.results[0].failure.value_or(""));
    }
  }
  return swept;
}

void time_functions() {
  fmt::print("function  GPU ms  only evaluating  ratio  in all\n");
  double ours = 0;
  double plain = 0;
  for (const auto& name :
       split("sqrt rsqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan "
             "sinh cosh tanh asinh acosh atanh sinpi cospi erf erfc tgamma lgamma")) {
    const double baseline = run_plain_kernel("only_evaluating", name + "f(a)").seconds;
    const auto [record, in_all] = run_sweep(sweep_of(name, "cuda"));
    fmt::print("{:<8} {:>7.1f} {:>16.1f} {:>6.2f} {:>7.0f}\n", name, 1000 * record.gpu_seconds,
               1000 * baseline, record.gpu_seconds / baseline, 1000 * in_all);
    ours += record.gpu_seconds;
    plain += baseline;
  }
  fmt::print("{:<8} {:>7.1f} {:>16.1f} {:>6.2f}\n", "total", 1000 * ours, 1000 * plain,
             ours / plain);
}

void print_row(const std::string& name, const sweep::Options& options) {
  const auto [record, in_all] = run_sweep(options);
  fmt::print("{:<34} {:>7.1f} {:>7.0f}\n", name, 1000 * record.gpu_seconds, 1000 * in_all);
}

void time_other_sweeps() {
  fmt::print("\n{:<34} {:>7} {:>7}\n", "sweep", "GPU ms", "in all");
  for (const auto& [function, format, rounding] : {std::array{"div", "f16", "nearest"},
                                                   {"add", "bf16", "nearest"},
                                                   {"sqrt", "f32", "up"},
                                                   {"to_e4m3", "f32", "nearest"}}) {
    auto options = sweep_of(function, "cuda");
    options.request.format = format;
    options.request.rounding = rounding;
    print_row(fmt::format("{} {} {}", function, format, rounding), options);
  }
  for (const char* function : {"exp", "log", "sin"}) {
    auto options = sweep_of(function, "cuda");
    options.request.targets.emplace_back("cuda:fast-math");
    print_row(fmt::format("{} on cuda and cuda:fast-math", function), options);
  }
  for (const auto& [function, expression] : {std::pair{"sigmoid", "1/(1 + exp(-x))"},
                                             {"gelu", "0.5*x*(1 + erf(x/sqrt(2)))"},
                                             {"softplus", "log(1 + exp(x))"}}) {
    sweep::Options options;
    options.request = {.ops = {},
                       .targets = {"cuda"},
                       .range = {},
                       .source = "tests/bench/activations.cu",
                       .function = function,
                       .max_ulp = {},
                       .seconds = {},
                       .cases = {}};
    options.against = expression;
    print_row(function, options);
  }
}

/// `ulpscope atlas --only divisions` takes all the pairs.
void time_quotients() {
  fmt::print("\n1/32 of the pairs, in GPU ms      sweep   plain\n");
  for (const auto& [function, mode, result, flags] :
       {std::array{"div", "default", "a / b", ""},
        {"div", "approx-div", "a / b", "--prec-div=false"},
        {"__fdividef", "default", "__fdividef(a, b)", ""}}) {
    auto options = sweep_of(function, fmt::format("cuda:{}", mode));
    options.request.range = "1:0x1.07fffep0";
    options.request.second_range = "1:2";
    options.request.exhaustive = true;
    const auto [seconds, totals] = run_plain_kernel("plain_quotients", result, split(flags));
    const auto record = run_sweep(options).record;
    const auto& census = record.results[0].census.value();
    if (census.bit_sum != fmt::format("0x{:016x}", totals[0]) || census.misrounded != totals[1]) {
      throw Error("the sweep of {} and the plain kernel have other totals", function);
    }
    fmt::print("{:<10} {:<20} {:>7.0f} {:>7.0f}\n", function, mode, 1000 * record.gpu_seconds,
               1000 * seconds);
  }
}

}  // namespace
}  // namespace ulpscope

int main() {
  try {
    fmt::print("{}\n", ulpscope::Gpu::open(0).name());
    ulpscope::time_functions();
    ulpscope::time_other_sweeps();
    ulpscope::time_quotients();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
