// The time and the runs that bisect takes to find one culprit among 1,000 files, beside the time to
// build them twice. Run it from the repository's root.
#include <fmt/core.h>

#include "src/commands/bisect/bisect.h"
#include "support/files.h"
#include "support/process.h"
#include "tests/bench/timing.h"

int main() {
  using namespace ulpscope;
  constexpr int files = 1000;
  constexpr int culprit = 617;
  const TemporaryDirectory project;
  std::string calls;
  for (int index = 0; index < files; ++index) {
    // Every file is fused, and only one product is not exact.
    write_file(project.path() / fmt::format("f{}.c", index),
               fmt::format("double f{}(double x) {{ return x * {} - 1; }}\n", index,
                           index == culprit ? "0.1" : "0.75"));
    calls += fmt::format("double f{0}(double); printf(\"%.17g\\n\", f{0}(10));\n", index);
  }
  write_file(project.path() / "main.c", "#include <stdio.h>\nint main(void) {\n" + calls + "}\n");
  write_file(project.path() / "Makefile",
             "CFLAGS = -O2\napp: $(patsubst %.c,%.o,$(wildcard *.c))\n\t$(CC) $^ -o $@\n");
  const double building = seconds_for([&] {
    for (const char* flags : {"CFLAGS=-O2 -mfma", "CFLAGS=-O2"}) {
      run_to_completion({"make", "-Bj2", flags}, std::chrono::seconds(600), {}, project.path());
    }
  });
  Context context;
  context.worker = std::filesystem::absolute("build/ulpscope");
  bisect::Options options;
  options.request = {{"make"}, "./app", {"gcc", "gcc:-mfma"}};
  options.folder = project.path();
  bisect::Record record;
  const double searching = seconds_for([&] { record = bisect::run(options, context); });
  fmt::print(
      "building twice with make -j2: {:.1f} s\nbisect: {:.1f} s, {} runs to find {}, {} in all\n",
      building, searching, record.runs_for_files, record.culprits.at(0).file, record.runs);
}
