#include "device/spread_target.h"
#include "src/commands/devices/loads.h"
#include "src/commands/sweep/enumeration.h"
#include "src/commands/sweep/plan.h"
#include "src/commands/sweep/search.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

TEST(DevicesOnGpu, TheDriverAgreesWithTheTableOfArchitectures) {
  SKIP_IF(missing_gpu());
  const auto gpu = run_json("devices").record["devices"][1];
  auto architecture = "sm_" + gpu["capability"].get<std::string>();
  std::erase(architecture, '.');
  const auto card =
      run_json("devices --mhz 1000", {architecture, "--sms", gpu["compute_units"].dump()})
          .record["devices"][0];
  EXPECT_EQ(gpu["resident_threads"], card["resident_threads"]);
  EXPECT_EQ(gpu["warp_size"], card["warp_size"]);
}

TEST(DevicesOnGpu, EveryLoadPassesAndEveryFaultIsTracedToOneSm) {
  SKIP_IF(missing_gpu());
  const std::string command = "devices burn -t cuda --seconds 0.5 --memory 2";
  EXPECT_EQ(run_json(command).status, 0);
  for (const char* fault : {"bit", "nan"}) {
    const auto [status, out, err, record] = run_json(command, {"--inject", fault});
    EXPECT_EQ(status, 1);
    for (const auto& load : record["devices"][0]["burn"]["loads"]) {
      ASSERT_GT(load["errors"], 0) << fault << " " << load;
      EXPECT_LT(load["first"][0]["unit"], record["devices"][0]["compute_units"]);
    }
  }
}

TEST(DevicesOnGpu, TheShapesOfCapability75GiveTheKnownAnswers) {
  SKIP_IF(missing_gpu());
  devices::DeviceUnderTest tested("cuda");
  SKIP_IF(tested.gpu()->capability() < 80 ? "this GPU is older than 8.0" : "");
  for (const int capability : {75, 80}) {
    for (const Format* format : devices::tensor_formats(capability)) {
      EXPECT_EQ(tensor_load(tested, *format, capability, devices::Fault::none)().log.errors, 0)
          << format->name;
      EXPECT_EQ(tensor_load(tested, *format, capability, devices::Fault::bit)().log.errors, 1)
          << format->name;
    }
  }
}

TEST(DevicesOnGpu, BenchFallsBackOnItsOwnKernelsWithoutCublas) {
  SKIP_IF(missing_gpu());
  const auto [status, out, err, record] =
      run_json("devices bench -t cuda --only tensor --seconds 0", {}, {"ULPSCOPE_CUBLASLT=/none"});
  EXPECT_EQ(status, 0) << err;
  EXPECT_EQ(record["devices"][0]["measurements"][0]["test"], "mma");
  EXPECT_THAT(err, testing::HasSubstr("cuBLASLt was not found"));
}

/// The one GPU stands in for two, which shows how the judges' work is cut and joined.
TEST(DevicesOnGpu, AJudgeCutIntoPiecesGivesTheSameFigures) {
  SKIP_IF(missing_gpu());
  const auto spec = parse_target("cuda");
  const auto figures = [&](const std::string& format, std::size_t devices) {
    std::vector<std::unique_ptr<Target>> twins(devices);
    std::ranges::generate(twins, [&] { return open_target(spec); });
    sweep::Options options;
    options.request.ops = {"exp"};
    options.request.format = format;
    const auto plan = plan_sweep(options);
    const Subject& subject = plan.subjects[0];
    std::vector<std::unique_ptr<sweep::SweptFunction>> builds;
    builds.push_back(std::make_unique<sweep::SweptFunction>(
        subject, TargetRecipe{spec}, std::make_shared<SpreadTarget>(std::move(twins)),
        plan.kernel_for(subject), devices));
    sweep::Checkpoint unused("", "unused");
    sweep::Record record;
    record.results = format == "f32"
                         ? enumerate(builds, {}, unused, [](double) {}).outcome.results
                         : std::vector{search(*builds[0], {{}, {}, 1ULL << 33, {}}, [](double) {})};
    return record_as_json(record);
  };
  EXPECT_EQ(figures("f32", 3), figures("f32", 1));
  EXPECT_EQ(figures("f64", 3), figures("f64", 1));
}

}  // namespace
}  // namespace ulpscope::test
