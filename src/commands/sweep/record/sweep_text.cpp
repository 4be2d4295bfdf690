#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "reference/decimal.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/skipped_lines.h"
#include "src/commands/sweep/record/sweep_findings.h"
#include "src/judge/bounds.h"
#include "src/output/layout.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

std::string ulps(double error) {
  return error < 1e9 ? fmt::format("{:.6f}", error) : fmt::format("{:.6g}", error);
}

std::string decimal(const std::string& format_name, const std::string& hex) {
  const Format* format = find_format(format_name);
  return format == nullptr ? hex : to_decimal(*format, from_hex(hex).value_or(0));
}

std::string line(std::string_view title, const std::string& text) {
  return wrapped(text, fmt::format("  {:<16}", title), std::string(18, ' '));
}

std::string replay_of(const SweepRequest& request, const SweepResult& result,
                      const std::optional<Witness>& witness, std::size_t indent = 18) {
  return witness ? replay_line(replay_command(request, result, *witness), indent) : "";
}

std::string describe_maximum(const SweepResult& result, const Maximum& maximum,
                             const std::string& value) {
  auto text = value;
  if (maximum.witness) {
    std::vector<std::string> inputs;
    for (const auto& input : maximum.witness->inputs) {
      inputs.push_back(decimal(result.format, input));
    }
    text += " at " + join(inputs, ", ");
  }
  // Worth a word only if it could change the digits shown.
  if (maximum.at_most && *maximum.at_most > maximum.value * 1.0001) {
    text += fmt::format(" (too many near ties to settle; at most {:.6g})", *maximum.at_most);
  }
  return text;
}

std::string census_lines(const SweepRequest& request, const SweepResult& result,
                         const Census& census, bool detail) {
  const auto replay = [&](const Maximum& maximum) {
    const bool is_shown =
        maximum.witness && result.worst && maximum.witness->inputs == result.worst->inputs;
    return is_shown ? "" : replay_of(request, result, maximum.witness);
  };
  const auto part = [&](const char* title, const ResultClass& of) {
    return of.cases == 0
               ? ""
               : line(title, fmt::format("{} of {} misrounded; largest error {}",
                                         with_commas(of.misrounded), with_commas(of.cases),
                                         describe_maximum(result, of.max_ulp_error,
                                                          ulps(of.max_ulp_error.value) + " ULP"))) +
                     replay(of.max_ulp_error);
  };
  const auto size = [&](const Maximum& maximum) {
    return describe_maximum(result, maximum, fmt::format("{:.4g}", maximum.value));
  };
  std::vector<std::string> bins;
  for (const auto& [distance, count] : census.histogram) {
    if (count > 0) {
      bins.push_back(fmt::format("{}: {}", distance, with_commas(count)));
    }
  }
  auto text =
      line("misrounded", fmt::format("{} ({})", with_commas(census.misrounded),
                                     describe_share(census.misrounded, result.cases))) +
      part("normal, special", census.normal) + part("subnormal, zero", census.subnormal) +
      line("ULPs off", join(bins, "; ")) + line("absolute error", size(census.max_absolute_error)) +
      replay(census.max_absolute_error) + line("relative error", size(census.max_relative_error)) +
      replay(census.max_relative_error) +
      line("faults",
           fmt::format("{} special values, {} flushed{}", with_commas(census.special_value_faults),
                       with_commas(census.flushed),
                       census.monotonicity ? ", " + with_commas(census.monotonicity->faults) +
                                                 " steps against monotonicity"
                                           : ""));
  if (const auto& order = census.monotonicity; order && order->inputs.size() == 2) {
    text += line("", fmt::format("first: {} gives {}, but {} gives {}",
                                 decimal(result.format, order->inputs[0]),
                                 decimal(result.result_format, order->results[0]),
                                 decimal(result.format, order->inputs[1]),
                                 decimal(result.result_format, order->results[1])));
    for (const auto& input : order->inputs) {
      text += replay_of(request, result, Witness{{input}, "", ""});
    }
  }
  text += line("bit_sum", census.bit_sum);
  for (const auto& [first, input, error] : detail ? census.binades : std::vector<Binade>{}) {
    text += fmt::format("  binade from {:<15} {:>12} ULP at {}\n", decimal(result.format, first),
                        ulps(error), input);
  }
  return text;
}

std::string full_report(const SweepRequest& request, const SweepResult& result, bool detail) {
  auto text = fmt::format("{} on {}: ", describe_subject(result), label_of(result));
  if (result.failure) {
    return text + *result.failure + "\n";
  }
  text += result.exhaustive ? fmt::format("all {}\n", counted(result.cases, "input"))
                            : fmt::format("a search of {}, so figures are lower bounds\n",
                                          counted(result.cases, "input"));
  text += line("largest error",
               (result.lower_bound ? "at least " : "") + ulps(result.max_ulp_error) + " ULP");
  if (result.worst) {
    text += line("", describe_witness(result, *result.worst)) +
            replay_of(request, result, result.worst);
  }
  if (result.census) {
    text += census_lines(request, result, *result.census, detail);
  }
  for (const auto& deviation : result.deviations) {
    if (detail || (deviation.kind != "math-library" && deviation.kind != "approximation")) {
      text += line(deviation.kind,
                   fmt::format("{}{}, {}documented: {}", result.exhaustive ? "" : "at least ",
                               with_commas(deviation.count), deviation.documented ? "" : "NOT ",
                               describe_witness(result, deviation.witness))) +
              replay_of(request, result, deviation.witness);
    }
  }
  if (const auto& bound = result.bound) {
    // Without this, an error of 2.4 ULP would seem to break a bound of 2.
    const char* measure = bound->bound.ends_with("ULP") && !bound->source.starts_with("OpenCL")
                              ? " from the correctly rounded result"
                              : "";
    text +=
        line("bound",
             fmt::format("{}: {}{} ({}){}", bound->verdict, bound->bound, measure, bound->source,
                         result.function && result.tolerance ? "; --max-ulp decides instead" : ""));
  }
  if (const auto& tolerance = result.tolerance) {
    const auto run = tolerance->low && tolerance->high
                         ? fmt::format("; the longest range within it is [{}, {}]",
                                       decimal(result.format, *tolerance->low),
                                       decimal(result.format, *tolerance->high))
                         : "";
    text +=
        line(fmt::format("--max-ulp {}", tolerance->max_ulp), !tolerance->holds   ? "exceeded" + run
                                                              : result.exhaustive ? "holds"
                                                                                  : "not exceeded");
  }
  return text;
}

std::string summary_table(const std::vector<SweepResult>& results) {
  Table table("<<><><");
  table.add({"function", "target", "max ULP error", "at", "misrounded", "bound"});
  for (const auto& result : results) {
    table.add(
        {describe_subject(result), label_of(result),
         result.failure ? "FAILED" : (result.lower_bound ? ">= " : "") + ulps(result.max_ulp_error),
         result.worst ? join(result.worst->inputs, " ") : "",
         result.census ? with_commas(result.census->misrounded) : "",
         result.bound ? with_owner(result.bound->verdict, result.bound->source) : ""});
  }
  const bool any_search = std::ranges::any_of(results, &SweepResult::lower_bound);
  return table.text() +
         (any_search
              ? ">= marks a search, which gives a lower bound. Other rows cover every input.\n"
              : "Each row covers every input. --detail shows the rest.\n");
}

std::string share_table(const std::vector<WorkShare>& shares) {
  Table table("<<>>");
  table.add({"target", "done by", "inputs", "share"});
  std::string notes;
  for (const WorkShare& share : shares) {
    std::uint64_t total = 0;
    for (const WorkShare& other : shares) {
      total += other.target == share.target ? other.inputs : 0;
    }
    table.add({share.target, (share.part ? *share.part + ": " : "") + share.platform,
               with_commas(share.inputs), describe_share(share.inputs, total)});
    if (!share.left_out.empty()) {
      notes += wrapped(fmt::format("Not used for {}, being of another kind: {}.", share.target,
                                   join(share.left_out, ", ")));
    }
  }
  return table.text() + notes + "\n";
}

}  // namespace

std::string record_as_text(const SweepRecord& record, bool detail) {
  const auto& environment = record.environment;
  std::string text;
  for (const auto& compiler : environment.compilers) {
    text += wrapped(fmt::format(
        "{}: {}{}", compiler.target, compiler.device,
        compiler.origin == "exact"
            ? ""
            : fmt::format("; {}; {}", compiler.version,
                          !compiler.capability.empty() ? "compute capability " + compiler.capability
                          : compiler.driver.empty()    ? compiler.libm.value_or(environment.libm)
                                                       : "driver " + compiler.driver)));
    if (!compiler.vector_math.empty()) {
      text += wrapped(describe_vector_math(compiler.target, compiler));
    }
  }
  if (record.request.range) {
    text += fmt::format("Inputs are confined to {}.\n", *record.request.range);
  }
  if (record.shard) {
    const auto& shard = *record.shard;
    return text +
           fmt::format("Shard {} of {} {}.\n", shard.index, shard.count,
                       record.interrupted ? "is not finished"
                       : shard.outcomes.empty()
                           ? "had nothing to do; 'ulpscope report' needs its record all the same"
                           : "is done; 'ulpscope report' merges the shards' records") +
           skipped_lines(record.skipped);
  }
  if (detail || record.results.size() <= 2) {
    for (const auto& result : record.results) {
      text += "\n" + full_report(record.request, result, detail);
    }
  } else {
    text += "\n" + summary_table(record.results) + "\nTo replay each worst case:\n";
    for (const auto& result : record.results) {
      text += replay_of(record.request, result, result.worst, 2);
    }
  }
  text += "\n";
  if (std::ranges::any_of(record.results,
                          [](const auto& result) { return result.may_be_uncertain.has_value(); })) {
    text += wrapped(
        "Uncertain: the model cannot tell whether ptxas fuses one of the function's products, so "
        "the real GPU's figures may differ.");
  }
  text += record.shares ? share_table(*record.shares) : "";
  for (const auto& pair : record.agreement) {
    text += wrapped(fmt::format("{} {}: {} and {} disagree on {} ({})", pair.op, pair.format,
                                pair.first, pair.second, counted(pair.differing, "input"),
                                describe_share(pair.differing, pair.cases)));
  }
  std::size_t findings = 0;
  for (const auto& result : record.results) {
    for (const auto& finding : witnessed_findings(result)) {
      text += wrapped(fmt::format("Finding: {} on {}: {}", describe_subject(result), result.target,
                                  finding.sentence())) +
              replay_of(record.request, result, finding.witness, 2);
      ++findings;
    }
  }
  return text + (findings == 0 && !record.results.empty() ? "No findings.\n" : "") +
         skipped_lines(record.skipped);
}

}  // namespace ulpscope::sweep
