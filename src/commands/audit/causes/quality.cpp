#include "src/commands/audit/causes/quality.h"

#include <algorithm>
#include <numeric>

#include "reference/measures.h"
#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/search/drawing.h"
#include "src/program/replay/trace_reading.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_judged = 500;
constexpr std::size_t most_replayed = 4;
constexpr std::size_t most_timed = 16384;
constexpr std::uint64_t instructions_for_accuracy = 2'000'000;
constexpr int timings = 5;

}  // namespace

bool is_unlike_real_arithmetic(const AuditedFunction& function, const ReplayTrace& written,
                               std::size_t output, const Real& exact) {
  constexpr double far = 1000;  // ULPs.
  return !written.run.stop &&
         ulp_error(*function.outputs[output].format, written.run.outputs[output], exact) > far &&
         relies_on_rounding(written);
}

TestSet::TestSet(const AuditedFunction& function, const Pace& pace, std::uint64_t seed)
    : function_(function),
      pace_(pace),
      timed_(
          draw_points(function.domain, Style::ordinary, seed, 0, pace.cases_in(0.02, most_timed))),
      judged_{function.domain.words} {
  std::uint64_t spent = 0;
  const Deadline deadline(0.5);
  for (std::size_t index = 0;
       index < std::min(timed_.count, most_judged) && spent < instructions_for_accuracy &&
       !deadline.has_passed() && (function.program || function.spec);
       ++index) {
    auto exact = function.exact(timed_[index]);
    spent += exact.instructions;
    // Where there is no finite answer, as for the root of a negative number, there is no accuracy.
    const auto is_finite = [&](const Real& value) {
      return decode(f64, encode(f64, value)).is_finite();
    };
    if (!exact.stop && std::ranges::all_of(exact.values, is_finite)) {
      judged_.add(timed_[index]);
      exact_.push_back(std::move(exact.values));
    }
  }
  for (std::size_t index = 0; index < std::min(judged_.count, most_replayed) && !function.spec;
       ++index) {
    const ReplayTrace written = function.replay(judged_[index]);
    if (!relies_on_rounding(written)) {
      continue;
    }
    for (std::size_t output = 0; output < function.outputs.size(); ++output) {
      if (is_unlike_real_arithmetic(function, written, output, exact_[index][output])) {
        judged_ = {function.domain.words};
        return;
      }
    }
  }
}

Quality TestSet::measure(Build& build, std::span<const double> times) const {
  Quality quality;
  const auto answers = build.run(judged_, pace_.patience);
  std::vector<double> errors;
  for (std::size_t index = 0; index < judged_.count; ++index) {
    if (!answers.finished(index)) {
      continue;
    }
    errors.push_back(0);
    for (std::size_t output = 0; output < function_.outputs.size(); ++output) {
      errors.back() =
          std::max(errors.back(), ulp_error(*function_.outputs[output].format,
                                            answers.word(index, output), exact_[index][output]));
    }
  }
  if (!errors.empty()) {
    quality.judged = errors.size();
    quality.max_ulp_error = std::ranges::max(errors);
    quality.mean_ulp_error =
        std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size());
  }
  if (!times.empty()) {
    quality.nanoseconds = times.front();
  }
  return quality;
}

std::vector<double> TestSet::times_of(Build& build) const {
  std::vector<double> times;
  // The time of a model or an emulator says nothing of the machine that it stands for.
  const bool is_real =
      build.description().origin == Origin::measured && build.recipe().launcher.runner.empty();
  for (int timing = 0; is_real && timing < timings && timed_.count != 0; ++timing) {
    const auto run = build.run(timed_, pace_.patience);
    std::size_t finished = 0;
    while (finished < run.size() && run.finished(finished)) {
      ++finished;
    }
    if (finished < run.size() || run.seconds() == 0) {
      break;
    }
    times.push_back(1e9 * run.seconds() / static_cast<double>(finished));
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace ulpscope::audit
