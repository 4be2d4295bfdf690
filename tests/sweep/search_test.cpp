#include <cmath>

#include "reference/evaluate.h"
#include "reference/measures.h"
#include "src/commands/sweep/window_fit.h"
#include "tests/harness.h"
#include "vectors/generator.h"

namespace ulpscope::test {
namespace {

TEST(SearchWindow, MeasuresErrorsAsMpfrDoesAtEveryOffset) {
  int wide_windows = 0;
  for (const char* name : {"exp", "log", "sin", "tgamma", "pow", "atan2"}) {
    for (const Format* format : {&f32, &f64}) {
      const Subject subject{find_operation(name), format};
      const auto arity = subject.operation->arity;
      const auto cases = Generator(*subject.operation, *format, 1, 3).cases(900, 100);
      for (unsigned index = 0; index < cases.size(); ++index) {
        sweep::Site site{{}, static_cast<unsigned>(index % arity), sweep::widest_window(*format)};
        std::ranges::copy(cases.operands(index), site.operands.begin());
        const auto window = fit_window(subject, site);
        wide_windows += site.width > 12 ? 1 : 0;
        for (filter::Word sample = 0; window.mask != 0 && sample < 8; ++sample) {
          std::vector<Bits> operands(window.operands, window.operands + arity);
          operands[site.moving] += window.offset(sample);
          const auto expected = evaluate(subject, operands);
          const Real got = decode(*format, expected.rounded.bits + sample % 3);
          ASSERT_NEAR(window.ulp_error(window.offset(sample), to_double(got)),
                      ulp_error(*format, encode(*format, got), expected.exact), 1e-3)
              << name;
        }
      }
    }
  }
  EXPECT_GT(wide_windows, 500);
}

TEST(Search, ClimbsToANarrowPeakAndCallsItALowerBound) {
  const Scratch scratch;
  // The error rises to 1,000 ULP at 5.4321, and is above 990 for one part in a million of that.
  const auto source = scratch.write("peak.c", R"(
    double f(double x) {
      const double y = exp(x);
      return y + 1000 * ldexp(1, ilogb(y) - 52) / (1 + 2000 * fabs(x - 5.4321));
    })");
  const auto finished = run_json(
      "sweep -t host --format f64 --function f --against exp --range=-100:100 --cases 40000000",
      {"--source", source});
  const auto& result = finished.record["results"][0];
  EXPECT_EQ(finished.status, 1);
  EXPECT_GT(result["max_ulp_error"], 990);
  EXPECT_LT(result["max_ulp_error"], 1002);
  EXPECT_EQ(result["exhaustive"], false);
  EXPECT_EQ(result["lower_bound"], true);
  EXPECT_FALSE(result.contains("misrounded"));
}

TEST(Search, ABudgetOfCasesGivesTheSameRecordOnAnyNumberOfThreads) {
  const std::string command = "sweep pow -t host --range 1:2 --cases 3000000 --threads ";
  const auto alone = run_json(command + "1");
  EXPECT_EQ(alone.out, run_json(command + "3").out);
  EXPECT_THAT(alone.record["results"][0]["worst"]["inputs"][0].get<std::string>(),
              testing::StartsWith("0x3f"));
}

}  // namespace
}  // namespace ulpscope::test
