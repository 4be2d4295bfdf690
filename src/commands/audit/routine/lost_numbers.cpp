#include "src/commands/audit/routine/lost_numbers.h"

#include <fmt/core.h>

#include "reference/measures.h"
#include "src/output/label.h"
#include "src/output/phrases.h"
#include "src/targets/environment.h"

namespace ulpscope::audit {
namespace {

using Inputs = Loss::Inputs;

std::optional<Loss> measured_loss(const Setting& setting, Trial trial, Inputs inputs) {
  if (trial.fault) {
    return std::nullopt;
  }
  Results results = measure(setting, trial.data);
  const auto number = lost_number_in(setting, trial.shape, results);
  if (!number) {
    return std::nullopt;
  }
  return Loss{std::move(trial), std::move(results), *number, inputs};
}

/// The trial's inputs, with ordinary values wherever no --range applies. Empty if none does.
std::optional<LaunchInputs> extreme_only_in_ranges(const Setting& setting, const Trial& trial) {
  const LaunchInputs ordinary = inputs_for(setting, trial.shape, {});
  LaunchInputs inputs = trial.inputs;
  bool has_range = false;
  for (std::size_t slot = 0; slot < inputs.size(); ++slot) {
    for (std::size_t index = 0; index < std::min(inputs[slot].size(), ordinary[slot].size());
         ++index) {
      if (!trial.is_read(slot) || setting.slots[slot].narrowest(index).is_integer()) {
        continue;
      }
      if (setting.wishes.slots[slot].range_of(index)) {
        has_range = true;
      } else {
        inputs[slot][index] = ordinary[slot][index];
      }
    }
  }
  return has_range ? std::optional(std::move(inputs)) : std::nullopt;
}

const char* inputs_phrase(Inputs inputs) {
  switch (inputs) {
    case Inputs::given:
      return "on your inputs";
    case Inputs::ordinary:
      return "on ordinary inputs";
    case Inputs::in_range:
      return "on inputs within your --range";
    case Inputs::extreme:
      break;
  }
  return "on some extreme inputs, though on no ordinary one that was tried";
}

}  // namespace

std::optional<LostNumber> lost_number_in(const Setting& setting, const LaunchShape& shape,
                                         const Results& results) {
  std::optional<LostNumber> found;
  for (std::size_t side = 1; side < results.size() && !found; ++side) {
    for_each_difference(setting, shape, results[0], setting.sides.all[side], results[side],
                        [&](const Difference& one) {
                          if (!found && std::isinf(one.ulps) &&
                              std::isfinite(one.first) != std::isfinite(one.other)) {
                            found = std::isfinite(one.first) ? LostNumber{one.entry, side, 0}
                                                             : LostNumber{one.entry, 0, side};
                          }
                        });
  }
  return found;
}

std::optional<Loss> loss_in(const Setting& setting, const LaunchShape& shape, const Draw& draw) {
  Trial trial = try_launch(setting, shape, draw);
  if (draw.given != nullptr || trial.fault) {
    return measured_loss(setting, std::move(trial), Inputs::given);
  }
  auto milder = extreme_only_in_ranges(setting, trial);
  if (is_ordinary(draw)) {
    return measured_loss(setting, std::move(trial), milder ? Inputs::in_range : Inputs::ordinary);
  }
  if (milder) {
    if (auto loss =
            measured_loss(setting, try_inputs(setting, trial.shape, draw, std::move(*milder)),
                          Inputs::in_range)) {
      return loss;
    }
  }
  return measured_loss(setting, std::move(trial), Inputs::extreme);
}

std::string loss_text(const Setting& setting, const Loss& loss, const Judgement& judgement,
                      const std::string& obstacle) {
  const auto& [entry, side, other] = loss.number;
  const auto name_of_side = [&](std::size_t number) {
    const Side& one = setting.sides.all[number];
    return fmt::format(
        "{} on {}", one.function.value_or(setting.job.source.name),
        labelled(one.build->name(), std::string(name_of(one.build->description().origin))));
  };
  const std::size_t version = setting.sides.all[side].version;
  const auto text = fmt::format(
      "{}, {} gives {} where {} gives a number", inputs_phrase(loss.inputs), name_of_side(side),
      result_at(setting, version, loss.results[side], entry).is_nan() ? "NaN" : "an infinity",
      name_of_side(other));
  if (!obstacle.empty()) {
    return fmt::format("{}. There is no verdict on whether the formulas agree: {}", text, obstacle);
  }
  auto reason = fmt::format("so most likely the failing side {}", ways_to_lose_a_number);
  if (!judgement.is_complete()) {
    reason = "but that output could not be checked";
  } else if (!judgement.runs[version]->outputs[0].value.is_finite()) {
    reason = "but that output has no finite exact value, so the number may be the wrong one";
  }
  return fmt::format("{}. The formulas agree in exact arithmetic wherever that was checked, {}",
                     text, reason);
}

}  // namespace ulpscope::audit
