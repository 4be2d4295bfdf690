#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "support/process.h"
#include "tests/harness.h"

namespace ulpscope::test {

/// Headless Chromium, driven through the DevTools protocol on a pipe. No name resolves in it.
class Browser {
 public:
  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// Returns the result, or throws for an error.
  nlohmann::json call(const std::string& method,
                      const nlohmann::json& parameters = nlohmann::json::object());

  /// Returns once the file has loaded.
  void open(const std::string& path, int width = 1200);

  /// Throws if the script does.
  nlohmann::json value_of(const std::string& script);

  /// Presses the mouse at `from`, a share of the element's width, and lets go at `to`.
  void drag(const std::string& selector, double from, double to);
  void click(const std::string& selector) { drag(selector, 0.5, 0.5); }

  /// Console messages, exceptions, dialogs, and requests for anything but the file.
  const std::vector<std::string>& complaints() const { return complaints_; }

 private:
  nlohmann::json receive();

  TemporaryDirectory profile_;
  FileDescriptor commands_;
  FileDescriptor replies_;
  std::unique_ptr<Process> process_;
  std::string unread_;
  std::string session_;
  int last_id_ = 0;
  bool has_loaded_ = false;
  std::vector<std::string> complaints_;
};

/// Skips without Chromium, and fails if the browser has any complaint.
class BrowserTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_IF(missing_program("chromium"));
    browser_.emplace();
  }

  void TearDown() override {
    if (browser_) {
      EXPECT_THAT(browser_->complaints(), testing::IsEmpty());
    }
  }

  std::optional<Browser> browser_;
};

}  // namespace ulpscope::test
