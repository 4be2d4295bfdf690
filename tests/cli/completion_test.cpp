#include "src/cli/completion.h"

#include <fmt/core.h>

#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

/// The answer to `line`, without descriptions. Its first entry is the kind.
Words offered_for(const std::string& line) {
  auto words = split(line);
  words.resize(words.size() + (line.empty() || line.ends_with(' ') ? 1 : 0));
  auto lines = split(completions_for(all_commands(), words), "\n");
  for (auto& entry : lines) {
    entry = entry.substr(0, entry.find('\t'));
  }
  return lines;
}

TEST(Completion, OffersCommandsAndTheirOwnOptions) {
  EXPECT_THAT(offered_for(""), IsSupersetOf({"check", "sweep", "diff"}));
  EXPECT_THAT(offered_for("devices b"), ElementsAre("words", "bench", "burn"));
  EXPECT_THAT(offered_for("devices burn --in"), ElementsAre("words", "--inject"));
  EXPECT_THAT(offered_for("check "), IsSupersetOf({"--op", "-t", "--help"}));
  EXPECT_THAT(offered_for("check --spr"), ElementsAre("words"));
}

TEST(Completion, OffersValuesAfterASpaceAnEqualsSignOrAComma) {
  EXPECT_THAT(offered_for("check --format bf"), ElementsAre("words", "bf16"));
  EXPECT_THAT(offered_for("check --op=exp,lg"), ElementsAre("words", "--op=exp,lgamma"));
  EXPECT_THAT(offered_for("check --op add libr"), ElementsAre("words", "library"));
  EXPECT_THAT(offered_for("sweep -t host --format f32 sin cbr"), ElementsAre("words", "cbrt"));
  EXPECT_THAT(offered_for("diff --endian "), ElementsAre("words", "big", "little"));
  EXPECT_THAT(offered_for("check --seed "), ElementsAre("words"));
}

TEST(Completion, OffersTiesAwayOnlyWhereTheReferenceComputes) {
  EXPECT_THAT(offered_for("explain --rounding a"), ElementsAre("words", "away"));
  EXPECT_THAT(offered_for("vectors --rounding a"), ElementsAre("words", "away"));
  EXPECT_THAT(offered_for("sweep --rounding "),
              ElementsAre("words", "down", "nearest", "up", "zero"));
}

TEST(Completion, OffersOnlyTheModesThatAPlatformHas) {
  EXPECT_THAT(offered_for("check -t c"), ElementsAre("words", "clang", "cublas", "cuda"));
  EXPECT_THAT(offered_for("check -t gc"), IsSupersetOf({"gcc", "gcc:x87"}));
  EXPECT_THAT(offered_for("check -t cuda1:"), Contains("cuda1:ftz"));
  EXPECT_THAT(offered_for("check -t cuda1:"), Not(Contains("cuda1:x87")));
  EXPECT_THAT(offered_for("check -t sm_90:ftz+ft"), ElementsAre("words"));
  EXPECT_THAT(offered_for("check -t sm_90:ftz+n"), ElementsAre("words", "sm_90:ftz+no-fma"));
}

TEST(Completion, LeavesPathsToTheShell) {
  EXPECT_THAT(offered_for("diff a.npy "), ElementsAre("files"));
  EXPECT_THAT(offered_for("diff a.npy b.npy --ma"), Contains("--max-ulp"));
  EXPECT_THAT(offered_for("report a.json b.json c"), ElementsAre("files"));
  EXPECT_THAT(offered_for("check --svg=p"), ElementsAre("folders"));
}

TEST(Completion, OffersNoPlatformThatTheProgramDoesNotKnow) {
  Words arguments{"explain", "a+b", "a=1", "b=1", "-t", "reference"};
  for (const auto& platform : target_choices("")) {
    // cuBLAS does nothing but products.
    if (platform != "cublas") {
      arguments.insert(arguments.end(), {"-t", platform});
    }
  }
  const Words nothing_loads{"PATH=/nowhere", "ULPSCOPE_NVRTC=/nowhere", "ULPSCOPE_OPENCL=/nowhere"};
  EXPECT_THAT(run(arguments, nothing_loads).err, Not(HasSubstr("no platform")));
  arguments.insert(arguments.end(), {"-t", "hots"});
  EXPECT_THAT(run(arguments, nothing_loads).err, HasSubstr("no platform"));
}

/// What is typed before a tab, and the word that must come of it.
const std::pair<std::string, std::string> keystrokes[] = {
    {"swe", "sweep"},
    {"check --bas", "--baseline"},
    {"check -t host:fas", "host:fast-math"},
    {"check -t 'gcc:-O3 -g' --target=cuda:ftz+no", "--target=cuda:ftz+no-fma"},
    {"check --format f32,bf", "f32,bf16"},
    {"diff result_o", "result_one.npy"},
    {"check --json=result_o", "--json=result_one.npy"},
    {"check --svg resu", "results/"},
};

class Shell : public testing::Test {
 protected:
  Shell() {
    scratch_.write("result_one.npy", "");
    std::filesystem::create_directory(scratch_.path("results"));
  }

  /// Runs `command` among those files, with `input` as what is typed.
  std::string output_of(const std::string& command, const std::string& input) const {
    scratch_.write("input", input);
    return run_to_completion(
               {"sh", "-c", "cd && " + command + " < input"}, std::chrono::seconds(120),
               {"HOME=" + scratch_.path(""), "TERM=dumb", "SHELL=/bin/sh",
                "SCRIPTS=" + std::filesystem::absolute("src/cli/completion").string(),
                "PATH=" + build_folder().string() + ":" + environment_variable("PATH")})
        .output;
  }

  /// In a terminal. After each tab, Ctrl-A turns the line into a command that shows its words.
  void expect_tabs_to_complete(const std::string& shell, std::string input) const {
    for (const auto& [typed, completed] : keystrokes) {
      input += "\nulpscope " + typed + "\t\1printf '<%s>' ";
    }
    const auto output =
        output_of(fmt::format("script -qec '{}' /dev/null", shell), input + "\nexit\n");
    for (const auto& [typed, completed] : keystrokes) {
      EXPECT_THAT(output, HasSubstr("<" + completed + ">"));
    }
  }

 private:
  Scratch scratch_;
};

TEST_F(Shell, BashCompletes) {
  SKIP_IF(missing_program("script"));
  expect_tabs_to_complete("bash --norc -i", R"(source "$SCRIPTS/ulpscope.bash")");
}

TEST_F(Shell, ZshCompletes) {
  SKIP_IF(missing_program("script"));
  SKIP_IF(missing_program("zsh"));
  expect_tabs_to_complete("zsh -f -i",
                          R"(cp "$SCRIPTS/ulpscope.zsh" _ulpscope; fpath+=("$PWD"); bindkey -e; )"
                          "unsetopt auto_remove_slash; autoload compinit; compinit -u -D");
}

TEST_F(Shell, FishCompletes) {
  SKIP_IF(missing_program("fish"));
  for (const auto& [typed, completed] : keystrokes) {
    const auto output = output_of(
        "fish --no-config",
        fmt::format("source $SCRIPTS/ulpscope.fish; complete -C \"ulpscope {}\" | cut -f 1",
                    typed));
    EXPECT_EQ(output, completed + "\n") << typed;
  }
}

}  // namespace
}  // namespace ulpscope::test
