#include "device/cuda/gpu.h"

#include "tests/trace/cases.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

std::string missing_for_trace() {
  const auto reason = missing_gpu();
  return reason.empty() ? missing_program("nvcc") : reason;
}

std::string built_cases(const Scratch& scratch, const std::string& name, const Words& flags) {
  Words command{"nvcc",
                "-std=c++20",
                "-g",
                "-arch=sm_" + std::to_string(Gpu::open(0).capability()),
                "tests/trace/programs/cases.cu",
                "-lcuda",
                "-lcublas",
                "-o",
                scratch.path(name)};
  command.insert(command.end(), flags.begin(), flags.end());
  const auto [failure, output] = run_to_completion(command, std::chrono::minutes(5));
  EXPECT_EQ(failure, "") << output;
  return scratch.path(name);
}

const std::string& cases_program() {
  static const Scratch scratch;
  static const std::string program = built_cases(scratch, "cases", {});
  return program;
}

class TraceOnGpu : public testing::TestWithParam<TraceCase> {};

TEST_P(TraceOnGpu, GivesThePlantedCause) {
  SKIP_IF(missing_for_trace());
  expect_verdict(GetParam(), {cases_program(), GetParam().program()});
}

INSTANTIATE_TEST_SUITE_P(Cuda, TraceOnGpu, testing::ValuesIn(cuda_cases), case_name);

class TraceOfFrameworkOnGpu : public testing::TestWithParam<TraceCase> {};

TEST_P(TraceOfFrameworkOnGpu, GivesThePlantedCause) {
  SKIP_IF(missing_gpu());
  const char* look =
      "import importlib.util as u; exit(not all(map(u.find_spec, ['torch', 'jax', 'cupy'])))";
  const bool has_all =
      missing_program("python3").empty() &&
      run_to_completion({"python3", "-c", look}, std::chrono::minutes(1)).failure.empty();
  SKIP_IF(has_all ? "" : "python3 lacks PyTorch, JAX or CuPy");
  expect_verdict(GetParam(), {"python3", "tests/trace/programs/frameworks.py", GetParam().name});
}

INSTANTIATE_TEST_SUITE_P(Python, TraceOfFrameworkOnGpu, testing::ValuesIn(framework_cases),
                         case_name);

TEST(TraceWithGpu, TheProgramPrintsWhatItDoesWithoutTrace) {
  SKIP_IF(missing_for_trace());
  for (const char* name : {"kinds-of-memory", "products", "graph"}) {
    const auto plain = run_to_completion({cases_program(), name}, std::chrono::minutes(1));
    const auto traced = run_trace({"--relaunch", "always"}, {cases_program(), name});
    EXPECT_EQ(traced.status, 0) << traced.out << traced.err;
    EXPECT_THAT(traced.out, testing::StartsWith(plain.output + "Every launch repeats"));
  }
}

/// Most GPUs refuse such memory, and then the program's failure gives the same status.
TEST(TraceWithGpu, AKernelThatWritesTheHostsPlainMemoryIsNoPass) {
  SKIP_IF(missing_for_trace());
  for (const char* name :
       {"plain", "plain-in-graph", "plain-in-structure", "plain-through-pointers"}) {
    EXPECT_EQ(run_trace({}, {cases_program(), name}).status, 2) << name;
  }
}

TEST(TraceWithGpu, AChildWithAnotherEnvironmentIsNoPass) {
  SKIP_IF(missing_for_trace());
  const auto traced = run_trace(
      {},
      {"sh", "-c", R"("$0" steady && env -u CUDA_INJECTION64_PATH "$0" atomic)", cases_program()});
  EXPECT_TRUE(is_refused(traced, "started cases without passing on its environment"));
}

TEST(TraceWithGpu, ABaselineShowsTheKernelThatAFlagChanges) {
  SKIP_IF(missing_for_trace());
  const Scratch scratch;
  const auto old =
      scratch.write("old.json", run_trace({}, {cases_program(), "constant"}).record.dump());
  EXPECT_EQ(run_trace({"--baseline", old}, {cases_program(), "constant"}).status, 0);
  const auto unfused = built_cases(scratch, "unfused", {"-fmad=false", "-cudart", "shared"});
  const auto changed = run_trace({"--baseline", old}, {unfused, "constant"});
  EXPECT_EQ(changed.status, 1) << changed.err;
  EXPECT_THAT(changed.out, HasSubstr("Launch 2 (add_offset) is the first that differs from the"));
}

TEST(TraceWithGpu, ASavedLaunchGoesThroughAuditToItsCause) {
  SKIP_IF(missing_for_trace());
  const Scratch scratch;
  const auto file = scratch.path("launch.npz");
  EXPECT_EQ(run_trace({"--save-launch", "2", "-o", file}, {cases_program(), "constant"}).status, 0);
  const auto audit = run({"audit", "tests/trace/programs/kernels.cu", "--function", "add_offset",
                          "--inputs", file, "-t", "gcc", "-t", "cuda"});
  EXPECT_THAT(answer_in(audit.out), HasSubstr("It comes from fused multiply-add.")) << audit.err;
}

}  // namespace
}  // namespace ulpscope::test
