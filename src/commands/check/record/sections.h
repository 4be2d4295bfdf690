#pragma once

#include "src/commands/check/record/capability_grid.h"
#include "src/commands/check/record/record.h"

// The parts of check's document.
namespace ulpscope::check {

/// Says how many findings there are, and where.
Statement verdict_on(const CheckRuns& runs);

/// Each finding with an example.
Statement finding_list(const CheckRuns& runs);

/// Whether the main targets follow IEEE 754.
std::vector<std::string> conformance_sentences(const Run<Record>& run, bool has_pair);

// What each kind of study found; empty if the run has none.
std::string tensor_sentence(const Run<Record>& run);
std::string product_sentence(const Run<Record>& run);
std::string reduction_sentence(const Run<Record>& run);

/// That every result matches the user's files; empty unless that is so.
std::string file_sentence(const Record& record);

/// Whether each real GPU agrees with its model, and how many modelled results are uncertain.
std::vector<std::string> model_notes(const Record& record);

/// Where the first pair of main targets disagrees; empty if there is no pair.
std::string agreement_sentence(const Run<Record>& run);

/// The flags with which that pair was seen to agree, if any.
std::vector<Block> advice_on_agreement(const Run<Record>& run);

/// The cells open their witnesses if `record`, which the grid was made from, is given.
Sheet capability_sheet(const CapabilityGrid& grid, const Record* record = nullptr);

/// Each target's behaviours on one line, under the CPU or GPU that it ran on.
Section matrix_section(const CheckRuns& runs);

/// The same for what only special cases show.
Section special_case_section(const CheckRuns& runs);

/// A row for each result.
Section result_section(const CheckRuns& runs);

/// For each result, every deviation with its standing, who documents it, and a witness.
Section deviation_section(const CheckRuns& runs);

Section agreement_section(const CheckRuns& runs);
Section tensor_section(const CheckRuns& runs);
Section product_section(const CheckRuns& runs);
std::vector<Section> reduction_sections(const Run<Record>& run);

/// The documented behaviours most likely to surprise, each with its simplest example.
Section highlight_section(const CheckRuns& runs);

}  // namespace ulpscope::check
