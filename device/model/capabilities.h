#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulpscope {

/// The compute capabilities that `sm_*` stands for; 90 is 9.0.
inline constexpr std::array modelled_capabilities{10, 11, 12, 13, 20, 21, 30, 35, 37, 50,  52, 53,
                                                  60, 61, 62, 70, 75, 80, 86, 89, 90, 100, 120};

inline constexpr int first_with_binary64 = 13;
inline constexpr int first_with_ieee_binary32 = 20;
/// The oldest that CUDA 13 compiles for.
inline constexpr int first_compiled = 75;

/// The differ's control for the doubles that 1.0 to 1.2 demote. No compiler sees these flags: the
/// model answers them with 1.3.
inline constexpr const char* undemoted_flags = "--gpu-architecture=sm_13 --fmad=false";

/// The capability that a platform such as "sm_80" stands for. Empty for a name of another kind;
/// throws for a capability that is not modelled.
std::optional<int> modelled_capability(std::string_view platform);

/// The platforms whose names begin with `prefix`, oldest first.
std::vector<std::string> models_named(std::string_view prefix);

/// A well-known card with the capability, such as "H100" for "sm_90". Empty for another name.
std::string_view card_of(std::string_view platform);

/// "9.0" for 90.
std::string capability_name(int capability);

}  // namespace ulpscope
