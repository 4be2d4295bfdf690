#include "src/cli/commands.h"

#include <algorithm>
#include <cstdio>

#include "src/record/csv.h"
#include "src/record/findings.h"
#include "src/record/json.h"
#include "src/record/junit.h"
#include "src/sweep/sweep.h"
#include "src/terminal/check_report.h"
#include "src/terminal/layout.h"
#include "support/error.h"
#include "support/files.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

/// Fails before the work rather than after it, and before an output can replace an input.
void check_destinations(std::vector<std::string> outputs, std::vector<std::string> inputs) {
  std::erase(outputs, "");
  std::erase(inputs, "");
  const auto resolved = [](const std::string& name) {
    std::error_code ignored;
    return name == "-" ? fs::path(name) : fs::weakly_canonical(fs::absolute(name), ignored);
  };
  for (const auto& output : outputs) {
    std::error_code ignored;
    if (fs::is_other(output, ignored)) {
      continue;  // Opening a pipe just to try it would end its reader's input.
    }
    if (std::ranges::count(outputs, resolved(output), resolved) > 1) {
      throw Error("two outputs would go to {}", output == "-" ? "standard output" : output);
    }
    if (std::ranges::count(inputs, resolved(output), resolved) > 0) {
      throw Error("{} is also an input; write to another file", output);
    }
    const OutputFile trial(output);
  }
}

/// For people. It steps aside to standard error where standard output is taken.
void tell(const std::string& text, std::initializer_list<std::string> outputs) {
  if (std::ranges::count(outputs, "-") == 0) {
    write_file("-", text);
  } else {
    std::fputs(text.c_str(), stderr);
  }
}

template <class Outcome>
ExitStatus deliver(const Outcome& outcome, const Outputs& outputs) {
  const auto& record = outcome.record;
  if (!outputs.json.empty()) {
    write_file(outputs.json, record_as_json(record));
  }
  if (!outputs.junit.empty()) {
    write_file(outputs.junit, record_as_junit(record));
  }
  if (!outputs.csv.empty()) {
    write_file(outputs.csv, record_as_csv(record));
  }
  if (!record.results.empty() || record.request.targets.empty()) {
    tell(record_as_text(record, outputs.detail), {outputs.json, outputs.junit, outputs.csv});
  }
  for (const auto& shortfall : outcome.shortfalls) {
    fmt::print(stderr, "ulpscope: {}\n", shortfall);
  }
  return !outcome.shortfalls.empty() ? could_not_do_it
         : outcome.has_finding()     ? found_something
                                     : nothing_found;
}

}  // namespace

ExitStatus execute(const Information& information, const Outputs& /*outputs*/) {
  write_file("-", information.text);
  return nothing_found;
}

ExitStatus execute(const CheckOptions& options, const Outputs& outputs) {
  auto inputs = options.request.vectors;
  inputs.push_back(options.baseline);
  check_destinations({outputs.json, outputs.junit, outputs.csv}, inputs);
  Progress progress;
  const auto outcome = run_check(options, progress);
  return deliver(outcome, outputs);
}

ExitStatus execute(const SweepOptions& options, const Outputs& outputs) {
  check_destinations({outputs.json, outputs.junit, outputs.csv, options.checkpoint},
                     {options.request.source.value_or("")});
  Progress progress;
  return deliver(run_sweep(options, progress), outputs);
}

ExitStatus execute(const VectorsOptions& options, const Outputs& outputs) {
  check_destinations({options.output, outputs.json}, {});
  Progress progress;
  const auto summary = write_vectors(options, progress);
  if (!outputs.json.empty()) {
    write_file(outputs.json, summary_as_json(options, summary));
  }
  if (options.output != "-") {
    tell(fmt::format("{}: {}{} of {} with results from {}{}\n", options.output,
                     summary.exhaustive ? "all " : "", counted(summary.cases, "case"),
                     describe_subject(summary.op, summary.format, summary.rounding), options.target,
                     summary.interrupted ? "; interrupted" : ""),
         {outputs.json});
  }
  return summary.interrupted ? could_not_do_it : nothing_found;
}

}  // namespace ulpscope
