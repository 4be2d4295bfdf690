#include <fmt/core.h>

#include <algorithm>

#include "src/commands/check/record/cells.h"
#include "src/commands/check/record/overview.h"
#include "src/commands/check/record/sections.h"
#include "src/output/label.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

/// Which methods gave one result on a CPU and a GPU, and their time beside the fastest method's.
std::string portable_methods(const Record& record, const std::vector<const Result*>& results) {
  const auto is_gpu = [&](const std::string& target) {
    const Compiler* compiler = record.environment.compiler_for(target);
    return compiler != nullptr && !compiler->capability.empty();
  };
  const auto on_gpu = [&](const Result* result) { return is_gpu(result->target); };
  if (std::ranges::all_of(results, on_gpu) || std::ranges::none_of(results, on_gpu)) {
    return "";
  }
  std::vector<std::string> methods;
  for (const Result* result : results) {
    const auto& facts = *result->study->reduction;
    if (on_gpu(result) && !std::ranges::all_of(facts.same_bits_as, is_gpu)) {
      double fastest = facts.seconds;
      for (const Result* other : results) {
        fastest = other->target == result->target
                      ? std::min(fastest, other->study->reduction->seconds)
                      : fastest;
      }
      methods.push_back(fmt::format("{} ({:.1f} times the least time on {})", facts.method,
                                    facts.seconds / fastest, result->target));
    }
  }
  return fmt::format("Same bits on CPU and GPU in every run: {}.",
                     methods.empty() ? "no method" : join(methods, ", "));
}

Cell reproducibility_cell(const ReductionFacts& facts) {
  if (facts.reproducibility == "reproducible") {
    return {"in every run", Tone::good};
  }
  if (facts.reproducibility == "fixed-launch") {
    return "for a fixed launch";
  }
  return {"NOT from run to run", Tone::notable};
}

/// The results of one set of terms.
Section reduction_section(const Run<Record>& run, const std::vector<const Result*>& results) {
  Sheet sheet{
      "", "<>><>><", {"Method", "Max ULP", "Max error", "Same bits?", "Spread", "Least time", ""}};
  for (const Result* result : results) {
    const auto& facts = *result->study->reduction;
    std::vector<std::string> notes;
    if (!facts.same_bits_as.empty()) {
      notes.push_back("as " + join(facts.same_bits_as, ", "));
    }
    if (facts.flushes_subnormals) {
      notes.emplace_back("flushes subnormals");
    }
    sheet.head(fmt::format("{} (blocks x threads: {})",
                           target_label(result->target, result->origin, run.name),
                           join(facts.launches, ", ")));
    sheet.rows.push_back({facts.method,
                          error_cell(*run.record, *result, describe_ulps(result->max_ulp_error)),
                          describe_scaled(result->study->max_scaled_error),
                          reproducibility_cell(facts), fmt::format("{:.6g} ULP", facts.spread_ulps),
                          fmt::format("{:.3f} ms", facts.seconds * 1e3), join(notes, "; ")});
  }
  sheet.note = portable_methods(*run.record, results);
  const Result& first = *results.front();
  const auto& facts = *first.study->reduction;
  return {fmt::format("{} {} of {}, condition number {:.2g}, {} runs in each launch", first.op,
                      first.format, counted(facts.terms, "term"), facts.condition, facts.repeat),
          {sheet}};
}

/// A method stands under the worst that it did with any terms.
std::string repeatability_on(const Record& record, const std::string& target) {
  std::vector<std::string> placed;
  std::vector<std::string> clauses;
  for (const auto& [reproducibility, outcome] :
       {std::pair{"run-to-run", "changed from run to run"},
        {"fixed-launch", "changed with the number of threads"},
        {"reproducible", "gave the same bits in every run"}}) {
    std::vector<std::string> methods;
    for (const Result& result : record.results) {
      if (result.target == target && result.study && result.study->reduction &&
          result.study->reduction->reproducibility == reproducibility &&
          std::ranges::count(placed, result.study->reduction->method) == 0) {
        methods.push_back(placed.emplace_back(result.study->reduction->method));
      }
    }
    if (!methods.empty()) {
      clauses.insert(clauses.begin(), fmt::format("the {} sum{} {}", listed(methods, no_limit),
                                                  methods.size() == 1 ? "" : "s", outcome));
    }
  }
  return join(clauses, "; ");
}

}  // namespace

std::string product_sentence(const Run<Record>& run) {
  std::vector<const Result*> results;
  for (const Result& result : run.record->results) {
    if (result.study && result.study->product) {
      results.push_back(&result);
    }
  }
  if (results.empty()) {
    return "";
  }
  const auto [best, worst] = std::ranges::minmax(
      results, {}, [](const Result* result) { return result->study->max_scaled_error; });
  const auto describe = [&](const Result* result) {
    return fmt::format("{} on {}", describe_scaled(result->study->max_scaled_error),
                       targets_in_words(run, {result->target}));
  };
  return fmt::format("Relative to the size of its terms, a matrix product is off by up to {}{}.",
                     describe(worst), best == worst ? "" : ", and at best by " + describe(best));
}

std::string reduction_sentence(const Run<Record>& run) {
  std::vector<std::pair<std::string, std::string>> outcomes;
  for (const Compiler& compiler : run.record->environment.compilers) {
    if (const auto outcome = repeatability_on(*run.record, compiler.target); !outcome.empty()) {
      outcomes.emplace_back(compiler.target, outcome + ".");
    }
  }
  return sentences_by_target(run, outcomes);
}

Section product_section(const CheckRuns& runs) {
  Sheet sheet{
      "",
      "<<>>><",
      {"Target", "Operands", "Error", "From operands", "From adding", "Bits reproduced by"}};
  sheet.note =
      "Each error is the largest over the elements, relative to sum |a||b|: in all, from "
      "rounding the operands, and from adding up their products.";
  for (const auto& [run, record] : runs) {
    for (const Result& result : record->results) {
      if (result.study && result.study->product) {
        const ProductFacts& facts = *result.study->product;
        sheet.head(result.study->variant);
        sheet.rows.push_back(
            {target_label(result.target, result.origin, run), facts.operands,
             error_cell(*record, result, describe_scaled(result.study->max_scaled_error)),
             describe_scaled(facts.operand_error), describe_scaled(facts.accumulation_error),
             facts.accumulation + ": " + describe_share(facts.replayed, result.cases)});
      }
    }
  }
  return {"Matrix products", {sheet}};
}

std::vector<Section> reduction_sections(const Run<Record>& run) {
  std::vector<std::vector<const Result*>> by_terms;
  for (const Result& result : run.record->results) {
    if (result.study && result.study->reduction) {
      if (by_terms.empty() || by_terms.back().front()->inputs_digest != result.inputs_digest) {
        by_terms.emplace_back();
      }
      by_terms.back().push_back(&result);
    }
  }
  std::vector<Section> sections;
  for (const auto& results : by_terms) {
    sections.push_back(reduction_section(run, results));
  }
  return sections;
}

}  // namespace ulpscope::check
