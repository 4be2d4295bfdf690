#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
};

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
};

}  // namespace ulpscope::audit
