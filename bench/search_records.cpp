// The binary64 search on a GPU, beside the published largest errors, of which it is told nothing.
// Usage: search_records largest_errors.csv [SECONDS [FUNCTION...]]
#include <fmt/core.h>

#include <algorithm>

#include "bench/timing.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope {
namespace {

void run(const std::vector<std::string>& arguments) {
  if (arguments.empty()) {
    throw Error("usage: search_records largest_errors.csv [SECONDS [FUNCTION...]]");
  }
  const double seconds = arguments.size() > 1 ? std::stod(arguments[1]) : 10;
  int reached = 0;
  int tried = 0;
  fmt::print("function       found   published   share   inputs/s  at\n");
  for (const auto& line : split(read_file(arguments[0]), "\n")) {
    // The columns begin: library, hardware, function, format, max_error_ulp.
    const auto row = split(line, ",");
    if (row.size() < 5 || row[0] != "CUDA 12.8" || row[3] != "binary64" ||
        (arguments.size() > 2 && std::ranges::count(arguments, row[2]) == 0)) {
      continue;
    }
    auto options = sweep_of(row[2], "cuda");
    options.request.format = "f64";
    options.request.seconds = seconds;
    Progress progress;
    const auto result = run_sweep(options, progress).record.results.at(0);
    const double share = result.max_ulp_error / std::stod(row[4]);
    fmt::print("{:<8} {:>11.6g} {:>11} {:>6.1f}% {:>10.2g}  {}{}\n", row[2], result.max_ulp_error,
               row[4], 100 * share, static_cast<double>(result.cases) / seconds,
               join(result.worst.value_or(Witness{}).inputs, " "),
               share > 1 ? "  above the record" : "");
    reached += share >= 0.99 ? 1 : 0;
    ++tried;
  }
  fmt::print("{} of {} are within 1% or better\n", reached, tried);
}

}  // namespace
}  // namespace ulpscope

int main(int argc, char** argv) {
  try {
    ulpscope::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
