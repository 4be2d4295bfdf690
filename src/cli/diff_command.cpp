#include "src/cli/comparison_options.h"
#include "src/cli/outputs.h"

namespace ulpscope {
namespace {

using Takes = Option::Takes;

struct DiffArguments {
  diff::Options diff;
  Outputs outputs;
  std::vector<std::string> repeatable;  // For the record, which suggests further commands.
};

/// Adds the options of `group`, which also write down in `given` how they were used.
void add_recorded(Options& options, const Options& group, std::vector<std::string>& given) {
  for (const Option& option : group.all()) {
    options.add(option).store = [option, &given](const std::string& value) {
      option.store(value);
      given.push_back(option.names + "=" + value);
    };
  }
}

ExitStatus run(const DiffArguments& arguments) {
  const auto& [options, outputs, repeatable] = arguments;
  check_destinations(outputs.files(), inputs_of(options));
  auto record = diff::run(options, current_context());
  record.options = repeatable;
  write_outputs(record, outputs);
  if (!record.results.empty() || record.not_done.size() < record.problems.size()) {
    tell(record, outputs);
  }
  return conclude(record.not_done, has_finding(record));
}

}  // namespace

Command diff_command() {
  const auto given = std::make_shared<DiffArguments>();
  auto& [diff, outputs, repeatable] = *given;
  Command command{"diff", "Say how much two result files or folders differ, and where"};
  command.run = [given] { return run(*given); };
  auto& options = command.options;
  options
      .text("A", "PATH", diff.files.a,
            "npy, npz, HDF5, NetCDF, safetensors, pt, mat, raw, Fortran records, CSV, JSON, a log, "
            "or a folder")
      .required = true;
  options.text("B", "PATH", diff.files.b, "What to compare it with, of any of those kinds")
      .required = true;
  Options limits;
  add_limit_options(limits, diff);
  add_reference_limit(limits, diff);
  add_recorded(options, limits, repeatable);
  options.text("--ref", "PATH", diff.files.ref,
               "A more precise result, to say which side is nearer to it");
  options.text("--noise", "PATH", diff.files.noise,
               "A second run of A, to say whether B differs more than A varies");
  Options reading;
  add_variable_options(reading, diff);
  reading.values("--files", Takes::repeated, "GLOB", diff.file_patterns,
                 "In folders, compare only these files");
  add_reading_options(reading, diff);
  add_recorded(options, reading, repeatable);
  options.whole_number("--worst", diff.worst, 1, 1000,
                       "How many of the worst values to list (default 5)");
  options.threads(diff.threads);
  add_report_options(options, outputs);
  command.footer =
      "A ULP is the step between neighbouring floating-point numbers. A value passes if it is "
      "within\n"
      "any one tolerance. With none, any difference fails, but all NaNs count as equal. NAME=X "
      "sets a\n"
      "tolerance for the variables that match NAME, which may be a glob. --as, --order, --offset,\n"
      "--endian and --decimal take one value, or one for each file, as in --endian little,big.\n\n"
      "Examples:\n"
      "  ulpscope diff cpu.npy gpu.npy --max-ulp 4 --abs 1e-12\n"
      "  ulpscope diff plain.npy fused.npy --ref double.npy --ref-factor 2\n"
      "  ulpscope diff cpu.h5 gpu.h5 --rel 1e-6 --rel 'pressure=1e-4' --ref quad.h5\n"
      "  ulpscope diff cpu.log gpu.log --format f32 --ignore 'seconds|Device'";
  return command;
}

}  // namespace ulpscope
