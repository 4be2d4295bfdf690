// The time to an audit's verdict with an empty and with a full cache, beside the time that the same
// compilers take to build the file once each. Run it from the repository's root.
#include <fmt/core.h>

#include <cstdlib>

#include "src/commands/audit/audit.h"
#include "support/files.h"
#include "support/process.h"
#include "tests/bench/timing.h"

int main(int argc, char** argv) {
  using namespace ulpscope;
  const TemporaryDirectory cache;
  ::setenv("ULPSCOPE_CACHE_DIR", cache.path().c_str(), 1);
  audit::Options options;
  options.request.file = "examples/quadratic.c";
  options.request.targets.assign(argv + 1, argv + argc);

  const double compiling = seconds_for([&] {
    for (const char* compiler : {"g++", "clang++"}) {
      for (const char* flag : {"-O2", "-mfma"}) {
        run_to_completion({compiler, "-O2", flag, "-x", "c", "-c", *options.request.file, "-o",
                           cache.path() / "plain.o"},
                          std::chrono::seconds(60));
      }
    }
  });
  fmt::print("compiling the file four times: {:.2f} s\n", compiling);
  for (const char* state : {"cold", "warm", "warm"}) {
    Context context;
    context.worker = "build/ulpscope";
    audit::Record record;
    const double seconds = seconds_for([&] { record = audit::run(options, context); });
    const auto& targets = record.functions.front().targets;
    fmt::print("{}: {:.2f} s for {} targets, the last {} with {} inputs\n", state, seconds,
               targets.size(), targets.back().target, targets.back().cases);
  }
}
