#include "src/commands/common/replay.h"

#include "src/commands/check/record/replay.h"
#include "src/output/read_record.h"
#include "support/text.h"
#include "tests/command_words.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

Json replayed(const std::string& command) {
  const auto finished = run_json("", arguments_in(command));
  EXPECT_THAT(finished.status, testing::AnyOf(0, 1)) << command << "\n" << finished.err;
  return finished.record;
}

/// Every variant's witness is printed with a command, which gives its bits and its kind again.
void expect_check_to_replay(const std::string& options) {
  const Scratch scratch;
  auto arguments = split("check --detail " + options);
  arguments.insert(arguments.end(), {"--json", scratch.path("record.json")});
  const auto checked = run(arguments);
  const auto record = read_record<check::Record>(scratch.path("record.json"));
  std::size_t count = 0;
  for (const Result& result : record.results) {
    for (const Deviation& deviation : result.deviations) {
      for (const Variant& variant : deviation.variants) {
        const auto command = replay_command(record, result, variant.witness);
        EXPECT_THAT(checked.out, HasSubstr("$ " + command + "\n"));
        const auto again = replayed(command).at("results").at(0);
        EXPECT_EQ(again["got"], variant.witness.got) << command;
        EXPECT_TRUE(variant.name == "no-flags" || !again["causes"].empty()) << command;
        ++count;
      }
    }
  }
  EXPECT_GE(count, 5);
}

TEST(Replay, GivesTheBitsOfChecksWitnesses) {
  expect_check_to_replay(
      "-t host:fast-math --op add_sub,two_sum,div_const,to_i32,dot --format f32");
}

TEST(Replay, GivesTheBitsOfTensorCoreWitnesses) {
  expect_check_to_replay("-t sm_90 --op mma --format tf32,e4m3,f64 --cases 500");
}

TEST(Replay, GivesTheBitsOfAGpusWitnesses) {
  SKIP_IF(missing_gpu());
  expect_check_to_replay("-t cuda:fast-math --op mul_add,div --format f32");
}

TEST(Replay, EveryOperationsCommandComputesWhatCheckExpected) {
  Names done;
  for (const Result& result : read_record<check::Record>("examples/h100.json").results) {
    if (result.worst && !result.study && result.family != "conversion" &&
        done.insert(result.op).second) {
      const auto command = command_text(explain_words(result, *result.worst, {}, {}));
      EXPECT_EQ(replayed(command)["as_written"], result.worst->expected) << command;
    }
  }
  EXPECT_GE(done.size(), 70);
}

TEST(Replay, SweepsCommandsRunTheUsersOwnFunction) {
  const Scratch scratch;
  const auto source = scratch.write("it's $(mine).c", "float rough(float x) { return 1 + x; }\n");
  const auto swept =
      run({"sweep", "--source", source, "--function", "rough", "--against", "exp", "-t", "host",
           "--range=0.5:0.501", "--json", scratch.path("record.json")});
  const auto start = swept.out.find("$ ulpscope") + 2;
  const auto again = replayed(swept.out.substr(start, swept.out.find('\n', start) - start));
  const auto worst = Json::parse(read_file(scratch.path("record.json")))["results"][0]["worst"];
  EXPECT_EQ(again["results"][0]["got"], worst["got"]);
  EXPECT_EQ(again["exact"], worst["expected"]);
}

TEST(Replay, ALongSumComesBackFromItsSeed) {
  const Scratch scratch;
  run(
      split("check --op sum -t host --format f32 --method pairwise --terms 5000 --condition 1e6 "
            "--seed 7 --json " +
            scratch.path("sum.json")));
  const auto record = read_record<check::Record>(scratch.path("sum.json"));
  const Result& result = record.results.at(0);
  EXPECT_EQ(replayed(replay_command(record, result, *result.worst))["results"][0]["worst"]["got"],
            result.worst->got);
}

}  // namespace
}  // namespace ulpscope::test
