// However it is built, <ulpscope/same_math.h> gives the digests that an H100 gave.
#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

struct DigestBuild {
  const char* name;
  const char* compile;
  const char* runner = "env";

  friend void PrintTo(const DigestBuild& build, std::ostream* out) { *out << build.name; }
};

Completed compile_digests(const std::string& compiler, const std::string& program) {
  auto command = split(compiler, " ");
  command.insert(command.end(), {"-Iinclude", "tests/same_math/digests.cu", "-o", program});
  return run_to_completion(command, std::chrono::minutes(10));
}

std::string digests_of(const DigestBuild& build) {
  const Scratch scratch;
  const auto compiled = compile_digests(build.compile, scratch.path("digests"));
  EXPECT_EQ(compiled.failure, "") << compiled.output;
  auto command = split(build.runner, " ");
  command.insert(command.end(), {scratch.path("digests"), "100000"});
  return run_to_completion(command, std::chrono::minutes(10)).output;
}

std::string recorded_digests() { return read_file("tests/same_math/h100_digests.txt"); }

class SameMathBuild : public testing::TestWithParam<DigestBuild> {};

TEST_P(SameMathBuild, GivesTheBitsOfTheH100) {
  SKIP_IF(missing_x86_feature("fma"));
  SKIP_IF(missing_program(split(GetParam().compile, " ").front()));
  SKIP_IF(missing_program(split(GetParam().runner, " ").front()));
  EXPECT_EQ(digests_of(GetParam()), recorded_digests());
}

INSTANTIATE_TEST_SUITE_P(
    , SameMathBuild,
    testing::Values(
        DigestBuild{
            "GccUnoptimised",
            "g++ -x c++ -O0 -std=c++11 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"},
        DigestBuild{"GccFastMath", "g++ -x c++ -O3 -march=native -ffast-math -mrecip"},
        DigestBuild{"ClangContracting",
                    "clang++ -x c++ -O2 -mfma -ffp-contract=fast -Wall -Wextra -Wpedantic "
                    "-Wconversion -Wshadow -Werror"},
        DigestBuild{"ClangFastMathWithoutFma", "clang++ -x c++ -O3 -ffast-math",
                    "qemu-x86_64 -cpu Nehalem"},
        DigestBuild{"Aarch64FastMath",
                    "aarch64-linux-gnu-g++ -x c++ -O3 -static -ffast-math -mlow-precision-div "
                    "-mlow-precision-sqrt",
                    "qemu-aarch64"}),
    testing::PrintToStringParamName());

TEST(GpuSameMathBuild, GivesTheBitsOfTheH100) {
  SKIP_IF(missing_gpu());
  SKIP_IF(missing_program("nvcc"));
  EXPECT_EQ(digests_of({"", "nvcc -arch=native"}), recorded_digests());
  EXPECT_EQ(digests_of({"", "nvcc -arch=native --use_fast_math"}), recorded_digests());
}

TEST(SameMath, FlagsThatWouldChangeTheBitsAreRefused) {
  SKIP_IF(missing_x86_feature("fma"));
  const Scratch scratch;
  for (const auto& [flag, reason] : {std::pair{"-mfpmath=387", "x87 arithmetic"},
                                     {"-fsingle-precision-constant", "cannot work with"}}) {
    const auto compiled =
        compile_digests(std::string("g++ -x c++ -fsyntax-only ") + flag, scratch.path("digests"));
    EXPECT_NE(compiled.failure, "");
    EXPECT_THAT(compiled.output, testing::HasSubstr(reason));
  }
}

}  // namespace
}  // namespace ulpscope::test
