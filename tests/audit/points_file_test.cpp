#include "tests/harness.h"

namespace ulpscope::test {
namespace {

Finished audit_at(const std::string& table, const std::string& function = "h") {
  const Scratch scratch;
  const auto source = scratch.write("f.c",
                                    "double g(unsigned long long n) { return n % 1000; }\n"
                                    "float h(float a, float b) { return a * b; }\n");
  return run_json("audit -t gcc -t gcc:fma --function " + function,
                  {source, "--inputs", scratch.write("p.csv", table)});
}

Json inputs_of(const Finished& finished) {
  Json inputs;
  for (const auto& witness : finished.record.at("witnesses")) {
    inputs.push_back(witness.at("inputs"));
  }
  return inputs;
}

TEST(PointsFile, IntegersAreReadExactly) {
  EXPECT_EQ(inputs_of(audit_at("n\n9007199254740993\n18446744073709551615\n", "g")),
            Json::parse(R"([{"n": "0x0020000000000001"}, {"n": "0xffffffffffffffff"}])"));
  EXPECT_TRUE(is_refused(audit_at("n\n9007199254740993.5\n", "g"), "p.csv:2: n is an integer"));
}

TEST(PointsFile, WhatIsUnreadableOrMissingIsRefusedWithItsLine) {
  for (const auto& [table, message] :
       {std::pair{"a,b\n#DIV/0!,1\n1,2\n", "p.csv:2: a is '#DIV/0!'"},
        {"a,b\n1,2\n1,#N/A\n", "p.csv:3: b is '#N/A'"},
        {"a,b\n0.1,\n", "p.csv:2: b has no value"},
        {"a,b\n1,2\n\n,\n3,4\n", "p.csv:4: the row has only empty fields"},
        {"a,b\nNA,1\n", "p.csv:2: a is 'NA'"},
        {"a,b\nfailed,failed\n1,2\n", "p.csv:2: a is 'failed'"},
        {"a,b\n1\n1,2\n", "p.csv:2: there are 1 values under 2 names"},
        {"a\tb\n1,234\t2\n", "p.csv:2: '1,234' is ambiguous"}}) {
    EXPECT_TRUE(is_refused(audit_at(table), message)) << table;
  }
}

TEST(PointsFile, TitlesCommentsAndSpellingsChangeNoPoint) {
  const auto clean = inputs_of(audit_at("a,b\n0.1,2\n"));
  ASSERT_EQ(clean.size(), 1);
  for (const char* table :
       {"Values of a and b\n\nrun,a,b,\n# first\nno #1,1.0D-01,2 \n", "# a b\n0.1 2 # note\n",
        "a\t\tb\n---\t---\n0.1\t2\n", "sep=;\n\"a\";\"b\"\n\"0,1\";2\n"}) {
    EXPECT_EQ(inputs_of(audit_at(table)), clean) << table;
  }
}

}  // namespace
}  // namespace ulpscope::test
