#include <fmt/core.h>

#include "tests/routine/routine_harness.h"

namespace ulpscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The CPU's version is on line 1, and the kernel's body on line 4.
std::string port_of(const std::string& on_cpu, const std::string& body) {
  return fmt::format(
      "void cpu(const float* x, float* y, int n) {{ for (int i = 0; i < n; ++i) {{ {} }} }}\n"
      "__global__ void gpu(const float* x, float* y, int n) {{\n"
      "  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n  {}\n}}",
      on_cpu, body);
}

const std::string smoothing = "y[i] = 0.3f * x[i ? i - 1 : 0] + 0.7f * x[i];";
const std::string on_128 = "--function gpu --against cpu --grid 4 --block 32 ";

class Against : public RoutineTest {
 protected:
  Finished audit_port(const std::string& body, const std::string& words = "--range n=100",
                      const std::string& on_cpu = smoothing) const {
    return audit_source(port_of(on_cpu, body), on_128 + words);
  }
};

TEST_F(Against, ARearrangedFormulaIsRoundingWithAToleranceThatHeld) {
  const auto finished = audit_port("if (i < n) y[i] = x[i] + 0.3f * (x[i ? i - 1 : 0] - x[i]);");
  ASSERT_EQ(verdict_of(finished), "rounding");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(causes_in(finished.record), (Names{"contraction", "reassociation"}));
  const auto& tolerance = routine_of(finished).at("comparisons").at(1).at("tolerances").at(0);
  EXPECT_GT(tolerance.at("fresh_cases"), 10);
  EXPECT_THAT(tolerance.at("atol").get<double>(),
              testing::AllOf(testing::Gt(1e-8), testing::Lt(1e-5)));
  const auto& witness = finished.record.at("witnesses").at(0);
  EXPECT_EQ(witness.at("results").at(1).at("outputs").at("y").size(), 100);
  EXPECT_EQ(witness.at("explanations").at(0).at("place").at("line"), 4);
}

TEST_F(Against, ACpuFusesInAKernelWhatItFusesInAFunction) {
  const std::string formula = "y[i] = x[i] * x[i + 1] + x[i + 2];";
  for (const std::string target : {"gcc:fma", "clang:fma", "clang:-mfma"}) {
    EXPECT_EQ(
        verdict_of(audit_port("if (i < n) " + formula, "--range n=100 -t " + target, formula)),
        "same-bits")
        << target;
  }
}

TEST_F(Against, TheSameOperationsGiveTheSameBitsAndAPass) {
  const auto finished =
      audit_port("if (i < n) " + smoothing, "--range n=1:128 -t gcc -t sm_90:no-fma");
  EXPECT_EQ(verdict_of(finished), "same-bits");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(Against, AFlagThatMendsItIsTestedOnFreshInputs) {
  const auto fix = audit_port("if (i < n) " + smoothing).record.at("fixes").at(0);
  EXPECT_EQ(fix.at("changes").at(0).at("add"), Json{"--fmad=false"});
  EXPECT_EQ(fix.at("identical_before"), 0);
  EXPECT_EQ(fix.at("identical_after"), fix.at("cases"));
}

TEST_F(Against, SaysWhereTheFormulasDifferAndHowThatLies) {
  const auto seam = audit_port("if (i < n) y[i] = 0.3f * x[t ? i - 1 : i] + 0.7f * x[i];");
  ASSERT_EQ(verdict_of(seam), "different-formula");
  EXPECT_EQ(finding_of(seam).at("elements"), (Json{"y[32]", "y[64]", "y[96]"}));
  EXPECT_EQ(finding_of(seam).at("pattern"), "seam");
  const auto x = seam.record.at("witnesses").at(0).at("inputs").at("x").get<Words>();
  EXPECT_EQ(std::ranges::count(x, "0x00000000"), 99);
  const auto tail = audit_port("if (i < n / 8 * 8) " + smoothing);
  EXPECT_EQ(finding_of(tail).at("pattern"), "tail");
  EXPECT_THAT(finding_of(tail).at("text"), HasSubstr("gpu never writes y[96]"));
  EXPECT_EQ(finding_of(audit_port("if (i < n) y[i] = 0.3f * (i ? x[i - 1] : 0) + 0.7f * x[i];"))
                .at("pattern"),
            "border");
}

TEST_F(Against, AConstantMayDifferByItsRoundingAndNoMore) {
  const auto with = [&](const std::string& constant) {
    return verdict_of(audit_port("if (i < n) y[i] = x[i] * " + constant + ";", "--range n=100",
                                 "y[i] = x[i] * 3.14159265358979;"));
  };
  EXPECT_EQ(with("3.14159265f"), "rounding");
  EXPECT_EQ(with("3.14159f"), "different-formula");
}

TEST_F(Against, ATermFarBelowTheRoundingStillCounts) {
  const auto finished =
      audit_port("if (i < n) y[i] = x[i] + 2;", "--range n=100", "y[i] = x[i] + 2 + 1e-20f;");
  EXPECT_EQ(verdict_of(finished), "different-formula");
  EXPECT_EQ(finished.status, 1);
}

TEST_F(Against, ARareBranchIsSoughtAndOtherwiseLeavesTheVerdictOpen) {
  const std::string on_cpu = "y[i] = x[i] > 5000 ? x[i] * 2 : x[i] * x[i] + 1;";
  const std::string body = "if (i < n) y[i] = x[i] > 5000 ? x[i] * 3 : x[i] * x[i] + 1;";
  EXPECT_EQ(verdict_of(audit_port(body, "--range n=100", on_cpu)), "different-formula");
  EXPECT_EQ(verdict_of(audit_port(body, "--range n=100,x=0:1", on_cpu)), "undecided");
  EXPECT_EQ(verdict_of(audit_port(body, "--range n=100,x=0:1 --ignore-lines 1,4", on_cpu)),
            "rounding");
}

TEST_F(Against, ARaceHasBothLinesAndBothThreads) {
  const std::string tiled =
      "__shared__ float tile[32]; tile[t] = x[i]; {}\n y[i] = tile[31 - t] * x[i] + 1;";
  const auto with = [&](const char* barrier) {
    return audit_port(fmt::format(fmt::runtime(tiled), barrier), "--range n=128",
                      "y[i] = x[i ^ 31] * x[i] + 1;");
  };
  const auto racing = with("");
  ASSERT_EQ(verdict_of(racing), "data-race");
  EXPECT_THAT(lines_in(finding_of(racing)), ElementsAre(4, 5));
  EXPECT_EQ(finding_of(racing).at("threads"),
            (Json{"thread 31 of block 0", "thread 0 of block 0"}));
  EXPECT_EQ(verdict_of(with("__syncthreads();")), "rounding");
  EXPECT_EQ(verdict_of(with("__syncwarp();")), "rounding");
  EXPECT_EQ(verdict_of(with("__syncwarp(t < 16 ? 0xffff : 0xffff0000);")), "data-race");
}

TEST_F(Against, ThreadsMayWriteOneValueTogetherAndOthersMustStillWaitForIt) {
  const auto with = [&](const std::string& writers) {
    return verdict_of(
        audit_port("__shared__ float first; if (" + writers + ") first = x[0];\n y[i] = first;",
                   "--range n=128", "y[i] = x[0];"));
  };
  EXPECT_EQ(with("t < 32"), "same-bits");
  EXPECT_EQ(with("t < 16"), "data-race");
}

TEST_F(Against, AThreadThatClearsASumRacesWithThoseThatAddToIt) {
  EXPECT_EQ(verdict_of(audit_port("if (i == 0) *y = 0; if (i < n) atomicAdd(y, x[i]);",
                                  "--range n=100", "*y = (i ? *y : 0) + x[i];")),
            "data-race");
}

TEST_F(Against, ThreadsThatWaitAtDifferentBarriersAreAFinding) {
  const auto finished = audit_port(
      "if (t % 2) { y[i] = x[i]; __syncthreads(); } else { __syncthreads(); y[i] = x[i]; }",
      "--range n=128", "y[i] = x[i];");
  EXPECT_THAT(finding_of(finished).at("text"), HasSubstr("which are waiting somewhere else"));
}

TEST_F(Against, AShuffleFromALaneThatHasEndedIsNamed) {
  const auto finished = audit_port("if (i >= n) return; y[i] = __shfl_xor_sync(~0u, x[i], 4);",
                                   "--range n=100", "y[i] = x[i ^ 4];");
  EXPECT_THAT(finding_of(finished).at("text"),
              HasSubstr("what a shuffle at line 4 took from a lane that has ended"));
}

TEST_F(Against, FindsWhatShowsOnlyAtAZeroATieAConstantOrBeyondOne) {
  for (const auto& [on_gpu, on_cpu] :
       {std::pair("logf(x[i] * x[i])", "logf(fmaxf(x[i] * x[i], 1e-38f))"),
        {"x[i] <= 0.73f ? 1 : x[i]", "x[i] < 0.73f ? 1 : x[i]"},
        {"rintf(x[i])", "roundf(x[i])"},
        {"fminf(fminf(1000, x[0]), fminf(x[1], x[2]))", "fminf(x[0], fminf(x[1], x[2]))"}}) {
    EXPECT_EQ(verdict_of(audit_port(fmt::format("if (i < n) y[i] = {};", on_gpu), "--range n=100",
                                    fmt::format("y[i] = {};", on_cpu))),
              "different-formula")
        << on_gpu;
  }
}

TEST_F(Against, LimitsMayDifferByTheirRoundingAndOtherwiseLeaveTheVerdictOpen) {
  const auto with = [&](const std::string& limit) {
    return audit_port("if (i < n) y[i] = x[i] < " + limit + " ? x[i] : 0;", "--range n=100",
                      "y[i] = x[i] < 0.7 ? x[i] : 0;");
  };
  EXPECT_EQ(verdict_of(with("0.7f")), "same-bits");
  EXPECT_THAT(summary_of(audit_port("if (i < n) y[i] = x[i] * x[i] < 6.3001f ? x[i] : 0;",
                                    "--range n=100", "y[i] = x[i] * x[i] < 6.3f ? x[i] : 0;")),
              HasSubstr("no input fell between the two"));
}

TEST_F(Against, WhereOnlyTheRivalHasNoValueARangeIsAskedFor) {
  const auto with = [&](const std::string& ranges) {
    return audit_port("if (i < n) y[i] = sqrtf(fabsf(x[i]));", "--range " + ranges,
                      "y[i] = sqrtf(x[i]);");
  };
  const auto open = with("n=100");
  EXPECT_THAT(summary_of(open), HasSubstr("Give a --range in which cpu is meant to work"));
  EXPECT_THAT(causes_in(open.record), testing::IsEmpty());
  EXPECT_EQ(verdict_of(with("n=100,x=0.5:9")), "same-bits");
}

TEST_F(Against, AFloatConstantAmongDoublesIsNamedAsTheCause) {
  const auto finished = audit_source(
      "double cpu(double x) { return x * 0.1; }\ndouble gpu(double x) { return x * 0.1f; }",
      "--function gpu --against cpu");
  ASSERT_EQ(verdict_of(finished), "rounding");
  EXPECT_THAT(finished.record.at("witnesses").at(0).at("explanations").at(0).at("description"),
              HasSubstr("the constant 0.1000000015 is rounded to f32"));
}

TEST_F(Against, BlocksRaceWhateverTheirBarriers) {
  EXPECT_THAT(finding_of(audit_port("y[i] = x[i]; __syncthreads(); if (i == 32) y[0] = 1;",
                                    "--range n=128"))
                  .at("text"),
              HasSubstr("blocks run in no fixed order"));
}

TEST_F(Against, AnAccessBeyondAnArrayIsAFindingWithItsLine) {
  const auto stated =
      audit_port("if (i <= n) " + smoothing, "--range n=100 --length x=n --length y=n");
  EXPECT_EQ(verdict_of(stated), "undecided");
  EXPECT_EQ(stated.status, 1);
  EXPECT_THAT(finding_of(stated).at("text"),
              HasSubstr("thread 4 of block 3 at line 4 reads x[100], but x has 100 elements"));
  const auto inferred =
      audit_port("const float own = __shfl_sync(~0u, x[i], t); if (i < n) y[i] = own;",
                 "--range n=100", "y[i] = x[i];");
  EXPECT_EQ(verdict_of(inferred), "undecided");
  EXPECT_EQ(finding_of(inferred).at("kind"), "out-of-bounds");
  EXPECT_THAT(finding_of(audit_port("if (i < n) y[i] = x[i - 1];")).at("text"),
              HasSubstr("reads x[-1]"));
}

TEST_F(Against, AValueThatWasNeverSetIsAFindingOnlyIfItIsUsed) {
  const std::string load =
      "__shared__ float tile[32]; if (i < n) tile[t] = x[i]; __syncthreads();\n const float next = "
      "tile[(t + 1) % 32];\n";
  const std::string on_cpu = "y[i] = i % 32 == 31 || i + 1 == n ? 0 : x[i + 1];";
  const auto used =
      audit_port(load + "if (i < n) y[i] = t == 31 ? 0 : next;", "--range n=100", on_cpu);
  EXPECT_EQ(finding_of(used).at("kind"), "unset");
  EXPECT_THAT(lines_in(finding_of(used)), ElementsAre(5, 6));
  EXPECT_EQ(verdict_of(audit_port(load + "if (i < n) y[i] = t == 31 || i + 1 == n ? 0 : next;",
                                  "--range n=100", on_cpu)),
            "same-bits");
}

TEST_F(Against, SizesThatUlpscopeChoseNeverMakeABugOfAPrecondition) {
  EXPECT_EQ(verdict_of(audit_port("if (i < n) " + smoothing, "")), "rounding");
  EXPECT_EQ(verdict_of(audit_port("if (i < n) y[i] = x[i];", "")), "different-formula");
  const auto in_fours = audit_port("if (i < n / 4 * 4) " + smoothing, "");
  EXPECT_EQ(verdict_of(in_fours), "undecided");
  EXPECT_THAT(summary_of(in_fours), HasSubstr("give your program's n with --range"));
}

TEST_F(Against, AnOutputThatMustStartAtZeroIsAskedAbout) {
  const std::string body = "if (i < n) y[i] += x[i] * x[i] + 1;";
  EXPECT_THAT(summary_of(audit_port(body, "--range n=100", "y[i] = x[i] * x[i] + 1;")),
              HasSubstr("add --range y=0"));
  EXPECT_EQ(verdict_of(audit_port(body, "--range n=100,y=0", "y[i] = x[i] * x[i] + 1;")),
            "rounding");
}

TEST_F(Against, AnOrderThatAtomicsDecideIsNoBug) {
  const auto finished = audit_source(
      "void cpu(const float* x, float* y, int* count) { for (int i = 0; i < 128; ++i) if (x[i] > "
      "0) y[(*count)++] = x[i]; }\n"
      "__global__ void gpu(const float* x, float* y, int* count) {\n"
      "  const float own = x[127 - blockIdx.x * blockDim.x - threadIdx.x];\n  if (own > 0) "
      "y[atomicAdd(count, 1)] = own;\n}",
      on_128 + "--range count=0");
  EXPECT_EQ(verdict_of(finished), "undecided");
  EXPECT_THAT(summary_of(finished), HasSubstr("order in which the threads"));
}

TEST_F(Against, WorkOnTheBitsOfANumberIsNoBug) {
  EXPECT_THAT(
      summary_of(audit_port("if (i < n) y[i] = __int_as_float(__float_as_int(x[i] * 3) & ~1);",
                            "--range n=100", "y[i] = x[i] * 3;")),
      HasSubstr("works on the bits of a rounded number at line 4"));
}

// The bits come from another source than the exact values do, and that must not pass for rounding.
TEST_F(Against, BitsThatDoNotFitTheSourceAsReadLeaveTheVerdictOpen) {
  const auto finished = audit_port(
      "if (i < n) y[i] = x[i] * x[i] + 1;", "--range n=100",
      "\n#ifdef __OPTIMIZE__\ny[i] = x[i] * x[i] + 2;\n#else\ny[i] = x[i] * x[i] + 1;\n#endif\n");
  EXPECT_EQ(verdict_of(finished), "undecided");
  EXPECT_THAT(summary_of(finished), HasSubstr("Rounding cannot explain that"));
}

TEST_F(Against, ANanOnOneSideAloneLeadsTheAnswerAndIsTheExample) {
  const auto with = [&](const std::string& range) {
    const auto finished =
        audit_port("if (i < n) y[i] = expf(x[i]) / (expf(x[i]) + expf(x[0]));",
                   "--range n=100" + range, "y[i] = 1 / (1 + expf(x[0] - x[i]));");
    EXPECT_EQ(finding_of(finished).at("kind"), "not-finite") << range;
    EXPECT_THAT(summary_of(finished),
                testing::AllOf(HasSubstr("gpu on sm_90 (modelled H100) gives NaN where cpu on gcc"),
                               testing::Not(HasSubstr("only rounding"))));
    EXPECT_EQ(finished.record.at("witnesses").at(0).at("results").at(1).at("got"), "0x7fffffff");
    return finished;
  };
  for (const std::string range : {",x=0:100", ",x=-200:-110", ",x=-106:0"}) {
    const auto finished = with(range);
    EXPECT_EQ(verdict_of(finished), "undecided");
    EXPECT_THAT(summary_of(finished), testing::StartsWith("on inputs within your --range"));
    EXPECT_EQ(routine_of(finished).at("comparisons").at(1).at("tolerances").size(), 0);
    EXPECT_THAT(finding_of(finished).at("text").get<std::string>(),
                testing::Not(HasSubstr("--range")));
  }
  const auto extreme = with("");
  EXPECT_THAT(summary_of(extreme), testing::StartsWith("on some extreme inputs"));
  EXPECT_THAT(finding_of(extreme).at("text").get<std::string>(), HasSubstr("--range x=LO:HI"));
}

TEST_F(Against, ARootOfWhatCancellationMadeNegativeIsNotSaidToBeBeyondRounding) {
  const auto finished = audit_port(
      "if (i < n) y[i] = sqrtf(x[i] * x[i] - 2 * x[i] * x[0] + x[0] * x[0] + 0.001f);",
      "--range n=100,x=1000:1002", "y[i] = sqrtf((x[i] - x[0]) * (x[i] - x[0]) + 0.001f);");
  EXPECT_EQ(verdict_of(finished), "undecided");
  EXPECT_THAT(summary_of(finished),
              testing::AllOf(testing::StartsWith("on inputs within your --range"),
                             HasSubstr("square root of a negative number")));
}

TEST_F(Against, ErrorsInStepsOfTwoFormatsNameBoth) {
  const auto finished = audit_source(
      "void cpu(const double* x, double* y) { y[0] = x[0] / 3; }\n"
      "__global__ void gpu(const float* x, float* y) { y[0] = x[0] / 3; }",
      "--function gpu --against cpu --grid 1 --block 1");
  EXPECT_THAT(finished.record.at("witnesses").at(0).at("notes").dump(),
              HasSubstr("a step of f64 for cpu on gcc, and of f32 for gpu"));
}

TEST_F(Against, TakesOldAndNewCodeInCFromTwoFilesOnOneTarget) {
  const auto old = scratch_.write("old.c",
                                  "static double weight[2] = {0.25, 0.75};\ndouble mix(double a, "
                                  "double b) { return weight[0] * a + weight[1] * b; }\n");
  const auto with = [&](const std::string& formula) {
    return verdict_of(audit_file(
        scratch_.write("new.c", "double mix(double first, double B) { return " + formula + "; }\n"),
        "-t gcc --function mix --pair first=a --against " + old + ":mix"));
  };
  EXPECT_EQ(with("B + (first - B) / 4"), "rounding");
  EXPECT_EQ(with("B + (first - B) / 3"), "different-formula");
}

TEST_F(Against, WorksWithNeitherNvccNorClang) {
  const auto finished = audit_source(
      "#include <math.h>\n" + port_of("y[i] = expf(x[i]);", "if (i < n) y[i] = expf(x[i]);"),
      on_128 + "--range n=100", {"ULPSCOPE_NVCC=none", "ULPSCOPE_CLANG=no-such-clang"});
  ASSERT_EQ(verdict_of(finished), "rounding");
  EXPECT_THAT(routine_of(finished).at("compiler"), HasSubstr("NVRTC"));
  EXPECT_EQ(causes_in(finished.record), Names{"math-library"});
}

}  // namespace
}  // namespace ulpscope::test
