#include "src/audit/causes/fixes.h"

#include <algorithm>

#include "src/audit/causes/describing.h"
#include "src/audit/causes/quality.h"
#include "src/audit/search/drawing.h"
#include "support/add_once.h"
#include "support/parallel.h"

namespace ulpscope {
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

std::array<FlagChange, 2> combined(const Edits& edits) {
  std::array<FlagChange, 2> changes;
  for (const auto& [side, change] : edits) {
    changes[side] += change;
  }
  // What takes the place of --use_fast_math must not outlast the switches that undo it.
  for (auto& change : changes) {
    std::erase_if(change.added, [&, all = change.added](const std::string& flag) {
      const auto opposite = flag == "--ftz=true" ? "--ftz=false"
                            : flag == "--prec-div=false" || flag == "--prec-sqrt=false"
                                ? "--prec-div=true"
                                : "";
      return std::ranges::count(all, opposite) != 0;
    });
  }
  return changes;
}

class Fixer {
 public:
  Fixer(const BuildLineup& lineup, std::size_t build, const Pace& pace, const Points& trials)
      : lineup_(lineup),
        pair_(lineup.pair(build)),
        variants_{lineup.variants[0], lineup.variants[build]},
        pace_(pace),
        trials_(trials) {}

  void add_lead(const DiagnosedLead& one) {
    if (one.lead.gap.kind != Gap::Kind::ending || pace_.patience < full_patience / 10) {
      trials_.add(one.lead.point);
    }
    for (const Reason& reason : one.reasons) {
      if (reason.liberty &&
          std::ranges::count(shown_, Edit{reason.side, reason.liberty->off}) == 0) {
        shown_.push_back({reason.side, reason.liberty->off});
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
      for (const Liberty& liberty : liberties_of(*pair_.builds[side])) {
        add_once(every, {side, liberty.off});
      }
    }
    candidates.insert(candidates.end(), {shown_, every});
    Edits best;
    auto fewest = std::numeric_limits<std::size_t>::max();
    for (const Edits& edits : candidates) {
      if (const auto left = fewest == 0 ? 0 : mismatches(edits); left < fewest) {
        best = edits;
        fewest = left;
      }
    }
    for (auto index = best.size() > 1 ? best.size() : 0; index-- > 0;) {
      Edits fewer = best;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
      best = mismatches(fewer) <= fewest ? fewer : best;
    }
    return best;
  }

  AuditFix test(const Edits& edits, const Points& fresh, const Yardstick& yardstick) const {
    const auto changes = combined(edits);
    const Pair fixed = pair_.changed(changes);
    AuditFix fix;
    fix.function = lineup_.function.name;
    fix.first = pair_.builds[0]->name();
    fix.second = pair_.builds[1]->name();
    for (const int side : {0, 1}) {
      if (const auto& change = changes[side]; !change.empty()) {
        fix.changes.push_back({pair_.builds[side]->name(), change.added, change.removed,
                               describe(change), yardstick.measure(*pair_.builds[side]),
                               yardstick.measure(*fixed.builds[side])});
      }
    }
    const auto before = pair_.run(fresh, pace_.patience);
    const auto after = edits.empty() ? before : fixed.run(fresh, pace_.patience);
    Points residues{fresh.words};
    for (std::size_t index = 0; index < fresh.count; ++index) {
      if (before[0].finished(index) && before[1].finished(index) && after[0].finished(index) &&
          after[1].finished(index)) {
        const Gap left = gap_between(lineup_.function.outputs, after[0], after[1], index);
        ++fix.cases;
        fix.identical_before +=
            gap_between(lineup_.function.outputs, before[0], before[1], index) ? 0 : 1;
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
    fix.complete = residues.count == 0 && !edits.empty();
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
  std::size_t mismatches(const Edits& edits) const {
    const Pair changed = pair_.changed(combined(edits));
    const auto gaps = changed.works() ? changed.gaps(trials_, pace_.patience) : std::vector<Gap>{};
    return changed.works()
               ? std::ranges::count_if(
                     gaps, [&](const Gap& gap) { return gap.exceeds(lineup_.tolerance); })
               : std::numeric_limits<std::size_t>::max();
  }

  const BuildLineup& lineup_;
  Pair pair_;
  std::array<SourceVariant, 2> variants_;
  Pace pace_;
  Points trials_;
  Edits shown_;
};

}  // namespace

std::vector<AuditFix> find_fixes(const BuildLineup& lineup, const SearchResult& search,
                                 const std::vector<DiagnosedLead>& leads, const AuditPlan& plan) {
  const InputDomain& domain = lineup.function.domain;
  // With given points, the fix is the least that mends those.
  const auto trials =
      draw_mixed(domain, plan.seed + 1,
                 lineup.function.points.empty() ? search.pace.cases_in(0.02, most_trials) : 0);
  std::map<std::size_t, Fixer> by_build;
  for (const auto& one : leads) {
    by_build.try_emplace(one.build, lineup, one.build, search.pace, trials)
        .first->second.add_lead(one);
  }
  std::vector<std::pair<const Fixer*, Edits>> chosen;
  for (const auto& [build, fixer] : by_build) {
    chosen.push_back({&fixer, {}});
  }
  if (chosen.empty() || !run_in_parallel(chosen.size(), plan.threads, [&](std::size_t index) {
        chosen[index].second = chosen[index].first->fewest_edits();
      })) {
    return {};
  }
  const auto fresh = draw_mixed(domain, plan.seed + 2, search.pace.cases_in(0.2, most_fresh));
  const Yardstick yardstick(lineup.function, search.pace, plan.seed + 3);
  std::vector<AuditFix> fixes;
  for (const auto& [fixer, edits] : chosen) {
    fixes.push_back(fixer->test(edits, fresh, yardstick));
  }
  return fixes;
}

}  // namespace ulpscope
