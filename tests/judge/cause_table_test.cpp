#include <gmock/gmock.h>

#include <set>

#include "src/judge/switches.h"
#include "support/text.h"

namespace ulpscope::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The causes of the switches that a target with these flags has, in their order.
std::vector<std::string_view> switched_causes(Toolchain toolchain, const std::string& flags,
                                              const std::optional<Subject>& code,
                                              Traits seen = {}) {
  std::vector<std::string_view> names;
  for (const auto& one :
       switches_for(Documentation({.toolchain = toolchain, .flags = split(flags)}), code, seen)) {
    names.push_back(facts_of(one.cause).name);
  }
  return names;
}

TEST(CauseTable, TheNarrowSwitchesGoOffBeforeTheWideOnes) {
  EXPECT_THAT(
      switched_causes(Toolchain::gcc, "-ffast-math", std::nullopt, {Trait::contraction}),
      ElementsAre("approximation", "contraction", "reassociation", "reciprocal", "flushed-result",
                  "signed-zero", "finite-math", "fast-function", "class-change"));
  EXPECT_THAT(
      switched_causes(Toolchain::nvrtc, "--use_fast_math", std::nullopt, {Trait::contraction}),
      ElementsAre("approximation", "contraction", "flushed-result", "fast-function"));
  EXPECT_THAT(switched_causes(Toolchain::opencl, "-cl-fast-relaxed-math", std::nullopt),
              ElementsAre("approximation", "finite-math", "reassociation", "flushed-result",
                          "signed-zero"));
}

TEST(CauseTable, ASwitchIsTriedOnlyWhereItsCauseIsPossible) {
  const Subject sum{find_operation("add"), &f32};
  EXPECT_THAT(switched_causes(Toolchain::gcc, "", sum), IsEmpty());
  EXPECT_THAT(switched_causes(Toolchain::gcc, "", sum, {Trait::contraction}),
              ElementsAre("contraction"));
  EXPECT_THAT(switched_causes(Toolchain::gcc, "", Subject{sum.operation, &f32, Rounding::up}),
              ElementsAre("missing-rounding-mode"));
  EXPECT_THAT(switched_causes(Toolchain::clang, "-ffast-math", Subject{find_operation("exp"), &f32},
                              {Trait::contraction}),
              ElementsAre("flushed-result", "signed-zero", "finite-math", "fast-function"));
}

TEST(CauseTable, NoTwoSwitchesThatCanApplyTogetherHaveTheSameTurn) {
  for (const auto toolchain :
       {Toolchain::gcc, Toolchain::clang, Toolchain::nvrtc, Toolchain::opencl}) {
    std::set<int> turns;
    for (const auto& facts : all_causes()) {
      const CauseSwitch* row = facts.tests.switch_of(toolchain);
      if (row != nullptr && row->scope != SwitchScope::single_only) {
        EXPECT_TRUE(turns.insert(row->turn).second) << facts.name;
      }
    }
  }
}

TEST(CauseTable, ASwitchStaysOffOnItsOwnSideUnlessItIsTurnedOnAgain) {
  std::vector<FlagSwitch> switches;
  for (const std::string flag : {"kept", "other-side", "undone", "last", "never"}) {
    switches.push_back({.cause = Cause::contraction,
                        .flag = flag,
                        .off = {{flag}},
                        .side = flag == "other-side" ? 1 : 0});
  }
  std::vector<std::string> controls;
  EXPECT_TRUE(turn_off_in_turn(switches, [&](const FlagSwitch& one, const FlagChange& all_off) {
    controls.push_back(join(all_off.added, " "));
    if (one.flag == "last") {
      return AfterControl::stop;
    }
    return one.flag == "undone" ? AfterControl::turn_on_again : AfterControl::keep_off;
  }));
  EXPECT_THAT(controls, ElementsAre("kept", "other-side", "kept undone", "kept last"));
}

}  // namespace
}  // namespace ulpscope::test
