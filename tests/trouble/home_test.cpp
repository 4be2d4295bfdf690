#include "tests/devices/pocl.h"
#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

class Home : public Stage {};

TEST_F(Home, MayBeReadOnlyMissingOrUnset) {
  SKIP_IF(missing_root());
  const auto wanted = bash("mkdir home; " + small_check + " --json -").out;
  for (const char* setting : {"HOME=home", "HOME=absent", "-u HOME"}) {
    const auto checked = as_nobody(std::string("env ") + setting + " " + small_check + " --json -");
    EXPECT_EQ(checked.status, 0) << setting << checked.err;
    EXPECT_EQ(checked.out, wanted) << setting;
  }
}

TEST_F(Home, ThatIsReadOnlyDoesNotHidePocl) {
  SKIP_IF(missing_root());
  SKIP_IF(missing_pocl());
  const auto checked =
      as_nobody("HOME=$PWD " + join(pocl_alone(), " ") +
                " ulpscope check -t opencl --op mul --format f32 --rounding nearest");
  EXPECT_EQ(checked.status, 0) << checked.err;
}

TEST_F(Home, ThatIsMissingIsNotMade) {
  EXPECT_EQ(
      bash("env -u ULPSCOPE_CACHE_DIR XDG_CACHE_HOME=relative HOME=absent " + small_check).status,
      0);
  EXPECT_FALSE(has("absent") || has("relative"));
}

class SharedCache : public Stage {};

TEST_F(SharedCache, NoOneRunsWhatAnotherUserLeftThere) {
  SKIP_IF(missing_root());
  const auto check = "ULPSCOPE_CACHE_DIR=cache " + small_check;
  ASSERT_EQ(bash("mkdir -m 1777 cache").status, 0);
  EXPECT_EQ(as_nobody(check).status, 0);
  EXPECT_EQ(bash(check).status, 0);
  EXPECT_EQ(bash("stat -c '%n %a %u' cache/*; ls cache/*/* | wc -l").out,
            "cache/user-0 700 0\ncache/user-65534 700 65534\n2\n");

  // An entry that is read is given the time of day.
  EXPECT_EQ(bash("chown -R 65534 cache/user-0; touch -d 2001-01-01 cache/*/*; " + check).status, 0);
  EXPECT_EQ(bash("find cache -type f -mtime -1").out, "");
}

TEST_F(SharedCache, MayBeRemovedOrFilledWithJunkWhileRunsUseIt) {
  const auto runs = bash("export ULPSCOPE_CACHE_DIR=cache; for i in 1 2 3; do { " + small_check +
                         R"( --json - && touch done$i; } >out$i || touch done$i failed & done
    until [[ -e done1 && -e done2 && -e done3 ]]; do
      for entry in cache/*.compiled; do head -c 5000 /dev/urandom >"$entry"; done
      sleep 0.1; rm -rf cache; sleep 0.1
    done 2>/dev/null
    wait; cmp out1 out2 && cmp out1 out3 && test ! -e failed)");
  EXPECT_EQ(runs.status, 0) << runs.err;
}

TEST_F(SharedCache, IsPrunedOfWhatIsOldOrTooMuchButNotOfOtherFiles) {
  const auto pruned =
      bash(R"(mkdir cache; cd cache
    entry() { name=$(printf %032d "$1").$2; truncate -s "$3" "$name"; touch -d "$4 days ago" "$name"; }
    entry 1 compiled 300M 1; entry 2 compiled 300M 2; entry 3 checkpoint 900M 80
    entry 4 checkpoint 1 100; entry 5 npy 1 1000; touch -d '1 year ago' .ulpscope-1 notes.record
    ULPSCOPE_CACHE_DIR=. )" +
           small_check + R"( >/dev/null; ls -A | sed -n 's/^0\{31\}//p; /^[.n]/p')");
  EXPECT_EQ(pruned.out, "1.compiled\n3.checkpoint\n5.npy\nnotes.record\n") << pruned.err;
}

}  // namespace
}  // namespace ulpscope::test
