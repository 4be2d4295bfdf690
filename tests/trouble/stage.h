#pragma once

#include <chrono>

#include "tests/harness.h"

namespace ulpscope::test {

/// A bash script at work.
class Script {
 public:
  Script(const std::string& commands, const Words& settings);

  /// For a script that ends in `exec ulpscope`: waits until that handles signals, or has ended.
  void await_handlers() const;
  void send(int signal) const;
  bool ends_within(std::chrono::milliseconds limit) const;
  Finished finish();

 private:
  std::string status_line(const std::string& name) const;

  Scratch streams_;
  std::unique_ptr<Process> process_;
};

/// Runs scripts in a folder of their own, with a space in its name. `ulpscope` is on their PATH,
/// $SOURCE is the project's root, and $TMPDIR is ./tmp. A test fails if it leaves a process, a
/// temporary file or a half-written output.
class Stage : public testing::Test {
 protected:
  Stage();
  void TearDown() override;

  std::unique_ptr<Script> start(const std::string& commands) const;
  Finished bash(const std::string& commands) const { return start(commands)->finish(); }

  std::string path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& contents) const;
  bool has(const std::string& name) const { return std::filesystem::exists(path(name)); }
  /// Throws if the file has not come after some minutes.
  void await(const std::string& name) const;

  /// The names of what is left, once the processes that are ending have gone.
  Words leftovers() const;

  /// Reasons for a skip.
  std::string missing_small_disk() const;
  static std::string missing_root();
  static std::string missing_caps();

  /// Runs `commands` where ./disk holds only so many KiB.
  Finished with_small_disk(int kibibytes, const std::string& commands) const;
  /// Runs `commands` as a user who owns nothing, and can write only to ./tmp.
  Finished as_nobody(const std::string& commands) const;

 private:
  TemporaryDirectory scratch_;
  std::filesystem::path folder_ = scratch_.path() / "the stage";
};

/// A check that builds one small module.
inline const std::string small_check = "ulpscope check -t host --op mul --format f32";

}  // namespace ulpscope::test
