// The sweep kernels' time for 29 functions, beside a plain kernel's. Run from the source root.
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

double seconds_for_plain_kernel(const Gpu& gpu, const std::string& name) {
  const auto code =
      open_cuda_here(gpu.number())
          ->load(nvrtc::compile({{"plain_sweep.cu", read_file("tests/bench/plain_sweep.cu")}},
                                nvrtc::options_for(gpu.capability(), {"-DNAME=" + name})));
  std::array<std::byte, 3 * sizeof(std::uint64_t)> totals{};
  const auto once = [&] {
    return code->run({"plain_sweep", {8192}, {256}, {argument::zeroed_output(totals)}}).seconds;
  };
  return std::min(once(), once());
}

void run() {
  const Gpu& gpu = Gpu::open(0);
  fmt::print("{}\nfunction  sweep ms  plain ms\n", gpu.name());
  double ours = 0;
  double plain = 0;
  for (const auto& name :
       split("sqrt rsqrt cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan "
             "sinh cosh tanh asinh acosh atanh sinpi cospi erf erfc tgamma lgamma")) {
    const double baseline = seconds_for_plain_kernel(gpu, name);
    Context context;
    const auto record = sweep::run(sweep_of(name, "cuda"), context);
    if (!record.not_done.empty()) {
      throw Error("{}", record.not_done.front());
    }
    const double sweep = record.gpu_seconds;
    fmt::print("{:<8} {:>9.1f} {:>9.1f}\n", name, 1000 * sweep, 1000 * baseline);
    ours += sweep;
    plain += baseline;
  }
  fmt::print("{:<8} {:>9.1f} {:>9.1f}\n", "total", 1000 * ours, 1000 * plain);
}

}  // namespace
}  // namespace ulpscope

int main() {
  try {
    ulpscope::run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
