#include <csignal>
#include <cstdlib>
#include <future>

#include "src/commands/check/check.h"
#include "src/commands/diff/diff.h"
#include "src/commands/explain/explain.h"
#include "tests/harness.h"

// Engines called as a library is: several times, in one process.
namespace ulpscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

check::Record check_addition(Context& context) {
  check::Options options;
  options.request.targets = {"host"};
  options.request.ops = {"add"};
  options.request.formats = {"f32"};
  options.request.roundings = {"nearest"};
  return check::run(options, context);
}

TEST(Engines, ARunThatTheMachineStoppedDoesNotStopTheNext) {
  const Scratch scratch;
  const auto usual_folder = environment_variable("TMPDIR");
  std::vector<std::string> warnings;
  Context first;
  first.cache = scratch.path("cache");
  first.warn = [&](std::string_view text) { warnings.emplace_back(text); };
  ::setenv("TMPDIR", "/proc", 1);
  try {
    EXPECT_TRUE(check_addition(first).interrupted);
  } catch (const Interrupted&) {
    // Stopped before there was anything to keep.
  }
  usual_folder.empty() ? ::unsetenv("TMPDIR") : ::setenv("TMPDIR", usual_folder.c_str(), 1);
  EXPECT_TRUE(first.stop_requested);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("TMPDIR")));

  Context second;
  second.cache = first.cache;
  const auto record = check_addition(second);
  EXPECT_THAT(record.not_done, IsEmpty());
  EXPECT_EQ(record.results.size(), 1);
  EXPECT_FALSE(std::filesystem::is_empty(second.cache));
}

TEST(Engines, OfTwoRunsSideBySideOnlyTheOneThatIsToldToStopsAndEachKeepsItsOwnInputs) {
  const Scratch scratch;
  diff::Options options;
  options.files.a = scratch.write("a.csv", "x\n1.5\n");
  options.files.b = scratch.write("b.csv", "x\n1.5\n");
  Context stopped;
  stopped.stop_requested = true;
  Context going_on;
  auto other = std::async(std::launch::async, [&] { return diff::run(options, stopped); });
  const auto record = diff::run(options, going_on);
  EXPECT_TRUE(record.passed);
  EXPECT_THAT(other.get().not_done, ElementsAre(HasSubstr("interrupted")));

  const auto source = scratch.write("f.c", "float f(float x) { return x + 1; }");
  explain::run({.subject = "sqrt(2)", .targets = {"host"}, .source = source, .function = "f"},
               going_on);
  EXPECT_TRUE(going_on.inputs.contains(source));
  EXPECT_FALSE(stopped.inputs.contains(source));
}

TEST(Engines, ComparingLargeFilesInstallsNoSignalHandler) {
  const Scratch scratch;
  const std::string values(8 << 20, '\1');
  diff::Options options;
  options.files.a = scratch.write("a.f32", values);
  options.files.b = scratch.write("b.f32", values);
  for (auto& reading : options.reading) {
    reading.format = &f32;
  }
  struct sigaction before{};
  struct sigaction after{};
  ::sigaction(SIGBUS, nullptr, &before);
  Context context;
  EXPECT_TRUE(diff::run(options, context).passed);
  ::sigaction(SIGBUS, nullptr, &after);
  EXPECT_EQ(after.sa_handler, before.sa_handler);
}

}  // namespace
}  // namespace ulpscope::test
