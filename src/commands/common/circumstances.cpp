#include "src/commands/common/circumstances.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/output/label.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope {

std::string flags_of(const Compiler& compiler) {
  // The rest of a command line names the program and our own files.
  const auto& words = compiler.command;
  std::vector<std::string> flags;
  std::copy_if(words.begin(), std::ranges::find(words, "-o"), std::back_inserter(flags),
               [](const std::string& word) { return word.starts_with('-'); });
  return join(flags, " ");
}

bool comes_before(const Compiler& a, const Compiler& b) {
  const auto key = [](const Compiler& one) {
    // Among numbers with one decimal, the shorter is the lower.
    return std::tuple(one.capability.size(), one.capability,
                      one.capability.empty() ? "" : one.version);
  };
  return key(a) < key(b);
}

std::string machine_of(const Environment& environment) {
  return fmt::format(
      "{}{}, {}. ulpscope {} with {}.",
      environment.gpu
          ? fmt::format("{} (compute capability {}, {}); ", *environment.gpu,
                        environment.capability.value_or("?"), environment.toolkit.value_or("?"))
          : "",
      environment.cpu, environment.libm, environment.ulpscope, environment.reference);
}

void add_environment(Section& section, const std::string& run, const Environment& environment) {
  FactList machine{run,
                   {{"CPU", environment.cpu},
                    {"Features", join(environment.cpu_features, " ")},
                    {"C library", environment.libm}}};
  if (environment.gpu) {
    machine.facts.emplace_back("GPU", fmt::format("{}, driver {}", *environment.gpu,
                                                  environment.driver.value_or("unknown")));
  }
  machine.facts.emplace_back("Judge", fmt::format("ulpscope {}, {}, seed {}", environment.ulpscope,
                                                  environment.reference, environment.seed));
  section.blocks.emplace_back(machine);
  Sheet sheet{"", "<<c", {"Target", "Compiler", "Flags"}};
  for (const Compiler& compiler : environment.compilers) {
    const auto libm = compiler.libm.value_or(environment.libm);
    sheet.rows.push_back({target_label(compiler.target, compiler.origin),
                          compiler.version + (libm == environment.libm ? "" : "; " + libm),
                          flags_of(compiler)});
  }
  if (!sheet.rows.empty()) {
    section.blocks.emplace_back(sheet);
  }
}

Statement no_finding_so_far() {
  return {Tone::notable, "The work is not complete. There is no finding in the part that ran."};
}

Section machine_section(const Environment& environment) {
  Section machine{"Machine", {}, Shown::page_only};
  add_environment(machine, "", environment);
  return machine;
}

void add_shortfalls(Document& document, const std::string& run, const std::vector<Skipped>& skipped,
                    bool interrupted) {
  const auto where = run.empty() ? "" : " in " + run;
  if (interrupted) {
    document.verdict.push_back(
        {Tone::bad, fmt::format("Interrupted{}: this covers only the work that had run.", where)});
  }
  std::vector<std::string> reasons;
  for (const Skipped& one : skipped) {
    add_once(reasons, one.reason);
  }
  for (const auto& reason : reasons) {
    std::vector<std::string> targets;
    for (const Skipped& one : skipped) {
      if (one.reason == reason) {
        targets.push_back(one.target);
      }
    }
    document.findings.push_back(
        {Tone::quiet,
         as_sentence(fmt::format("Skipped {}{}: {}", listed(targets, 6), where, reason))});
  }
}

}  // namespace ulpscope
