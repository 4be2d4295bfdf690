#pragma once

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {

/// Those of the `known` names that an option gives, in any letter case, or all if it gives none.
class ChosenNames {
 public:
  ChosenNames(std::string_view option, const std::vector<std::string>& given,
              const std::vector<std::string>& known)
      : names_(known) {
    std::vector<std::string> wanted;
    for (const auto& name : given) {
      wanted.push_back(lower_case(trim(name)));
      if (std::ranges::count(known, wanted.back()) == 0) {
        throw Error("{} takes {} here, not '{}'", option, join(known, ", "), excerpt(name));
      }
    }
    std::erase_if(names_, [&](const std::string& name) {
      return !wanted.empty() && std::ranges::count(wanted, name) == 0;
    });
  }

  bool has(std::string_view name) const { return std::ranges::count(names_, name) != 0; }

  /// In the order of `known`.
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
};

}  // namespace ulpscope
