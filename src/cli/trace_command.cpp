#include <unistd.h>

#include <algorithm>

#include "src/cli/outputs.h"
#include "src/commands/trace/trace.h"
#include "support/chosen_names.h"
#include "support/error.h"
#include "support/streams.h"

namespace ulpscope {
namespace {

struct TraceArguments {
  trace::Request request;
  std::string launch_file;
  Outputs outputs;
};

ExitStatus run(const TraceArguments& given) {
  const auto& [request, launch_file, outputs] = given;
  if (request.command.empty()) {
    throw Error("name the program after two dashes, as in 'ulpscope trace -- python train.py'");
  }
  if ((request.save_launch == 0) != launch_file.empty()) {
    throw Error("--save-launch N and -o FILE.npz go together");
  }
  if (request.repeat == 1 && !request.baseline && outputs.json.empty() && launch_file.empty() &&
      !request.nan && request.relaunch != "always") {
    throw Error(
        "one run compares nothing; --repeat 1 is for --json, --save-launch, --nan or --relaunch "
        "always");
  }
  auto files = outputs.files();
  files.push_back(launch_file);
  auto inputs = request.command;
  std::erase_if(inputs, [](const std::string& word) {
    std::error_code ignored;
    return !std::filesystem::is_regular_file(word, ignored);
  });
  inputs.push_back(request.baseline.value_or(""));
  check_destinations(files, inputs);

  trace::Options options{request};
  const bool is_output_free = std::ranges::count(files, STDOUT_FILENO, stream_named) == 0;
  options.program_output = is_output_free ? STDOUT_FILENO : STDERR_FILENO;
  options.keeps_steps = !outputs.json.empty();
  options.save = [&given](std::string_view bytes) {
    return save_output(given.launch_file, bytes) ? std::optional(given.launch_file) : std::nullopt;
  };
  const auto record = trace::run(options, current_context());
  write_outputs(record, outputs);
  if (record.launches > 0) {
    tell(with_shortfalls(document_of(record), record.not_done), outputs.view, files);
  }
  return conclude(record.not_done, has_finding(record));
}

}  // namespace

Command trace_command() {
  const auto given = std::make_shared<TraceArguments>();
  Command command{"trace",
                  "Find the first kernel at which a CUDA program stops being reproducible"};
  command.run = [given] { return run(*given); };
  command.passes_on = &given->request.command;
  auto& options = command.options;
  auto& request = given->request;
  options.whole_number("--repeat", request.repeat, 1, 1000,
                       "Runs to compare (default 2, or 1 with --baseline)");
  options.text("--baseline", "RECORD", request.baseline,
               "Compare with the run that an earlier --json kept");
  options.flag(
      "--unset", request.unset,
      "Run with other bytes in new memory too, which shows the use\nof memory that was never set");
  options.flag("--nan", request.nan,
               "Count a NaN or an infinity that a kernel writes as a finding");
  options.values("--type", Option::Takes::repeated, "[KERNEL[:N]=]FORMAT", request.types,
                 "The type of the arrays whose type is not known, or of\nparameter N's, in kernels "
                 "whose names have KERNEL in them");
  options.add({"--relaunch", Option::Takes::one, "auto|always|never",
               "When to launch each kernel again from the same memory,\nin a further run (default: "
               "auto, if the runs differ)",
               [&request](const std::string& word) {
                 request.relaunch =
                     ChosenNames("--relaunch", {word}, {"auto", "always", "never"}).names().front();
               }});
  options.whole_number("--save-launch", request.save_launch, 1, any_count,
                       "Save that launch's arguments, before and after it");
  options.text("-o,--output", "FILE", given->launch_file, "The .npz file for --save-launch");
  add_report_options(options, given->outputs);
  command.footer =
      R"(The program and its arguments follow --. It needs no change and no source. Each run gets the same
standard input, and only the first shows its output.

Examples:
  ulpscope trace -- python train.py
  ulpscope trace --json old.json -- ./app
  ulpscope trace --baseline old.json -- ./app
  ulpscope trace --save-launch 12 -o launch.npz -- ./app)";
  return command;
}

}  // namespace ulpscope
