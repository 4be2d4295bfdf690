#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class Baseline : public testing::Test {
 protected:
  Finished against(const Json& record, const Words& more = {}) const {
    return run_json("check --baseline " + scratch_.write("old.json", record.dump()), more);
  }

  Scratch scratch_;
  Json before_ = run_json("check -t host --op mul,neg --format f32 --seed 5").record;
};

TEST_F(Baseline, RepeatsTheRecordedRunAndFindsNoChange) {
  const auto checked = against(before_);
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(checked.record.at("baseline").at("compared"), 2);
  EXPECT_EQ(checked.record.at("results"), before_.at("results"));
}

TEST_F(Baseline, ReportsOnlyWhatOtherFlagsChanged) {
  const auto checked = against(before_, {"-t", "host:ftz"});
  EXPECT_EQ(checked.status, 1);
  const auto& changes = checked.record.at("baseline").at("changes");
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].at("op"), "mul");
  EXPECT_THAT(changes.dump(), HasSubstr("flushed-result 0 -> "));
  EXPECT_THAT(checked.err, HasSubstr("1 of 2 results changed"));
}

TEST_F(Baseline, NoticesChangedBitsThatChangeNoTotal) {
  before_["results"][1]["results_digest"] = "0000000000000000";
  const auto checked = against(before_);
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, HasSubstr("neg f32: some bits differ"));
}

TEST_F(Baseline, MentionsANewLibraryThatChangesNothingWithoutFailing) {
  before_["environment"]["libm"] = "glibc 2.1";
  const auto checked = against(before_);
  EXPECT_EQ(checked.status, 0);
  EXPECT_THAT(checked.err, HasSubstr("libm glibc 2.1 -> "));
}

TEST_F(Baseline, RefusesToCompareOtherCasesOrNothing) {
  EXPECT_TRUE(is_refused(against(before_, {"--seed", "6"}), "use the same --seed"));
  EXPECT_TRUE(is_refused(against(before_, {"--op", "div"}), "nothing was compared"));
}

TEST_F(Baseline, DoesNotCountTwoCrashesAsAComparison) {
  const auto crashed = run_json("check --op to_f32 --format f64 -t",
                                {"host:-include tests/device/faults.h -DFAULT=crash"});
  EXPECT_TRUE(is_refused(against(crashed.record), "nothing was compared"));
}

TEST_F(Baseline, RefusesADamagedRecordAndNamesThePlace) {
  const auto with = [&](const char* pointer, const Json& value) {
    auto record = before_;
    record[Json::json_pointer(pointer)] = value;
    return against(record);
  };
  EXPECT_TRUE(is_refused(with("/results/1/cases", "many"), "record.results[1].cases"));
  EXPECT_TRUE(is_refused(with("/schema", 2), "has schema 2"));
  EXPECT_TRUE(is_refused(with("/interrupted", true), "was interrupted"));
  EXPECT_TRUE(is_refused(against(Json::array()), "old.json: not a record"));
  const auto cut = scratch_.write("cut.json", before_.dump().substr(0, 100));
  EXPECT_TRUE(is_refused(run({"check", "--baseline", cut}), "cut.json: not JSON"));
}

TEST_F(Baseline, IsNotOverwrittenByTheNewRecord) {
  const auto path = scratch_.write("old.json", before_.dump());
  EXPECT_TRUE(is_refused(run({"check", "--baseline", path, "--json", path}), "is also an input"));
  EXPECT_EQ(read_file(path), before_.dump());
}

}  // namespace
}  // namespace ulpscope::test
