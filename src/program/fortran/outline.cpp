#include "src/program/fortran/outline.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::fortran {
namespace {

using Words = std::vector<std::string>;

struct Line {
  Words words;
  bool is_continued = false;
  bool is_directive = false;  // Of OpenMP. Its words follow the "$omp".
};

Line line_of(std::string text, bool is_fixed_form) {
  constexpr std::string_view separators = " \t\r,:()&;";
  text = lower_case(text);
  if (is_fixed_form && (text.starts_with('c') || text.starts_with('*'))) {
    text.front() = '!';
  }
  if (const auto plain = trim(text); plain.starts_with("!$omp")) {
    return {split(plain.substr(5), separators), false, true};
  }
  const bool is_continued = trim(text.substr(0, text.find('!'))).ends_with('&');
  if (const auto colons = text.find("::");
      colons < text.find_first_of("!'\"") && text.find("optional") < colons) {
    return {split("optional " + text.substr(colons, text.find('!') - colons), separators),
            is_continued};
  }
  return {split(text.substr(0, text.find_first_of("!'\"=")), separators), is_continued};
}

bool is_number(const std::string& word) {
  return word.find_first_not_of("0123456789") == word.npos;
}

/// The line on which the loop or statement that begins at `first` ends.
std::size_t end_of_statement(const std::vector<Line>& lines, std::size_t first) {
  Words open;  // The label of each loop, or none.
  for (std::size_t index = first; index < lines.size(); ++index) {
    Words words = lines[index].words;
    if (lines[index].is_directive || words.empty()) {
      continue;
    }
    const bool ends_by_label = is_number(words[0]) && std::erase(open, words[0]) != 0;
    const auto loop = std::ranges::find(words, "do");
    if (std::ranges::count(words, "enddo") != 0 ||
        (loop != words.end() && loop != words.begin() && loop[-1] == "end")) {
      open.resize(open.size() - (open.empty() || ends_by_label ? 0 : 1));
    } else if (loop != words.end() && loop - words.begin() < 2) {
      open.push_back(loop + 1 != words.end() && is_number(loop[1]) ? loop[1] : "");
    }
    if (open.empty()) {
      return index;
    }
  }
  return lines.size();
}

OpenMpRegion region_at(const std::vector<Line>& lines, std::size_t first) {
  OpenMpRegion region{static_cast<std::uint32_t>(first + 1),
                      static_cast<std::uint32_t>(end_of_statement(lines, first) + 1), false};
  for (std::size_t index = first; index < lines.size() && lines[index].is_directive; ++index) {
    for (const char* word : {"reduction", "atomic", "critical"}) {
      region.combines = region.combines || std::ranges::count(lines[index].words, word) != 0;
    }
  }
  return region;
}

}  // namespace

Outline::Outline(const std::string& file, const std::string& source) {
  const auto ending = lower_case(std::filesystem::path(file).extension().string());
  const bool is_fixed_form = !ending.starts_with(".f9") && !ending.starts_with(".f0");
  std::vector<Line> lines;
  std::istringstream text(source);
  for (std::string line; std::getline(text, line);) {
    lines.push_back(line_of(line, is_fixed_form));
  }
  int interfaces = 0;
  std::string latest;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    Words words = lines[index].words;
    words.resize(std::max<std::size_t>(words.size(), 4));
    const auto head = std::ranges::find_if(
        words, [](const std::string& word) { return word == "subroutine" || word == "function"; });
    if (lines[index].is_directive) {
      if (words[0] != "end") {
        openmp_regions.push_back(region_at(lines, index));
      }
    } else if (words[0] == "interface" || words[0] + words[1] == "abstractinterface") {
      ++interfaces;
    } else if (words[0].starts_with("end")) {
      interfaces -= interfaces > 0 && (words[0] + words[1]).starts_with("endinterface") ? 1 : 0;
    } else if (words[0] == "optional" && interfaces == 0) {
      for (std::size_t last = index;
           last == index || (last < lines.size() && lines[last - 1].is_continued); ++last) {
        optional_arguments[latest].insert(lines[last].words.begin(), lines[last].words.end());
      }
    } else if (words[0] == "use") {
      used.insert(words[words[1] == "non_intrinsic" ? 2 : 1]);
    } else if (words[0] == "submodule") {
      used.insert(words[3].empty() ? words[1] : words[1] + ":" + words[2]);
      modules.insert(words[1] + ":" + words[words[3].empty() ? 2 : 3]);
    } else if (words[0] == "module" && words[2].empty()) {
      modules.insert(words[1]);
    } else if ((words[0] + words[1]).starts_with("blockdata")) {
      has_block_data = true;
    } else if (interfaces == 0 && head != words.end() && head + 1 != words.end() &&
               !head[1].empty()) {
      add_once(procedures, latest = head[1]);
    } else if (interfaces == 0 && words[0] + words[1] == "moduleprocedure") {
      add_once(procedures, words[2]);
    }
  }
}

bool Outline::defines(const std::string& name) const {
  const auto parts = split(lower_case(name), ":");
  return !parts.empty() && std::ranges::count(procedures, parts.back()) != 0 &&
         (parts.size() == 1 || modules.contains(parts.front()));
}

}  // namespace ulpscope::fortran
