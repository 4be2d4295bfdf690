#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/commands/audit/builds/audited_function.h"

namespace ulpscope::audit {

/// A function that a request names. `prepare` takes what `prepare_function` does, and throws alike.
struct FunctionSource {
  std::string name;
  std::string selector;  // What --function takes; empty for an expression.
  std::function<AuditedFunction(const std::vector<TargetRecipe>& targets, unsigned threads)>
      prepare;
  /// If the user named no function, the others of the file, each with whether it is a kernel.
  std::vector<std::pair<std::string, bool>> others{};
};

bool is_fpcore_file(const std::string& file);

/// The functions that a request names: all of them, for an FPCore file where it names none.
std::vector<FunctionSource> sources_for(const FunctionRequest& request);

}  // namespace ulpscope::audit
