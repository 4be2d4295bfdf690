#include <fmt/core.h>

#include <bit>
#include <fstream>

#include "support/text.h"
#include "tests/audit/audit_harness.h"

namespace ulpscope::test {
namespace {

using testing::Contains;

const std::string strict = "gcc:-O2 -ffp-contract=off";

// The kinds that stand for the recorded causes.
const std::map<std::string, std::string> kinds{{"fma-contraction", "contraction"},
                                               {"reassociation", "reassociation"},
                                               {"ftz-daz", "flushed-result"},
                                               {"x87-excess-precision", "excess-precision"},
                                               {"constant-folding", "constant-folding"},
                                               {"libm-implementation", "math-library"},
                                               {"approximate-intrinsic", "approximation"},
                                               {"literal-precision", "narrowed-operands"},
                                               {"float-to-int-undefined", "integer-conversion"},
                                               {"minmax-nan", "finite-math"},
                                               {"minmax-signed-zero", "signed-zero"},
                                               {"tf32", "narrowed-operands"},
                                               {"narrow-accumulator", "narrowed-operands"},
                                               {"atomic-order", "order-dependent"},
                                               {"complex-limited-range", "class-change"}};

Json recorded_cases() { return Json::parse(std::ifstream(public_data("mismatches/cases.json"))); }

std::string file_of(const Json& one) {
  return public_data("mismatches/" + one.at("id").get<std::string>() + ".c");
}

std::string point_of(const Json& one) {
  Words values;
  for (const auto& [name, value] : one.at("inputs").items()) {
    values.push_back(name + "=" + value.dump());
    std::erase(values.back(), '"');
  }
  return join(values, ",");
}

std::string deviating_config(const Json& one) {
  auto config = "[targets.other]\ncompiler = " + one.at("deviating_compiler").dump() +
                "\nflags = " + one.at("deviating_flags").dump() + "\n";
  const Json environment = one.value("deviating_env", Json::object());
  for (const auto& [name, value] : environment.items()) {
    config += "environment." + name + " = " + value.dump() + "\n";
  }
  return config;
}

TEST(RecordedMismatches, EachThatAFlagTriggersIsFoundWithItsCauseAndGivesTheRecordedBits) {
  SKIP_IF(missing_public_data());
  SKIP_IF(missing_program("clang++"));
  SKIP_IF(missing_x86_feature("fma"));
  int audited = 0;
  for (const auto& one : recorded_cases()) {
    if (!one.contains("deviating_flags")) {
      continue;
    }
    SCOPED_TRACE(one.at("id").get<std::string>());
    const Scratch scratch;
    const Words targets{"-t",    strict,     "-t",
                        "other", "--config", scratch.write("a.toml", deviating_config(one))};
    const auto searched = audit(file_of(one), "--function f", targets);
    ASSERT_EQ(searched.status, 1) << searched.err;
    EXPECT_THAT(causes_in(searched.record), Contains(kinds.at(one.at("cause"))));
    EXPECT_FALSE(causes_in(searched.record).contains("unexplained"));

    const auto witness =
        audit(file_of(one), "--at " + point_of(one), targets).record.at("witnesses").at(0);
    EXPECT_EQ(one.at("strict_bits"), got(witness, strict));
    // The estimate of 1 / sqrt(x) is each CPU vendor's own.
    if (one.at("id") != "26_approx_rsqrt") {
      EXPECT_EQ(one.at("deviating_bits"), got(witness, "other"));
      EXPECT_THAT(witness.at("causes").get<Names>(), Contains(kinds.at(one.at("cause"))));
    }
    ++audited;
  }
  EXPECT_EQ(audited, 18);
}

void expect_h100_results(const std::string& platform) {
  int differing = 0;
  for (const auto& one : recorded_cases()) {
    if (!one.contains("h100")) {
      continue;
    }
    SCOPED_TRACE(one.at("id").get<std::string>());
    Words targets{"-t", strict};
    for (const auto& [mode, bits] : one.at("h100").items()) {
      targets.insert(targets.end(), {"-t", platform + ":" + mode});
    }
    const auto replayed = audit(file_of(one), "--at " + point_of(one), targets);
    ASSERT_THAT(replayed.status, testing::AnyOf(0, 1)) << replayed.err;
    std::string deviating;
    for (const auto& [mode, bits] : one.at("h100").items()) {
      EXPECT_EQ(bits, got(replayed.record.at("witnesses").at(0), platform + ":" + mode)) << mode;
      deviating = deviating.empty() && bits != one.at("strict_bits") ? mode : deviating;
    }
    if (!deviating.empty()) {
      const auto searched =
          audit(file_of(one), "", {"-t", strict, "-t", platform + ":" + deviating});
      EXPECT_THAT(causes_in(searched.record), Contains(kinds.at(one.at("cause"))));
      ++differing;
    }
  }
  EXPECT_EQ(differing, 8);
}

TEST(RecordedMismatches, TheModelGivesTheH100sBitsAndCauses) {
  SKIP_IF(missing_public_data());
  SKIP_IF(missing_program("clang++"));
  SKIP_IF(missing_nvrtc());
  expect_h100_results("sm_90");
}

TEST(RecordedMismatches, AGpuGivesTheH100sBitsAndCauses) {
  SKIP_IF(missing_public_data());
  SKIP_IF(missing_program("clang++"));
  SKIP_IF(missing_gpu());
  expect_h100_results("cuda");
}

TEST(FpBench, AllAreAuditedButThoseThatDoNotEnd) {
  SKIP_IF(missing_public_data());
  SKIP_IF(missing_x86_feature("fma"));
  Names refused;
  int audited = 0;
  for (const auto& file : files_in(public_data("fpbench"), ".fpcore")) {
    // The tolerance spares the time that explaining so many functions takes.
    const auto finished =
        run_json("audit -t gcc -t gcc:fma --cases 2000 --seconds 0.3 --max-ulp 1e19", {file});
    ASSERT_THAT(finished.status, testing::AnyOf(0, 1)) << finished.err;
    for (const auto& function : finished.record.at("functions")) {
      if (function.contains("refused")) {
        refused.insert(function.at("name").get<std::string>());
      } else {
        audited += function.at("targets").at(1).at("cases") > 0 ? 1 : 0;
      }
    }
  }
  // The eigenvalue iteration does not converge on the first inputs drawn from its precondition.
  EXPECT_EQ(refused, (Names{"Circle", "Eigenvalue Computation", "Euler Oscillator", "Filter"}));
  EXPECT_EQ(audited, 132);
}

TEST(FpBench, RumpsExampleHasItsPublishedValue) {
  SKIP_IF(missing_public_data());
  SKIP_IF(missing_program("clang++"));
  const auto record =
      audit(public_data("fpbench/rump.fpcore"), "-t gcc -t clang --at a=77617,b=33096").record;
  ASSERT_EQ(record.at("witnesses").size(), 3);
  for (const auto& witness : record.at("witnesses")) {
    EXPECT_EQ(witness.at("exact"),
              fmt::format("{:#x}", std::bit_cast<std::uint64_t>(-54767.0 / 66192)));
    EXPECT_NE(witness.at("exact"), got(witness, "gcc"));
  }
}

}  // namespace
}  // namespace ulpscope::test
