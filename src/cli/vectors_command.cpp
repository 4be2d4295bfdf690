#include <unistd.h>

#include "src/cli/outputs.h"
#include "src/commands/vectors/write_vectors.h"
#include "src/targets/named_targets.h"
#include "support/streams.h"
#include "vectors/generator.h"

namespace ulpscope {
namespace {

ExitStatus run(const vectors::Options& options, const Outputs& outputs) {
  check_destinations({options.output, outputs.json},
                     {config_for({options.target}, options.config).value_or("")});
  const auto record = vectors::run(options, current_context());
  write_outputs(record, outputs);
  if (stream_named(options.output) != STDOUT_FILENO) {
    tell(record, outputs);
  }
  return conclude(record.not_done, false);
}

}  // namespace

Command vectors_command() {
  const auto given = std::make_shared<std::pair<vectors::Options, Outputs>>();
  auto& [vectors, outputs] = *given;
  Command command{"vectors", "Write hard test cases with their correct results"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  options.text("op", "NAME", vectors.operation, "The operation; 'ulpscope check --help' lists them")
      .offer(operation_choices)
      .required = true;
  options
      .text("--format", "NAME", vectors.format,
            "Operand format (default: from the file's name, or f32)")
      .offer(format_choices);
  options
      .text("--rounding", "NAME", vectors.rounding,
            "nearest, zero, up, down or away (default: from the file's name, or nearest)")
      .offer(reference_rounding_choices);
  options.text("-o,--output", "FILE", vectors.output,
               "The file to write (default: standard output)");
  options
      .text("-t,--target", "TARGET", vectors.target,
            "Record this target's results instead of the correct ones")
      .offer(target_choices);
  options.config(vectors.config);
  options.whole_number("--cases", vectors.cases, 1, any_count,
                       "Write at most this many of the level's cases");
  options.whole_number("--level", vectors.level, 1, max_level,
                       "From 1 (default) to 5; each level draws 16 times as many cases");
  options.seed(vectors.seed);
  options.threads(vectors.threads);
  add_json_option(options, outputs);
  command.footer = "Example:\n  ulpscope vectors fma --format f32 --rounding up -o f32_fma.up.txt";
  return command;
}

}  // namespace ulpscope
