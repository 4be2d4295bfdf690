#include "vectors/file_name.h"

#include <map>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// TestFloat's words, in lower case, for our formats, operations and rounding modes.
std::string translated(const std::string& word) {
  static const std::map<std::string, std::string> ours{
      {"extf80", "f80"},    {"ui32", "u32"},
      {"ui64", "u64"},      {"muladd", "fma"},
      {"rem", "remainder"}, {"roundtoint", "nearbyint"},
      {"eq", "equal"},      {"lt", "less"},
      {"le", "less_equal"}, {"near_even", "nearest"},
      {"minmag", "zero"},   {"min", "down"},
      {"max", "up"},        {"near_maxmag", "away"}};
  const auto found = ours.find(word);
  return found == ours.end() ? word : found->second;
}

const Operation* operation_from(const std::string& word) {
  if (word.starts_with("to_")) {
    constexpr std::string_view truncating = "_r_minmag";
    const bool truncates = word.ends_with(truncating);
    const auto name =
        translated(word.substr(3, word.size() - 3 - (truncates ? truncating.size() : 0)));
    // Without that suffix, TestFloat's conversions to integers follow the rounding mode.
    const auto* rounding = truncates ? nullptr : find_operation("rint_to_" + name);
    return rounding != nullptr ? rounding : find_operation("to_" + name);
  }
  return find_operation(translated(word));
}

}  // namespace

std::optional<Rounding> rounding_from_word(std::string_view word) {
  return find_rounding(translated(lower_case(word)));
}

NameHints read_file_name(std::string_view name) {
  const auto parts = split(lower_case(name), ".");
  NameHints hints;
  if (parts.empty()) {
    return hints;
  }
  const auto& stem = parts.front();
  const auto underscore = stem.find('_');
  hints.format = find_format(translated(stem.substr(0, underscore)));
  if (hints.format != nullptr && underscore != std::string::npos) {
    hints.operation = operation_from(stem.substr(underscore + 1));
  } else if (parts.back() == "wc") {
    hints.operation = find_operation(stem);
    hints.format = &f64;
    if (hints.operation == nullptr && (stem.ends_with('f') || stem.ends_with('l'))) {
      hints.operation = find_operation(stem.substr(0, stem.size() - 1));
      const Format* by_suffix = stem.ends_with('f') ? &f32 : &f80;
      hints.format = hints.operation == nullptr ? &f64 : by_suffix;
    }
  }
  for (const auto& part : std::span(parts).subspan(1)) {
    if (part == "odd") {
      throw Error("{}: rounding to odd is not supported", name);
    }
    hints.rounding = hints.rounding ? hints.rounding : rounding_from_word(part);
    if (part == "exact" && stem.ends_with("_roundtoint")) {
      hints.operation = find_operation("rint");  // TestFloat's -exact, which raises inexact.
    }
  }
  // f32_to_i32 truncates in our words and rounds in TestFloat's, whose files name their mode.
  if (hints.operation != nullptr && hints.operation->name.starts_with("rint_to_") &&
      stem.find("_rint_") == std::string::npos && !hints.rounding) {
    hints.operation = nullptr;
    hints.may_truncate_or_round = true;
  }
  return hints;
}

}  // namespace ulpscope
