#include "src/audit/search/search.h"

#include <algorithm>

#include "src/audit/search/deadline.h"
#include "src/audit/search/drawing.h"
#include "src/audit/search/edges.h"
#include "support/hash.h"
#include "support/interrupt.h"
#include "support/parallel.h"

namespace ulpscope {
namespace {

constexpr std::size_t ordinary_sample = 32;
constexpr std::size_t leads_per_sort = 4;
constexpr std::size_t batches_per_wave = 8;
constexpr double least_patience = 0.01;
constexpr int climbing_rounds = 8;

int sort_of(const Lead& lead, const InputDomain& domain) {
  int has_subnormal = 0;
  int has_special = 0;
  domain.for_each_word(lead.point, [&](const Input& input, std::size_t word) {
    const Real value = decode(*input.format, lead.point[word]);
    has_subnormal |= !input.format->is_integer() && value.is_below_normal(*input.format) ? 1 : 0;
    has_special |= value.is_finite() ? 0 : 1;
  });
  const int size = static_cast<int>(lead.gap.kind) * 2 + (lead.gap.ulps > 16 ? 1 : 0);
  const int inputs = has_special != 0 ? 3 : has_subnormal != 0 ? 2 : lead.is_extreme ? 1 : 0;
  return (lead.is_uncertain ? 128 : 0) + inputs * 16 + size;
}

void keep(std::vector<Lead>& kept, const Lead& lead) {
  if (kept.size() < leads_per_sort) {
    kept.push_back(lead);
    if (kept.front().gap < lead.gap) {
      std::swap(kept.front(), kept.back());
    }
  } else if (kept.front().gap < lead.gap) {
    kept.front() = lead;
  }
}

void merge(BuildTally& whole, const BuildTally& part) {
  for (const auto count :
       {&BuildTally::cases, &BuildTally::differing, &BuildTally::beyond_tolerance,
        &BuildTally::class_changes, &BuildTally::uncertain, &BuildTally::ordinary_cases,
        &BuildTally::ordinary_beyond_tolerance, &BuildTally::crashes, &BuildTally::timeouts,
        &BuildTally::digest}) {
    whole.*count += part.*count;
  }
  whole.max_ulp_distance = std::max(whole.max_ulp_distance, part.max_ulp_distance);
  for (const Lead& lead : part.ordinary_leads) {
    whole.ordinary_leads.resize(std::min(whole.ordinary_leads.size() + 1, ordinary_sample), lead);
  }
  for (const auto& [sort, leads] : part.leads) {
    for (const Lead& lead : leads) {
      keep(whole.leads[sort], lead);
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
      take(compare(only(point), false));
    }
    set_pace(clock.elapsed() / static_cast<double>(function_.points.size()));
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
      climb();
    }
    return std::move(result_);
  }

 private:
  struct Batch {
    std::vector<BuildTally> comparisons;
    std::optional<Words> unfinished;
  };

  void set_pace(double seconds_per_case) {
    result_.pace = {seconds_per_case,
                    std::clamp(20 * seconds_per_case, least_patience, full_patience)};
  }

  /// False if no ordinary input comes to an end.
  bool find_pace() {
    std::uint64_t first = 0;
    for (std::size_t count = 1; count <= 4096; first += count, count *= 8) {
      const auto points = draw_points(function_.domain, Style::ordinary, ~plan_.seed, first, count);
      const Deadline clock(0.1);
      const auto answers = run_all(builds_, points, result_.pace.patience);
      std::size_t finished = 0;
      std::size_t timeouts = 0;
      for (std::size_t index = 0; index < points.count; ++index) {
        finished += answers[0].finished(index) ? 1 : 0;
        timeouts +=
            answers[0].was_run(index) && !answers[0].finished(index) && !answers[0].crashed(index)
                ? 1
                : 0;
      }
      if (timeouts == 0 && finished != 0) {
        set_pace(clock.elapsed() / static_cast<double>(points.count));
      }
      if (finished == 0 && timeouts != 0 && count > 1 && result_.pace.seconds_per_case == 0) {
        result_.unfinished.emplace(points[0].begin(), points[0].end());
        return false;
      }
      if (timeouts != 0 && finished != 0 && result_.pace.seconds_per_case == 0) {
        set_pace(least_patience);
      }
      // The first run also starts the workers, and says little.
      if (finished != 0 && clock.has_passed() && (count > 1 || clock.elapsed() > 0.5)) {
        break;
      }
    }
    return true;
  }

  void run_stream(Style style, double share, Progress& progress) {
    const auto quota =
        function_.domain.words == 0
            ? 1
            : static_cast<std::uint64_t>(share * static_cast<double>(plan_.cases) + 0.999);
    const Deadline deadline(share * plan_.seconds);
    const auto largest = batch_limit(kernel_for_function(function_.for_cpu));
    auto size = result_.pace.cases_in(share * plan_.seconds / (4 * batches_per_wave), largest);
    for (std::uint64_t drawn = 0; drawn < quota && !deadline.has_passed() && !interrupted();) {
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

  void climb() {
    Random random(plan_.seed);
    const Deadline deadline(plan_.seconds / 8);
    for (int round = 0; round < climbing_rounds && !deadline.has_passed() && !interrupted();
         ++round) {
      std::vector<const Lead*> best;
      for (const auto& comparison : result_.comparisons) {
        for (const auto& [sort, leads] : comparison.leads) {
          if (leads[0].gap.kind == Gap::Kind::distance && !leads[0].is_extreme) {
            best.push_back(leads.data());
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

  Batch compare(const Points& points, bool are_ordinary) const {
    const auto answers = run_all(builds_, points, result_.pace.patience);
    Batch batch{std::vector<BuildTally>(builds_.size()), {}};
    for (std::size_t build = 0; build < builds_.size(); ++build) {
      BuildTally& tally = batch.comparisons[build];
      const Answers& own = answers[build];
      for (std::size_t index = 0; index < points.count; ++index) {
        if (own.finished(index)) {
          tally.cases += answers[0].finished(index) ? 1 : 0;
          tally.uncertain += own.is_uncertain(index) ? 1 : 0;
        } else if (own.was_run(index)) {
          ++(own.crashed(index) ? tally.crashes : tally.timeouts);
          batch.unfinished = batch.unfinished || build != 0
                                 ? batch.unfinished
                                 : Words(points[index].begin(), points[index].end());
        }
        if (const Gap gap =
                build == 0 ? Gap{} : gap_between(function_.outputs, answers[0], own, index)) {
          tally.digest += gap.kind != Gap::Kind::ending || own.crashed(index)
                              ? digest_of(points[index], own, index)
                              : 0;
          note(tally, points[index], gap, are_ordinary,
               own.is_uncertain(index) || answers[0].is_uncertain(index));
        }
      }
      tally.ordinary_cases = are_ordinary ? tally.cases : 0;
    }
    return batch;
  }

  std::uint64_t digest_of(WordSpan point, const Answers& answers, std::size_t index) const {
    auto digest = hash64(std::as_bytes(point));
    for (std::size_t output = 0; output < function_.outputs.size(); ++output) {
      const auto word = answers.word(index, output);
      digest =
          Random(digest, decode(*function_.outputs[output].format, word).is_nan() ? ~0ULL : word)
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
      tally.max_ulp_distance = std::max(tally.max_ulp_distance, gap.ulps);
    }
    // Last-place differences can be most cases, and after the first of a batch show nothing new.
    constexpr std::uint64_t plenty = 256;
    if (!is_finding || (gap.kind == Gap::Kind::distance && gap.ulps <= 16 && !is_largest &&
                        tally.beyond_tolerance > plenty)) {
      return;
    }
    const Lead lead{
        {point.begin(), point.end()}, gap, function_.domain.is_extreme(point), is_uncertain};
    if (is_ordinary && gap.kind != Gap::Kind::ending &&
        tally.ordinary_leads.size() < ordinary_sample) {
      tally.ordinary_leads.push_back(lead);
    }
    keep(tally.leads[sort_of(lead, function_.domain)], lead);
  }

  void take(const Batch& batch) {
    for (std::size_t build = 0; build < batch.comparisons.size(); ++build) {
      merge(result_.comparisons[build], batch.comparisons[build]);
    }
    result_.unfinished = result_.unfinished ? result_.unfinished : batch.unfinished;
  }

  const AuditedFunction& function_;
  std::span<Build* const> builds_;
  const AuditPlan& plan_;
  SearchResult result_;
};

}  // namespace

std::vector<Lead> BuildTally::all_leads() const {
  std::vector<Lead> all;
  for (std::size_t rank = 0; rank < leads_per_sort; ++rank) {
    for (const auto& [sort, kept] : leads) {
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

}  // namespace ulpscope
