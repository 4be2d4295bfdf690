#include "src/check/study_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/measures.h"
#include "src/targets/environment.h"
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
  for (const auto& text : request().targets.empty() ? by_default : request().targets) {
    if (std::ranges::count(specs, text, &TargetSpec::text) == 0) {
      specs.push_back(parse_study_target(text));
    }
  }
  return specs;
}

void StudyRun::describe(const std::string& target, const TargetDescription& description) {
  if (std::ranges::count(record.environment.compilers, target, &Compiler::target) != 0) {
    return;
  }
  auto& environment = record.environment;
  environment.compilers.push_back({target,
                                   std::string(name_of(description.origin)),
                                   description.device,
                                   description.capability,
                                   description.driver,
                                   description.compiler,
                                   description.command,
                                   {},
                                   {}});
  if (!environment.gpu && !description.driver.empty()) {
    environment.gpu = description.device;
    environment.capability = description.capability;
    environment.driver = description.driver;
    environment.toolkit = description.compiler;
  }
}

void StudyRun::skip(const std::string& target, const std::string& reason) {
  if (std::ranges::none_of(record.skipped, [&](const Skipped& one) {
        return one.target == target && one.reason == reason;
      })) {
    record.skipped.push_back({target, reason});
  }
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

double ErrorTally::add(const Format& format, Bits got, const Real& exact, Bits rounded,
                       double magnitude) {
  ++cases;
  misrounded += same_value(format, got, rounded) ? 0 : 1;
  const Real value = decode(format, got);
  if (!value.is_finite() || !decode(format, rounded).is_finite() ||
      (exact.exponent > format.max_exponent && got == rounded)) {
    return 0;
  }
  const double error = ulp_error(format, value, exact);
  max_ulp_error = std::max(max_ulp_error, error);
  max_ulp_distance = std::max(max_ulp_distance, ulp_distance(format, got, rounded));
  if (std::isfinite(magnitude)) {
    // Below the normal range an error is absolute, however small the terms are.
    const double scale = std::max(magnitude, std::ldexp(1.0, format.min_exponent));
    max_scaled_error = std::max(max_scaled_error, scaled_difference(value, exact) / scale);
  }
  return error;
}

void ErrorTally::merge(const ErrorTally& other) {
  cases += other.cases;
  misrounded += other.misrounded;
  max_ulp_error = std::max(max_ulp_error, other.max_ulp_error);
  max_ulp_distance = std::max(max_ulp_distance, other.max_ulp_distance);
  max_scaled_error = std::max(max_scaled_error, other.max_scaled_error);
}

void ErrorTally::fill(Result& result) const {
  result.cases = cases;
  result.misrounded = misrounded;
  result.max_ulp_error = max_ulp_error;
  result.max_ulp_distance = static_cast<double>(max_ulp_distance);
  result.study->max_scaled_error = max_scaled_error;
}

Deviation deviation_of(Cause cause, std::uint64_t count, const std::string& source,
                       const Witness& witness) {
  const auto& facts = facts_of(cause);
  return {std::string(name_of(facts.kind)),
          count,
          !source.empty(),
          std::string(name_of(facts.standing)),
          std::string(facts.clause),
          witness,
          {{std::string(facts.name), count, source.empty() ? count : 0, source, witness}}};
}

std::string digest_text(std::uint64_t digest) { return fmt::format("{:016x}", digest); }

}  // namespace ulpscope
