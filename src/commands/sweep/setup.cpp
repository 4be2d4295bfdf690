#include "src/commands/sweep/setup.h"

#include <algorithm>

#include "device/host/machine.h"
#include "src/targets/environment.h"
#include "src/targets/format_names.h"
#include "support/context.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

/// For each subject, its build on each target that has it.
std::vector<SweptFunctions> build_functions(const SweepPlan& plan,
                                            const std::vector<SweepTarget>& targets,
                                            const Options& options, std::vector<Skipped>& skipped,
                                            Progress& progress) {
  SweptFunctions built(plan.subjects.size() * targets.size());
  std::vector<std::string> obstacles(built.size());
  progress.begin("compiling", built.size());
  run_in_parallel(built.size(), options.threads, [&](std::size_t index) {
    const Subject& subject = plan.subjects[index / targets.size()];
    const SweepTarget& on = targets[index % targets.size()];
    try {
      if (auto kernel = plan.kernel_for(subject, targets.size() > 1);
          on.target->supports(kernel) && !(plan.user && on.recipe.spec.platform == "reference")) {
        built[index] = std::make_unique<SweptFunction>(
            subject, on.recipe, on.target, std::move(kernel), on.platforms.size(), plan.expression);
      } else if (!options.all) {
        obstacles[index] =
            fmt::format("it has no {} for {}{}",
                        plan.user ? plan.user->name : subject.operation->name, subject.format->name,
                        subject.rounding == Rounding::nearest ? "" : " with this rounding");
      }
    } catch (const Error& error) {
      obstacles[index] = error.what();
    }
    progress.advance();
  });
  throw_if_interrupted();
  std::vector<SweptFunctions> by_subject(plan.subjects.size());
  for (std::size_t index = 0; index < built.size(); ++index) {
    if (built[index]) {
      by_subject[index / targets.size()].push_back(std::move(built[index]));
    } else if (!obstacles[index].empty()) {
      skipped.push_back({targets[index % targets.size()].recipe.spec.text, obstacles[index]});
    }
  }
  std::erase_if(by_subject, [](const SweptFunctions& builds) { return builds.empty(); });
  return by_subject;
}

void describe_targets(Environment& environment, const std::vector<SweptFunctions>& by_subject) {
  for (const auto& builds : by_subject) {
    for (const auto& swept : builds) {
      auto& known = environment.compilers;
      const auto entry = std::ranges::find(known, swept->build().name(), &Compiler::target);
      if (entry == known.end()) {
        add_target(environment, swept->build());
      } else {
        std::ranges::copy(swept->module().vector_math(), std::back_inserter(entry->vector_math));
      }
    }
  }
}

std::vector<RunCondition> conditions_of(const Record& record, const Options& options,
                                        const SweepPlan& plan) {
  const auto& [request, environment] = std::tie(record.request, record.environment);
  std::vector<std::string> subjects;
  for (const Subject& subject : plan.subjects) {
    subjects.push_back(fmt::format("{} {} {}", subject.operation->name, subject.format->name,
                                   name_of(subject.rounding)));
  }
  const auto text = [](const auto& value) { return value ? fmt::format("{}", *value) : "none"; };
  std::vector<RunCondition> conditions{
      {"functions", join(subjects, ", ")},
      {"--range", text(request.range)},
      {"--max-ulp", text(request.max_ulp)},
      {"--seconds", text(request.seconds)},
      {"--cases", text(request.cases)},
      {"--seed", std::to_string(environment.seed)},
      {"filter", options.use_filter ? "on" : "off"},
      {"--function", text(request.function)},
      {"source", plan.user ? fingerprint(plan.user->source) : "none"},
      {"targets", ""}};
  const auto targets = conditions.size() - 1;
  // These are left out unless they are given, so that what version 1.0.0 stored still matches.
  if (request.second_range) {
    conditions.push_back({"--range b", *request.second_range});
  }
  if (request.exhaustive) {
    conditions.push_back({"--exhaustive", "on"});
  }
  for (const auto& compiler : environment.compilers) {
    conditions[targets].value += (conditions[targets].value.empty() ? "" : ", ") + compiler.target;
    conditions.push_back({"device of " + compiler.target, compiler.device});
    conditions.push_back(
        {"compiler of " + compiler.target, compiler.version + " " + join(compiler.command, " ")});
    // CUDA's code and filter owe nothing to the CPU's library, and OpenCL's code is its driver's.
    if (compiler.capability.empty()) {
      conditions.push_back(
          {"library of " + compiler.target, fmt::format("{} {} {}", compiler.driver, libm_name(),
                                                        join(environment.cpu_features, " "))});
    }
  }
  return conditions;
}

constexpr std::string_view code_of = "code of ";

}  // namespace

std::vector<RunCondition> code_conditions(const SweepSetup& setup) {
  std::vector<RunCondition> conditions;
  for (const Compiler& compiler : setup.record.environment.compilers) {
    std::string digests;
    for (const auto& builds : setup.by_subject) {
      for (const auto& swept : builds) {
        if (swept->build().name() == compiler.target) {
          digests += swept->module().code_digest();
        }
      }
    }
    if (!digests.empty()) {
      conditions.push_back({std::string(code_of) + compiler.target,
                            fingerprint(digests) + (compiler.libm ? " on " + *compiler.libm : "")});
    }
  }
  return conditions;
}

std::vector<RunCondition> all_conditions(const SweepSetup& setup) {
  auto all = setup.conditions;
  std::ranges::move(code_conditions(setup), std::back_inserter(all));
  return all;
}

bool is_about_code(const RunCondition& condition) { return condition.name.starts_with(code_of); }

SweepSetup set_up_sweep(const Options& options, const Part& part, Progress& progress) {
  SweepSetup setup{plan_sweep(options),
                   {.environment = describe_machine(options.seed), .request = options.request}};
  Record& record = setup.record;
  record.request.format = own_format_name(record.request.format);
  setup.targets = options.target
                      ? std::vector{*options.target}
                      : open_sweep_targets(record.request, options.spread, part, record.skipped);
  setup.by_subject = build_functions(setup.plan, setup.targets, options, record.skipped, progress);
  describe_targets(record.environment, setup.by_subject);
  setup.conditions = conditions_of(record, options, setup.plan);
  code_conditions(setup);  // The modules read their libraries now, before those can change.
  return setup;
}

}  // namespace ulpscope::sweep
