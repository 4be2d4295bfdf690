#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "src/commands/diff/record/sections.h"
#include "src/commands/diff/record/spread.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

struct Totals {
  explicit Totals(const Record& record) {
    for (const DiffResult& result : record.results) {
      values += result.elements;
      identical += result.identical;
      differing += result.differing;
      failing += result.failing;
      one_sided += count_of(result, "class-change");
      signed_zeros += count_of(result, "signed-zero");
      if (result.differing > 0) {
        changed.push_back(&result);
      }
    }
  }

  std::uint64_t values = 0;
  std::uint64_t identical = 0;
  std::uint64_t differing = 0;
  std::uint64_t failing = 0;
  std::uint64_t one_sided = 0;  // NaNs and infinities that only one file has.
  std::uint64_t signed_zeros = 0;
  std::vector<const DiffResult*> changed;
};

/// What fails whatever the tolerance, as a clause. Empty if nothing does.
std::string mismatch_clause(const Record& record) {
  static const std::map<std::string, std::string> clauses{
      {"missing", "something is missing from one of them"},
      {"shape", "an array has different shapes"},
      {"type", "an array holds different kinds of value"},
      {"words", "their words differ"}};
  std::vector<std::string> found;
  for (const DiffProblem& problem : record.problems) {
    if (!problem.is_shortfall()) {
      add_once(found, clauses.contains(problem.kind) ? clauses.at(problem.kind) : "they differ");
    }
  }
  return found.empty() ? ""
                       : fmt::format("the {} do not match, because {}",
                                     record.folders ? "folders" : "files", listed(found));
}

std::string sameness_clause(const Totals& totals, const char* which) {
  const auto subject = totals.values == 1
                           ? fmt::format("the one value{} is", which)
                           : fmt::format("all {} values{} are", with_commas(totals.values), which);
  return subject + (totals.identical == totals.values
                        ? " identical"
                        : " identical, apart from the sign or other bits of NaNs");
}

/// Such as ", all in force". Empty if there is only one variable.
std::string where_clause(const Record& record, const Totals& totals) {
  if (record.folders) {
    const auto& files = record.folders->files;
    return fmt::format(
        ", in {} of {}",
        with_commas(std::ranges::count_if(files, [](auto& file) { return file.differing > 0; })),
        counted(files.size(), "file"));
  }
  if (record.results.size() == 1) {
    return "";
  }
  if (totals.changed.size() == 1) {
    return fmt::format(", {}in '{}'", totals.differing == 1 ? "" : "all ",
                       label_of(*totals.changed.front()));
  }
  return fmt::format(", in {} of {}", with_commas(totals.changed.size()),
                     counted(record.results.size(), "variable"));
}

std::string tolerance_clause(const Record& record, const Totals& totals) {
  std::vector<std::string> limits;
  for (const DiffResult* result : totals.changed) {
    if (result->failing > 0 || totals.failing == 0) {
      add_once(limits, tolerance_text(result->tolerance));
    }
  }
  if (limits == std::vector<std::string>{""}) {
    // A tolerance may have been given and set aside, as for integers and strings.
    const bool may_be_given = std::ranges::any_of(record.results, [](const DiffResult& result) {
      return result.tolerance.is_given() ||
             (result.differing > 0 && (!holds_floats(result) || result.packed));
    });
    if (totals.failing == totals.differing) {
      return may_be_given ? "no tolerance applies there" : "no tolerance was given";
    }
    return fmt::format("no tolerance applies to {} of them", with_commas(totals.failing));
  }
  const auto limit = limits.size() == 1 ? "the tolerance of " + limits.front() : "the tolerances";
  if (totals.failing == 0) {
    return (totals.differing == 1 ? "it is within " : "all are within ") + limit;
  }
  if (totals.differing == 1) {
    return "it does not pass " + limit;
  }
  return fmt::format("{} of them {} not pass {}", with_commas(totals.failing),
                     totals.failing == 1 ? "does" : "do", limit);
}

std::string count_clause(const Record& record, const Totals& totals, const char* which) {
  return fmt::format("{} of {}{} differ{}{}, and {}", with_commas(totals.differing),
                     counted(totals.values, "value"), which, totals.differing == 1 ? "s" : "",
                     where_clause(record, totals), tolerance_clause(record, totals));
}

/// Begins with PASS or FAIL, which scripts look for.
Statement outcome_statement(const Record& record, const Totals& totals) {
  auto mismatch = mismatch_clause(record);
  const bool is_whole =
      !record.interrupted && std::ranges::none_of(record.problems, &DiffProblem::is_shortfall);
  if (mismatch.empty() && !is_whole) {
    mismatch = "the comparison is not complete";
  }
  const char* which = mismatch.empty() ? "" : " that could be compared";
  const auto values =
      totals.differing == 0 ? sameness_clause(totals, which) : count_clause(record, totals, which);
  auto text = mismatch.empty() ? values + "." : mismatch + ".";
  if (!mismatch.empty() && totals.values > 0) {
    text += " " + as_sentence(values);
  }
  if (totals.one_sided > 0) {
    text += fmt::format(" In {}, only one file has a NaN or an infinity, which never passes.",
                        counted(totals.one_sided, "place"));
  }
  return {record.passed ? Tone::good : Tone::bad, (record.passed ? "PASS: " : "FAIL: ") + text};
}

std::string size_sentence(const Record& record, const Totals& totals, const DiffResult& worst) {
  const auto noun = totals.one_sided > 0 ? "largest finite difference" : "largest difference";
  const bool is_named = totals.changed.size() > 1 || record.folders;
  const auto subject = is_named
                           ? fmt::format("The worst is '{}', where the {}", label_of(worst), noun)
                           : fmt::format("The {}", noun);
  if (!has_scale(worst)) {
    return fmt::format("{}, against the size of the two values, is {}.", subject,
                       share_text(worst.max_relative_error));
  }
  return fmt::format("{} is {}, which is {} of the largest value{}.", subject,
                     figure(worst.max_absolute_error), share_text(worst.max_scaled_error),
                     record.results.size() > 1 && !is_named ? " there" : "");
}

/// Empty where a count of ULPs would tell nothing: for integers, for differences that are large
/// against the data, and where the type that they are counted in may be the wrong one.
std::string ulp_sentence(const DiffResult& result) {
  constexpr double few = 16;
  if (!holds_floats(result) || !result.worst || widening_hint_of(result) != nullptr ||
      (result.max_ulp_distance > 1000 && result.max_scaled_error > largest_small_share)) {
    return "";
  }
  const auto text = fmt::format(
      " The values are up to {} ULP{} apart (a ULP is the step between neighbouring {} numbers)",
      ulps_text(result.max_ulp_distance), result.max_ulp_distance == 1 ? "" : "s",
      printable(result.format));
  const double size =
      std::max(magnitude_of(result, result.worst->a), magnitude_of(result, result.worst->b));
  const bool is_near_zero =
      result.max_ulp_distance > few && has_scale(result) && size <= result.scale / 100 &&
      are_few(result, std::max(far_apart_count(result), count_beyond(result, 10)));
  return text + (is_near_zero ? ", but that is at a value near zero, where steps are tiny." : ".");
}

/// Such as " in 'force'". Empty if the answer is about one variable.
std::string variable_clause(const Record& record, const Totals& totals, const DiffResult& result) {
  return totals.changed.size() > 1 || record.folders ? " in '" + label_of(result) + "'" : "";
}

/// Tells of small values whose large differences a share of the largest value would conceal.
std::string far_apart_sentence(const Record& record, const Totals& totals) {
  const auto concealed = [](const DiffResult* result) {
    const auto count = far_apart_count(*result);
    const bool is_concealed =
        has_scale(*result) && result->max_relative_error > 10 * result->max_scaled_error &&
        (result->max_scaled_error <= largest_small_share || !are_few(*result, count));
    const bool is_by_chance = result->assessment == rounding_sized && are_few(*result, count);
    return is_concealed && !is_by_chance ? count : 0;
  };
  const DiffResult& result = *std::ranges::max(totals.changed, {}, concealed);
  const auto count = concealed(&result);
  if (count == 0 || (totals.changed.size() > 1 && result.assessment == beyond_rounding)) {
    return "";
  }
  return fmt::format(
      " Against {} own size, at least {}{} {} far apart: by more than {:g}%, and up "
      "to {}.",
      count == 1 ? "its" : "their", counted(count, "value"),
      variable_clause(record, totals, result), count == 1 ? "is" : "are", 100 * largest_small_share,
      share_text(result.max_relative_error));
}

std::string reference_sentence(const Record& record, const Totals& totals) {
  std::map<std::string, std::uint64_t> wins;
  for (const DiffResult* result : totals.changed) {
    if (result->ref) {
      ++wins[result->ref->nearer];
    }
  }
  const auto a = printable(record.request.a);
  const auto b = printable(record.request.b);
  if (wins.size() > 1) {
    return fmt::format(" The reference is nearer to {} in {}, to {} in {}, and to neither in {}.",
                       a, counted(wins["a"], "variable"), b, with_commas(wins["b"]),
                       with_commas(wins["neither"]));
  }
  if (wins.contains("neither")) {
    return " Neither side is clearly nearer the reference.";
  }
  return wins.empty() ? ""
                      : fmt::format(" The reference is nearer to {}.", wins.contains("a") ? a : b);
}

/// The finite difference that is largest against its data, among those that fail if any do.
const DiffResult* worst_of(const Totals& totals) {
  const DiffResult* worst = nullptr;
  const auto rank = [](const DiffResult* result) {
    return std::pair(result->failing > 0, result->max_scaled_error);
  };
  for (const DiffResult* result : totals.changed) {
    if (result->worst_absolute && (worst == nullptr || rank(result) > rank(worst))) {
      worst = result;
    }
  }
  return worst;
}

}  // namespace

std::vector<Statement> answer_to(const Record& record) {
  const Totals totals(record);
  std::string sizes;
  if (totals.differing > 0 && totals.differing == totals.signed_zeros) {
    sizes = "The only difference between those values is the sign of zero.";
  } else if (const DiffResult* worst = worst_of(totals)) {
    sizes = size_sentence(record, totals, *worst) + far_apart_sentence(record, totals) +
            ulp_sentence(*worst);
  }
  sizes += reference_sentence(record, totals);
  std::vector answer{outcome_statement(record, totals)};
  if (const auto assessment = assessment_of(record)) {
    // It does not speak for what was missing or could not be read, so that comes first.
    const bool is_whole = record.problems.empty() && !record.interrupted;
    answer.insert(is_whole ? answer.begin() : answer.end(), *assessment);
  }
  if (!sizes.empty()) {
    answer.push_back({Tone::plain, std::string(trim(sizes))});
  }
  return answer;
}

}  // namespace ulpscope::diff
