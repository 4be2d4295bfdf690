#include "src/cli/commands.h"

namespace ulpscope {

Command all_commands() {
  Command program{
      "ulpscope",
      "Runs the same arithmetic on CPUs and GPUs, and holds it against correctly rounded results."};
  program.footer =
      R"(Where to start:
  Two result files differ          ulpscope diff cpu.npy gpu.npy
  A function differs on the GPU    ulpscope audit my.cu --function f -t gcc -t cuda
  Why is 0.1 + 0.2 not 0.3?        ulpscope explain '0.1 + 0.2 == 0.3'
  May we turn on this flag?        ulpscope bisect --build make --run ./model -t gcc -t gcc:-Ofast
  My GPU results change every run  ulpscope trace -- python train.py
  What does this machine do?       ulpscope check

Each command has its own --help.
Exit status: 0 nothing beyond what is documented, 1 a finding, 2 could not do the job.
For audit, bisect, diff and trace, any difference beyond the tolerance is a finding.)";
  program.subcommands = {
      check_command(),   sweep_command(),   audit_command(),   bisect_command(),
      trace_command(),   diff_command(),    explain_command(), report_command(),
      vectors_command(), devices_command(), atlas_command(),
  };
  return program;
}

}  // namespace ulpscope
