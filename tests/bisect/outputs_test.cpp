#include "tests/bisect/project.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const Words harmless_flag{"-t", "gcc", "-t", "gcc:-O3"};

Words with_harmless_flag(Words words) {
  words.insert(words.end(), harmless_flag.begin(), harmless_flag.end());
  return words;
}

TEST_F(Bisect, EqualOutputsAndThoseWithinALimitPass) {
  const auto same = bisect(harmless_flag);
  EXPECT_EQ(same.status, 0) << same.err;
  EXPECT_EQ(same.record["compared"], 2);
  EXPECT_EQ(bisect({"--abs", "1e-16"}).status, 0);
  EXPECT_EQ(culprits(bisect({"--abs", "1e-17"})), only_kern);
  EXPECT_EQ(bisect({"--rtol", "0", "--atol", "1e-16"}).status, 0);
}

TEST_F(Bisect, ATimingColumnIsSetAsideButPassesOnlyOnceItIsConfirmed) {
  write("main.c", main_with(R"(puts("step energy seconds");
    for (int i = 0; i < 3; ++i) printf("%d %g %.1f\n", i, r, clock() / 1e6);
    printf("Total: %.1f\nTotal: 7.5\n", clock() / 1e6);)"));
  EXPECT_EQ(culprits(bisect()), only_kern);
  const auto doubted = bisect(harmless_flag);
  EXPECT_TRUE(is_refused(doubted, "look like timings"));
  Words options;
  for (const auto& variation : doubted.record["varying"]) {
    options.insert(options.end(), variation["option"].begin(), variation["option"].end());
  }
  EXPECT_EQ(bisect(with_harmless_flag(options)).status, 0);
  // The options leave the results beside the timings, and those with the same label.
  EXPECT_EQ(culprits(bisect(options)), only_kern);
  write("main.c", main_with(R"(puts("step energy seconds");
    for (int i = 0; i < 3; ++i) printf("%d 0 %.1f\n", i, clock() / 1e6);
    printf("Total: %.1f\nTotal: %g\n", clock() / 1e6, r);)"));
  EXPECT_EQ(culprits(bisect(options)), only_kern);
}

TEST_F(Bisect, TheMemoryUsedIsNeverTakenForAResult) {
  write("main.c", "#include <sys/resource.h>\n" +
                      main_with(R"(struct rusage used; getrusage(RUSAGE_SELF, &used);
    printf("%g\npeak memory %ld MB\n", r, used.ru_maxrss / 1024);)"));
  EXPECT_TRUE(is_refused(bisect(harmless_flag), "look like timings"));
}

TEST_F(Bisect, ASeedFromTheClockIsNoTimingEvenBesideTheWordTime) {
  write("main.c",
        main_with(R"(srand(time(0)); printf("at time 5 the total energy is %d\n", rand());)"));
  const auto finished = bisect();
  EXPECT_EQ(culprits(finished), Names{});
  EXPECT_EQ(finished.record["verdict"], "not-repeatable");
}

TEST_F(Bisect, OnlyTheDateThatChangesByItselfIsLeftOut) {
  const std::string stamp =
      R"(time_t t = time(0); char s[99]; strftime(s, 99, "%F %T", gmtime(&t));)";
  write("main.c", main_with(stamp + R"(printf("[%s] eclipse at 07:16:3%d\n", s, r != 0);)"));
  EXPECT_EQ(culprits(bisect({"--depth", "files"})), Names{"kern.c"});
  write("main.c", main_with(stamp + R"(printf("#*** r ***:\n[%s] r = %g\n", s, r);)"));
  EXPECT_EQ(bisect({"--abs", "1e-9"}).status, 0);
}

TEST_F(Bisect, ACrashAHangAndAnExitStatusAreBisected) {
  for (const std::string ending : {"abort();", "pause();", "return 3;"}) {
    write("main.c", main_with("puts(\"1\"); if (r != 0) " + ending));
    const auto finished = bisect({"--timeout", "2", "--depth", "files"});
    EXPECT_EQ(culprits(finished), Names{"kern.c"}) << ending;
    EXPECT_EQ(finished.record["difference"]["kind"], "ending");
  }
  write("main.c", main_with("puts(\"1\"); return 3;"));
  EXPECT_TRUE(is_refused(bisect(), "fails with both builds"));
}

TEST_F(Bisect, AnotherOutputThatDiffersPreventsAPassAndAnOldFileIsNoOutput) {
  write("main.c",
        main_with(
            R"(puts("1"); fprintf(stderr, "%g\n", r); fwrite(&r, 8, 1, fopen("field", "w"));)"));
  write("old.txt", "1\n");
  EXPECT_TRUE(is_refused(bisect(), "differ in stderr and field"));
  EXPECT_EQ(culprits(bisect({"--output", "f*"})), only_kern);
  EXPECT_EQ(culprits(bisect({"--output", "stderr"})), only_kern);
  EXPECT_TRUE(is_refused(bisect({"--output", "old.txt"}), "writes nothing to old.txt"));
  EXPECT_TRUE(
      is_refused(bisect({"--output", "field", "--abs", "1"}), "the limits cannot be applied"));
  EXPECT_EQ(bisect({"--output", "field", "--abs", "1", "--format", "f64"}).status, 0);
}

TEST_F(Bisect, RoundingIsToldFromMoreWhicheverBuildIsExact) {
  EXPECT_EQ(bisect().record["rounding"]["verdict"], "within");
  EXPECT_EQ(bisect({"-t", "gcc:-mfma", "-t", "gcc"}).record["rounding"]["verdict"], "within");
  write("kern.c",
        "#ifndef BUG\n#define BUG 0\n#endif\n"
        "double kern(double a, double b, double c) { return a / b + BUG * 1e-9; }\n");
  const auto finished = bisect({"-t", "gcc", "-t", "gcc:-O3 -DBUG"});
  EXPECT_EQ(culprits(finished), Names{"kern.c different-source kern"});
  EXPECT_EQ(finished.record["culprits"][0]["flag"], "-DBUG");
  EXPECT_EQ(finished.record["rounding"]["verdict"], "beyond");
}

TEST_F(Bisect, VectorRoutinesAreNotRunInOtherRoundingDirections) {
  SKIP_IF(missing_x86_feature("fma"));
  write("main.c", main_with(R"(static double x[256];
for (int i = 0; i < 256; ++i) x[i] = sin(0.37 * i * count);
for (int i = 0; i < 256; ++i) printf("%a\n", x[i]);)"));
  const auto rounding = bisect({"-t", "gcc:-O3 -ffast-math", "-t", "gcc"}).record["rounding"];
  EXPECT_EQ(rounding["verdict"], "unknown");
  EXPECT_THAT(rounding["text"].get<std::string>(), testing::HasSubstr("vector routines"));
}

TEST_F(Bisect, OnlyTheBuildThatRoundingMovesIsDoubted) {
  write("kern.c",
        "double kern(double a, double b, double c) {\n  float sum = 0, lost = 0;\n"
        "  for (int i = 0; i < 2000000; ++i) {\n    float term = (float)a - lost, next = sum + "
        "term;\n"
        "    lost = (next - sum) - term;\n    sum = next;\n  }\n  return sum;\n}\n");
  const std::string text =
      bisect({"-t", "gcc", "-t", "gcc:-ffast-math"}).record["rounding"]["text"];
  EXPECT_THAT(text,
              testing::StartsWith("Building with gcc:-ffast-math made a stable result unstable"));
  EXPECT_THAT(text, testing::HasSubstr("Do not trust the values from gcc:-ffast-math without"));
}

TEST_F(Bisect, AnAuditIsOfferedForEachCulprit) {
  write("main.c", main_with(R"(printf("%.17g %.17g\n", r, other(0.1 * count, 10, -1));)"));
  const auto report =
      run({"bisect", "--build", "make", "--run", "./app", "-t", "gcc", "-t", "gcc:-mfma"}).out;
  for (const char* const words : {"If audit can", "--function kern", "--function other"}) {
    EXPECT_THAT(report, testing::HasSubstr(words));
  }
}

TEST_F(Bisect, ADirectionThatAddsAStepCannotShowMoreThanRounding) {
  const std::string steps =
      R"(for (volatile double t = 0; t < 2; t += 0.1) printf("step %.1f\n", t + 0.01);)";
  write("main.c", main_with(steps + R"(printf("%.17g\n", r);)"));
  EXPECT_EQ(bisect().record["rounding"]["verdict"], "within");
  write("main.c", main_with(steps + R"(printf("%d\n", BUG);)"));
  EXPECT_EQ(bisect({"-t", "gcc:-DBUG=1", "-t", "gcc:-DBUG=2"}).record["rounding"]["verdict"],
            "unknown");
}

}  // namespace
}  // namespace ulpscope::test
