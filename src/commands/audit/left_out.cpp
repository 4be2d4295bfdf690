#include "src/commands/audit/left_out.h"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "src/commands/audit/causes/describing.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;
using Places = std::vector<SourcePlace>;

struct LineRange {
  std::string file;  // Its name without folders; empty for the function's own.
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

std::vector<LineRange> line_ranges_in(const std::string& text) {
  std::vector<LineRange> ranges;
  for (const auto& item : split(text, ", ")) {
    const auto start = item.rfind(':') + 1;
    LineRange range{fs::path(item.substr(0, start == 0 ? 0 : start - 1)).filename()};
    const char* const end = item.data() + item.size();
    const char* next = std::from_chars(item.data() + start, end, range.first).ptr;
    range.last = range.first;
    if (end - next > 1 && *next == '-') {
      next = std::from_chars(next + 1, end, range.last).ptr;
    }
    if (next != end || range.first == 0 || range.last < range.first) {
      throw Error("--ignore-lines {}: write lines such as 12, 20-25 or table.h:7", excerpt(item));
    }
    ranges.push_back(range);
  }
  return ranges;
}

/// Empty for the function's own file.
std::string short_name(const FunctionText& function, const SourcePlace& place) {
  return place.file == function.file ? "" : fs::path(place.file).filename().string();
}

/// As --ignore-lines takes them, such as "7-9" and "table.h:3".
Strings spelt(const FunctionText& function, const Places& places) {
  Strings runs;
  for (auto first = places.begin(); first != places.end();) {
    auto last = first;
    while (last + 1 != places.end() && last[1].file == first->file &&
           last[1].line <= last->line + 1) {
      ++last;
    }
    const auto file = short_name(function, *first);
    runs.push_back(fmt::format("{}{}{}", file.empty() ? "" : file + ":", first->line,
                               last->line == first->line ? "" : fmt::format("-{}", last->line)));
    first = last + 1;
  }
  return runs;
}

std::string lines_text(const FunctionText& function, const Places& places) {
  return (places.size() == 1 ? "line " : "lines ") + join(spelt(function, places), ", ");
}

}  // namespace

std::vector<AuditNote> describe_left_out(const FunctionText& function,
                                         const std::vector<Omission>& omissions,
                                         const std::string& ignored) {
  const auto ranges = line_ranges_in(ignored);
  std::vector<AuditNote> notes;
  Places unreached;
  Places outside;
  Places printed;
  Places set_aside;
  for (const auto& [kind, line, detail] : omissions) {
    const SourcePlace place = place_at(function, line);
    const auto covers = [&](const LineRange& range) {
      const auto own = range.file.empty() ? "" : fs::path(place.file).filename().string();
      return (range.file.empty() ? place.file == function.file : range.file == own) &&
             range.first <= place.line && place.line <= range.last;
    };
    const auto option = "--ignore-lines " + spelt(function, {place}).front();
    if (std::ranges::any_of(ranges, covers)) {
      set_aside.push_back(place);
    } else if (kind == Omission::Kind::not_followed) {
      notes.push_back(
          {"not-followed",
           fmt::format("It is not known whether all of its arithmetic ran, since a CPU cannot run "
                       "it as every target compiles it ({}). {} accepts that.",
                       detail, option),
           place});
    } else if (kind == Omission::Kind::opaque_global) {
      notes.push_back(
          {"not-compared",
           fmt::format(
               "It may write to or through the variable {}, which outlasts the call and cannot be "
               "compared. If it only reads that, add {}, or make its numbers const.",
               detail, option),
           place});
    } else if (kind == Omission::Kind::kept_state) {
      notes.push_back(
          {"not-compared",
           fmt::format(
               "It keeps {} for its next call, and only first calls were compared. If later "
               "ones compute the same, add {}.",
               detail, option),
           place});
    } else if (kind == Omission::Kind::printed) {
      printed.push_back(place);
    } else {
      (kind == Omission::Kind::unreached ? unreached : outside).push_back(place);
    }
  }
  if (!unreached.empty()) {
    notes.push_back(
        {"unreached",
         fmt::format("No input ran the arithmetic of {}. Give a --range that leads there, or add "
                     "--ignore-lines {} if your program never gets there either.",
                     lines_text(function, unreached), join(spelt(function, unreached), ",")),
         unreached.front()});
  }
  if (!printed.empty()) {
    notes.push_back(
        {"not-compared",
         fmt::format("What it prints at {} is not compared. Return those values, or add "
                     "--ignore-lines {} if they are no results.",
                     lines_text(function, printed), join(spelt(function, printed), ",")),
         printed.front()});
  }
  if (!outside.empty()) {
    notes.push_back({"outside-range",
                     fmt::format("Only inputs outside the ranges ran the arithmetic of {}.",
                                 lines_text(function, outside)),
                     outside.front()});
  }
  if (!set_aside.empty()) {
    notes.push_back(
        {"ignored",
         fmt::format("As you asked, this leaves out {}.", lines_text(function, set_aside)),
         set_aside.front()});
  }
  return notes;
}

std::optional<AuditNote> passed_over_note(const AuditedFunction& function,
                                          const FunctionSource& source) {
  Strings names;
  for (const auto& [name, is_kernel] : source.others) {
    if (!function.shape.declaration.function_names.contains(name)) {
      names.push_back((is_kernel ? "the kernel " : "") + name);
    }
  }
  if (names.empty()) {
    return std::nullopt;
  }
  return AuditNote{"passed-over",
                   fmt::format("The file also defines {}, which {} not audited.", join(names, ", "),
                               names.size() == 1 ? "was" : "were"),
                   {}};
}

}  // namespace ulpscope::audit
