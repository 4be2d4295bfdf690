#include "src/sweep/sweep.h"

#include <algorithm>

#include "src/sweep/attribution.h"
#include "src/sweep/enumeration.h"
#include "src/sweep/search.h"
#include "src/targets/environment.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/interrupt.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr double default_search_seconds = 10;
constexpr double steps_per_function = 1e6;

struct OpenTarget {
  TargetSpec spec;
  std::shared_ptr<const Target> target;
};

using Specimens = std::vector<std::unique_ptr<Specimen>>;

/// With none named, the GPU if there is one and otherwise the host.
std::vector<OpenTarget> open_targets(const SweepRequest& request, std::vector<Skipped>& skipped) {
  const bool by_default = request.targets.empty();
  std::vector<TargetSpec> specs;
  for (const auto& text : by_default ? std::vector<std::string>{"cuda", "host"} : request.targets) {
    if (std::ranges::count(specs, text, &TargetSpec::text) == 0) {
      find_opener(specs.emplace_back(parse_target(text)));
    }
  }
  std::vector<OpenTarget> targets;
  for (const auto& spec : specs) {
    try {
      if (!by_default || targets.empty()) {
        targets.push_back({spec, find_opener(spec)(spec)});
      }
    } catch (const Error& error) {
      skipped.push_back({spec.text, error.what()});
    }
  }
  return targets;
}

/// For each subject, a specimen on each target that has it.
std::vector<Specimens> build_specimens(const SweepPlan& plan,
                                       const std::vector<OpenTarget>& targets,
                                       const SweepOptions& options, std::vector<Skipped>& skipped,
                                       Progress& progress) {
  Specimens built(plan.subjects.size() * targets.size());
  std::vector<std::string> obstacles(built.size());
  progress.begin("compiling", built.size());
  run_in_parallel(built.size(), options.threads, [&](std::size_t index) {
    const Subject& subject = plan.subjects[index / targets.size()];
    const auto& [spec, target] = targets[index % targets.size()];
    try {
      if (auto kernel = plan.kernel_for(subject);
          target->supports(kernel) && !(plan.user && spec.platform == "reference")) {
        built[index] = std::make_unique<Specimen>(subject, spec, target, std::move(kernel));
      } else if (!options.all) {
        obstacles[index] = fmt::format("it has no {} for {}",
                                       plan.user ? plan.user->name : subject.operation->name,
                                       subject.format->name);
      }
    } catch (const Error& error) {
      obstacles[index] = error.what();
    }
    progress.advance();
  });
  throw_if_interrupted();
  std::vector<Specimens> by_subject(plan.subjects.size());
  for (std::size_t index = 0; index < built.size(); ++index) {
    if (built[index]) {
      by_subject[index / targets.size()].push_back(std::move(built[index]));
    } else if (!obstacles[index].empty()) {
      skipped.push_back({targets[index % targets.size()].spec.text, obstacles[index]});
    }
  }
  std::erase_if(by_subject, [](const Specimens& specimens) { return specimens.empty(); });
  return by_subject;
}

void describe_targets(Environment& environment, const std::vector<Specimens>& by_subject) {
  for (const auto& specimens : by_subject) {
    for (const auto& specimen : specimens) {
      auto& known = environment.compilers;
      const auto entry =
          std::ranges::find(known, specimen->runner().spec().text, &Compiler::target);
      if (entry == known.end()) {
        add_target(environment, specimen->runner());
      } else {
        std::ranges::copy(specimen->module().vector_math(), std::back_inserter(entry->vector_math));
      }
    }
  }
}

/// Leaves out our own version, since a later one goes on from an earlier one's checkpoint.
std::string name_of_run(const SweepRecord& record, const SweepOptions& options,
                        const SweepPlan& plan) {
  std::string text = fmt::format("{} {} {} {}\n", record.environment.cpu, record.environment.libm,
                                 options.seed, options.use_filter);
  for (const auto& compiler : record.environment.compilers) {
    text += fmt::format("{} {} {} {}\n", compiler.target, compiler.device, compiler.version,
                        join(compiler.command, " "));
  }
  for (const Subject& subject : plan.subjects) {
    text += fmt::format("{} {} {}\n", subject.operation->name, subject.format->name,
                        name_of(subject.rounding));
  }
  const auto& request = record.request;
  return fingerprint(fmt::format("{}{} {} {} {} {}\n{}", text, request.range.value_or(""),
                                 request.max_ulp.value_or(-1), request.seconds.value_or(0),
                                 request.cases.value_or(0), request.function.value_or(""),
                                 plan.user ? plan.user->source : ""));
}

FunctionOutcome search_each(const Specimens& specimens, const SearchPlan& plan,
                            const std::function<void(double)>& advanced) {
  FunctionOutcome outcome;
  for (const auto& specimen : specimens) {
    if (interrupted()) {
      break;
    }
    auto& result = outcome.results.emplace_back(blank_result(*specimen));
    try {
      result = search(*specimen, plan, [&](double share) {
        advanced(share / static_cast<double>(specimens.size()));
      });
    } catch (const Error& error) {
      result.failure = error.what();
    }
  }
  return outcome;
}

/// A GPU sweeps a function in milliseconds, so the host settles several at once to keep up.
unsigned functions_at_once(const std::vector<Specimens>& by_subject, const SweepOptions& options,
                           unsigned threads) {
  const bool all_on_gpu =
      options.use_filter && std::ranges::all_of(by_subject, [](const Specimens& specimens) {
        return specimens.size() == 1 && specimens[0]->module().has_judges() &&
               twin_for(specimens[0]->subject()) != nullptr;
      });
  constexpr unsigned most = 16;  // Each holds 8 MB of summaries a few times over.
  return all_on_gpu
             ? std::clamp(static_cast<unsigned>(by_subject.size()), 1U, std::min(threads, most))
             : 1;
}

std::vector<std::string> shortfalls_of(const SweepRecord& record) {
  std::vector<std::string> shortfalls;
  for (const auto& [target, reason] : record.skipped) {
    // Only the default GPU may be missing with no harm done.
    const bool ran =
        std::ranges::count(record.environment.compilers, target, &Compiler::target) != 0;
    if (!record.request.targets.empty() || ran || record.environment.compilers.empty() ||
        target != "cuda") {
      shortfalls.push_back(fmt::format("{} could not run: {}", target, reason));
    }
  }
  if (record.interrupted) {
    shortfalls.emplace_back("interrupted; repeat the command with --resume to go on");
  } else if (record.results.empty() && shortfalls.empty()) {
    shortfalls.emplace_back("nothing was compared");
  }
  return shortfalls;
}

}  // namespace

bool SweepOutcome::has_finding() const {
  return std::ranges::any_of(
      record.results, [](const SweepResult& result) { return !findings_in(result).empty(); });
}

SweepOutcome run_sweep(const SweepOptions& options, Progress& progress) {
  const auto plan = plan_sweep(options);
  SweepOutcome done{{.environment = describe_machine(options.seed),
                     .request = options.request,
                     .results = {},
                     .agreement = {},
                     .skipped = {}},
                    {}};
  SweepRecord& record = done.record;
  const auto& request = record.request;
  const auto by_subject = build_specimens(plan, open_targets(request, record.skipped), options,
                                          record.skipped, progress);
  describe_targets(record.environment, by_subject);
  Checkpoint checkpoint(options.checkpoint, name_of_run(record, options, plan));
  if (options.resume) {
    checkpoint.resume();
  }

  const unsigned threads = options.threads == 0 ? available_cores() : options.threads;
  const unsigned at_once = functions_at_once(by_subject, options, threads);
  const EnumerationPlan every_input{plan.range, request.max_ulp, options.use_filter, options.seed,
                                    threads / at_once};
  const SearchPlan hunt{
      plan.range,
      request.cases ? request.seconds : request.seconds.value_or(default_search_seconds),
      request.cases,
      request.max_ulp,
      options.seed,
      threads};
  const auto advanced = [&](double share) {
    progress.advance(static_cast<std::uint64_t>(share * steps_per_function));
  };
  std::vector<FunctionOutcome> outcomes(by_subject.size());
  progress.begin("sweeping", by_subject.size() * static_cast<std::uint64_t>(steps_per_function));
  run_in_parallel(by_subject.size(), at_once, [&](std::size_t index) {
    const Subject& subject = by_subject[index].front()->subject();
    if (auto saved = checkpoint.progress_of(subject.operation->name).outcome;
        !saved.results.empty()) {
      outcomes[index] = std::move(saved);
      advanced(1);
      return;
    }
    const bool is_enumerable = InputSpace::is_enumerable(subject);
    outcomes[index] = is_enumerable
                          ? enumerate(by_subject[index], every_input, checkpoint, advanced)
                          : search_each(by_subject[index], hunt, advanced);
    if (is_enumerable || !interrupted()) {
      checkpoint.update(subject.operation->name, {outcomes[index], {}});
    }
  });
  progress.finish();

  record.interrupted = interrupted();
  record.interrupted ? checkpoint.save() : checkpoint.close();
  for (auto& [results, agreement, gpu_seconds] : outcomes) {
    std::ranges::move(results, std::back_inserter(record.results));
    std::ranges::move(agreement, std::back_inserter(record.agreement));
    done.gpu_seconds += gpu_seconds;
  }
  done.shortfalls = shortfalls_of(record);
  return done;
}

}  // namespace ulpscope
