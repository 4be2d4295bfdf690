#include <cstdio>
#include <cstdlib>

#include "src/cli/outputs.h"
#include "src/commands/audit/audit.h"

namespace ulpscope {
namespace {

ExitStatus run(const audit::Options& options, const Outputs& outputs) {
  auto files = outputs.files();
  files.insert(files.end(), {options.reproducer, options.patch});
  check_destinations(files, files_read_by(options.request));
  const auto record = audit::run(options, current_context());
  write_outputs(record, outputs);
  auto document = with_shortfalls(document_of(record), record.not_done);
  const auto say = [&](const std::string& sentence) {
    document.next_steps.emplace_back(next_step(sentence));
  };
  if (!record.reproducer.empty() && save_output(options.reproducer, record.reproducer)) {
    say("The reproducer is in " + options.reproducer + ".");
  } else if (record.reproducer.empty() && !options.reproducer.empty()) {
    say("No reproducer was written, since there is no differing input for it to show.");
  }
  // Two changes to one file need not fit each other.
  if (!options.patch.empty() && !record.patches.empty() &&
      save_output(options.patch, record.patches.front().diff)) {
    say(fmt::format("The change to {} is in {}; 'patch -p0' applies it.",
                    record.patches.front().function, options.patch));
  }
  tell(document, outputs.view, files);
  return conclude(record.not_done, has_finding(record));
}

}  // namespace

Command audit_command() {
  const auto given = std::make_shared<std::pair<audit::Options, Outputs>>();
  auto& [audit, outputs] = *given;
  Command command{
      "audit", "Find why your function differs between builds, who is right, and what to change"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  auto& request = audit.request;
  constexpr auto repeated = Option::Takes::repeated;
  options.add({"files", Option::Takes::several, "FILE",
               "A C, C++, CUDA, Fortran or FPCore file, and then any sources,\nobjects and "
               "libraries that it needs",
               [&request](const std::string& file) {
                 (request.file ? request.other_files.emplace_back() : request.file.emplace()) =
                     file;
               }});
  options.values("--function", repeated, "NAME", request.functions,
                 "A function or kernel: f, Class::f, 'f<float>' or 'f(double)'; \nin FPCore, a "
                 ":name. Repeatable");
  options.text("--expr", "EXPR", request.expr,
               "An expression in the place of a file, such as 'a*b-c*d'");
  options.text("--format", "NAME", request.format, "The format of --expr: f32 (default) or f64")
      .offer(among("f32 f64"));
  options.values("-I", repeated, "FOLDER", request.includes, "Look for headers there too");
  options.values("-D", repeated, "NAME[=VALUE]", request.defines, "Define a macro on every target");
  options.text("--compile-commands", "PATH", request.compile_commands,
               "Take the folders and macros from a compile_commands.json; the\ntarget 'project' "
               "has its compiler and flags");
  options.text("--setup", "FUNCTION", request.setup,
               "Call this function first, to set the global variables");
  options.targets(request.targets, "gcc and clang with and without FMA, and cuda or else sm_90");
  options.values("--at", repeated, "x=1,y=[2,3]", request.at, "Run this input, and do not search");
  options.text("--inputs", "FILE", request.inputs,
               "Run these inputs: a header of parameter names, and a row for each.\nFor a kernel, "
               "the arrays of one launch, as in a .npz file");
  options.values("--range", repeated, "[NAME=]LO:HI", request.ranges,
                 "Search only these values of a parameter, or of all that are not\nintegers; "
                 "NAME=X fixes one");
  options.values("--length", repeated, "NAME=N", request.lengths,
                 "An array's length, such as x=3, x=n or a=n*n");
  options.text("--grid", "X[,Y[,Z]]", request.grid, "The number of blocks in a kernel's launch");
  options.text("--block", "X[,Y[,Z]]", request.block, "The number of threads in each block");
  options.whole_number("--shared", request.shared, 0, any_count,
                       "Bytes of dynamic shared memory (default: as many as the kernel uses)");
  options.text("--against", "[FILE:]NAME", request.against,
               "Compare with another version, such as the CPU's, and say whether\nthe two differ "
               "by rounding or by a bug");
  options.values("--pair", repeated, "MINE=THEIRS", request.pairs,
                 "Match parameters that the two versions name differently;\none may be 'return'");
  options.text("--ignore-lines", "12,20-25", request.ignore_lines,
               "Lines that your program never runs, and that a pass need not cover");
  options.text("--spec", "EXPR", request.spec,
               "Measure errors against this formula, and not against the source");
  options.amount("--max-ulp", request.max_ulp,
                 "Accept results up to X ULPs from the first target's. A ULP is\nthe step from one "
                 "floating-point number to the next");
  options.text("--reproducer", "FILE", audit.reproducer,
               "Write a stand-alone program that shows the differences");
  options.text(
      "--patch", "FILE", audit.patch,
      "Also try fma() or parentheses in the source, and write the\nchanges that work as a diff");
  options.flag("--study", request.study,
               "Try each compiler, optimisation level and single flag, and find\nthe fastest build "
               "that keeps the results");
  options
      .values("--opt-level", repeated, "O2,", request.opt_levels,
              "The study's levels (default O0,O1,O2,O3)")
      .offer(among("O0 O1 O2 O3"));
  options.values("--flag", repeated, "FLAG", request.flags,
                 "One of the study's flags, as in --flag=-ffast-math");
  options.text(
      "--config", "FILE", request.config,
      "A file of your own targets and functions (default ulpscope.toml,\nwhere one is needed)");
  options.whole_number("--cases", request.cases, 1, any_count >> 8,
                       "Inputs to search (default 1,048,576; in a study 131,072)");
  options.amount("--seconds", request.seconds,
                 "Stop the search of a slow function after this many seconds\n(default 5, unless "
                 "--cases is given)");
  options.seed(audit.seed);
  options.threads(audit.threads);
  add_report_options(options, outputs);
  command.footer =
      R"(A target is one way to build and run the code. Every target is compared with the first.
Without a GPU, -t sm_90 models an H100.
Give each parameter its --range, or the search also tries inputs that your program never meets.

Examples:
  ulpscope audit examples/quadratic.c --function smaller_root
  ulpscope audit my.cu --function force -t gcc -t cuda --range r=0.5:3 --reproducer bug.cu
  ulpscope audit port.cu --function smooth --grid 4 --block 32 --against smooth_cpu -t gcc -t cuda
  ulpscope audit eos.f90 constants.f90 --function density --patch eos.diff
  ulpscope audit my.c --function f -t gcc -t gcc:-ffast-math --range x=0:1 --max-ulp 4
  ulpscope audit --expr 'a*b-c*d' --at a=0.1,b=0.1,c=0.1,d=0.1
  ulpscope audit my.cpp --function 'norm<float>' --study --max-ulp 2
  ulpscope audit --config examples/ulpscope.toml --junit audit.xml)";
  return command;
}

}  // namespace ulpscope
