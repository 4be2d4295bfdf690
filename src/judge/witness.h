#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ulpscope {

struct Witness {
  std::vector<std::string> inputs;
  std::string got;
  std::string expected;
  std::optional<std::string> got_flags{};
  std::optional<std::string> expected_flags{};
  std::optional<std::uint64_t> line{};
};

}  // namespace ulpscope
