#include <algorithm>

#include "device/library_candidates.h"
#include "device/pacing.h"
#include "support/error.h"
#include "support/shared_library.h"
#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

/// The seconds of each launch on a device that takes `cost(item)` for each item.
std::vector<double> launches_for(std::size_t total, std::size_t least,
                                 const std::function<double(std::size_t)>& cost) {
  std::vector<double> launches;
  std::size_t next = 0;
  launch_in_pieces(total, least, [&](std::size_t first, std::size_t count) {
    EXPECT_EQ(first, next);
    double seconds = 0;
    for (; next < first + count; ++next) {
      seconds += cost(next);
    }
    return launches.emplace_back(seconds);
  });
  EXPECT_EQ(next, total);
  return launches;
}

TEST(Pacing, NoLaunchOfASlowCardNearsTheWatchdog) {
  // A search of three minutes, and a sweep that meets inputs a thousand times as slow.
  EXPECT_LT(std::ranges::max(launches_for(4096, 3, [](auto) { return 0.05; })), 0.2);
  EXPECT_LT(std::ranges::max(
                launches_for(65536, 3, [](auto item) { return item < 30000 ? 2e-6 : 2e-3; })),
            0.5);
}

TEST(Pacing, AFastCardSoonGetsLargeLaunches) {
  EXPECT_LT(launches_for(65536, 132, [](auto) { return 2e-7; }).size(), 12);
  EXPECT_EQ(launches_for(65536, 65536, [](auto) { return 1.0; }).size(), 1);
}

std::string complaint_about(const Words& candidates) {
  try {
    const SharedLibrary library(candidates, "it is missing");
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(SharedLibrary, GivesTheLoadersReasonForAFileThatIsThere) {
  const Scratch scratch;
  const auto broken = scratch.write("libbroken.so", std::string(4096, 'x'));
  EXPECT_EQ(complaint_about({"libulpscope-absent.so", scratch.path("absent.so")}), "it is missing");
  EXPECT_THAT(complaint_about({"libulpscope-absent.so", broken}),
              HasSubstr(broken + " failed: invalid ELF header"));
  EXPECT_THAT(complaint_about({scratch.path("absent.so")}), HasSubstr("No such file"));
}

TEST(NvidiaLibraries, AreFoundInCondaAndInPipsWheels) {
  SKIP_IF(missing_program("python3"));
  const Scratch scratch;
  const auto found_through = [&](const std::string& variable, const std::string& folder) {
    const auto root = scratch.path(variable + std::to_string(folder.size()));
    std::filesystem::create_directories(root + folder);
    std::filesystem::copy_file(build_folder() / "full-gpu/libcuda.so.1",
                               root + folder + "/libmade.so");
    ::setenv(variable.c_str(), root.c_str(), 1);
    load_nvidia_library("ULPSCOPE_MADE", {"libmade.so"}, "it is missing")["cuInit"];
    std::_Exit(0);
  };
  EXPECT_EXIT(found_through("CONDA_PREFIX", "/lib"), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(found_through("PYTHONPATH", "/nvidia/cuda_nvrtc/lib"), testing::ExitedWithCode(0),
              "");
  EXPECT_THROW(load_nvidia_library("ULPSCOPE_MADE", {"libmade.so"}, "it is missing"), Error);
}

TEST(Srun, TasksWithoutMpiDoNotEachSweepEverything) {
  const std::string sweep = "sweep sqrt -t host --format f32 --range 1:1.01";
  const Words task{"SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=1"};
  EXPECT_TRUE(is_refused(run_json(sweep, {}, task), "--mpi=pmix"));
  EXPECT_EQ(run_json(sweep + " --shard 2/4", {}, task).status, 0);
  EXPECT_EQ(run_json(sweep, {}, {"SLURM_STEP_NUM_TASKS=1"}).status, 0);
  EXPECT_EQ(run_json(sweep, {}, {"SLURM_STEP_NUM_TASKS=4", "SLURM_PTY_PORT=1"}).status, 0);
}

TEST(X87, ShowsExcessPrecisionWhereLoopsAreVectorised) {
  SKIP_IF(missing_x86_feature("fma"));
  // GCC 16 does at -O2 what every version does with this flag.
  const auto checked = run_json("check -t host:x87 --op add --format f64", {},
                                {"CXX=g++ -ftree-vectorize -fvect-cost-model=dynamic"});
  ASSERT_EQ(checked.status, 0) << checked.err;
  EXPECT_TRUE(kinds_in(checked.record.at("results").at(0)).contains("excess-precision"));
}

TEST(GpuShortLaunches, GiveTheResultsOfWholeOnes) {
  SKIP_IF(missing_gpu());
  for (const char* words :
       {"sweep sin lgamma -t cuda", "sweep log --format f64 -t cuda --cases 10000000000"}) {
    const auto whole = run_json(words);
    ASSERT_FALSE(whole.record.at("results").empty()) << whole.err;
    EXPECT_EQ(run_json(words, {}, {"ULPSCOPE_SHORT_LAUNCHES=1"}).record.at("results"),
              whole.record.at("results"));
  }
  const std::string sums =
      "check -t cuda --op sum,dot --format f32,f64 --method sequential --terms 3000001";
  const auto whole = run_json(sums).record.at("results");
  const auto divided = run_json(sums, {}, {"ULPSCOPE_SHORT_LAUNCHES=1"}).record.at("results");
  ASSERT_EQ(whole.size(), 4);
  for (std::size_t index = 0; index < whole.size(); ++index) {
    EXPECT_EQ(divided.at(index).at("worst"), whole[index].at("worst"));
  }
}

}  // namespace
}  // namespace ulpscope::test
