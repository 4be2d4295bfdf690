#pragma once

#include "src/commands/common/findings.h"
#include "src/commands/common/runs.h"

// What the pages of several commands share.
namespace ulpscope {

/// A target with its origin if that is a model, and its run if there are several.
std::string target_label(const std::string& target, const std::string& origin,
                         const std::string& run = "");

/// Such as "a, b and c", or "a, b, c and 9 more".
std::string listed(const std::vector<std::string>& items, std::size_t most = 4);

/// With a capital and a full stop.
std::string as_sentence(std::string text);

/// The first of `rows` names the columns.
Sheet sheet_of(const std::string& title, const std::string& alignments,
               const std::vector<std::vector<std::string>>& rows);

/// The flags that decide a target's arithmetic.
std::string flags_of(const Compiler& compiler);

/// CPUs first, then GPUs by compute capability and toolkit.
bool comes_before(const Compiler& a, const Compiler& b);

/// `result` says what the witness is a case of. `expected_label` names the bits that `got` is held
/// against.
Card witness_card(const std::string& title, const Result& result, const Witness& witness,
                  const std::string& command, const std::string& expected_label = "correct");

/// The hardware and the versions in one line.
std::string machine_of(const Environment& environment);

/// What ran, and with which command lines.
void add_environment(Section& section, const std::string& run, const Environment& environment);

/// Says what did not run. `run` is empty if there is only one.
void add_shortfalls(Document& document, const std::string& run, const std::vector<Skipped>& skipped,
                    bool interrupted);

/// Shows the first findings, and folds the rest into a section.
void add_findings(Document& document, std::vector<Statement> findings);

/// The subtitle, what did not run, and the closing section on the environments.
template <class AnyRecord>
void add_circumstances(Document& document, const std::vector<Run<AnyRecord>>& runs) {
  Section section{"Machines and command lines", {}, Section::Shown::folded};
  std::vector<std::string> names;
  for (const auto& [name, record] : runs) {
    add_shortfalls(document, name, record->skipped, record->interrupted);
    add_environment(section, name, record->environment);
    names.push_back(name);
  }
  document.subtitle = runs.size() == 1 ? machine_of(runs.front().record->environment)
                                       : "Runs: " + listed(names, 12);
  document.sections.push_back(std::move(section));
}

}  // namespace ulpscope
