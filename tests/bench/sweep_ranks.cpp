// A sweep on two ranks of one thread each, beside the same sweep in one process of one thread.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "tests/bench/timing.h"

namespace ulpscope {
namespace {

struct Timed {
  double seconds;
  std::string results;
};

Timed timed(const std::string& launcher, const std::string& sweep) {
  const TemporaryDirectory folder;
  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../ulpscope";
  auto command = split(launcher);
  command.push_back(program);
  std::ranges::move(split("sweep -t host -j 1 " + sweep), std::back_inserter(command));
  command.insert(command.end(), {"--json", folder.path() / "record.json"});
  Completed completed;
  const double seconds =
      seconds_for([&] { completed = run_to_completion(command, std::chrono::hours(1)); });
  if (!completed.failure.empty()) {
    throw Error("{}", completed.output);
  }
  auto record = record_from_json<sweep::Record>(read_file(folder.path() / "record.json"));
  record.shares.reset();
  return {seconds, record_as_json(record)};
}

}  // namespace
}  // namespace ulpscope

int main(int argc, char** argv) {
  using namespace ulpscope;
  const auto function = join({argv + 1, argv + argc}, " ");
  for (const auto& sweep :
       function.empty() ? std::vector<std::string>{"exp", "log --format f64 --cases 1073741824"}
                        : std::vector{function}) {
    const auto one = timed("", sweep);
    const auto two = timed("mpirun -n 2", sweep);
    fmt::print(
        "{}: one process {:.1f} s, two ranks {:.1f} s, {:.2f} times as fast; the records {}\n",
        sweep, one.seconds, two.seconds, one.seconds / two.seconds,
        one.results == two.results ? "are identical" : "DIFFER");
  }
}
