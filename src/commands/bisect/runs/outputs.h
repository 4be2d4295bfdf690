#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/record/record.h"
#include "src/commands/diff/diff.h"

namespace ulpscope::bisect {

inline constexpr const char* standard_output = "standard output";
inline constexpr const char* standard_error = "stderr";

/// What one run left.
struct Outcome {
  std::string folder;  // It holds a file for each output.
  std::string failure;
  std::string complaint;
  bool was_cut_off = false;
  double seconds = 0;
  double cpu_seconds = 0;
  Words started{};  // The project's programs, if they were watched.
  Words loaded{};   // All other programs and libraries, each once.
  Words written{};  // Of the files that are no outputs: a digest, a space and the name.

  bool crashed() const { return was_cut_off || failure.starts_with("killed"); }
};

/// Lines, or some of their numbers, that are not compared.
struct SetAside {
  std::string pattern;              // Or @ and the number of one line.
  std::set<std::size_t> numbers{};  // Counted from 1. With none, the whole line.

  Words option() const;
};

/// Reads the N,N...:REGEX of --ignore-number.
SetAside numbers_to_ignore(const std::string& text);

/// An output's name as a file in an outcome's folder, and back.
std::string as_file_name(std::string output);
std::string as_output_name(std::string file);

std::vector<std::string_view> lines_in(std::string_view text);
bool is_text(std::string_view bytes);

/// Its dates and times of day.
std::vector<std::string_view> dates_in(std::string_view line);

/// Whether a value has become NaN or infinite, or has ceased to be.
bool changes_class(const diff::DiffResult& result);

/// Compares outcomes with diff's engine. Any thread may use the const members.
class OutputComparer {
 public:
  /// `options` has the limits and the choice of variables.
  OutputComparer(diff::Options options, std::filesystem::path scratch);

  void set_aside(const SetAside& rule);
  /// The date at that place among those of the lines like `line`.
  void set_aside_date(std::string_view line, std::size_t place);

  /// Lets `are_same` use the limits, for a program that repeats itself only within them.
  void allow_noise() { has_noise_ = true; }

  /// Empty if `b` passes for `a`. Throws if they cannot be compared.
  std::optional<Effect> effect(const Outcome& a, const Outcome& b) const;

  /// Without the limits.
  bool are_same(const Outcome& a, const Outcome& b) const;

  /// Without the limits, and with up to a thousand differing values of each variable.
  diff::Record differences(const Outcome& a, const Outcome& b) const;

  /// Throws if there is nothing to compare, or an option names no variable.
  std::uint64_t count_values(const Outcome& outcome) const;

  /// The folder of its outputs without what is set aside.
  std::filesystem::path cleaned(const Outcome& outcome) const { return clean(outcome).folder; }

 private:
  struct Cleaned {
    std::filesystem::path folder;
    std::map<std::string, std::string> digests;
  };

  Cleaned clean(const Outcome& outcome) const;
  std::string clean_line(std::string_view line, std::size_t number) const;
  diff::Record run_diff(const Outcome& a, const Outcome& b, bool uses_limits,
                        std::size_t worst) const;
  std::optional<Effect> compare(const Outcome& a, const Outcome& b, bool uses_limits) const;

  diff::Options options_;
  std::filesystem::path scratch_;
  std::vector<std::pair<Pattern, SetAside>> rules_;
  std::map<std::string, std::set<std::size_t>> stamped_;
  bool has_noise_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Cleaned> cleaned_;
  mutable std::size_t folders_ = 0;
};

}  // namespace ulpscope::bisect
