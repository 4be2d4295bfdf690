#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace ulpscope {

/// XXH3, whose values are the same on every machine and in every xxHash since 0.8.
std::uint64_t hash64(std::span<const std::byte> bytes, std::uint64_t seed = 0);
std::uint64_t hash64(std::string_view text, std::uint64_t seed = 0);

/// XXH3-128 as 32 hex digits.
std::string fingerprint(std::string_view text);

}  // namespace ulpscope
