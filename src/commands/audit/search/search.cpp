#include "src/commands/audit/search/search.h"

#include <algorithm>
#include <set>

#include "src/commands/audit/builds/slowness.h"
#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/search/drawing.h"
#include "src/commands/audit/search/edges.h"
#include "src/commands/audit/search/jumps.h"
#include "src/commands/audit/search/realistic_points.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t batches_per_wave = 8;
constexpr int climbing_rounds = 8;
constexpr std::size_t most_realistic_points = 4096;
constexpr std::size_t most_realistic_words = 1 << 20;
// Each time-out costs its patience, so there is a limit on them in each share of the search.
constexpr std::size_t most_late_in_share = 32;
constexpr double settling_seconds = 10;

class Search {
 public:
  Search(const AuditedFunction& function, std::span<Build* const> builds, const AuditPlan& plan)
      : function_(function), builds_(builds), plan_(plan) {
    result_.comparisons.resize(builds.size());
  }

  SearchResult at_given_points() {
    const Deadline clock(0);
    for (const Words& point : function_.points) {
      if (!result_.undecided) {
        wait_for_slow_builds(point);
      }
      take(compare(only(point), false, Wait::full));
    }
    const double seconds_per_case = clock.elapsed() / static_cast<double>(function_.points.size());
    // The first run also starts the workers. A given point may be one that hangs.
    const Deadline again(0);
    run_all(builds_, only(function_.points.front()), shortest_patience);
    result_.pace = Pace::of(std::min(seconds_per_case, again.elapsed()));
    // A fix is tested on drawn inputs, and one case at a time says little of their pace.
    if (std::ranges::any_of(result_.comparisons,
                            [](const BuildTally& one) { return one.differing != 0; })) {
      find_pace();
    }
    return std::move(result_);
  }

  SearchResult everywhere(Progress& progress) {
    progress.begin("searching " + function_.name, plan_.cases);
    if (!find_pace()) {
      return std::move(result_);
    }
    const std::array<std::pair<Style, double>, 3> shares{
        {{Style::ordinary, 0.25}, {Style::structured, 0.5}, {Style::extreme, 0.25}}};
    for (const auto& [style, share] : shares) {
      run_stream(style, share, progress);
    }
    if (function_.domain.words != 0 && !interrupted()) {
      auto edges = points_at_edges(function_, plan_.seed);
      edges.count =
          std::min(edges.count, result_.pace.cases_in(plan_.seconds / 8, edges.count + 1));
      take(compare(edges, false));
      take(compare(around_covering_points(), false));
      climb();
      look_further();
    }
    settle_late_points();
    return std::move(result_);
  }

 private:
  /// False if no ordinary input comes to an end.
  bool find_pace() {
    const auto unfinished = measure_pace({function_, builds_, plan_}, result_.pace);
    if (unfinished) {
      result_.unfinished = unfinished;
    }
    return !unfinished;
  }

  ComparedBatch compare(Points points, bool are_ordinary, Wait wait = Wait::brief) const {
    return BatchComparer{function_, builds_, plan_}.compare(std::move(points), are_ordinary, wait,
                                                            result_.pace.patience);
  }

  /// Runs the builds that may only be slow again with `last_patience`, and stops at the first that
  /// still has no result.
  void wait_for_slow_builds(WordSpan point) const {
    const auto answers = run_all(builds_, only(point), full_patience);
    const bool has_result = first_to_finish(answers, 0).has_value();
    for (const auto build : late_builds(answers, 0)) {
      if ((has_result && !answers[build].is_too_slow(0)) ||
          !builds_[build]->run(only(point), last_patience).finished(0)) {
        break;
      }
    }
  }

  /// Runs the points that were put aside with full patience, for as long as that can change the
  /// verdict: one point without a result forbids a pass, and one hang is a build's finding.
  void settle_late_points() {
    const Deadline deadline(settling_seconds);
    std::set<std::vector<std::size_t>> hanging;
    std::ranges::stable_partition(late_,
                                  [](const LatePoint& one) { return one.finished_on.has_value(); });
    for (const LatePoint& late : late_) {
      const auto may_hang = [&] {
        return late.finished_on && !hanging.contains(late.builds) &&
               does_little_work(*builds_[*late.finished_on], late.point);
      };
      const auto may_pass = [&] {
        return !was_cut_short_ && !result_.undecided && hanging.empty() &&
               std::ranges::all_of(late.builds, [&](std::size_t build) {
                 return builds_[build]->run(only(late.point), full_patience).finished(0);
               });
      };
      if (interrupted() || deadline.has_passed() || !(may_hang() || may_pass())) {
        result_.undecided = result_.undecided.value_or(late);
        continue;
      }
      for (const auto build : late.builds) {
        --result_.comparisons[build].timeouts;
      }
      const ComparedBatch batch = compare(only(late.point), late.is_ordinary, Wait::full);
      if (!batch.undecided && std::ranges::any_of(batch.comparisons, &BuildTally::timeouts)) {
        hanging.insert(late.builds);
      }
      take(batch);
    }
    if (was_cut_short_ && !result_.undecided) {
      result_.undecided = late_.front();
    }
  }

  void run_stream(Style style, double share, Progress& progress) {
    const auto quota =
        function_.domain.words == 0
            ? 1
            : static_cast<std::uint64_t>(share * static_cast<double>(plan_.cases) + 0.999);
    const Deadline deadline(share * plan_.seconds);
    const auto largest = batch_limit(kernel_for_function(function_.for_cpu));
    auto size = result_.pace.cases_in(share * plan_.seconds / (4 * batches_per_wave), largest);
    const auto most_late = late_.size() + most_late_in_share;
    for (std::uint64_t drawn = 0; drawn < quota && !deadline.has_passed() && !interrupted();) {
      if (late_.size() >= most_late) {
        was_cut_short_ = true;
        break;
      }
      std::vector<ComparedBatch> wave(
          std::min<std::uint64_t>(std::max<std::size_t>(batches_per_wave, plan_.threads),
                                  (quota - drawn + size - 1) / size));
      run_in_parallel(wave.size(), plan_.threads, [&](std::size_t index) {
        const auto first = drawn + index * size;
        if (index == 0 || !deadline.has_passed()) {
          wave[index] = compare(draw_points(function_.domain, style, plan_.seed, first,
                                            std::min(size, quota - first)),
                                style == Style::ordinary);
        }
      });
      const auto before = result_.comparisons[0].cases;
      std::ranges::for_each(wave, [&](const ComparedBatch& batch) { take(batch); });
      progress.advance(result_.comparisons[0].cases - before);
      drawn += wave.size() * size;
    }
  }

  /// Some arithmetic runs for so few inputs that the streams may all but miss it.
  Points around_covering_points() const {
    const auto& covering = function_.covering_points;
    Points points{function_.domain.words};
    std::ranges::for_each(covering, [&](const Words& point) { points.add(point); });
    Random random(plan_.seed);
    const auto most =
        std::min(512 * covering.size(), (std::size_t{1} << 22) / function_.domain.words);
    for (auto left = covering.size() < 2 ? 0 : result_.pace.cases_in(plan_.seconds / 16, most);
         left > 0; --left) {
      add_neighbour(points, function_.domain, covering[left % covering.size()], random);
    }
    return points;
  }

  /// Tries realistic points and the jumps of the function, as long as no difference has been found.
  void look_further() {
    const auto cpu =
        std::ranges::find_if(builds_, [](const Build* build) { return build->recipe().is_cpu(); });
    const auto shows_nothing = [&] {
      return late_.empty() &&
             std::ranges::none_of(result_.comparisons, &BuildTally::beyond_tolerance);
    };
    const auto count = result_.pace.cases_in(
        0.25, std::min(most_realistic_points, most_realistic_words / function_.domain.words + 1));
    if (shows_nothing()) {
      take(compare(draw_realistic_points(function_.domain, plan_.seed, count), false));
    }
    if (cpu != builds_.end() && shows_nothing()) {
      take(compare(points_at_jumps(function_, **cpu, result_.pace, plan_.seed), false));
      result_.has_only_trivial_results =
          gives_only_trivial_results(function_, **cpu, result_.pace.patience, plan_.seed, count);
    }
  }

  /// Tries neighbours of the largest gaps, in the hope of larger ones.
  void climb() {
    Random random(plan_.seed);
    const Deadline deadline(plan_.seconds / 8);
    for (int round = 0; round < climbing_rounds && !deadline.has_passed() && !interrupted();
         ++round) {
      std::vector<const Mismatch*> best;
      for (const auto& comparison : result_.comparisons) {
        for (const auto& [sort, mismatches] : comparison.mismatches) {
          if (mismatches[0].gap.kind == Gap::Kind::distance && !mismatches[0].is_extreme) {
            best.push_back(mismatches.data());
          }
        }
      }
      Points points{function_.domain.words};
      for (auto left = best.empty() ? 0 : result_.pace.cases_in(plan_.seconds / 64, 2048); left > 0;
           --left) {
        add_neighbour(points, function_.domain, best[left % best.size()]->point, random);
      }
      take(compare(points, false));
    }
  }

  void take(const ComparedBatch& batch) {
    for (std::size_t build = 0; build < batch.comparisons.size(); ++build) {
      result_.comparisons[build].merge(batch.comparisons[build]);
    }
    result_.unfinished = result_.unfinished ? result_.unfinished : batch.unfinished;
    result_.undecided = result_.undecided ? result_.undecided : batch.undecided;
    late_.insert(late_.end(), batch.late.begin(), batch.late.end());
    was_cut_short_ = was_cut_short_ || batch.was_cut_short;
  }

  const AuditedFunction& function_;
  std::span<Build* const> builds_;
  const AuditPlan& plan_;
  SearchResult result_;
  std::vector<LatePoint> late_;
  bool was_cut_short_ = false;
};

}  // namespace

SearchResult search_for_differences(const AuditedFunction& function, std::span<Build* const> builds,
                                    const AuditPlan& plan, Progress& progress) {
  return Search(function, builds, plan).everywhere(progress);
}

SearchResult compare_given_points(const AuditedFunction& function, std::span<Build* const> builds,
                                  const AuditPlan& plan) {
  return Search(function, builds, plan).at_given_points();
}

}  // namespace ulpscope::audit
