#include <fmt/core.h>

#include "device/cuda/nvrtc.h"
#include "src/targets/operation_build.h"
#include "support/text.h"
#include "tests/harness.h"
#include "tests/model/every_input.h"
#include "tests/model/recording.h"

// The model of 9.0 against what real H100s gave.
namespace ulpscope::test {
namespace {

class RecordedH100 : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_nvrtc());
    SKIP_IF(nvrtc::version() == recorded_compiler
                ? ""
                : fmt::format("the recordings are of {}", recorded_compiler));
  }
};

TEST_F(RecordedH100, EveryOperationInstructionAndProgramGivesItsDigestInEveryMode) {
  const auto digests = read_digests();
  const auto trials = recorded_trials();
  for (std::size_t mode = 0; mode < recorded_modes.size(); ++mode) {
    const auto outputs = run_trials("sm_90:" + recorded_modes[mode], trials);
    std::size_t compared = 0;
    for (std::size_t index = 0; index < trials.size(); ++index) {
      const auto recorded = digests.find(trials[index].name);
      if (recorded != digests.end() && std::ranges::count(outputs[index].uncertain, 1) == 0) {
        ++compared;
        EXPECT_EQ(digest_of(outputs[index]), recorded->second.at(mode))
            << trials[index].name << " " << recorded_modes[mode];
      }
    }
    EXPECT_GE(compared, digests.size() * 95 / 100);
  }
}

TEST_F(RecordedH100, EverySpecialOperandGivesThePublishedBits) {
  SKIP_IF(missing_public_data());
  std::map<std::string, std::map<std::string, std::vector<Words>>> recorded;
  for (const auto& row : csv_rows(public_data("h100/special-operands.csv"))) {
    recorded[row[0]][row[1]].push_back(row);
  }
  std::size_t compared = 0;
  for (const auto& [mode, by_operation] : recorded) {
    std::vector<Trial> trials;
    for (const auto& [name, rows] : by_operation) {
      const Kernel kernel = name == "mul_sub" ? kernel_of(name, f32, "result = a * a - b")
                                              : kernel_for({find_operation(name), &f32});
      trials.push_back({name, kernel, Cases(f32, kernel.arity, rows.size())});
      for (std::size_t index = 0; index < rows.size(); ++index) {
        trials.back().cases.set(index, std::array<Bits, 4>{*from_hex(rows[index][2]),
                                                           from_hex(rows[index][3]).value_or(0)});
      }
    }
    const auto outputs = run_trials("sm_90:" + mode, trials);
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
      const auto& rows = by_operation.at(trials[trial].name);
      for (std::size_t index = 0; index < rows.size(); ++index, ++compared) {
        EXPECT_EQ(to_hex(f32, outputs[trial].results[index]), "0x" + rows[index][4])
            << join(rows[index], " ");
      }
    }
  }
  EXPECT_EQ(compared, 4794);
}

TEST_F(RecordedH100, EveryPublishedProgramGivesItsBitsInThreeModes) {
  SKIP_IF(missing_public_data());
  const auto programs = Json::parse(read_file(public_data("h100/programs.json")));
  std::vector<Trial> trials;
  for (const auto& program : programs) {
    const auto source = program.at("source").get<std::string>();
    const Format& format = source.find("double f(") != std::string::npos ? f64 : f32;
    const auto name = fmt::format("published{}", trials.size());
    const auto body = join(split(source.substr(source.find('{')), "\n"), " ");
    trials.push_back({name, kernel_of(name, format, "result = [&] " + body + "()"),
                      Cases(format, 4, program.at("inputs").size())});
    for (std::size_t index = 0; index < program.at("inputs").size(); ++index) {
      std::array<Bits, 4> operands{};
      std::ranges::transform(program.at("inputs")[index], operands.begin(), [&](const Json& text) {
        return encode(format, from_double(std::stod(text.get<std::string>())));
      });
      trials.back().cases.set(index, operands);
    }
  }
  for (const std::string mode : {"default", "no-fma", "fast-math"}) {
    const auto outputs = run_trials("sm_90:" + mode, trials);
    for (std::size_t trial = 0; trial < trials.size(); ++trial) {
      const auto& expected = programs[trial].at("h100").at(mode);
      for (std::size_t index = 0; index < expected.size(); ++index) {
        EXPECT_EQ(to_hex(*trials[trial].kernel.result, outputs[trial].results[index]),
                  expected[index].get<std::string>())
            << mode << " " << trials[trial].name;
      }
    }
  }
}

// GpuModel has the test of them all.
TEST_F(RecordedH100, ASampleOfThePublishedSumsOverEveryInput) {
  SKIP_IF(missing_public_data());
  int compared = 0;
  for (const auto& [mode, kernel, bit_sum] : published_sums()) {
    if (kernel.operation == "lg2_approx_ftz_f32" ||
        (kernel.operation == "exp" && mode == "default")) {
      EXPECT_EQ(run_every_input(kernel, {"sm_90:" + mode}).bit_sum, bit_sum) << kernel.operation;
      ++compared;
    }
  }
  EXPECT_EQ(compared, 2);
}

}  // namespace
}  // namespace ulpscope::test
