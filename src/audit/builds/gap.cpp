#include "src/audit/builds/gap.h"

#include <algorithm>

#include "reference/measures.h"

namespace ulpscope {
namespace {

void widen(Gap& gap, const Format& format, std::uint64_t a, std::uint64_t b, std::size_t output) {
  if (a == b || same_but_for_payload(format, a, b)) {
    return;
  }
  Gap found{Gap::Kind::class_change, 0, output};
  if (decode(format, a).is_finite() && decode(format, b).is_finite()) {
    found.ulps = static_cast<double>(ulp_distance(format, a, b));
    found.kind = found.ulps == 0 ? Gap::Kind::zero_sign : Gap::Kind::distance;
  }
  gap = std::max(gap, found);
}

}  // namespace

Gap gap_between(std::span<const Output> outputs, WordSpan a, WordSpan b) {
  Gap gap;
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    widen(gap, *outputs[output].format, a[output], b[output], output);
  }
  return gap;
}

Gap gap_between(std::span<const Output> outputs, const Answers& a, const Answers& b,
                std::size_t index) {
  Gap gap;
  if (a.ending(index) != b.ending(index)) {
    gap.kind = a.was_run(index) && b.was_run(index) && (a.finished(index) || b.finished(index))
                   ? Gap::Kind::ending
                   : Gap::Kind::none;
    return gap;
  }
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    widen(gap, *outputs[output].format, a.word(index, output), b.word(index, output), output);
  }
  return gap;
}

std::vector<Answers> run_all(std::span<Build* const> builds, const Points& points,
                             double patience) {
  std::vector<Answers> answers(builds.size());
  std::vector<const Answers*> of_cpus;
  for (const bool on_cpu : {true, false}) {
    for (std::size_t index = 0; index < builds.size(); ++index) {
      if (builds[index]->recipe().is_cpu() == on_cpu) {
        answers[index] = builds[index]->run(points, patience, of_cpus);
        if (on_cpu && builds[index]->failure().empty()) {
          of_cpus.push_back(&answers[index]);
        }
      }
    }
  }
  return answers;
}

std::array<Answers, 2> Pair::run(const Points& points, double patience) const {
  auto answers = run_all(builds, points, patience);
  return {std::move(answers[0]), std::move(answers[1])};
}

std::vector<Gap> Pair::gaps(const Points& points, double patience) const {
  const auto [first, second] = run(points, patience);
  std::vector<Gap> found(points.count);
  for (std::size_t index = 0; index < points.count; ++index) {
    found[index] = gap_between(function.outputs, first, second, index);
  }
  return found;
}

Gap Pair::gap(WordSpan point) const { return gaps(only(point), full_patience).front(); }

Pair Pair::changed(const std::array<FlagChange, 2>& changes) const {
  return {function, {&builds[0]->control(changes[0]), &builds[1]->control(changes[1])}};
}

Points only(WordSpan point) { return {point.size(), 1, {point.begin(), point.end()}}; }

}  // namespace ulpscope
