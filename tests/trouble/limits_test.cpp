#include <fmt/core.h>

#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

struct Excess {
  const char* making;  // Writes the file `in` on its standard output.
  const char* name;
  const char* command;
  const char* message;
};

/// Each is past a limit of docs/limits.md, by far.
const std::vector<Excess> excesses{
    {"truncate -s 100G in", "r.json", "report r.json", "limit of 256 MiB"},
    {"", "unused", "report /dev/zero", "limit of 256 MiB"},
    {"repeat 1000000 [", "r.json", "report r.json", "limit of 32"},
    {R"(echo {; seq -f '"%.0f":0,' 1000000; echo '"":0}')", "r.json", "report r.json",
     "limit of 4,096"},
    {R"(sed '/"results"/,$d' "$SOURCE/tests/fixtures/check.json"
        echo '"results":['; repeat 4000000 0,; echo '0]}')",
     "r.json", "check --baseline r.json", "record.results[0].target is missing"},
    {"truncate -s 100G in", "saved", "sweep sqrt -t sm_13 --resume --checkpoint saved",
     "limit of 1024 MiB"},
    {"truncate -s 100G in", "f32_add.txt", "check --vectors f32_add.txt", "limit of 256 MiB"},
    {"repeat 10000000 0", "f32_add.txt", "check --vectors f32_add.txt", "limit of 4096 bytes"},
    {"repeat 40000000 1", "a.csv", "diff a.csv a.csv", "limit of 16 MiB"},
    {"seq -s, -f c%.0f 300000; seq -s, 300000", "a.csv", "diff a.csv a.csv", "limit of 20,000"},
    {R"(printf '\x93NUMPY\1\0\x45\0%-68s\n' "{'descr':'<f4','fortran_order':False,'shape':(1000000000000,)}")",
     "a.npy", "diff a.npy a.npy", "claims 1,000,000,000,000 elements"},
    {"truncate -s 100G in", "f.c", "audit f.c --function f", "limit of 16 MiB"},
    {"truncate -s 100G in", "f.c", "sweep --source f.c --function f --against exp", "limit of"},
    {"echo '(FPCore (x)'; repeat 100000 '(- '", "f.fpcore", "audit f.fpcore", "limit of 200"},
    {"echo 'float f(const float* x) { return *x; }'", "f.c",
     "audit f.c --function f --length x=100000000", "from 0 to 16,777,216"},
    {"echo x; seq 200000", "p.csv", "audit --expr x*x --inputs p.csv", "limit of 100,000"},
    {"truncate -s 100G in", "c.toml", "audit --config c.toml", "limit of 1 MiB"},
    {"echo -n a=; repeat 400000 [", "c.toml", "audit --config c.toml", "depth of 256"},
    {"repeat 400000 a.; echo a=1", "c.toml", "audit --config c.toml", "c.toml:1: "},
    {"repeat 1000 '('; echo -n 1", "e", "explain \"$(<e)\"", "64"},
    {"repeat 5000 x+; echo -n x", "e", "explain \"$(<e)\" x=1", "limit of 4,096"},
    {"repeat 1000 x+; echo -n x", "e", "explain \"$(<e)\" x=1", "limit"},
    {"", "unused", "check --op sum --terms 999999999999", "from 1 to 134217728"},
    {"", "unused", "check --op matmul --size 999999", "from 1 to 4096"},
    {"", "unused", "sweep exp --shard 1/99999999 --json s.json", "at most 65536"},
    {"", "unused", "check --threads 100000", "from 1 to 1024"}};

class Limits : public Stage {};

TEST_F(Limits, WhatIsPastThemIsRefusedWithinTenSecondsAndAGigabyte) {
  const auto* caps = missing_caps().empty() ? "ulimit -t 10 -v 1000000" : "";
  for (const auto& [making, name, command, message] : excesses) {
    const auto finished = bash(fmt::format(R"(
      repeat() {{ yes "$2" | head -n "$1" | tr -d '\n'; }}
      {{ :; {}
      }} >in; mv in {}
      {}
      ulpscope {})",
                                           making, name, caps, command));
    EXPECT_TRUE(is_refused(finished, message)) << command;
    EXPECT_THAT(finished.err, testing::Not(testing::HasSubstr("interrupted"))) << command;
  }
}

TEST_F(Limits, TooLittleMemoryForWhatIsWithinThemIsSaid) {
  SKIP_IF(missing_caps());
  ASSERT_EQ(bash("{ echo [; yes 0, | head -n 20000000; echo 0]; } >r.json").status, 0);
  for (const char* command : {"report r.json", "check -t host --op sum --terms 134217728"}) {
    EXPECT_TRUE(
        is_refused(bash(std::string("ulimit -v 500000; ulpscope ") + command), "out of memory"))
        << command;
  }
}

TEST_F(Limits, FewerThreadsThanWereAskedForGiveTheSameResult) {
  SKIP_IF(missing_caps());
  const std::string vectors = "ulpscope vectors add --level 2 -j 32 | cksum";
  // Each thread takes a stack of the size allowed.
  EXPECT_EQ(bash("ulimit -s 1000000 -v 3000000; " + vectors).out, bash(vectors).out);
}

TEST_F(Limits, TooFewDescriptorsAreNoTargetsResult) {
  SKIP_IF(missing_caps());
  ASSERT_EQ(bash(small_check).status, 0);
  for (int most = 5; most < 20; ++most) {
    const auto checked = bash(fmt::format("ulimit -n {}; exec {}", most, small_check));
    EXPECT_TRUE(checked.status == 0 || checked.status == 127 ||
                is_refused(checked, "Too many open files"))
        << most << checked.out << checked.err;
  }
}

}  // namespace
}  // namespace ulpscope::test
