#include <algorithm>

#include "src/cli/outputs.h"
#include "src/commands/common/skipped.h"
#include "src/commands/explain/explain.h"
#include "src/targets/named_targets.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

ExitStatus run(const explain::Request& request, const Outputs& outputs) {
  if (request.subject.empty() && request.formats.empty()) {
    throw Error("give a value, a format or an expression, such as 'ulpscope explain 0.1'");
  }
  check_destinations(outputs.files(), {request.source.value_or(""),
                                       config_for(request.targets, request.config).value_or("")});
  const auto record = explain::run(request, current_context());
  write_outputs(record, outputs);
  tell(record, outputs);
  return conclude(record.not_done, has_finding(record));
}

}  // namespace

Command explain_command() {
  const auto given = std::make_shared<std::pair<explain::Request, Outputs>>();
  auto& [request, outputs] = *given;
  Command command{"explain", "Show a value or an expression bit by bit"};
  command.run = [given] { return run(given->first, given->second); };
  auto& options = command.options;
  options.text("subject", "TEXT", request.subject,
               "A number, bits, a format, an expression in quotes, dot or mma");
  options.values("variables", Option::Takes::several, "NAME=VALUE", request.assignments,
                 "Such as x=0.1 or x=FLT_MAX; for dot and mma, a=[1,2] b=[3,4]");
  options.targets(request.targets, "none; for mma, every model");
  options.config(request.config);
  options
      .add({"--format", Option::Takes::repeated, "NAME,",
            "Such as double, f16, i8 or the toy e3m4 (default f32 and f64)",
            [given](const std::string& names) {
              std::ranges::move(split(names, ","), std::back_inserter(given->first.formats));
            }})
      .offer(format_choices);
  options.text("--rounding", "NAME", request.rounding, "nearest (default), zero, up, down or away")
      .offer(reference_rounding_choices);
  options
      .text("--accumulator", "NAME", request.accumulator,
            "The format of the sum in mma (default f32, f64 or i32)")
      .offer(among("f32 f16 f64 i32"));
  options
      .text("--instruction", "NAME", request.instruction,
            "The tensor-core instruction that mma runs (default mma.sync)")
      .offer(among("mma.sync wgmma tcgen05"));
  options.text("--source", "FILE", request.source,
               "With --function: your own C, C++ or CUDA source");
  options.text("--function", "NAME", request.function,
               "What the targets run in place of a single call");
  add_detail_option(options, outputs, "Show every step, format and digit in full");
  add_json_option(options, outputs);
  add_page_options(options, outputs);
  command.takes_signed_words = true;
  command.footer = R"(Examples:
  ulpscope explain 0.1
  ulpscope explain '0.1 + 0.2 == 0.3'
  ulpscope explain '1 + 2^-53' --format double
  ulpscope explain FLT_MAX --html bits.html
  ulpscope explain 0x7fc00000
  ulpscope explain 0 01111011 10011001100110011001101
  ulpscope explain 0.3 --format e3m4
  ulpscope explain 3e9 --format i32 -t host
  ulpscope explain 'a*a + b' a=0x3f800001 b=0xbf800002 -t host -t host:fma
  ulpscope explain mma 'a=[1,2^-12]' 'b=[1,2^-12]' c=1)";
  return command;
}

}  // namespace ulpscope
