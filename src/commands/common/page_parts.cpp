#include "src/commands/common/page_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "src/output/label.h"
#include "support/text.h"

namespace ulpscope {

std::string target_label(const std::string& target, const std::string& origin,
                         const std::string& run) {
  return labelled(target, origin) + (run.empty() ? "" : " [" + run + "]");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() <= 1) {
    return join(items, "");
  }
  const bool all_fit = items.size() <= most;
  return join({items.begin(), items.begin() + static_cast<long>(std::min(items.size(), most) - 1)},
              ", ") +
         " and " + (all_fit ? items.back() : fmt::format("{} more", items.size() - most + 1));
}

std::string as_sentence(std::string text) {
  if (!text.empty()) {
    text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  }
  return text.empty() || text.ends_with('.') ? text : text + ".";
}

Sheet sheet_of(const std::string& title, const std::string& alignments,
               const std::vector<std::vector<std::string>>& rows) {
  Sheet sheet{title, alignments, rows.front()};
  for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
    sheet.rows.emplace_back(row->begin(), row->end());
  }
  return sheet;
}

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

Card witness_card(const std::string& title, const Result& result, const Witness& witness,
                  const std::string& command, const std::string& expected_label) {
  Card card{title,
            {fmt::format("In {}, {}.", result.format, witness_in_decimal(result, witness))},
            {},
            command};
  constexpr std::size_t most_operands = 4;
  for (std::size_t position = 0;
       witness.inputs.size() <= most_operands && position < witness.inputs.size(); ++position) {
    card.rows.push_back({std::string(1, static_cast<char>('a' + position)),
                         find_format(result.format), witness.inputs[position]});
  }
  const Format* format = find_format(result.result_format);
  if (witness.expected != witness.got) {
    card.rows.push_back({expected_label, format, witness.expected, witness.got});
  }
  card.rows.push_back(
      {target_label(result.target, result.origin), format, witness.got, witness.expected});
  return card;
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

void add_shortfalls(Document& document, const std::string& run, const std::vector<Skipped>& skipped,
                    bool interrupted) {
  const auto where = run.empty() ? "" : " in " + run;
  if (interrupted) {
    document.findings.push_back(
        {Tone::bad,
         fmt::format("The work{} was interrupted, and this covers only what had run.", where)});
  }
  for (auto first = skipped.begin(); first != skipped.end();) {
    std::vector<std::string> targets;
    const auto& reason = first->reason;
    for (; first != skipped.end() && first->reason == reason; ++first) {
      targets.push_back(first->target);
    }
    document.findings.push_back({Tone::quiet, as_sentence(fmt::format("Not tested{}: {}: {}", where,
                                                                      listed(targets), reason))});
  }
}

void add_findings(Document& document, std::vector<Statement> findings) {
  constexpr std::size_t most_shown = 8;
  Section rest{"", {}, Section::Shown::folded};
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (index < most_shown) {
      document.findings.push_back(std::move(findings[index]));
    } else {
      rest.blocks.emplace_back(std::move(findings[index]));
    }
  }
  if (!rest.blocks.empty()) {
    rest.title = fmt::format("The other findings ({})", with_commas(rest.blocks.size()));
    document.findings.push_back(
        {Tone::bad, fmt::format("{} more follow under \"The other findings\".",
                                with_commas(rest.blocks.size()))});
    document.sections.push_back(std::move(rest));
  }
}

}  // namespace ulpscope
