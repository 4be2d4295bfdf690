#include <algorithm>

#include "src/cli/comparison_options.h"
#include "src/cli/outputs.h"
#include "src/commands/bisect/bisect.h"
#include "src/targets/named_targets.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

ExitStatus run(bisect::Options options, const Outputs& outputs) {
  check_destinations(outputs.files(), {});
  options.config = config_for(options.request.targets, options.config);
  options.reports = outputs.files();
  const auto record = bisect::run(options, current_context());
  write_outputs(record, outputs);
  if (record.runs > 0) {
    tell(record, outputs);
  }
  return conclude(record.not_done, has_finding(record));
}

bisect::Depth depth_named(const std::string& name) {
  const std::vector<std::string> names{"files", "causes", "lines"};
  const auto found = std::ranges::find(names, lower_case(name));
  if (found == names.end()) {
    throw Error("--depth takes files, causes or lines, not '{}'", excerpt(name));
  }
  return static_cast<bisect::Depth>(found - names.begin());
}

}  // namespace

Command bisect_command() {
  using Takes = Option::Takes;
  const auto given = std::make_shared<std::pair<bisect::Options, Outputs>>();
  auto& [bisect, outputs] = *given;
  Command command{"bisect", "Find the files, functions and lines that change a program's output"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  auto& request = bisect.request;
  options
      .values("--build", Takes::repeated, "COMMAND", request.build,
              "The command that builds the program, such as make;\nrepeat it for several steps")
      .required = true;
  options.text("--run", "COMMAND", request.run, "The command that runs the program").required =
      true;
  options.targets(request.targets, "none; give the baseline, and then the other build");
  options.config(bisect.config);
  options.values("--output", Takes::repeated, "GLOB", request.outputs,
                 "Compare these files that the run writes, or stderr;\n- is standard output, which "
                 "is the default");
  add_limit_options(options, bisect.comparing);
  add_variable_options(options, bisect.comparing);
  add_reading_options(options, bisect.comparing);
  options.values("--ignore-number", Takes::repeated, "N,N...:REGEX", request.ignore_numbers,
                 "Leave out the Nth numbers of the lines that match");
  options.add(
      {"--depth", Takes::one, "files|causes|lines",
       "Stop after finding the files, or their causes and the fix,\nor the lines (default)",
       [given = given.get()](const std::string& name) { given->first.depth = depth_named(name); }});
  options.values("--copy", Takes::repeated, "FOLDER", bisect.also_copied,
                 "A further folder in which the build or the program writes");
  options.amount("--timeout", bisect.timeout,
                 "Count a run as hung after this many seconds\n(default: 30 times the first "
                 "build's time, plus 5)");
  options.threads(bisect.comparing.threads);
  add_report_options(options, outputs);
  command.footer =
      R"(Both builds are made in copies, so your files stay as they are. A target's flags are added to the
project's own. After Ctrl-C, the same command goes on where it stopped.

Examples:
  ulpscope bisect --build make --run './model -n 10' -t gcc -t 'gcc:-O3 -march=native'
  ulpscope bisect --build 'cmake -B build' --build 'cmake --build build' --run build/model \
      --output 'out/*.h5' --rel 1e-9 -t gcc -t clang
  ulpscope bisect --build make --run ./app -t cuda -t cuda:fast-math)";
  return command;
}

}  // namespace ulpscope
