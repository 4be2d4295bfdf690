#pragma once

#include <string>
#include <vector>

#include "src/commands/common/result.h"

// A result and its witnesses in words.
namespace ulpscope {

/// Such as "add f32", or "add f32 up" for a directed rounding.
std::string describe_subject(const std::string& op, const std::string& format,
                             const std::string& rounding);

/// With a study's variant, such as "mma f16 into f32 by wgmma".
std::string describe_subject(const Result& result);

/// The bound that applied, with its source; empty if there was none.
std::string describe_bound(const Result& result);

/// The target, marked if it is modelled.
std::string label_of(const Result& result);

/// Such as "mul(0x00800000, 0x3f000000) = 0x00000000, not 0x00400000".
std::string witness_in_hex(const Result& result, const Witness& witness);

/// Such as "mul(2^-126, 0.5) = 0, not 2^-127".
std::string witness_in_decimal(const Result& result, const Witness& witness);

/// In decimal, unless that would hide the difference, as between two NaNs.
std::string witness_in_words(const Result& result, const Witness& witness);

std::string describe_unlike_twins(const std::vector<std::string>& twins);

}  // namespace ulpscope
