#include <csignal>
#include <thread>

#include "device/cuda/cuda_mma.h"
#include "device/cuda/nvrtc.h"
#include "device/embedded_file.h"
#include "src/commands/devices/loads.h"
#include "tests/devices/pocl.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

double peak(const Json& device, const std::string& unit, const std::string& format,
            const char* key = "dense_tera_ops") {
  for (const auto& one : device["peaks"]) {
    if (one["unit"] == unit && one["format"] == format) {
      return one.value(key, 0.0);
    }
  }
  return 0;
}

Json card(const std::string& words) { return run_json("devices " + words).record["devices"][0]; }

TEST(Devices, ACardThatIsNotHereHasItsDataSheetsRates) {
  const auto t4 = card("sm_75 --sms 40 --mhz 1590");
  EXPECT_EQ(t4["origin"], "modelled");
  EXPECT_EQ(t4["resident_threads"], 40 * 1024);
  EXPECT_NEAR(peak(t4, "lanes", "f32"), 8.1, 0.05);
  EXPECT_NEAR(peak(t4, "tensor", "f16"), 65, 0.5);
  EXPECT_NEAR(peak(t4, "tensor", "i8"), 130, 1);
  EXPECT_NEAR(peak(t4, "tensor", "i4"), 260, 1);
  EXPECT_EQ(peak(t4, "tensor", "f16", "sparse_tera_ops"), 0);

  const auto a100 = card("SM_80 --sms 108 --mhz 1410");
  EXPECT_NEAR(peak(a100, "lanes", "f64"), 9.7, 0.05);
  EXPECT_NEAR(peak(a100, "tensor", "tf32"), 156, 0.5);
  EXPECT_NEAR(peak(a100, "tensor", "bf16", "sparse_tera_ops"), 624, 0.5);
  EXPECT_NEAR(peak(card("sm_90 --sms 132 --mhz 1830"), "tensor", "e4m3"), 1978.9, 0.1);
  EXPECT_NEAR(peak(card("sm_86 --sms 82 --mhz 1695 --geforce"), "tensor", "f16"), 71,
              0.5);  // RTX 3090
  EXPECT_EQ(peak(card("sm_35 --sms 1 --mhz 1000 --geforce"), "lanes", "f64", "per_clock"), 16);
}

TEST(Devices, BadOptionsAreRefused) {
  for (const auto& [words, message] :
       {std::pair{"sm_74 --sms 1 --mhz 1", "no architecture 'sm_74'"},
        {"sm_75", "--sms 40"},
        {"--sms 3", "name its architecture"},
        {"burn --memory 100%", "percentage"},
        {"burn --only cache", "--only takes"},
        {"burn --inject heat", "bit or nan"},
        {"bench -t host:ftz", "is no device"},
        {"bench -t gpu*", "wildcards"}}) {
    EXPECT_TRUE(is_refused(run(split(std::string("devices ") + words)), message));
  }
}

TEST(Devices, ListsTheCpuAndEachOpenClDeviceWithItsClaimsKept) {
  SKIP_IF(missing_pocl());
  const auto [status, out, err, record] = run_json("devices", {}, on_pocl(2));
  EXPECT_EQ(status, 0);
  EXPECT_EQ(record["devices"][0]["kind"], "cpu");
  EXPECT_EQ(record["environment"]["compilers"][0]["target"], "host");
  EXPECT_EQ(record["devices"].back()["target"], "opencl1");
  for (const auto& claim : record["devices"].back()["claims"]) {
    EXPECT_EQ(claim["claimed"], claim.value("observed", false)) << claim;
  }
  EXPECT_EQ(record_as_json(record_from_json<devices::Record>(out)), out);
}

TEST(Burn, ASoundCpuPassesAndEachInjectedFaultIsCaught) {
  SKIP_IF(missing_x86_feature("fma"));
  const std::string burn = "devices burn -t host --seconds 0.2 --memory 0.1";
  const auto sound = run_json(burn);
  EXPECT_EQ(sound.status, 0) << sound.err;
  for (const char* fault : {"bit", "nan"}) {
    const auto [status, out, err, record] = run_json(burn, {"--inject", fault});
    EXPECT_EQ(status, 1);
    EXPECT_THAT(err, HasSubstr("FAULTY: host"));
    ASSERT_EQ(record["devices"][0]["burn"]["loads"].size(), 3);
    for (const auto& load : record["devices"][0]["burn"]["loads"]) {
      EXPECT_GT(load["errors"], 0) << fault << " " << load;
      EXPECT_EQ(load["by_unit"][0]["errors"], load["errors"]);
    }
  }
}

TEST(Burn, NoWorkIsNoPass) {
  EXPECT_TRUE(is_refused(run(split("devices burn -t host --seconds 0 --memory 0")),
                         "no work was done on host"));
  EXPECT_TRUE(
      is_refused(run(split("devices burn -t host --only tensor")), "no work was done on host"));
  EXPECT_TRUE(is_refused(run(split("devices burn -t cuda99")), "cuda99 could not run"));
}

TEST(Burn, CtrlCEndsItWithARecord) {
  Running burn(split("devices burn -t host --seconds 600 --only memory --memory 0.1 --json -"));
  std::this_thread::sleep_for(std::chrono::seconds(2));
  burn.send(SIGINT);
  const auto finished = burn.finish();
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(finished.record["interrupted"], true);
}

/// Repeats of such a device agree with each other, and lie within any tolerance of the truth.
TEST(Burn, ADeviceThatNeverFusesIsFoundAmongSoundOnes) {
  SKIP_IF(missing_pocl());
  const auto lies =
      on_lying_pocl({"LIE_OPTION=-DULPSCOPE_CONTRACT=0", "LIE_REPLACE=#define fmaf fma",
                     "LIE_WITH=#ifdef ULPSCOPE_CONTRACT\n#define fmaf(a, b, c) ((a) * (b) + "
                     "(c))\n#else\n#define fmaf fma\n#endif"},
                    2);
  const auto burnt = run_json("devices burn -t opencl* --seconds 0.1 --only arithmetic", {}, lies);
  EXPECT_EQ(burnt.status, 1);
  EXPECT_THAT(burnt.err,
              testing::AllOf(HasSubstr("FAULTY: opencl1 did"), HasSubstr("in f32 arithmetic"),
                             Not(HasSubstr("On opencl:"))));
  const auto measured =
      run_json("devices bench -t opencl1 --seconds 0 --only arithmetic", {}, lies);
  EXPECT_EQ(measured.status, 1);
  EXPECT_THAT(measured.err, HasSubstr("f32 fma gave wrong results"));
}

TEST(Burn, WorkThatADeviceLeavesOutIsAnError) {
  SKIP_IF(missing_pocl());
  const auto finished = run_json(
      "devices burn -t opencl --seconds 0.1 --only memory --memory 0.1", {},
      on_lying_pocl({"LIE_REPLACE=if (THREAD == 0)", "LIE_WITH=if (THREAD == 0 && GROUP != 1)"}));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("groups ran to their end"));
}

TEST(Bench, VerifiesAllThatItMeasures) {
  SKIP_IF(missing_pocl());
  const auto [status, out, err, record] =
      run_json("devices bench -t host -t opencl --seconds 0", {}, on_pocl());
  EXPECT_EQ(status, 0) << err;
  Names tests;
  for (const auto& one : record["devices"][1]["measurements"]) {
    tests.insert(one["test"].get<std::string>());
    EXPECT_GT(one["rate"], 0);
  }
  EXPECT_THAT(tests, testing::IsSupersetOf({"fma", "copy", "upload", "download", "exp"}));

  const auto spoilt = run_json(
      "devices bench -t opencl --seconds 0 --only memory", {},
      on_lying_pocl({"LIE_REPLACE=to[PAIR_AT(k, pairs_copied)] = pairs[k];",
                     "LIE_WITH=if (GROUP != 7) to[PAIR_AT(k, pairs_copied)] = pairs[k];"}));
  EXPECT_EQ(spoilt.status, 1);
  EXPECT_THAT(spoilt.err, HasSubstr("copy gave wrong results"));
}

TEST(Conditions, SumUpTheReadings) {
  using Reasons = std::vector<std::string>;
  const auto seen = devices::conditions_in(
      {{1980, 40, {}, Reasons{}, 5, 0}, {1400, 85, {}, Reasons{"heat"}}, {1900, 80, {}, {}, 7, 0}});
  EXPECT_EQ(seen.mhz, 1900);
  EXPECT_EQ(seen.lowest_mhz, 1400);
  EXPECT_EQ(seen.highest_celsius, 85);
  EXPECT_EQ(seen.throttled_share, 0.5);
  EXPECT_EQ(seen.ecc_corrected, 2);
}

TEST(LoadSources, CompileForOtherGenerations) {
  SKIP_IF(missing_nvrtc());
  for (const int capability : {75, 89}) {
    const auto source = embedded_file("load_layout.h").text + embedded_file("loads.cu").text +
                        mma_definitions({Instruction::mma_sync, &i4, &i32}, capability) +
                        embedded_file("cuda_tensor_load.cu").text;
    EXPECT_THAT(nvrtc::compile({{"loads.cu", source}}, nvrtc::options_for(capability, {})),
                HasSubstr("chains_f16"));
  }
}

}  // namespace
}  // namespace ulpscope::test
