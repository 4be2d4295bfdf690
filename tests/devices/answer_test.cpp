#include "tests/usual_report.h"

namespace ulpscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string devices_answer(const std::string& words) { return answer_in(run(split(words)).out); }

TEST(DevicesAnswer, TheListSaysWhatCanBeUsedAndACardThatIsNotHereIsNotMeasured) {
  EXPECT_THAT(devices_answer("report tests/fixtures/devices.json"),
              AllOf(HasSubstr("its CPU (-t host), but no NVIDIA GPU"), HasSubstr("models")));
  EXPECT_THAT(devices_answer("devices sm_75 --sms 40 --mhz 1590"),
              AllOf(HasSubstr("8.14 TFLOPS"), HasSubstr("not measured")));
}

TEST(DevicesAnswer, BenchGivesTheShareOfThePeakAndBurnTheFaultyDevice) {
  EXPECT_THAT(devices_answer("report tests/fixtures/bench.json"),
              AllOf(HasSubstr("passed its check"), HasSubstr("host reaches 7% to 8%")));
  EXPECT_THAT(devices_answer("report tests/fixtures/burn.json"),
              AllOf(testing::StartsWith("FAULTY: host"), HasSubstr("injected on purpose")));
  EXPECT_THAT(devices_answer("devices burn -t host --only tensor"), HasSubstr("not a pass"));
}

}  // namespace
}  // namespace ulpscope::test
