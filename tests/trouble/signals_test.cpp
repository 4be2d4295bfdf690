#include <array>
#include <csignal>
#include <thread>

#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

struct LongCommand {
  const char* name;
  const char* words;
};

void PrintTo(const LongCommand& command, std::ostream* stream) { *stream << command.name; }

class AnySignal : public Stage, public testing::WithParamInterface<LongCommand> {};

TEST_P(AnySignal, AtAnyPointEndsTheCommandAndLeavesOnlyWhatIsUsable) {
  constexpr std::array signals{SIGINT, SIGTERM, SIGHUP, SIGXCPU};
  ASSERT_EQ(bash("yes 1.25,2.5e-3 | head -n 4000000 > a.csv").status, 0);
  std::size_t turn = 0;
  int stopped = 0;
  for (const auto delay : {0ms, 20ms, 150ms, 600ms, 2000ms}) {
    SCOPED_TRACE(testing::Message() << "after " << delay.count() << " ms");
    const auto script = start(std::string("rm -f r.json; ULPSCOPE_CACHE_DIR=cache exec ulpscope ") +
                              GetParam().words + " --json r.json");
    script->await_handlers();
    script->ends_within(delay);
    script->send(signals[turn++ % signals.size()]);
    const auto finished = script->finish();
    if (finished.status != 0 && finished.status != 1) {
      ++stopped;
      EXPECT_EQ(finished.status, 2);
      EXPECT_THAT(finished.out + finished.err, HasSubstr("interrupted"));
      EXPECT_THAT(finished.err, testing::Not(HasSubstr("quit without")));
    }
    EXPECT_EQ(leftovers(), Words{});
    if (has("r.json")) {
      const auto text = read_file(path("r.json"));
      const auto record = Json::parse(text);
      EXPECT_TRUE(!record.value("interrupted", false) || finished.status == 2);
      EXPECT_THAT(text, testing::Not(HasSubstr("\"failure\"")));
      if (!Names{"vectors", "explain", "report"}.contains(record["command"])) {
        EXPECT_EQ(bash("rm -f r.html; ulpscope report r.json --html r.html; test -s r.html").status,
                  0);
      }
    }
  }
  EXPECT_GT(stopped, 0);
}

INSTANTIATE_TEST_SUITE_P(
    Commands, AnySignal,
    testing::Values(LongCommand{"check", "check -t host -t sm_13 --op mul --format f32 --level 5"},
                    LongCommand{"mma", "check -t sm_90 --op mma --cases 1000000000"},
                    LongCommand{"sum", "check -t host --op sum --terms 4000000"},
                    LongCommand{"sweep", "sweep exp -t host"},
                    LongCommand{"search", "sweep exp -t host --format f64"},
                    LongCommand{"audit", "audit --expr 'a*b+c' -t host -t host:fast-math"},
                    LongCommand{"diff", "diff a.csv a.csv"},
                    LongCommand{"explain", "explain 'a*b+c' a=1 b=2 c=3 -t host"},
                    LongCommand{"vectors", "vectors sin --format f64 --level 5 -o v.txt"},
                    LongCommand{"report",
                                "report \"$SOURCE/tests/fixtures/check.json\" <(sleep 1; cat "
                                "\"$SOURCE/tests/fixtures/check.json\")"},
                    LongCommand{"devices", "devices"},
                    LongCommand{"bench", "devices bench -t host"},
                    LongCommand{"burn", "devices burn -t host --memory 0.1"}),
    testing::PrintToStringParamName());

class Signals : public Stage {
 protected:
  /// A sweep whose worker never answers.
  std::unique_ptr<Script> start_hung_sweep() const {
    write("f.c", R"(#include <stdio.h>
      float f(float x) { if (x == 1.5f) for (fclose(fopen("hung", "w"));;) {} return x; })");
    auto script =
        start("exec ulpscope sweep -t host --source f.c --function f --against sqrt --range 1:2");
    await("hung");
    return script;
  }

  /// Stands for a driver that never returns: ulpscope's own thread is stuck, and not in its code.
  /// By then it has a worker process, a temporary folder and a half-written output.
  std::unique_ptr<Script> start_stuck_program() const {
    write("stuck.c", R"(#define _GNU_SOURCE
      #include <stdio.h>
      #include <string.h>
      #include <unistd.h>
      int fsync(int file) {
        char link[64], name[4096] = "";
        sprintf(link, "/proc/self/fd/%d", file);
        if (readlink(link, name, sizeof name - 1) > 0 && strstr(name, getenv("STUCK_IN")))
          for (fclose(fopen("stuck", "w"));;) pause();
        return 0;
      })");
    auto script = start(R"(cc -shared -fPIC -include stdlib.h stuck.c -o stuck.so; mkdir -p out
      ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 STUCK_IN=/out/ LD_PRELOAD=./stuck.so \
        exec ulpscope vectors add -t host -o out/v.txt)");
    await("stuck");
    return script;
  }
};

TEST_F(Signals, ASecondCtrlCForcesTheExitAndStillCleansUp) {
  const auto script = start_stuck_program();
  script->send(SIGINT);
  EXPECT_FALSE(script->ends_within(2s));
  script->send(SIGINT);
  EXPECT_TRUE(script->ends_within(15s));
  EXPECT_TRUE(is_refused(script->finish(), "quit without finishing"));
  EXPECT_FALSE(has("out/v.txt"));
}

TEST_F(Signals, AHangUpThatComesTwiceForcesTheExitOnlyAfterItsTime) {
  const auto script = start_stuck_program();
  script->send(SIGHUP);
  EXPECT_FALSE(script->ends_within(1s));
  script->send(SIGHUP);
  EXPECT_FALSE(script->ends_within(5s));
  EXPECT_TRUE(is_refused(script->finish(), "quit without finishing"));
}

TEST_F(Signals, OneThatComesWhileNvrtcHasItsOwnHandlersIsStillOurs) {
  SKIP_IF(missing_nvrtc());
  write("early.c", R"(#define _GNU_SOURCE
    #include <dlfcn.h>
    #include <signal.h>
    #include <stdlib.h>
    #include <unistd.h>
    sighandler_t signal(int number, sighandler_t handler) {
      sighandler_t (*real)(int, sighandler_t) = dlsym(RTLD_NEXT, "signal");
      sighandler_t before = real(number, handler);
      static int sent;
      if (number == SIGTERM && !sent++) kill(getpid(), atoi(getenv("SEND"))), usleep(100000);
      return before;
    })");
  ASSERT_EQ(bash("cc -shared -fPIC early.c -o early.so").status, 0);
  for (const int signal : {SIGINT, SIGTERM}) {
    EXPECT_TRUE(
        is_refused(bash(fmt::format("ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 SEND={} "
                                    "LD_PRELOAD=./early.so exec ulpscope check -t sm_90 --op mul",
                                    signal)),
                   "interrupted"));
  }
}

TEST_F(Signals, CtrlCEndsAHungWorker) {
  const auto script = start_hung_sweep();
  script->send(SIGINT);
  EXPECT_TRUE(is_refused(script->finish(), "interrupted; repeat the command with --resume"));
}

TEST_F(Signals, EvenAKillTakesAHungWorkerAlong) {
  const auto script = start_hung_sweep();
  script->send(SIGKILL);
  EXPECT_EQ(script->finish().status, -1);
}

TEST_F(Signals, EndAWaitForAPipeThatNoOneReadsOrWrites) {
  for (const char* command : {"vectors add 1<>pipe", "report pipe", "diff pipe pipe"}) {
    const auto script = start(std::string("rm -f pipe; mkfifo pipe; exec ulpscope ") + command);
    script->await_handlers();
    EXPECT_FALSE(script->ends_within(1s)) << command;
    script->send(SIGTERM);
    const auto finished = script->finish();
    EXPECT_TRUE(is_refused(finished, "interrupted")) << command;
    EXPECT_THAT(finished.err, testing::Not(HasSubstr("quit without"))) << command;
  }
}

TEST_F(Signals, TimeForWhichTheJobIsSuspendedIsNoHang) {
  write("f.c", R"(#include <stdio.h>
    #include <unistd.h>
    float f(float x) {
      if (x == 1.5f) for (fclose(fopen("slow", "w")); access("go", F_OK) != 0;) usleep(1000);
      return sqrtf(x);
    })");
  const auto script = start(
      "ULPSCOPE_TIMEOUT=3 exec ulpscope sweep -t host --source f.c --function f --against sqrt "
      "--range 1.4:1.6");
  await("slow");
  script->send(SIGSTOP);
  std::this_thread::sleep_for(4s);
  script->send(SIGCONT);
  std::this_thread::sleep_for(500ms);
  write("go", "");
  const auto finished = script->finish();
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

}  // namespace
}  // namespace ulpscope::test
