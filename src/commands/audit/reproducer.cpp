#include "src/commands/audit/reproducer.h"

#include <algorithm>

#include "device/embedded_file.h"
#include "device/host/machine.h"
#include "device/same_math.h"
#include "src/commands/audit/record/words.h"
#include "src/commands/common/replay.h"
#include "src/program/source/excerpting.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;
using Witnesses = std::vector<std::pair<Words, AuditWitness>>;

/// Without the lines that only make sense in a file of its own.
std::string inlined(std::string_view header) {
  std::string text = embedded_file(header).text;
  for (const std::string_view line : {"#pragma once\n", "#include \"user_on_gpu.h\"\n"}) {
    text.erase(std::min(text.find(line), text.size()), line.size());
  }
  return text;
}

/// Empty for a platform whose programs are not built by one command.
std::string build_command(const AuditedFunction& function, const Build& build,
                          const std::string& file) {
  const auto& [spec, compiler, launcher] = build.recipe();
  const auto& description = build.description();
  Strings words = compiler;
  if (build.recipe().is_cpu()) {
    words.insert(words.end(), {"-x", is_c_file(function.for_cpu->file) ? "c" : "c++"});
  } else if (description.toolchain == Toolchain::nvrtc) {
    words = {"nvcc", "-x", "cu", "--expt-relaxed-constexpr"};
  } else {
    return "";
  }
  words.push_back(file);
  std::ranges::copy_if(description.flags, std::back_inserter(words), [](const auto& flag) {
    return flag != "--no-cache" && flag != same_math::flag;
  });
  std::ranges::copy_if(function.for_cpu->preprocessor, std::back_inserter(words),
                       [](const auto& flag) { return flag.starts_with("-D"); });
  if (build.recipe().is_cpu() && is_c_file(function.for_cpu->file)) {
    words.emplace_back("-lm");
  }
  Strings start = launcher.environment;
  if (!start.empty()) {
    start.insert(start.begin(), "env");
  }
  start.insert(start.end(), launcher.runner.begin(), launcher.runner.end());
  start.emplace_back("./a.out");
  const auto from_package = fmt::format(" $(pkg-config --cflags --libs ulpscope-same-math{})",
                                        build.recipe().is_cpu() ? "" : "-cuda");
  return shell_words(words) + (same_math::is_among(description.flags) ? from_package : "") +
         " && " + shell_words(start);
}

std::string heading(const BuildSet& build_set, const Witnesses& witnesses,
                    const std::string& file) {
  const AuditedFunction& function = build_set.function;
  Strings lines{fmt::format("{} gives different results on these targets. The CPU was {}.",
                            function.name, cpu_name()),
                ""};
  for (const Build* build : std::span(build_set.builds).first(build_set.compared)) {
    const auto& description = build->description();
    const auto library = build->c_library();
    lines.push_back(fmt::format("{}: {}{}", build->name(), description.compiler,
                                library.empty() ? "" : ", " + library));
    if (description.origin == Origin::modelled) {
      lines.back() += " (modelled in software, not measured)";
    } else if (!build->recipe().is_cpu()) {
      lines.back() += " on " + description.device;
    }
    lines.push_back("    " + build_command(function, *build, file));
  }
  FunctionReport formats;
  for (const auto& parameter : function.signature().parameters) {
    formats.parameters.push_back({parameter.name, std::string(parameter.format->name), "", {}, {}});
  }
  for (std::size_t index = 0; index < witnesses.size(); ++index) {
    const AuditWitness& witness = witnesses[index].second;
    lines.insert(lines.end(),
                 {"", fmt::format("case {} ({}): {}", index + 1, join(witness.causes, ", "),
                                  inputs_text(formats, witness))});
    for (const auto& result : witness.results) {
      lines.push_back(fmt::format("    {}: {}", result.target,
                                  result.got ? value_text(witness, *result.got) : *result.failure));
    }
    if (witness.exact) {
      lines.push_back("    exact: " + value_text(witness, *witness.exact));
    }
  }
  std::string comment;
  for (auto& line : lines) {
    std::ranges::replace_if(line, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
    comment += std::string(trim("// " + line)) + (trim(line).ends_with('\\') ? " .\n" : "\n");
  }
  return comment;
}

std::string case_table(const AuditedFunction& function, const Witnesses& witnesses) {
  std::string rows;
  for (const auto& [point, witness] : witnesses) {
    Strings words;
    Words operands(function.signature().input_words());
    function.signature().pack_inputs(point, operands);
    std::ranges::transform(operands, std::back_inserter(words),
                           [](Bits word) { return fmt::format("{:#x}", word); });
    const auto output = std::ranges::find(function.outputs, witness.output, &Output::name);
    rows +=
        fmt::format("    {{{{{}}}, \"{}\", {}, {}}},\n", words.empty() ? "0" : join(words, ", "),
                    output->name, output->word, output->format->hex_digits());
  }
  return fmt::format(
      "enum {{ ulpscope_operands = {}, ulpscope_results = {} }};\nstatic const struct {{\n  "
      "ulpscope_word in[ulpscope_operands];\n  const char* name;\n  int output, digits;\n}} "
      "ulpscope_cases[] = {{\n{}}};\n",
      std::max<std::size_t>(function.signature().input_words(), 1),
      function.signature().output_words(), rows);
}

}  // namespace

std::string reproducer_for(const BuildSet& build_set, const Witnesses& witnesses,
                           const std::string& file_name) {
  const AuditedFunction& function = build_set.function;
  const auto any_build = [&](auto holds) { return std::ranges::any_of(build_set.builds, holds); };
  const bool has_gpu = any_build([](const Build* build) { return !build->recipe().is_cpu(); });
  const bool sets_flushing = any_build([](const Build* build) {
    return join(build->description().flags, " ").find("_SUBNORMALS") != std::string::npos;
  });
  auto user = *function.for_cpu;
  user.source = with_headers(user);
  std::string text = heading(build_set, witnesses, file_name) +
                     "\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";
  if (has_gpu) {
    text +=
        "\n#ifdef __CUDACC__\n#define ON_GPU __device__\n#define restrict "
        "__restrict__\n#else\n#define ON_GPU\n#endif\n";
  }
  if (is_written_for_cuda(user)) {
    const bool has_vectors = user.source.find("<cuda_runtime.h>") != std::string::npos;
    text += "\n#ifndef __CUDACC__\n" + inlined("user_function.h") +
            (has_vectors ? inlined("user_vectors.h") : "") + "#endif\n";
    for (const std::string_view line : {"#include <cuda_runtime.h>", "#include <cuda.h>"}) {
      user.source.erase(std::min(user.source.find(line), user.source.size()), line.size());
    }
  }
  text += "\n";
  bool was_blank = true;
  const auto kept = reachable_part(user, has_gpu ? "ON_GPU " : "") + "\n";
  for (std::size_t start = 0, end = 0; start < kept.size(); start = end + 1) {
    end = kept.find('\n', start);
    const auto line = kept.substr(start, end - start);
    const bool is_blank = trim(line).empty();
    if (!(is_blank && was_blank) && !line.starts_with("#line")) {
      text += is_blank ? "\n" : line + "\n";
    }
    was_blank = is_blank;
  }
  return text + inlined("user_case.h") + "\n" + case_source(user) +
         (sets_flushing ? inlined("host_flushing.h") : "") + "\n" +
         case_table(function, witnesses) + inlined("reproducer_main.h");
}

}  // namespace ulpscope::audit
