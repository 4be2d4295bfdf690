#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

/// What a compiler driver says that it will run, when it is given -###. That account already holds
/// whatever a wrapper, a specs file or the environment adds to the command line.
class BuildPlan {
 public:
  /// The options that make the compiler and, if it `links`, the linker list what they read.
  static std::vector<std::string> listing_options(const std::filesystem::path& scratch, bool links);

  /// `account` is the answer to a command that has those options, and works in `scratch`.
  BuildPlan(std::string_view account, std::filesystem::path scratch);

  /// The account and the state of the programs and files that it names, without temporary names.
  /// Empty if a step is hidden from it, and then the build must not be cached.
  const std::string& key() const { return key_; }

  /// After the build: the files that it read, and the places where a new file would be found before
  /// one of them. `search_list` is the preprocessor's answer to -v, and `output` what the build
  /// printed. Absent if that cannot be told.
  std::optional<std::vector<std::string>> inputs(std::string_view search_list,
                                                 std::string_view output) const;

 private:
  std::filesystem::path scratch_;
  std::vector<std::string> words_;  // Of all the steps.
  std::string key_;
};

/// The state of a compiler's command: of the files that its words name, of its programs, and of the
/// environment variables that those mention if they are scripts.
std::string state_of_command(const std::vector<std::string>& program,
                             const std::vector<std::string>& words);

/// `text` without the names of `scratch` and of the files in it.
std::string without_scratch(std::string text, const std::filesystem::path& scratch);

}  // namespace ulpscope
