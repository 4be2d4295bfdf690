#include "src/output/markup.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ulpscope {
namespace {

/// One byte that is not UTF-8, or one of the two characters that XML forbids beyond the controls,
/// would make a parser refuse the whole file. They become U+FFFD.
std::string with_valid_characters(const std::string& text) {
  using nlohmann::json;
  std::string valid = json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
  for (const char* forbidden : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (auto at = valid.find(forbidden); at != std::string::npos; at = valid.find(forbidden, at)) {
      valid[at + 2] = '\xbd';
    }
  }
  return valid;
}

}  // namespace

std::string markup_text(std::string_view text) {
  std::string safe;
  for (const char byte : text) {
    const bool is_control = static_cast<unsigned char>(byte) < ' ';
    if (byte == '\n' || std::string_view("<>&\"'").find(byte) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      safe += is_control ? ' ' : byte;  // XML 1.0 cannot hold most control characters at all.
    }
  }
  const bool is_ascii = std::ranges::all_of(safe, [](unsigned char byte) { return byte < 0x80; });
  return is_ascii ? safe : with_valid_characters(safe);
}

}  // namespace ulpscope
