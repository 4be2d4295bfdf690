// What trace adds to a step of training in PyTorch, and the times for a million launches. It needs
// a GPU, and the program that is built from tests/trace/programs/cases.cu as its argument.

#include <fcntl.h>

#include "src/commands/report/report.h"
#include "src/commands/trace/trace.h"
#include "src/output/json.h"
#include "support/process.h"
#include "tests/bench/timing.h"

namespace ulpscope {
namespace {

using Words = std::vector<std::string>;

trace::Record traced(const Words& command, std::uint64_t runs,
                     const std::filesystem::path& output) {
  const FileDescriptor file(::open(output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600));
  Context context;
  return trace::run({{command, runs}, file.number(), true}, context);
}

void time_training(const std::filesystem::path& output) {
  const Words command{"python3", "tests/bench/training_step.py"};
  for (int turn = 0; turn < 2; ++turn) {
    const double plain = std::stod(run_to_completion(command, std::chrono::minutes(5)).output);
    const auto record = traced(command, 1, output);
    const double observed = std::stod(read_file(output));
    fmt::print(
        "a step of {} launches: {:.2f} ms plain, {:.2f} ms traced, {:.1f} times as long ({})\n",
        record.launches / 320, 1e3 * plain, 1e3 * observed, observed / plain, record.verdict);
  }
}

void time_a_million(const std::string& cases, const std::filesystem::path& output) {
  const Words command{cases, "many"};
  const double plain = seconds_for([&] { run_to_completion(command, std::chrono::minutes(5)); });
  trace::Record record;
  const double observed = seconds_for([&] { record = traced(command, 2, output); });
  write_file(output, record_as_json(record));
  Context context;
  const double opening =
      seconds_for([&] { as_text(document_of(report::run({{output}}, context)), {}); });
  fmt::print(
      "{} launches: {:.1f} s plain, {:.1f} s to run twice and compare ({})\n"
      "their record of {} MiB: {:.1f} s for report\n",
      record.launches, plain, observed, record.verdict,
      std::filesystem::file_size(output) / mebibyte, opening);
}

}  // namespace
}  // namespace ulpscope

int main(int argc, char** argv) {
  const ulpscope::TemporaryDirectory folder;
  ulpscope::time_training(folder.path() / "output");
  if (argc > 1) {
    ulpscope::time_a_million(argv[1], folder.path() / "output");
  }
}
