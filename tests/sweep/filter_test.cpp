#include <cmath>

#include "reference/evaluate.h"
#include "src/commands/sweep/filter_check.h"
#include "tests/sweep/sweep_harness.h"
#include "vectors/generator.h"

namespace ulpscope::test {
namespace {

TEST(SweepFilter, GivesMpfrsFiguresWhereverItsMethodOrTheResultsClassChanges) {
  for (const auto& [function, place] : hard_places) {
    expect_filter_to_agree_with_mpfr("sweep -t host " + function + " " + range_around(place, 6000));
  }
}

TEST(SweepFilter, GivesMpfrsFiguresOnATargetThatFlushes) {
  for (const auto& [function, place] :
       {std::pair("exp", -87.3365F), {"log", 0x1p-126F}, {"sqrt", 0.0F}}) {
    expect_filter_to_agree_with_mpfr(
        fmt::format("sweep -t host:ftz {} {}", function, range_around(place, 6000)));
  }
}

TEST(SweepFilter, GivesMpfrsFiguresForErrorsOfEverySize) {
  const Scratch scratch;
  const auto source = scratch.write("noisy.c", R"(
    float noisy(float x) {
      unsigned noise = __float_as_uint(x) * 2654435761U;
      if (noise % 1001 == 0) return noise % 2 ? NAN : -x;
      return __uint_as_float(__float_as_uint(expf(x)) + ((int)noise >> (31 - noise % 19)));
    })");
  for (const float place : {0.693147F, 1e-20F, -87.3365F}) {
    expect_filter_to_agree_with_mpfr(
        "sweep -t host --function noisy --against exp " + range_around(place, 70000),
        {"--source", source});
  }
}

TEST(SweepFilter, EveryEstimateIsWithinItsStatedBoundOfMpfr) {
  for (const Operation& operation : all_operations()) {
    const Subject subject{&operation, &f32};
    const sweep::Twin* twin =
        operation.family == Family::intrinsic ? nullptr : sweep::twin_for(subject);
    if (twin == nullptr) {
      continue;
    }
    const auto cases = Generator(operation, f32, 1, 7).cases(0, 500);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const auto input = static_cast<filter::Word>(cases.operand(index, 0));
      const auto place = input % filter::segment_size;
      const auto segment = filter::plan_segment(twin->facts, input - place, twin->on_host);
      const double estimate = filter::estimate(twin->facts, twin->facts.circular, segment,
                                               static_cast<int>(place), twin->on_host);
      const double exact = to_double(evaluate(subject, cases.operands(index)).exact);
      if (filter::extreme_class(exact) == 0) {
        // Half the bound, so that the test also fails when the reserve is used up.
        ASSERT_NEAR(estimate, exact,
                    (filter::relative_tolerance * std::abs(exact) + segment.slack) / 2)
            << operation.name << " " << std::hex << input;
      } else {
        ASSERT_EQ(filter::extreme_class(estimate), filter::extreme_class(exact))
            << operation.name << " " << std::hex << input;
      }
    }
  }
}

TEST(SweepFilter, HankelsSeriesHoldsItsBoundBesideEachZero) {
  for (const char* name : {"j0", "j1", "y0", "y1"}) {
    const Subject subject{find_operation(name), &f32};
    const sweep::Twin& twin = *sweep::twin_for(subject);
    const auto estimate_at = [&](filter::Word input) {
      const auto place = input % filter::segment_size;
      const auto segment = filter::plan_segment(twin.facts, input - place, twin.on_host);
      return std::pair(filter::estimate(twin.facts, twin.facts.circular, segment,
                                        static_cast<int>(place), twin.on_host),
                       segment.slack);
    };
    int zeros = 0;
    for (filter::Word input = filter::bits_of(32.0F); input < filter::bits_of(300.0F);
         input += 4096) {
      filter::Word low = input;
      for (filter::Word step = 4096; step > 0; step /= 2) {
        low += estimate_at(input).first * estimate_at(low + step).first > 0 ? step : 0;
      }
      if (low < input + 4096) {
        ++zeros;
        const auto [estimate, slack] = estimate_at(low);
        const double exact = to_double(evaluate(subject, std::vector<Bits>{low}).exact);
        EXPECT_NEAR(estimate, exact,
                    (filter::relative_tolerance * std::abs(exact) / 16 + slack) / 2)
            << name << " " << std::hex << low;
      }
    }
    EXPECT_NEAR(zeros, (300 - 32) / M_PI, 1) << name;
  }
}

TEST(SweepFilter, AuditRefusesATwinThatIsSlightlyOff) {
  const Subject subject{find_operation("exp"), &f32};
  sweep::SweptFunction swept(subject, recipe_for("host", {}), nullptr, kernel_for(subject));
  const sweep::InputSpace space(subject, {sweep::parse_range("1:1.1")});
  const auto audit_with = [&](const sweep::Twin& twin) {
    const sweep::Scanner scanner(swept, space, {&twin}, 1, 1);
    const auto all =
        scanner.scan_run({space.blocks().front().first, space.blocks().back().last}, {&twin});
    return check_filter(all->scanner, all->summaries);
  };
  sweep::Twin twin = *sweep::twin_for(subject);
  EXPECT_EQ(audit_with(twin), space.blocks().size());
  twin.on_host = [](double x) { return std::exp(x) * (1 + 0x1p-43); };
  EXPECT_THROW(audit_with(twin), sweep::FilterFailure);
}

}  // namespace
}  // namespace ulpscope::test
