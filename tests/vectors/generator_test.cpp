#include "vectors/generator.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <set>

#include "reference/measures.h"
#include "support/hash.h"
#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

using Operands = std::span<const Bits>;

int count_cases(const Subject& of, const std::function<bool(Operands, const Expected&)>& holds) {
  const Cases cases = first_level_cases(of);
  const auto answers = evaluate(of, cases);
  int count = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    count += holds(cases.operands(index), answers[index]) ? 1 : 0;
  }
  return count;
}

int count_ties(const Subject& of) {
  return count_cases(of, [](Operands /*x*/, const Expected& e) {
    return e.rounded.ulp_error == 0.5 && !e.exact.sticky;
  });
}

int count_changed_by(const Subject& of, Formula formula, const Departures& departures) {
  return count_cases(of, [&](Operands x, const Expected& e) {
    return !same_value(of.result_format(), replay(of, formula, departures, x), e.rounded.bits);
  });
}

TEST(Generator, MakesExactTies) {
  for (const Format* format : {&f16, &f32, &f64, &f80}) {
    for (const char* name : {"add", "sub", "mul", "to_bf16"}) {
      EXPECT_GE(count_ties(subject(name, *format)), 50) << name << " " << format->name;
    }
  }
  EXPECT_GE(count_ties(subject("to_f32", i64)), 50);
  EXPECT_GE(count_ties(subject("rint_to_i32", f64)), 50);
}

TEST(Generator, MakesNearTiesThatChanceWouldAlmostNeverGive) {
  // Two random cases in a million would come this near.
  const auto is_near_tie = [](Operands /*x*/, const Expected& e) {
    return e.rounded.ulp_error < 0.5 && e.rounded.ulp_error > 0.5 - 0x1p-20;
  };
  for (const char* name : {"add", "mul", "div", "sqrt", "fma"}) {
    EXPECT_GE(count_cases(subject(name, f64), is_near_tie), 100) << name;
  }
}

TEST(Generator, ReachesBothEndsOfTheRange) {
  for (const Format* format : {&f16, &f32, &f64}) {
    for (const char* name : {"add", "mul", "div", "fma"}) {
      SCOPED_TRACE(name + std::string(format->name));
      const auto count_results = [&](Bits least, Bits most) {
        return count_cases(subject(name, *format), [&](Operands /*x*/, const Expected& e) {
          const Bits steps = steps_from_zero(*format, e.rounded.bits);
          return e.exact.is_finite() && least <= steps && steps <= most;
        });
      };
      const Bits normal = bit(format->fraction_bits);
      EXPECT_GE(count_results(1, normal - 1), 100);
      EXPECT_GE(count_results(normal - 1, normal), 5);
      EXPECT_GE(count_results(format->max_steps, format->max_steps), 5);
      EXPECT_GE(count_results(format->max_steps + 1, format->max_steps + 1), 5);
    }
  }
}

TEST(Generator, TellsTininessBeforeRoundingFromAfter) {
  EXPECT_GT(count_cases(subject("mul", f32),
                        [](Operands /*x*/, const Expected& e) {
                          return e.exact.is_below_normal(f32) && e.rounded.flags == flag::inexact;
                        }),
            0);
}

TEST(Generator, TellsFusedFromUnfused) {
  for (const Format* format : {&f16, &f32, &f64}) {
    const auto& fused = subject("fma", *format);
    const auto& unfused = subject("mul_add", *format);
    EXPECT_GE(count_changed_by(fused, unfused.operation->formula, {}), 500);
    EXPECT_GE(count_changed_by(unfused, fused.operation->formula, {}), 500);
  }
}

TEST(Generator, TellsSingleFromDoubleRounding) {
  const auto count_through = [](const Format& wider, const Subject& of) {
    return count_changed_by(of, of.operation->formula, {.intermediate = &wider});
  };
  for (const char* name : {"add", "mul", "div", "sqrt"}) {
    EXPECT_GE(count_through(f80, subject(name, f64)), 50) << name;
  }
  EXPECT_GE(count_through(f64, subject("fma", f32)), 50);
  EXPECT_GE(count_through(f32, subject("to_f16", f64)), 50);
  EXPECT_GE(count_through(f64, subject("to_f32", i64)), 5);
}

TEST(Generator, GivesTrigonometricFunctionsHugeArguments) {
  EXPECT_GE(count_cases(
                subject("sin", f64),
                [](Operands x, const Expected& /*e*/) { return decode(f64, x[0]).exponent > 100; }),
            100);
}

TEST(Generator, FindsWhereExpStartsToOverflow) {
  const auto is_at_edge = [](Operands x, const Expected& /*e*/) {
    return x[0] == 0x42b17217 || x[0] == 0x42b17218;
  };
  EXPECT_GE(count_cases(subject("exp", f32), is_at_edge), 2);
}

TEST(Generator, GivesTheSameCasesHoweverTheyAreSplit) {
  for (const char* name : {"fma", "sin", "matmul"}) {
    const Generator generator(operation_named(name), f32, 1, 7);
    const Cases whole = generator.cases(0, generator.size());
    for (std::size_t index = 0; index < whole.size(); ++index) {
      ASSERT_EQ(generator.cases(index, 1).operands(0), whole.operands(index)) << name;
    }
  }
}

TEST(Generator, DrawsOtherCasesForAnotherSeed) {
  const auto last_case = [](std::uint64_t seed) {
    const Generator generator(operation_named("add"), f64, 1, seed);
    return generator.cases(generator.size() - 1, 1).operands(0);
  };
  EXPECT_NE(last_case(1), last_case(2));
}

TEST(Generator, ListsEachCombinationOnceWhenItClaimsToBeExhaustive) {
  const Generator generator(operation_named("add"), e3m2, 1, 1);
  ASSERT_TRUE(generator.is_exhaustive());
  std::set<std::vector<Bits>> seen;
  for (std::size_t index = 0; index < generator.size(); ++index) {
    seen.insert(generator.cases(index, 1).operands(0));
  }
  EXPECT_EQ(seen.size(), 64 * 64);
  EXPECT_FALSE(Generator(operation_named("add"), f16, 1, 1).is_exhaustive());
}

// Users' baselines depend on these cases, so a change here makes every one of them useless.
TEST(Generator, GivesTheSameCasesOnEveryMachineAndInEveryVersion) {
  const auto digest = [](const char* name, const Format& format) {
    return hash64(first_level_cases(subject(name, format)).bytes());
  };
  EXPECT_EQ(digest("add", f32), 4525006270844985285U);
  EXPECT_EQ(digest("div", f64), 16509356505845614939U);
  EXPECT_EQ(digest("fma", f16), 3384498459182299467U);
  EXPECT_EQ(digest("sqrt", f128), 7923675530655054643U);
  EXPECT_EQ(digest("to_f32", i64), 1910123473588778370U);
  EXPECT_EQ(digest("sin", f64), 15720122773854666650U);
  EXPECT_EQ(digest("matmul", f32), 10697491426580071331U);
}

}  // namespace
}  // namespace ulpscope::test
