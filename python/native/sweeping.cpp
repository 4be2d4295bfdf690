#include <algorithm>

#include "device/host/machine.h"
#include "python/native/calls.h"
#include "python/native/requests.h"
#include "reference/measures.h"
#include "src/commands/sweep/sweep.h"
#include "src/targets/reference_target.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::python {
namespace {

/// Has Python run the one kernel that is swept. The others are the canary's, which tests compiler
/// flags. A callable has none, so the reference answers those and no trait is seen.
class CallableExecutable : public Executable {
 public:
  CallableExecutable(Calls& calls, Kernel swept) : calls_(calls), swept_(std::move(swept)) {}

  LaunchResult run(const Launch& launch) override {
    const Argument& operands = launch.arguments.at(1);
    if (launch.entry != swept_.operation || operands.format != swept_.operand) {
      return reference_->executable().run(launch);
    }
    const auto results = launch.arguments.at(2).bytes;
    const bool counts = operands.kind == ArgumentKind::counting;
    if (launch.cases > 0) {
      calls_.ask({0, launch.cases, operands.number, counts ? nullptr : operands.bytes.data(),
                  results.data()},
                 results.size());
    }
    return {};
  }

 private:
  Calls& calls_;
  Kernel swept_;
  std::unique_ptr<Module> reference_ = open_reference()->compile({});
};

class CallableTarget : public Target {
 public:
  CallableTarget(Calls& calls, const Placement& placement)
      : calls_(calls),
        description_{.device = placement.gpu.empty() ? cpu_name() : placement.gpu,
                     .capability = placement.capability,
                     .compiler = "called with arrays of " + placement.library} {}

  const TargetDescription& description() const override { return description_; }
  bool supports(const Kernel& /*kernel*/) const override { return true; }
  Expectation expectation() const override { return {}; }

  std::unique_ptr<Module> compile(const std::vector<Kernel>& kernels) const override {
    return std::make_unique<Module>(std::make_unique<CallableExecutable>(calls_, kernels.front()),
                                    [](const Kernel& kernel) { return kernel.operation; });
  }

  std::unique_ptr<Target> with_flags(const std::vector<std::string>& /*flags*/) const override {
    throw Error("a callable has no compiler flags");
  }

 private:
  Calls& calls_;
  TargetDescription description_;
};

sweep::Options options_for(const SweepRequest& request, const Placement& placement, Calls& calls) {
  sweep::Options options;
  if (request.against.find_first_of("()+-*/^:") == std::string::npos) {
    options.request.ops = {request.against};
  } else {
    options.against = request.against;
  }
  options.request.targets = {placement.target};
  options.request.format = request.format;
  options.request.range = request.range;
  options.request.max_ulp = request.max_ulp;
  options.request.seconds = request.seconds;
  options.request.cases = request.cases;
  options.seed = request.seed;
  options.threads = request.threads;
  options.target = {TargetRecipe{{placement.target, placement.target, {}, {}}},
                    std::make_shared<CallableTarget>(calls, placement),
                    {placement.target}};
  return options;
}

/// What is wrong with a result on the face of it, if that is more than the size of its error.
std::string special_kind_of(const Witness& witness, const Format& format) {
  const Real got = decode(format, from_hex(witness.got).value_or(0));
  const Real expected = decode(format, from_hex(witness.expected).value_or(0));
  if (!got.is_finite() || !expected.is_finite()) {
    return "class-change";
  }
  return got.is_zero() && expected.is_zero() ? "signed-zero" : "";
}

/// Nothing is known of a callable but its results, so it has no bound, no source and no cause.
void keep_what_was_measured(sweep::SweepResult& result) {
  result.bound.reset();
  if (result.census && result.census->profile) {
    std::ranges::fill(result.census->profile->allowed, INFINITY);
  }
  std::vector<Deviation> special;
  for (const Deviation& deviation : result.deviations) {
    const auto kind = special_kind_of(deviation.witness, *find_format(result.result_format));
    if (const auto same = std::ranges::find(special, kind, &Deviation::kind);
        same != special.end()) {
      same->count += deviation.count;
    } else if (!kind.empty()) {
      special.push_back({kind, deviation.count, false, "", "", deviation.witness, {}});
    }
  }
  result.deviations = std::move(special);
}

}  // namespace

std::string signature_for(const SweepRequest& request) {
  Calls unused;
  const Subject subject = sweep::plan_sweep(options_for(request, {}, unused)).subjects.at(0);
  return fmt::format("{} {} {} {}", subject.operation->arity, subject.format->name,
                     subject.format->storage_bytes(), subject.result_format().name);
}

std::string answer(const SweepRequest& request, const Placement& placement, Calls& calls) {
  auto record = sweep::run(options_for(request, placement, calls), current_context());
  if (!record.not_done.empty()) {
    throw Error("{}", join(record.not_done, "; "));
  }
  record.request.function = request.function;
  for (Compiler& compiler : record.environment.compilers) {
    compiler.canary.clear();
  }
  for (sweep::SweepResult& result : record.results) {
    result.function = request.function;
    keep_what_was_measured(result);
  }
  return record_as_json(record);
}

}  // namespace ulpscope::python
