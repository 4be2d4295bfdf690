#include "src/commands/bisect/runs/variation.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/arrays/text/log_tokens.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/diff/record/words.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

bool speaks_of_time(std::string_view text) {
  static const Pattern words(
      R"((?i)tim(e|ing)|elaps|wall|clock|cpu|took|durat|perf|speed|throughput|bandwidth|flop|mem|)"
      R"(\brss|\bpid\b|\brate\b|\bfom\b|\b([mun]?s|[mun]?secs?|\w*seconds?|[kmg]i?b)\b)");
  return words.find(text).has_value();
}

/// Whether a number is called a time by the words right before it, or by its unit.
bool is_labelled_as_time(const std::string& before, const std::string& after) {
  static const Pattern unit(R"((?i)^\W*(\w*/)?([mun]?s|[mun]?secs?|\w*seconds?|\w*flops?)\b)");
  const auto words = split(before, " \t:=(),[]");
  const auto last = words.end() - std::min<long>(3, std::ssize(words));
  return speaks_of_time(join({last, words.end()}, " ")) || unit.find(after);
}

/// A line as its numbers and the text around them.
struct PrintedLine {
  explicit PrintedLine(std::string_view line) : text(line) {
    std::size_t done = 0;
    for (LineTokens token(line, '.'); token.next();) {
      if (token.kind() != LineTokens::Kind::word) {
        around.push_back(join(split(line.substr(done, token.position() - done)), " "));
        numbers.emplace_back(token.text());
        done = token.position() + token.text().size();
      }
    }
    around.push_back(join(split(line.substr(done)), " "));
  }

  std::string text;
  Words numbers;
  Words around;
};

using PrintedLines = std::vector<PrintedLine>;

/// Empty for a file that is missing, is no text, or is too long to be a log.
PrintedLines printed_lines(const fs::path& file) {
  PrintedLines lines;
  const auto text = fs::exists(file) && fs::file_size(file) < 64 << 20 ? read_binary(file) : "";
  for (const auto line : is_text(text) ? lines_in(text) : std::vector<std::string_view>{}) {
    lines.emplace_back(line);
  }
  return lines;
}

/// The places of the numbers that differ, from 1; or just 0 if the words do.
std::set<std::size_t> places_differing(const PrintedLine& a, const PrintedLine& b) {
  if (a.around != b.around) {
    return {0};
  }
  std::set<std::size_t> places;
  for (std::size_t index = 0; index < a.numbers.size(); ++index) {
    if (a.numbers[index] != b.numbers[index]) {
      places.insert(index + 1);
    }
  }
  return places;
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char byte : text) {
    const bool is_special = std::string_view(R"(\^$.|?*+()[]{})").find(byte) != std::string::npos;
    pattern += byte == ' ' ? R"(\s+)" : std::string(is_special ? 1 : 0, '\\') + byte;
  }
  return pattern;
}

/// For every row of a table: so many words and so many numbers.
std::string row_pattern(const PrintedLine& line) {
  std::string pattern = R"(^\s*)";
  const auto fields = split(line.text);
  const auto is_number = [](const std::string& field) {
    return field.find_first_of("+-.0123456789") == 0;
  };
  for (auto field = fields.begin(); field != fields.end();) {
    const auto end = std::find_if(field, fields.end(), [&](const std::string& next) {
      return is_number(next) != is_number(*field);
    });
    pattern += fmt::format(R"(({}\S*+\s*){{{}}})",
                           is_number(*field) ? R"([-+.\d])" : R"([^-+.\d\s])", end - field);
    field = end;
  }
  return pattern + "$";
}

/// The patterns that match a line, in the order in which users would like to read them.
Words patterns_for(const PrintedLine& line, const PrintedLine& other) {
  const auto common =
      line.text.substr(0, std::ranges::mismatch(line.text, other.text).in1 - line.text.begin());
  auto start = PrintedLine(common).around.front();
  if (line.around != other.around && start.size() < line.around.front().size()) {
    start.erase(std::min(start.find_last_of(" :=") + 1, start.size()));
  }
  start = line.around == other.around ? line.around.front() : std::string(trim(start));
  Words whole;
  std::ranges::transform(line.around, std::back_inserter(whole), literal_pattern);
  Words patterns;
  if (!start.empty()) {
    patterns.push_back(R"(^\s*)" + literal_pattern(start));
  }
  if (line.numbers.size() > 2 || start.empty()) {
    patterns.insert(patterns.begin(), row_pattern(line));
  }
  patterns.push_back(R"(^\s*)" + join(whole, R"(\s*[-+.\d][-+.\deE]*\s*)") + R"(\s*$)");
  return patterns;
}

class OutputVariation {
 public:
  OutputVariation(const std::string& file, const std::array<fs::path, 4>& folders)
      : name_(as_output_name(file)) {
    std::ranges::transform(folders, runs_.begin(),
                           [&](const fs::path& folder) { return printed_lines(folder / file); });
  }

  std::vector<Variation> find() {
    const auto& [first, second, counted, later] = runs_;
    if (first.empty() || first.size() != second.size()) {
      return {{name_, 0, first.empty() ? "" : fmt::format("{} lines", first.size()),
               first.empty() ? "" : fmt::format("{} lines", second.size())}};
    }
    has_counted_ = counted.size() == first.size() && later.size() == first.size();
    for (std::size_t index = 0; index < first.size(); ++index) {
      places_.push_back(places_differing(first[index], second[index]));
      if (has_counted_ && !places_.back().empty()) {
        places_.back().merge(places_differing(first[index], counted[index]));
      }
    }
    std::vector<Variation> found;
    is_covered_.resize(first.size());
    // Beyond so many kinds of line, it is the results that vary.
    for (std::size_t index = 0; index < first.size() && found.size() < 200; ++index) {
      if (!is_covered_[index] && !places_[index].empty()) {
        found.push_back(variation_at(index));
      }
    }
    return found;
  }

 private:
  bool is_timing(std::size_t index) const {
    const PrintedLine& line = runs_[0][index];
    const auto unsteady =
        has_counted_ ? places_differing(runs_[2][index], runs_[3][index]) : places_[index];
    bool time_is_mentioned = false;
    for (std::size_t above = 0; above <= std::min<std::size_t>(index, 1000) && !time_is_mentioned;
         ++above) {
      time_is_mentioned = speaks_of_time(runs_[0][index - above].text);
    }
    return std::ranges::all_of(places_[index], [&](std::size_t place) {
      if (!unsteady.contains(place) && !unsteady.contains(0)) {
        return time_is_mentioned;
      }
      return place == 0 ? speaks_of_time(line.around.front())
                        : is_labelled_as_time(line.around[place - 1], line.around[place]);
    });
  }

  /// A rule must not reach lines of another kind that stay as they are.
  std::optional<SetAside> rule_from(const std::string& text, std::size_t index,
                                    std::vector<std::size_t>& matched) const {
    const Pattern pattern(text);
    const PrintedLine& line = runs_[0][index];
    SetAside rule{text};
    std::size_t steady = 0;
    matched.clear();
    for (std::size_t other = 0; other < runs_[0].size(); ++other) {
      if (!pattern.find(runs_[0][other].text)) {
        continue;
      }
      const bool is_alike = runs_[0][other].around == line.around;
      if ((places_[other].empty() && !is_alike) ||
          (!places_[other].empty() && !is_alike && is_timing(other) != is_timing(index))) {
        return std::nullopt;
      }
      steady += places_[other].empty() ? 1 : 0;
      rule.numbers.insert(places_[other].begin(), places_[other].end());
      matched.push_back(other);
    }
    // A timing that stays as it is must be 0. Any other number may be a result with the same label.
    const auto has_steady_result = [&](std::size_t other) {
      const Words& numbers = runs_[0][other].numbers;
      return places_[other].empty() && std::ranges::any_of(rule.numbers, [&](std::size_t place) {
               return place - 1 < numbers.size() &&
                      std::strtod(numbers[place - 1].c_str(), nullptr) != 0;
             });
    };
    if (std::ranges::count(matched, index) == 0 || 2 * steady > matched.size() ||
        (is_timing(index) && std::ranges::any_of(matched, has_steady_result))) {
      return std::nullopt;
    }
    if (rule.numbers.contains(0) || std::ranges::all_of(matched, [&](std::size_t other) {
          return runs_[0][other].numbers.size() <= rule.numbers.size();
        })) {
      rule.numbers.clear();
    }
    return rule;
  }

  Variation variation_at(std::size_t index) {
    const auto shown = [&](std::size_t run) {
      return diff::printable(join(split(runs_[run][index].text), " ").substr(0, 120));
    };
    Variation variation{name_, index + 1, shown(0), shown(1)};
    std::vector<std::size_t> matched;
    for (const auto& pattern : runs_[0][index].text.size() > 2000
                                   ? Words{}
                                   : patterns_for(runs_[0][index], runs_[1][index])) {
      if (const auto rule = rule_from(pattern, index, matched)) {
        variation.option = rule->option();
        variation.is_timing = std::ranges::all_of(
            matched, [&](std::size_t other) { return places_[other].empty() || is_timing(other); });
        std::ranges::for_each(matched, [&](std::size_t other) { is_covered_[other] = true; });
        return variation;
      }
    }
    if (is_timing(index) && !places_[index].contains(0)) {
      variation.option = SetAside{fmt::format("@{}", index + 1), places_[index]}.option();
      variation.is_timing = true;
    }
    return variation;
  }

  std::string name_;
  std::array<PrintedLines, 4> runs_;
  bool has_counted_ = false;
  std::vector<std::set<std::size_t>> places_;  // For each line.
  std::vector<bool> is_covered_;
};

}  // namespace

bool has_dates(const Outcome& outcome, const OutputComparer& comparer) {
  for (const fs::path& file : fs::directory_iterator(comparer.cleaned(outcome))) {
    const auto text = read_binary(file);
    if (is_text(text) && text.find(':') != text.npos && without_dates(text) != text) {
      return true;
    }
  }
  return false;
}

void set_stamps_aside(const Outcome& first, const Outcome& second, OutputComparer& comparer) {
  const auto other = comparer.cleaned(second);
  for (const fs::path& file : fs::directory_iterator(comparer.cleaned(first))) {
    const auto a = printed_lines(file);
    const auto b = printed_lines(other / file.filename());
    for (std::size_t index = 0; index < std::min(a.size(), b.size()); ++index) {
      const auto& line = a[index].text;
      const auto own = line == b[index].text ? std::vector<std::string_view>{} : dates_in(line);
      const auto others = own.empty() ? own : dates_in(b[index].text);
      for (std::size_t place = 0; place < std::min(own.size(), others.size()); ++place) {
        if (own[place] != others[place]) {
          comparer.set_aside_date(line, place);
        }
      }
    }
  }
}

std::vector<Variation> variations_in(const Outcome& first, const Outcome& second,
                                     const std::array<Outcome, 2>& counted,
                                     const OutputComparer& comparer) {
  const std::array folders{comparer.cleaned(first), comparer.cleaned(second),
                           comparer.cleaned(counted[0]), comparer.cleaned(counted[1])};
  const auto record = comparer.differences(first, second);
  std::set<std::string> files;
  for (const auto& summary : record.folders->files) {
    const auto bytes = [&](const fs::path& folder) {
      return fs::exists(folder / summary.file) ? read_binary(folder / summary.file) : "";
    };
    if (!summary.passed && bytes(folders[0]) != bytes(folders[1])) {
      files.insert(summary.file);
    }
  }
  std::vector<Variation> all;
  for (const auto& file : files) {
    std::ranges::move(OutputVariation(file, folders).find(), std::back_inserter(all));
  }
  return all;
}

}  // namespace ulpscope::bisect
