#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "support/files.h"
#include "support/process.h"
#include "tests/surroundings.h"

// Runs the ulpscope that was built beside the tests, as a user would, and reads what it wrote.
namespace ulpscope::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;
using Names = std::set<std::string>;

struct Finished {
  int status = -1;  // -1 if a signal ended it.
  std::string out;
  std::string err;
  Json record;  // Standard output, if that is JSON; else null.
};

class Running {
 public:
  /// `settings` are NAME=VALUE entries of the environment.
  explicit Running(const Words& arguments, const Words& settings = {});

  void send(int signal) const;
  Finished finish();

 private:
  TemporaryDirectory folder_;
  std::unique_ptr<Process> process_;
};

Finished run(const Words& arguments, const Words& settings = {});

/// Runs with "--json -" added. `words` is split at spaces, and each of `more` is one argument.
Finished run_json(const std::string& words, const Words& more = {}, const Words& settings = {});

/// Succeeds for exit status 2 with `message` in standard error.
testing::AssertionResult is_refused(const Finished& finished, const std::string& message);

/// The one result for `subject`, such as "add f32" or "add f32 up". Throws if there is none.
const Json& result_for(const Json& record, const std::string& target, const std::string& subject);
std::string subject_of(const Json& result);

Names kinds_in(const Json& result);
/// Throws if the result has no deviation of that kind.
const Json& deviation_in(const Json& result, const std::string& kind);

/// "TARGET SUBJECT: KIND" for every deviation that is not documented.
Names undocumented_in(const Json& record);

/// A temporary folder to write inputs in.
class Scratch {
 public:
  std::string path(const std::string& name) const { return folder_.path() / name; }
  /// Both return the path.
  std::string write(const std::string& name, const std::string& contents) const;
  std::string write_script(const std::string& name, const std::string& commands) const;

 private:
  TemporaryDirectory folder_;
};

}  // namespace ulpscope::test
