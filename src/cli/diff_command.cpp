#include "src/cli/comparison_options.h"
#include "src/cli/outputs.h"

namespace ulpscope {
namespace {

using Takes = Option::Takes;

ExitStatus run(const diff::Options& options, const Outputs& outputs) {
  check_destinations(outputs.files(), inputs_of(options));
  const auto record = diff::run(options, current_context());
  write_outputs(record, outputs);
  if (!record.results.empty() || record.not_done.size() < record.problems.size()) {
    tell(record, outputs);
  }
  return conclude(record.not_done, has_finding(record));
}

}  // namespace

Command diff_command() {
  const auto given = std::make_shared<std::pair<diff::Options, Outputs>>();
  auto& [diff, outputs] = *given;
  Command command{"diff", "Compare two result files or folders in ULPs"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  options
      .text("A", "PATH", diff.files.a,
            "npy, npz, HDF5, NetCDF-4, safetensors, raw, Fortran records, CSV, a log, or a folder")
      .required = true;
  options.text("B", "PATH", diff.files.b, "The same, of any kind").required = true;
  add_limit_options(options, diff);
  options.text("--ref", "PATH", diff.files.ref, "A better result, to say which side is nearer");
  options.text("--noise", "PATH", diff.files.noise, "A rerun of A, to show its own spread");
  add_variable_options(options, diff);
  options.values("--files", Takes::repeated, "GLOB", diff.file_patterns,
                 "In folders, compare only these files");
  add_reading_options(options, diff);
  options.whole_number("--worst", diff.worst, 1, 1000,
                       "How many of the worst values to list (default 5)");
  options.threads(diff.threads);
  add_report_options(options, outputs);
  command.footer =
      "A value passes if it is within any one tolerance. With none, any difference but a NaN's "
      "sign or\n"
      "payload fails. --as, --order, --offset, --endian and --decimal take one value or "
      "A's,B's.\n\n"
      "Examples:\n"
      "  ulpscope diff cpu.npy gpu.npy --max-ulp 4 --abs 1e-12\n"
      "  ulpscope diff cpu.h5 gpu.h5 --rel 1e-6 --rel 'pressure=1e-4' --ref quad.h5\n"
      "  ulpscope diff cpu.log gpu.log --format f32 --ignore 'seconds|Device'";
  return command;
}

}  // namespace ulpscope
