#include "src/commands/check/studies/reduction_judge.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "reference/measures.h"
#include "src/commands/check/studies/error_tally.h"
#include "src/commands/common/from_tally.h"
#include "src/targets/environment.h"
#include "support/context.h"
#include "support/error.h"
#include "support/hash.h"

namespace ulpscope::check {
namespace {

BitArray filled(const Format& format, std::size_t size, const auto& element) {
  BitArray array(format, size);
  for (std::size_t index = 0; index < size; ++index) {
    array.set(index, element(index));
  }
  return array;
}

/// The terms at odd places, backwards, then the others: no method's grouping survives that.
Terms reordered(const Format& format, const Terms& terms) {
  const auto reorder = [&](const BitArray& array) {
    const std::size_t odd = array.size() / 2;
    return filled(format, array.size(), [&](std::size_t index) {
      return array[index < odd ? 2 * (odd - index) - 1 : 2 * (index - odd)];
    });
  };
  return {reorder(terms.a), reorder(terms.b)};
}

/// Copies of the least subnormal. Their sum is exact in any order, and is still subnormal.
constexpr std::size_t subnormal_count = 4096;

Terms subnormal_terms(const Format& format, bool is_dot) {
  const Bits one = encode(format, Real::scaled(false, 1));
  return {
      filled(format, subnormal_count, [](std::size_t /*index*/) { return Bits{1}; }),
      filled(format, is_dot ? subnormal_count : 0, [one](std::size_t /*index*/) { return one; })};
}

/// Who says that `cause` may affect the additions; empty if nobody does.
std::string source_for(Cause cause, const Format& format, const TargetDescription& target) {
  return Documentation(target).source_for(cause, {find_operation("add"), &format});
}

/// Whether the compiler need not keep a method's order or its compensation.
bool may_rewrite(const Format& format, const TargetDescription& target) {
  return !source_for(Cause::reassociation, format, target).empty() ||
         !source_for(Cause::excess_precision, format, target).empty();
}

struct SumBound {
  double error;
  const char* text;
};

/// Higham, "Accuracy and Stability of Numerical Algorithms", chapter 4, and Ogita, Rump and Oishi.
/// n roundings err by at most (1 + u)^n - 1. A compensated sum has up to four passes.
SumBound bound_of(Method method, const Summands& summands, bool rewritten) {
  const double u = std::ldexp(1.0, -summands.format->precision);
  const auto growth = [u](double roundings) { return std::expm1(roundings * std::log1p(u)); };
  const auto count = static_cast<double>(summands.terms.a.size());
  const double magnitude = summands.total.magnitude;
  if (method == Method::exact) {
    return {0, "the correctly rounded sum"};
  }
  if (method == Method::pairwise && !rewritten) {
    return {growth(std::ceil(std::log2(count)) + 1) * magnitude, "(log2 n + 1) u sum |x|"};
  }
  const double second_order = 4 * std::pow(growth(2 * count), 2) * magnitude;
  if (method == Method::compensated && !rewritten && second_order < growth(count) * magnitude) {
    return {u * std::abs(to_double(summands.total.value)) + second_order,
            "u |sum| + 16 (n u)^2 sum |x|"};
  }
  return {growth(count + 1) * magnitude, "(n + 1) u sum |x|"};
}

/// Everything that one method returned.
struct Runs {
  std::vector<std::vector<Reduced>> by_launch;
  Word reordered = 0;
  Word of_subnormals = 0;
};

ReductionFacts reduction_facts(const Format& format, const Runs& runs) {
  ReductionFacts facts;
  std::set<Word> all;
  bool varies_in_a_launch = false;
  facts.seconds = runs.by_launch.front().front().seconds;
  for (const auto& launch : runs.by_launch) {
    for (const auto& [bits, seconds] : launch) {
      all.insert(bits);
      varies_in_a_launch = varies_in_a_launch || bits != launch.front().bits;
      facts.seconds = std::min(facts.seconds, seconds);
    }
  }
  const auto [least, most] = std::ranges::minmax(
      all, [&](Word a, Word b) { return compare(decode(format, a), decode(format, b)) < 0; });
  if (varies_in_a_launch) {
    facts.reproducibility = "run-to-run";
  } else {
    facts.reproducibility = all.size() > 1 ? "fixed-launch" : "reproducible";
  }
  facts.repeat = runs.by_launch.front().size();
  facts.distinct_results = all.size();
  facts.spread_ulps = static_cast<double>(ulp_distance(format, least, most));
  facts.depends_on_order = all.size() > 1 || !all.contains(runs.reordered);
  facts.flushes_subnormals = runs.of_subnormals == 0;
  return facts;
}

/// Empty if nothing says that this method flushes on this target.
std::string flushing_source(Method method, const Format& format, const TargetDescription& target) {
  const bool on_gpu = !target.capability.empty();
  if (method == Method::exact || (on_gpu && format != f32)) {
    return "";
  }
  if (auto source = source_for(Cause::flushed_input, format, target); !source.empty()) {
    return source;
  }
  return on_gpu && method == Method::atomic
             ? "PTX ISA, atom: add.f32 on global memory flushes subnormals"
             : "";
}

Result judge(Method method, const Summands& summands, const TargetDescription& target,
             const Runs& runs) {
  const Format& format = *summands.format;
  const auto& [exact, magnitude] = summands.total;
  const Bits expected = encode(format, exact);
  const auto witness = [&](Bits got) {
    return Witness{{}, to_hex(format, got), to_hex(format, expected)};
  };
  auto facts = reduction_facts(format, runs);
  facts.method = name_of(method);
  facts.terms = summands.terms.a.size();
  facts.condition = magnitude / std::abs(to_double(exact));

  Result result;
  const auto bound = bound_of(method, summands, may_rewrite(format, target));
  const auto is_within_bound = [&](Word bits) {
    const Real value = decode(format, bits);
    return bits == expected ||
           (value.is_finite() && scaled_difference(value, exact) <= bound.error);
  };
  ErrorTally errors;
  std::vector<Word> beyond_bound;
  std::uint64_t digest = 0;
  for (const auto& launch : runs.by_launch) {
    digest = hash64(std::as_bytes(std::span(&launch.front().bits, 1)), digest);
    for (const auto& [bits, seconds] : launch) {
      if (errors.add(format, bits, exact, expected, magnitude) >= errors.max_ulp_error) {
        result.worst = witness(bits);
      }
      if (!is_within_bound(bits)) {
        beyond_bound.push_back(bits);
      }
    }
  }
  if (!is_within_bound(runs.reordered)) {
    beyond_bound.push_back(runs.reordered);
  }

  result.origin = name_of(target.origin);
  result.op = summands.terms.b.size() > 0 ? "dot" : "sum";
  result.family = "reduction";
  result.format = result.result_format = format.name;
  result.rounding = name_of(Rounding::nearest);
  result.bound = bound.text;
  result.study = {.variant = fmt::format("{} at condition {:.2g}", facts.method, facts.condition),
                  .reduction = facts};
  errors.fill(result);
  result.inputs_digest =
      digest_text(hash64(summands.terms.a.bytes(), hash64(summands.terms.b.bytes())));
  // An atomic sum may repeat itself by luck, and its bits are no baseline.
  const bool may_vary = method == Method::atomic || method == Method::atomic_shared ||
                        facts.reproducibility == "run-to-run";
  result.results_digest = may_vary ? "varies" : digest_text(digest);

  const Witness of_subnormals{
      {}, to_hex(format, runs.of_subnormals), to_hex(format, subnormal_count)};
  if (facts.flushes_subnormals) {
    result.deviations.push_back(deviation_of(
        Cause::flushed_input, 1, flushing_source(method, format, target), of_subnormals));
  }
  if (facts.depends_on_order && errors.misrounded > 0) {
    result.deviations.push_back(deviation_of(Cause::order_dependent, errors.misrounded,
                                             "each addition is rounded", *result.worst));
  }
  if (!beyond_bound.empty()) {
    result.deviations.push_back(
        deviation_of(Cause::unexplained, beyond_bound.size(), "", witness(beyond_bound.front())));
  } else if (!facts.flushes_subnormals && runs.of_subnormals != subnormal_count) {
    result.deviations.push_back(deviation_of(Cause::unexplained, 1, "", of_subnormals));
  }
  return result;
}

}  // namespace

Summands::Summands(const Format& of_format, Terms all)
    : format(&of_format), terms(std::move(all)), total(exact_total(of_format, terms)) {}

std::vector<Result> examine_reducer(Reducer& reducer, const Summands& summands,
                                    const std::vector<Method>& methods, std::uint64_t repeat,
                                    Progress& progress) {
  const auto launches = reducer.launches();
  const auto target = reducer.description();
  std::map<Method, Runs> runs;
  const auto run_once = [&](const Terms& terms, Word Runs::* outcome) {
    reducer.load(terms);
    for (const Method method : methods) {
      runs[method].*outcome = reducer.run(method, launches.front(), 1).front().bits;
    }
  };
  run_once(subnormal_terms(*summands.format, summands.terms.b.size() > 0), &Runs::of_subnormals);
  run_once(reordered(*summands.format, summands.terms), &Runs::reordered);
  reducer.load(summands.terms);
  std::vector<Result> results;
  for (const Method method : methods) {
    std::vector<std::string> shapes;
    for (const LaunchShape launch : launches) {
      throw_if_interrupted();
      runs[method].by_launch.push_back(reducer.run(method, launch, repeat));
      shapes.push_back(fmt::format("{}x{}", launch.blocks, launch.threads));
    }
    results.push_back(judge(method, summands, target, runs[method]));
    results.back().study->reduction->launches = shapes;
    progress.advance();
  }
  return results;
}

}  // namespace ulpscope::check
