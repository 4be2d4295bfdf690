#pragma once

#include <memory>
#include <string>
#include <vector>

#include "reference/operation.h"
#include "src/commands/check/record/record.h"
#include "vectors/vector_file.h"

namespace ulpscope::check {

/// One subject to test, and where its cases come from.
struct Job {
  Subject subject;
  std::string file_name;                   // Empty for generated cases.
  std::shared_ptr<const VectorFile> file;  // Null for generated cases.
};

/// The jobs that `request` asks for, whether or not any target can run them.
/// Throws for a name that is unknown and for a vector file that cannot be read.
std::vector<Job> plan_jobs(const Request& request);

std::vector<std::string> default_targets(const Request& request);

}  // namespace ulpscope::check
