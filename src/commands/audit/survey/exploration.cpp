#include "src/commands/audit/survey/exploration.h"

#include <algorithm>
#include <cmath>

#include "reference/decimal.h"
#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/survey/lengths.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using enum Parameter::Passing;
using Ending = TrialResult::Ending;

constexpr int most_exploring_rounds = 16;
constexpr std::size_t least_inputs = 2048;  // Tried even if all arithmetic has run.
constexpr double least_seconds = 0.3;
constexpr std::size_t most_kept_words = 1 << 21;
constexpr std::size_t most_batch_words = 1 << 18;

}  // namespace

Exploration::Exploration(const SurveyBuilds& builds, FunctionShape shape, double patience)
    : builds_(&builds),
      shape_(std::move(shape)),
      patience_(patience),
      is_written_(shape_.declaration.parameters.size()) {
  for (std::size_t index = 0; index < is_written_.size(); ++index) {
    const auto& declared = shape_.declaration.parameters[index];
    if (declared.parameter.passing == pointer && declared.length.empty()) {
      open_arrays_.push_back(index);
    }
  }
}

void Exploration::lay_out() {
  for (std::size_t index = 0; index < is_written_.size(); ++index) {
    // A global that is written must start each case from a value that the case gives it.
    Parameter& parameter = shape_.declaration.parameters[index].parameter;
    parameter.is_output = parameter.is_output || is_written_[index];
    parameter.is_input = parameter.is_input || (is_written_[index] && parameter.passing == global);
  }
  if (!open_arrays_.empty()) {
    LengthFinder(*builds_->front(), shape_.declaration, shape_.request, patience_)
        .find(open_arrays_, longest_trials_);
  }
  domain_ = shape_.lay_out();
  covering_.clear();
  for (std::size_t build = 0; build < builds_->size(); ++build) {
    for (std::size_t block = 0; block < (*builds_)[build]->blocks().size(); ++block) {
      unreached_.emplace(build, block);
    }
  }
}

void Exploration::settle(Effort effort) {
  for (int round = 0;; ++round) {
    lay_out();
    const Observations observations = explore(effort);
    if (observations.has_new_output ||
        (round < most_exploring_rounds &&
         (lengthens(observations) || narrows_integers(observations)))) {
      continue;
    }
    // The points that the user gave are checked by themselves.
    if (observations.overrun && shape_.request.given.empty()) {
      throw error_for(*observations.overrun);
    }
    return;
  }
}

bool Exploration::misses_arithmetic() const {
  return std::ranges::any_of(unreached_, [&](const Block& block) {
    return !(*builds_)[block.first]->blocks()[block.second].empty();
  });
}

bool Exploration::finishes_with(const std::string& name, double value) const {
  auto usual = domain_;
  for (Input& input : usual.inputs) {
    if (input.name == name) {
      const double end = std::clamp(value, to_double(extreme_value(*input.format, true)),
                                    highest_integer(*input.format));
      input.range = {end, end};
    }
  }
  auto highest = usual;
  for (Input& input : highest.inputs) {
    if (input.is_free_integer && input.range) {
      input.range->low = input.range->high;
    }
  }
  std::vector<TrialCall> trials;
  for (const auto& points : {draw_points(highest, Style::ordinary, 0, 0, 2),
                             draw_points(usual, Style::ordinary, 0, 0, 30)}) {
    for (std::size_t index = 0; index < points.count; ++index) {
      trials.push_back(trial_at(shape_.declaration, domain_, points[index]));
    }
  }
  auto results = builds_->front()->run(trials, {}, 10 * patience_);
  std::erase_if(results, [](const TrialResult& one) { return one.ending == Ending::aborted; });
  return !results.empty() && std::ranges::all_of(results, &TrialResult::finished);
}

Exploration::Observations Exploration::explore(Effort effort) {
  Observations observations(domain_.words);
  const Deadline deadline(effort.seconds);
  Random random(0);
  const auto largest = std::clamp<std::size_t>(most_batch_words / (domain_.words + 1), 1, 1024);
  for (std::size_t drawn = 0, count = 4; !observations.has_new_output;
       count = std::min(2 * count, largest)) {
    throw_if_interrupted();
    for (const Style style : {Style::ordinary, Style::structured, Style::extreme}) {
      auto points = draw_points(domain_, style, 0, drawn, count);
      for (auto left = covering_.empty() ? 0 : count / 4; style == Style::structured && left > 0;
           --left) {
        add_neighbour(points, domain_, covering_[left % covering_.size()], random);
      }
      run(points, patience_, observations);
    }
    drawn += count;
    const bool has_enough = 3 * drawn >= least_inputs || deadline.elapsed() > least_seconds;
    if (has_enough && (!misses_arithmetic() || observations.overrun || 3 * drawn >= effort.inputs ||
                       deadline.has_passed())) {
      break;
    }
  }
  return observations;
}

void Exploration::run(const Points& points, double patience, Observations& observations) {
  std::vector<TrialCall> trials;
  for (std::size_t index = 0; index < points.count; ++index) {
    trials.push_back(trial_at(shape_.declaration, domain_, points[index]));
  }
  const bool has_arrays = std::ranges::any_of(shape_.declaration.parameters, [](const auto& one) {
    return one.parameter.passing == pointer;
  });
  for (std::size_t build = 0; build < builds_->size(); ++build) {
    auto results = (*builds_)[build]->run(trials, {}, patience);
    if (has_arrays) {
      const auto others = (*builds_)[build]->run(trials, {.starts = true}, patience);
      for (std::size_t index = 0; index < points.count; ++index) {
        results[index] = others[index].ending == Ending::overran ? others[index] : results[index];
      }
    }
    for (std::size_t index = 0; index < points.count; ++index) {
      take(build, points[index], results[index], observations);
    }
  }
}

void Exploration::take(std::size_t build, WordSpan point, const TrialResult& result,
                       Observations& observations) {
  if (result.ending == Ending::overran && !observations.overrun) {
    observations.overrun = {{point.begin(), point.end()}, result};
  }
  if (result.ending != Ending::crashed && result.ending != Ending::aborted &&
      !result.is_unfinished() && observations.inside.all.size() < most_kept_words) {
    (result.finished() ? observations.inside : observations.out_of_bounds).add(point);
  }
  if (!result.finished()) {
    return;
  }
  bool is_first = false;
  for (const auto block : result.reached) {
    is_first = unreached_.erase({build, block}) != 0 || is_first;
  }
  if (is_first) {
    covering_.emplace_back(point.begin(), point.end());
  }
  for (std::size_t index = 0; index < is_written_.size(); ++index) {
    if (result.changes[index] == 0 || is_written_[index]) {
      continue;
    }
    is_written_[index] = true;
    const Parameter& parameter = shape_.declaration.parameters[index].parameter;
    observations.has_new_output = observations.has_new_output || !parameter.is_output ||
                                  (parameter.passing == global && !parameter.is_input);
  }
}

bool Exploration::lengthens(const Observations& observations) {
  if (!observations.overrun) {
    return false;
  }
  const auto& [point, result] = *observations.overrun;
  const auto& name = shape_.declaration.parameters[result.array].parameter.name;
  if (std::ranges::count(open_arrays_, result.array) == 0 || result.index < 0 ||
      result.index >= static_cast<std::int64_t>(most_array_values) ||
      (shape_.request.given_length(name) != 0 && !longest_trials_.empty())) {
    return false;
  }
  longest_trials_.push_back(trial_at(shape_.declaration, domain_, point));
  return true;
}

bool Exploration::narrows_integers(const Observations& observations) {
  const auto kept = shape_.request;
  std::vector<bool> is_cut(observations.out_of_bounds.count);
  for (const Input& input : domain_.inputs) {
    if (!input.is_free_integer || observations.inside.count == 0) {
      continue;
    }
    const auto extremes = [&](WordSpan point) {
      Interval seen{input.range->high, input.range->low};
      for (const Bits word : point.subspan(input.first, input.length(point))) {
        const double value = value_of(*input.format, word);
        seen = {std::min(seen.low, value), std::max(seen.high, value)};
      }
      return seen;
    };
    Interval safe{input.range->high, input.range->low};
    for (std::size_t index = 0; index < observations.inside.count; ++index) {
      const auto seen = extremes(observations.inside[index]);
      safe = {std::min(safe.low, seen.low), std::max(safe.high, seen.high)};
    }
    for (std::size_t index = 0; index < is_cut.size(); ++index) {
      const auto seen = extremes(observations.out_of_bounds[index]);
      if (seen.low < safe.low) {
        shape_.request.lowest[input.name] = safe.low;
      }
      if (seen.high > safe.high) {
        shape_.request.highest[input.name] = safe.high;
      }
      is_cut[index] = is_cut[index] || seen.low < safe.low || seen.high > safe.high;
    }
  }
  // If most of those points remain, the integers' ranges are not why they leave an array.
  if (2 * std::ranges::count(is_cut, true) <= std::ssize(is_cut)) {
    shape_.request = kept;
    return false;
  }
  longest_trials_.clear();
  return true;
}

void Exploration::try_points(const Points& points) {
  Observations observations(domain_.words);
  run(points, patience_, observations);
}

bool Exploration::adapt_to(const std::vector<Words>& points) {
  Points all{domain_.words};
  std::ranges::for_each(points, [&](const Words& point) { all.add(point); });
  Observations observations(domain_.words);
  run(all, full_patience / 4, observations);
  if (observations.has_new_output || lengthens(observations)) {
    settle({0, 0});
    return true;
  }
  if (observations.overrun) {
    throw error_for(*observations.overrun);
  }
  return false;
}

bool Exploration::depends_on(std::size_t parameter, std::vector<TrialCall> trials) const {
  const Format& format = *shape_.declaration.parameters[parameter].parameter.format;
  // What is written must not happen to equal what was there. A global that is only read starts at
  // 0.
  const bool is_written = is_written_[parameter];
  const auto of_integers = is_written ? std::array{29.0, 30.0} : std::array{0.0, 1.0};
  const std::array of_floats{is_written ? -0.3779 : 0.0, 1.2583};
  const auto fillings = format.is_integer() ? of_integers : of_floats;
  for (const auto& build : *builds_) {
    std::array<std::vector<TrialResult>, 2> results;
    for (const int turn : {0, 1}) {
      for (TrialCall& trial : trials) {
        Words& values = trial.values[parameter];
        values.assign(trial.lengths[parameter], word_of(format, fillings.at(turn)));
        // A softmax or a mean's residuals are the same for any one value throughout.
        for (std::size_t index = 1; turn == 1 && !format.is_integer() && index < values.size();
             ++index) {
          values[index] = word_of(format, fillings[1] + std::sqrt(static_cast<double>(index)));
        }
      }
      results.at(turn) = build->run(trials, {}, patience_);
    }
    const auto is_same = [](const TrialResult& a, const TrialResult& b) {
      return a.ending == b.ending && a.changes == b.changes && a.reached == b.reached;
    };
    if (!std::ranges::equal(results[0], results[1], is_same) ||
        std::ranges::none_of(results[0], &TrialResult::finished)) {
      return true;
    }
  }
  return false;
}

void Exploration::find_directions() {
  auto points = draw_points(domain_, Style::ordinary, 0, 0, 8);
  std::ranges::for_each(covering_, [&](const Words& point) { points.add(point); });
  std::vector<TrialCall> trials;
  for (std::size_t index = 0; index < points.count; ++index) {
    trials.push_back(trial_at(shape_.declaration, domain_, points[index]));
  }
  for (std::size_t index = 0; index < is_written_.size(); ++index) {
    auto& declared = shape_.declaration.parameters[index];
    Parameter& parameter = declared.parameter;
    if (parameter.passing == global && parameter.is_input) {
      declared.initial = builds_->front()->initial_values(index);
    }
    parameter.is_seen_written = is_written_[index] || parameter.passing == returned;
    parameter.is_seen_read = !parameter.is_input ||
                             !(is_written_[index] || parameter.passing == global) ||
                             depends_on(index, trials);
  }
  domain_ = shape_.lay_out();
}

Error Exploration::error_for(const Overrun& overrun) const {
  const auto& [ending, array, index, reached, changes] = overrun.result;
  const auto& name = shape_.declaration.parameters[array].parameter.name;
  std::vector<std::string> values;
  for (const Input& input : domain_.inputs) {
    if (!input.is_array && input.name != name) {
      values.push_back(input.name + "=" + to_decimal(*input.format, overrun.point[input.first]));
    }
  }
  return Error(
      "it goes beyond an array, to {}[{}]{}; say how long that is, as in --length {}=n*3, or keep "
      "what indexes it within a --range",
      name, index, values.empty() ? "" : " at " + join(values, ", "), name);
}

}  // namespace ulpscope::audit
