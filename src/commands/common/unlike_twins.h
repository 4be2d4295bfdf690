#pragma once

#include "src/commands/common/result.h"

// Targets are twins if they run the same command through the same driver on devices of one name,
// and so must give the same bits.
namespace ulpscope {

struct TwinResult {
  std::string target;
  std::string question;  // What it was asked.
  std::string answer;    // A digest of its bits.
  std::optional<std::vector<std::string>>* differs_from;
};

/// Fills in `differs_from` for each answer that is not the one that most of its twins gave.
void mark_unlike_twins(const Environment& environment, const std::vector<TwinResult>& results);

}  // namespace ulpscope
