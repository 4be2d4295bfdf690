#include "src/study/study_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/targets/choice.h"
#include "support/text.h"

namespace ulpscope {

TargetSpec parse_study_target(const std::string& text) {
  const auto parts = split(lower_case(text), ": ");
  const bool is_pedantic =
      parts.size() == 2 && parts[0].starts_with("cublas") && parts[1] == "pedantic";
  auto spec = parse_target(is_pedantic ? parts[0] + ":strict" : text);
  spec.text = text;
  return spec;
}

std::vector<TargetSpec> StudyRun::targets(const std::vector<std::string>& by_default) const {
  std::vector<TargetSpec> specs;
  for (const auto& text : chosen_targets(request().targets, by_default)) {
    specs.push_back(parse_study_target(text));
  }
  return specs;
}

void StudyRun::pass_over(const std::string& target, const std::string& reason) {
  passed_over_.push_back({target, reason});
}

void StudyRun::skip_idle_targets() {
  for (const auto& [target, reason] : passed_over_) {
    if (std::ranges::count(record.results, target, &Result::target) == 0 &&
        std::ranges::count(record.skipped, target, &Skipped::target) == 0) {
      skip(target, reason);
    }
  }
}

}  // namespace ulpscope
