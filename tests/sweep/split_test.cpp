#include <algorithm>
#include <csignal>
#include <thread>

#include "src/commands/sweep/search_lanes.h"
#include "src/commands/sweep/shard_merge.h"
#include "support/error.h"
#include "tests/devices/pocl.h"

namespace ulpscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Both signs, results that are subnormal and flushed, a second target, and a tolerance that breaks.
const std::string unary = "sweep exp sin -t host -t host:ftz --range=-2e-39:4e-39 --max-ulp 0.4";
const std::string whole_functions =
    "sweep add sub mul div sqrt rcp fmod remainder --format e4m3 -t reference";

sweep::NamedRecord shard(const std::string& sweep, const std::string& number,
                         const Words& more = {}) {
  const auto finished = run_json(sweep + " --shard " + number, more);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return {"file" + number.substr(0, 1), record_from_json<sweep::Record>(finished.out)};
}

Json merged(std::vector<sweep::NamedRecord> shards) {
  Progress progress;
  return Json::parse(record_as_json(merge_shards(std::move(shards), 0, progress)));
}

void expect_same_figures(const Json& divided, const Json& whole) {
  ASSERT_FALSE(whole["results"].empty());
  EXPECT_EQ(divided["results"], whole["results"]);
  EXPECT_EQ(divided["agreement"], whole["agreement"]);
}

TEST(Shards, EveryBlockFallsToExactlyOne) {
  for (const std::size_t total : {1, 5, 129, 1000}) {
    for (const std::size_t count : {1, 2, 3, 200}) {
      std::vector<int> owners(total);
      for (std::size_t index = 0; index < count; ++index) {
        std::ranges::for_each(sweep::Part{index, count}.blocks_of(total),
                              [&](std::size_t block) { ++owners[block]; });
      }
      EXPECT_EQ(std::ranges::count(owners, 1), total);
    }
  }
}

TEST(Shards, MergeToTheRecordOfTheWholeSweep) {
  for (const auto& sweep :
       {unary, whole_functions, std::string("sweep sqrt -t host --range 1:1.001"),
        std::string("sweep log -t host --format f64 --cases 3000000")}) {
    expect_same_figures(merged({shard(sweep, "2/2"), shard(sweep, "1/2")}), run_json(sweep).record);
  }
  expect_same_figures(merged({shard(unary, "1/3"), shard(unary, "2/3"), shard(unary, "3/3")}),
                      run_json(unary).record);
}

TEST(Shards, ALongSearchIsSharedAndEndsTheSame) {
  const std::string search = "sweep exp -t host --format f64 --cases 268435456";
  const auto record = merged({shard(search, "1/2"), shard(search, "2/2")});
  expect_same_figures(record, run_json(search).record);
  EXPECT_GT(record["shares"][1]["inputs"], 100000000);
}

TEST(Shards, WhatIsWrongWithASetIsNamed) {
  const std::string sweep = "sweep exp -t host --range 1:1.1";
  const auto first = shard(sweep, "1/5");
  auto damaged = shard(sweep, "3/5");
  ++damaged.record.shard->outcomes[0].blocks[0][0];
  auto stopped = first;
  stopped.record.interrupted = true;
  EXPECT_THAT(
      [&] {
        merged({first,
                first,
                shard(sweep, "2/5", {"--seed", "2"}),
                damaged,
                stopped,
                shard(sweep, "4/4"),
                {"whole", record_from_json<sweep::Record>(run_json(sweep).out)}});
      },
      testing::ThrowsMessage<Error>(
          AllOf(HasSubstr("shard 1 is repeated"),
                HasSubstr("file2 does not match file1 in its --seed: '2', not '1'"),
                HasSubstr("file3 is damaged"), HasSubstr("was interrupted"),
                HasSubstr("number of shards"), HasSubstr("whole is a whole sweep"),
                HasSubstr("shards 2-5 of 5 are missing"))));
  for (const char* number : {"0/4", "5/4", "2", "1/x"}) {
    EXPECT_TRUE(is_refused(run_json(sweep, {"--shard", number}), "--shard takes I/N"));
  }
  EXPECT_TRUE(is_refused(run(split(sweep + " --shard 1/2")), "--json FILE"));
}

TEST(Shards, AreNotSettledWithOtherSourceThanTheyRan) {
  const Scratch scratch;
  const auto sweep = "sweep -t host --function f --against exp --range 1:1.1 --source " +
                     scratch.write("f.c", "float f(float x) { return expf(x); }");
  const std::vector shards{shard(sweep, "1/2"), shard(sweep, "2/2")};
  scratch.write("f.c", "float f(float x) { return x; }");
  EXPECT_THAT([&] { merged(shards); },
              testing::ThrowsMessage<Error>(HasSubstr("differs in its source")));
}

TEST(Shards, OneThatWasKilledResumes) {
  const Scratch scratch;
  const auto sweep =
      "sweep exp -t host --no-filter --range 1:2 -j 1 --checkpoint " + scratch.path("state");
  Running killed(split(sweep + " --shard 1/2 --json -"));
  for (int waited = 0; waited < 3000 && !std::filesystem::exists(scratch.path("state.1-of-2"));
       ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  killed.send(SIGKILL);
  killed.finish();
  ASSERT_TRUE(std::filesystem::exists(scratch.path("state.1-of-2")));
  const auto record = merged({shard(sweep, "1/2", {"--resume"}), shard(sweep, "2/2")});
  const auto whole = run_json("sweep exp -t host --range 1:2").record["results"][0];
  for (const char* key : {"cases", "bit_sum", "misrounded", "worst"}) {
    EXPECT_EQ(record["results"][0][key], whole[key]);
  }
}

TEST(SearchLanes, KeepTheWorstOfEach) {
  const auto lane = [](double error, bool holds) {
    sweep::SweepResult result;
    result.cases = 10;
    result.max_ulp_error = error;
    result.worst = Witness{{std::to_string(error)}, "", ""};
    result.bound = {"", "", holds ? "not exceeded" : "exceeded",
                    holds ? std::nullopt : result.worst};
    result.deviations = {{"math-library", 2, holds, "", "", *result.worst, {}}};
    return result;
  };
  auto total = lane(1, true);
  add_lane(total, lane(3, false));
  add_lane(total, lane(2, true));
  EXPECT_EQ(total.cases, 30);
  EXPECT_EQ(total.max_ulp_error, 3);
  EXPECT_EQ(total.bound->verdict, "exceeded");
  EXPECT_EQ(total.deviations[0].count, 6);
  EXPECT_FALSE(total.deviations[0].documented);
}

TEST(Spread, TwoDevicesShareTheWorkAndGiveTheSameFigures) {
  SKIP_IF(missing_pocl());
  for (const std::string sweep :
       {"sweep exp --range 1:2", "sweep exp --format f64 --range 1:2 --cases 3000000"}) {
    const auto spread = run_json(sweep + " -t opencl* --spread", {}, on_pocl(2)).record;
    expect_same_figures(spread, run_json(sweep + " -t opencl", {}, on_pocl(2)).record);
    ASSERT_EQ(spread["shares"].size(), 2);
    EXPECT_EQ(spread["shares"][1]["platform"], "opencl1");
    EXPECT_GT(spread["shares"][0]["inputs"], 0);
    EXPECT_GT(spread["shares"][1]["inputs"], 0);
  }
}

Json under_mpi(int ranks, const std::string& sweep, Words settings = {}) {
  const Scratch scratch;
  auto command =
      split(fmt::format("mpirun --oversubscribe -n {} {} {} --json {}", ranks,
                        (build_folder() / "ulpscope").string(), sweep, scratch.path("out.json")));
  settings.emplace_back(
      "LSAN_OPTIONS=detect_leaks=0");  // Open MPI does not free all that it takes.
  settings.insert(settings.end(), {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                                   "OMPI_MCA_btl=self,vader"});
  const auto completed = run_to_completion(command, std::chrono::seconds(300), settings);
  EXPECT_THAT(completed.output, HasSubstr(fmt::format("rank {} on", ranks - 1)));
  return Json::parse(read_file(scratch.path("out.json")));
}

TEST(Mpi, RanksGiveTheRecordOfOneProcess) {
  SKIP_IF(missing_program("ompi_info"));
  expect_same_figures(under_mpi(4, unary), run_json(unary).record);
  expect_same_figures(under_mpi(2, whole_functions), run_json(whole_functions).record);
}

TEST(Mpi, RanksOnOneMachineDivideItsDevices) {
  SKIP_IF(missing_program("ompi_info") + missing_pocl());
  const auto shares =
      under_mpi(2, "sweep exp -t opencl --spread --range 1:1.1", on_pocl(2))["shares"];
  ASSERT_EQ(shares.size(), 2);
  EXPECT_EQ(shares[0]["platform"], "opencl");
  EXPECT_EQ(shares[1]["platform"], "opencl1");
}

TEST(Mpi, ALaunchWithoutItsLibraryIsRefused) {
  EXPECT_TRUE(is_refused(run(split(unary), {"PMI_SIZE=2", "ULPSCOPE_MPI=/none"}),
                         "no MPI library was found"));
}

}  // namespace
}  // namespace ulpscope::test
