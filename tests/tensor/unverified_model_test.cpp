#include <gtest/gtest.h>

#include <algorithm>

#include "device/model/tensor_core.h"
#include "src/commands/check/studies/mma_study.h"
#include "src/judge/exact_dot.h"
#include "src/judge/tensor_allowance.h"
#include "vectors/mma_cases.h"

namespace ulpscope::test {
namespace {

using namespace check;

const MmaForm unverified_form{Instruction::mma_sync, &f16, &f32};

Result examined_unverified(const MmaForm& form, const MmaUnit& unit, int capability) {
  Record record;
  record.request.study.emplace().cases = 4000;
  Progress progress;
  return examine_unit({record, 1, progress}, {form}, unit, Origin::measured, capability);
}

bool is_finding(const Result& result) {
  return !std::ranges::all_of(result.deviations, &Deviation::documented);
}

MmaUnit unit_of(int capability, const MmaForm& form = unverified_form) {
  return modelled_unit(form, find_tensor_core(capability, form)->path);
}

TEST(UnverifiedModel, AnotherWayOfAddingIsAFindingOnlyAgainstRecordings) {
  for (const int capability : {75, 120}) {
    const auto result = examined_unverified(unverified_form, unit_of(70), capability);
    EXPECT_GT(result.study->tensor->model_mismatches, 0);
    EXPECT_FALSE(is_finding(result));
  }
  EXPECT_TRUE(is_finding(examined_unverified(unverified_form, unit_of(70), 80)));
  EXPECT_TRUE(is_finding(examined_unverified(unverified_form, unit_of(70), 90)));
}

TEST(UnverifiedModel, ACornerThatOnlyTheH100ShowsBindsNoOtherCard) {
  for (const int capability : {80, 90}) {
    auto path = find_tensor_core(capability, unverified_form)->path;
    path.aligns_to_zero_products = path.flushes_subnormals = path.keeps_negative_zero = true;
    const auto result =
        examined_unverified(unverified_form, modelled_unit(unverified_form, path), capability);
    EXPECT_GT(result.study->tensor->model_mismatches, 0);
    EXPECT_EQ(is_finding(result), capability == 90);
  }
}

TEST(UnverifiedModel, AllowsEveryKnownUnit) {
  for (const TensorCore& row : all_tensor_cores()) {
    const auto cases = adversarial_mma_cases(row.form, 5, 0, 600);
    for (std::size_t index = 0; index < cases.size(); ++index) {
      const Word got = model_dot(row.form, row.path, cases[index]);
      if (got != exact_dot(row.form, cases[index]).rounded) {
        ASSERT_TRUE(may_depart_from_model(nullptr, row.form, cases[index], got))
            << row.capability << " " << row.input->name << ">" << row.form.accumulator->name << " "
            << index;
      }
    }
  }
}

TEST(UnverifiedModel, StillCatchesAUnitThatIsBroken) {
  for (const MmaForm& form : {unverified_form, MmaForm{Instruction::mma_sync, &i8, &i32}}) {
    const MmaUnit with_stuck_bit = [&, unit = unit_of(75, form)](const MmaCases& cases) {
      auto results = unit(cases);
      for (Word& result : results) {
        result |= cases.size() > 100 ? 0x1000 : 0;  // The probes see nothing wrong.
      }
      return results;
    };
    EXPECT_TRUE(is_finding(examined_unverified(form, with_stuck_bit, 75)));
    EXPECT_TRUE(is_finding(examined_unverified(form, with_stuck_bit, 0)));
  }
}

}  // namespace
}  // namespace ulpscope::test
