#include "src/commands/audit/routine/calculation_causes.h"

#include <algorithm>
#include <bit>

#include "src/program/replay/replay.h"
#include "src/program/routine/run/instructions.h"
#include "support/add_once.h"
#include "support/hash.h"
#include "vectors/sampler.h"

namespace ulpscope::audit {
namespace {

using routine::Calculation;
using routine::Computed;
using Rewrites = decltype(ReplayRules::rewrites);

bool is_operation(const Computed& one, std::string_view name) {
  return one.instruction != nullptr && one.instruction->operation->name == name;
}

bool is_a_sum(const Computed& one) { return is_operation(one, "add") || is_operation(one, "sub"); }

bool is_library_call(const Computed& one) {
  return one.instruction != nullptr && is_approximated(one.instruction->operation->family);
}

ReplayTrace played(const Calculation& calculation, const ReplayRules& rules) {
  ReplayTrace trace;
  const auto numbers = replaying_numbers(rules, trace);
  for (const Computed& one : calculation) {
    one.instruction == nullptr
        ? numbers->leaf(*one.format, from_double(one.value), one.is_literal)
        : numbers->apply({one.instruction, one.instruction->site}, one.inputs());
  }
  return trace;
}

/// Ways to fuse the sums that have a product among their terms, the likeliest first.
std::vector<Rewrites> ways_to_fuse(const Calculation& calculation) {
  const auto is_product = [&](ir::Number number) {
    const Computed& one = calculation[number];
    return is_operation(is_operation(one, "neg") ? calculation[one.operands[0]] : one, "mul");
  };
  Rewrites all;
  for (const Computed& one : calculation) {
    if (is_a_sum(one) && std::ranges::any_of(one.inputs(), is_product)) {
      all[one.instruction] = StepRewrite::fuse_first;
    }
  }
  std::vector<Rewrites> ways{all, all};
  std::ranges::for_each(ways[1], [](auto& one) { one.second = StepRewrite::fuse_second; });
  // The order of the instructions' addresses is that of the code.
  Random random(1);
  const std::size_t tries =
      all.empty() ? 0 : std::min<std::size_t>(64, (1 << 18) / calculation.size());
  for (std::size_t turn = 0; turn < tries; ++turn) {
    for (auto& [instruction, how] : all) {
      how = std::array{StepRewrite::fuse_first, StepRewrite::fuse_second,
                       StepRewrite::none}[random.between(0, turn % 2 == 0 ? 1 : 2)];
    }
    add_once(ways, all);
  }
  return ways;
}

OwnResult results_of(RoutineBuild& build) {
  return
      [&build](const Operation& operation, const Format& format, std::span<const Real> operands) {
        return build.library().result_of(operation, format, operands);
      };
}

std::vector<CalculationCause> departures_in(const ReplayTrace& trace, RoutineBuild& other) {
  std::vector<CalculationCause> causes;
  for (const TracedValue& step : trace.values) {
    if (!step.departure) {
      continue;
    }
    const Operation& operation = *step.step.instruction->operation;
    const bool is_call = is_approximated(operation.family);
    const Cause cause =
        operation.family == Family::intrinsic && *step.departure == Cause::math_library
            ? Cause::fast_function
            : *step.departure;
    const auto call = is_call ? operation.name : "";
    if (std::ranges::any_of(
            causes, [&](const auto& one) { return one.cause == cause && one.call == call; })) {
      continue;
    }
    std::vector<Real> operands;
    std::ranges::transform(step.inputs(), std::back_inserter(operands),
                           [&](ir::Number one) { return trace.values[one].value; });
    const auto theirs =
        is_call ? other.library().result_of(ordinary_form(operation), *step.format, operands)
                : std::nullopt;
    if (!theirs || !is_same(*theirs, step.value)) {
      causes.push_back({cause, step.step.site, call});
    }
  }
  return causes;
}

/// Digests of a calculation that ignore its formats, and the order of the operands of one sum or
/// product. The second also ignores how the terms of a longer sum are grouped.
std::pair<std::uint64_t, std::uint64_t> digests_of(const Calculation& calculation) {
  const auto mixed = [](std::uint64_t seed, std::uint64_t more) {
    return Random(seed, more).next();
  };
  using Digests = std::pair<std::uint64_t, std::uint64_t>;
  const auto sum = [&](Digests a, Digests b) {
    return Digests(a.first == 0 || b.first == 0 ? a.first + b.first : mixed(3, a.first + b.first),
                   a.second + b.second);
  };
  const auto product = [&](Digests a, Digests b) {
    return Digests(mixed(4, mixed(2, a.first) + mixed(2, b.first)),
                   mixed(4, mixed(2, a.second) + mixed(2, b.second)));
  };
  std::vector<Digests> all;
  for (const Computed& one : calculation) {
    if (one.instruction == nullptr) {
      const std::uint64_t own =
          one.value == 0 ? 0
                         : mixed(1, std::bit_cast<std::uint32_t>(static_cast<float>(one.value)));
      all.emplace_back(own, own);
      continue;
    }
    const Operation& operation = ordinary_form(*one.instruction->operation);
    const auto a = all[one.operands[0]];
    const auto b = all[one.inputs().back()];
    const std::uint64_t name = hash64(operation.name);
    if (operation.family == Family::conversion) {
      all.push_back(a);
    } else if (operation.family == Family::selection) {  // It may also be written as a branch.
      all.push_back(one.slopes[0] != 0 ? a : b);
    } else if (operation.name == "add" || operation.name == "mul") {
      all.push_back(operation.name == "add" ? sum(a, b) : product(a, b));
    } else if (operation.name == "fma") {
      all.push_back(sum(product(a, all[one.operands[1]]), b));
    } else {
      std::pair made{name, name};
      for (const ir::Number operand : one.inputs()) {
        made = {mixed(made.first, all[operand].first), mixed(made.second, all[operand].second)};
      }
      all.push_back(made);
    }
  }
  return all.back();
}

/// The first step of each precision in which the calculation rounds.
std::map<int, const Computed*> roundings_in(const Calculation& calculation) {
  std::map<int, const Computed*> steps;
  for (const Computed& one : calculation) {
    const bool widens = one.instruction != nullptr &&
                        one.instruction->operand_format->precision < one.format->precision;
    if (one.instruction != nullptr && !widens) {
      steps.emplace(one.format->precision, &one);
    }
  }
  return steps;
}

std::optional<CalculationCause> difference_in_formats(const Calculation& first,
                                                      const Calculation& other) {
  const std::array both{roundings_in(first), roundings_in(other)};
  if (both[0].empty() || both[1].empty()) {
    return std::nullopt;
  }
  const bool is_narrower = both[0].begin()->first != both[1].begin()->first;
  if (!is_narrower && both[0].rbegin()->first == both[1].rbegin()->first) {
    return std::nullopt;
  }
  const bool is_of_first = is_narrower ? both[0].begin()->first < both[1].begin()->first
                                       : both[0].rbegin()->first > both[1].rbegin()->first;
  const auto end_of = [&](bool of_first) {
    const auto& steps = both[of_first ? 0 : 1];
    return is_narrower ? steps.begin()->second : steps.rbegin()->second;
  };
  return CalculationCause{
      is_narrower ? Cause::narrowed_operands : Cause::excess_precision,
      end_of(is_of_first)->instruction->site, "",
      fmt::format("the source {} {}, where the other has {}",
                  is_narrower ? "rounds to" : "computes in", end_of(is_of_first)->format->name,
                  end_of(!is_of_first)->format->name),
      is_of_first};
}

}  // namespace

std::optional<Cancellation> cancellation_in(const Calculation& calculation) {
  ReplayTrace trace = played(calculation, {});
  trace.run.numbers = {static_cast<ir::Number>(trace.values.size() - 1)};
  // That search is too slow for a long calculation.
  return calculation.size() > 10'000 || relies_on_rounding(trace) ? std::nullopt
                                                                  : worst_cancellation(trace, 0);
}

Real value_as_written(const Calculation& calculation) {
  return played(calculation, {}).values.back().value;
}

std::optional<std::vector<CalculationCause>> replayed_causes(const Calculation& calculation,
                                                             const Real& result,
                                                             RoutineBuild& build,
                                                             RoutineBuild& other, bool may_fuse) {
  const bool is_gpu = !build.recipe().is_cpu();
  const Causes allowed = build.documentation().allowed_for(user_code_subject());
  const bool approximates = is_gpu && allowed.contains(Cause::approximation);
  ReplayRules rules{.flush = allowed.contains(Cause::flushed_result) ? ResultFlush::after_rounding
                                                                     : ResultFlush::none,
                    .flushes_only_binary32 = is_gpu,
                    .fast_calls = is_gpu && allowed.contains(Cause::fast_function),
                    .own_division = approximates};
  if (approximates || std::ranges::any_of(calculation, is_library_call)) {
    rules.own = results_of(build);
  }
  auto ways = may_fuse ? ways_to_fuse(calculation) : std::vector<Rewrites>{};
  ways.emplace_back();
  for (const Rewrites& way : ways) {
    rules.rewrites = way;
    if (const ReplayTrace trace = played(calculation, rules);
        is_same(trace.values.back().value, result)) {
      auto causes = departures_in(trace, other);
      // A call that is rounded otherwise may still leave the result as it is.
      rules.own = rules.own ? results_of(other) : OwnResult{};
      const bool has_intrinsic =
          std::ranges::count(causes, Cause::fast_function, &CalculationCause::cause) != 0;
      if (!has_intrinsic && is_same(played(calculation, rules).values.back().value, result)) {
        std::erase_if(causes,
                      [](const CalculationCause& one) { return one.cause == Cause::math_library; });
      }
      return causes;
    }
  }
  return std::nullopt;
}

std::vector<CalculationCause> differences_in_form(const Calculation& first,
                                                  const Calculation& other) {
  std::vector<CalculationCause> causes;
  const auto [first_form, first_terms] = digests_of(first);
  const auto [other_form, other_terms] = digests_of(other);
  if (first_form != other_form) {
    const auto last = std::find_if(other.rbegin(), other.rend(), [&](const Computed& one) {
      return first_terms == other_terms
                 ? is_a_sum(one)
                 : one.instruction != nullptr &&
                       one.instruction->operation->family != Family::conversion;
    });
    causes.push_back(
        {Cause::reassociation, last == other.rend() ? ir::Site{} : last->instruction->site, "",
         first_terms == other_terms ? "the source adds the same terms in another order"
                                    : "the source arranges the formula or its sums in another way, "
                                      "which is the same in real arithmetic"});
  }
  const auto is_fused = [](const Computed& one) { return is_operation(one, "fma"); };
  if (const auto lead =
          std::ranges::count_if(first, is_fused) - std::ranges::count_if(other, is_fused);
      lead != 0) {
    causes.push_back({Cause::contraction,
                      std::ranges::find_if(lead > 0 ? first : other, is_fused)->instruction->site,
                      "", "the source asks for a fused multiply-add", lead > 0});
  }
  if (const auto formats = difference_in_formats(first, other)) {
    causes.push_back(*formats);
  }
  return causes;
}

CalculationCause roughest_constant(const Calculation& first, const Calculation& other) {
  CalculationCause cause{
      Cause::narrowed_operands, {}, "", "the two sources round their constants differently"};
  double roughest = 0;
  for (const bool is_of_first : {false, true}) {
    const Calculation& own = is_of_first ? first : other;
    std::set<double> theirs;
    for (const Computed& one : is_of_first ? other : first) {
      theirs.insert(one.is_literal && !one.has_met_nan ? one.value : 0);
    }
    for (const Computed& user : own) {
      for (const ir::Number operand : user.inputs()) {
        const Computed& one = own[operand];
        if (one.is_literal && one.literal_error > roughest * std::abs(one.value) &&
            !theirs.contains(one.value)) {
          roughest = one.literal_error / std::abs(one.value);
          cause = {Cause::narrowed_operands, user.instruction->site, "",
                   fmt::format("the constant {:.10g} is rounded to {}, and the other source does "
                               "not have that value",
                               one.value, roughest > 1e-10 ? "f32" : "f64"),
                   is_of_first};
        }
      }
    }
  }
  return cause;
}

std::optional<ir::Site> matrix_product_in(const Calculation& calculation) {
  const auto found = std::ranges::find_if(calculation, [](const Computed& one) {
    return is_operation(one, "mul") && one.instruction->variant == routine::in_matrix_product;
  });
  return found == calculation.end() ? std::nullopt : std::optional(found->instruction->site);
}

}  // namespace ulpscope::audit
