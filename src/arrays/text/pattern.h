#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace ulpscope {

/// A regular expression of PCRE2, which any thread may use.
class Pattern {
 public:
  /// Throws with the place of the fault.
  explicit Pattern(std::string_view source);

  /// The first match from `start` on. Throws if the search takes too long.
  std::optional<std::string_view> find(std::string_view text, std::size_t start = 0) const;

 private:
  std::shared_ptr<void> code_;
};

}  // namespace ulpscope
