#include "src/commands/audit/causes/fixes.h"

#include <algorithm>

#include "src/commands/audit/builds/same_math_change.h"
#include "src/commands/audit/causes/describing.h"
#include "src/commands/audit/causes/quality.h"
#include "src/commands/audit/search/drawing.h"
#include "support/add_once.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_trials = 6144;
constexpr std::size_t most_fresh = 49152;
constexpr std::size_t most_residues = 12;

struct Edit {
  int side;
  FlagChange change;

  friend bool operator==(const Edit&, const Edit&) = default;
};
using Edits = std::vector<Edit>;

std::array<FlagChange, 2> changes_of(const Edits& edits) {
  std::array<FlagChange, 2> changes;
  for (const auto& [side, change] : edits) {
    changes[side] = combined(changes[side], change);
  }
  return changes;
}

class FixSearch {
 public:
  FixSearch(const BuildSet& build_set, std::size_t build, const Pace& pace, const Points& trials)
      : build_set_(build_set),
        pair_(build_set.pair(build)),
        variants_{build_set.variants[0], build_set.variants[build]},
        pace_(pace),
        trials_(trials) {}

  void add_mismatch(const DiagnosedMismatch& one) {
    if (one.mismatch.gap.kind == Gap::Kind::ending) {
      add_once(endings_, one.mismatch.point);
    } else {
      trials_.add(one.mismatch.point);
    }
    for (const Reason& reason : one.reasons) {
      causes_.insert(reason.cause);
      wants_same_math_ =
          wants_same_math_ || reason.cause == Cause::unexplained ||
          is_for_same_math(name_of(facts_of(reason.cause).kind), !reason.call.empty());
      if (reason.flag_switch) {
        add_once(shown_, {reason.side, reason.flag_switch->advised()});
      }
    }
  }

  /// Tries single edits, then those that diagnoses have shown to matter, then every switch; and
  /// drops from the best what it does not need.
  Edits fewest_edits() const {
    std::vector<Edits> candidates{{}};
    for (const Edit& edit : shown_) {
      candidates.push_back({edit});
    }
    Edits every = shown_;
    for (const int side : {1, 0}) {
      for (const auto& flag : own_flags(*pair_.builds[side], *pair_.builds[1 - side])) {
        candidates.push_back({{side, {{}, {flag}}}});
        for (const Edit& edit : shown_.size() > 1 ? shown_ : Edits{}) {
          if (edit.change.added == std::vector<std::string>{"-ffp-contract=off"} ||
              edit.change.added == std::vector<std::string>{"--fmad=false"}) {
            candidates.push_back({{side, {{}, {flag}}}, edit});
          }
        }
      }
      for (const FlagSwitch& flag_switch : switches_of(*pair_.builds[side])) {
        add_once(every, {side, flag_switch.advised()});
      }
    }
    candidates.insert(candidates.end(), {shown_, every});
    Edits best;
    auto fewest = std::numeric_limits<std::size_t>::max();
    const auto try_each = [&](const std::vector<Edits>& all) {
      for (const Edits& edits : all) {
        if (const auto left = fewest == 0 ? 0 : count_mismatches(edits); left < fewest) {
          best = edits;
          fewest = left;
        }
      }
    };
    try_each(candidates);
    // One side's library may agree with ours in all these trials, so both sides keep that edit.
    std::size_t kept = 0;
    if (const Edits same = with_same_math(); !same.empty()) {
      const auto without = fewest;
      for (const Edits& others : {Edits{}, Edits(best), every}) {
        Edits both = same;
        both.insert(both.end(), others.begin(), others.end());
        try_each({both});
      }
      kept = fewest < without ? same.size() : 0;
    }
    if (best.empty()) {
      try_each(last_resorts());
    }
    for (auto index = best.size() > 1 ? best.size() : 0; index-- > kept;) {
      Edits fewer = best;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
      best = count_mismatches(fewer) <= fewest ? fewer : best;
    }
    return best;
  }

  AuditFix test(const Edits& edits, const Points& fresh, const TestSet& test_set) const {
    const auto changes = changes_of(edits);
    const Pair fixed = pair_.changed(changes);
    AuditFix fix;
    fix.function = build_set_.function.name;
    fix.first = pair_.builds[0]->name();
    fix.second = pair_.builds[1]->name();
    for (const int side : {0, 1}) {
      if (const auto& change = changes[side]; !change.empty()) {
        fix.changes.push_back({pair_.builds[side]->name(), change.added, change.removed,
                               describe(change), test_set.measure(*pair_.builds[side]),
                               test_set.measure(*fixed.builds[side])});
      }
    }
    const auto before = pair_.run(fresh, pace_.patience);
    const auto after = edits.empty() ? before : fixed.run(fresh, pace_.patience);
    Points residues{fresh.words};
    for (std::size_t index = 0; index < fresh.count; ++index) {
      // A case that ran out of time may only be slow, so it counts only where the change ends it.
      const auto has_ended = [&](const Answers& one) {
        return one.finished(index) || one.crashed(index);
      };
      if ((before[0].finished(index) || before[1].finished(index)) && has_ended(after[0]) &&
          has_ended(after[1]) && (after[0].finished(index) || after[1].finished(index))) {
        const Gap left = gap_between(build_set_.function.outputs, after[0], after[1], index);
        ++fix.cases;
        fix.identical_before +=
            gap_between(build_set_.function.outputs, before[0], before[1], index) ? 0 : 1;
        fix.identical_after += left ? 0 : 1;
        if (left) {
          residues.add(fresh[index]);
        }
      }
    }
    const auto gaps = fixed.gaps(trials_, pace_.patience);
    for (std::size_t index = 0; index < trials_.count; ++index) {
      if (gaps[index] && gaps[index].kind != Gap::Kind::ending) {
        residues.add(trials_[index]);
      }
    }
    fix.complete = residues.count == 0 && !edits.empty() && unmended_endings(fixed) == 0;
    const auto sampled = std::min(residues.count, pace_.cases_in(0.002, most_residues));
    for (std::size_t turn = 0; turn < sampled; ++turn) {
      for (const Reason& reason :
           diagnose(fixed, residues[turn * residues.count / sampled], variants_)) {
        add_explanation(fix.remaining, fixed, reason);
      }
    }
    return fix;
  }

 private:
  Edits with_same_math() const {
    const auto changes = same_math_changes(*pair_.builds[0], *pair_.builds[1]);
    return wants_same_math_ && changes ? Edits{{0, (*changes)[0]}, {1, (*changes)[1]}} : Edits{};
  }

  /// For when no switch helps: dropping all the flags that only one side has, taking up the other
  /// side's fusing, and the flags that define what C leaves undefined.
  std::vector<Edits> last_resorts() const {
    std::vector<Edits> candidates(1);
    for (const int side : {1, 0}) {
      const Build& build = *pair_.builds[side];
      const Build& other = *pair_.builds[1 - side];
      for (const auto& flag : build.recipe().spec.flags_for(build.description().toolchain)) {
        if (std::ranges::count(other.description().flags, flag) == 0) {
          candidates.front().push_back({side, {{}, {flag}}});
        }
      }
      if (causes_.contains(Cause::different_source) && build.recipe().is_cpu()) {
        const auto fusing = parse_target("any:fma").flags_for(build.description().toolchain);
        candidates.push_back({{side, {fusing}}});
      }
    }
    for (const char* flag : {"-fwrapv", "-fno-strict-aliasing", "-fno-builtin", "-O0"}) {
      Edits on_cpus;
      for (const int side : {1, 0}) {
        if (causes_.contains(Cause::unexplained) && pair_.builds[side]->recipe().is_cpu()) {
          on_cpus.push_back({side, {{flag}}});
        }
      }
      candidates.push_back(on_cpus);
    }
    std::erase(candidates, Edits{});
    return candidates;
  }

  /// Of the points at which one build crashed or did not end, one that still has no result counts
  /// twice, and one whose results now differ once.
  std::size_t unmended_endings(const Pair& changed) const {
    std::size_t count = 0;
    for (const Words& point : endings_) {
      const auto [first, second] = changed.run(only(point), full_patience);
      if (!first.finished(0) || !second.finished(0)) {
        count += 2;
      } else if (gap_between(changed.function.outputs, first, second, 0)
                     .exceeds(build_set_.tolerance)) {
        ++count;
      }
    }
    return count;
  }

  std::size_t count_mismatches(const Edits& edits) const {
    const Pair changed = pair_.changed(changes_of(edits));
    if (!changed.works()) {
      return std::numeric_limits<std::size_t>::max();
    }
    const auto gaps = changed.gaps(trials_, pace_.patience);
    const auto count = unmended_endings(changed) + std::ranges::count_if(gaps, [&](const Gap& gap) {
                         return gap.exceeds(build_set_.tolerance);
                       });
    // A build may yet fail as it runs, as on a CPU that lacks its instructions.
    return changed.works() ? count : std::numeric_limits<std::size_t>::max();
  }

  const BuildSet& build_set_;
  Pair pair_;
  std::array<SourceVariant, 2> variants_;
  Pace pace_;
  Points trials_;
  std::vector<Words> endings_;
  Causes causes_;
  bool wants_same_math_ = false;
  Edits shown_;
};

}  // namespace

std::vector<AuditFix> find_fixes(const BuildSet& build_set, const SearchResult& search,
                                 const std::vector<DiagnosedMismatch>& mismatches,
                                 const AuditPlan& plan) {
  const InputDomain& domain = build_set.function.domain;
  // A build that hangs at one point may do so at most, and each would cost the whole wait.
  Pace pace = search.pace;
  if (std::ranges::any_of(
          mismatches, [](const auto& one) { return one.mismatch.gap.kind == Gap::Kind::ending; })) {
    pace.patience = std::min(pace.patience, full_patience / 20);
  }
  // With given points, the fix is the least that mends those.
  const auto trials =
      draw_mixed(domain, plan.seed + 1,
                 build_set.function.points.empty() ? search.pace.cases_in(0.02, most_trials) : 0);
  std::map<std::size_t, FixSearch> by_build;
  for (const auto& one : mismatches) {
    by_build.try_emplace(one.build, build_set, one.build, pace, trials)
        .first->second.add_mismatch(one);
  }
  std::vector<std::pair<const FixSearch*, Edits>> chosen;
  for (const auto& [build, fix_search] : by_build) {
    chosen.push_back({&fix_search, {}});
  }
  if (chosen.empty() || !run_in_parallel(chosen.size(), plan.threads, [&](std::size_t index) {
        chosen[index].second = chosen[index].first->fewest_edits();
      })) {
    return {};
  }
  const auto fresh = draw_mixed(domain, plan.seed + 2, search.pace.cases_in(0.2, most_fresh));
  const TestSet test_set(build_set.function, pace, plan.seed + 3);
  std::vector<AuditFix> fixes;
  for (const auto& [fix_search, edits] : chosen) {
    fixes.push_back(fix_search->test(edits, fresh, test_set));
  }
  return fixes;
}

}  // namespace ulpscope::audit
