#include "src/commands/trace/atomics.h"

#include <cstring>
#include <map>
#include <set>

#include "support/error.h"
#include "support/files.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

/// 0 beyond the end.
template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  if (offset + sizeof number <= bytes.size()) {
    std::memcpy(&number, &bytes[offset], sizeof number);
  }
  return number;
}

/// Empty if it cannot be done. NVIDIA does not document this layout; it is what nvcc 13 writes.
std::string unpacked(std::string_view header, std::string_view payload) {
  constexpr std::uint64_t with_lz4 = 0x2000;
  constexpr std::uint64_t with_zstd = 0x8000;
  const auto flags = number_at<std::uint64_t>(header, 40);
  if ((flags & (with_lz4 | with_zstd)) == 0) {
    return std::string(payload);
  }
  payload = payload.substr(0, number_at<std::uint32_t>(header, 16));
  std::string text(std::min(number_at<std::uint64_t>(header, 56), 1024 * mebibyte), '\0');
  try {
    if ((flags & with_zstd) != 0) {
      std::size_t (*const zstd)(void*, std::size_t, const void*, std::size_t) =
          SharedLibrary({"libzstd.so.1"}, "")["ZSTD_decompress"];
      return zstd(text.data(), text.size(), payload.data(), payload.size()) == text.size() ? text
                                                                                           : "";
    }
    int (*const lz4)(const char*, char*, int, int) =
        SharedLibrary({"liblz4.so.1"}, "")["LZ4_decompress_safe"];
    const int bytes = static_cast<int>(text.size());
    return lz4(payload.data(), text.data(), static_cast<int>(payload.size()), bytes) == bytes ? text
                                                                                              : "";
  } catch (const Error&) {
    return "";
  }
}

/// Of a fat binary, the last PTX that has the symbol, which is that for the newest GPUs.
std::string ptx_with(const std::string& symbol, std::string_view code) {
  constexpr std::uint32_t fat_binary = 0xba55ed50;
  constexpr std::uint16_t ptx_kind = 1;
  if (number_at<std::uint32_t>(code, 0) != fat_binary) {
    return std::string(code);
  }
  std::string found;
  for (std::size_t place = number_at<std::uint16_t>(code, 6); place < code.size();) {
    const auto header = code.substr(place, number_at<std::uint32_t>(code, place + 4));
    const auto payload = code.substr(place + header.size(), number_at<std::uint64_t>(header, 8));
    if (number_at<std::uint16_t>(header, 0) == ptx_kind) {
      auto text = unpacked(header, payload);
      found = text.find(symbol) != text.npos ? std::move(text) : found;
    }
    place += std::max<std::size_t>(header.size() + payload.size(), 1);
  }
  return found;
}

/// The words of each function's body. The model's reader of PTX is of no use here, since it refuses
/// what it cannot run.
std::map<std::string, std::set<std::string>> words_of_functions(const std::string& ptx) {
  std::map<std::string, std::set<std::string>> functions;
  std::string name;
  bool awaits_name = false;
  int parentheses = 0;
  int braces = 0;
  for (const auto& line : split(ptx, "\n")) {
    std::string spaced;
    for (const char letter : line.substr(0, line.find("//"))) {
      const bool stands_alone = std::string_view("(){}").find(letter) != std::string_view::npos;
      spaced += stands_alone ? std::string{' ', letter, ' '} : std::string{letter};
    }
    for (const auto& word : split(spaced, " \t\r,;")) {
      parentheses += static_cast<int>(word == "(") - static_cast<int>(word == ")");
      braces += static_cast<int>(word == "{") - static_cast<int>(word == "}");
      if (braces > 0) {
        functions[name].insert(word);
      } else if (word == ".entry" || word == ".func") {
        awaits_name = true;
      } else if (awaits_name && parentheses == 0 && word != ")" && !word.starts_with('.')) {
        name = word;
        awaits_name = false;
      } else if (word == "}") {
        name.clear();
      }
    }
  }
  return functions;
}

}  // namespace

std::string atomics_of(const std::string& symbol, std::string_view code) {
  auto functions = words_of_functions(ptx_with(symbol, code));
  if (!functions.contains(symbol)) {
    return "unknown";
  }
  std::string found = "none";
  for (std::vector<std::string> left{symbol}; !left.empty();) {
    const auto function = functions.extract(left.back());
    left.pop_back();
    for (const auto& word : function ? function.mapped() : std::set<std::string>{}) {
      const auto has = [&](const char* part) { return word.find(part) != word.npos; };
      const bool is_atomic = word.starts_with("atom.") || word.starts_with("red.") ||
                             word.starts_with("cp.reduce.") || word.starts_with("multimem.red.");
      if (is_atomic && (has(".f16") || has(".bf16") || has(".f32") || has(".f64"))) {
        return "floating-point";
      }
      found = is_atomic && has(".cas") ? "compare-and-swap" : found;
      if (functions.contains(word)) {
        left.push_back(word);
      }
    }
  }
  return found;
}

}  // namespace ulpscope::trace
