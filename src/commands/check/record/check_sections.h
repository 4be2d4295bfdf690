#pragma once

#include <functional>

#include "src/commands/check/record/capability_grid.h"
#include "src/commands/common/page_parts.h"

// The sections of check's page. One with no blocks is left out.
namespace ulpscope {

using CheckRuns = std::vector<Run<Record>>;

Card variant_card(const Record& record, const Result& result, const Variant& variant);

/// How far the first pair of targets agrees; empty if there is none.
std::string agreement_sentence(const Run<Record>& run);

/// A mark of the behaviour matrix, for the behaviour that `title` names.
Cell mark_cell(char mark, const std::string& title);

/// Says how many results changed, and adds a section that lists them.
void add_baseline(Document& document, const BaselineComparison& baseline);

/// `cards_for` gives the witnesses of a row's label on a column's target.
Sheet capability_sheet(
    const CapabilityGrid& grid,
    const std::function<std::vector<Card>(const std::string&, const std::string&)>& cards_for = {});

Section capability_section(const CheckRuns& runs);
Section matrix_section(const CheckRuns& runs);
Section agreement_section(const CheckRuns& runs);
Section tensor_section(const CheckRuns& runs);
Section product_section(const CheckRuns& runs);
Section reduction_section(const CheckRuns& runs);

}  // namespace ulpscope
