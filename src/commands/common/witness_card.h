#pragma once

#include "src/commands/common/result.h"
#include "src/output/document.h"

namespace ulpscope {

/// `result` says what the witness is a case of. `expected_label` names the bits that `got` is held
/// against.
Card witness_card(const std::string& title, const Result& result, const Witness& witness,
                  const std::string& command, const std::string& expected_label = "correct");

}  // namespace ulpscope
