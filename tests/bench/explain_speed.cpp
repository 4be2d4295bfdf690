// How long explain and report take as whole programs, beside one that only prints its version.
// Run it in the source root. Any further argument is a record whose page is written and measured.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "tests/bench/timing.h"

namespace ulpscope {
namespace {

void time_command(std::vector<std::string> words) {
  const auto shown = join(words, " ");
  words.insert(words.begin(),
               std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../ulpscope");
  std::vector<double> times(15);
  for (double& time : times) {
    time = seconds_for([&] {
      if (const auto run = run_to_completion(words, std::chrono::minutes(1));
          run.failure == "exit status 2") {
        throw Error("{}", run.output);
      }
    });
  }
  std::ranges::sort(times);
  fmt::print("{:7.1f} ms  {}\n", 1e3 * times[times.size() / 2], shown);
}

}  // namespace
}  // namespace ulpscope

int main(int argc, char** argv) {
  using namespace ulpscope;
  time_command({"--version"});
  time_command({"explain", "0.1"});
  time_command({"explain", "2^-16494", "--format", "f128"});
  time_command({"explain", "a*a + b", "a=1.1", "b=-1.21"});
  time_command({"explain", "sin(x)*sin(x) + cos(x)*cos(x) - 1", "x=1e22", "--format", "f64"});
  time_command({"explain", "tgamma(x + 1)/tgamma(x)", "x=0.3"});
  time_command({"explain", "mma", "a=[1,2,3]", "b=[4,5,6]"});
  time_command({"explain", "a*a + b", "a=1.1", "b=-1.21", "-t", "host:fma"});
  const TemporaryDirectory scratch;
  const auto page = scratch.path() / "page.html";
  for (const char* record : std::span(argv + 1, argv + argc)) {
    time_command({"report", record, "--html", page});
    fmt::print("{:7.2f} MB  its page\n",
               static_cast<double>(std::filesystem::file_size(page)) / 1e6);
  }
}
