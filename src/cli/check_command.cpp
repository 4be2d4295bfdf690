#include <algorithm>

#include "src/cli/outputs.h"
#include "src/commands/check/check.h"
#include "src/commands/check/studies/reduction_study.h"
#include "src/commands/check/studies/user_matrices.h"
#include "src/targets/named_targets.h"
#include "src/targets/names.h"
#include "support/error.h"
#include "vectors/generator.h"

namespace ulpscope {
namespace {

/// `study` stays empty unless one of them is given.
void add_study_options(Options& options, std::optional<check::StudyRequest>& study) {
  using enum Option::Takes;
  const auto given = [&study]() -> check::StudyRequest& {
    return study ? *study : study.emplace();
  };
  const auto add_list = [&](const char* name, auto list, const char* description) -> Option& {
    return options.add({name, comma_list, "NAME,", description,
                        [=](const std::string& text) { (given().*list).push_back(text); }});
  };
  const auto add_count = [&](const char* name, auto count, std::uint64_t least, std::uint64_t most,
                             const char* description) {
    options.add({name, one, "N", description, [=](const std::string& text) {
                   given().*count = whole_number_in(name, text, least, most);
                 }});
  };
  add_list("--accumulator", &check::StudyRequest::accumulators,
           "mma: f32, f16, f64 or i32 (default: all)")
      .offer(among("f32 f16 f64 i32"));
  add_list("--instruction", &check::StudyRequest::instructions,
           "mma: mma.sync, wgmma or tcgen05; add .satfinite for clamping\nintegers (default: all)")
      .offer(among("mma.sync wgmma tcgen05"));
  add_count("--cases", &check::StudyRequest::cases, 1, std::uint64_t{1} << 48,
            "mma: dot products for each form (default: 16,384 at level 1)");
  add_count("--size", &check::StudyRequest::size, 1, 4096,
            "matmul on cublas and the models: rows of the square matrices\n(default 256)");
  options.add({"--matrices", several, "FILE FILE",
               "matmul on cublas and the models: your own two, each FILE or FILE:NAME",
               [=](const std::string& text) {
                 auto& matrices = given().matrices;
                 (matrices ? *matrices : matrices.emplace()).push_back(text);
               }});
  add_list("--method", &check::StudyRequest::methods, "sum, dot: ways of adding (default: all)")
      .offer(method_choices);
  const auto store_condition = [=](const std::string& text) {
    const double condition = amount_in("--condition", text);
    if (condition < 1 || condition > 1e30) {
      throw Error("--condition takes numbers from 1 to 1e30");
    }
    given().conditions.push_back(condition);
  };
  options.add({"--condition", comma_list, "X,", "sum, dot: sum |x| / |sum x| (default 1e4)",
               store_condition});
  add_count("--terms", &check::StudyRequest::terms, 1, check::most_terms,
            "sum, dot: length (default 1,048,576)");
  add_count("--repeat", &check::StudyRequest::repeat, 2, 100000,
            "sum, dot: runs in each of four launch shapes (default 5)");
}

ExitStatus run(const check::Options& options, const Outputs& outputs) {
  auto inputs = options.request.vectors;
  inputs.push_back(options.baseline);
  inputs.push_back(config_for(options.request.targets, options.request.config).value_or(""));
  if (const auto& study = options.request.study; study && study->matrices) {
    std::ranges::transform(*study->matrices, std::back_inserter(inputs), check::file_of_matrix);
  }
  check_destinations(outputs.files(), inputs);
  const auto record = check::run(options, current_context());
  return deliver(record, outputs);
}

}  // namespace

Command check_command() {
  const auto given = std::make_shared<std::pair<check::Options, Outputs>>();
  auto& [check, outputs] = *given;
  Command command{"check",
                  "Find where each target leaves IEEE 754, and where CPU and GPU disagree"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  auto& request = check.request;
  options.targets(request.targets, "the host and the GPU in their main modes");
  options.config(request.config);
  options.list("--op", request.ops, "Operations or families (default: all)").offer(subject_choices);
  options.list("--format", request.formats, "Operand formats (default: all that a target has)")
      .offer(format_choices);
  options
      .list("--rounding", request.roundings,
            "nearest, zero, up, down (default: all four for basic operations\n"
            "on targets that promise them, else nearest)")
      .offer(rounding_choices);
  options.values("--vectors", Option::Takes::several, "FILE", request.vectors,
                 "Take the cases from TestFloat, CORE-MATH .wc or tensor-core files");
  options.text("--baseline", "RECORD", check.baseline,
               "Repeat the run in this record and report only what changed");
  options.amount("--max-ulp", request.max_ulp, "Also count any larger ULP error as a finding");
  add_study_options(options, request.study);
  options.whole_number("--level", check.level, 1, max_level,
                       "Depth, 1 (default) to 5: each level draws 16 times as many cases");
  options.seed(check.seed);
  options.threads(check.threads);
  add_report_options(options, outputs);
  command.footer = catalogue_text() + R"(
Examples:
  ulpscope check
  ulpscope check -t host -t cuda --op exp,log --format f32 --detail
  ulpscope check -t 'gcc:-O3 -march=native -ffast-math' --op basic
  ulpscope check --vectors f32_add.near_even.txt
  ulpscope check --op mma --format tf32 -t sm_80 -t sm_90
  ulpscope check --op sum,dot --repeat 20
  ulpscope check --json before.json; ulpscope check --baseline before.json)";
  return command;
}

}  // namespace ulpscope
