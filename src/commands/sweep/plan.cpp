#include "src/commands/sweep/plan.h"

#include <algorithm>

#include "src/commands/sweep/search.h"
#include "src/targets/names.h"
#include "src/targets/user_function.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

bool can_be_swept(const Subject& subject) {
  return subject.operation->accepts(*subject.format) &&
         (InputSpace::is_enumerable(subject) || is_searchable(subject));
}

bool holds_finite_value(const Format& format, const ValueRange& range) {
  return std::ranges::any_of(std::array{false, true}, [&](bool negative) {
    const auto steps = steps_within(format, range, negative);
    return steps && steps->first <= format.max_steps;
  });
}

std::vector<const Operation*> whole_catalogue(const Format& format, Rounding rounding) {
  std::vector<const Operation*> operations;
  for (const Operation& operation : all_operations()) {
    const Subject subject{&operation, &format, rounding};
    // In the wide formats that means the functions; the narrow ones have only arithmetic.
    const bool belongs = format.width >= 32
                             ? twin_for({&operation, &f32}) != nullptr ||
                                   (is_approximated(operation.family) && operation.arity == 2)
                             : operation.family == Family::arithmetic;
    if (belongs && can_be_swept(subject)) {
      operations.push_back(&operation);
    }
  }
  return operations;
}

std::shared_ptr<const UserFunction> user_function(const Options& options) {
  const auto& request = options.request;
  if (!request.source && !request.function && options.against.empty()) {
    return nullptr;
  }
  if (!request.source || !request.function || options.against.empty() || !request.ops.empty() ||
      options.all) {
    throw Error(
        "to sweep your own function, give --source FILE --function NAME --against FUNCTION, and no "
        "other function");
  }
  return read_user_function(*request.source, *request.function);
}

}  // namespace

Kernel SweepPlan::kernel_for(const Subject& subject) const {
  auto kernel = ulpscope::kernel_for(subject);
  if (user) {
    kernel.user = user;
    kernel.needs = Kernel::Needs::operators;
  }
  if (const Twin* twin = twin_for(subject)) {
    kernel.judge = twin->device_judge();
  } else if (!InputSpace::is_enumerable(subject)) {
    kernel.judge.kind = DeviceJudge::Kind::search;
  }
  return kernel;
}

SweepPlan plan_sweep(const Options& options) {
  const auto& request = options.request;
  const Format& format = format_named(request.format);
  const Rounding rounding = rounding_named(request.rounding);
  SweepPlan plan{{},
                 request.range ? std::optional(parse_range(*request.range)) : std::nullopt,
                 user_function(options)};
  auto operations =
      options.all ? whole_catalogue(format, rounding) : std::vector<const Operation*>{};
  std::erase_if(operations, [&](const Operation* operation) {
    return options.among && std::ranges::count(*options.among, operation) == 0;
  });
  for (const auto& name : plan.user ? std::vector{options.against} : request.ops) {
    operations.push_back(&operation_named(name));
  }
  if (operations.empty() && !options.among) {
    throw Error("name a function, such as 'ulpscope sweep exp', or give --all");
  }
  for (const Operation* operation : operations) {
    const Subject subject{operation, &format, rounding};
    if (!operation->accepts(format)) {
      throw Error("{} does not take {} operands", operation->name, format.name);
    }
    if (!can_be_swept(subject)) {
      throw Error(
          "{} in {} has too many inputs to try all, and a search takes f32 and f64 functions of "
          "one or two "
          "operands, rounded to nearest; 'ulpscope check --op {} --level 3' samples it",
          operation->name, format.name, operation->name);
    }
    if (plan.user && ((format != f32 && format != f64) || subject.result_format() != format ||
                      rounding != Rounding::nearest)) {
      throw Error(
          "your own function must take and return float (f32) or double (f64), rounded to nearest");
    }
    if (InputSpace::is_enumerable(subject) && plan.subjects.empty()) {
      const InputSpace refuses_a_bad_range(subject, plan.range);
    }
    if (!InputSpace::is_enumerable(subject) && plan.range &&
        !holds_finite_value(format, *plan.range)) {
      throw Error("--range holds no finite {} value", format.name);
    }
    add_once(plan.subjects, subject);
  }
  if ((request.seconds || request.cases) && !plan.subjects.empty() &&
      std::ranges::all_of(plan.subjects, InputSpace::is_enumerable)) {
    throw Error(
        "--seconds and --cases limit a search, but every input of {} in {} is tried; "
        "--range makes that shorter",
        plan.subjects.front().operation->name, format.name);
  }
  return plan;
}

}  // namespace ulpscope::sweep
