#include "src/commands/vectors/write_vectors.h"

#include <algorithm>

#include "src/targets/environment.h"
#include "src/targets/named_targets.h"
#include "src/targets/names.h"
#include "support/error.h"
#include "support/files.h"
#include "support/inputs.h"
#include "support/parallel.h"
#include "vectors/file_name.h"
#include "vectors/generator.h"
#include "vectors/vector_file.h"

namespace ulpscope::vectors {
namespace {

Subject subject_of(const Options& options) {
  const std::filesystem::path path(options.output);
  if (VectorFile::lists_only_inputs(path)) {
    throw Error("{}: a .wc file has no place for results; end the name in .txt", options.output);
  }
  const auto hints = read_file_name(path.filename().string());
  const Format* format_by_name = hints.format != nullptr ? hints.format : &f32;
  const Subject subject{&operation_named(options.operation),
                        options.format.empty() ? format_by_name : &format_named(options.format),
                        options.rounding.empty() ? hints.rounding.value_or(Rounding::nearest)
                                                 : rounding_named(options.rounding)};
  require_file_subject(*subject.operation, *subject.format);
  const Subject named{hints.operation != nullptr ? hints.operation : subject.operation,
                      hints.format != nullptr ? hints.format : subject.format,
                      hints.rounding.value_or(subject.rounding)};
  if (named != subject) {
    throw Error(
        "{}: check would read a file of that name as {} {} with rounding {}; choose another",
        options.output, named.operation->name, named.format->name, name_of(named.rounding));
  }
  return subject;
}

std::string lines_for(OperationBuild& runner, const Subject& subject, const Cases& cases) {
  const auto output = runner.run(subject, cases, runner.description().has_exception_flags);
  std::string text;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    append_vector_line(text, subject, cases.operands(index), output.results[index],
                       output.flags.empty() ? std::nullopt : std::optional(output.flags[index]));
  }
  return text;
}

}  // namespace

Record run(const Options& options, Context& context) {
  const UsingContext using_context(context);
  Progress& progress = context.progress;
  const Subject subject = subject_of(options);
  const auto recipe =
      recipe_for(options.target, recipes_in(config_for({options.target}, options.config)));
  const TargetSpec& spec = recipe.spec;
  OperationBuild runner(recipe);
  if (!runner.supports(subject)) {
    throw Error("{} has no {} for {} with rounding {}", spec.text, subject.operation->name,
                subject.format->name, name_of(subject.rounding));
  }
  runner.add(subject);
  const Generator generator(*subject.operation, *subject.format, options.level, options.seed);
  const auto total = std::min(options.cases.value_or(generator.size()), generator.size());
  // Fewer cases are spread over the whole sequence, unevenly enough to meet every recipe.
  const auto case_number = [&](std::uint64_t index) {
    const auto start = static_cast<std::uint64_t>(Bits{index} * generator.size() / total);
    return start + Random(index).next() % (generator.size() / total);
  };

  const bool existed = std::filesystem::exists(options.output);
  OutputFile file(options.output);
  Record record{.environment = describe_machine(options.seed),
                .file = options.output,
                .target = spec.text,
                .origin = std::string(name_of(runner.description().origin)),
                .op = subject.operation->name,
                .format = std::string(subject.format->name),
                .rounding = std::string(name_of(subject.rounding)),
                .level = options.level};
  add_target(record.environment, runner);
  constexpr std::uint64_t batch = 4096;
  std::vector<std::string> texts(64);
  progress.begin("writing", total);
  while (record.cases < total && !record.interrupted) {
    const auto count = std::min<std::uint64_t>(texts.size() * batch, total - record.cases);
    const auto batches = (count + batch - 1) / batch;
    record.interrupted = !run_in_parallel(batches, options.threads, [&](std::size_t part) {
      const auto first = record.cases + part * batch;
      Cases cases(*subject.format, subject.operation->arity, std::min(batch, total - first));
      for (std::size_t index = 0; index < cases.size(); ++index) {
        cases.set(index, generator.cases(case_number(first + index), 1).operands(0));
      }
      texts[part] = lines_for(runner, subject, cases);
      progress.advance(cases.size());
    });
    for (std::size_t part = 0; part < batches && !record.interrupted; ++part) {
      file.write(texts[part]);
    }
    record.cases += record.interrupted ? 0 : count;
  }
  progress.finish();
  if (record.interrupted && (existed || record.cases == 0)) {
    throw Error("interrupted; {} is as it was", options.output);
  }
  require_no_input(options.output);
  file.commit();
  record.exhaustive = generator.is_exhaustive() && record.cases == generator.size();
  record.not_done.assign(record.interrupted ? 1 : 0, "interrupted");
  return record;
}

}  // namespace ulpscope::vectors
