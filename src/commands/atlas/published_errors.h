#pragma once

#include <optional>
#include <string_view>

namespace ulpscope::atlas {

/// The largest error that others have found in one of CUDA's functions, in the default mode.
struct PublishedError {
  double ulps;  // Rounded up to three digits.
  std::string_view toolkit;
};

std::optional<PublishedError> published_error(std::string_view function, std::string_view format);

inline constexpr const char* published_errors_credit =
    "The published figures are rounded up. Those of CUDA 12.8 and 13.3.1 are by Gladman, "
    "Innocente, Mather, Ozaki and Zimmermann, as transcribed in pantheongpu/pantheonsim, and those "
    "of 11.2 are from Innocente's log in VinInn/ctest.";

}  // namespace ulpscope::atlas
