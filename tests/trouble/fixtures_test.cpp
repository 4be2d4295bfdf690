// tests/fixtures/README.md says what these files are, and why they may not change.
#include "src/commands/sweep/checkpoint.h"
#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

std::string fixture(const std::string& name) { return "tests/fixtures/" + name; }

Json json_in(const std::string& name) { return Json::parse(read_file(fixture(name))); }

/// The places in `old` that `now` lacks or holds otherwise. It may have more.
Words lost_from(const Json& old, const Json& now) {
  Words lost;
  for (const auto& change : Json::diff(old, now)) {
    if (change["op"] != "add") {
      lost.push_back(change["path"]);
    }
  }
  return lost;
}

const std::map<std::string, int> statuses{
    {"check.json", 1}, {"studies.json", 0}, {"sweep.json", 1},   {"search.json", 0},
    {"audit.json", 1}, {"diff.json", 1},    {"devices.json", 0}, {"bench.json", 0},
    {"burn.json", 1},  {"atlas.json", 0}};

/// The sweep of the checkpoint and the shards. Its target is a model that needs no compiler.
const std::string stored_sweep = "sweep sqrt -t sm_13 --range 1:1.5 --no-filter -j 1";

TEST(Schema1, EveryRecordOpensWholeWithItsVerdict) {
  const Scratch scratch;
  for (const auto& [name, status] : statuses) {
    const auto opened = run_json("report --detail", {fixture(name), "--html", scratch.path("page"),
                                                     "--junit", scratch.path("junit")});
    EXPECT_EQ(opened.status, status) << name << opened.err;
    EXPECT_EQ(lost_from(json_in(name), opened.record), Words{}) << name;
  }
}

TEST(Schema1, RecordsThatAreOnlyWrittenKeepTheirKeys) {
  const Scratch scratch;
  for (const auto& [name, now] :
       {std::pair("explain.json", run_json("explain a*b+c a=0.1 b=10 c=-1 -t sm_13")),
        std::pair("vectors.json", run_json("vectors add --cases 9 -o", {scratch.path("v.txt")}))}) {
    const auto places = json_in(name).flatten();
    for (const auto& [place, value] : places.items()) {
      EXPECT_TRUE(now.record.contains(Json::json_pointer(place)) ||
                  place.starts_with("/environment/"))
          << name << place;
    }
  }
}

TEST(Schema1, BaselinesDrawTheSameCasesAndFindNoChange) {
  for (const char* name :
       {"baseline.json", "baseline-seed.json", "baseline-mma.json", "baseline-sum.json"}) {
    const auto checked = run_json("check --baseline", {fixture(name)});
    ASSERT_EQ(checked.status, 0) << name << checked.err;
    EXPECT_EQ(checked.record.at("baseline").at("compared"), json_in(name)["results"].size())
        << name;
  }
}

TEST(Schema1, ACheckpointResumesToTheFiguresOfTheWholeSweep) {
  const Scratch scratch;
  const auto stored = read_file(fixture("sweep.checkpoint"));
  const auto resume = [](const std::string& file) {
    return run_json(stored_sweep + " --resume --checkpoint", {file}).record.at("results").at(0);
  };
  const auto whole = run_json(stored_sweep).record.at("results").at(0);
  EXPECT_EQ(resume(scratch.write("saved", stored)), whole);

  // A sweep that started afresh would pass that too, but would not show this change.
  sweep::Checkpoint changed(scratch.write("changed", stored),
                            Json::parse(split(stored, "\n").front())["run"]);
  changed.resume();
  auto progress = changed.progress_of("sqrt");
  ++progress.summaries.at(0).at(0).bit_sum;
  changed.update("sqrt", progress);
  changed.save();
  EXPECT_NE(resume(scratch.path("changed"))["bit_sum"], whole["bit_sum"]);
}

TEST(Schema1, AShardMergesWithOneOfAnotherVersion) {
  const Scratch scratch;
  auto second = run_json(stored_sweep + " --shard 2/2").record;
  second["environment"]["ulpscope"] = "1.99.0";
  const auto merged =
      run_json("report", {fixture("shard-1-of-2.json"), scratch.write("second", second.dump())});
  ASSERT_TRUE(merged.record.is_object()) << merged.err;
  EXPECT_EQ(merged.record.at("results"), run_json(stored_sweep).record.at("results"));
}

TEST(Schema1, AHostsCheckpointBelongsToWhatItDidInVersion1AndToItsCode) {
  const auto shard =
      run_json("sweep sqrt -t host --range 1:1.001 --shard 1/1", {}, {"CXX=g++"}).record;
  const auto& compiler = shard.at("environment").at("compilers").at(0);
  Words conditions;
  for (const auto& condition : shard.at("shard").at("conditions")) {
    conditions.push_back(condition["name"].get<std::string>() + "=" +
                         condition["value"].get<std::string>());
  }
  EXPECT_THAT(conditions,
              testing::ElementsAre("functions=sqrt f32 nearest", "--range=1:1.001",
                                   "--max-ulp=none", "--seconds=none", "--cases=none", "--seed=1",
                                   "filter=on", "--function=none", "source=none", "targets=host",
                                   "device of host=" + compiler["device"].get<std::string>(),
                                   "compiler of host=" + compiler["version"].get<std::string>() +
                                       " g++ host_worker.cpp -O2 -o worker",
                                   testing::StartsWith("library of host="),
                                   testing::StartsWith("code of host=")));
}

TEST(Schema1, AVectorFileMatchesTheReference) {
  const auto checked = run_json("check -t reference --vectors", {fixture("f32_fma.up.txt")});
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(result_for(checked.record, "reference", "fma f32 up").at("cases"), 100);
  EXPECT_EQ(result_for(checked.record, "reference", "fma f32 up").at("file_mismatches"), 0);
}

TEST(StoredFiles, ThatAreCutShortAreRefusedByName) {
  const Scratch scratch;
  const auto refuses_cuts_of = [&](const std::string& name, const std::string& command) {
    const auto whole = read_file(fixture(name));
    for (const std::size_t size :
         {std::size_t{0}, std::size_t{14}, whole.size() / 2, whole.size() - 2}) {
      const auto cut = scratch.write("cut", whole.substr(0, size));
      EXPECT_TRUE(is_refused(run_json(command, {cut}), cut + ": ")) << name << ' ' << size;
      EXPECT_EQ(read_file(cut).size(), size);
    }
  };
  for (const auto& [name, status] : statuses) {
    refuses_cuts_of(name, "report");
  }
  refuses_cuts_of("baseline-seed.json", "check --baseline");
  refuses_cuts_of("sweep.checkpoint", stored_sweep + " --resume --checkpoint");
}

TEST(StoredFiles, OfALaterSchemaAskForANewerVersion) {
  const Scratch scratch;
  const auto later = scratch.write("later", R"({"schema": 2, "command": "check", "other": []})");
  for (const auto& command :
       Words{"report", "check --baseline", stored_sweep + " --resume --checkpoint"}) {
    EXPECT_TRUE(is_refused(run_json(command, {later}), "use a newer ulpscope")) << command;
  }
}

TEST(StoredFiles, WithKeysThatALaterVersionAddedStillOpen) {
  const Scratch scratch;
  for (const auto& [name, status] : statuses) {
    auto record = json_in(name);
    record["added"] = {{"by", "1.99.0"}};
    for (auto& [key, value] : record.items()) {
      if (value.is_array() && !value.empty() && value[0].is_object()) {
        value[0]["added"] = 1;
      }
    }
    const auto opened = run_json("report", {scratch.write("later", record.dump())});
    EXPECT_EQ(lost_from(json_in(name), opened.record), Words{}) << name << opened.err;
  }
}

}  // namespace
}  // namespace ulpscope::test
