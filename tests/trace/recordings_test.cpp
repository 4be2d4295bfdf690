#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>
#include <thread>

#include "device/trace/log_format.h"
#include "src/arrays/array_file.h"
#include "src/commands/trace/recording.h"
#include "tests/trace/cases.h"

// The whole command, with a program that only hands in the logs of a run on a real GPU.
namespace ulpscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// `then` is more for its shell to do.
Words replay_of(const std::string& name, const std::string& then = "") {
  return {"sh", "-c", R"(cp "$0/${_ULPSCOPE_TRACE##*/}"/*.log "$_ULPSCOPE_TRACE"; )" + then,
          "tests/trace/recordings/" + name};
}

Finished run_trace_plainly(Words options, const Words& command, const Words& settings = {}) {
  options.insert(options.begin(), "trace");
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  return run(options, settings);
}

class TraceRecording : public testing::TestWithParam<TraceCase> {};

TEST_P(TraceRecording, GivesThePlantedCause) {
  expect_verdict(GetParam(), replay_of(GetParam().name));
}

std::vector<TraceCase> recorded_cases() {
  auto all = cuda_cases;
  std::ranges::copy_if(framework_cases, std::back_inserter(all), [](const TraceCase& one) {
    return one.name == "convolutions" || one.name == "jax" || one.name == "seed-on-gpu";
  });
  all.push_back(
      {"tuned-jax", 1, "other-launches", "a graph", "trials of XLA's autotuner were left out"});
  return all;
}

INSTANTIATE_TEST_SUITE_P(All, TraceRecording, testing::ValuesIn(recorded_cases()), case_name);

TEST(Trace, TheRecordHasTheLaunchItsShapeItsRangeAndItsSpread) {
  const auto record = run_trace({}, replay_of("atomic")).record;
  EXPECT_EQ(record.at("launches"), 4);
  const auto& difference = record.at("first_difference");
  EXPECT_EQ(difference.at("launch"), 3);
  EXPECT_EQ(difference.at("kernel"), "atomic_sum");
  EXPECT_EQ(difference.at("grid"), "256");
  EXPECT_EQ(difference.at("range"), "summing");
  const auto& spread = record.at("culprits").at(0).at("spreads").at(0);
  EXPECT_EQ(spread.at("parameter"), 2);
  EXPECT_THAT(spread.at("max_distance").get<double>(),
              testing::AllOf(testing::Gt(0), testing::Lt(200)));
}

TEST(Trace, AFirstRunThatAloneDoesOtherWorkMayHaveFilledACache) {
  const auto later =
      R"(case $_ULPSCOPE_TRACE in */1) ;; *) cp "$0"/../nan/1/1.log "$_ULPSCOPE_TRACE"; esac)";
  const auto finished = run_trace({}, replay_of("steady", later));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.record.at("notes").dump(), HasSubstr("may only have filled a cache"));
  EXPECT_EQ(run_trace({}, replay_of("tuned")).record.at("notes"), Json::array());
}

TEST(Trace, OtherAddressesAreNoPassUnlessTheKernelIsLaunchedAgain) {
  EXPECT_TRUE(is_refused(run_trace({"--relaunch", "never"}, replay_of("half-a-pointer")),
                         "launch 4 (clear_half) left other addresses in memory"));
}

/// The log of a process that does the same afterwards, with another name for one kernel.
std::string as_later_process(std::string log, const std::string& name, const std::string& other) {
  log.replace(log.find(name), other.size(), other);
  trace::EntryHeader header{};
  for (auto place = sizeof(trace::LogHeader); place < log.size();
       place += sizeof header + (std::size_t{header.bytes} + 7) / 8 * 8) {
    std::memcpy(&header, &log[place], sizeof header);
    if (header.kind == trace::EntryKind::step) {
      ++log[place + sizeof header + offsetof(trace::StepEntry, order) + 1];
    }
  }
  return log;
}

TEST(Trace, EveryKernelThatLeftOtherAddressesMustBeLaunchedAgain) {
  const Scratch scratch;
  auto command = replay_of("");
  const auto folder = command.back() = scratch.path("runs");
  fs::copy("tests/trace/recordings/half-a-pointer", folder, fs::copy_options::recursive);
  for (const std::string run : {"/1/", "/2/"}) {
    write_file(folder + run + "2.log",
               as_later_process(read_file(folder + run + "1.log"), "clear_half", "clear_part"));
  }
  EXPECT_TRUE(is_refused(run_trace({}, command), "(clear_part) left other addresses in memory"));
}

TEST(Trace, WhatAnotherThreadWritesDuringARelaunchMakesNoCulprit) {
  const Scratch scratch;
  const auto folder = scratch.path("runs");
  fs::copy("tests/trace/recordings/atomic-beside-loader", folder, fs::copy_options::recursive);
  // The loader was caught before axpy was launched again. Had it been asleep, axpy would have
  // varied.
  const auto relaunched = trace::read_recording(folder + "/relaunch");
  const auto order = std::ranges::find(relaunched.steps, 3, [](auto& step) {
                       return step.entry.launch;
                     })->entry.order;
  auto entry = std::ranges::find(relaunched.relaunches, order, [](auto& one) {
                 return one.entry.order;
               })->entry;
  const auto* bytes = reinterpret_cast<const char*>(&entry);
  constexpr auto size = offsetof(trace::RelaunchEntry, results) + sizeof entry.results;
  auto log = read_file(folder + "/relaunch/1.log");
  const auto place = log.find(std::string(bytes, size));
  entry.obstacle = 0;
  entry.launches = 32;
  entry.results = 26;
  write_file(folder + "/relaunch/1.log", log.replace(place, size, bytes, size));

  auto command = replay_of("");
  command.back() = folder;
  expect_verdict({"", 1, "host-threads", "axpy", "Launch 4 (atomic_sum) does not repeat when"},
                 command);
  const auto record = run_trace({}, command).record;
  EXPECT_EQ(record.at("culprits").size(), 1);
  EXPECT_THAT(record.at("notes").dump(), HasSubstr("memory varied while axpy ran again"));
}

TEST(Trace, ANanAloneIsReportedAndIsNoFinding) {
  const auto finished = run_trace({}, replay_of("nan"));
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(finished.record.at("first_nan").at("launch"), 3);
  EXPECT_EQ(finished.record.at("first_infinity").at("launch"), 4);
}

TEST(Trace, ASearchForNansThatCannotSeeEveryLaunchIsNoPass) {
  EXPECT_TRUE(
      is_refused(run_trace({"--nan"}, replay_of("graph")), "3 of the launches may write a NaN"));
  EXPECT_TRUE(
      is_refused(run_trace({"--type", "scael=f32"}, replay_of("steady")), "fits no kernel"));
}

TEST(Trace, ReportShowsASavedRunAsTraceDidInEveryForm) {
  const Scratch scratch;
  const auto traced = run_trace(
      {"--junit", scratch.path("j"), "--html", scratch.path("h"), "--csv", scratch.path("c")},
      replay_of("two-culprits"));
  const auto shown = run({"report", scratch.write("r.json", traced.record.dump())});
  EXPECT_EQ(shown.status, 1);
  EXPECT_EQ(shown.out, traced.out);
  EXPECT_THAT(read_file(scratch.path("j")), HasSubstr("failures=\"3\""));
  EXPECT_THAT(read_file(scratch.path("h")), HasSubstr("How far the runs agree"));
  EXPECT_THAT(read_file(scratch.path("c")), HasSubstr("racing_sum,1,7,"));
}

TEST(Trace, ABaselineAgreesWithItsProgramAndNotWithAnotherBuild) {
  const Scratch scratch;
  auto record = run_trace({"--repeat", "1"}, replay_of("constant")).record;
  EXPECT_EQ(record.at("verdict"), "recorded");
  const Words baseline{"--baseline", scratch.write("old.json", record.dump())};
  EXPECT_EQ(run_trace(baseline, replay_of("constant")).status, 0);

  const auto changed = run_trace(baseline, replay_of("constant+unfused"));
  EXPECT_EQ(changed.status, 1);
  EXPECT_EQ(changed.record.at("first_difference").at("cause"), "baseline");
  EXPECT_EQ(changed.record.at("first_difference").at("launch"), 2);
  EXPECT_THAT(changed.out, HasSubstr("Its machine code is not that of the baseline."));

  record["recording"]["is_whole"] = false;
  scratch.write("old.json", record.dump());
  EXPECT_TRUE(is_refused(run_trace(baseline, replay_of("constant")), "in the baseline"));
  record["recording"]["steps"][1] = "0 zz";
  scratch.write("old.json", record.dump());
  EXPECT_TRUE(
      is_refused(run_trace_plainly(baseline, {"true"}), "old.json: record.recording.steps[1]"));
}

TEST(Trace, ASavedLaunchHasItsArgumentsBeforeAndAfter) {
  const Scratch scratch;
  const auto file = scratch.path("launch.npz");
  ASSERT_EQ(run_trace({"--save-launch", "2", "-o", file}, replay_of("constant")).status, 0);
  std::map<std::string, std::vector<double>> values;
  for (const Array& array : read_array_file(file).arrays) {
    const BitArray bits = load(array, f64);
    for (std::size_t index = 0; index < bits.size(); ++index) {
      values[array.name].push_back(std::bit_cast<double>(static_cast<std::uint64_t>(bits[index])));
    }
  }
  EXPECT_THAT(values["launch.grid"], testing::ElementsAre(8, 1, 1));
  EXPECT_THAT(values["arg2"], testing::ElementsAre(1000));
  ASSERT_EQ(values["arg1.after"].size(), 1000);
  for (std::size_t index = 0; index < 1000; ++index) {
    const auto x = static_cast<float>(values["arg1.before"].at(index));
    ASSERT_EQ(values["arg1.after"][index], std::fma(x, x, 1.0F));
  }
  EXPECT_TRUE(is_refused(run_trace({"--save-launch", "9", "-o", file}, replay_of("constant")),
                         "launch 9 was not saved"));
}

TEST(Trace, AuditTakesASavedLaunchWithItsShapeAndRefusesItForAnotherKernel) {
  SKIP_IF(missing_nvrtc());
  const Scratch scratch;
  const auto file = scratch.path("launch.npz");
  run_trace({"--save-launch", "2", "-o", file}, replay_of("constant"));
  const auto source = scratch.write("k.cu", R"(
__constant__ float offset = 5;
__global__ void add_offset(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = x[i] * x[i] + offset;
}
__global__ void stencil(float* x, int n) { x[threadIdx.x] = x[-1]; }
__global__ void other(float* x, double y) { x[threadIdx.x] = y; }
)");
  const auto audit_of = [&](const char* kernel) {
    return run(
        {"audit", source, "--function", kernel, "--inputs", file, "-t", "gcc", "-t", "sm_90"});
  };
  const auto audit = audit_of("add_offset");
  EXPECT_THAT(answer_in(audit.out), HasSubstr("It comes from fused multiply-add.")) << audit.err;
  EXPECT_THAT(audit.out, HasSubstr("--grid 8 --block 128"));
  EXPECT_THAT(audit.out, HasSubstr("n=1000, offset=1\n"));
  EXPECT_TRUE(is_refused(audit_of("stencil"), "holds each array only from its pointer on"));
  EXPECT_TRUE(is_refused(audit_of("other"), "it is a launch of another kernel"));
}

TEST(Trace, EveryRunGetsTheSameInputAndOnlyTheFirstShowsItsOutput) {
  const Scratch scratch;
  const auto input = scratch.write("input", std::string(300'000, 'x') + "end\n");
  for (const char* line : {R"(cat "$0" | "$@")", R"("$@" < "$0")"}) {
    Words command{"sh", "-c", line, input, build_folder() / "ulpscope", "trace", "--"};
    const auto program = replay_of("steady", R"(cmp - "$1" && echo "it has $2")");
    command.insert(command.end(), program.begin(), program.end());
    command.insert(command.end(), {input, "--help"});
    const auto [failure, output] = run_to_completion(command, std::chrono::minutes(1));
    EXPECT_EQ(failure, "");
    EXPECT_THAT(output, testing::StartsWith("it has --help\nEvery launch repeats"));
  }
}

TEST(Trace, TheProgramsOutputLeavesARecordOnStandardOutputWhole) {
  const auto finished = run_trace_plainly({"--json", "-"}, replay_of("steady", "echo hello"));
  EXPECT_EQ(finished.record.at("verdict"), "repeats");
  EXPECT_THAT(finished.err, testing::StartsWith("hello\n"));
}

TEST(Trace, WhatWasNotObservedIsNeverAPass) {
  const std::string second = R"(case $_ULPSCOPE_TRACE in */2) )";
  for (const auto& [command, message] : std::vector<std::pair<Words, std::string>>{
           {{"true"}, "no launch of a CUDA kernel was observed"},
           {replay_of("steady", "exit 3"), "in run 1, the program failed (exit status 3)"},
           {replay_of("steady", second + "echo oops >&2; kill -9 $$; esac"),
            "after printing 'oops'"},
           {replay_of("steady", R"(: > "$_ULPSCOPE_TRACE/2.log")"), "could not write its log"},
           {replay_of("steady", R"(truncate -s 500 "$_ULPSCOPE_TRACE/1.log")"), "is damaged"},
           // The header then says that 9 steps began, and there are 8.
           {replay_of("steady",
                      R"(printf '\11' | dd of="$_ULPSCOPE_TRACE/1.log" bs=1 seek=8 conv=notrunc)"),
            "ended before the GPU had finished its last 1 call"},
           {{"no-such-program"}, "cannot start no-such-program"}}) {
    const auto finished = run_trace_plainly({}, command);
    EXPECT_TRUE(is_refused(finished, message));
    EXPECT_THAT(finished.out, Not(HasSubstr("Every launch")));
  }
  const auto silent = replay_of("steady", second + R"(rm "$_ULPSCOPE_TRACE/1.log"; esac)");
  EXPECT_EQ(run_trace({"--relaunch", "never"}, silent).record.at("first_difference").at("cause"),
            "other-launches");
}

/// A run in which one kernel is given a host's address, on a GPU that could write there.
std::string log_with_plain_address(bool changes_memory) {
  struct {
    trace::LogHeader header{sizeof *this, 1};
    trace::EntryHeader text{trace::EntryKind::text, 8};
    std::array<char, 8> name{'g', 'a', 't', 'h', 'e', 'r', '_', 'x'};
    trace::EntryHeader entry{trace::EntryKind::step, sizeof step + sizeof buffer};
    trace::StepEntry step{};
    trace::BufferEntry buffer{};
  } log;
  log.step.name = log.step.order = log.step.launch = log.step.occurrence = 1;
  log.step.has_plain_address = true;
  log.buffer.after.exact = changes_memory ? 2 : 0;
  return {reinterpret_cast<const char*>(&log), sizeof log};
}

TEST(Trace, AKernelThatMayWriteOnlyTheHostsPlainMemoryIsNoPass) {
  const Scratch scratch;
  const auto traced = [&](bool changes_memory) {
    return run_trace({}, {"sh", "-c", R"(cp "$0" "$_ULPSCOPE_TRACE")",
                          scratch.write("1.log", log_with_plain_address(changes_memory))});
  };
  EXPECT_TRUE(is_refused(traced(false), "what gather_x may write to the host's plain memory"));
  EXPECT_THAT(traced(true).record.at("notes").dump(), HasSubstr("would not see gather_x write"));
}

TEST(Trace, AChildThatUsesTheGpuWithoutTheLibraryIsNoPass) {
  const Scratch scratch;
  // A program that runs from such a path has it among its mappings, as CUDA's processes have the
  // device.
  fs::create_directory(scratch.path("dev"));
  const auto child = scratch.path("dev/nvidia-uvm");
  fs::copy_file(find_program("sleep"), child);
  EXPECT_TRUE(is_refused(run_trace_plainly({}, replay_of("steady", "env -i " + child + " 1; true")),
                         "started nvidia-uvm without passing on its environment"));
  EXPECT_EQ(run_trace_plainly({}, replay_of("steady", "env -i sleep 0.2; true")).status, 0);
}

TEST(Trace, BadOptionsAndAnotherProfilerAreRefusedBeforeTheProgramRuns) {
  const Scratch scratch;
  const Words command{"touch", scratch.path("ran")};
  for (const auto& [options, message] : std::vector<std::pair<Words, std::string>>{
           {{"--save-launch", "1"}, "go together"},
           {{"--repeat", "1"}, "one run compares nothing"},
           {{"--type", "float"}, "write a format such as f32"},
           {{"--relaunch", "often"}, "auto, always, never"},
           {{"--baseline", "tests/fixtures/check.json"}, "check.json"}}) {
    EXPECT_TRUE(is_refused(run_trace_plainly(options, command), message));
  }
  EXPECT_TRUE(is_refused(run_trace_plainly({}, command, {"CUDA_INJECTION64_PATH=/x.so"}),
                         "another profiler"));
  EXPECT_TRUE(
      is_refused(run_trace_plainly({}, command, {"ULPSCOPE_CUPTI=/x.so"}), "CUPTI was not found"));
  EXPECT_TRUE(is_refused(run({"trace", "./app"}), "put two dashes before the program"));
  EXPECT_TRUE(is_refused(run({"trace"}), "name the program"));
  EXPECT_FALSE(fs::exists(scratch.path("ran")));
}

TEST(Trace, CtrlCKeepsTheDifferenceThatWasFound) {
  const Scratch scratch;
  Words arguments{"trace", "--json", "-", "--"};
  const auto program =
      replay_of("atomic", R"(case $_ULPSCOPE_TRACE in */2) touch "$1"; sleep 60; esac)");
  arguments.insert(arguments.end(), program.begin(), program.end());
  arguments.push_back(scratch.path("second"));
  Running running(arguments);
  for (int turn = 0; turn < 6000 && !fs::exists(scratch.path("second")); ++turn) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  running.send(SIGINT);
  const auto finished = running.finish();
  EXPECT_EQ(finished.status, 2);
  EXPECT_EQ(finished.record.at("interrupted"), true);
  EXPECT_EQ(finished.record.at("first_difference").at("kernel"), "atomic_sum");
}

}  // namespace
}  // namespace ulpscope::test
