#include "support/text.h"
#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class FullDisk : public Stage {};

TEST_F(FullDisk, LeavesEachOldOutputAsItWas) {
  SKIP_IF(missing_small_disk());
  write("a.csv", "1\n2\n");
  for (const std::string& command :
       Words{small_check + " --json", small_check + " --html", small_check + " --junit",
             small_check + " --csv", "ulpscope sweep sqrt -t host --range 1:1.001 --json",
             "ulpscope diff a.csv a.csv --markdown", "ulpscope explain 0.1 --json",
             "ulpscope vectors add -o",
             "ulpscope report \"$SOURCE/tests/fixtures/audit.json\" --html"}) {
    const auto finished =
        with_small_disk(4, "echo old >disk/out; " + command +
                               " disk/out; echo $? $(ls -A disk) $(<disk/out) >left");
    EXPECT_THAT(finished.err, HasSubstr("disk/out: cannot write: No space left")) << command;
    EXPECT_EQ(read_file(path("left")), "2 out old\n") << command;
  }
}

TEST_F(FullDisk, ForOneOutputCostsNeitherTheOthersNorTheRecord) {
  const auto checked =
      bash("ULPSCOPE_CACHE_DIR=cache " + small_check + " --json /dev/full --csv r.csv");
  EXPECT_TRUE(is_refused(checked, "the record is in cache/"));
  EXPECT_THAT(read_file(path("r.csv")), HasSubstr("mul"));
  EXPECT_THAT(checked.out, HasSubstr("No findings"));
  EXPECT_EQ(bash("ulpscope report cache/*.record").out, checked.out);
}

TEST_F(FullDisk, ForTheCacheOnlyCostsTime) {
  SKIP_IF(missing_small_disk());
  const auto checked =
      with_small_disk(4, "ULPSCOPE_CACHE_DIR=disk " + small_check + " --json - && ls -A disk");
  EXPECT_EQ(checked.out, bash(small_check + " --json -").out);
  EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST_F(FullDisk, ForTemporaryFilesIsNamedAndIsNoTargetsResult) {
  SKIP_IF(missing_small_disk());
  // The first does not hold the sources, and the second not what the compiler makes of them.
  for (const int kibibytes : {8, 64}) {
    const auto checked = with_small_disk(kibibytes, R"(TMPDIR=disk ULPSCOPE_CACHE_DIR=cache \
      ulpscope check --op basic; status=$?; ls -A disk; exit $status)");
    EXPECT_TRUE(is_refused(checked, "No space left on device")) << kibibytes;
    EXPECT_EQ(checked.out, "");
  }
  EXPECT_TRUE(
      is_refused(with_small_disk(64, "seq 3000000 >a.csv; TMPDIR=disk ulpscope diff a.csv a.csv"),
                 "set TMPDIR to a folder with more room"));
}

TEST_F(FullDisk, AMissingTemporaryFolderIsNamed) {
  for (const auto& command : Words{small_check, "ulpscope diff <(echo 1) <(echo 1)"}) {
    EXPECT_TRUE(is_refused(bash("TMPDIR=absent " + command), "absent: cannot write")) << command;
  }
}

TEST_F(FullDisk, ForTheCheckpointDoesNotCostTheSweep) {
  const auto swept =
      bash("ulpscope sweep sqrt -t host --range 1:1.1 --checkpoint /dev/full --json -");
  EXPECT_TRUE(is_refused(swept, "/dev/full: cannot write: No space left on device"));
  EXPECT_EQ(swept.record.at("results").at(0).at("misrounded"), 0);
}

TEST_F(FullDisk, AnInterruptedSweepPromisesNoResumingThatCannotBe) {
  write("f.c", R"(#include <signal.h>
    #include <unistd.h>
    float f(float x) { if (x == 1.5f) { kill(getppid(), SIGINT); pause(); } return x; })");
  EXPECT_TRUE(is_refused(bash("ULPSCOPE_CACHE_DIR=/dev/null/cache ulpscope sweep -t host "
                              "--source f.c --function f --against sqrt --range 1:2"),
                         "could not be saved: there is no cache folder; give --checkpoint FILE"));
}

TEST_F(FullDisk, ALimitOnTheSizeOfFilesIsAnErrorAndNotASignal) {
  EXPECT_TRUE(is_refused(bash("ulimit -f 16; ulpscope vectors add -o v.txt"), "File too large"));
  EXPECT_FALSE(has("v.txt"));
}

class Streams : public Stage {};

TEST_F(Streams, AClosedPipeEndsEveryCommandWithStatus2) {
  write("a.csv", "1\n2\n");
  for (const auto& command :
       Words{small_check, small_check + " --json -", "ulpscope --help", "ulpscope explain 0.1",
             "ulpscope vectors add --level 5", "ulpscope diff a.csv a.csv",
             "ulpscope sweep sqrt -t host --range 1:1.001",
             "ulpscope report \"$SOURCE/tests/fixtures/audit.json\""}) {
    EXPECT_TRUE(is_refused(bash("exec 3> >(true); wait $!; " + command + " >&3"),
                           "standard output: cannot write: Broken pipe"))
        << command;
  }
}

TEST_F(Streams, AClosedPipeCostsNoFile) {
  EXPECT_EQ(bash("exec 3> >(true); wait $!; " + small_check + " --json r.json >&3 2>&3").status, 2);
  EXPECT_EQ(read_file(path("r.json")), bash(small_check + " --json -").out);
}

TEST_F(Streams, ThatAreClosedFromTheStartHarmNothing) {
  const auto wanted = bash(small_check + " --json -").out;
  EXPECT_EQ(bash(small_check + " --json - <&- 2>&-").out, wanted);
  EXPECT_TRUE(is_refused(bash(small_check + " --json r.json >&-"), "standard output"));
  EXPECT_EQ(read_file(path("r.json")), wanted);
}

}  // namespace
}  // namespace ulpscope::test
