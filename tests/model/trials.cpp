#include "tests/model/trials.h"

#include <fmt/core.h>

#include "device/cuda/cuda_kernels.h"
#include "src/targets/operation_build.h"
#include "support/parallel.h"
#include "vectors/generator.h"

namespace ulpscope::test {
namespace {

Cases spread_over(const Generator& generator, const Subject& subject, std::size_t most) {
  // A matrix product's cases come in whole tiles.
  constexpr std::size_t run = tile_rows * tile_columns;
  if (generator.size() <= most) {
    return generator.cases(0, generator.size());
  }
  Cases cases(*subject.format, subject.operation->arity, most / run * run);
  for (std::size_t done = 0; done < cases.size(); done += run) {
    const auto some = generator.cases(generator.size() * done / most / run * run, run);
    for (std::size_t index = 0; index < run; ++index) {
      cases.set(done + index, some.operands(index));
    }
  }
  return cases;
}

void unify_nans(const Kernel& kernel, BitArray& results) {
  const Format& format = *kernel.result;
  const bool may_come_from_binary64 = format == f64 || kernel.operation.starts_with("program");
  for (std::size_t index = 0; may_come_from_binary64 && index < results.size(); ++index) {
    if (decode(format, results[index]).is_nan()) {
      results.set(index, encode(format, Real::nan()));
    }
  }
}

}  // namespace

Kernel kernel_of(const std::string& name, const Format& format, const std::string& statement) {
  return {
      .operation = name, .operand = &format, .result = &format, .arity = 4, .statement = statement};
}

std::vector<Trial> catalogue_trials(int capability, std::size_t most) {
  std::vector<Trial> trials;
  for (const Operation& operation : all_operations()) {
    for (const Format* format : all_formats()) {
      for (const Rounding rounding : required_roundings) {
        const Subject subject{&operation, format, rounding};
        const Kernel kernel = kernel_for(subject);
        if (operation.accepts(*format) && kernel.rounding == rounding &&
            cuda_supports(capability, kernel)) {
          trials.push_back(
              {fmt::format("{}_{}_{}", operation.name, format->name, name_of(rounding)), kernel,
               spread_over(Generator(operation, *format, 1, 1), subject, most)});
        }
      }
    }
  }
  return trials;
}

std::vector<KernelOutput> run_trials(const std::string& target, const std::vector<Trial>& trials) {
  constexpr std::size_t per_module = 100;
  const auto spec = parse_target(target);
  const auto opened = open_target(spec);
  std::vector<KernelOutput> outputs(trials.size());
  run_in_parallel((trials.size() + per_module - 1) / per_module, 0, [&](std::size_t part) {
    const std::size_t first = part * per_module;
    std::vector<Kernel> kernels;
    for (std::size_t index = first; index < std::min(first + per_module, trials.size()); ++index) {
      kernels.push_back(trials[index].kernel);
    }
    const auto module = opened->compile(kernels);
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      auto& output = outputs[first + index];
      output = module->run(kernels[index], trials[first + index].cases, false);
      unify_nans(kernels[index], output.results);
    }
  });
  return outputs;
}

}  // namespace ulpscope::test
