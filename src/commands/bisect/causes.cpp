#include <algorithm>

#include "device/same_math.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/code/plain_arithmetic.h"
#include "src/commands/bisect/runs/search.h"
#include "src/commands/bisect/suspect.h"
#include "src/judge/switches.h"
#include "src/output/phrases.h"
#include "src/targets/choice.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

Words lacking_in(const Words& others, const Words& flags) { return changed(flags, {{}, others}); }

void add_cause(Culprit& culprit, Cause cause, const std::string& flag) {
  add_once(culprit.causes, std::string(name_of(facts_of(cause).kind)));
  if (!flag.empty() && culprit.flag.find(flag) == std::string::npos) {
    culprit.flag += (culprit.flag.empty() ? "" : " ") + flag;
  }
}

/// Whether the two links give one output once both take the same math functions.
bool links_differ_in_math(const Suspect& suspect) {
  const FlagChange same{{same_math::flag}};
  bool agree = false;
  obstacle_in([&] {
    const Outcome first = suspect.outcome(baseline, same);
    agree = !first.crashed() && !suspect.comparer.effect(first, suspect.outcome(variant, same));
  });
  return agree;
}

Remedy causes_in_link(const Suspect& suspect, Culprit& culprit) {
  const Project& project = suspect.trials.project();
  const auto flushing_in = [&](Side side) {
    Words flags;
    for (const LinkWord& word : project.last_link(side).words) {
      if (std::ranges::count(flags_that_flush(), word.text) != 0) {
        add_once(flags, word.text);
      }
    }
    return flags;
  };
  const FlagChange as_before{flushing_in(baseline), flushing_in(variant)};
  if (as_before.added != as_before.removed &&
      !suspect.is_changed(suspect.outcome(variant, as_before))) {
    const auto flag = join(changed(as_before.added, {as_before.removed}), " ") + " when linking";
    const Side keeps = as_before.added.empty() ? baseline : variant;
    const auto matters = [&](const char* flushed) {
      return !suspect.comparer.are_same(
          suspect.outcome(keeps),
          suspect.outcome(keeps, Conditions{.is_watched = true, .arithmetic = flushed}));
    };
    const bool inputs_matter = matters("inputs");
    if (inputs_matter) {
      add_cause(culprit, Cause::flushed_input, flag);
    }
    if (!inputs_matter || matters("results")) {
      add_cause(culprit, Cause::flushed_result, flag);
    }
    return {as_before};
  }
  if (links_differ_in_math(suspect)) {
    add_cause(culprit, Cause::math_library, "");
    return {};
  }
  add_cause(culprit, Cause::unexplained, "");
  const auto own = lacking_in(project.last_link(baseline).added, project.last_link(variant).added);
  culprit.flag = join(own, " ");
  culprit.notes.emplace_back(
      "the same objects give another output when the second target links and runs them, so look at "
      "its libraries, its environment and any optimisation at link time");
  return {};
}

/// The lines of preprocessed text that do not come from system headers.
std::string users_text(const std::string& preprocessed) {
  static const Pattern of_system(R"(^# \d+ ".*"( [12])? 3)");
  std::string text;
  bool is_users = true;
  for (const auto line : lines_in(preprocessed)) {
    if (line.starts_with("# ")) {
      is_users = !of_system.find(line);
    } else if (is_users) {
      text += join(split(line), "");
    }
  }
  return text;
}

/// For the host code, which nvcc hands to another compiler.
std::vector<FlagSwitch> host_switches_of_nvcc(const Words& flags) {
  const TargetDescription host{.toolchain = Toolchain::gcc,
                               .flags = split(join(flags, " "), " ,=")};
  std::vector<FlagSwitch> switches;
  for (FlagSwitch& one : switches_for(Documentation(host), std::nullopt, {Trait::contraction})) {
    if (one.cause != Cause::flushed_result && one.off.removed.empty()) {
      one.off = {{"-Xcompiler=" + join(one.off.added, ",")}};
      switches.push_back(one);
    }
  }
  return switches;
}

/// Flags that take back `flags` when they follow them.
FlagChange undoing(const Words& flags, const Words& first_flags) {
  const auto last_or = [&](const std::string& start, const std::string& usual) {
    const auto found = std::find_if(first_flags.rbegin(), first_flags.rend(),
                                    [&](const auto& flag) { return flag.starts_with(start); });
    return found == first_flags.rend() ? usual : *found;
  };
  FlagChange change;
  for (const auto& flag : flags) {
    if (flag.starts_with("-O")) {
      change.added.push_back(last_or("-O", "-O0"));
    } else if (flag.starts_with("-fno-")) {
      change.added.push_back("-f" + flag.substr(5));
    } else if (flag.starts_with("-f") && flag.find('=') == flag.npos) {
      change.added.push_back("-fno-" + flag.substr(2));
    } else if (flag.starts_with("-D") && flag.size() > 2) {
      change.added.push_back("-U" + flag.substr(2, flag.find('=') - 2));
    } else {
      change.removed.push_back(flag);
    }
  }
  return change;
}

/// Takes one freedom after another away from the two builds of a file, until they agree.
class CauseSearch {
 public:
  CauseSearch(const Suspect& suspect, Culprit& culprit)
      : suspect_(suspect),
        unit_(suspect.unit()),
        culprit_(culprit),
        compilations_(unit_.on),
        now_{suspect.outcome(baseline), suspect.outcome(variant)} {}

  Remedy run() {
    if (reads_generated_source()) {
      return {.is_in_its_code = false};
    }
    const auto given = fewest_given_flags();
    culprit_.given_flag = given == Words{same_math::flag} ? "same-math" : join(given, " ");
    take_the_same_source(given);
    std::array switches{switches_of(baseline), switches_of(variant)};
    // What both builds may do goes last, since switching it off changes them both.
    std::vector<std::array<FlagSwitch, 2>> shared;
    for (const Side side : {variant, baseline}) {
      for (const FlagSwitch& one : switches[side]) {
        const Side other = side == variant ? baseline : variant;
        const auto same = std::ranges::find_if(switches[other], [&](const FlagSwitch& candidate) {
          return candidate.cause == one.cause &&
                 (candidate.off == one.off || compilations_[0].program != compilations_[1].program);
        });
        if (agree()) {
          break;
        }
        if (same == switches[other].end() || !changes(other, *same)) {
          switch_off(side, one);
        } else if (side == variant) {
          shared.push_back({*same, one});
        }
      }
    }
    switch_off_in_both(shared);
    if (!agree() && std::ranges::count(culprit_.causes, "different-source") == 0) {
      add_cause(culprit_, Cause::unexplained, "");
      culprit_.notes.emplace_back(
          "the builds of this file differ even with every flag that changes arithmetic switched "
          "off, so "
          "look for undefined behaviour, such as a variable that is never set");
    }
    remedy_.change = smallest_fix(given);
    culprit_.flag = culprit_.flag.empty() ? culprit_.given_flag : culprit_.flag;
    return remedy_;
  }

 private:
  bool agree() const { return !suspect_.comparer.effect(now_[baseline], now_[variant]); }

  /// Empty if the compiler refuses the flags.
  std::optional<Outcome> outcome_with(Side side, const FlagChange& change) const {
    std::optional<Outcome> outcome;
    auto compilation = compilations_[side];
    compilation.flags = changed(compilation.flags, change);
    obstacle_in([&] {
      outcome = suspect_.outcome_of(suspect_.trials.compile(unit_, side, compilation, "-c"));
    });
    return outcome;
  }

  /// Whether the first build's own command gives the difference among the second build's files.
  bool reads_generated_source() {
    const Words& generated = suspect_.trials.project().generated_differently();
    if (generated.empty() || !suspect_.is_changed(suspect_.outcome_of(suspect_.trials.compile(
                                 unit_, variant, unit_.on[baseline], "-c")))) {
      return false;
    }
    add_cause(culprit_, Cause::different_source, "");
    culprit_.notes.push_back(fmt::format(
        "its flags are not to blame: the two builds generate {} differently, so give "
        "bisect the command "
        "that writes that as its --run. If the program only prints how it was built, use --ignore",
        listed(generated)));
    return true;
  }

  Words fewest_given_flags() const {
    const auto own = [&](Side side) {
      return lacking_in(unit_.on[side == variant ? baseline : variant].added, unit_.on[side].added);
    };
    if (unit_.on[baseline].program != unit_.on[variant].program) {
      return {};
    }
    const Side side = own(variant).empty() ? baseline : variant;
    const Side other = side == variant ? baseline : variant;
    const auto flags = own(side);
    const auto words_for = [&](const Items& items) {
      Words words;
      std::ranges::transform(items, std::back_inserter(words),
                             [&](auto item) { return flags[item]; });
      return words;
    };
    return words_for(find_one_set({flags.size(), [&](const Items& items) {
                                     if (items.size() == flags.size() && own(other).empty()) {
                                       return true;
                                     }
                                     const auto outcome = outcome_with(other, {words_for(items)});
                                     return outcome &&
                                            suspect_.comparer.effect(now_[other], *outcome);
                                   }}));
  }

  /// A flag may define a macro that chooses other lines, or change what the build generates.
  void take_the_same_source(const Words& given) {
    if (!given.empty() && std::ranges::all_of(given, [](const std::string& flag) {
          return flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I");
        })) {
      add_cause(culprit_,
                same_math::is_among(given) ? Cause::math_library : Cause::different_source,
                culprit_.given_flag);
      now_[variant] = now_[baseline];
      return;
    }
    if (unit_.language() > Language::cpp ||
        unit_.on[baseline].program != unit_.on[variant].program) {
      return;
    }
    std::array<std::string, 2> texts;
    for (const Side side : {baseline, variant}) {
      obstacle_in(
          [&] { texts[side] = suspect_.trials.compile(unit_, side, unit_.on[side], "-E"); });
    }
    if (users_text(texts[baseline]) == users_text(texts[variant])) {
      return;
    }
    const auto store = suspect_.trials.project().workspace().store();
    compilations_[variant].source = stored_object(keep_object(texts[baseline], store), store);
    compilations_[variant].language =
        unit_.language() == Language::c ? "cpp-output" : "c++-cpp-output";
    const auto outcome = outcome_with(variant, {});
    if (outcome && !suspect_.comparer.are_same(now_[variant], *outcome)) {
      add_cause(culprit_, Cause::different_source, "");
      now_[variant] = *outcome;
    } else {
      compilations_[variant] = unit_.on[variant];
    }
  }

  /// The first flag with which the object calls no vector routine.
  std::optional<FlagSwitch> vector_math_switch(Side side) const {
    const auto store = suspect_.trials.project().workspace().store();
    const auto calls = [&](const FlagChange& change) {
      Words names{"?"};
      obstacle_in([&] {
        names = vector_math_in(
            read_binary(stored_object(suspect_.trials.object_with(unit_, side, change), store)));
      });
      return names;
    };
    const auto routines = calls({});
    const bool is_clang = toolchain_of(unit_.on[side].program[0]) == Toolchain::clang;
    const auto* usual = unit_.language() == Language::fortran ? "-nostdinc" : "-U__FAST_MATH__";
    for (const char* flag : {is_clang ? "-fveclib=none" : usual, "-fno-tree-vectorize"}) {
      if (!routines.empty() && calls({{flag}}).empty()) {
        return FlagSwitch{
            .cause = Cause::math_library, .flag = "", .off = {{flag}}, .routines = routines};
      }
    }
    return std::nullopt;
  }

  bool alternates(Side side) const {
    std::string assembly;
    obstacle_in([&] { assembly = suspect_.assembly(side, {}); });
    return Pattern("vfm(addsub|subadd)").find(assembly).has_value();
  }

  std::vector<FlagSwitch> switches_of(Side side) const {
    const Compilation& compilation = unit_.on[side];
    TargetDescription target{.toolchain = toolchain_of(compilation.program[0])};
    for (const auto& flag : compilation.flags) {
      const bool lacks_a_dash =
          target.toolchain == Toolchain::nvrtc && Pattern("^-(use_fast|fmad|ftz|prec-)").find(flag);
      target.flags.push_back(lacks_a_dash ? "-" + flag : flag);
    }
    auto switches = switches_for(Documentation(target), std::nullopt,
                                 {Trait::contraction, Trait::excess_precision});
    // A host flushes because of its link, which is a suspect of its own.
    std::erase_if(switches, [&](const FlagSwitch& one) {
      return one.cause == Cause::flushed_result && target.toolchain != Toolchain::nvrtc;
    });
    // Some changes need both of these freedoms. Where NaNs come or go, it is finite math that
    // tells.
    const auto zeros = std::ranges::find(switches, Cause::signed_zero, &FlagSwitch::cause);
    const auto finite = std::ranges::find(switches, Cause::finite_math, &FlagSwitch::cause);
    if (zeros != switches.end() && finite != switches.end() &&
        std::ranges::any_of(suspect_.comparer.differences(now_[baseline], now_[variant]).results,
                            changes_class)) {
      std::iter_swap(zeros, finite);
    }
    if (target.toolchain == Toolchain::nvrtc) {
      std::ranges::move(host_switches_of_nvcc(compilation.flags), std::back_inserter(switches));
    }
    // GCC 12 fuses alternating sums and differences, as of complex products, whatever it is told.
    // This switch goes last, because it takes away other freedoms too.
    if (target.toolchain == Toolchain::gcc && alternates(side)) {
      switches.push_back(
          {Cause::contraction, "-ftree-vectorize", {{"-ffp-contract=off", "-fno-tree-vectorize"}}});
    }
    if (unit_.language() == Language::fortran && now_[side].crashed()) {
      switches.insert(switches.begin(),
                      {Cause::unexplained, "-fstack-arrays", {{"-fno-stack-arrays"}}});
    }
    if (const auto vector_math = vector_math_switch(side)) {
      switches.insert(switches.begin(), *vector_math);
    }
    return switches;
  }

  bool changes(Side side, const FlagSwitch& one) const {
    const auto outcome = outcome_with(side, combined(off_[side], one.off));
    return outcome && !suspect_.comparer.are_same(now_[side], *outcome);
  }

  void blame(Side side, const FlagSwitch& one) {
    add_cause(culprit_, one.cause, one.flag);
    if (one.cause == Cause::contraction) {
      remedy_.fuses = side;
    } else if (one.flag == "-fstack-arrays") {
      culprit_.notes.emplace_back(
          "its local arrays go on the stack, which is too small; see ulimit -s");
    } else if (one.cause == Cause::math_library) {
      remedy_.calls_vector_math = side;
      culprit_.notes.push_back("it calls the vector routines " + join(one.routines, ", "));
    }
  }

  /// GCC divides by a constant through its reciprocal until all of its unsafe math is off. So that
  /// one freedom is given back, and is blamed if it changes the output.
  bool is_only_reciprocals(Side side, const FlagSwitch& one, const Outcome& without) {
    const auto change = combined(combined(off_[side], one.off), {{"-freciprocal-math"}});
    const auto outcome =
        one.flag == "-funsafe-math-optimizations" ? outcome_with(side, change) : std::nullopt;
    if (!outcome || suspect_.comparer.are_same(without, *outcome)) {
      return false;
    }
    add_cause(culprit_, Cause::reciprocal, "-freciprocal-math");
    return suspect_.comparer.are_same(now_[side], *outcome);
  }

  void switch_off(Side side, const FlagSwitch& one) {
    const auto outcome = outcome_with(side, combined(off_[side], one.off));
    if (!outcome) {
      return;
    }
    if (!suspect_.comparer.are_same(now_[side], *outcome)) {
      // Compilers need these two freedoms for other changes too, which only alter last digits.
      const auto effect = suspect_.comparer.effect(now_[side], *outcome);
      const bool proves_nothing = facts_of(one.cause).tests.needs != Precondition::none && effect &&
                                  effect->max_relative_error > 0 &&
                                  effect->max_relative_error < 1e-4;
      if (!is_only_reciprocals(side, one, *outcome)) {
        blame(side, proves_nothing ? FlagSwitch{Cause::unexplained, one.flag, one.off} : one);
      }
      effective_ =
          side == variant
              ? combined(effective_, {lacking_in(effective_.added, one.off.added), one.off.removed})
              : effective_;
    }
    if (side == variant) {
      tried_.push_back(one);
    }
    off_[side] = combined(off_[side], one.off);
    now_[side] = *outcome;
  }

  /// Such a freedom is a cause only if the builds agree without it.
  void switch_off_in_both(const std::vector<std::array<FlagSwitch, 2>>& shared) {
    const auto agree_without = [&](const Items& items) {
      std::array<std::optional<Outcome>, 2> outcomes;
      for (const Side side : {baseline, variant}) {
        auto change = off_[side];
        std::ranges::for_each(
            items, [&](auto item) { change = combined(change, shared[item][side].off); });
        outcomes[side] = outcome_with(side, change);
      }
      return outcomes[0] && outcomes[1] && !suspect_.comparer.effect(*outcomes[0], *outcomes[1]);
    };
    const auto needed = agree() ? Items{} : find_one_set({shared.size(), agree_without});
    for (const auto item : needed) {
      add_cause(culprit_, shared[item][variant].cause, shared[item][variant].flag);
      culprit_.notes.push_back(
          fmt::format("both builds have {}, but in different places; they agree if you {} in both",
                      name_of(facts_of(shared[item][variant].cause).kind),
                      describe(shared[item][variant].off)));
      now_[variant] = now_[baseline];
    }
  }

  bool restores(const FlagChange& change) const {
    bool works = false;
    obstacle_in([&] {
      works = !change.empty() && !suspect_.is_changed(suspect_.outcome(variant, change));
    });
    return works;
  }

  /// A freedom whose effect was hidden by another's shows itself when the fix needs its switch.
  std::optional<FlagChange> fewest_switches() {
    const auto change_of = [&](const Items& items) {
      FlagChange change;
      std::ranges::for_each(items, [&](auto item) { change = combined(change, tried_[item].off); });
      return change;
    };
    if (!restores(off_[variant])) {
      return std::nullopt;
    }
    const auto needed = find_one_set(
        {tried_.size(), [&](const Items& items) { return restores(change_of(items)); }});
    for (const auto item : needed) {
      if (!lacking_in(effective_.added, tried_[item].off.added).empty() && !tried_[item].is_wide) {
        blame(variant, tried_[item]);
      }
    }
    return needed.empty() ? off_[variant] : change_of(needed);
  }

  std::optional<FlagChange> smallest_fix(const Words& given) {
    if (restores(effective_)) {
      return effective_;
    }
    if (const auto change = fewest_switches()) {
      return change;
    }
    const auto& [first, second] = unit_.on;
    const FlagChange as_first{lacking_in(second.added, first.added)};
    for (const FlagChange& change :
         {combined(effective_, undoing(given, first.flags)),
          combined(undoing(lacking_in(first.added, second.added), first.flags), as_first)}) {
      if (restores(change)) {
        return change;
      }
    }
    return std::nullopt;
  }

  const Suspect& suspect_;
  const Unit& unit_;
  Culprit& culprit_;
  std::array<Compilation, 2> compilations_;
  std::array<Outcome, 2> now_;  // With the switches of `off_`.
  std::array<FlagChange, 2> off_;
  std::vector<FlagSwitch> tried_;  // The variant's.
  FlagChange effective_;           // The variant's switches that changed its output.
  Remedy remedy_;
};

}  // namespace

Remedy find_causes(const Suspect& suspect, Culprit& culprit) {
  if (!suspect.is_link() && suspect.unit().is_opaque()) {
    culprit.notes.emplace_back(
        "it was made by a tool that is no compiler, such as as or ld -r, so its sources are not "
        "known");
    return {.is_in_its_code = false};
  }
  return suspect.is_link() ? causes_in_link(suspect, culprit) : CauseSearch(suspect, culprit).run();
}

}  // namespace ulpscope::bisect
