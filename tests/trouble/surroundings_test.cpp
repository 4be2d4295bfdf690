#include "support/words.h"
#include "tests/devices/pocl.h"
#include "tests/trouble/stage.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class Locale : public Stage {};

TEST_F(Locale, WithADecimalCommaChangesNoOutput) {
  const std::string german = "export LOCPATH=$PWD LC_ALL=comma LANGUAGE=de; ";
  const auto made =
      bash("localedef -i de_DE -f ISO-8859-1 ./comma; " + german + "env printf %.1f 1");
  SKIP_IF(made.out == "1,0" ? "" : "the package locales is not installed");
  write("a.csv", "x,y\n1.5,2.25e-3\n");
  write("b.csv", "x,y\n1.5000001,2.25e-3\n");
  write("f.c", "float f(float x) { return x * 0.1f + 1.5; }");
  Words commands{
      small_check + " --max-ulp 0.25 --detail --json - --html out",
      "ulpscope sweep exp -t host --range 0.5:0.501 --json - --html out",
      "ulpscope audit f.c --function f -t host -t host:strict --at x=2.5 --csv - --html out",
      "ulpscope diff a.csv b.csv --rel 1.5e-9 --csv - --junit out",
      "ulpscope explain 'exp(x)+0.1' x=1.5 --json - --html out",
      "ulpscope report \"$SOURCE/tests/fixtures/bench.json\" --markdown out"};
  if (missing_nvrtc().empty()) {
    commands.emplace_back("ulpscope explain 'exp(x)*0.3' x=1.5 -t sm_90 --json out");
  }
  if (missing_pocl().empty()) {
    commands.push_back(join(on_pocl(), " ") +
                       " ulpscope check -t opencl --op mul --format f32 --json out");
  }
  for (const auto& command : commands) {
    // The German run comes first, so that it does the compiling.
    const auto script =
        "ULPSCOPE_CACHE_DIR=cache " + command + " >text 2>&1; echo $?; cat text out";
    const auto abroad = bash(german + script).out;
    EXPECT_THAT(abroad, testing::ContainsRegex("^[01]\n")) << command;
    EXPECT_EQ(abroad, bash("export LC_ALL=C; " + script).out) << command;
  }
}

class Spaces : public Stage {};

TEST_F(Spaces, MayStandInEveryPath) {
  write("the c++", "#!/bin/bash\nexec g++ \"$@\"");
  const auto finished = bash(R"sh(set -ex
    mkdir 'my code' "it's \$here" 'run 1' 'run 2' 'my bin'
    cp "$(command -v ulpscope)" 'my bin'
    export PATH="$PWD/my bin:$PATH" CXX="$PWD/the c++" ULPSCOPE_CACHE_DIR="$PWD/my cache"
    hash -r
    echo '#define ONE 1.0f' >"it's \$here/the one.h"
    printf '#include "the one.h"\nfloat f(float x) { return x + ONE - ONE; }' >'my code/my f.c'
    printf 'x\n1e-9\n' | tee 'my points.csv' 'run 1/a b.csv' >'run 2/a b.csv'

    ulpscope vectors mul -o 'my code/f32_mul.txt'
    ulpscope check -t "host:strict -include \"it's \$here/the one.h\"" \
      --vectors 'my code/f32_mul.txt' --json 'my record.json'
    ulpscope check --baseline 'my record.json'
    ulpscope sweep exp -t host --range 1:1.001 --checkpoint 'my checkpoint' --svg 'my plots'
    ulpscope report 'my record.json' --html 'my page.html'
    ulpscope diff 'run 1' 'run 2'
    ulpscope audit 'my code/my f.c' --function f -I "it's \$here" -t host -t host:fast-math \
      --inputs 'my points.csv' --json 'my audit.json' >report || test $? = 1
    ls 'my plots'/*.svg 'my page.html' 'my checkpoint')sh");
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_THAT(read_file(path("report")), HasSubstr("reassociation"));
  SKIP_IF(missing_program("clang++"));
  EXPECT_THAT(read_file(path("report")), HasSubstr("my f.c:2"));
}

TEST(SplitWords, KeepsWhatIsQuotedTogether) {
  EXPECT_EQ(split_words(R"( -I"a b"/c  '-DX="y z"' $HOME )"),
            (Words{"-Ia b/c", "-DX=\"y z\"", "$HOME"}));
  EXPECT_ANY_THROW(split_words("-I'a b"));
}

}  // namespace
}  // namespace ulpscope::test
