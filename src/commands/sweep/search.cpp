#include "src/commands/sweep/search.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <utility>

#include "reference/measures.h"
#include "src/commands/sweep/attribution.h"
#include "src/commands/sweep/scanner.h"
#include "src/commands/sweep/site_pool.h"
#include "support/context.h"

namespace ulpscope::sweep {
namespace {

using filter::Wide;
using filter::Window;

std::vector<Bits> operands_at(const Subject& subject, const Window& window, filter::Word offset) {
  std::vector<Bits> operands(window.operands, window.operands + subject.operation->arity);
  operands[window.moving] += offset;
  return operands;
}

Wide worst_key_on_host(SweptFunction& swept, const Window& window) {
  const Subject& subject = swept.subject();
  Cases cases(*subject.format, subject.operation->arity, window.samples);
  auto operands = operands_at(subject, window, 0);
  for (filter::Word sample = 0; sample < window.samples; ++sample) {
    operands[window.moving] = window.operands[window.moving] + window.offset(sample);
    cases.set(sample, operands);
  }
  const auto results = swept.run(cases);
  Wide key = 0;
  for (filter::Word sample = 0; sample < window.samples; ++sample) {
    const auto bits = static_cast<Wide>(results[sample]);
    const double got = *subject.format == f64 ? filter::double_of(bits)
                                              : filter::widened(static_cast<filter::Word>(bits));
    key = std::max(key, window.key(window.offset(sample), got));
  }
  return key;
}

struct Round {
  std::vector<Site> sites;
  std::vector<Window> windows{};
  std::vector<std::vector<Bits>> winners{};  // The worst case of each window, by the filter.
  std::optional<BitArray> results{};
};

class WorstCaseSearch {
 public:
  WorstCaseSearch(SweptFunction& swept, const SearchPlan& plan)
      : swept_(swept),
        plan_(plan),
        on_gpu_(swept.module().has_judges()),
        accuracy_(accuracy_for(swept)),
        reach_(accuracy_, *swept.subject().format),
        pool_(swept.subject(), plan.ranges, plan.seed) {}

  std::uint64_t planned_cases() const { return planned_cases_; }

  /// Throws `Interrupted` after Ctrl-C.
  void run_round(double progress) {
    auto round = planned(progress);
    if (!on_gpu_) {
      settle(tried(std::move(round)));
      return;
    }
    // The GPU takes this round while MPFR judges the last one and fits the next.
    auto last = running_.valid() ? std::optional(running_.get()) : std::nullopt;
    running_ = std::async(std::launch::async,
                          [this, &context = current_context(), round = std::move(round)]() mutable {
                            const UsingContext using_context(context);
                            return tried(std::move(round));
                          });
    if (last) {
      settle(*last);
    }
  }

  void finish() {
    if (running_.valid()) {
      settle(running_.get());
    }
  }

  SweepResult conclude() {
    const Subject& subject = swept_.subject();
    auto result = blank_result(swept_);
    result.cases = cases_;
    result.lower_bound = true;
    result.max_ulp_distance = largest_distance_;
    if (worst_) {
      result.max_ulp_error = worst_->verdict.ulp_error;
      result.worst = witness_of(subject, *worst_);
    }
    if (!accuracy_.bounds.empty()) {
      result.bound = {accuracy_.describe(), std::string(accuracy_.source),
                      violation_ ? "exceeded" : "not exceeded",
                      violation_ ? std::optional(witness_of(subject, *violation_)) : std::nullopt,
                      reach_.conclude(worst_)};
    }
    for (const auto& [finding, seen] : by_finding_) {
      const bool violates = violation_ && violation_->verdict.finding == finding;
      add_deviation(result, swept_, violates ? *violation_ : seen.first, seen.second);
    }
    if (plan_.max_ulp) {
      result.tolerance = {
          *plan_.max_ulp, result.max_ulp_error <= *plan_.max_ulp && !any_unmeasured_, {}, {}};
    }
    return result;
  }

 private:
  Round planned(double progress) {
    Round round{pool_.next(on_gpu_ ? 1024 : 128, progress)};
    // Few samples tell a bad region from a good one; many find its worst case.
    const filter::Word samples_on_gpu = progress < 0.1 ? 1 << 18 : 1 << 22;
    const filter::Word samples = on_gpu_ ? samples_on_gpu : max_batch;
    round.windows.resize(round.sites.size());
    run_all(round.sites.size(), plan_.threads, [&](std::size_t index) {
      Window& window = round.windows[index] =
          fit_window(swept_.subject(), round.sites[index], swept_.expression());
      window.samples = std::min(samples, window.mask + 1);
      window.phase = static_cast<filter::Word>(Random(plan_.seed, planned_cases_ + index).next());
    });
    for (const Window& window : round.windows) {
      planned_cases_ += window.samples;
    }
    return round;
  }

  std::vector<Wide> worst_keys(std::span<const Window> windows) const {
    std::vector<Wide> keys(windows.size());
    if (on_gpu_) {
      swept_.on_each_device(windows.size(), [&](std::size_t first, std::size_t count) {
        return swept_.module().run_judge(
            swept_.kernel(), "search", count * filter::blocks_per_window,
            {argument::input(std::as_bytes(windows.subspan(first, count))),
             argument::zeroed_output(
                 std::as_writable_bytes(std::span(keys).subspan(first, count)))},
            count * filter::blocks_per_window * filter::block_size);
      });
    } else {
      run_all(windows.size(), plan_.threads, [&](std::size_t index) {
        keys[index] = windows[index].mask == 0 ? 0 : worst_key_on_host(swept_, windows[index]);
      });
    }
    return keys;
  }

  Round tried(Round round) const {
    const Subject& subject = swept_.subject();
    const auto keys = worst_keys(round.windows);
    for (std::size_t index = 0; index < keys.size(); ++index) {
      auto& winner = round.winners.emplace_back(
          operands_at(subject, round.windows[index], filter::offset_of_key(keys[index])));
      const auto moving = round.windows[index].moving;
      if (const auto& range = plan_.ranges.at(moving);
          range && !range->contains(decode(*subject.format, winner[moving]))) {
        // The window reaches beyond the range's end.
        winner[moving] = round.sites[index].operands.at(moving);
      }
    }
    round.results = swept_.run(cases_of(subject, round.winners));
    return round;
  }

  void settle(const Round& round) {
    std::vector<Judged> judged(round.winners.size());
    run_all(judged.size(), plan_.threads, [&](std::size_t index) {
      judged[index] = swept_.judge(round.winners[index], (*round.results)[index]);
    });
    for (std::size_t index = 0; index < judged.size(); ++index) {
      cases_ += round.windows[index].samples;
      Site site = round.sites[index];
      std::ranges::copy(judged[index].operands, site.operands.begin());
      pool_.report(site, judged[index].verdict.ulp_error, judged[index].verdict.tiny);
      keep(judged[index]);
    }
  }

  void keep(const Judged& one) {
    const auto& verdict = one.verdict;
    reach_.add(one.operands);
    const auto keep_worse = [&](std::optional<Judged>& kept) {
      kept = !kept || verdict.ulp_error > kept->verdict.ulp_error ? one : kept;
    };
    if (verdict.is_measured()) {
      keep_worse(worst_);
      largest_distance_ =
          std::max(largest_distance_,
                   static_cast<double>(verdict.distance == 0
                                           ? 0
                                           : ulp_distance(swept_.subject().result_format(), one.got,
                                                          one.expected.rounded.bits)));
    }
    any_unmeasured_ = any_unmeasured_ || !verdict.is_measured();
    if (verdict.finding == filter::no_finding && verdict.distance == 0) {
      return;
    }
    auto& [witness, count] = by_finding_.try_emplace(verdict.finding, one, 0).first->second;
    ++count;
    witness = verdict.ulp_error > witness.verdict.ulp_error ? one : witness;
    if ((verdict.is_measured() || verdict.finding == filter::class_change) &&
        !accuracy_.allows(swept_.subject(), one.operands, one.expected, one.got)) {
      keep_worse(violation_);
    }
  }

  SweptFunction& swept_;
  const SearchPlan& plan_;
  bool on_gpu_;
  Accuracy accuracy_;
  ReachTally reach_;
  SitePool pool_;
  std::uint64_t planned_cases_ = 0;
  std::uint64_t cases_ = 0;
  std::optional<Judged> worst_;
  std::optional<Judged> violation_;
  double largest_distance_ = 0;
  bool any_unmeasured_ = false;
  std::map<filter::Finding, std::pair<Judged, std::uint64_t>> by_finding_;
  std::future<Round> running_;  // Last, so that it is waited for before the rest is destroyed.
};

}  // namespace

bool is_searchable(const Subject& subject) {
  const Family family = subject.operation->family;
  return (*subject.format == f32 || *subject.format == f64) && subject.operation->arity <= 2 &&
         subject.rounding == Rounding::nearest &&
         (is_approximated(family) || family == Family::arithmetic);
}

SweepResult search(SweptFunction& swept, const SearchPlan& plan,
                   const std::function<void(double)>& advanced) {
  WorstCaseSearch worst_case_search(swept, plan);
  const auto began = std::chrono::steady_clock::now();
  const auto share_spent = [&] {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
    const auto cases = static_cast<double>(worst_case_search.planned_cases());
    return std::min(1.0, std::max(plan.seconds ? elapsed.count() / *plan.seconds : 0,
                                  plan.cases ? cases / static_cast<double>(*plan.cases) : 0));
  };
  try {
    for (double progress = 0; progress < 1;) {
      worst_case_search.run_round(progress);
      const double now = share_spent();
      advanced(now - std::exchange(progress, now));
    }
    worst_case_search.finish();
  } catch (const Interrupted&) {
    // What was found until then stands.
  }
  return worst_case_search.conclude();
}

}  // namespace ulpscope::sweep
