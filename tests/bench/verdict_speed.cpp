// The time and memory that a verdict on a kernel and one on Fortran take, with an empty and with a
// full cache, beside the time to compile each file once. Run it from the repository's root.
#include <fmt/core.h>
#include <sys/resource.h>

#include <cstdlib>

#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "tests/bench/timing.h"

int main() {
  using namespace ulpscope;
  const TemporaryDirectory cache;
  ::setenv("ULPSCOPE_CACHE_DIR", cache.path().c_str(), 1);
  const auto seconds_of = [](const std::vector<std::string>& command) {
    return seconds_for([&] { run_to_completion(command, std::chrono::seconds(300)); });
  };
  fmt::print("compiling the file with nvcc: {:.1f} s\n",
             seconds_of({"nvcc", "-arch=sm_90", "-c", "tests/bench/softmax.cu", "-o",
                         cache.path() / "softmax.o"}));
  for (const char* state : {"cold", "warm", "warm"}) {
    fmt::print("{}: {:.1f} s\n", state,
               seconds_of(split("build/ulpscope audit tests/bench/softmax.cu --function softmax "
                                "--against softmax_cpu --grid 32 --block 128 "
                                "--range rows=32,width=1024 -t gcc -t sm_90",
                                " ")));
  }
  fmt::print("compiling the Fortran with gfortran: {:.2f} s\n",
             seconds_of({"gfortran", "-O2", "-c", "tests/bench/pressure.f90", "-J", cache.path(),
                         "-o", cache.path() / "pressure.o"}));
  for (const char* state : {"cold", "warm", "warm"}) {
    fmt::print("{}: {:.1f} s\n", state,
               seconds_of({"build/ulpscope", "audit", "tests/bench/pressure.f90"}));
  }
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  fmt::print("the largest process took {} MB\n", usage.ru_maxrss / 1024);
}
