#include "tests/devices/pocl.h"
#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Killed : public Stage {};

TEST_F(Killed, ACompilerStopsTheRunAndSpoilsNoLaterOne) {
  write("cxx", R"(#!/bin/bash
    if [[ $1 == *.cpp && $* != *-###* && -e kill ]]; then echo half >"${1%/*}/output"; kill -KILL $$; fi
    exec g++ "$@")");
  const auto check = "CXX=./cxx ULPSCOPE_CACHE_DIR=cache " + small_check;
  EXPECT_TRUE(is_refused(bash("touch kill; " + check), "./cxx was killed by signal 9"));
  EXPECT_EQ(bash("rm kill; " + check).status, 0);
}

TEST_F(Killed, AStageOfTheCompilerIsNoCompileErrorOfTheUsersCode) {
  write("cc1", "#!/bin/bash\nkill -KILL $$");
  write("cxx", R"(#!/bin/bash
    [[ $* == *-DDOOMED*-c* ]] && exec g++ -wrapper ./cc1 "$@"
    exec g++ "$@")");
  const auto audited = bash(
      "CXX=./cxx ulpscope audit --expr 'a*b' -t host -t host:strict -t host:-DDOOMED --json -");
  EXPECT_TRUE(is_refused(audited, "Killed signal terminated program"));
  EXPECT_EQ(audited.record.at("interrupted"), true);
}

TEST_F(Killed, TheCompilerOfAControlDoesNotMakeACauseUnexplained) {
  const std::string check =
      "CXX=./cxx ULPSCOPE_CACHE_DIR=cache ulpscope check -t host:fast-math --op log --format f32 "
      "--json -";
  write("cxx", R"(#!/bin/bash
    if [[ $1 == *.cpp && $* != *-###* ]] && ! mkdir first 2>/dev/null; then kill -KILL $$; fi
    exec g++ "$@")");
  const auto checked = bash(check);
  EXPECT_TRUE(is_refused(checked, "killed by signal 9"));
  EXPECT_THAT(checked.out, Not(HasSubstr("unexplained")));
}

TEST_F(Killed, AWorkerIsNoCrashOfTheCodeUnderTestAndTheSweepResumes) {
  write("f.c", R"(#include <signal.h>
    #include <stdio.h>
    float f(float x) { if (x == 1.9f && remove("kill") == 0) raise(SIGKILL); return sqrtf(x); })");
  const std::string sweep =
      "ulpscope sweep -t host --source f.c --function f --against sqrt --range 1:2 --json - "
      "--resume --checkpoint ";
  const auto killed = bash("touch kill; " + sweep + "saved");
  EXPECT_TRUE(is_refused(killed, "a worker process was killed by signal 9"));
  EXPECT_THAT(killed.out, Not(HasSubstr("failure")));
  const auto resumed = bash(sweep + "saved");
  EXPECT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(resumed.out, bash(sweep + "fresh").out);
}

TEST_F(Killed, AnOpenClWorkerIsNoFaultOfTheDevice) {
  SKIP_IF(missing_pocl());
  const auto burnt = bash(join(on_pocl(), " ") + R"( ulpscope devices burn -t opencl \
      --only arithmetic --seconds 600 & parent=$!
    while sleep 2; kill -0 $parent; do
      kill -TERM $(cat /proc/$parent/task/*/children)
    done 2>/dev/null
    wait $parent)");
  EXPECT_TRUE(is_refused(burnt, "a worker process was killed by signal 15"));
}

TEST_F(Killed, ACompilersFailureIsSeenEvenIfOurParentIgnoredChildren) {
  EXPECT_TRUE(is_refused(bash("trap '' CHLD; exec ulpscope check -t host:-fno-such-flag --op mul"),
                         "-fno-such-flag"));
}

TEST_F(Killed, ACompilerThatPrintsWithoutEndIsStopped) {
  write("cxx", "#!/bin/bash\nexec cat /dev/zero");
  EXPECT_TRUE(is_refused(bash("CXX=./cxx " + small_check), "printed more than 64 MiB"));
}

}  // namespace
}  // namespace ulpscope::test
