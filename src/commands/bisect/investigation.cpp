#include "src/commands/bisect/investigation.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "src/commands/bisect/fix.h"
#include "src/commands/bisect/rounding.h"
#include "src/commands/bisect/runs/search.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "src/targets/choice.h"
#include "support/parallel.h"

namespace ulpscope::bisect {
namespace {

class Investigation {
 public:
  Investigation(Trials& trials, const OutputComparer& comparer, Record& record)
      : trials_(trials), comparer_(comparer), project_(trials.project()), record_(record) {
    if (project_.links_differ()) {
      parts_.emplace_back();
    }
    std::ranges::copy(project_.suspects(), std::back_inserter(parts_));
  }

  /// Returns whether there are any, and they repeat.
  bool find_files() {
    trials_.expect("finding the files", 3 * std::bit_width(parts_.size()) + 4);
    const auto matters = [&](const Items& items) { return effect_of(items).has_value(); };
    const auto may_cancel = [&](const Items& found) {
      return record_.difference->is_faint() &&
             (found.size() > 1 ||
              comparer_.effect(trials_.run({variant}), trials_.run(mix_of(found))));
    };
    const auto obstacle = obstacle_in([&] {
      record_.found_all = find_sets({parts_.size(), matters, trials_.width(), may_cancel},
                                    [&](const Items& set) { add_culprits(set); });
    });
    record_.runs_for_files = trials_.runs();
    if (obstacle.empty() && !record_.found_all && !variant_repeats()) {
      return false;
    }
    if (!obstacle.empty() || !record_.found_all) {
      record_.not_done.push_back("the files to blame were not all found: " +
                                 (obstacle.empty() ? why_not_in_objects() : obstacle));
    }
    if (const auto unseen = project_.unseen(); !unseen.empty()) {
      record_.notes.push_back("the targets' flags did not reach " + listed(unseen));
    }
    if (project_.has_flag_starting("-flto")) {
      record_.notes.emplace_back(
          "the link optimises across files, so a file may be named for code that was inlined from "
          "or into it");
    }
    return !suspects_.empty() && culprits_repeat();
  }

  void find_all_causes() {
    trials_.expect("finding the causes", 6 * suspects_.size());
    remedies_.resize(suspects_.size());
    for_each_culprit("the cause was not found", [&](std::size_t index) {
      remedies_[index] = find_causes(suspects_[index], record_.culprits[index]);
    });
  }

  void find_fix() {
    if (!std::ranges::all_of(remedies_, &Remedy::is_in_its_code)) {
      record_.notes.emplace_back(
          "there is no fix, since not every difference comes from the flags of a source");
      return;
    }
    if (!record_.found_all) {
      return;
    }
    trials_.expect("timing a fix", 13);
    const auto obstacle = obstacle_in([&] {
      if (const auto fix = tested_fix(suspects_, remedies_)) {
        record_.fixes.push_back(*fix);
      }
    });
    if (record_.fixes.empty()) {
      record_.found_all = false;
      record_.not_done.push_back(
          obstacle.empty()
              ? "the second build differs even with these files as in the first, so it also "
                "generates or compiles something that the first does not"
              : "no fix could be built: " + obstacle);
    }
    const auto is_cuda = [](const Suspect& one) {
      return !one.is_link() && one.unit().language() == Language::cuda;
    };
    record_.rounding =
        std::ranges::any_of(suspects_, is_cuda)
            ? RoundingEstimate{"unknown",
                               "Whether this is more than rounding could not be estimated, since a "
                               "kernel's rounding direction cannot be set; audit can tell."}
            : estimate_rounding(trials_, comparer_, record_.request.targets);
  }

  void try_same_math() {
    if (std::ranges::none_of(record_.culprits, [](const Culprit& culprit) {
          return std::ranges::count(culprit.causes, name_of(Kind::math_library)) != 0;
        })) {
      return;
    }
    trials_.expect("trying the same math functions", 8);
    const auto obstacle =
        obstacle_in([&] { record_.same_math = tested_same_math(trials_, comparer_); });
    if (!record_.same_math) {
      record_.notes.push_back(obstacle.empty()
                                  ? "the mode same-math alone does not make the two builds agree"
                                  : "the mode same-math could not be tried: " + obstacle);
    }
  }

  void find_places() {
    trials_.expect("finding the functions and lines", 8 * suspects_.size());
    for_each_culprit("the search within the file stopped", [&](std::size_t index) {
      const Suspect& suspect = suspects_[index];
      Culprit& culprit = record_.culprits[index];
      bool are_lines_all = suspect.is_link() || !remedies_[index].is_in_its_code;
      if (const auto obstacle = obstacle_in([&] {
            are_lines_all = are_lines_all || find_lines(suspect, remedies_[index], culprit);
          });
          !obstacle.empty()) {
        culprit.notes.push_back("the lines are not shown, since " + obstacle);
      }
      if (!are_lines_all) {
        find_functions(suspect, culprit);
      }
    });
  }

 private:
  Mix mix_of(const Items& items) const {
    Mix mix;
    for (const auto item : items) {
      if (const auto unit = parts_[item]) {
        mix.objects[*unit] = project_.units()[*unit].on[variant].object;
      } else {
        mix.link = variant;
      }
    }
    return mix;
  }

  std::optional<Effect> effect_of(const Items& items) const {
    const Outcome outcome = trials_.run(mix_of(items));
    if (outcome.crashed() && !trials_.run({baseline}).crashed() &&
        !trials_.run({variant}).crashed()) {
      throw Error(
          "a program with objects of both builds crashes or hangs, although neither build does. "
          "The "
          "flags may change how data is laid out; for Eigen, give both targets "
          "-DEIGEN_MAX_ALIGN_BYTES=64");
    }
    return comparer_.effect(trials_.run({}), outcome);
  }

  std::string name_of_part(std::size_t item) const {
    return parts_[item] ? project_.units()[*parts_[item]].name : link_step;
  }

  void add_culprits(const Items& set) {
    for (const auto item : set) {
      Items others = set;
      std::erase(others, item);
      if (std::ranges::count(blamed_, item) == 0) {
        blamed_.push_back(item);
        Culprit culprit{name_of_part(item), *effect_of(set)};
        for (const auto other : others) {
          culprit.together_with.push_back(name_of_part(other));
        }
        record_.culprits.push_back(culprit);
        suspects_.emplace_back(trials_, comparer_, parts_[item], mix_of(others));
      }
    }
  }

  bool variant_repeats() {
    for (const char* repeat : {"again", "once more", "a last time"}) {
      if (const auto effect =
              comparer_.effect(trials_.run({variant}), trials_.run({variant}, {repeat}))) {
        give_up_on_chance(*effect);
        return false;
      }
    }
    return true;
  }

  void give_up_on_chance(const Effect& effect) {
    record_.difference = effect;
    record_.verdict = "not-repeatable";
    record_.culprits.clear();
    record_.found_all = false;
  }

  std::string why_not_in_objects() const {
    if (const auto unseen = project_.unseen(); !unseen.empty()) {
      return "the difference may come from " + listed(unseen) +
             ", which no compiler was seen to make";
    }
    return "the first build with all objects of the second still gives its own output, so the "
           "difference is in data that the build generates, or in files that only one build "
           "compiles";
  }

  /// A chance difference must not put the blame on a file.
  bool culprits_repeat() {
    // Some figures, such as the memory used, change in only a few runs.
    const Outcome usual = trials_.run({});
    for (int repeat = 0; repeat < std::min(std::floor(0.5 / usual.seconds), 10.0); ++repeat) {
      if (const auto effect =
              comparer_.effect(usual, trials_.run({}, {fmt::format("check {}", repeat)}))) {
        give_up_on_chance(*effect);
        return false;
      }
    }
    std::vector<Outcome> again(suspects_.size());
    run_in_parallel(suspects_.size(), trials_.width(), [&](std::size_t index) {
      again[index] = suspects_[index].outcome(variant, Conditions{"again"});
    });
    throw_if_interrupted();
    for (std::size_t index = 0; index < suspects_.size(); ++index) {
      const Outcome first = suspects_[index].outcome(variant);
      if (comparer_.are_same(first, again[index])) {
        continue;
      }
      const auto effect = comparer_.effect(trials_.run({}), trials_.run({}, {"once more"}));
      if (effect || !suspects_[index].is_changed(again[index])) {
        give_up_on_chance(
            effect.value_or(comparer_.effect(again[index], first).value_or(*record_.difference)));
        return false;
      }
      record_.culprits[index].notes.emplace_back(
          "with this file from the second build, the output also changes from run to run");
    }
    return true;
  }

  void for_each_culprit(const char* failure, const std::function<void(std::size_t)>& work) {
    run_in_parallel(suspects_.size(), trials_.threads(), [&](std::size_t index) {
      if (const auto obstacle = obstacle_in([&] { work(index); }); !obstacle.empty()) {
        record_.culprits[index].notes.push_back(fmt::format("{}: {}", failure, obstacle));
      }
    });
    throw_if_interrupted();
  }

  Trials& trials_;
  const OutputComparer& comparer_;
  const Project& project_;
  Record& record_;
  std::vector<std::optional<std::size_t>> parts_;  // Units, and none for the link.
  Items blamed_;  // These three are in the order of the record's culprits.
  std::vector<Suspect> suspects_;
  std::vector<Remedy> remedies_;
};

/// A changed ending is the gravest, and then changed words.
void rank(std::vector<Culprit>& culprits) {
  std::ranges::stable_sort(culprits, std::greater(), [](const Culprit& culprit) {
    const Effect& effect = culprit.effect;
    return std::tuple(effect.kind == "ending", effect.kind == "text", effect.max_relative_error,
                      effect.differing);
  });
}

}  // namespace

void investigate(Trials& trials, const OutputComparer& comparer, Depth depth, Record& record) {
  const std::shared_ptr<void> ranking(nullptr, [&](void*) { rank(record.culprits); });
  Investigation investigation(trials, comparer, record);
  if (!investigation.find_files() || depth == Depth::files) {
    return;
  }
  investigation.find_all_causes();
  investigation.find_fix();
  investigation.try_same_math();
  if (depth == Depth::lines) {
    investigation.find_places();
  }
}

}  // namespace ulpscope::bisect
