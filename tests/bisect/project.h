#pragma once

#include <map>

#include "src/commands/bisect/builds/tree.h"
#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {

/// a*b + c is 0 for the arguments of main.c, and 2^-54 if it is fused.
inline constexpr const char* fusing_source =
    "double kern(double a, double b, double c) {\n  return a * b + c;\n}\n";

inline std::string main_with(const std::string& statements) {
  return "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n"
         "#include <unistd.h>\ndouble kern(double, double, double), other(double, double, "
         "double);\n"
         "int main(int count, char** words) {\n  double r = kern(0.1 * count, 10, -1);\n" +
         statements + "\n}\n";
}

/// A small program in a folder of its own, which is the current one. As it comes, only kern.c
/// changes the output under -mfma.
class Bisect : public testing::Test {
 protected:
  Bisect() {
    std::filesystem::create_directory(scratch_.path("project"));
    std::filesystem::current_path(scratch_.path("project"));
    write("kern.c", fusing_source);
    write("other.c", "double other(double a, double b, double c) { return a * b + c; }\n");
    write("main.c", main_with(R"(printf("%.17g %g\n", r, other(count, 2, 3));)"));
    write("Makefile",
          "CFLAGS = -O2\nLDLIBS = -lm\napp: main.o kern.o other.o\n"
          "\t$(CC) $(LDFLAGS) $^ -o $@ $(LDLIBS)\n");
  }
  ~Bisect() override { std::filesystem::current_path(home_); }

  void SetUp() override { SKIP_IF(missing_x86_feature("fma")); }

  static void write(const std::filesystem::path& name, const std::string& text) {
    std::filesystem::create_directories(std::filesystem::absolute(name).parent_path());
    write_file(name, text);
  }

  /// What a command prints when the user runs it.
  static std::string by_hand(const std::string& command) {
    const auto done = run_to_completion({"sh", "-c", command}, std::chrono::seconds(120));
    EXPECT_EQ(done.failure, "") << done.output;
    return done.output;
  }

  /// With make, ./app, gcc and gcc:-mfma, except where `given` names its own.
  static Words arguments(Words given) {
    for (const Words& usual : {Words{"--build", "make"}, Words{"--run", "./app"},
                               Words{"-t", "gcc", "-t", "gcc:-mfma"}}) {
      if (std::ranges::count(given, usual.front()) == 0) {
        given.insert(given.end(), usual.begin(), usual.end());
      }
    }
    given.insert(given.begin(), {"bisect", "--json", "-"});
    return given;
  }

  /// Fails if any of the user's files changes.
  Finished bisect(const Words& given = {}, const Words& settings = {}) const {
    const auto before = bisect::list_tree(scratch_.path(""));
    auto finished = run(arguments(given), settings);
    EXPECT_EQ(bisect::list_tree(scratch_.path("")), before);
    return finished;
  }

  /// Each culprit as "FILE CAUSE... FUNCTION:LINE...".
  static Names culprits(const Finished& finished) {
    Names all;
    EXPECT_EQ(finished.status, 1) << finished.err;
    for (const auto& culprit :
         finished.record.is_null() ? Json::array() : finished.record["culprits"]) {
      Words words{culprit["file"]};
      words.insert(words.end(), culprit["causes"].begin(), culprit["causes"].end());
      for (const auto& function : culprit["functions"]) {
        words.push_back(function["name"]);
        for (const auto& line : function["lines"]) {
          words.back() += ":" + line.dump();
        }
      }
      all.insert(join(words, " "));
    }
    return all;
  }

  const Names only_kern{"kern.c contraction kern:2"};
  Scratch scratch_;

 private:
  std::filesystem::path home_ = std::filesystem::current_path();
};

}  // namespace ulpscope::test
