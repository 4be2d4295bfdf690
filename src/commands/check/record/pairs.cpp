#include "src/commands/check/record/pairs.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/commands/check/record/sections.h"
#include "src/judge/causes.h"
#include "src/output/label.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

/// The results of `target` in the operations of `area` that the pair ran, or in those of them in
/// which it differs.
std::vector<const Result*> results_of(const TargetPair& pair, Area area, const std::string& target,
                                      bool only_differing) {
  std::vector<const Result*> found;
  for (const Agreement* part : pair.parts) {
    if (area_of(part->op, part->family) == area &&
        (!only_differing || different_values(*part) > 0)) {
      for (const Result& result : pair.run->record->results) {
        if (!result.study && std::tie(result.target, result.op, result.format, result.rounding) ==
                                 std::tie(target, part->op, part->format, part->rounding)) {
          found.push_back(&result);
        }
      }
    }
  }
  return found;
}

/// The kinds of deviation that `target` has in formulas that differ, and its partner in none.
std::vector<std::string> kinds_only_in(const TargetPair& pair, const std::string& target) {
  auto own = kinds_that_change_values(results_of(pair, Area::formulas, target, true));
  const auto others = kinds_that_change_values(
      results_of(pair, Area::formulas, target == pair.first ? pair.second : pair.first, false));
  std::erase_if(own,
                [&](const std::string& kind) { return std::ranges::count(others, kind) != 0; });
  return own;
}

/// Where two values differ, one of them deviates from the reference. So if neither side has a
/// deviation that changes a defined value, they differ only where C defines none.
std::string disagreement_in(const TargetPair& pair, Area area) {
  if (kinds_that_change_values(results_of(pair, area, pair.first, true)).empty() &&
      kinds_that_change_values(results_of(pair, area, pair.second, true)).empty()) {
    return "special cases that C leaves open";
  }
  if (area != Area::formulas) {
    return name_of(area);
  }
  std::vector<std::string> remarks;
  for (const auto& target : {pair.first, pair.second}) {
    if (const auto own = kinds_only_in(pair, target); !own.empty()) {
      remarks.push_back(fmt::format("only {} has {}", target, kinds_in_words(own)));
    }
  }
  return name_of(area) + (remarks.empty() ? "" : " (" + join(remarks, "; ") + ")");
}

/// For a pair that did not also run in the mode strict.
std::vector<Block> flags_to_try(const TargetPair& pair) {
  if ((pair.first + pair.second).find(':') == std::string::npos) {
    return {next_step(
        fmt::format("To see whether flags bring the two together, add -t {}:strict -t {}:strict.",
                    pair.first, pair.second))};
  }
  for (const auto& target : {pair.first, pair.second}) {
    const Compiler* compiler = pair.run->record->environment.compiler_for(target);
    const bool is_opencl =
        compiler != nullptr && compiler->capability.empty() && !compiler->driver.empty();
    if (compiler != nullptr && !is_opencl &&
        kinds_only_in(pair, target) == std::vector<std::string>{"contraction"}) {
      const CauseTests& tests = facts_of(Cause::contraction).tests;
      return {next_step(
          fmt::format("To stop the fusing, add {} to the flags of {}, and check again.",
                      compiler->capability.empty() ? tests.gcc.off : tests.nvrtc.off, target))};
    }
  }
  return {};
}

/// The flags of `target` that `plain` lacks.
std::string flags_added(const Environment& environment, const std::string& target,
                        const std::string& plain) {
  const Compiler* with = environment.compiler_for(target);
  const Compiler* without = environment.compiler_for(plain);
  if (with == nullptr || without == nullptr) {
    return "";
  }
  auto flags = split(flags_of(*with));
  std::erase_if(flags,
                [&](const auto& flag) { return std::ranges::count(without->command, flag) != 0; });
  return join(flags, " ");
}

}  // namespace

std::uint64_t different_values(const Agreement& agreement) {
  return agreement.first_nearer + agreement.second_nearer + agreement.neither_nearer;
}

Agreement TargetPair::total_in(Area area) const {
  Agreement total;
  for (const Agreement* part : parts) {
    if (area_of(part->op, part->family) == area) {
      for (const auto count :
           {&Agreement::cases, &Agreement::identical, &Agreement::equal_in_value,
            &Agreement::first_nearer, &Agreement::second_nearer, &Agreement::neither_nearer}) {
        total.*count += part->*count;
      }
    }
  }
  return total;
}

std::string TargetPair::label() const {
  const auto origin_of = [&](const std::string& target) {
    const Compiler* found = run->record->environment.compiler_for(target);
    return found == nullptr ? "" : found->origin;
  };
  return labelled(first, origin_of(first)) + " and " +
         target_label(second, origin_of(second), run->name);
}

std::vector<TargetPair> pairs_in(const Run<Record>& run) {
  const Record& record = *run.record;
  const auto is_main = [&](const std::string& target) {
    const Compiler* compiler = record.environment.compiler_for(target);
    return compiler != nullptr && is_main_target(record, *compiler);
  };
  std::vector<TargetPair> pairs;
  for (const Agreement& part : record.agreement) {
    if (is_usual(record.request, part.format, part.rounding)) {
      auto pair = std::ranges::find(pairs, part.second, &TargetPair::second);
      if (pair == pairs.end()) {
        pair = pairs.insert(
            pair, {&run, part.first, part.second, is_main(part.first) && is_main(part.second)});
      }
      pair->parts.push_back(&part);
    }
  }
  return pairs;
}

std::string agreement_sentence(const Run<Record>& run) {
  auto pairs = pairs_in(run);
  std::erase_if(pairs, [](const TargetPair& pair) { return !pair.is_main; });
  constexpr std::size_t most_pairs = 3;  // Of more, the first says little.
  if (pairs.empty() || pairs.size() > most_pairs) {
    return "";
  }
  const TargetPair& pair = pairs.front();
  std::vector<std::string> places;
  for (const Area area : all_areas) {
    if (different_values(pair.total_in(area)) > 0) {
      add_once(places, "in " + disagreement_in(pair, area));
    }
  }
  const auto& compilers = run.record->environment.compilers;
  const bool are_named_already =
      std::ranges::count_if(
          compilers, [&](const Compiler& one) { return is_main_target(*run.record, one); }) == 2 &&
      pair.total_in(Area::arithmetic).cases + pair.total_in(Area::formulas).cases > 0;
  const auto who = are_named_already ? "The two" : "Side by side, " + pair.label();
  if (places.empty()) {
    const Request& request = run.record->request;
    return fmt::format(
        "{} gave the same value in every case that both ran{}.", who,
        request.formats.empty() && request.vectors.empty() ? " in float and double" : "");
  }
  return fmt::format("{} disagree {}.", who, listed(places));
}

std::vector<Block> advice_on_agreement(const Run<Record>& run) {
  const auto pairs = pairs_in(run);
  const auto plain = std::ranges::find_if(pairs, &TargetPair::is_main);
  if (plain == pairs.end() || different_values(plain->total_in(Area::formulas)) == 0) {
    return {};
  }
  const auto strict = std::ranges::find_if(pairs, [&](const TargetPair& pair) {
    return pair.first == plain->first + ":strict" && pair.second == plain->second + ":strict";
  });
  if (strict == pairs.end()) {
    return flags_to_try(*plain);
  }
  if (const auto formulas = strict->total_in(Area::formulas);
      formulas.cases == 0 || different_values(formulas) > 0) {
    return {};
  }
  const Environment& environment = run.record->environment;
  auto advice = next_step(fmt::format("Add these flags: with them the formulas agreed{}.",
                                      different_values(strict->total_in(Area::functions)) > 0
                                          ? ". For the math functions, see docs/same-math.md"
                                          : ""));
  advice.code = {
      fmt::format("{}: {}", plain->first, flags_added(environment, strict->first, plain->first)),
      fmt::format("{}: {}", plain->second,
                  flags_added(environment, strict->second, plain->second))};
  return {advice};
}

}  // namespace ulpscope::check
