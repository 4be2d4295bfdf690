#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/output/skipped.h"

namespace ulpscope {

class JunitSuite {
 public:
  /// `outcome` is "failure", "error" or "skipped"; without messages the case passed.
  void add(const std::string& target, const std::string& name, std::string_view outcome,
           const std::vector<std::string>& messages);

  /// Adds the targets that did not run, as errors if the user named them, and an interruption.
  void add_shortfalls(const std::vector<Skipped>& skipped, bool were_named, bool interrupted);

  std::string text(std::string_view command) const;

 private:
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
};

/// Adds a suite whose one case is an error, unless all was done. A run that ended with status 2
/// then cannot pass for a complete one.
std::string junit_with_not_done(std::string junit, const std::vector<std::string>& not_done);

}  // namespace ulpscope
