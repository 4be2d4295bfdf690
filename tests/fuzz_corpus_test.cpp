#include "support/files.h"
#include "tests/fuzz/harness.h"
#include "tests/surroundings.h"

namespace ulpscope::test {
namespace {

TEST(FuzzCorpus, EverySeedAndEveryInputThatOnceFailedIsReadOrRefused) {
  ASSERT_FALSE(fuzz::targets().empty());
  for (const auto& [name, target] : fuzz::targets()) {
    const auto inputs = files_in("tests/fuzz/corpus/" + name, "");
    EXPECT_FALSE(inputs.empty()) << name;
    for (const auto& input : inputs) {
      EXPECT_NO_THROW(fuzz::run(target, read_file(input))) << input;
    }
  }
}

}  // namespace
}  // namespace ulpscope::test
