#include "src/output/json_mapping.h"

#include <gmock/gmock.h>

#include <limits>

#include "support/error.h"

namespace ulpscope::test {

struct SamplePart {
  std::string first_key;
  std::optional<int> second_key{};
};

struct SampleRecord {
  double error = 0;
  double distance = 0;
  std::string category{};
  std::optional<SamplePart> part{};
  std::vector<SamplePart> parts{};
  std::optional<bool> absent{};
  int scratch = 7;
  std::vector<std::string> later{};

  static constexpr std::array key_rules{whole_number("distance"), stored_as("category", "class"),
                                        flattened("part"), not_stored("scratch"),
                                        may_be_missing("later")};
};

namespace {

SampleRecord sample_from(const std::string& text) {
  SampleRecord sample;
  read_json_text(text, "sample", "", [&](const JsonIn& in) { read_json(in, sample); });
  return sample;
}

TEST(JsonMapping, KeysAreTheNamesOfTheMembersExceptWhereARuleSaysOtherwise) {
  const SampleRecord sample{
      std::numeric_limits<double>::infinity(), 3, "c", SamplePart{"p", 1}, {{"q"}}};
  const std::string text =
      R"({"error":"inf","distance":3,"class":"c","first_key":"p","second_key":1,)"
      R"("parts":[{"first_key":"q"}],"later":[]})";
  EXPECT_EQ(json_line(sample), text);
  EXPECT_EQ(json_line(sample_from(text)), text);
}

TEST(JsonMapping, AnUnknownKeyIsIgnoredAndAMissingOneIsNamedWithItsPlace) {
  const std::string start = R"({"error":1,"distance":2,"class":"","new":0,"parts":)";
  EXPECT_FALSE(sample_from(start + "[]}").part);
  EXPECT_THAT(
      [&] { sample_from(start + R"([{"first_key":""},{}]})"); },
      testing::ThrowsMessage<Error>(testing::HasSubstr("sample.parts[1].first_key is missing")));
}

}  // namespace
}  // namespace ulpscope::test
