#pragma once

#include "device/kernel_source.h"
#include "support/process.h"

// Runs a compiler in a scratch folder. Trouble with the machine, such as a full disk, stops the
// run.
namespace ulpscope {

void write_sources(const std::vector<SourceFile>& sources, const std::filesystem::path& scratch);

/// It works in `folder`, if there is one.
Completed try_compiler(const std::vector<std::string>& command,
                       const std::filesystem::path& scratch,
                       const std::filesystem::path& folder = {});

/// Returns what the compiler printed, or throws `Error` with its first complaint.
std::string require_success(const std::string& program, const Completed& completed);

}  // namespace ulpscope
