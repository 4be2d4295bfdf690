#include "src/commands/bisect/rounding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "src/arrays/text/number.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/code/plain_arithmetic.h"
#include "src/commands/diff/record/words.h"
#include "support/context.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

/// Three runs show the size of rounding errors only roughly.
constexpr double margin = 10;
constexpr const char* method = "This is estimated from runs that round up, down and toward zero.";

const diff::DiffResult* partner_in(const diff::Record& record, const diff::DiffResult& result) {
  const auto found = std::ranges::find_if(record.results, [&](const diff::DiffResult& other) {
    return other.file == result.file && other.name == result.name;
  });
  return found == record.results.end() ? nullptr : &*found;
}

/// A value of a short text stands for itself, and one of an array is held against all of it.
double moved_by_rounding(const diff::DiffResult& result, const diff::DiffElement& element,
                         const std::vector<diff::Record>& directed) {
  double most = 0;
  for (const auto& record : directed) {
    const auto* other = partner_in(record, result);
    if (other == nullptr) {
      continue;
    }
    const auto same =
        std::ranges::find(other->worst_elements, element.index, &diff::DiffElement::index);
    if (!element.a_place || other->differing > other->worst_elements.size()) {
      most = std::max(most, other->max_absolute_error);
    } else if (same != other->worst_elements.end()) {
      most = std::max(most, same->absolute_error.value_or(HUGE_VAL));
    }
  }
  return most;
}

/// The least change that the printed digits can show. A whole number is exact.
double last_printed_place(const diff::DiffResult& result, const diff::DiffElement& element) {
  double place = HUGE_VAL;
  for (const auto& hex : {element.a, element.b}) {
    const auto text = diff::value_text(result, hex);
    if (Number number; element.a_place && scan_number(text, '.', number) && number.digits > 3 &&
                       !number.is_integer) {
      place = std::min(place, std::pow(10.0, number.last_place));
    }
  }
  return std::isinf(place) ? 0 : place;
}

RoundingEstimate unknown(const std::string& reason) {
  return {"unknown",
          "Whether this is more than rounding could not be estimated, since " + reason + "."};
}

bool calls_vector_routines(const Project& project, Side side) {
  return std::ranges::any_of(project.used_units(), [&](std::size_t index) {
    const auto& object = project.units()[index].on[side].object;
    return !object.empty() &&
           !vector_math_in(read_binary(stored_object(object, project.workspace().store()))).empty();
  });
}

/// Adds how each direction changes that build's output. Returns why one is left out, or nothing.
std::string add_directed_runs(Trials& trials, const OutputComparer& comparer, Side side,
                              std::vector<diff::Record>& directed) {
  if (calls_vector_routines(trials.project(), side)) {
    return "the vector routines of the math library go wrong unless they round to nearest";
  }
  const Outcome nearest = trials.run({side});
  const Words directions{"up", "down", "zero"};
  std::vector<Outcome> outcomes(directions.size());
  run_in_parallel(directions.size(), trials.width(), [&](std::size_t index) {
    outcomes[index] = trials.run({side}, {.is_watched = true, .arithmetic = directions[index]});
  });
  throw_if_interrupted();
  std::string obstacle;
  for (const Outcome& outcome : outcomes) {
    if (outcome.started.empty() || outcome.failure != nearest.failure) {
      obstacle = outcome.started.empty() ? "the program's rounding direction cannot be set"
                                         : "the program fails under another rounding direction";
    } else if (auto moved = comparer.differences(nearest, outcome);
               std::ranges::count(moved.problems, "shape", &diff::DiffProblem::kind) != 0) {
      obstacle = "another rounding direction changes the shape of the output";
    } else {
      directed.push_back(std::move(moved));
    }
  }
  return obstacle;
}

/// The verdict "within" has no text yet.
RoundingEstimate estimate_from(const diff::Record& apart,
                               const std::vector<diff::Record>& directed) {
  for (const auto& result : apart.results) {
    const auto output = as_output_name(result.file.value_or(""));
    if (changes_class(result) && std::ranges::none_of(directed, [&](const diff::Record& record) {
          return partner_in(record, result) != nullptr &&
                 changes_class(*partner_in(record, result));
        })) {
      return {"beyond", fmt::format("The difference seems to be more than rounding, which makes no "
                                    "NaN or infinity come or go in {}. {}",
                                    output, method)};
    }
    auto elements = result.worst_elements;
    if (result.worst_absolute) {
      elements.insert(elements.begin(), *result.worst_absolute);
    }
    for (const auto& element : elements) {
      const double gap = element.absolute_error.value_or(0);
      const double moved = moved_by_rounding(result, element, directed);
      if (gap > (moved > 0 ? margin * moved : 1.5 * last_printed_place(result, element))) {
        const auto where = element.a_place ? fmt::format("line {}", element.a_place->line)
                                           : result.name + diff::position_text(element);
        return {"beyond", fmt::format("The difference seems to be more than rounding: at {} of {} "
                                      "the builds differ by {:.2g}, and rounding moves that value "
                                      "by {:.2g}. {}",
                                      diff::printable(where), output, gap, moved, method)};
      }
    }
  }
  if (!apart.problems.empty()) {
    return unknown("the builds differ in something else than numbers");
  }
  return {"within", ""};
}

double largest_move(std::span<const diff::Record> directed) {
  double most = 0;
  for (const auto& record : directed) {
    for (const auto& result : record.results) {
      most = std::max(most, result.max_relative_error);
    }
  }
  return most;
}

/// `moves` has the largest relative one of the first build, and of the second if that was tried.
std::string within_text(const Words& targets, const std::vector<double>& moves) {
  constexpr double far = 1e-3;
  Words clauses;
  Words doubted;
  for (std::size_t side = 0; side < moves.size(); ++side) {
    clauses.push_back(fmt::format(
        "{} with {}", moves[side] == 0 ? "not at all" : relative_text(moves[side], true),
        targets.at(side)));
    if (moves[side] > far) {
      doubted.push_back(targets[side]);
    }
  }
  const bool is_made_unstable =
      moves.front() <= far && moves.back() > std::max(100 * moves.front(), 1e-5);
  auto text = fmt::format(
      "{} moves this program's values {}. {}",
      is_made_unstable
          ? fmt::format("Building with {} made a stable result unstable: rounding", targets[1])
          : "The difference seems to be only rounding, which by itself",
      join(clauses, ", and "), method);
  if (!doubted.empty()) {
    text += fmt::format(" Do not trust the values from {} without a closer look.",
                        join(doubted, " or "));
  }
  return text;
}

}  // namespace

RoundingEstimate estimate_rounding(Trials& trials, const OutputComparer& comparer,
                                   const Words& targets) {
  const Outcome first = trials.run({baseline});
  const Outcome second = trials.run({variant});
  const auto apart = comparer.differences(first, second);
  if (first.failure != second.failure || apart.results.empty()) {
    return unknown("the builds differ in something else than numbers");
  }
  std::vector<diff::Record> directed;
  std::vector<double> moves;
  RoundingEstimate estimate{"beyond", ""};
  for (const Side side : {baseline, variant}) {
    if (estimate.verdict == "beyond") {
      const std::size_t earlier = directed.size();
      const auto obstacle = add_directed_runs(trials, comparer, side, directed);
      moves.push_back(largest_move(std::span(directed).subspan(earlier)));
      estimate = estimate_from(apart, directed);
      // Some of the directions can show that rounding is enough, but not that it is too little.
      if (!obstacle.empty() && (directed.empty() || estimate.verdict != "within")) {
        estimate = unknown(obstacle);
      }
    }
  }
  if (estimate.verdict == "within") {
    estimate.text = within_text(targets, moves);
  }
  return estimate;
}

}  // namespace ulpscope::bisect
