#include "src/commands/devices/claims.h"

#include <algorithm>

#include "device/opencl/devices.h"
#include "reference/measures.h"
#include "src/commands/common/from_tally.h"
#include "src/judge/hypotheses.h"
#include "src/targets/operation_build.h"
#include "support/error.h"
#include "vectors/generator.h"

namespace ulpscope::devices {
namespace {

enum class Values : std::uint8_t { ordinary, subnormal, not_finite };

struct Probe {
  const char* claim;
  std::uint64_t bits;  // Of cl_device_fp_config, of which any makes the claim.
  Values values;
  std::vector<Subject> subjects;
};

std::vector<Probe> probes_for(const Format& format) {
  using namespace opencl;
  const auto op = [&](const char* name) { return Subject{find_operation(name), &format}; };
  // Conversions are the only operations for which OpenCL C can choose a rounding mode.
  const auto narrowing = [&](Rounding rounding) {
    return Subject{find_operation("to_" + std::string(format.name)), format == f16 ? &f32 : &i64,
                   rounding};
  };
  std::vector<Probe> probes{
      {"arithmetic", ~std::uint64_t{0}, Values::ordinary, {op("less")}},
      {"denormals", denormals, Values::subnormal, {op("add"), op("mul")}},
      {"infinities and NaNs", infinities_and_nans, Values::not_finite, {op("add"), op("mul")}},
      {"round to nearest", round_to_nearest, Values::ordinary, {op("add"), op("mul")}},
      {"round to zero", round_to_zero, Values::ordinary, {narrowing(Rounding::zero)}},
      {"round up and down",
       round_to_infinity,
       Values::ordinary,
       {narrowing(Rounding::up), narrowing(Rounding::down)}},
      {"FMA", fused_multiply_add, Values::ordinary, {op("fma")}}};
  if (format == f32) {
    probes.push_back({"correct div and sqrt",
                      correctly_rounded_divide_sqrt,
                      Values::ordinary,
                      {op("div"), op("sqrt")}});
  }
  return probes;
}

Values values_in(const Subject& subject, const std::vector<Bits>& operands,
                 const Expected& expected) {
  const Format& format = *subject.format;
  if (!std::ranges::all_of(operands, [&](Bits bits) { return decode(format, bits).is_finite(); }) ||
      !decode(subject.result_format(), expected.rounded.bits).is_finite()) {
    return Values::not_finite;
  }
  const bool is_tiny = !subject.result_format().is_integer() &&
                       expected.exact.is_below_normal(subject.result_format());
  return is_tiny || has_subnormal(format, operands) ? Values::subnormal : Values::ordinary;
}

std::optional<Witness> first_miss(Module& module, const Subject& subject, Values values) {
  const Generator generator(*subject.operation, *subject.format, 1, 1);
  const auto cases = generator.cases(0, std::min<std::uint64_t>(generator.size(), max_batch));
  const auto results = module.run(kernel_for(subject), cases, false).results;
  const auto expected = evaluate(subject, cases);
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Bits correct = expected[index].rounded.bits;
    if (!same_value(subject.result_format(), results[index], correct) &&
        values_in(subject, cases.operands(index), expected[index]) == values) {
      return witness_of(subject, Example{index, cases.operands(index), results[index], correct});
    }
  }
  return std::nullopt;
}

/// Null if it does not build.
Module* module_for(TargetBuild& build, const Format& format, const std::vector<Probe>& probes) {
  const std::string group(format.name);
  for (const Probe& probe : probes) {
    for (const Subject& subject : probe.subjects) {
      build.add_kernel(kernel_for(subject), group);
    }
  }
  try {
    return &build.module(group);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace

std::vector<Claim> test_claims(const std::string& platform) {
  const auto info = opencl::device(device_number(platform, "opencl").value_or(0));
  // A canary would refuse the very device that breaks a claim.
  TargetBuild build(recipe_for(platform + ":strict", {}), Canary::in_none);
  build.target();  // A device that does not open has broken no claim.
  std::vector<Claim> claims;
  for (const auto& [format, config] :
       {std::pair{&f16, info.f16_config}, {&f32, info.f32_config}, {&f64, info.f64_config}}) {
    const auto probes = probes_for(*format);
    Module* const module = config != 0 ? module_for(build, *format, probes) : nullptr;
    if (!module) {
      claims.push_back({std::string(format->name), probes[0].claim, config != 0,
                        config != 0 ? std::optional(false) : std::nullopt});
      continue;
    }
    for (const auto& [name, bits, values, subjects] : probes) {
      Claim& claim =
          claims.emplace_back(Claim{std::string(format->name), name, (config & bits) != 0});
      for (auto subject = subjects.begin(); subject != subjects.end() && !claim.witness;
           ++subject) {
        claim.witness = first_miss(*module, *subject, values);
        claim.op = claim.witness ? std::optional(subject->operation->name) : std::nullopt;
      }
      claim.observed = !claim.witness;
    }
  }
  return claims;
}

}  // namespace ulpscope::devices
