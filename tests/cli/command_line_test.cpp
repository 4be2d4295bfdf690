#include "tests/harness.h"

namespace ulpscope::test {
namespace {

TEST(CommandLine, NamesTheFirstWordThatNothingTakes) {
  EXPECT_TRUE(is_refused(run({"dif", "a", "b"}), "no command 'dif'; the commands are check, "));
  EXPECT_TRUE(is_refused(run({"diff", "a", "b", "--close", "1e-5"}),
                         "no option --close; see 'ulpscope diff --help'"));
  EXPECT_TRUE(is_refused(run({"devices", "burn", "--time=3"}),
                         "no option --time; see 'ulpscope devices burn --help'"));
  EXPECT_TRUE(is_refused(run({"diff", "a", "b", "c", "d"}), "'c' was not expected"));
  EXPECT_TRUE(is_refused(run({"diff", "a"}), "B is required"));
}

}  // namespace
}  // namespace ulpscope::test
