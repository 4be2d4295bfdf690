#include "src/targets/target_build.h"

#include <gmock/gmock.h>

#include "src/targets/operation_build.h"

namespace ulpscope::test {
namespace {

Kernel product_kernel() { return kernel_for({find_operation("mul"), &f32}); }

/// Whether half of the smallest normal number comes out as zero.
bool flushes_a_product(const TargetBuild& build) {
  Cases cases(f32, 2, 1);
  cases.set(0, std::array<Bits, 2>{0x00800000, 0x3f000000});
  return build.module().run(product_kernel(), cases, false).results[0] == 0;
}

TEST(TargetBuilds, AControlRunsTheSameKernelsWithFlagsAddedOrRemoved) {
  for (const Canary canary : {Canary::in_all, Canary::not_in_controls}) {
    TargetBuild build(recipe_for("host:ftz", {}), canary);
    build.add_kernel(product_kernel());
    EXPECT_TRUE(flushes_a_product(build));
    EXPECT_TRUE(build.traits().contains(Trait::flushing));
    EXPECT_EQ(&build.control({}), &build);
    for (const FlagChange& change : {FlagChange{.added = {"-DULPSCOPE_KEEP_SUBNORMALS"}},
                                     FlagChange{.removed = {"-DULPSCOPE_FLUSH_SUBNORMALS"}}}) {
      TargetBuild& control = build.control(change);
      EXPECT_FALSE(flushes_a_product(control));
      EXPECT_FALSE(control.traits().contains(Trait::flushing));
      EXPECT_EQ(&build.control(change).module(), &control.module());
    }
  }
}

TEST(TargetBuilds, AFailureIsRememberedAndSparesTheOtherGroups) {
  TargetBuild build(recipe_for("host", {}));
  build.add_kernel(product_kernel());
  Kernel broken = product_kernel();
  broken.operation = "no_such_operation";
  build.add_kernel(broken, "broken");
  EXPECT_EQ(build.failure(), "");
  EXPECT_THROW(build.module("broken"), Error);
  EXPECT_NE(build.failure(), "");
  EXPECT_THROW(build.module("broken"), Error);
  EXPECT_FALSE(flushes_a_product(build));
}

TEST(TargetBuilds, ATargetThatDoesNotOpenSaysWhyToEveryCaller) {
  const TargetRecipe recipe{parse_target("host"), {"no-such-compiler"}};
  TargetBuild build(recipe);
  build.add_kernel(product_kernel());
  EXPECT_FALSE(build.is_open());
  EXPECT_THAT(build.failure(), testing::HasSubstr("no-such-compiler was not found"));
  EXPECT_THROW(build.description(), Error);
  EXPECT_THROW(build.module(), Error);
  EXPECT_THROW(OperationBuild{recipe}, Error);
}

}  // namespace
}  // namespace ulpscope::test
