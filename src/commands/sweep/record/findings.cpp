#include "src/commands/sweep/record/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reference/operation.h"
#include "src/commands/common/findings.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/result_words.h"
#include "src/judge/causes.h"
#include "src/output/label.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

/// For a function against an expression, which explain does not take. No range holds a NaN.
std::string sweep_of_one_input(const Request& request, const SweepResult& result,
                               const Witness& witness, const std::vector<std::string>& targets) {
  const Format* format = find_format(result.format);
  if (format == nullptr || !request.source || !result.function) {
    return "";
  }
  std::vector<std::string> words{"sweep",      "--source",       *request.source,
                                 "--function", *result.function, "--against=" + result.op};
  for (std::size_t position = 0; position < witness.inputs.size(); ++position) {
    const Real value = decode(*format, from_hex(witness.inputs[position]).value_or(0));
    if (value.is_nan()) {
      return "";
    }
    words.push_back(
        fmt::format("--range={0}{1:a}:{1:a}", position == 0 ? "" : "b=", to_double(value)));
  }
  if (*format != f32 || witness.inputs.size() > 1) {
    words.emplace_back("--exhaustive");
  }
  add_unless(words, "--format", result.format, "f32");
  for (const auto& target : targets) {
    words.insert(words.end(), {"-t", target});
  }
  add_unless(words, "--config", request.config.value_or(""), "");
  words.emplace_back("--detail");
  return command_text(words);
}

}  // namespace

std::string describe_subject(const SweepResult& result) {
  return (result.function ? *result.function + " against " : "") +
         ulpscope::describe_subject(result.op, result.format, result.rounding);
}

std::string describe_ranges(const Request& request) {
  if (!request.second_range) {
    return request.range.value_or("");
  }
  return (request.range ? "a=" + *request.range + " and " : "") + "b=" + *request.second_range;
}

std::string label_of(const SweepResult& result) {
  return labelled(result.target, result.origin, result.may_be_uncertain.value_or(false));
}

Result as_check_result(const SweepResult& result) {
  Result named;
  named.target = result.target;
  named.origin = result.origin;
  named.op = result.op;
  named.format = result.format;
  named.result_format = result.result_format;
  named.rounding = result.rounding;
  return named;
}

Result as_called(const SweepResult& result) {
  auto named = as_check_result(result);
  named.op = result.function.value_or(result.op);
  return named;
}

std::string replay_command(const Request& request, const SweepResult& result,
                           const Witness& witness, const std::string& other) {
  std::vector targets{result.target, other};
  std::erase(targets, "");
  if (find_operation(result.op) == nullptr) {
    return sweep_of_one_input(request, result, witness, targets);
  }
  auto words = explain_words(as_check_result(result), witness, targets, request.config);
  if (request.source && result.function) {
    words.insert(words.end(), {"--source", *request.source, "--function", *result.function});
  }
  return command_text(words);
}

std::string describe_witness(const SweepResult& result, const Witness& witness) {
  const auto named = as_called(result);
  return witness_in_hex(named, witness) + "; that is " + witness_in_decimal(named, witness);
}

std::string describe_vector_math(const std::string& label, const Compiler& compiler) {
  const std::set<std::string> routines(compiler.vector_math.begin(), compiler.vector_math.end());
  return fmt::format(
      "On {}, the compiler vectorised the loop, so what is measured is the C library's vector "
      "code: {}. "
      "A call that is not vectorised runs other code, whose errors may differ.",
      label, join({routines.begin(), routines.end()}, ", "));
}

bool breaks_bound(const SweepResult& result, const Deviation& deviation) {
  return result.bound && result.bound->witness &&
         result.bound->witness->inputs == deviation.witness.inputs;
}

bool counts_whole_steps(const BoundVerdict& bound) {
  return bound.bound.ends_with("ULP") && !bound.source.starts_with("OpenCL");
}

Unmeasured unmeasured_in(const SweepResult& result) {
  if (const auto& census = result.census) {
    const auto others = census->normal.misrounded + census->subnormal.misrounded + census->flushed;
    return {census->flushed, census->misrounded - std::min(others, census->misrounded)};
  }
  Unmeasured found;
  for (const Deviation& deviation : result.deviations) {
    if (deviation.kind.starts_with("flushed-")) {
      found.flushed += deviation.count;
    } else if (deviation.kind == "class-change" || deviation.kind == "finite-math") {
      found.wrong_class += deviation.count;
    }
  }
  return found;
}

bool is_all_unmeasured(const SweepResult& result) {
  const auto count = unmeasured_in(result).total();
  return count > 0 && (result.census ? count == result.cases : !result.worst);
}

bool has_bound(const SweepResult& result) {
  return result.bound && (!result.bound->reach || result.bound->reach->some_covered);
}

bool has_partial_bound(const SweepResult& result) {
  return has_bound(result) && result.bound->reach && result.bound->reach->some_uncovered;
}

std::string verdict_on_bound_of(const SweepResult& result) {
  if (!result.bound) {
    return "";
  }
  const std::string& verdict = result.bound->verdict;
  if (verdict == "exceeded" || verdict == "undecided") {
    return verdict;
  }
  if (!has_bound(result) || is_all_unmeasured(result)) {
    return "does not apply";
  }
  return verdict + (has_partial_bound(result) ? " where it applies" : "");
}

std::string plain_claim(const std::string& claim) {
  const auto kind = claim.substr(0, claim.find(' '));
  const auto rest = claim.substr(kind.size());
  if (plain_name_of(kind) == kind) {
    return claim;
  }
  if (rest.starts_with(" beyond the bound")) {
    return "the error is" + rest;
  }
  if (rest == " that is not documented") {
    return fmt::format("results are wrong through {} ({}), which the target does not document",
                       plain_name_of(kind), kind);
  }
  return fmt::format("wrong{} ({})", rest, kind);
}

std::vector<std::string> findings_in(const SweepResult& result) {
  return sentences_of(witnessed_findings(result));
}

std::vector<Finding> witnessed_findings(const SweepResult& result) {
  std::vector<Finding> findings;
  if (result.failure) {
    findings.push_back({*result.failure});
  }
  if (result.differs_from_twins) {
    findings.push_back({describe_unlike_twins(*result.differs_from_twins)});
  }
  // A user's function answers to the user's tolerance, if there is one, and to nothing else.
  for (const auto& deviation :
       result.function&& result.tolerance ? std::vector<Deviation>{} : result.deviations) {
    if (!deviation.documented) {
      findings.push_back({fmt::format("{} {}", deviation.kind,
                                      breaks_bound(result, deviation)
                                          ? "beyond the bound of " + result.bound->bound
                                          : "that is not documented"),
                          deviation.witness, describe_witness(result, deviation.witness)});
    }
  }
  if (result.tolerance && !result.tolerance->holds) {
    const bool by_size = result.max_ulp_error > result.tolerance->max_ulp && result.worst;
    findings.push_back(
        {fmt::format("--max-ulp {} does not hold", result.tolerance->max_ulp),
         by_size ? result.worst : std::nullopt,
         by_size ? describe_witness(result, *result.worst)
                 : "some results are flushed to zero, or are wrongly finite, infinite or NaN"});
  }
  return findings;
}

bool has_finding(const Record& record) {
  if (record.baseline) {
    return !record.baseline->changes.empty();
  }
  return std::ranges::any_of(
      record.results, [](const SweepResult& result) { return !findings_in(result).empty(); });
}

Digests digests_of(const Record& record, const std::string& target) {
  Digests digests;
  for (const SweepResult& result : record.results) {
    if (result.target == target && result.exhaustive && result.census) {
      const auto misrounded = result.census->misrounded;
      digests[describe_subject(result)] = {
          describe_ranges(record.request),
          fmt::format("{} {} {}", result.census->bit_sum, misrounded, result.max_ulp_error),
          misrounded, result.max_ulp_error};
    }
  }
  return digests;
}

}  // namespace ulpscope::sweep
