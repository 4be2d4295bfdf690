#include <cmath>

#include "src/commands/check/record/record.h"
#include "src/output/phrases.h"
#include "src/output/read_record.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

check::Record record_of(const std::string& target) {
  check::Record record;
  auto& result = record.results.emplace_back();
  result.target = target;
  result.op = "add";
  result.format = "f32";
  result.rounding = "nearest";
  return record;
}

TEST(JsonRecord, IsTheSameAfterBeingReadAndWrittenAgain) {
  const Scratch scratch;
  const auto text = run_json("check -t host:ftz -t gcc --op mul,exp --format f32").out;
  EXPECT_THAT(text, HasSubstr("\"first_nearer\""));
  EXPECT_EQ(record_as_json(read_record<check::Record>(scratch.write("a.json", text))), text);
}

TEST(JsonRecord, SpellsAnInfiniteErrorAsAString) {
  auto record = record_of("host");
  record.results[0].max_ulp_error = INFINITY;
  const auto text = record_as_json(record);
  EXPECT_EQ(Json::parse(text).at("results").at(0).at("max_ulp_error"), "inf");
  EXPECT_EQ(read_record<check::Record>(Scratch().write("a.json", text)).results[0].max_ulp_error,
            INFINITY);
}

TEST(Junit, EscapesMarkupAndDropsControlCharacters) {
  EXPECT_THAT(record_as_junit(record_of("a<\"&\x01z")),
              HasSubstr("classname=\"a&#60;&#34;&#38; z\""));
}

TEST(Junit, HoldsOnlyTheUtf8ThatItDeclares) {
  EXPECT_THAT(record_as_junit(record_of("\xe9 \xc3\xa9")), HasSubstr("\"\xef\xbf\xbd \xc3\xa9\""));
}

TEST(Junit, TellsFailuresSkipsAndTargetsThatShouldHaveRunApart) {
  auto record = record_of("host");
  record.results[0].failure = "crashed";
  record.skipped = {{"cuda", "no driver"}};
  EXPECT_THAT(record_as_junit(record), HasSubstr(R"(failures="1" errors="0" skipped="1")"));
  record.request.targets = {"host", "cuda"};
  EXPECT_THAT(record_as_junit(record), HasSubstr(R"(failures="1" errors="1" skipped="0")"));
}

TEST(Csv, QuotesSeparatorsAndDefusesFormulas) {
  const Scratch scratch;
  const auto first_cell = [&](const std::string& target) {
    return csv_rows(scratch.write("a.csv", record_as_csv(record_of(target)))).at(0).at(0);
  };
  EXPECT_EQ(first_cell("host:-Wl,-z -DX=\"1\""), "host:-Wl,-z -DX=\"1\"");
  EXPECT_EQ(first_cell("=1+1"), "'=1+1");
}

TEST(Printers, AllTellOfTheSameRun) {
  const Scratch scratch;
  const auto checked = run_json("check -t host:ftz --op mul,neg --format f32 --max-ulp 1",
                                {"--csv", scratch.path("a.csv"), "--junit", scratch.path("a.xml")});
  const auto rows = csv_rows(scratch.path("a.csv"));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0][6], result_for(checked.record, "host:ftz", "mul f32").at("misrounded").dump());
  EXPECT_THAT(read_file(scratch.path("a.xml")), HasSubstr(R"(tests="2" failures="1")"));
}

TEST(Figures, NeverRoundAwayASingleCaseOrUnderstateAnError) {
  EXPECT_EQ(describe_share(1, 1000000), "<0.1%");
  EXPECT_EQ(describe_share(999999, 1000000), ">99.9%");
  EXPECT_EQ(describe_ulps(0.5), "0.500");
  EXPECT_EQ(describe_ulps(0.50001), "0.501");
}

TEST(JsonRecord, OfAnotherCommandOrALaterSchemaIsRefused) {
  const auto read_with = [](const char* key, const Json& value) {
    auto json = Json::parse(record_as_json(record_of("host")));
    json[key] = value;
    return [text = json.dump()] { record_from_json<check::Record>(text); };
  };
  EXPECT_NO_THROW(read_with("from_a_later_version", 1)());
  EXPECT_THAT(read_with("command", "sweep"),
              testing::ThrowsMessage<Error>(HasSubstr("not a record of ulpscope check")));
  EXPECT_THAT(read_with("schema", 2),
              testing::ThrowsMessage<Error>(HasSubstr("use a newer ulpscope")));
}

}  // namespace
}  // namespace ulpscope::test
