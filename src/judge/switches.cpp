#include "src/judge/switches.h"

#include <algorithm>
#include <map>

#include "src/judge/vector_routines.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// The table's flag, unless the build has the permission from another.
std::string permitting_flag(const Documentation& documentation, Cause cause, const char* usual) {
  if (cause == Cause::flushed_result && documentation.toolchain() != Toolchain::opencl &&
      documentation.has_flag("-DULPSCOPE_FLUSH_SUBNORMALS")) {
    return "the ftz mode";
  }
  if (cause == Cause::contraction && documentation.toolchain() == Toolchain::clang &&
      !documentation.has_flag("-ffp-contract=fast") && !documentation.has_flag("-ffast-math")) {
    return "-ffp-contract=on";
  }
  return usual;
}

bool is_in_scope(SwitchScope scope, Family family) {
  switch (scope) {
    case SwitchScope::all_code:
      return true;
    case SwitchScope::operators_only:
      return !is_approximated(family);
    case SwitchScope::compound_only:
      return is_compound(family);
    case SwitchScope::single_only:
      return !is_compound(family);
    default:
      return false;
  }
}

std::vector<FlagSwitch> vector_switches(const Documentation& documentation,
                                        const std::optional<Subject>& subject,
                                        std::span<const std::string> vector_math) {
  // glibc declares its vector routines to GCC only under __FAST_MATH__.
  const bool is_gcc = documentation.toolchain() == Toolchain::gcc;
  std::vector<FlagSwitch> switches;
  for (const auto& routines : vector_routines_among(vector_math)) {
    const bool is_called =
        !subject || routines.subject == Subject{subject->operation, subject->format};
    if (is_called && !documentation.has_flag(routines.scalar_switch())) {
      switches.push_back({.cause = Cause::math_library,
                          .flag = is_gcc ? "-ffast-math" : "-fveclib",
                          .off = {{routines.scalar_switch()}},
                          .call = routines.subject.operation->name,
                          .routines = routines.symbols,
                          .remedy = {{is_gcc ? "-U__FAST_MATH__" : "-fveclib=none"}}});
    }
  }
  return switches;
}

}  // namespace

std::optional<FlagSwitch> switch_for(const Documentation& documentation, Cause cause) {
  const CauseSwitch* row = facts_of(cause).tests.switch_of(documentation.toolchain());
  if (row == nullptr) {
    return std::nullopt;
  }
  return FlagSwitch{cause,
                    permitting_flag(documentation, cause, row->on),
                    {split(row->off), split(row->removed)},
                    row->is_wide};
}

std::vector<FlagSwitch> switches_for(const Documentation& documentation,
                                     const std::optional<Subject>& subject, Traits seen,
                                     std::span<const std::string> vector_math) {
  if (!subject) {
    // The canary's division is in a loop, and a compiler may approximate only one that is not.
    seen.insert(Trait::approximate_division);
  }
  const Subject code = subject.value_or(user_code_subject());
  const auto applies = [&](const CauseFacts& facts, const CauseSwitch& row) {
    if (row.scope == SwitchScope::user_code_only) {
      return !subject && std::ranges::any_of(split(row.given), [&](const std::string& flag) {
        return documentation.has_flag(flag);
      });
    }
    return is_in_scope(row.scope, code.operation->family) &&
           (!row.only_if_seen || seen.contains(*row.only_if_seen)) &&
           (facts.tests.needs != Precondition::directed_rounding ||
            code.rounding != Rounding::nearest) &&
           !documentation.source_for(facts.cause, code).empty();
  };
  std::multimap<int, Cause> by_turn;
  for (const CauseFacts& facts : all_causes()) {
    const CauseSwitch* row = facts.tests.switch_of(documentation.toolchain());
    if (row != nullptr && applies(facts, *row)) {
      by_turn.emplace(row->turn, facts.cause);
    }
  }
  // A vector routine goes off first, since most of the other switches would also remove it.
  auto switches = vector_switches(documentation, subject, vector_math);
  // And OpenMP before that, since threads can give other results in every run.
  for (const char* flag : {"-fopenmp-simd", "-fopenmp"}) {
    if (!subject && documentation.has_flag(flag)) {
      switches.insert(switches.begin(), {Cause::reassociation, flag, {{}, {flag}}});
    }
  }
  for (const auto& [turn, cause] : by_turn) {
    switches.push_back(*switch_for(documentation, cause));
  }
  return switches;
}

bool turn_off_in_turn(
    std::span<const FlagSwitch> switches,
    const std::function<AfterControl(const FlagSwitch&, const FlagChange& all_off)>& run_control) {
  std::array<FlagChange, 2> kept_off;
  for (const FlagSwitch& one : switches) {
    FlagChange all_off = combined(kept_off.at(one.side), one.off);
    const AfterControl next = run_control(one, all_off);
    if (next == AfterControl::stop) {
      return true;
    }
    if (next == AfterControl::keep_off) {
      kept_off.at(one.side) = std::move(all_off);
    }
  }
  return false;
}

}  // namespace ulpscope
