#include <fmt/core.h>

#include "src/cli/outputs.h"
#include "src/commands/atlas/atlas.h"
#include "src/commands/atlas/plan.h"
#include "src/targets/named_targets.h"

namespace ulpscope {
namespace {

ExitStatus run(atlas::Options options, const Outputs& outputs) {
  check_destinations(outputs.files(),
                     {options.baseline,
                      config_for({options.request.platform}, options.request.config).value_or("")});
  options.announce = [](const std::string& stage) { fmt::print(stderr, "atlas: {}\n", stage); };
  const auto record = atlas::run(options, current_context());
  write_outputs(record, outputs);
  tell(record, outputs);
  return conclude(record.not_done, has_finding(record));
}

}  // namespace

Command atlas_command() {
  const auto given = std::make_shared<std::pair<atlas::Options, Outputs>>();
  auto& [atlas, outputs] = *given;
  Command command{"atlas",
                  "Test all of a GPU's arithmetic, or compare it with a saved record of that"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  auto& request = atlas.request;
  options
      .text("-t,--target", "PLATFORM", request.platform,
            "Such as cuda1, sm_90 or host (default cuda)")
      .offer(among("cuda opencl host gcc clang sm_90"));
  options.config(request.config);
  options.text("--baseline", "RECORD", atlas.baseline,
               "Report where this platform's bits differ from those of a saved atlas");
  options
      .list("--only", request.parts,
            "operations, tensor-cores, sweeps, searches, capabilities\n(default: all that apply)")
      .offer(among(atlas::atlas_parts));
  options
      .list("--mode", request.modes,
            "default, strict, ftz, approx-div, fast-math, tf32, fp16, bf16\n(default: all that the "
            "platform has)")
      .offer(among(atlas::atlas_modes));
  options.list("--op", request.ops, "Only these operations or families").offer(operation_choices);
  options.amount("--seconds", request.seconds,
                 "How long to search each function that has too many inputs (default 5)");
  options.threads(atlas.threads);
  add_report_options(options, outputs);
  command.footer =
      R"(The exit status is 1 if a result goes beyond what is documented or, with --baseline, if bits differ.

Examples:
  ulpscope atlas --json mine.json --html mine.html
  ulpscope atlas --baseline atlas/h100.json
  ulpscope atlas --baseline atlas/h100.json -t host --only operations --op basic)";
  return command;
}

}  // namespace ulpscope
