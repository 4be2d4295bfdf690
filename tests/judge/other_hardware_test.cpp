#include <gtest/gtest.h>

#include "device/model/tensor_core.h"
#include "reference/arithmetic.h"
#include "src/judge/judge.h"
#include "tests/subjects.h"

namespace ulpscope::test {
namespace {

std::uint64_t findings_in(const Tally& tally) {
  std::uint64_t count = 0;
  for (const auto& cause : tally.by_cause) {
    count += cause.undocumented;
  }
  return count;
}

TEST(Tininess, EveryResultMustFollowTheTargetsOwnChoice) {
  const Documentation strict({.toolchain = Toolchain::gcc, .flags = {"-fsignaling-nans"}});
  const auto is_wrong = [&](Bits a, Flags raised, bool detects_early) {
    Cases cases(f32, 2, 1);
    cases.set(0, std::array<Bits, 2>{a, 0x3f7ffffe});
    const Batch batch(subject("mul", f32), 0, cases);
    KernelOutput output{BitArray(f32, 1), {raised}};
    output.results.set(0, batch.expected[0].rounded.bits);
    JudgedTarget target{&strict, {}, true};
    target.detects_tininess_early = detects_early;
    return findings_in(judge(batch, output, target)) != 0;
  };
  const Flags both = flag::inexact | flag::underflow;
  for (const bool detects_early : {false, true}) {
    // The products are just below the normal range, just above it, and far below it.
    EXPECT_EQ(is_wrong(0x00800001, both, detects_early), !detects_early);
    EXPECT_EQ(is_wrong(0x00800001, flag::inexact, detects_early), detects_early);
    EXPECT_TRUE(is_wrong(0x00800002, both, detects_early));
    EXPECT_TRUE(is_wrong(0x00400001, flag::inexact, detects_early));
  }
}

TEST(NarrowedProducts, AnUnrecordedWayOfAddingIsAFindingOnlyOnTheH100) {
  const Documentation fp16({.toolchain = Toolchain::nvrtc, .flags = {"-DULPSCOPE_NARROW_F16"}});
  const Subject dot = subject("dot", f32);
  const Batch batch(dot, 0, first_level_cases(dot));
  const auto findings = [&](int capability, Bits flipped) {
    const TensorCore& v100 = *find_tensor_core(70, {Instruction::mma_sync, &f16, &f32});
    KernelOutput output{BitArray(f32, batch.cases.size()), {}};
    for (std::size_t index = 0; index < batch.cases.size(); ++index) {
      std::vector<Real> factors;
      for (const Bits bits : batch.cases.operands(index)) {
        factors.push_back(narrowed_to(f16, decode(f32, bits)));
      }
      const std::span all(factors);
      output.results.set(index,
                         tensor_dot(v100, all.first(16), all.last(16), Real::zero()) ^ flipped);
    }
    JudgedTarget target{&fp16, {Trait::f16_operands}};
    target.capability = capability;
    return findings_in(judge(batch, output, target));
  };
  EXPECT_EQ(findings(75, 0), 0);
  EXPECT_GT(findings(90, 0), 0);
  EXPECT_GT(findings(75, 0x1000), 0);
}

}  // namespace
}  // namespace ulpscope::test
