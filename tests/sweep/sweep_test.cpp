#include <cmath>
#include <csignal>
#include <thread>

#include "tests/sweep/sweep_harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

TEST(Sweep, GlibcsExpfHasThePublishedLargestError) {
  const auto finished = run_json("sweep exp -t host");
  const auto& result = finished.record["results"][0];
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(result["cases"], std::uint64_t{1} << 32);
  EXPECT_EQ(result["exhaustive"], true);
  // Gladman et al. give 0.502, rounded up.
  EXPECT_EQ(std::ceil(1000 * result["max_ulp_error"].get<double>()), 502);
}

TEST(Sweep, OneWrongResultAmongAllInputsIsFound) {
  const Scratch scratch;
  const auto source = scratch.write("planted.cu", R"(
    __device__ float root(float x) {
      const float y = x < 0 ? NAN : sqrtf(x);
      return __float_as_uint(x) == 0x5a3c1234 ? nextafterf(y, 0) : y;
    })");
  const auto finished =
      run_json("sweep -t host --function root --against sqrt", {"--source", source});
  const auto& result = finished.record["results"][0];
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(result["misrounded"], 1);
  EXPECT_EQ(result["worst"]["inputs"][0], "0x5a3c1234");
  EXPECT_EQ(result["bound_verdict"], "exceeded");
}

TEST(Sweep, FiguresEqualThoseOfALoopInLongDouble) {
  std::uint64_t bit_sum = 0;
  std::uint64_t misrounded = 0;
  long double worst = 0;
  for (float x = 1.25F; x <= 1.3F; x = std::nextafter(x, 2.0F)) {
    const float got = std::log10(x);
    const long double exact = std::log10(static_cast<long double>(x));
    bit_sum += std::bit_cast<std::uint32_t>(got);
    misrounded += got != static_cast<float>(exact) ? 1 : 0;
    worst = std::max(worst, std::ldexp(std::abs(got - exact), 23 - std::ilogb(exact)));
  }
  const auto result = run_json("sweep log10 -t host --range 1.25:1.3").record["results"][0];
  EXPECT_EQ(result["bit_sum"], fmt::format("0x{:016x}", bit_sum));
  EXPECT_EQ(result["misrounded"], misrounded);
  EXPECT_NEAR(result["max_ulp_error"].get<double>(), static_cast<double>(worst), 1e-9);
}

TEST(Sweep, RecordIsTheSameOnAnyNumberOfThreads) {
  const std::string command = "sweep sin -t host -t host:ftz --range 100:9000 --threads ";
  EXPECT_EQ(run_json(command + "1").out, run_json(command + "3").out);
}

TEST(Sweep, ToleranceHoldsUpToTheLastGoodInput) {
  const Scratch scratch;
  const auto source = scratch.write(
      "window.c", "float f(float x) { return x < -1.5f || x > -1.001f ? 0 : expf(x); }");
  const auto finished = run_json(
      "sweep -t host --function f --against exp --range=-2:-1 --max-ulp 1", {"--source", source});
  const auto& tolerance = finished.record["results"][0]["tolerance"];
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(tolerance["low"], "0xbfc00000");
  EXPECT_EQ(tolerance["high"], fmt::format("{:#x}", std::bit_cast<std::uint32_t>(-1.001F)));
  EXPECT_EQ(run_json("sweep -t host --function f --against exp --range=-1.5:-1.01 --max-ulp 1",
                     {"--source", source})
                .status,
            0);
}

TEST(Sweep, AStepAgainstMonotonicityIsFoundAtABlocksEdge) {
  const Scratch scratch;
  const auto source =
      scratch.write("dip.c", "float f(float x) { return expf(x == 1.5f ? 1.4999f : x); }");
  const auto order =
      run_json("sweep -t host --function f --against exp --range 1:2", {"--source", source})
          .record["results"][0]["monotonicity"];
  EXPECT_EQ(order["faults"], 1);
  EXPECT_EQ(order["inputs"], Json::array({"0x3fbfffff", "0x3fc00000"}));
}

TEST(Sweep, FlushedResultsAreCountedApartAndTargetsAreCompared) {
  const auto finished = run_json("sweep sqrt -t host -t host:ftz --range 0:0x1p-125");
  const auto& flushing = finished.record["results"][1];
  const int subnormals = (1 << 23) - 1;
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(flushing["flushed"], subnormals);
  EXPECT_LE(flushing["max_ulp_error"], 0.5);
  EXPECT_EQ(deviation_in(flushing, "flushed-input")["count"], subnormals);
  EXPECT_EQ(finished.record["agreement"][0]["differing"], subnormals);
}

TEST(Sweep, NarrowFormatsAreTakenInEveryPairAndTriple) {
  const auto triples = run_json("sweep fma --format e2m3 -t reference").record["results"][0];
  EXPECT_EQ(triples["cases"], 64 * 64 * 64);
  EXPECT_EQ(triples["max_ulp_error"], 0.5);
  const auto pairs =
      run_json("sweep div --format f16 -t gcc:strict --range 1:1.003").record["results"][0];
  EXPECT_EQ(pairs["cases"], 4 * 65536);
  EXPECT_EQ(pairs["misrounded"], 0);
}

TEST(Sweep, ResumesAfterCtrlCOrAKillWithTheSameRecord) {
  const Scratch scratch;
  // At the marked input it stalls for as long as the gate exists, and says that it has come there.
  const auto source =
      scratch.write("gated.c", fmt::format(R"(
    #include <stdio.h>
    #include <unistd.h>
    float f(float x) {{
      if (x == 1.0f && access("{0}", F_OK) == 0) sleep(6);
      while (x == 0x1p20f && access("{0}", F_OK) == 0) {{ fclose(fopen("{1}", "w")); usleep(10000); }}
      return sqrtf(x) + 1e-7f;
    }})",
                                           scratch.path("gate"), scratch.path("arrived")));
  const Words command{"sweep",      "-t", "host",      "--source", source,
                      "--function", "f",  "--against", "sqrt",     "--range",
                      "1:0x1p21",   "-j", "2",         "--json",   "-"};
  const auto whole = run(command);
  for (const int signal : {SIGINT, SIGKILL}) {
    auto resumable = command;
    resumable.insert(resumable.end(),
                     {"--resume", "--checkpoint", scratch.path(fmt::format("saved{}", signal))});
    scratch.write("gate", "");
    Running running(resumable);
    while (!std::filesystem::remove(scratch.path("arrived"))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    running.send(signal);
    EXPECT_EQ(running.finish().status, signal == SIGINT ? 2 : -1);
    std::filesystem::remove(scratch.path("gate"));
    const auto saved = read_file(resumable.back());
    EXPECT_GT(saved.size(), 100000);
    EXPECT_EQ(run(resumable).out, whole.out);
    std::filesystem::remove(scratch.path("arrived"));

    write_file(resumable.back(), saved.substr(0, saved.size() - 128));
    EXPECT_TRUE(is_refused(run(resumable), "damaged or cut short"));
  }
}

TEST(Sweep, ACheckpointOfAnotherSweepIsRefusedAndKept) {
  const Scratch scratch;
  const Words keep{"--checkpoint", scratch.path("saved")};
  ASSERT_EQ(run_json("sweep exp -t host --range 1:1.01", keep).status, 0);
  const auto saved = read_file(keep[1]);
  EXPECT_TRUE(
      is_refused(run_json("sweep exp -t host --range 1:1.02 --resume", keep), "other options"));
  EXPECT_EQ(read_file(keep[1]), saved);
}

TEST(Sweep, ACrashIsTheTargetsResultAndACompileErrorNamesTheLine) {
  const Scratch scratch;
  const std::string command = "sweep -t host --function f --against exp --range 1:2";
  const auto crashed = run_json(
      command,
      {"--source",
       scratch.write("a.c", "float f(float x) { if (x == 1.5f) __builtin_trap(); return x; }")});
  EXPECT_EQ(crashed.status, 1);
  EXPECT_THAT(crashed.record["results"][0]["failure"].get<std::string>(), HasSubstr("signal"));
  EXPECT_TRUE(is_refused(
      run_json(command, {"--source", scratch.write("b.c", "\nfloat f(float x) { return y; }")}),
      "b.c:2"));
}

TEST(Sweep, BadRequestsAreRefused) {
  EXPECT_TRUE(is_refused(run_json("sweep"), "name a function"));
  EXPECT_TRUE(is_refused(run_json("sweep exp --range 2:1"), "low end"));
  EXPECT_TRUE(is_refused(run_json("sweep exp --range 1,5"), "LO:HI"));
  EXPECT_TRUE(
      is_refused(run_json("sweep exp --range 1.00000001:1.00000002"), "holds no f32 value"));
  EXPECT_TRUE(is_refused(run_json("sweep exp --format f64 --range inf:"), "holds no finite"));
  EXPECT_TRUE(is_refused(run_json("sweep exp --seconds 1"), "limit a search"));
  EXPECT_TRUE(is_refused(run_json("sweep fma"), "too many inputs"));
  EXPECT_TRUE(is_refused(run_json("sweep sinpi -t host"), "has no sinpi"));
  EXPECT_TRUE(is_refused(run_json("sweep --function f"), "--source"));
}

TEST(Sweep, EveryInputOfAVectorisedLoopGoesThroughTheSameRoutine) {
  // glibc's vector tanhf is far more accurate here than the scalar one that a loop's tail calls.
  const auto result =
      run_json("sweep tanh --range=0.125:0.249", {"-t", "host:fast-math -O3"}).record["results"][0];
  EXPECT_NEAR(result["binades"][0]["max_ulp_error"], result["max_ulp_error"], 1e-4);
  const auto& errors = result["profile"]["errors"];
  EXPECT_NEAR(*std::max_element(errors.begin(), errors.end()), result["max_ulp_error"], 1e-3);
  EXPECT_GT(*std::min_element(errors.begin(), errors.end()), 0.49);
}

}  // namespace
}  // namespace ulpscope::test
