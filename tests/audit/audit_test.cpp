#include "src/commands/audit/record/record.h"
#include "support/text.h"
#include "tests/audit/audit_harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const std::string plain_and_fused = "-t gcc -t gcc:fma ";

class Audit : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_program("clang++"));
    SKIP_IF(missing_x86_feature("fma"));
  }

  std::string source(const std::string& text, const std::string& name = "f.c") const {
    return scratch_.write(name, "#include <math.h>\n" + text + "\n");
  }

  Json witness_of(const std::string& file, const std::string& words, const Words& more = {}) const {
    const auto finished = audit(file, words, more);
    EXPECT_THAT(finished.status, testing::AnyOf(0, 1)) << finished.err;
    return finished.record.at("witnesses").at(0);
  }

  Scratch scratch_;
};

TEST_F(Audit, FindsJudgesExplainsAndFixesAContraction) {
  const auto file = source(
      "double f(double total, double count, double step) {\n  double used = count * step;\n  "
      "return total - used;\n}");
  const auto finished = audit(file, plain_and_fused);
  ASSERT_EQ(finished.status, 1) << finished.err;
  ASSERT_EQ(finished.record.at("witnesses").size(), 1);
  const auto& witness = finished.record.at("witnesses").at(0);
  EXPECT_EQ(witness.at("exact"), got(witness, "gcc:fma"));
  EXPECT_EQ(entry(witness.at("results"), "target", "gcc").at("nearest"), false);
  const auto& cause = entry(witness.at("explanations"), "kind", "contraction");
  EXPECT_EQ(cause.at("place").at("line"), 4);
  EXPECT_EQ(cause.at("flag"), "-ffp-contract=fast");
  EXPECT_EQ(cause.at("shown_by"), (Json{"replay", "switch"}));
  EXPECT_GT(cause.at("ordinary_share"), 0.05);
  EXPECT_EQ(entry(witness.at("notes"), "kind", "cancellation").at("place").at("line"), 4);

  const auto& fix = finished.record.at("fixes").at(0);
  const auto& change = fix.at("changes").at(0);
  EXPECT_EQ(change.at("add"), Json{"-ffp-contract=off"});
  EXPECT_LT(fix.at("identical_before"), fix.at("cases"));
  EXPECT_EQ(fix.at("identical_after"), fix.at("cases"));
  EXPECT_LE(change.at("before").at("max_ulp_error"), 0.5);
  EXPECT_GT(change.at("after").at("max_ulp_error"), 0.5);

  auto replay = split(witness.at("replay").get<std::string>());
  replay.erase(replay.begin());
  std::ranges::for_each(replay, [](std::string& word) { std::erase(word, '\''); });
  EXPECT_EQ(run_json("", replay).record.at("witnesses").at(0).at("results"), witness.at("results"));
  EXPECT_LT(replay.back().size(), 40) << "the witness was not shrunk";
  EXPECT_EQ(record_as_json(record_from_json<audit::Record>(finished.out)), finished.out);
}

TEST_F(Audit, ReportsNothingForCodeThatIsTheSameEverywhere) {
  const auto finished =
      audit(source("float f(float a, float b) { return a < b ? sqrtf(a + b) / b : a * b; }"), "");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_TRUE(finished.record.at("witnesses").empty());
  EXPECT_TRUE(finished.record.at("fixes").empty());
  EXPECT_GE(finished.record.at("functions").at(0).at("targets").at(3).at("cases"), 30000);
}

TEST_F(Audit, FindsADifferenceThatOnlyTheEdgeOfABranchShows) {
  const auto file = source("int f(double x, double y) { return x * x + 0.7 * y > 2.41987; }");
  const auto finished = audit(file, plain_and_fused + "--range 1.01:1.49");
  EXPECT_EQ(causes_in(finished.record), Names{"contraction"});
  EXPECT_EQ(
      finished.record.at("functions").at(0).at("targets").at(1).at("ordinary_beyond_tolerance"), 0);
}

TEST_F(Audit, TheSeedAloneDecidesTheWitnesses) {
  const auto file = source("float f(float a, float b, float c) { return a * b + c; }");
  EXPECT_EQ(audit(file, plain_and_fused + "--threads 1").record.at("witnesses"),
            audit(file, plain_and_fused + "--threads 3").record.at("witnesses"));
}

TEST_F(Audit, AToleranceAcceptsSmallDifferences) {
  const auto file = source("float f(float a, float b, float c) { return a * b + c; }");
  EXPECT_EQ(audit(file, plain_and_fused + "--range 1:2 --max-ulp 1").status, 0);
  EXPECT_EQ(audit(file, plain_and_fused + "--range 1:2 --max-ulp 0").status, 1);
}

TEST_F(Audit, RaisesThePrecisionUntilTheValueIsDecided) {
  // At any fixed precision below 2,000 bits this is 0. It is x / 2, less far too little to matter.
  const auto file = source("double f(double x) { return (sqrt(1 + x * x) - 1) / x; }");
  EXPECT_EQ(witness_of(file, plain_and_fused + "--at x=0x1p-1000").at("exact"),
            "0x0160000000000000");
  const auto identity =
      source("double f(double x) { return sin(x) * sin(x) + cos(x) * cos(x) - 1; }");
  EXPECT_EQ(witness_of(identity, plain_and_fused + "--at x=0.3").at("exact"), "0x0000000000000000");
}

TEST_F(Audit, CIsCompiledAsC) {
  const std::string text = "float f(float x) { return sqrt(x) * sqrt(x) - x; }";
  const auto in_c = witness_of(source(text), "-t gcc -t clang --at x=2");
  const auto in_cpp = witness_of(source(text, "f.cpp"), "-t gcc -t clang --at x=2");
  EXPECT_EQ(got(in_c, "gcc"), "0x26000000");
  EXPECT_EQ(got(in_cpp, "gcc"), "0xb4000000");
  EXPECT_EQ(in_c.at("as_written"), "0x26000000");
  EXPECT_EQ(in_cpp.at("as_written"), "0xb4000000");
}

TEST_F(Audit, TheReferenceFollowsCppAsEachClangWritesIt) {
  const auto file = source(R"(#include <algorithm>
#include <complex>
#include <vector>
namespace space {
using real = double;
struct Pair { float low, high; };
struct Large { double part[4]; };
static const real weights[3] = {0.5, 0.1, 3};
static const real root = std::sqrt(2.0);
Pair split(float x) { return {x / 3, x * 7}; }
real total(Large copy) { copy.part[0] += copy.part[3]; return copy.part[0]; }
template <class T, int N>
T f(const T* x, std::size_t n, unsigned char turn, real& largest, T out[N]) {
  std::vector<real> kept(x, x + n);
  std::sort(kept.begin(), kept.end());
  const auto weigh = [&](std::size_t i) { return kept[i] * weights[i % 3]; };
  largest = kept.back() * root;
  switch (turn % 3) {
    case 1: out[0] = split(x[0]).high; break;
    default: out[0] = static_cast<T>(0.1L * x[1]);
  }
  int power = 0;
  out[1] = std::frexp(x[2], &power) + power + (std::isnan(x[0]) ? 1 : std::lround(x[1]));
  const Large large{{weigh(0), 0, 0, weigh(1)}};
  return total(large) + large.part[0] + std::norm(std::complex<real>(x[0], 1) * std::complex<real>(2, x[1]));
}
})",
                           "f.cpp");
  for (const std::string clang : {"clang++", "clang++-19"}) {
    if (!missing_program(clang).empty()) {
      continue;
    }
    const auto finished =
        audit(file, "-t gcc -t clang --at x=[0.3,-7.1,19],turn=4 --at x=[5,0.7,1e-3,2],turn=2",
              {"--function", "f<float, 2>"}, {"ULPSCOPE_CLANG=" + clang});
    ASSERT_EQ(finished.status, 0) << finished.err;
    ASSERT_EQ(finished.record.at("witnesses").size(), 2);
    for (const auto& witness : finished.record.at("witnesses")) {
      EXPECT_EQ(witness.value("as_written", ""), got(witness, "gcc"))
          << clang << witness.at("notes");
      EXPECT_LT(witness.at("results").at(0).value("ulp_error", 9.0), 2);
      EXPECT_EQ(witness.at("results").at(0).at("outputs").at("out").size(), 2);
    }
  }
}

TEST_F(Audit, WarnsWhereCodeReliesOnRoundingUntilASpecIsGiven) {
  const auto file = source("float f(float x) { return (x + 0x1.8p23f) - 0x1.8p23f; }");
  const auto unstated = audit(file, "-t gcc -t gcc:fast-math --at x=2.8").record;
  EXPECT_EQ(causes_in(unstated), Names{"reassociation"});
  EXPECT_NO_THROW(entry(unstated.at("functions").at(0).at("notes"), "kind", "relies-on-rounding"));
  EXPECT_FALSE(unstated.at("witnesses").at(0).at("results").at(1).contains("nearest"));
  const auto stated = witness_of(file, "-t gcc -t gcc:fast-math --at x=2.8 --spec rint(x)");
  EXPECT_EQ(stated.at("exact"), "0x40400000");
  EXPECT_EQ(stated.at("results").at(0).at("nearest"), true);
}

TEST_F(Audit, SaysWhenTheLanguageDefinesNoAnswer) {
  for (const char* text :
       {"int f(float x) { return x * 1e10f; }", "int f(float x) { return (int)x * 2000000000; }",
        "float f(float x) { float y; if (x < 0) y = 1; return y + x; }",
        "float f(float x) { float y[2] = {1, 2}; return y[(int)x]; }"}) {
    const auto witness = witness_of(source(text), plain_and_fused + "--at x=2");
    EXPECT_FALSE(witness.contains("exact")) << text;
    EXPECT_EQ(entry(witness.at("notes"), "kind", "undefined").at("place").at("line"), 2);
  }
}

TEST_F(Audit, WithoutClangNvrtcGivesTheSameExactValuesCausesAndLines) {
  SKIP_IF(missing_nvrtc());
  const auto file = source(
      "#include <math.h>\nfloat f(float a, float b) {\n  float e = (float)sin(b);\n  return "
      "expf(a) * b + "
      "e;\n}");
  const std::string words = "-t gcc -t sm_90 --range 0.5:3";
  const auto essentials = [](const Finished& finished) {
    Json all;
    for (const auto& witness : finished.record.at("witnesses")) {
      all.push_back({witness.at("exact"), witness.at("as_written"), witness.at("causes"),
                     witness.at("explanations").at(0).at("place").at("line")});
    }
    return all;
  };
  const auto without = audit(file, words, {}, {"ULPSCOPE_CLANG=no-such-clang"});
  EXPECT_EQ(causes_in(without.record), (Names{"contraction", "math-library"}));
  SKIP_IF(missing_program("clang++"));
  EXPECT_EQ(essentials(without), essentials(audit(file, words)));
}

TEST_F(Audit, WithoutClangEachTargetsOwnLinesAreRead) {
  SKIP_IF(missing_nvrtc());
  const auto file = scratch_.write("f.cu", R"(__host__ __device__ float f(float a, float b) {
#ifdef __CUDA_ARCH__
  return a + b;
#else
  return a - b;
#endif
})");
  for (const auto& [first, exact] :
       {std::pair{"-t gcc -t sm_90", "0x40000000"}, {"-t sm_90 -t gcc", "0x40800000"}}) {
    const auto finished =
        audit(file, first + std::string(" --at a=3,b=1"), {}, {"ULPSCOPE_CLANG=no-such-clang"});
    EXPECT_EQ(causes_in(finished.record), Names{"different-source"});
    EXPECT_EQ(finished.record.at("witnesses").at(0).at("exact"), exact);
  }
}

TEST_F(Audit, WithoutClangOrNvrtcStillComparesAndSaysWhatIsMissing) {
  const auto finished =
      audit(source("float f(float a, float b) { return a * a - b * b; }"), plain_and_fused, {},
            {"ULPSCOPE_CLANG=no-such-clang", "ULPSCOPE_NVRTC=no-such-nvrtc"});
  EXPECT_EQ(causes_in(finished.record), Names{"contraction"});
  EXPECT_FALSE(finished.record.at("witnesses").at(0).contains("exact"));
  EXPECT_EQ(finished.record.at("fixes").at(0).at("complete"), true);
  EXPECT_THAT(
      entry(finished.record.at("functions").at(0).at("notes"), "kind", "no-reference").at("text"),
      HasSubstr("no-such-clang was not found"));
}

TEST_F(Audit, ACompileErrorACrashAndATimeOutAreThatTargetsResult) {
  const auto file = source(
      "#include <stdlib.h>\n#ifdef BROKEN\n#error planted\n#endif\nfloat f(volatile float x) "
      "{\n#ifdef CRASH\n  if (x > 1) abort();\n#endif\n#ifdef SPIN\n  while (x > 1) {}\n#endif\n  "
      "return x;\n}");
  const auto finished =
      audit(file, "-t gcc -t gcc:-DBROKEN -t gcc:-DCRASH -t gcc:-DSPIN --at x=2 --at x=0.5");
  EXPECT_EQ(finished.status, 1) << finished.err;
  const auto& results = finished.record.at("witnesses").at(0).at("results");
  EXPECT_THAT(entry(results, "target", "gcc:-DBROKEN").at("failure"), HasSubstr("planted"));
  EXPECT_THAT(entry(results, "target", "gcc:-DCRASH").at("failure"), HasSubstr("crashed"));
  EXPECT_THAT(entry(results, "target", "gcc:-DSPIN").at("failure"), HasSubstr("did not end"));
  EXPECT_EQ(got(finished.record.at("witnesses").at(1), "gcc:-DSPIN"), "0x3f000000");
  EXPECT_EQ(audit(file, "-t gcc -t gcc:-DCRASH").status, 1);
}

TEST_F(Audit, GivesUpOnALoopThatDiverges) {
  const auto sometimes =
      audit(source("float f(float x) {\n  while (x > 1) x /= 2;\n  return x;\n}"), plain_and_fused);
  EXPECT_EQ(sometimes.status, 2) << sometimes.err;
  EXPECT_THAT(
      entry(sometimes.record.at("functions").at(0).at("notes"), "kind", "undecided").at("text"),
      HasSubstr("x=inf, near line 3"));
  EXPECT_TRUE(is_refused(
      audit(source("float f(volatile float x) { for (;;) x = x + 1; }"), plain_and_fused),
      "a loop that does not end"));
}

TEST_F(Audit, RefusesAFunctionWhoseResultDependsOnEarlierCalls) {
  for (const std::string body :
       {"static int calls; return x + ++calls;", "return x + rand();",
        "static float first; if (first == 0) first = x; return x * first;"}) {
    EXPECT_TRUE(is_refused(audit(source("#include <stdlib.h>\nfloat f(float x) { " + body + " }"),
                                 plain_and_fused + "--at x=1"),
                           "two results for the same input"))
        << body;
  }
}

TEST_F(Audit, ACachedBuildFollowsItsHeaders) {
  std::filesystem::create_directory(scratch_.path("include"));
  const auto file = source("#include \"scale.h\"\nfloat f(float x) { return x * SCALE * MORE; }");
  scratch_.write("include/scale.h", "#include \"inner.h\"\n");
  for (const auto& [scale, bits] : {std::pair("2", "0x40800000"), {"4", "0x41000000"}}) {
    scratch_.write("include/inner.h", std::string("#define SCALE ") + scale + "\n");
    const auto witness =
        witness_of(file, plain_and_fused + "-DMORE=2 --at x=1", {"-I", scratch_.path("include")});
    EXPECT_EQ(got(witness, "gcc"), bits);
    EXPECT_EQ(witness.at("exact"), bits);
  }
}

TEST_F(Audit, EachRowOfAFileIsAWitnessHoweverItWasSaved) {
  const auto file = source("double f(const float* x, int n, double y) { return x[n - 1] + y; }");
  const auto witnesses = [&](const std::string& rows) {
    return audit(file, plain_and_fused, {"--inputs", scratch_.write("points.csv", rows)})
        .record.at("witnesses");
  };
  const auto clean = witnesses("x[0],x[1],y\n1,0.1,0.1\n3,4,-0.5\n");
  ASSERT_EQ(clean.size(), 2);
  EXPECT_EQ(
      clean.at(0).at("inputs"),
      Json::parse(
          R"({"x": ["0x3f800000", "0x3dcccccd"], "n": "0x00000002", "y": "0x3fb999999999999a"})"));
  EXPECT_EQ(witnesses("\xef\xbb\xbfY;label;X[0];X[1]\r\n0,1;one;1;0,1\r\n\r\n-0,5;two;3;4\r\n"),
            clean);
  EXPECT_EQ(witnesses("x[0] x[1] y\n0x3f800000 0x3dcccccd 0.1\n3 2^2 -0x1p-1\n"), clean);
}

TEST_F(Audit, TheReproducerPrintsEachTargetsBits) {
  const auto path = scratch_.path("bug.cu");
  const auto witness =
      witness_of("examples/screened_force.cu",
                 plain_and_fused + "--function pair_force --range 0.5:1", {"--reproducer", path});
  for (const auto& [target, flag] : {std::pair("gcc", "-O2"), {"gcc:fma", "-mfma"}}) {
    const auto program = scratch_.path("bug");
    const auto built = run_to_completion({"g++", "-O2", flag, "-x", "c++", path, "-o", program},
                                         std::chrono::seconds(120));
    ASSERT_EQ(built.failure, "") << built.output;
    EXPECT_THAT(run_to_completion({program}, std::chrono::seconds(10)).output,
                HasSubstr(got(witness, target)));
  }
}

TEST_F(Audit, AStudyGroupsBuildsByTheirBits) {
  const auto file = source("float f(float a, float b) { return a / 3 + a * b; }");
  const auto finished =
      audit(file,
            "--study -t gcc --opt-level O0,O2 --flag=-mfma --flag=-freciprocal-math "
            "--flag=-fno-such-flag --range 1:2 --max-ulp 2");
  ASSERT_EQ(finished.status, 0) << finished.err;
  const auto& study = finished.record.at("functions").at(0).at("study");
  const auto group = [&](const std::string& target) {
    return entry(study.at("builds"), "target", target).at("group");
  };
  EXPECT_EQ(group("gcc:-O2"), 1);
  EXPECT_EQ(group("gcc:-O0 -mfma"), 1);  // GCC contracts only when it optimises.
  EXPECT_EQ((std::set<int>{1, group("gcc:-O2 -mfma"), group("gcc:-O2 -freciprocal-math")}.size()),
            3);
  EXPECT_EQ(group(study.at("fastest_with_same_bits")), 1);
  EXPECT_TRUE(study.contains("fastest_within_tolerance"));
  EXPECT_EQ(finished.record.at("skipped").size(), 2);
}

TEST_F(Audit, GccContractsByDefaultOnAArch64) {
  SKIP_IF(missing_program("aarch64-linux-gnu-g++"));
  SKIP_IF(missing_program("qemu-aarch64"));
  const auto gate = run_json("audit --cases 30000 --config examples/ulpscope.toml");
  EXPECT_EQ(gate.status, 0) << gate.err;
  EXPECT_EQ(gate.record.at("functions").size(), 3);

  auto config = read_file("examples/ulpscope.toml");
  config.erase(config.rfind(" -ffp-contract=off"), sizeof "-ffp-contract=off");
  const auto junit = scratch_.path("audit.xml");
  const auto broken = audit("examples/quadratic.c", "",
                            {"--config", scratch_.write("a.toml", config), "--junit", junit});
  EXPECT_EQ(broken.status, 1) << broken.err;
  EXPECT_EQ(causes_in(broken.record), Names{"contraction"});
  const auto& change = broken.record.at("fixes").at(0).at("changes").at(0);
  EXPECT_EQ(change.at("target"), "arm");
  EXPECT_EQ(change.at("add"), Json{"-ffp-contract=off"});
  EXPECT_THAT(read_file(junit), HasSubstr("failures=\"1\""));
}

TEST_F(Audit, RefusesWhatItCannotDoAndSaysWhy) {
  const auto file = source(
      "struct V { float x; };\nfloat f(float x) { return x; }\ndouble f(double x) { return x; "
      "}\nfloat g(V v) { return v.x; }\n"
      "template <class T> T h(T x) { return x; }\nfloat k(const float* a, int n) { return a[n * n "
      "- 1]; }\nvoid none(float) {}",
      "f.cpp");
  for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "say with --function"},
           {"--function missing", "defines no function 'missing'"},
           {"--function f", "'f(float)' or 'f(double)'"},
           {"--function g --spec 1", "'V v' is not a number"},
           {"--function h", "h<float>"},
           {"--function k --length a=n --range n=2:9", "goes beyond an array"},
           {"--function none", "nothing to compare"},
           {"--function k --at a=[1],n=2", "a needs 4 values"},
           {"--function k --at a=[1],n=0.5", "n is an integer"},
           {"--function f(float) --at y=1", "no input 'y'"},
           {"--function f(float) --range x=2:1", "the lower comes first"},
           {"--function f(float) --spec y", "'y' is not a scalar input"},
           {"--function f(float) --reproducer " + file, "is also an input"}}) {
    EXPECT_TRUE(is_refused(audit(file, plain_and_fused + words), message)) << words;
  }
  EXPECT_EQ(audit(file, plain_and_fused + "--function k --length a=n*n").status, 0);
  EXPECT_TRUE(is_refused(
      run_json("audit --config " +
               scratch_.write("a.toml", "[targets.a]\ncompiler = 'g++'\nflag = '-O1'\n")),
      "a.toml:3: 'flag' is not a key"));
  EXPECT_TRUE(is_refused(audit(scratch_.write("a.fpcore", "\n(FPCore (x) (+ x 1)"), ""),
                         "line 2: this list is never closed"));
}

}  // namespace
}  // namespace ulpscope::test
