#include "src/program/source/preprocessed.h"

#include <filesystem>
#include <iomanip>
#include <set>
#include <sstream>

#include "device/kernel_source.h"
#include "device/same_math.h"
#include "support/text.h"

namespace ulpscope {
namespace {

namespace fs = std::filesystem;

struct LineMarker {
  std::uint32_t line = 0;
  std::string file;
  bool enters_system_header = false;
};

/// Such as: # 12 "/usr/include/math.h" 1 3 4
bool read_marker(const std::string& text, LineMarker& marker) {
  std::istringstream words(text.substr(1));
  if (!(words >> marker.line >> std::quoted(marker.file))) {
    return false;
  }
  std::string flags;
  std::getline(words, flags);
  marker.enters_system_header = flags.starts_with(" 1 3");
  return true;
}

}  // namespace

OwnSource own_source(std::string_view preprocessed) {
  OwnSource own;
  std::set<std::string> foreign{user_file_name, "<built-in>", "<command-line>", "<command line>"};
  fs::path our_folder;
  LineMarker place;
  bool is_own = false;
  std::istringstream lines{std::string(preprocessed)};
  for (std::string text; std::getline(lines, text);) {
    if (LineMarker marker; text.starts_with("# ") && read_marker(text, marker)) {
      const auto folder = fs::path(marker.file).parent_path();
      our_folder = our_folder.empty() ? folder : our_folder;
      if (marker.enters_system_header || folder == our_folder ||
          same_math::is_header(marker.file)) {
        foreign.insert(marker.file);
      }
      is_own = !foreign.contains(marker.file);
      place = std::move(marker);
      continue;
    }
    if (is_own && !trim(text).empty()) {
      // GCC breaks a line wherever it expands a system header's macro.
      auto& line = own[place.file][place.line];
      line += (line.empty() ? "" : " ") + std::string(trim(text));
    }
    ++place.line;
  }
  return own;
}

}  // namespace ulpscope
