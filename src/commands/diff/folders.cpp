#include "src/commands/diff/folders.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>

#include "src/arrays/text/number.h"

namespace ulpscope::diff {
namespace {

namespace fs = std::filesystem;

/// Takes the digits that `text` starts with, and gives them without leading zeros.
std::string_view take_number(std::string_view& text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

bool has_hidden_part(const std::string& path) {
  return path.starts_with('.') || path.find("/.") != path.npos;
}

std::string stem_of(const std::string& name) {
  fs::path path(name);
  if (path.extension() == ".gz") {
    path.replace_extension();
  }
  // In out.12 the number is the name.
  return std::ranges::any_of(path.extension().string(), is_letter)
             ? path.replace_extension().string()
             : path.string();
}

/// Of the least-squares line, if that accounts for three quarters of the variance.
std::optional<double> steady_slope(const std::vector<std::pair<double, double>>& points) {
  const auto count = static_cast<double>(points.size());
  double mean_x = 0;
  double mean_y = 0;
  for (const auto& [x, y] : points) {
    mean_x += x / count;
    mean_y += y / count;
  }
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (const auto& [x, y] : points) {
    xx += (x - mean_x) * (x - mean_x);
    xy += (x - mean_x) * (y - mean_y);
    yy += (y - mean_y) * (y - mean_y);
  }
  return count >= 3 && xy * xy > 0.75 * xx * yy ? std::optional(xy / xx) : std::nullopt;
}

}  // namespace

bool comes_before(std::string_view a, std::string_view b) {
  for (auto x = a, y = b; !x.empty() || !y.empty();) {
    if (x.empty() || y.empty()) {
      return x.empty();
    }
    if (is_digit(x[0]) && is_digit(y[0])) {
      if (const auto m = take_number(x), n = take_number(y); m != n) {
        return std::pair(m.size(), m) < std::pair(n.size(), n);
      }
    } else if (x[0] != y[0]) {
      return x[0] < y[0];
    } else {
      x.remove_prefix(1);
      y.remove_prefix(1);
    }
  }
  return a < b;
}

bool matches_any(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob == name || ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

bool is_chosen_by(const std::string& glob, const std::string& path) {
  return (!has_hidden_part(path) || has_hidden_part(glob)) &&
         (matches_any({glob}, path) || matches_any({glob}, fs::path(path).filename()));
}

std::vector<std::string> files_below(const std::string& folder,
                                     const std::vector<std::string>& globs) {
  const bool may_be_hidden = std::ranges::any_of(globs, has_hidden_part);
  std::vector<std::string> names;
  for (auto entry = fs::recursive_directory_iterator(
           folder, fs::directory_options::follow_directory_symlink);
       entry != fs::end(entry); ++entry) {
    const auto name = entry->path().lexically_relative(folder).string();
    const auto chooses_it = [&](const std::string& glob) { return is_chosen_by(glob, name); };
    if (has_hidden_part(name) && !may_be_hidden) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && !entry->is_other() &&
               (globs.empty() || std::ranges::any_of(globs, chooses_it))) {
      names.push_back(name);
    }
  }
  std::ranges::sort(names, comes_before);
  return names;
}

std::vector<FilePair> pair_files(const std::vector<std::string>& a,
                                 const std::vector<std::string>& b) {
  const std::set<std::string> in_a(a.begin(), a.end());
  const std::set<std::string> in_b(b.begin(), b.end());
  std::map<std::string, std::vector<std::string>> unclaimed;
  for (const auto& name : b) {
    if (!in_a.contains(name)) {
      unclaimed[stem_of(name)].push_back(name);
    }
  }
  std::vector<FilePair> pairs;
  for (const auto& name : a) {
    pairs.push_back({name, in_b.contains(name) ? name : ""});
    if (const auto found = unclaimed.find(stem_of(name));
        pairs.back().b.empty() && found != unclaimed.end() && found->second.size() == 1) {
      pairs.back().b = unclaimed.extract(found).mapped().front();
    }
  }
  for (const auto& [stem, names] : unclaimed) {
    for (const auto& name : names) {
      pairs.push_back({"", name});
    }
  }
  std::ranges::sort(pairs, comes_before, [](const FilePair& pair) -> std::string_view {
    return pair.a.empty() ? pair.b : pair.a;
  });
  return pairs;
}

void trace_growth(FolderSummary& summary, const std::vector<DiffProblem>& problems) {
  std::set<std::string> unread;
  for (const auto& problem : problems) {
    if (problem.is_shortfall() && problem.file) {
      unread.insert(*problem.file);
    }
  }
  std::vector<std::pair<double, double>> points;
  std::set<std::string> series;  // The names without their digits.
  for (std::size_t index = 0; index < summary.files.size(); ++index) {
    const FileSummary& file = summary.files[index];
    const bool fails = !file.passed && (file.differing > 0 || !unread.contains(file.file));
    if (!summary.first_difference && (file.differing > 0 || fails)) {
      summary.first_difference = file.file;
    }
    if (!summary.first_failure && fails) {
      summary.first_failure = file.file;
    }
    if (file.max_scaled_error > 0) {
      points.emplace_back(static_cast<double>(index), std::log(file.max_scaled_error));
      auto name = file.file;
      std::erase_if(name, is_digit);
      series.insert(name);
    }
  }
  if (const auto slope = series.size() == 1 ? steady_slope(points) : std::nullopt) {
    summary.growth_per_file = std::exp(*slope);
  }
}

}  // namespace ulpscope::diff
