#include "src/commands/check/studies/reduction_study.h"

#include <algorithm>
#include <set>

#include "src/commands/check/studies/reduction_judge.h"
#include "src/targets/choice.h"
#include "src/targets/environment.h"
#include "src/targets/names.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"
#include "vectors/conditioned_terms.h"

namespace ulpscope::check {
namespace {

Method method_named(const std::string& name) {
  const auto lower = lower_case(trim(name));
  const auto* found = std::ranges::find(method_names, lower == "vectorized" ? "vectorised" : lower);
  if (found == method_names.end()) {
    throw Error("no method '{}'; the methods are {}", excerpt(name),
                join({method_names.begin(), method_names.end()}, " "));
  }
  return static_cast<Method>(found - method_names.begin());
}

/// Two targets give the same bits only if every run of both does.
void note_agreement(std::span<Result> results) {
  for (Result& one : results) {
    auto& facts = *one.study->reduction;
    for (const Result& other : results) {
      const auto& others = *other.study->reduction;
      if (one.target != other.target && facts.method == others.method &&
          facts.distinct_results == 1 && others.distinct_results == 1 &&
          one.worst->got == other.worst->got) {
        facts.same_bits_as.push_back(other.target);
      }
    }
  }
}

struct TargetReducer {
  std::string target;
  std::unique_ptr<Reducer> reducer{};
  std::string obstacle{};
};

std::vector<TargetReducer> open_reducers(StudyRun& run, const Format& format, bool is_dot) {
  const auto recipes = run.targets({"host", "cuda"});
  std::vector<TargetReducer> reducers(recipes.size());
  run.progress.begin("compiling", recipes.size());
  run_in_parallel(recipes.size(), run.threads, [&](std::size_t index) {
    reducers[index].target = recipes[index].spec.text;
    if (!recipes[index].spec.narrows_operands()) {
      reducers[index].obstacle = obstacle_in(
          [&] { reducers[index].reducer = open_reducer(recipes[index], format, is_dot); });
    }
    run.progress.advance();
  });
  throw_if_interrupted();
  for (const auto& [target, reducer, obstacle] : reducers) {
    if (!obstacle.empty()) {
      run.skip(target, obstacle);
    } else if (!reducer) {
      run.pass_over(target,
                    "long sums are measured on the host and on cuda, in modes that do not "
                    "narrow operands; they are not modelled");
    }
  }
  std::erase_if(reducers, [](const TargetReducer& one) { return !one.reducer; });
  return reducers;
}

void study_summands(StudyRun& run, const ReductionPlan& plan,
                    const std::vector<TargetReducer>& reducers, const Summands& summands) {
  auto& results = run.record.results;
  const auto first = results.size();
  for (const auto& [target, reducer, obstacle] : reducers) {
    auto methods = plan.methods;
    std::erase_if(methods, [&, &on = *reducer](Method method) { return !on.has(method); });
    run.pass_over(target, "only a GPU has shared memory");
    run.progress.begin("summing on " + target, methods.size());
    try {
      for (auto& result : examine_reducer(*reducer, summands, methods, plan.repeat, run.progress)) {
        add_target(run.record.environment, target, reducer->description());
        result.target = target;
        results.push_back(std::move(result));
      }
    } catch (const Error& error) {
      run.skip(target, error.what());
    }
  }
  note_agreement(std::span(results).subspan(first));
}

}  // namespace

ReductionPlan::ReductionPlan(const Request& request, std::vector<std::string> operations)
    : ops(std::move(operations)) {
  const auto options = request.study.value_or(StudyRequest{});
  for (const Format* format : {&f32, &f64}) {
    const auto is_it = [&](const std::string& name) { return format_named(name) == *format; };
    if (request.formats.empty() ? *format == f32 : std::ranges::any_of(request.formats, is_it)) {
      formats.push_back(format);
    }
  }
  if (formats.empty()) {
    throw Error("long sums and dot products take f32 or f64, not {}",
                join(request.formats, " or "));
  }
  std::set<Method> named;
  std::ranges::transform(options.methods, std::inserter(named, named.end()), method_named);
  for (std::size_t index = 0; index < method_names.size(); ++index) {
    if (const auto method = static_cast<Method>(index); named.empty() || named.contains(method)) {
      methods.push_back(method);
    }
  }
  conditions = options.conditions.empty() ? std::vector{1e4} : options.conditions;
  terms = options.terms.value_or(std::uint64_t{1} << 20);
  repeat = options.repeat.value_or(5);
}

void study_reductions(StudyRun& run, const ReductionPlan& plan) {
  for (const auto& op : plan.ops) {
    for (const Format* format : plan.formats) {
      const auto reducers = open_reducers(run, *format, op == "dot");
      for (const double condition : reducers.empty() ? std::vector<double>{} : plan.conditions) {
        study_summands(
            run, plan, reducers,
            {*format, conditioned_terms(*format, op == "dot", plan.terms, condition, run.seed())});
      }
    }
  }
}

}  // namespace ulpscope::check
