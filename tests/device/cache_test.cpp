#include <algorithm>

#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

class Cache : public testing::Test {
 protected:
  Words arguments(const std::string& target = "host") const {
    return {"check", "-t", target, "--op", "mul", "--format", "f32", "--json", "-"};
  }

  std::size_t compilations() const { return split(read_file(log_)).size(); }

  Scratch scratch_;
  std::string log_ = scratch_.write("log", "");
  Words settings_{
      "ULPSCOPE_CACHE_DIR=" + scratch_.path("cache"),
      "CXX=" + scratch_.write_script("cxx", "[[ $1 == *.cpp && $* != *-###* ]] && echo x >>'" +
                                                log_ + "'\nexec g++ \"$@\"")};
};

TEST_F(Cache, SparesTheSecondRunItsCompilationButNotARunWithOtherFlags) {
  const auto first = run(arguments(), settings_);
  EXPECT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(run(arguments(), settings_).out, first.out);
  EXPECT_EQ(compilations(), 1);
  EXPECT_EQ(run(arguments("host:ftz"), settings_).status, 0);
  EXPECT_GE(compilations(), 2);
}

TEST_F(Cache, RebuildsAnEntryThatIsDamagedOrCutShort) {
  const auto first = run(arguments(), settings_);
  const auto entry = files_in(scratch_.path("cache"), "").at(0);
  auto damaged = read_file(entry);
  damaged[damaged.size() / 2] ^= 1;
  for (const auto& bytes : {damaged, damaged.substr(0, 10)}) {
    write_file(entry, bytes);
    EXPECT_EQ(run(arguments(), settings_).out, first.out);
  }
  EXPECT_EQ(compilations(), 3);
}

TEST_F(Cache, NoticesAChangeInAnIncludedHeader) {
  const auto target = "host:-include " + scratch_.write("extra.h", "");
  EXPECT_EQ(run(arguments(target), settings_).status, 0);
  scratch_.write("extra.h", "#define ULPSCOPE_FLUSH_SUBNORMALS\n");
  EXPECT_EQ(run(arguments(target), settings_).status, 1);
}

TEST_F(Cache, ServesRunsThatStartTogether) {
  std::vector<std::unique_ptr<Running>> runs(4);
  std::ranges::generate(runs, [&] { return std::make_unique<Running>(arguments(), settings_); });
  Names outputs;
  for (const auto& running : runs) {
    const auto finished = running->finish();
    EXPECT_EQ(finished.status, 0) << finished.err;
    outputs.insert(finished.out);
  }
  EXPECT_EQ(outputs.size(), 1);
  EXPECT_EQ(files_in(scratch_.path("cache"), "").size(), 1);
}

TEST_F(Cache, OnlyCostsTimeIfItCannotBeWritten) {
  scratch_.write("cache", "a file where the folder should be");
  EXPECT_EQ(run(arguments(), settings_).status, 0);
}

}  // namespace
}  // namespace ulpscope::test
