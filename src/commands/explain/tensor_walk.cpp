#include "src/commands/explain/tensor_walk.h"

#include <algorithm>

#include "device/model/tensor_core.h"
#include "reference/exact_sum.h"
#include "reference/measures.h"
#include "src/commands/explain/storage.h"
#include "src/judge/exact_dot.h"
#include "src/judge/tensor_allowance.h"
#include "src/targets/choice.h"
#include "src/targets/environment.h"
#include "src/targets/mma_machine.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

constexpr std::size_t most_terms = 256;

/// The one form that the request selects, on any generation.
MmaForm form_for(const Request& request, const Format& input, Rounding rounding) {
  const char* usual = input == f64 ? "f64" : "f32";
  if (input.is_integer()) {
    usual = "i32";
  }
  const Format& accumulator = any_format_named(request.accumulator.value_or(usual));
  const auto instruction = lower_case(request.instruction.value_or("mma.sync"));
  for (const TensorCore& row : all_tensor_cores()) {
    if (row.input == &input && row.form.accumulator == &accumulator &&
        row.form.instruction_name() == instruction && row.form.rounding == rounding) {
      return row.form;
    }
  }
  throw Error("no tensor core has {} for {} into {}{}; 'ulpscope check --op mma' lists the forms",
              excerpt(instruction), input.name, accumulator.name,
              rounding == Rounding::nearest ? "" : " in that rounding mode");
}

std::string describe(const MmaForm& form, const Datapath& path) {
  switch (path.scheme) {
    case Datapath::Scheme::fma_chain:
      return "the tensor core does a chain of fused multiply-adds";
    case Datapath::Scheme::integer:
      return form.saturates ? "the sum is exact and then clamped" : "the sum is exact modulo 2^32";
    default:
      return fmt::format(
          "the tensor core adds {} products at once, cuts each term {} bits below the largest "
          "exponent, and rounds "
          "the sum {}{}",
          path.block, path.aligned_bits,
          path.rounding == Rounding::zero ? "toward zero" : "to nearest",
          path.scheme == Datapath::Scheme::through_f16 ? "; c is added last" : "");
  }
}

/// Unlike that of `exact_dot`, a sum of integers is neither wrapped nor clamped.
Real true_sum(const MmaForm& form, std::span<const Word> operands) {
  if (!form.input->is_integer()) {
    return exact_dot(form, operands).exact;
  }
  ExactSum sum;
  sum.add(decode(*form.accumulator, operands.back()));
  for (std::size_t term = 0; term < operands.size() / 2; ++term) {
    sum.add_product(decode(*form.input, operands[term]),
                    decode(*form.input, operands[operands.size() / 2 + term]));
  }
  return sum.value();
}

MmaMachine machine_for(const TargetSpec& spec) {
  const auto modelled = modelled_capability(spec.platform);
  const auto device = device_number(spec.platform, "cuda");
  if ((!modelled && !device) || !spec.modes.empty() || !spec.raw_flags.empty()) {
    throw Error("mma runs on cuda or on a model such as sm_90, with no mode");
  }
  return modelled ? modelled_machine(*modelled) : real_machine(*device);
}

Evaluation outcome_on(const std::string& target, const MmaMachine& machine, const MmaForm& form,
                      const MmaCases& prefixes) {
  const Format& format = *form.accumulator;
  const TensorCore* model = find_tensor_core(machine.capability, form);
  if (std::ranges::count(machine.forms, form) == 0) {
    throw Error("it has no {} for {} into {}", form.instruction_name(), form.input->name,
                format.name);
  }
  const auto results = machine.open(form)(prefixes);
  const bool is_measured = machine.description.origin == Origin::measured;
  Evaluation outcome{target, is_measured ? "measured" : "modelled", to_hex(format, results.back())};
  bool is_as_modelled = model != nullptr;
  bool is_allowed = true;
  for (std::size_t step = 0; step < results.size(); ++step) {
    outcome.steps.push_back(to_hex(format, results[step]));
    if (!outcome.parts_at &&
        !same_but_for_payload(format, results[step], exact_dot(form, prefixes[step]).rounded)) {
      outcome.parts_at = step + 1;
    }
    const Word modelled = model != nullptr ? model_dot(form, model->path, prefixes[step])
                                           : exact_dot(form, prefixes[step]).rounded;
    if (!same_but_for_payload(format, results[step], modelled)) {
      is_as_modelled = false;
      is_allowed = is_allowed && may_depart_from_model(model, form, prefixes[step], results[step]);
    }
  }
  if (is_as_modelled) {
    outcome.notes = {describe(form, model->path)};
  }
  if (outcome.parts_at) {
    outcome.documented = is_allowed;
    const Kind of_model =
        format == f64 || format.is_integer() ? Kind::order_dependent : Kind::truncated_accumulation;
    outcome.causes = {std::string(name_of(is_as_modelled ? of_model : Kind::unexplained))};
  }
  return outcome;
}

std::vector<std::string> models_with(const MmaForm& form) {
  std::vector<std::string> targets;
  for (const TensorCore& row : all_tensor_cores()) {
    if (row.form == form) {
      targets.push_back(fmt::format("sm_{}", row.capability));
    }
  }
  return targets;
}

}  // namespace

std::pair<std::vector<TypedValue>, std::vector<TypedValue>> factors_in(
    const std::vector<Assignment>& assignments, const std::string& op, std::size_t most) {
  const auto a = std::ranges::find(assignments, "a", &Assignment::name);
  const auto b = std::ranges::find(assignments, "b", &Assignment::name);
  const auto with_c = op == "mma" ? std::ranges::count(assignments, "c", &Assignment::name) : 0;
  if (a == assignments.end() || b == assignments.end() || std::ssize(assignments) != 2 + with_c ||
      a->values.size() != b->values.size() || a->values.empty() || a->values.size() > most) {
    throw Error("{} takes a=[...] and b=[...] with equally many values, at most {}{}", op, most,
                op == "mma" ? ", and may take c=..." : "");
  }
  return {a->values, b->values};
}

void walk_tensor_cores(Record& record, const std::vector<Assignment>& assignments,
                       const Format& input, Rounding rounding) {
  const MmaForm form = form_for(record.request, input, rounding);
  const Format& format = *form.accumulator;
  const auto [a, b] = factors_in(assignments, "mma", most_terms);
  const auto stored = [&](const std::string& name, const TypedValue& value, const Format& in) {
    record.workings.values.push_back(describe_storage(name, value, in, Rounding::nearest));
    return static_cast<Word>(store(value, in, Rounding::nearest).bits);
  };
  const auto c = std::ranges::find(assignments, "c", &Assignment::name);
  if (c != assignments.end() && c->values.size() != 1) {
    throw Error("c takes one value");
  }
  const auto length = (a.size() + form.length() - 1) / form.length() * form.length();
  std::vector<Word> operands(2 * length + 1);
  operands.back() = c == assignments.end() ? 0 : stored("c", c->values.front(), format);
  MmaCases prefixes(length, 0);
  for (std::size_t term = 0; term < a.size(); ++term) {
    operands[term] = stored(fmt::format("a{}", term), a[term], input);
    operands[length + term] = stored(fmt::format("b{}", term), b[term], input);
    std::ranges::copy(operands, prefixes.append().begin());
    const Real sum = true_sum(form, operands);
    const auto rounded = round_to(format, sum, rounding);
    auto delivery = describe_delivery(
        format, sum,
        rounded.representable ? rounded
                              : Rounded{exact_dot(form, operands).rounded, 0, flag::overflow});
    record.workings.exact = rounded.representable ? std::optional(delivery.bits) : std::nullopt;
    record.workings.steps.push_back(
        {"mma", fmt::format("{0} + a{1}*b{1}", term == 0 ? "c" : "...", term), delivery});
    record.workings.exact_value = delivery.unrounded;
  }
  record.expression =
      fmt::format("c + a0*b0{} by {}", a.size() > 1 ? " + ..." : "", form.instruction_name());
  record.workings.result_format = format.name;
  const Real exact = true_sum(form, operands);
  for (const auto& recipe :
       chosen_recipes(record.request.targets, record.request.config, models_with(form))) {
    const auto& target = recipe.spec.text;
    try {
      const auto machine = machine_for(recipe.spec);
      auto& outcome = record.results.emplace_back(outcome_on(target, machine, form, prefixes));
      outcome.ulp_error = ResultError(format, *from_hex(outcome.got), exact).ulps_if_measured();
      add_target(record.environment, target, machine.description);
    } catch (const Error& error) {
      record.skipped.push_back({target, error.what()});
    }
  }
}

}  // namespace ulpscope::explain
