#include "src/commands/common/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "reference/decimal.h"
#include "src/judge/causes.h"
#include "src/output/label.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string decimal_of(const std::string& format_name, const std::string& hex) {
  const Format* format = find_format(format_name);
  const auto bits = from_hex(hex);
  return format != nullptr && bits ? to_decimal(*format, *bits) : hex;
}

bool is_zero(const std::string& hex) { return from_hex(hex) == Bits{0}; }

template <class Spell>
std::string describe_witness(const Result& result, const Witness& witness, const Spell& spell) {
  std::vector<std::string> terms;
  const auto& inputs = witness.inputs;
  const bool is_product = result.family == "matrix" || result.family == "tensor";
  const bool is_long = result.study && !result.study->tensor;
  const auto count = is_long ? 0 : is_product ? inputs.size() / 2 : inputs.size();
  for (std::size_t position = 0; position < count; ++position) {
    const auto term = spell(result.format, inputs[position]);
    if (!is_product) {
      terms.push_back(term);
    } else if (!is_zero(inputs[position]) || !is_zero(inputs[count + position])) {
      // A tensor core's result depends on where a product stands.
      const auto place = result.study ? fmt::format("[{}]", position) : "";
      terms.push_back(place + term + "*" + spell(result.format, inputs[count + position]));
    }
  }
  if (result.study) {
    terms.push_back(is_long || inputs.empty() ? "..." : spell(result.result_format, inputs.back()));
  }
  auto text = fmt::format("{}({}) = {}", result.op, join(terms, is_product ? " + " : ", "),
                          spell(result.result_format, witness.got));
  if (witness.got_flags && witness.expected_flags) {
    return text + fmt::format(" raises {}, not {}", *witness.got_flags, *witness.expected_flags);
  }
  return witness.got == witness.expected
             ? text
             : text + ", not " + spell(result.result_format, witness.expected);
}

std::string in_both_spellings(const Result& result, const Witness& witness) {
  return fmt::format("{}{}; that is {}",
                     witness.line ? fmt::format("line {}: ", *witness.line) : "",
                     witness_in_hex(result, witness), witness_in_decimal(result, witness));
}

}  // namespace

std::vector<Finding> witnessed_findings(const Result& result, const Request& request) {
  std::vector<Finding> findings;
  const auto add = [&](const Witness& witness, const std::string& claim) {
    findings.push_back({claim, witness, in_both_spellings(result, witness)});
  };
  if (result.failure) {
    findings.push_back({*result.failure});
  }
  if (result.differs_from_twins) {
    findings.push_back({describe_unlike_twins(*result.differs_from_twins)});
  }
  if (result.file && result.file->file_witness &&
      result.file->file_mismatches.value_or(0) + result.file->file_flag_mismatches.value_or(0) >
          0) {
    const auto& [file, mismatches, errors, flag_mismatches, witness, not_compared] = *result.file;
    add(*witness, fmt::format("differs from {} in {} results{}{}", file, mismatches.value_or(0),
                              errors ? fmt::format(" ({} of them wrong in the file)", *errors) : "",
                              flag_mismatches.value_or(0) > 0
                                  ? fmt::format(" and {} sets of flags", *flag_mismatches)
                                  : ""));
  }
  for (const auto& deviation : result.deviations) {
    for (const auto& variant : deviation.variants) {
      if (variant.undocumented > 0) {
        const auto* facts = find_cause(variant.name);
        const bool breaks_bound =
            result.bound &&
            (!variant.source.empty() || (result.study && deviation.kind == "unexplained"));
        const auto model =
            result.study && result.study->tensor ? result.study->tensor->model : std::nullopt;
        add(variant.witness,
            fmt::format("{} in {} of {} cases, {}", deviation.kind,
                        with_commas(variant.undocumented), with_commas(result.cases),
                        model ? fmt::format("unlike the {} model", *model)
                        : breaks_bound
                            ? "beyond the bound of " + describe_bound(result)
                            : "where " + std::string(facts != nullptr ? facts->description
                                                                      : variant.name)));
      }
    }
  }
  if (request.max_ulp && result.max_ulp_error > *request.max_ulp && result.worst) {
    add(*result.worst, fmt::format("an error of {} ULP exceeds --max-ulp {}",
                                   describe_ulps(result.max_ulp_error), *request.max_ulp));
  }
  return findings;
}

std::vector<std::string> sentences_of(const std::vector<Finding>& findings) {
  std::vector<std::string> sentences(findings.size());
  std::ranges::transform(findings, sentences.begin(), &Finding::sentence);
  return sentences;
}

std::vector<std::string> findings_in(const Result& result, const Request& request) {
  return sentences_of(witnessed_findings(result, request));
}

std::vector<SharedFinding> grouped_findings(const Record& record) {
  std::vector<SharedFinding> groups;
  std::map<std::string, std::size_t> places;
  for (const auto& result : record.results) {
    for (const auto& finding : witnessed_findings(result, record.request)) {
      const auto [place, is_new] =
          places.emplace(describe_subject(result) + finding.sentence(), groups.size());
      if (is_new) {
        groups.push_back({{}, &result, finding});
      }
      groups[place->second].targets.push_back(label_of(result));
    }
  }
  return groups;
}

std::string describe_subject(const std::string& op, const std::string& format,
                             const std::string& rounding) {
  return op + " " + format + (rounding == "nearest" ? "" : " " + rounding);
}

std::string describe_subject(const Result& result) {
  return describe_subject(result.op, result.format, result.rounding) +
         (result.study ? " " + result.study->variant : "");
}

std::string describe_subject(const Change& change) {
  return describe_subject(change.op, change.format, change.rounding) +
         (change.variant ? " " + *change.variant : "");
}

std::string describe_bound(const Result& result) {
  return result.bound.value_or("") + (result.bound_source ? " (" + *result.bound_source + ")" : "");
}

std::string label_of(const Result& result) { return labelled(result.target, result.origin); }

std::string witness_in_hex(const Result& result, const Witness& witness) {
  return describe_witness(
      result, witness, [](const std::string& /*format*/, const std::string& hex) { return hex; });
}

std::string witness_in_decimal(const Result& result, const Witness& witness) {
  return describe_witness(result, witness, decimal_of);
}

std::string describe_unlike_twins(const std::vector<std::string>& twins) {
  return fmt::format(
      "its bits differ from those of {}, though device, driver and flags are the same",
      join(twins, ", "));
}

std::string describe_ulps(double ulps) {
  if (ulps == 0 || ulps >= 1e5) {
    return fmt::format("{:.3g}", ulps);
  }
  const int decimals = ulps < 1 ? 3 : ulps < 10 ? 2 : ulps < 100 ? 1 : 0;
  const double scale = std::pow(10, decimals);
  return fmt::format("{:.{}f}", std::ceil(ulps * scale) / scale, decimals);
}

std::string describe_share(std::uint64_t part, std::uint64_t whole) {
  if (part == 0 || part == whole) {
    return part == 0 ? "0%" : "100%";
  }
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  return percent < 0.05 ? "<0.1%" : percent > 99.95 ? ">99.9%" : fmt::format("{:.1f}%", percent);
}

bool has_finding(const Record& record) {
  if (record.baseline) {
    return !record.baseline->changes.empty();
  }
  return std::ranges::any_of(record.results, [&](const Result& result) {
    return !findings_in(result, record.request).empty();
  });
}

}  // namespace ulpscope
