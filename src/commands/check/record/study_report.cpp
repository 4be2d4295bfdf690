#include "src/commands/check/record/study_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "src/commands/common/findings.h"
#include "src/commands/common/replay.h"
#include "src/output/layout.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Results = std::vector<const Result*>;

std::string describe_scaled(double error) {
  return error == 0 ? "0" : fmt::format("{:.1e}", error);
}

/// Adds `heading` unless the rows before already stand under it.
void head(Table& table, std::string& current, const std::string& heading) {
  if (current != heading) {
    table.add({current = heading});
  }
}

std::string form_of(const Result& result) {
  return fmt::format("  {} {}>{}{}", result.study->tensor->instruction, result.format,
                     result.result_format,
                     result.rounding == "nearest" ? "" : " " + result.rounding);
}

std::string comparison_of(const Result& result) {
  std::vector<std::string> notes;
  const auto note = [&](std::uint64_t mismatches, const std::string& with) {
    notes.push_back(mismatches == 0 ? "matches " + with
                                    : fmt::format("{} UNLIKE {}", with_commas(mismatches), with));
  };
  if (result.file) {
    note(*result.file->file_mismatches, std::filesystem::path(result.file->file).filename());
  }
  if (const auto& facts = *result.study->tensor; facts.model_mismatches) {
    if (*facts.model_mismatches > 0 &&
        std::ranges::all_of(result.deviations, &Deviation::documented)) {
      notes.push_back(fmt::format("{} unlike the {} model, where no recording supports it",
                                  with_commas(*facts.model_mismatches), *facts.model));
    } else {
      note(*facts.model_mismatches, fmt::format("the {} model", *facts.model));
    }
  }
  return join(notes, ", ");
}

std::string finding_of(const Result& result, std::string_view name) {
  const auto& probes = result.study->tensor->probes;
  const auto probe = std::ranges::find(probes, name, &Probe::name);
  return probe == probes.end() || probe->witnesses.empty() ? "-" : probe->finding;
}

std::string probe_table(const Results& results) {
  Table table("<>>><<<<");
  table.add({"Derived by probing", "block", "aligned", "result", "rounding", "subnormals",
             "overflow", "monotonic"});
  std::string heading;
  for (const Result* result : results) {
    head(table, heading, label_of(*result));
    const auto in = finding_of(*result, "subnormal_inputs");
    const auto out = finding_of(*result, "subnormal_results");
    table.add({form_of(*result), finding_of(*result, "block"), finding_of(*result, "aligned_bits"),
               finding_of(*result, "result_bits"), finding_of(*result, "rounding"),
               in == out ? in : in + "/" + out, finding_of(*result, "overflow"),
               finding_of(*result, "monotonic")});
  }
  return table.text() + wrapped(
                            "block: products added in one step. aligned, result: fraction bits "
                            "kept. -: no probe shows it. "
                            "--detail gives every probe and its witnesses.",
                            "", "");
}

std::string probe_list(const Record& record, const Result& result) {
  auto text = fmt::format("{} {}, by probing:\n", label_of(result), describe_subject(result));
  for (const Probe& probe : result.study->tensor->probes) {
    text += fmt::format("  {}: {}\n", probe.name, probe.finding);
    for (const Witness& witness : probe.witnesses) {
      text += wrapped(witness_in_decimal(result, witness), "      ", "        ") +
              replay_line(replay_command(record, result, witness), 6);
    }
  }
  return text;
}

/// Of a GPU, it is worth a line only where no model of its generation gave its bits.
bool shows_evidence(const Result& result) {
  const TensorFacts& facts = *result.study->tensor;
  return facts.evidence && (facts.model_mismatches != 0 || facts.model == "probed");
}

std::string tensor_report(const Record& record, const Results& results, bool detail) {
  Table table("<>>>><");
  table.add({"Tensor cores", "cases", "misrounded", "max ULP", "max error", ""});
  std::string heading;
  std::vector<std::string> evidence;
  for (const Result* result : results) {
    head(table, heading, label_of(*result));
    table.add({form_of(*result), with_commas(result->cases),
               describe_share(result->misrounded, result->cases),
               describe_ulps(result->max_ulp_error),
               describe_scaled(result->study->max_scaled_error), comparison_of(*result)});
    if (shows_evidence(*result)) {
      add_once(evidence, *result->study->tensor->evidence);
    }
  }
  auto text = table.text() +
              "The largest errors seen, against the exact sum; max error is relative to |c| + sum "
              "|a||b|.\n\n";
  if (std::ranges::none_of(results, [](const Result* one) { return one->file.has_value(); })) {
    text += probe_table(results) + "\n";
  }
  for (const auto& source : evidence) {
    std::vector<std::string> rows;
    std::vector<std::string> targets;
    for (const Result* result : results) {
      if (shows_evidence(*result) && result->study->tensor->evidence == source) {
        const auto before = targets.size();
        add_once(targets, result->target);
        if (targets.size() > before) {
          rows.push_back(result->target);
        }
        const auto name = " " + result->format +
                          (result->study->tensor->instruction.ends_with("satfinite") ? ".satfinite"
                           : result->study->tensor->instruction == "tcgen05"         ? ".tcgen05"
                                                                                     : "");
        rows.back() += (rows.back() + " ").find(name + " ") == std::string::npos ? name : "";
      }
    }
    text += wrapped(fmt::format("Evidence for {}: {}.", join(rows, ", "), source));
  }
  text += evidence.empty() ? "" : "\n";
  for (const Result* result : detail ? results : Results{}) {
    text += probe_list(record, *result) + "\n";
  }
  return text;
}

std::string product_report(const Results& results) {
  Table table("<<>>><");
  table.add({"Matrix product " + results.front()->study->variant, "operands", "error", "operand",
             "accumulation", "bits replayed by"});
  for (const Result* result : results) {
    const auto& facts = *result->study->product;
    table.add(
        {"  " + label_of(*result), facts.operands, describe_scaled(result->study->max_scaled_error),
         describe_scaled(facts.operand_error), describe_scaled(facts.accumulation_error),
         fmt::format("{}: {}", facts.accumulation, describe_share(facts.replayed, result->cases))});
  }
  return table.text() +
         wrapped(
             "Each error is the largest over the elements, relative to sum |a||b|: in all, from "
             "rounding the operands, and from adding up their products.",
             "", "") +
         "\n";
}

std::string describe_seconds(double seconds) { return fmt::format("{:.3f} ms", seconds * 1e3); }

/// Which methods gave one result on a CPU and a GPU, and their time beside the fastest method's.
std::string portable_methods(const Record& record, const Results& results) {
  const auto is_gpu = [&](const std::string& target) {
    return !record.environment.compiler_for(target)->capability.empty();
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
  return wrapped(fmt::format("Same bits on CPU and GPU in every run: {}.",
                             methods.empty() ? "no method" : join(methods, ", ")));
}

/// The results of one set of terms.
std::string reduction_table(const Record& record, const Results& results) {
  const auto& first = *results.front()->study->reduction;
  Table table("<>><>><");
  table.add({"", "max ULP", "max error", "same bits?", "spread", "least time", ""});
  std::string heading;
  for (const Result* result : results) {
    const auto& facts = *result->study->reduction;
    std::vector<std::string> notes;
    if (!facts.same_bits_as.empty()) {
      notes.push_back("as " + join(facts.same_bits_as, ", "));
    }
    if (facts.flushes_subnormals) {
      notes.emplace_back("flushes subnormals");
    }
    head(table, heading,
         fmt::format("{} (blocks x threads: {})", result->target, join(facts.launches, ", ")));
    table.add({"  " + facts.method, describe_ulps(result->max_ulp_error),
               describe_scaled(result->study->max_scaled_error),
               facts.reproducibility == "reproducible"   ? "in every run"
               : facts.reproducibility == "fixed-launch" ? "for a fixed launch"
                                                         : "NOT from run to run",
               fmt::format("{:.6g} ULP", facts.spread_ulps), describe_seconds(facts.seconds),
               join(notes, "; ")});
  }
  return fmt::format("{} {} of {}, condition number {:.2g}, {} runs in each launch\n",
                     results.front()->op, results.front()->format, counted(first.terms, "term"),
                     first.condition, first.repeat) +
         table.text() + portable_methods(record, results) + "\n";
}

}  // namespace

std::string study_report(const Record& record, bool detail) {
  Results tensors;
  Results products;
  std::vector<Results> reductions;
  for (const Result& result : record.results) {
    if (result.study && result.study->reduction) {
      if (reductions.empty() || reductions.back().front()->inputs_digest != result.inputs_digest) {
        reductions.emplace_back();
      }
      reductions.back().push_back(&result);
    } else if (result.study) {
      (result.study->tensor ? tensors : products).push_back(&result);
    }
  }
  auto text = (tensors.empty() ? "" : tensor_report(record, tensors, detail)) +
              (products.empty() ? "" : product_report(products));
  for (const Results& results : reductions) {
    text += reduction_table(record, results);
  }
  return text;
}

}  // namespace ulpscope
