#include <gtest/gtest.h>

#include <map>

#include "device/model/tensor_core.h"
#include "src/commands/check/studies/mma_study.h"
#include "src/commands/check/studies/probes.h"
#include "src/judge/exact_dot.h"
#include "vectors/mma_cases.h"

namespace ulpscope::test {
namespace {

using namespace check;

const MmaForm half_into_single{Instruction::mma_sync, &f16, &f32};

std::size_t disagreements(const MmaForm& form, const Datapath& first, const Datapath& second) {
  const auto cases = adversarial_mma_cases(form, 7, 0, 4500);
  std::size_t count = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    count += model_dot(form, first, cases[index]) != model_dot(form, second, cases[index]) ? 1 : 0;
  }
  return count;
}

std::map<std::string, Probe> by_name(const std::vector<Probe>& probes) {
  std::map<std::string, Probe> named;
  for (const Probe& probe : probes) {
    named.emplace(probe.name, probe);
  }
  return named;
}

TEST(MmaModel, CutsFourHalfUnitsOnlyBeforeHopper) {
  // 1 + four of 2^-25, after Fasi, Higham, Mikaitis and Pranesh (2021).
  MmaCases cases(16, 1);
  for (std::size_t index = 0; index < 4; ++index) {
    cases[0][index] = 0x3800;
    cases[0][16 + index] = 0x0001;
  }
  cases[0].back() = 0x3f800000;
  for (const int capability : {70, 75, 80, 86, 89, 90, 100, 120}) {
    EXPECT_EQ(
        model_dot(half_into_single, find_tensor_core(capability, half_into_single)->path, cases[0]),
        capability < 90 ? 0x3f800000U : 0x3f800001U)
        << capability;
  }
}

TEST(MmaModel, WrappingIntegersEqualTheExactSum) {
  for (const Format* input : {&i8, &u8, &i4, &u4}) {
    const MmaForm form{Instruction::mma_sync, input, &i32};
    const auto cases = adversarial_mma_cases(form, 3, 0, 2000);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      ASSERT_EQ(model_dot(form, find_tensor_core(75, form)->path, cases[index]),
                exact_dot(form, cases[index]).rounded);
    }
  }
}

TEST(MmaProbes, RecoverTheParametersOfEveryRow) {
  for (const TensorCore& row : all_tensor_cores()) {
    const auto& [capability, name, input, form, path, evidence] = row;
    SCOPED_TRACE(name + " " + form.instruction_name() + " " + std::string(input->name) + " " +
                 std::string(form.accumulator->name));
    const auto [list, derived] = characterise(form, modelled_unit(form, path));
    ASSERT_TRUE(derived);
    const auto probes = by_name(list);
    EXPECT_EQ(derived->scheme, path.scheme);
    EXPECT_EQ(derived->aligned_bits, path.aligned_bits);
    EXPECT_EQ(derived->result_bits, path.result_bits);
    EXPECT_EQ(derived->rounding, path.rounding);
    // Unless a sum of both signs is clamped, integer blocks leave no trace.
    if (!input->is_integer() || (form.saturates && input->encoding == Encoding::signed_integer)) {
      EXPECT_EQ(probes.at("block").value, path.block);
    }
    if (input->exponent_bits == 8 || (*input == f16 && *form.accumulator == f16)) {
      EXPECT_EQ(probes.at("exponent_floor").value, path.exponent_floor);
    }
    EXPECT_EQ(disagreements(form, path, *derived), 0);
  }
}

/// Each is the model of 9.0 with one thing changed.
std::vector<Datapath> variations_of(const Datapath& hopper) {
  std::vector<Datapath> all(10, hopper);
  all[0].block = 4;
  all[1].aligned_bits = 24;
  all[2].aligned_bits = 26;
  all[3].exponent_floor += 1;
  all[4].rounding = hopper.rounding == Rounding::zero ? Rounding::nearest : Rounding::zero;
  all[5].flushes_subnormals = true;
  all[6].aligns_to_zero_products = true;
  all[7].normalises_subnormal_c = true;
  all[8].keeps_negative_zero = true;
  all[9].block = 8;
  return all;
}

TEST(MmaProbes, CharacteriseUnitsThatNoGpuHas) {
  for (const MmaForm& form :
       {MmaForm{Instruction::mma_sync, &bf16, &f32}, MmaForm{Instruction::mma_sync, &f16, &f16}}) {
    int index = 0;
    for (const Datapath& path : variations_of(find_tensor_core(90, form)->path)) {
      SCOPED_TRACE(std::string(form.input->name) + " " + std::to_string(index++));
      const auto derived = characterise(form, modelled_unit(form, path)).path;
      ASSERT_TRUE(derived);
      EXPECT_EQ(derived->block, path.block);
      EXPECT_EQ(derived->aligned_bits, path.aligned_bits);
      EXPECT_EQ(derived->rounding, path.rounding);
      EXPECT_EQ(derived->flushes_subnormals, path.flushes_subnormals);
      EXPECT_EQ(derived->aligns_to_zero_products, path.aligns_to_zero_products);
      EXPECT_EQ(derived->normalises_subnormal_c, path.normalises_subnormal_c);
      EXPECT_EQ(derived->keeps_negative_zero, path.keeps_negative_zero);
    }
  }
}

TEST(MmaProbes, ClaimNoBlockForAnExactUnit) {
  const auto [probes, derived] = characterise(half_into_single, [](const MmaCases& cases) {
    return std::vector{exact_dot(half_into_single, cases[0]).rounded};
  });
  EXPECT_FALSE(derived);
  EXPECT_EQ(by_name(probes).at("block").finding, "undetermined");
}

TEST(MmaProbes, ShowThatRaisingCCanLowerTheResult) {
  const auto& path = find_tensor_core(80, half_into_single)->path;
  const auto probes =
      by_name(characterise(half_into_single, modelled_unit(half_into_single, path)).probes);
  const auto& pair = probes.at("monotonic").witnesses;
  ASSERT_EQ(pair.size(), 2);
  EXPECT_LT(pair[0].inputs.back(), pair[1].inputs.back());
  EXPECT_GT(pair[0].got, pair[1].got);
}

Result examined_as_gpu(const MmaForm& form, const Datapath& path, int capability,
                       unsigned threads = 1) {
  Record record;
  record.request.study.emplace().cases = 45000;
  Progress progress;
  return examine_unit({record, threads, progress}, {form}, modelled_unit(form, path),
                      Origin::measured, capability);
}

TEST(MmaJudge, CatchesEveryPlantedDepartureFromTheModel) {
  const MmaForm form{Instruction::mma_sync, &bf16, &f32};
  const auto& hopper = find_tensor_core(90, form)->path;
  EXPECT_EQ(examined_as_gpu(form, hopper, 90).study->tensor->model_mismatches, 0);
  int index = 0;
  for (const Datapath& path : variations_of(hopper)) {
    const auto result = examined_as_gpu(form, path, 90);
    EXPECT_GT(result.study->tensor->model_mismatches, 0) << index++;
    EXPECT_FALSE(result.deviations.back().documented);
  }
}

TEST(MmaJudge, HoldsAnUnknownGpuAgainstWhatItsProbesImply) {
  const Datapath novel{Datapath::Scheme::aligned, 8, 27, Datapath::no_floor, 23, Rounding::nearest};
  const auto facts = *examined_as_gpu(half_into_single, novel, 140).study->tensor;
  EXPECT_EQ(facts.model, "probed");
  EXPECT_EQ(facts.model_mismatches, 0);
}

TEST(MmaJudge, DoesNotDependOnTheThreadCount) {
  const auto& path = find_tensor_core(80, half_into_single)->path;
  const auto one = examined_as_gpu(half_into_single, path, 80, 1);
  const auto three = examined_as_gpu(half_into_single, path, 80, 3);
  EXPECT_EQ(one.results_digest, three.results_digest);
  EXPECT_EQ(one.worst->inputs, three.worst->inputs);
  EXPECT_EQ(one.deviations.back().witness.inputs, three.deviations.back().witness.inputs);
}

}  // namespace
}  // namespace ulpscope::test
