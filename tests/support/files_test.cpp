#include "support/files.h"

#include <gtest/gtest.h>

#include "support/error.h"
#include "support/parallel.h"
#include "support/process.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

TEST(OutputFile, LeavesTheOldFileAndNothingElseUnlessCommitted) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "a", "old");
  OutputFile(folder.path() / "a").write("new");
  EXPECT_EQ(read_file(folder.path() / "a"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(OutputFile, WritesThroughASymbolicLink) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "a", "old");
  fs::create_symlink("a", folder.path() / "link");
  write_file(folder.path() / "link", "new");
  EXPECT_EQ(read_file(folder.path() / "a"), "new");
}

TEST(ReadFile, RefusesMoreThanItsLimit) {
  const TemporaryDirectory folder;
  write_file(folder.path() / "a", "12345");
  EXPECT_EQ(read_file(folder.path() / "a", 5), "12345");
  EXPECT_THROW(read_file(folder.path() / "a", 4), Error);
}

TEST(Process, TakesItsArgumentsWithoutAShell) {
  EXPECT_EQ(run_to_completion({"echo", "$HOME; *"}, std::chrono::minutes(1)).output, "$HOME; *\n");
}

TEST(Parallel, RunsEachTaskOnce) {
  std::vector<int> runs(1000);
  EXPECT_TRUE(run_in_parallel(runs.size(), 4, [&](std::size_t index) { ++runs[index]; }));
  EXPECT_EQ(runs, std::vector<int>(1000, 1));
}

TEST(Parallel, PassesOnATasksException) {
  EXPECT_THROW(run_in_parallel(100, 4, [](std::size_t index) { throw Error("{}", index); }), Error);
}

}  // namespace
}  // namespace ulpscope
