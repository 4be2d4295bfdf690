#pragma once

#include <optional>
#include <string_view>

#include "reference/operation.h"

namespace ulpscope {

/// What a vector file's name says of its contents; any part may be missing.
struct NameHints {
  const Operation* operation = nullptr;
  const Format* format = nullptr;
  std::optional<Rounding> rounding;
  bool may_truncate_or_round = false;  // The reason why a conversion's `operation` is null.
};

/// Reads names such as f32_add.near_even.txt, f64_mulAdd.minMag.txt, ui32_to_f16.txt and expf.wc,
/// in TestFloat's words or ours.
NameHints read_file_name(std::string_view name);

/// Ours, or TestFloat's near_even, minMag, min, max and near_maxMag, in any letter case.
std::optional<Rounding> rounding_from_word(std::string_view word);

}  // namespace ulpscope
