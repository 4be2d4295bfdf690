#include "src/commands/audit/builds/gap.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/commands/audit/builds/slowness.h"

namespace ulpscope::audit {
namespace {

void widen(Gap& gap, const Format& format, Bits a, Bits b, std::size_t output) {
  if (a == b || same_but_for_payload(format, a, b)) {
    return;
  }
  Gap found{Gap::Kind::class_change, 0, output};
  if (format.is_integer()) {
    found.kind = Gap::Kind::integer;
  } else if (decode(format, a).is_finite() && decode(format, b).is_finite()) {
    found.ulps = static_cast<double>(ulp_distance(format, a, b));
    found.kind = found.ulps == 0 ? Gap::Kind::zero_sign : Gap::Kind::distance;
  }
  gap = std::max(gap, found);
}

std::vector<OutputRange> variables_among(std::span<const Output> outputs) {
  const auto variable = [&](std::size_t index) {
    return outputs[index].name.substr(0, outputs[index].name.find('['));
  };
  std::vector<OutputRange> ranges;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (index == 0 || variable(index) != variable(index - 1)) {
      ranges.push_back({index, index});
    }
    ++ranges.back().end;
  }
  return ranges;
}

}  // namespace

Gap gap_between(std::span<const Output> outputs, WordSpan a, WordSpan b, OutputRange compared) {
  Gap gap;
  for (auto output = compared.first, end = std::min(compared.end, outputs.size()); output < end;
       ++output) {
    widen(gap, *outputs[output].format, a[output], b[output], output);
  }
  return gap;
}

Gap gap_between(std::span<const Output> outputs, const Answers& a, const Answers& b,
                std::size_t index, OutputRange compared) {
  Gap gap;
  if (a.ending(index) != b.ending(index)) {
    gap.kind = a.was_run(index) && b.was_run(index) && (a.finished(index) || b.finished(index))
                   ? Gap::Kind::ending
                   : Gap::Kind::none;
    return gap;
  }
  for (auto output = compared.first, end = std::min(compared.end, outputs.size()); output < end;
       ++output) {
    widen(gap, *outputs[output].format, a.word(index, output), b.word(index, output), output);
  }
  return gap;
}

std::vector<std::pair<OutputRange, Gap>> differing_variables(std::span<const Output> outputs,
                                                             const Answers& a, const Answers& b) {
  constexpr std::size_t most = 8;
  std::vector<std::pair<OutputRange, Gap>> found;
  for (const OutputRange& range :
       a.finished(0) && b.finished(0) ? variables_among(outputs) : std::vector<OutputRange>(1)) {
    if (const Gap gap = gap_between(outputs, a, b, 0, range)) {
      found.emplace_back(range, gap);
    }
  }
  std::ranges::stable_sort(found, [](const auto& x, const auto& y) { return y.second < x.second; });
  found.resize(std::min(found.size(), most));
  return found;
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
  if (points.count == 1 && patience >= full_patience) {
    mark_slow_builds(builds, answers, points[0]);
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
    found[index] = gap_between(function.outputs, first, second, index, compared);
  }
  return found;
}

Gap Pair::gap(WordSpan point) const { return gaps(only(point), full_patience).front(); }

Pair Pair::changed(const std::array<FlagChange, 2>& changes) const {
  return {function, {&builds[0]->control(changes[0]), &builds[1]->control(changes[1])}, compared};
}

Points only(WordSpan point) { return {point.size(), 1, {point.begin(), point.end()}}; }

}  // namespace ulpscope::audit
