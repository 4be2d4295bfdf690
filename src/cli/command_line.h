#pragma once

#include <string>
#include <variant>

#include "src/check/check.h"
#include "src/sweep/sweep_plan.h"
#include "src/vectors/write_vectors.h"

namespace ulpscope {

/// Where each form of the record goes; empty for nowhere, "-" for standard output.
struct Outputs {
  std::string json;
  std::string junit;
  std::string csv;
  bool detail = false;
};

/// Help or the version: text to print, and nothing to run.
struct Information {
  std::string text;
};

struct Invocation {
  std::variant<Information, CheckOptions, SweepOptions, VectorsOptions> command;
  Outputs outputs;
};

/// Throws `Error` for a command line that makes no sense.
Invocation parse_command_line(int argc, const char* const* argv);

}  // namespace ulpscope
