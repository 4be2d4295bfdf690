#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "reference/operation.h"
#include "src/program/source/declaration.h"

namespace ulpscope {

/// A function's inputs or outputs, one for each element, in the order of its `Signature`.
using Words = std::vector<Bits>;
using WordSpan = std::span<const Bits>;

// The search works in binary64, which holds every binary32 value and every integer that it draws.
// A long double gets its further bits from `stepped`.
double value_of(const Format& format, Bits word);
Bits word_of(const Format& format, double value);
/// The value that many places up or down, stopping at the infinities.
Bits stepped(const Format& format, Bits word, std::int64_t places);

/// The highest value of an integer format that a double holds exactly.
double highest_integer(const Format& format);

/// The most values that a function's arrays may hold together.
inline constexpr std::size_t most_array_values = 1 << 15;

struct Input {
  std::string name;
  const Format* format;
  std::size_t first = 0;     // Its first word.
  std::size_t capacity = 1;  // Its words.
  bool is_array = false;
  /// Its length is this times the values in the words `length_words`.
  std::size_t fixed_length = 1;
  std::vector<std::size_t> length_words{};
  bool is_length = false;
  bool is_free_integer = false;  // The user gave it no range.
  bool is_global = false;
  /// No result was seen to depend on it, so it mostly stays `unsaid`.
  bool seems_unread = false;
  /// What it holds where a point leaves it out. Empty if it may not be left out.
  Words unsaid{};
  std::optional<Interval> range{};  // Every integer has one.

  std::size_t length(WordSpan point) const;
  /// Whether it seems unread, and holds what it would if the point left it out.
  bool goes_unsaid(WordSpan point) const;
  bool admits(double value) const {
    return !range || (value >= range->low && value <= range->high);
  }
};

struct Output {
  std::string name;  // Such as "return", "error" or "y[3]".
  const Format* format;
  std::size_t word;  // Its first among a case's 64-bit results.
  bool is_seen_written;
};

/// The inputs that a function may be given.
struct InputDomain {
  std::vector<Input> inputs{};
  std::size_t words = 0;
  std::function<bool(WordSpan)> precondition{};  // Beyond the ranges.
  std::vector<double> constants{};               // That the source mentions.
  std::vector<Words> examples{};

  /// Calls `visit(input, word)` for each word that the point uses.
  template <class Visit>
  void for_each_word(WordSpan point, const Visit& visit) const {
    for (const Input& input : inputs) {
      for (auto word = input.first, end = word + input.length(point); word < end; ++word) {
        visit(input, word);
      }
    }
  }

  /// Zeroes what lies beyond each array's length.
  void trim(std::span<Bits> point) const;
  bool admits(WordSpan point) const;
  /// Whether any value is not finite, or so far from 1 that products may overflow or underflow.
  bool is_extreme(WordSpan point) const;
};

/// Reads each NAME=LO:HI. The one for all that are not integers has an empty name.
std::map<std::string, Interval> ranges_in(const std::vector<std::string>& texts);

/// What is known of the parameters' values.
struct DomainRequest {
  std::vector<std::string> ranges{};           // NAME=LO:HI, or LO:HI for all.
  std::map<std::string, std::size_t> given{};  // The most values that any point gives for a name.
  /// Other ends than the usual ones, for integers to which the user gave no range.
  std::map<std::string, double> lowest{};
  std::map<std::string, double> highest{};
  std::set<std::string> zeros{};  // Global integers that every case starts at 0.

  std::size_t given_length(const std::string& name) const {
    return given.contains(name) ? given.at(name) : 0;
  }
};

/// Takes the user's `lengths`, each NAME=N, NAME=n or NAME=n*m. Of the globals, those that these or
/// the request name become inputs, and the others keep their initial values.
void apply_options(CDeclaration& declaration, const std::vector<std::string>& lengths,
                   const DomainRequest& request);

bool can_be_length(const Parameter& parameter);

/// Also sets how many elements each of the declaration's arrays has room for. Each must have a
/// length.
InputDomain domain_of(CDeclaration& declaration, const DomainRequest& request);

std::vector<Output> outputs_of(const Signature& signature);

}  // namespace ulpscope
