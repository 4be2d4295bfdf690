#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace ulpscope {

/// The job cannot be done. The message names the file, the place and the remedy where there is one.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

}  // namespace ulpscope
