#include "src/commands/sweep/plan.h"

#include <algorithm>
#include <cctype>

#include "src/commands/sweep/agreement.h"
#include "src/commands/sweep/search.h"
#include "src/targets/names.h"
#include "src/targets/user_function.h"
#include "support/add_once.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::sweep {
namespace {

bool can_be_swept(const SweepPlan& plan, const Subject& subject) {
  if (!subject.operation->accepts(*subject.format)) {
    return false;
  }
  return InputSpace::is_enumerable(subject) ||
         (plan.exhaustive ? subject.operation->arity <= 2 && subject.format->width <= 64 &&
                                subject.result_format().width <= 64
                          : is_searchable(subject));
}

bool holds_finite_value(const Format& format, const ValueRange& range) {
  return std::ranges::any_of(std::array{false, true}, [&](bool negative) {
    const auto steps = steps_within(format, range, negative);
    return steps && steps->first <= format.max_steps;
  });
}

std::vector<const Operation*> whole_catalogue(const SweepPlan& plan, const Format& format,
                                              Rounding rounding) {
  std::vector<const Operation*> operations;
  for (const Operation& operation : all_operations()) {
    // In the wide formats that means the functions. The narrow ones have arithmetic, and CUDA's
    // own.
    const bool belongs =
        format.width >= 32
            ? twin_of(operation) != nullptr ||
                  (is_approximated(operation.family) && operation.arity == 2)
            : operation.family == Family::arithmetic || operation.family == Family::intrinsic;
    if (belongs && can_be_swept(plan, {&operation, &format, rounding})) {
      operations.push_back(&operation);
    }
  }
  return operations;
}

std::shared_ptr<const UserFunction> user_function(const Options& options) {
  const auto& request = options.request;
  if (!request.source && !request.function && (options.against.empty() || options.target)) {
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

/// A name that is no operation's is taken for a slip, and not for a variable.
const Operation& operation_against(const std::string& text, SweepPlan& plan) {
  if (trim(text) != "x" && std::ranges::all_of(trim(text), [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_';
      })) {
    return operation_named(text);
  }
  auto expression = std::make_shared<const TrueExpression>(text);
  if (expression->plain_call() != nullptr) {
    return *expression->plain_call();
  }
  plan.expression = std::move(expression);
  return plan.expression->operation();
}

void require_sweepable(const SweepPlan& plan, const Subject& subject) {
  const auto& [operation, format, rounding] = subject;
  if (!operation->accepts(*format)) {
    throw Error("{} does not take {} operands{}", operation->name, format->name,
                operation->accepts(f16) && operation->family == Family::intrinsic
                    ? "; give --format f16 or --format bf16"
                    : "");
  }
  if (!can_be_swept(plan, subject)) {
    throw Error(
        "{} in {} has too many inputs to try all. A search takes f32 and f64 functions of one or "
        "two operands, rounded to nearest, and --exhaustive takes ranges of one or two operands up "
        "to 64 bits; 'ulpscope check --op {} --level 3' samples it",
        operation->name, format->name, operation->name);
  }
  if ((plan.user || plan.expression) &&
      ((*format != f32 && *format != f64) || subject.result_format() != *format ||
       rounding != Rounding::nearest)) {
    throw Error(
        "your own function must take and return float (f32) or double (f64), rounded to nearest");
  }
  if (plan.ranges[1] && operation->arity != 2) {
    throw Error("--range b= is for a function of two operands, and {} has {}", operation->name,
                operation->arity);
  }
  if (plan.tries_every_input(subject) && (plan.subjects.empty() || plan.exhaustive)) {
    const InputSpace refuses_a_bad_range(subject, plan.ranges);
  }
  for (const auto& range : plan.ranges) {
    if (!plan.tries_every_input(subject) && range && !holds_finite_value(*format, *range)) {
      throw Error("--range holds no finite {} value", format->name);
    }
  }
}

}  // namespace

Kernel SweepPlan::kernel_for(const Subject& subject, bool is_compared) const {
  auto kernel = ulpscope::kernel_for(subject);
  if (user) {
    kernel.user = user;
    kernel.needs = Kernel::Needs::operators;
  }
  if (!tries_every_input(subject)) {
    kernel.judges = {{"search", ""}};
    return kernel;
  }
  const Filter filter = Filter::of(subject, expression.get());
  kernel.judges = filter.device_judges(subject);
  if (is_binary32_division(subject)) {
    kernel.judges.push_back({"quotients", filter.formula->source()});
  }
  if (auto judge = ResultComparer::device_judge(subject); judge && is_compared) {
    kernel.judges.push_back(std::move(*judge));
  }
  return kernel;
}

SweepPlan plan_sweep(const Options& options) {
  const auto& request = options.request;
  const Format& format = format_named(request.format);
  const Rounding rounding = rounding_named(request.rounding);
  const auto parsed = [](const std::optional<std::string>& range) {
    return range ? std::optional(parse_range(*range)) : std::nullopt;
  };
  SweepPlan plan{{},
                 {parsed(request.range), parsed(request.second_range)},
                 user_function(options),
                 nullptr,
                 request.exhaustive.value_or(false)};
  auto operations =
      options.all ? whole_catalogue(plan, format, rounding) : std::vector<const Operation*>{};
  std::erase_if(operations, [&](const Operation* operation) {
    return (options.among && std::ranges::count(*options.among, operation) == 0) ||
           (plan.ranges[1] && operation->arity != 2);
  });
  if (!options.against.empty()) {
    operations.push_back(&operation_against(options.against, plan));
  }
  for (const auto& name : request.ops) {
    operations.push_back(&operation_named(name));
  }
  if (operations.empty() && !options.among) {
    throw Error("name a function, such as 'ulpscope sweep exp', or give --all");
  }
  for (const Operation* operation : operations) {
    const Subject subject{operation, &format, rounding};
    require_sweepable(plan, subject);
    add_once(plan.subjects, subject);
  }
  if ((request.seconds || request.cases) && !plan.subjects.empty() &&
      std::ranges::all_of(plan.subjects,
                          [&](const Subject& one) { return plan.tries_every_input(one); })) {
    throw Error(
        "--seconds and --cases limit a search, but every input of {} in {} is tried; "
        "--range makes that shorter",
        plan.subjects.front().operation->name, format.name);
  }
  return plan;
}

}  // namespace ulpscope::sweep
