#include "src/commands/sweep/baseline.h"

#include <algorithm>

#include "src/commands/sweep/record/findings.h"
#include "src/output/read_record.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

/// With digests that stand for all that a record keeps of the inputs and of the results.
std::vector<Result> comparable(const Record& record) {
  const Request& request = record.request;
  std::vector<Result> all;
  for (const SweepResult& result : record.results) {
    Result& one = all.emplace_back(as_check_result(result));
    one.failure = result.failure;
    one.max_ulp_error = result.max_ulp_error;
    one.deviations = result.deviations;
    // A range may be spelt in several ways.
    for (const auto& range : {request.range, request.second_range}) {
      const auto ends = range ? std::optional(parse_range(*range)) : std::nullopt;
      one.inputs_digest +=
          ends ? fmt::format("{:a}:{:a} ", to_double(ends->low), to_double(ends->high)) : "all ";
    }
    if (const auto& census = result.census) {
      one.misrounded = census->misrounded;
      one.results_digest = fmt::format("{} {}", census->bit_sum, census->misrounded);
      for (const HistogramBin& bin : census->histogram) {
        one.results_digest += fmt::format(" {}", bin.count);
      }
    } else {
      const auto worst = result.worst.value_or(Witness{});
      one.inputs_digest += fmt::format("{} {}", request.cases.value_or(0), record.environment.seed);
      one.results_digest =
          fmt::format("{} {} {}", result.cases, join(worst.inputs, " "), worst.got);
      for (const Deviation& deviation : result.deviations) {
        one.results_digest += fmt::format(" {} {}", deviation.kind, deviation.count);
      }
    }
  }
  return all;
}

}  // namespace

Record adopt_baseline(Options& options) {
  auto baseline = read_record<Record>(options.baseline);
  const Request& old = baseline.request;
  if (baseline.interrupted || baseline.shard || baseline.results.empty()) {
    throw Error("{}: {}, so it cannot serve as a baseline", options.baseline,
                baseline.interrupted ? "that run was interrupted" : "it has no finished result");
  }
  if (std::ranges::any_of(baseline.results, &SweepResult::lower_bound) &&
      (!old.cases || old.seconds)) {
    throw Error(
        "{}: a search against the clock tries other inputs each time, so it cannot serve as a "
        "baseline; record one with --cases",
        options.baseline);
  }
  Request& request = options.request;
  if (request.ops.empty() && !options.all && options.against.empty()) {
    const SweepResult& first = baseline.results.front();
    request.ops = old.ops;
    options.against = first.function ? first.op : "";
    options.all = old.ops.empty() && !first.function;
  }
  if (request.targets.empty()) {
    request.targets = old.targets;
    request.config = request.config ? request.config : old.config;
  }
  const Request by_default;
  const auto inherit = [&](auto... members) {
    ((request.*members = request.*members == by_default.*members ? old.*members : request.*members),
     ...);
  };
  inherit(&Request::format, &Request::rounding, &Request::range, &Request::second_range,
          &Request::max_ulp, &Request::cases, &Request::exhaustive);
  if (!options.against.empty()) {
    inherit(&Request::source, &Request::function);
  }
  options.seed = options.seed == Options{}.seed ? baseline.environment.seed : options.seed;
  return baseline;
}

void compare_with_baseline(const Record& before, const Options& options, Record& now) {
  if (now.results.empty()) {
    return;
  }
  const auto old_results = comparable(before);
  const auto results = comparable(now);
  // A function that has gone is a change, unless the run did not get as far.
  auto asked = results;
  for (const Result& old : old_results) {
    if (!now.interrupted && (options.all || std::ranges::count(now.request.ops, old.op) != 0)) {
      asked.push_back(old);
    }
  }
  now.baseline = ulpscope::compare_with_baseline(
      {before.environment, old_results}, options.baseline, {now.environment, results}, asked,
      "--range, --exhaustive, --cases and --seed");
}

}  // namespace ulpscope::sweep
