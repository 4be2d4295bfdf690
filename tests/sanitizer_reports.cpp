// Under scripts/sanitize, a report from any process that a test starts fails that test, whatever
// became of the process's status and standard error.
#include <fmt/core.h>

#include <cstdlib>

#include "support/files.h"
#include "support/process.h"
#include "tests/surroundings.h"

namespace ulpscope::test {
namespace {

class SanitizerReports : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    folder_ = std::make_unique<TemporaryDirectory>();
    std::filesystem::permissions(folder_->path(), std::filesystem::perms::all);
    const auto options = fmt::format("{}:log_path='{}/report'", given_, folder_->path().string());
    for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
      ::setenv(name, options.c_str(), 1);
    }
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    for (const auto& file : files_in(folder_->path(), "")) {
      // A process that the test kills may leave a note that is no report.
      if (const auto text = read_file(file); text.find("SUMMARY: ") != std::string::npos ||
                                             text.find("runtime error") != std::string::npos) {
        ADD_FAILURE() << "a child process reported:\n" << text;
      }
    }
    folder_.reset();
  }

  std::string given_ = environment_variable("ULPSCOPE_SANITIZER_OPTIONS");
  std::unique_ptr<TemporaryDirectory> folder_;
};

[[maybe_unused]] const bool is_listening = [] {
  if (environment_variable("ULPSCOPE_SANITIZER_OPTIONS").empty()) {
    return false;
  }
  testing::UnitTest::GetInstance()->listeners().Append(new SanitizerReports);
  return true;
}();

}  // namespace
}  // namespace ulpscope::test
