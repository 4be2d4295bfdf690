#include "src/commands/audit/search/batch_comparison.h"

#include <algorithm>

#include "support/hash.h"
#include "vectors/sampler.h"

namespace ulpscope::audit {
namespace {

// Each time-out costs its patience.
constexpr std::size_t most_late_in_batch = 4;

/// A case that crashed on a CPU is not given to a GPU at all.
bool is_left_undone(std::span<const Answers> answers, std::size_t index) {
  bool is_undone = false;
  for (std::size_t build = 0; build < answers.size(); ++build) {
    if (answers[build].crashed(index)) {
      return false;
    }
    is_undone = is_undone || (!answers[build].was_run(index) && answers[build].has_late_case());
  }
  return is_undone;
}

/// Returns whether what the builds gave there can be compared.
bool note_late(ComparedBatch& batch, WordSpan point, std::span<const Answers> answers,
               std::size_t index, bool is_ordinary, Wait wait) {
  const LatePoint late{{point.begin(), point.end()},
                       late_builds(answers, index),
                       is_ordinary,
                       first_to_finish(answers, index)};
  for (const auto build : late.builds) {
    ++batch.comparisons[build].timeouts;
  }
  if (wait == Wait::brief) {
    batch.late.push_back(late);
  } else if (!late.finished_on || answers[late.builds.front()].is_too_slow(index)) {
    batch.undecided = late;
  }
  return wait == Wait::full;
}

std::uint64_t digest_of(const AuditedFunction& function, WordSpan point, const Answers& answers,
                        std::size_t index) {
  auto digest = hash64(std::as_bytes(point));
  for (std::size_t output = 0; output < function.outputs.size(); ++output) {
    const auto word = answers.word(index, output);
    digest = Random(digest, decode(*function.outputs[output].format, word).is_nan()
                                ? ~0ULL
                                : hash64(std::as_bytes(std::span(&word, 1))))
                 .next();
  }
  return digest;
}

}  // namespace

std::vector<std::size_t> late_builds(std::span<const Answers> answers, std::size_t index) {
  std::vector<std::size_t> late;
  for (std::size_t build = 0; build < answers.size(); ++build) {
    if (answers[build].timed_out(index) || answers[build].is_too_slow(index)) {
      late.push_back(build);
    }
  }
  return late;
}

std::optional<std::size_t> first_to_finish(std::span<const Answers> answers, std::size_t index) {
  const auto found =
      std::ranges::find_if(answers, [&](const Answers& one) { return one.finished(index); });
  return found == answers.end() ? std::nullopt
                                : std::optional<std::size_t>(found - answers.begin());
}

// A build leaves the rest of a batch undone after a few time-outs, so that is run again.
ComparedBatch BatchComparer::compare(Points points, bool are_ordinary, Wait wait,
                                     double patience) const {
  ComparedBatch batch{std::vector<BuildTally>(builds.size()), {}};
  while (points.count != 0 && !batch.was_cut_short) {
    const auto answers = run_all(builds, points, wait == Wait::full ? full_patience : patience);
    Points undone{points.words};
    std::vector<bool> is_wanted(points.count, true);
    if (std::ranges::any_of(answers, &Answers::has_late_case)) {
      for (std::size_t index = 0; index < points.count; ++index) {
        if (!late_builds(answers, index).empty()) {
          is_wanted[index] = note_late(batch, points[index], answers, index, are_ordinary, wait);
        } else if (is_left_undone(answers, index)) {
          is_wanted[index] = false;
          undone.add(points[index]);
        }
      }
    }
    add_results(batch, points, answers, is_wanted, are_ordinary);
    batch.was_cut_short = undone.count != 0 && batch.late.size() >= most_late_in_batch;
    points = std::move(undone);
  }
  return batch;
}

std::vector<SpecTally> BatchComparer::against_spec(const Points& points,
                                                   std::span<const Answers> answers,
                                                   const std::vector<bool>& is_wanted) const {
  return function.spec && plan.tolerance
             ? hold_to_spec(function, *plan.tolerance, points, answers, is_wanted)
             : std::vector<SpecTally>{};
}

void BatchComparer::add_results(ComparedBatch& batch, const Points& points,
                                std::span<const Answers> answers,
                                const std::vector<bool>& is_wanted, bool are_ordinary) const {
  const auto spec_tallies = against_spec(points, answers, is_wanted);
  for (std::size_t build = 0; build < builds.size(); ++build) {
    BuildTally& tally = batch.comparisons[build];
    const Answers& own = answers[build];
    for (std::size_t index = 0; index < points.count; ++index) {
      if (!is_wanted[index]) {
        continue;
      }
      if (own.finished(index)) {
        tally.cases += answers[0].finished(index) ? 1 : 0;
        tally.uncertain += own.is_uncertain(index) ? 1 : 0;
      } else if (own.crashed(index)) {
        ++tally.crashes;
        if (!batch.unfinished && builds[build]->recipe().is_cpu() &&
            !first_to_finish(answers, index)) {
          batch.unfinished.emplace(points[index].begin(), points[index].end());
        }
      }
      if (const Gap gap =
              build == 0 ? Gap{} : gap_between(function.outputs, answers[0], own, index)) {
        tally.digest += digest_of(function, points[index], own, index);
        tally.add(function.domain, plan.tolerance, points[index], gap, are_ordinary,
                  own.is_uncertain(index) || answers[0].is_uncertain(index));
      }
    }
    tally.ordinary_cases = are_ordinary ? tally.cases : 0;
    if (!spec_tallies.empty()) {
      (tally.spec ? *tally.spec : tally.spec.emplace()).merge(spec_tallies[build]);
    }
  }
}

}  // namespace ulpscope::audit
