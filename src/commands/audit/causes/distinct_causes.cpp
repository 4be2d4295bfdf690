#include "src/commands/audit/causes/distinct_causes.h"

#include <algorithm>
#include <set>

#include "src/commands/audit/causes/witness.h"
#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/search/shrinking.h"
#include "support/add_once.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

using CauseKey = std::pair<std::string, std::string>;

constexpr double diagnosis_seconds = 3;

std::set<CauseKey> keys_of(const std::vector<Reason>& reasons) {
  std::set<CauseKey> keys;
  std::ranges::transform(reasons, std::inserter(keys, keys.end()), &Reason::key);
  return keys;
}

/// Of the ordinary inputs, on the build where it is largest: the share that differs, times the
/// share of the sample in which the cause has a part.
double ordinary_share(const CauseKey& key, const SearchResult& search,
                      const std::vector<DiagnosedMismatch>& mismatches) {
  std::map<std::size_t, std::pair<std::set<Words>, std::set<Words>>> with_and_all;
  for (const auto& one : mismatches) {
    if (one.is_sampled) {
      auto& [with, all] = with_and_all[one.build];
      all.insert(one.mismatch.point);
      if (keys_of(one.reasons).contains(key)) {
        with.insert(one.mismatch.point);
      }
    }
  }
  double share = 0;
  for (const auto& [build, counts] : with_and_all) {
    const BuildTally& comparison = search.comparisons[build];
    share = std::max(share, static_cast<double>(counts.first.size()) /
                                static_cast<double>(counts.second.size()) *
                                static_cast<double>(comparison.ordinary_beyond_tolerance) /
                                static_cast<double>(comparison.ordinary_cases));
  }
  return share;
}

/// The better witness has fewer other causes, is certain, has no extreme value, is shown by replay,
/// and differs more.
bool is_better(const DiagnosedMismatch& a, const DiagnosedMismatch& b) {
  const auto rank = [](const DiagnosedMismatch& one) {
    return std::tuple(keys_of(one.reasons).size(), one.mismatch.is_uncertain,
                      one.mismatch.is_extreme, !one.reasons.front().is_replayed);
  };
  return rank(a) != rank(b) ? rank(a) < rank(b) : b.mismatch.gap < a.mismatch.gap;
}

/// One output's large difference must not hide the cause of another's.
std::vector<DiagnosedMismatch> diagnose_each_variable(const BuildSet& build_set,
                                                      DiagnosedMismatch one) {
  const auto [first, second] =
      build_set.pair(one.build).run(only(one.mismatch.point), full_patience);
  std::vector<DiagnosedMismatch> found;
  // A case that the search gave up on may yet end, and then agree.
  for (const auto& [outputs, gap] :
       differing_variables(build_set.function.outputs, first, second)) {
    if (gap.exceeds(build_set.tolerance)) {
      one.outputs = outputs;
      one.mismatch.gap = gap;
      one.reasons = build_set.diagnose(one.build, one.mismatch.point, outputs);
      found.push_back(one);
    }
  }
  return found;
}

}  // namespace

std::vector<DiagnosedMismatch> diagnose_mismatches(const BuildSet& build_set,
                                                   const SearchResult& search, unsigned threads) {
  // The builds, and the two lists of each, take turns, in case time runs out.
  std::multimap<std::size_t, DiagnosedMismatch> by_turn;
  std::set<std::pair<Build*, FlagChange>> controls;
  for (std::size_t build = 1; build < build_set.compared; ++build) {
    const BuildTally& comparison = search.comparisons[build];
    for (const bool is_sampled : {false, true}) {
      std::size_t turn = 0;
      bool has_ending = false;  // Each may cost a full wait.
      for (const Mismatch& mismatch :
           is_sampled ? comparison.ordinary_mismatches : comparison.all_mismatches()) {
        if (mismatch.gap.kind != Gap::Kind::ending || !std::exchange(has_ending, true)) {
          by_turn.insert({turn++, {build, mismatch, is_sampled}});
        }
      }
    }
    for (Build* side : comparison.mismatches.empty()
                           ? std::vector<Build*>{}
                           : std::vector{build_set.builds[0], build_set.builds[build]}) {
      for (const FlagSwitch& flag_switch : switches_of(*side)) {
        if (!flag_switch.is_wide) {
          controls.emplace(side, flag_switch.off);
        }
      }
    }
  }
  const std::vector wanted(controls.begin(), controls.end());
  run_in_parallel(wanted.size(), threads,
                  [&](std::size_t index) { wanted[index].first->control(wanted[index].second); });

  std::vector<std::pair<std::size_t, DiagnosedMismatch>> turns(by_turn.begin(), by_turn.end());
  std::vector<std::vector<DiagnosedMismatch>> by_variable(turns.size());
  // The first mismatch of each sort has more time, since it may wait for controls to compile.
  for (const bool first_of_sort : {true, false}) {
    const Deadline deadline(first_of_sort ? 5 * diagnosis_seconds : diagnosis_seconds);
    run_in_parallel(turns.size(), threads, [&](std::size_t index) {
      const auto& [turn, one] = turns[index];
      const auto sorts = one.is_sampled ? 1 : search.comparisons[one.build].mismatches.size();
      if ((turn < sorts) == first_of_sort && (turn == 0 || !deadline.has_passed())) {
        by_variable[index] = diagnose_each_variable(build_set, one);
      }
    });
  }
  std::vector<DiagnosedMismatch> mismatches;
  for (auto& some : by_variable) {
    std::ranges::move(some, std::back_inserter(mismatches));
  }
  return mismatches;
}

std::vector<std::pair<Words, AuditWitness>> witness_each_cause(
    const BuildSet& build_set, const SearchResult& search,
    const std::vector<DiagnosedMismatch>& mismatches, unsigned threads) {
  std::map<CauseKey, const DiagnosedMismatch*> best;
  for (const auto& one : mismatches) {
    for (const CauseKey& key : keys_of(one.reasons)) {
      best[key] = best[key] == nullptr || is_better(one, *best[key]) ? &one : best[key];
    }
  }
  std::multimap<double, const DiagnosedMismatch*, std::greater<>> by_share;
  for (const auto& [key, one] : best) {
    by_share.emplace(ordinary_share(key, search, mismatches), one);
  }
  std::vector<const DiagnosedMismatch*> chosen;
  for (const auto& [share, one] : by_share) {
    add_once(chosen, one);
  }
  std::vector<std::pair<Words, AuditWitness>> witnesses(chosen.size());
  run_in_parallel(chosen.size(), threads, [&](std::size_t index) {
    const DiagnosedMismatch& one = *chosen[index];
    auto& [point, witness] = witnesses[index];
    point = one.mismatch.gap.kind == Gap::Kind::ending
                ? one.mismatch.point
                : shrink(build_set.pair(one.build, one.outputs), one.mismatch, search.pace,
                         build_set.tolerance, [&](WordSpan simpler) {
                           const auto reasons = build_set.diagnose(one.build, simpler, one.outputs);
                           return keys_of(reasons) == keys_of(one.reasons) &&
                                  reasons[0].is_replayed >= one.reasons[0].is_replayed;
                         });
    witness =
        witness_at(build_set, point, build_set.pair(one.build, one.outputs).gap(point).output);
    for (auto& explanation : witness.explanations) {
      explanation.ordinary_share =
          ordinary_share({explanation.kind, explanation.call.value_or("")}, search, mismatches);
    }
  });
  std::erase_if(witnesses, [](const auto& one) { return !one.second.differs; });
  return witnesses;
}

}  // namespace ulpscope::audit
