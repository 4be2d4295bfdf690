#include "src/program/fpcore/fpcore.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

void translate(std::string_view bytes) {
  for (const auto& benchmark : read_benchmarks(bytes)) {
    require(!benchmark.refusal.empty() || !benchmark.source.empty(),
            "a benchmark is translated or refused");
    if (benchmark.refusal.empty() && benchmark.precondition) {
      benchmark.precondition(std::vector<double>(benchmark.arguments.size(), 1));
    }
  }
}

const Registration fpcore_fuzzer("fpcore", translate);

}  // namespace
}  // namespace ulpscope::fuzz
