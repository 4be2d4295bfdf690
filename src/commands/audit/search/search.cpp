#include "src/commands/audit/search/search.h"

#include <algorithm>
#include <set>

#include "src/commands/audit/builds/slowness.h"
#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/search/drawing.h"
#include "src/commands/audit/search/edges.h"
#include "src/commands/audit/search/jumps.h"
#include "src/commands/audit/search/tame_points.h"
#include "support/context.h"
#include "support/hash.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t ordinary_sample = 32;
constexpr std::size_t mismatches_per_sort = 4;
constexpr std::size_t batches_per_wave = 8;
constexpr double least_patience = 0.01;
constexpr int climbing_rounds = 8;
constexpr std::size_t most_tame_points = 4096;
constexpr std::size_t most_tame_words = 1 << 20;
// Each time-out costs its patience, so there is a limit on them in a batch and in a share.
constexpr std::size_t most_late_in_batch = 4;
constexpr std::size_t most_late_in_share = 32;
constexpr double settling_seconds = 10;

int sort_of(const Mismatch& mismatch, const InputDomain& domain) {
  int has_subnormal = 0;
  int has_special = 0;
  domain.for_each_word(mismatch.point, [&](const Input& input, std::size_t word) {
    const Real value = decode(*input.format, mismatch.point[word]);
    has_subnormal |= !input.format->is_integer() && value.is_below_normal(*input.format) ? 1 : 0;
    has_special |= value.is_finite() ? 0 : 1;
  });
  const int size = static_cast<int>(mismatch.gap.kind) * 2 + (mismatch.gap.ulps > 16 ? 1 : 0);
  const int inputs = has_special != 0 ? 3 : has_subnormal != 0 ? 2 : mismatch.is_extreme ? 1 : 0;
  return (mismatch.is_uncertain ? 128 : 0) + inputs * 16 + size;
}

void keep(std::vector<Mismatch>& kept, const Mismatch& mismatch) {
  if (kept.size() < mismatches_per_sort) {
    kept.push_back(mismatch);
    if (kept.front().gap < mismatch.gap) {
      std::swap(kept.front(), kept.back());
    }
  } else if (kept.front().gap < mismatch.gap) {
    kept.front() = mismatch;
  }
}

void merge(BuildTally& whole, const BuildTally& part) {
  for (const auto count :
       {&BuildTally::cases, &BuildTally::differing, &BuildTally::beyond_tolerance,
        &BuildTally::class_changes, &BuildTally::integer_changes, &BuildTally::uncertain,
        &BuildTally::ordinary_cases, &BuildTally::ordinary_beyond_tolerance, &BuildTally::crashes,
        &BuildTally::timeouts, &BuildTally::digest}) {
    whole.*count += part.*count;
  }
  whole.max_ulp_distance = std::max(whole.max_ulp_distance, part.max_ulp_distance);
  if (part.spec) {
    (whole.spec ? *whole.spec : whole.spec.emplace()).merge(*part.spec);
  }
  for (const Mismatch& mismatch : part.ordinary_mismatches) {
    whole.ordinary_mismatches.resize(
        std::min(whole.ordinary_mismatches.size() + 1, ordinary_sample), mismatch);
  }
  for (const auto& [sort, mismatches] : part.mismatches) {
    for (const Mismatch& mismatch : mismatches) {
      keep(whole.mismatches[sort], mismatch);
    }
  }
}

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
    run_all(builds_, only(function_.points.front()), least_patience);
    set_pace(std::min(seconds_per_case, again.elapsed()));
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
  struct Batch {
    std::vector<BuildTally> comparisons;
    std::optional<Words> unfinished;
    std::vector<LatePoint> late{};
    std::optional<LatePoint> undecided{};
    bool was_cut_short = false;  // By too many time-outs.
  };

  /// After a brief wait a time-out says nothing yet, and its point is put aside.
  enum class Wait : std::uint8_t { brief, full };

  void set_pace(double seconds_per_case) {
    result_.pace = {seconds_per_case,
                    std::clamp(20 * seconds_per_case, least_patience, full_patience)};
  }

  /// The points of a run at which no build ran out of time and some gave a result.
  static Points in_time(const Points& points, std::span<const Answers> answers) {
    Points kept{points.words};
    for (std::size_t index = 0; index < points.count; ++index) {
      if (late_builds(answers, index).empty() && finisher(answers, index)) {
        kept.add(points[index]);
      }
    }
    return kept;
  }

  static std::vector<std::size_t> late_builds(std::span<const Answers> answers, std::size_t index) {
    std::vector<std::size_t> late;
    for (std::size_t build = 0; build < answers.size(); ++build) {
      if (answers[build].timed_out(index) || answers[build].is_too_slow(index)) {
        late.push_back(build);
      }
    }
    return late;
  }

  static std::optional<std::size_t> finisher(std::span<const Answers> answers, std::size_t index) {
    const auto found =
        std::ranges::find_if(answers, [&](const Answers& one) { return one.finished(index); });
    return found == answers.end() ? std::nullopt
                                  : std::optional<std::size_t>(found - answers.begin());
  }

  /// False if no ordinary input comes to an end.
  bool find_pace() {
    bool has_result = false;
    std::uint64_t first = 0;
    for (std::size_t count = 1; count <= 4096; first += count, count *= 8) {
      auto points = draw_points(function_.domain, Style::ordinary, ~plan_.seed, first, count);
      Deadline clock(0.1);
      auto answers = run_all(builds_, points, result_.pace.patience);
      bool has_time_out = false;
      for (std::size_t index = 0; index < points.count; ++index) {
        has_time_out = has_time_out || !late_builds(answers, index).empty();
        has_result = has_result || finisher(answers, index);
      }
      if (has_time_out && !has_result && count > 1) {
        result_.unfinished.emplace(points[0].begin(), points[0].end());
        return false;
      }
      if (has_time_out) {  // The waiting is no part of the pace.
        points = in_time(points, answers);
        clock = Deadline(0.1);
        answers = run_all(builds_, points, result_.pace.patience);
      }
      const bool is_timed = in_time(points, answers).count != 0;
      if (is_timed) {
        judge(points, answers, std::vector(points.count, true));
        set_pace(clock.elapsed() / static_cast<double>(points.count));
      } else if (has_time_out && has_result && result_.pace.seconds_per_case == 0) {
        set_pace(least_patience / 20);
      }
      // The first run also starts the workers, and says little.
      if ((is_timed && clock.has_passed() && (count > 1 || clock.elapsed() > 0.5)) ||
          (has_time_out && has_result && count > 1)) {
        break;
      }
    }
    return true;
  }

  /// Gives more time to the builds that may only be slow, until one needs more still.
  void wait_for_slow_builds(WordSpan point) const {
    const auto answers = run_all(builds_, only(point), full_patience);
    const bool has_result = finisher(answers, 0).has_value();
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
      const Batch batch = compare(only(late.point), late.is_ordinary, Wait::full);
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
      std::vector<Batch> wave(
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
      std::ranges::for_each(wave, [&](const Batch& batch) { take(batch); });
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

  /// Only where it could change the verdict.
  void look_further() {
    const auto cpu =
        std::ranges::find_if(builds_, [](const Build* build) { return build->recipe().is_cpu(); });
    const auto shows_nothing = [&] {
      return late_.empty() &&
             std::ranges::none_of(result_.comparisons, &BuildTally::beyond_tolerance);
    };
    const auto count = result_.pace.cases_in(
        0.25, std::min(most_tame_points, most_tame_words / function_.domain.words + 1));
    if (shows_nothing()) {
      take(compare(draw_tame_points(function_.domain, plan_.seed, count), false));
    }
    if (cpu != builds_.end() && shows_nothing()) {
      take(compare(points_at_jumps(function_, **cpu, result_.pace, plan_.seed), false));
      result_.has_only_blanks =
          gives_only_blanks(function_, **cpu, result_.pace.patience, plan_.seed, count);
    }
  }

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

  /// A build leaves the rest of a batch undone after a few time-outs, so that is run again.
  Batch compare(Points points, bool are_ordinary, Wait wait = Wait::brief) const {
    Batch batch{std::vector<BuildTally>(builds_.size()), {}};
    while (points.count != 0 && !batch.was_cut_short) {
      const auto answers =
          run_all(builds_, points, wait == Wait::full ? full_patience : result_.pace.patience);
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

  /// A case that crashed on a CPU is not given to a GPU at all.
  bool is_left_undone(std::span<const Answers> answers, std::size_t index) const {
    bool is_undone = false;
    for (std::size_t build = 0; build < builds_.size(); ++build) {
      if (answers[build].crashed(index)) {
        return false;
      }
      is_undone = is_undone || (!answers[build].was_run(index) && answers[build].has_late_case());
    }
    return is_undone;
  }

  /// Returns whether what the builds gave there can be compared.
  static bool note_late(Batch& batch, WordSpan point, std::span<const Answers> answers,
                        std::size_t index, bool is_ordinary, Wait wait) {
    const LatePoint late{{point.begin(), point.end()},
                         late_builds(answers, index),
                         is_ordinary,
                         finisher(answers, index)};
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

  std::vector<SpecTally> judge(const Points& points, std::span<const Answers> answers,
                               const std::vector<bool>& is_wanted) const {
    return function_.spec && plan_.tolerance
               ? hold_to_spec(function_, *plan_.tolerance, points, answers, is_wanted)
               : std::vector<SpecTally>{};
  }

  void add_results(Batch& batch, const Points& points, std::span<const Answers> answers,
                   const std::vector<bool>& is_wanted, bool are_ordinary) const {
    const auto against_spec = judge(points, answers, is_wanted);
    for (std::size_t build = 0; build < builds_.size(); ++build) {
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
          if (!batch.unfinished && builds_[build]->recipe().is_cpu() && !finisher(answers, index)) {
            batch.unfinished.emplace(points[index].begin(), points[index].end());
          }
        }
        if (const Gap gap =
                build == 0 ? Gap{} : gap_between(function_.outputs, answers[0], own, index)) {
          tally.digest += digest_of(points[index], own, index);
          note(tally, points[index], gap, are_ordinary,
               own.is_uncertain(index) || answers[0].is_uncertain(index));
        }
      }
      tally.ordinary_cases = are_ordinary ? tally.cases : 0;
      if (!against_spec.empty()) {
        (tally.spec ? *tally.spec : tally.spec.emplace()).merge(against_spec[build]);
      }
    }
  }

  std::uint64_t digest_of(WordSpan point, const Answers& answers, std::size_t index) const {
    auto digest = hash64(std::as_bytes(point));
    for (std::size_t output = 0; output < function_.outputs.size(); ++output) {
      const auto word = answers.word(index, output);
      digest = Random(digest, decode(*function_.outputs[output].format, word).is_nan()
                                  ? ~0ULL
                                  : hash64(std::as_bytes(std::span(&word, 1))))
                   .next();
    }
    return digest;
  }

  void note(BuildTally& tally, WordSpan point, const Gap& gap, bool is_ordinary,
            bool is_uncertain) const {
    const bool is_finding = gap.exceeds(plan_.tolerance);
    const bool is_largest = gap.ulps > tally.max_ulp_distance;
    if (gap.kind != Gap::Kind::ending) {
      ++tally.differing;
      tally.beyond_tolerance += is_finding ? 1 : 0;
      tally.ordinary_beyond_tolerance += is_finding && is_ordinary ? 1 : 0;
      tally.class_changes += gap.kind == Gap::Kind::class_change ? 1 : 0;
      tally.integer_changes += gap.kind == Gap::Kind::integer ? 1 : 0;
      tally.max_ulp_distance = std::max(tally.max_ulp_distance, gap.ulps);
    }
    // Last-place differences can be most cases, and after the first of a batch show nothing new.
    constexpr std::uint64_t plenty = 256;
    if (!is_finding || (gap.kind == Gap::Kind::distance && gap.ulps <= 16 && !is_largest &&
                        tally.beyond_tolerance > plenty)) {
      return;
    }
    const Mismatch mismatch{
        {point.begin(), point.end()}, gap, function_.domain.is_extreme(point), is_uncertain};
    if (is_ordinary && gap.kind != Gap::Kind::ending &&
        tally.ordinary_mismatches.size() < ordinary_sample) {
      tally.ordinary_mismatches.push_back(mismatch);
    }
    keep(tally.mismatches[sort_of(mismatch, function_.domain)], mismatch);
  }

  void take(const Batch& batch) {
    for (std::size_t build = 0; build < batch.comparisons.size(); ++build) {
      merge(result_.comparisons[build], batch.comparisons[build]);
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

std::vector<Mismatch> BuildTally::all_mismatches() const {
  std::vector<Mismatch> all;
  for (std::size_t rank = 0; rank < mismatches_per_sort; ++rank) {
    for (const auto& [sort, kept] : mismatches) {
      if (rank < kept.size()) {
        all.push_back(kept[rank]);
      }
    }
  }
  return all;
}

std::size_t Pace::cases_in(double seconds, std::size_t most) const {
  return static_cast<std::size_t>(
      std::clamp(seconds / std::max(seconds_per_case, 1e-9), 1.0, static_cast<double>(most)));
}

SearchResult search_for_differences(const AuditedFunction& function, std::span<Build* const> builds,
                                    const AuditPlan& plan, Progress& progress) {
  return Search(function, builds, plan).everywhere(progress);
}

SearchResult compare_given_points(const AuditedFunction& function, std::span<Build* const> builds,
                                  const AuditPlan& plan) {
  return Search(function, builds, plan).at_given_points();
}

}  // namespace ulpscope::audit
