#include "src/cli/outputs.h"
#include "src/commands/sweep/mpi.h"
#include "src/commands/sweep/sweep.h"
#include "src/targets/named_targets.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

void store_range(const std::string& value, sweep::Request& request) {
  const auto equals = value.find('=');
  const auto name = equals == std::string::npos ? "a" : lower_case(trim(value.substr(0, equals)));
  if (name != "a" && name != "b") {
    throw Error("--range calls the first operand a and the second b, not '{}'", excerpt(name));
  }
  auto& range = name == "a" ? request.range : request.second_range;
  if (range) {
    throw Error("--range is given twice for operand {}; the second operand's is b=LO:HI", name);
  }
  range = value.substr(equals + 1);
}

ExitStatus run(const sweep::Options& options, const Outputs& outputs) {
  if (options.shard && (outputs.json.empty() || !outputs.junit.empty() || !outputs.csv.empty() ||
                        outputs.wants_document())) {
    throw Error(
        "a shard writes --json FILE and nothing else; 'ulpscope report' merges those files into "
        "any form");
  }
  if (!options.shard) {
    sweep::mpi::refuse_unconnected_tasks();
  }
  auto files = outputs.files();
  files.push_back(options.checkpoint);
  check_destinations(files,
                     {options.request.source.value_or(""), options.baseline,
                      config_for(options.request.targets, options.request.config).value_or("")});
  const auto record = sweep::run(options, current_context());
  if (options.shard && !record.request.targets.empty()) {
    tell(document_of(record), {}, outputs.files());
  }
  return record.is_for_another_rank ? nothing_found : deliver(record, outputs);
}

}  // namespace

Command sweep_command() {
  const auto given = std::make_shared<std::pair<sweep::Options, Outputs>>();
  auto& [sweep, outputs] = *given;
  Command command{"sweep", "Find a function's worst error over every input"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  auto& request = sweep.request;
  options.list("functions", request.ops, "Such as exp log; 'ulpscope check --help' lists them")
      .offer(operation_choices);
  options.flag("--all", sweep.all, "Every function that the target has");
  options.targets(request.targets, "cuda if there is a GPU, else host");
  options.config(request.config);
  options.text("--format", "NAME", request.format, "Operand format (default f32)")
      .offer(format_choices);
  options.text("--rounding", "NAME", request.rounding, "nearest (default), zero, up or down")
      .offer(rounding_choices);
  options.add({"--range", Option::Takes::repeated, "LO:HI",
               "Only these values of the first operand, ends included; b=LO:HI for the second",
               [given](const std::string& value) { store_range(value, given->first.request); }});
  options.add({"--exhaustive", Option::Takes::nothing, "",
               "Try every input in the ranges, up to 2^48 pairs, where sweep would search",
               [given](const std::string& /*value*/) { given->first.request.exhaustive = true; }});
  options.amount("--max-ulp", request.max_ulp,
                 "Fail if an error is larger than this, and show the range where none is");
  options.text("--source", "FILE", request.source,
               "Your own C, C++ or CUDA source, or an object file or a library");
  options.text("--function", "NAME", request.function, "The function in it to test");
  options
      .text("--against", "NAME", sweep.against,
            "What it is meant to compute: a function, or an expression such as '1/(1+exp(-x))'")
      .offer(operation_choices);
  options.amount("--seconds", request.seconds,
                 "How long to search each function on each target (default 10)");
  options.whole_number("--cases", request.cases, 1, any_count,
                       "Search this many inputs instead, which makes a search repeatable");
  options.text("--baseline", "RECORD", sweep.baseline,
               "Repeat the sweep that --json saved there, and report only what changed");
  options.flag("--resume", sweep.resume, "Go on from where the same command was stopped");
  options.text("--checkpoint", "FILE", sweep.checkpoint,
               "Keep the progress here (default: in the cache folder)");
  options.add({"--no-filter", Option::Takes::nothing, "",
               "Compute every exact result with MPFR, which gives the same figures far more slowly",
               [given](const std::string& /*value*/) { given->first.use_filter = false; }});
  options.flag("--spread", sweep.spread,
               "Divide the work among all devices here that are like the target");
  options.add(
      {"--shard", Option::Takes::one, "I/N",
       "Do part I of N, from 1; 'ulpscope report' merges the records",
       [given](const std::string& value) { given->first.shard = sweep::parse_shard(value); }});
  options.seed(sweep.seed);
  options.threads(sweep.threads);
  add_report_options(options, outputs);
  command.footer =
      R"(Errors are in ULPs: one ULP is the step between neighbouring floating-point numbers. Up to 2^32
inputs are all tried. Where there are more (f64, or two f32 operands), sweep searches for the worst,
and a larger error than it finds may exist.

Examples:
  ulpscope sweep exp
  ulpscope sweep sin -t cuda -t cuda:fast-math --range=-3.15:3.15
  ulpscope sweep --source my.cu --function fast_exp --against exp --max-ulp 4
  ulpscope sweep --source my.cu --function sigmoid --against '1/(1+exp(-x))'
  ulpscope sweep div -t cuda:approx-div --range 1:2 --range b=1:2 --exhaustive
  ulpscope sweep log --format f64 --seconds 30
  ulpscope sweep --all --spread
  mpirun -n 4 ulpscope sweep div --format f16 -t host)";
  return command;
}

}  // namespace ulpscope
