#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/output/key_rules.h"

namespace ulpscope::audit {

/// What is asked about one file or expression, on the command line or in ulpscope.toml.
struct FunctionRequest {
  std::optional<std::string> file;
  std::vector<std::string> functions;
  std::optional<std::string> expr;
  std::optional<std::string> format;
  std::vector<std::string> includes;
  std::vector<std::string> defines;
  std::vector<std::string> at;
  std::optional<std::string> inputs;
  std::vector<std::string> ranges;
  std::vector<std::string> lengths;
  std::optional<std::string> spec;
  std::optional<double> max_ulp;
  std::vector<std::string> targets;
  std::optional<std::string> ignore_lines{};
  std::optional<std::string> grid{};
  std::optional<std::string> block{};
  std::optional<std::uint64_t> shared{};
  std::optional<std::string> against{};
  std::vector<std::string> pairs{};
  std::vector<std::string> other_files{};  // Sources, objects and libraries.
  std::optional<std::string> compile_commands{};
  std::optional<std::string> setup{};
  std::vector<std::string> project_options{};  // For the preprocessor, from `compile_commands`.

  static constexpr std::array key_rules{may_be_missing("pairs"), may_be_missing("other_files"),
                                        not_stored("project_options")};
};

/// The -I and -D options.
std::vector<std::string> preprocessor_options(const FunctionRequest& request);

/// The file and the name in --against [FILE:]NAME. The file may be empty.
std::pair<std::string, std::string> rival_parts(const std::string& against);

struct Request : FunctionRequest {
  std::optional<std::string> config;
  std::optional<std::uint64_t> cases;
  std::optional<double> seconds;
  bool study = false;
  std::vector<std::string> opt_levels;
  std::vector<std::string> flags;
};

struct Options {
  Request request;
  std::string reproducer;
  std::uint64_t seed = 1;
  unsigned threads = 0;
  std::string patch{};  // The file for changes to the source.
};

}  // namespace ulpscope::audit
