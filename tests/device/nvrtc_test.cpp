#include "src/judge/documentation.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

TEST(Nvrtc, CompilesFromAFolderThatTheLoaderDoesNotSearch) {
  const std::string loader = "/lib64/ld-linux-x86-64.so.2";
  const std::string library = "/usr/local/cuda/lib64/libnvrtc.so";
  SKIP_IF(std::string(std::filesystem::exists(loader) && std::filesystem::exists(library)
                          ? ""
                          : "this is no x86-64 with a toolkit in /usr/local/cuda"));
  const Scratch scratch;
  const auto ended = run_to_completion(
      {"env", "-u", "LD_LIBRARY_PATH", "ULPSCOPE_CACHE_DIR=" + scratch.path("cache"),
       "ULPSCOPE_NVRTC=" + library, loader, "--inhibit-cache", build_folder() / "ulpscope", "check",
       "-t", "sm_90", "--op", "add", "--format", "f32"},
      std::chrono::seconds(300));
  EXPECT_EQ(ended.failure, "") << ended.output;
}

TEST(Nvrtc, AnOldLibraryIsNotHeldToTheBoundOfItsRewrite) {
  const auto is_bounded = [](const char* compiler, const char* function) {
    TargetDescription target;
    target.toolchain = Toolchain::nvrtc;
    target.compiler = compiler;
    return !Documentation(target).accuracy_of(function, f32).bounds.empty();
  };
  EXPECT_FALSE(is_bounded("NVRTC 11.8.89", "tgamma"));
  EXPECT_FALSE(is_bounded("NVRTC 12.0.76", "tgamma"));
  EXPECT_TRUE(is_bounded("NVRTC 12.0.76", "exp"));
  EXPECT_TRUE(is_bounded("NVRTC 12.1.55", "tgamma"));
}

}  // namespace
}  // namespace ulpscope::test
