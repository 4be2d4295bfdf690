#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace ulpscope {

/// Gives `visit` the fields and the number of each line that has any, however the file was saved.
/// "#" starts a comment. An `Error` from `visit` is thrown on with the file and the line.
void for_each_row(const std::filesystem::path& path, std::size_t longest_line,
                  const std::function<void(const std::vector<std::string>&, std::uint32_t)>& visit);

}  // namespace ulpscope
