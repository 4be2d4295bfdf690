#include "src/commands/atlas/atlas.h"

#include <malloc.h>

#include <algorithm>
#include <future>

#include "src/commands/atlas/baseline.h"
#include "src/commands/atlas/condensing.h"
#include "src/commands/check/check.h"
#include "src/commands/common/result_words.h"
#include "src/commands/common/skipped.h"
#include "src/commands/sweep/attribution.h"
#include "src/commands/sweep/filter_check.h"
#include "src/commands/sweep/mpi.h"
#include "src/commands/sweep/setup.h"
#include "src/commands/sweep/sweep.h"
#include "src/output/read_record.h"
#include "src/targets/environment.h"
#include "src/targets/named_targets.h"
#include "src/targets/names.h"
#include "src/targets/platforms.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::atlas {
namespace {

/// The parts of an atlas, each a run of check or sweep.
class Survey {
 public:
  Survey(const Options& options, const AtlasPlan& plan, Record& record, Progress& progress)
      : options_(options), plan_(plan), record_(record), progress_(progress) {}

  void check_operations() {
    // The modes that narrow operands change only products.
    for (const bool narrowing : {false, true}) {
      check::Request request;
      for (const Operation* operation : plan_.operations) {
        if (!narrowing || operation->family == Family::matrix) {
          request.ops.push_back(operation->name);
        }
      }
      for (const auto& mode : plan_.modes) {
        if (plan_.narrows_operands(mode) == narrowing) {
          request.targets.push_back(plan_.target(mode));
        }
      }
      if (!request.ops.empty() && !request.targets.empty()) {
        keep_checked(
            check(narrowing ? "products of narrowed operands" : "hard cases of each operation",
                  request),
            atlas_part::operations);
      }
    }
  }

  void check_tensor_cores() {
    if (plan_.has_mode("default")) {
      keep_checked(check("tensor cores", {{plan_.platform}, {"mma"}, {}, {}, {}, 1, {}}),
                   atlas_part::tensor_cores);
    }
  }

  /// Each mode is compiled, by half of the threads, while the GPU sweeps the one before.
  void sweep_all_inputs() {
    auto modes = plan_.modes;
    std::erase_if(modes, [&](const std::string& mode) { return plan_.narrows_operands(mode); });
    const auto compiling = [&](const std::string& mode) {
      auto options = sweep_of(mode, f32, 1, 1);
      options.threads = ((options.threads == 0 ? available_cores() : options.threads) + 1) / 2;
      return std::async(std::launch::async, [options, &context = current_context()] {
        const UsingContext using_context(context);
        Progress unseen;
        return set_up_sweep(options, {}, unseen);
      });
    };
    std::future<sweep::SweepSetup> next;
    for (std::size_t index = 0; index < modes.size(); ++index) {
      announce("all binary32 inputs on " + plan_.target(modes[index]));
      const auto options = sweep_of(modes[index], f32, 1, 1);
      auto setup = next.valid() ? next.get() : set_up_sweep(options, {}, progress_);
      if (index + 1 < modes.size()) {
        next = compiling(modes[index + 1]);
      }
      keep_sweep(options, setup, atlas_part::sweeps);
      malloc_trim(0);  // Each thread's heap would otherwise keep the most that NVRTC ever took.
    }
  }

  /// Every pair of significands, for each of the three ways in which CUDA divides.
  void sweep_all_quotients() {
    for (const auto& [mode, name] :
         {std::pair{"default", "div"}, {"approx-div", "div"}, {"default", "__fdividef"}}) {
      if (plan_.has_mode(mode) &&
          std::ranges::count(plan_.operations, name, &Operation::name) != 0) {
        announce(fmt::format("all pairs from 1 to 2 for {} on {}", name, plan_.target(mode)));
        auto options = sweep_of(mode, f32, 2, 2);
        options.all = false;
        options.request.ops = {name};
        options.request.range = options.request.second_range = "1:2";
        options.request.exhaustive = true;
        auto setup = set_up_sweep(options, {}, progress_);
        keep_sweep(options, setup, atlas_part::divisions);
      }
    }
  }

  /// A search takes another path each time, so with a baseline its worst cases run instead.
  void search(const std::optional<Record>& baseline) {
    for (const Format* format : {&f32, &f64}) {
      if (plan_.has_mode("default")) {
        announce(fmt::format("worst cases in {}", format->name));
        auto options = sweep_of("default", *format, *format == f32 ? 2 : 1, 2);
        options.request.seconds = options_.request.seconds.value_or(default_atlas_seconds);
        keep(baseline ? replay(options, *baseline) : sweep::run(options, current_context()),
             atlas_part::searches);
      }
    }
  }

  void model_capabilities() {
    check::Request request;
    request.targets = expand_target("sm_*");
    auto models = check("every compute capability's model", request);
    std::ranges::move(models.skipped, std::back_inserter(record_.skipped));
    if (const auto& compilers = record_.environment.compilers;
        plan_.has(atlas_part::operations) && plan_.has_mode("default") && !compilers.empty() &&
        compilers.front().origin == "measured" && !compilers.front().capability.empty()) {
      models.environment.compilers.push_back(compilers.front());
      std::ranges::move(in_default_mode_, std::back_inserter(models.results));
    }
    throw_if_interrupted();
    record_.capabilities = check::capability_grid(models);
  }

 private:
  void announce(const std::string& stage) const {
    throw_if_interrupted();
    progress_.finish();
    options_.announce(stage);
  }

  check::Record check(const std::string& stage, check::Request request) const {
    announce(stage);
    request.config = record_.request.config;
    return check::run({request, {}, record_.environment.seed, "", options_.threads},
                      current_context());
  }

  sweep::Options sweep_of(const std::string& mode, const Format& format, std::size_t least_arity,
                          std::size_t most_arity) const {
    sweep::Options options;
    options.request.targets = {plan_.target(mode)};
    options.request.config = record_.request.config;
    options.request.format = format.name;
    options.all = true;
    options.among = plan_.operations;
    std::erase_if(*options.among, [&](const Operation* operation) {
      return operation->arity < least_arity || operation->arity > most_arity;
    });
    options.seed = record_.environment.seed;
    options.threads = options_.threads;
    return options;
  }

  sweep::Record replay(const sweep::Options& options, const Record& baseline) const {
    auto setup = set_up_sweep(options, {}, progress_);
    for (const sweep::SweptFunctions& builds : setup.by_subject) {
      sweep::SweptFunction& swept = *builds.front();
      auto result = blank_result(swept);
      const auto old = std::ranges::find_if(baseline.results, [&](const AtlasResult& one) {
        return one.part == atlas_part::searches && one.op == result.op &&
               one.format == result.format && one.worst;
      });
      if (old == baseline.results.end()) {
        continue;
      }
      std::vector<Bits> operands;
      for (const auto& input : old->worst->inputs) {
        const auto bits = from_hex(input);
        if (bits && *bits >> swept.subject().format->width == 0) {
          operands.push_back(*bits);
        }
      }
      if (operands.size() != swept.subject().operation->arity) {
        throw Error("{}: the worst case of {} is not one of its inputs", options_.baseline,
                    describe_subject(*old));
      }
      const auto judged = swept.run_and_judge({operands}).front();
      result.cases = 1;
      result.lower_bound = true;
      result.max_ulp_error = judged.verdict.ulp_error;
      result.max_ulp_distance = judged.verdict.distance;
      result.worst = witness_of(swept.subject(), judged);
      setup.record.results.push_back(std::move(result));
    }
    return std::move(setup.record);
  }

  void keep_sweep(const sweep::Options& options, sweep::SweepSetup& setup, const char* part) {
    try {
      keep(run_set_up(options, setup, progress_), part);
    } catch (const sweep::FilterFailure& failure) {
      add_once(record_.skipped, {options.request.targets.front(), failure.what()});
    }
  }

  void keep_checked(check::Record run, const char* part) {
    // A model's whole products have no counterpart on a GPU's ordinary units.
    std::erase_if(run.results,
                  [](const Result& result) { return result.study && !result.study->tensor; });
    std::ranges::copy_if(run.results, std::back_inserter(in_default_mode_),
                         [&](const Result& result) { return result.target == plan_.platform; });
    keep(run, part);
  }

  template <class AnyRecord>
  void keep(const AnyRecord& run, const char* part) {
    auto compilers = std::move(record_.environment.compilers);
    for (const Compiler& compiler : run.environment.compilers) {
      if (std::ranges::count(compilers, compiler.target, &Compiler::target) == 0) {
        compilers.push_back(compiler);
      }
    }
    if (!record_.environment.gpu) {
      record_.environment = run.environment;
    }
    record_.environment.compilers = std::move(compilers);
    for (const auto& result : run.results) {
      record_.results.push_back(condensed(result, part));
    }
    for (const Skipped& skipped : run.skipped) {
      add_once(record_.skipped, skipped);
    }
  }

  const Options& options_;
  const AtlasPlan& plan_;
  Record& record_;
  Progress& progress_;
  std::vector<Result> in_default_mode_;  // For the measured column of the capabilities.
};

}  // namespace

std::vector<std::string> shortfalls_of(const Record& record) {
  if (record.interrupted) {
    return {"interrupted"};
  }
  auto shortfalls = shortfalls_of(record.skipped);
  const auto require = [&](const std::vector<std::string>& names, const auto& is_about) {
    for (const auto& given : names) {
      const auto name = lower_case(trim(given));
      if (name != atlas_part::capabilities &&
          std::ranges::none_of(record.results,
                               [&](const AtlasResult& result) { return is_about(result, name); })) {
        shortfalls.push_back(fmt::format("nothing ran for {}", name));
      }
    }
  };
  require(record.request.parts,
          [](const auto& result, const auto& name) { return result.part == name; });
  require(record.request.modes,
          [](const auto& result, const auto& name) { return mode_of(result) == name; });
  require(record.request.ops, [](const auto& result, const auto& name) {
    return std::ranges::count(operations_named(name), result.op, &Operation::name) != 0;
  });
  if (shortfalls.empty() && record.results.empty() && !record.capabilities) {
    shortfalls.emplace_back("nothing was compared");
  }
  return shortfalls;
}

Record run(const Options& options, Context& context) {
  const UsingContext using_context(context);
  Progress& progress = context.progress;
  if (sweep::mpi::is_launched()) {
    throw Error("an atlas is made by one process; start it without mpirun");
  }
  const auto baseline = options.baseline.empty()
                            ? std::nullopt
                            : std::optional(read_record<Record>(options.baseline));
  Record record{describe_machine(baseline ? baseline->environment.seed : check::default_seed),
                options.request};
  record.request.config = config_for({options.request.platform}, options.request.config);
  const auto plan = plan_atlas(record.request, baseline.has_value());
  Survey survey(options, plan, record, progress);
  try {
    for (const auto& part : plan.parts) {
      if (part == atlas_part::operations) {
        survey.check_operations();
      } else if (part == atlas_part::tensor_cores) {
        survey.check_tensor_cores();
      } else if (part == atlas_part::sweeps) {
        survey.sweep_all_inputs();
      } else if (part == atlas_part::divisions) {
        survey.sweep_all_quotients();
      } else if (part == atlas_part::searches) {
        survey.search(baseline);
      } else {
        survey.model_capabilities();
      }
    }
    throw_if_interrupted();
  } catch (const Interrupted&) {
    record.interrupted = true;
  }
  progress.finish();
  record.not_done = shortfalls_of(record);
  if (baseline && !record.interrupted && !record.results.empty()) {
    compare_with_baseline(*baseline, options.baseline, plan, record);
  }
  return record;
}

}  // namespace ulpscope::atlas
