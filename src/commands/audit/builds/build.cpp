#include "src/commands/audit/builds/build.h"

#include <algorithm>

#include "device/cuda_only.h"
#include "support/context.h"

namespace ulpscope::audit {
namespace {

constexpr std::chrono::seconds device_patience{10};

/// The time that the quickest CPU took for all the cases.
double seconds_on_cpu(std::span<const Answers* const> answers) {
  const auto quickest = std::ranges::min_element(answers, {}, &Answers::seconds);
  return quickest == answers.end() ? 0 : (*quickest)->seconds();
}

/// A model runs hundreds of cases side by side, and each about ten times as slowly as a CPU.
double patience_of_model(double patience, double seconds_per_case) {
  constexpr double least = 0.25;
  return std::min(std::max({least, 2 * patience, 4000 * seconds_per_case}),
                  static_cast<double>(device_patience.count()));
}

Cases cases_of(const Signature& signature, const Points& points,
               std::span<const std::size_t> indices, std::size_t arity) {
  Cases cases(u64, arity, indices.size());
  std::vector<Bits> operands(arity);
  for (std::size_t index = 0; index < indices.size(); ++index) {
    signature.pack_inputs(points[indices[index]], operands);
    cases.set(index, operands);
  }
  return cases;
}

Kernel kernel_of(const AuditedFunction& function, const TargetRecipe& recipe) {
  return kernel_for_function(recipe.is_cpu() ? function.for_cpu : function.for_gpu);
}

std::shared_ptr<const Target> open_for(const AuditedFunction& function,
                                       const TargetRecipe& recipe) {
  if (const auto obstacle = function.obstacles.find(recipe.spec.text);
      obstacle != function.obstacles.end()) {
    throw Error("{}", obstacle->second);
  }
  auto target = recipe.open();
  if (!target->supports(kernel_of(function, recipe))) {
    throw Error("it cannot run a user's function");
  }
  return target;
}

}  // namespace

Build::Build(const AuditedFunction& function, const TargetRecipe& recipe)
    : TargetBuild(recipe, Canary::not_in_controls, [&] { return open_for(function, recipe); }),
      function_(function),
      kernel_(kernel_of(function, recipe)) {
  add_kernel(kernel_);
  compile();
}

Build::Build(const Build& original, const FlagChange& change)
    : TargetBuild(original, change), function_(original.function_), kernel_(original.kernel_) {
  compile();
}

std::unique_ptr<TargetBuild> Build::new_control(const FlagChange& change) const {
  return std::unique_ptr<Build>(new Build(*this, change));
}

void Build::compile() {
  try {
    module();
  } catch (const Unfaithful&) {
    is_unfit_ = true;
  } catch (const Error& error) {
    remember_failure(error);
  }
}

Answers Build::run(const Points& points, double patience, std::span<const Answers* const> before) {
  if (points.count != 1 || patience < full_patience) {
    return run_anew(points, patience, before);
  }
  // A point that is being explained is run many times, and each wait for it would be as long.
  std::unique_lock lock(slow_points_mutex_);
  if (const auto known = slow_points_.find(points.all); known != slow_points_.end()) {
    const auto& [waited, answers] = known->second;
    if (waited >= patience || answers.finished(0)) {
      return answers;
    }
  }
  lock.unlock();
  const auto began = std::chrono::steady_clock::now();
  auto answers = run_anew(points, patience, before);
  if (answers.was_run(0) &&
      std::chrono::steady_clock::now() - began > std::chrono::duration<double>(full_patience / 4)) {
    lock.lock();
    slow_points_[points.all] = {patience, answers};
  }
  return answers;
}

Answers Build::run_anew(const Points& points, double patience,
                        std::span<const Answers* const> before) {
  Answers answers(points.count, function_.outputs.size());
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < points.count; ++index) {
    if (recipe().is_cpu() ||
        std::ranges::all_of(before, [&](const Answers* other) { return other->finished(index); })) {
      indices.push_back(index);
    }
  }
  Kernel kernel = kernel_;
  const bool is_model = is_open() && description().origin == Origin::modelled;
  const double cpu_seconds = seconds_on_cpu(before);
  kernel.patience_seconds =
      is_model ? patience_of_model(patience, cpu_seconds / static_cast<double>(points.count))
               : patience;
  const bool is_device = !recipe().is_cpu() && !is_model;
  if (is_device) {
    kernel.limit = device_patience;
  }
  try {
    for (std::span rest(indices); !rest.empty() && failure().empty();) {
      const auto part = rest.first(std::min(rest.size(), batch_limit(kernel)));
      const auto cases = cases_of(function_.signature(), points, part, kernel.arity);
      answers.take(module().run(kernel, cases, false), function_.outputs, part);
      rest = rest.subspan(part.size());
    }
  } catch (const Error& error) {
    throw_if_interrupted();
    const bool has_hung = is_device && dynamic_cast<const NoAnswer*>(&error) != nullptr;
    // What stops a model is a limit of ours. One thread of a GPU can be 200 times as slow as a CPU.
    const bool may_be_slow = std::min(cpu_seconds, 2 * patience) * 200 > device_patience.count();
    is_unfit_ = is_model || (has_hung && may_be_slow);
    if (has_hung) {
      remember_failure(
          Error("it gave no answer in {} s; a loop that ends on the CPU may not end there",
                device_patience.count()));
    } else {
      remember_failure(error);
    }
  }
  return answers;
}

const MacroValues& Build::macros() {
  const std::lock_guard lock(sources_mutex_);
  if (!macros_) {
    macros_ = macros_of(function_, recipe(), description());
  }
  return *macros_;
}

const AuditedFunction& Build::source_under(const MacroValues& macros) {
  const std::lock_guard lock(sources_mutex_);
  if (!sources_.contains(macros)) {
    AuditedFunction source = function_;
    source.points = std::vector<Words>{};
    read_program_under(source, macros);
    sources_.emplace(macros, std::move(source));
  }
  return sources_.at(macros);
}

std::optional<Real> Build::own_result(const Operation& operation, const Format& format,
                                      std::span<const Real> operands) {
  library_once_.run([&] { library_ = std::make_unique<TargetLibrary>(*this, *function_.program); });
  return library_->result_of(operation, format, operands);
}

}  // namespace ulpscope::audit
