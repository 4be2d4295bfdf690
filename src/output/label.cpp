#include "src/output/label.h"

#include <fmt/core.h>

#include "device/model/capabilities.h"
#include "support/text.h"

namespace ulpscope {

std::string labelled(const std::string& target, const std::string& origin, bool is_uncertain) {
  if (origin != "modelled" && !is_uncertain) {
    return target;
  }
  const auto card = card_of(lower_case(trim(target.substr(0, target.find(':')))));
  return fmt::format("{} (modelled{}{}{})", target, card.empty() ? "" : " ", card,
                     is_uncertain ? ", uncertain" : "");
}

std::string target_label(const std::string& target, const std::string& origin,
                         const std::string& run) {
  return labelled(target, origin) + (run.empty() ? "" : " [" + run + "]");
}

}  // namespace ulpscope
