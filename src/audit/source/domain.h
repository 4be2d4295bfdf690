#pragma once

#include <functional>
#include <optional>
#include <span>

#include "reference/operation.h"
#include "src/audit/source/declaration.h"

namespace ulpscope {

/// A function's inputs or outputs, laid out as its `Signature` says.
using Words = std::vector<std::uint64_t>;
using WordSpan = std::span<const std::uint64_t>;

// The search works in binary64, which holds every binary32 value and every integer that it draws.
double value_of(const Format& format, std::uint64_t word);
std::uint64_t word_of(const Format& format, double value);
/// The value that many places up or down, stopping at the infinities.
std::uint64_t stepped(const Format& format, std::uint64_t word, std::int64_t places);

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
  bool is_also_output = false;
  std::optional<Interval> range{};  // Every integer has one.

  std::size_t length(WordSpan point) const;
  bool admits(double value) const {
    return !range || (value >= range->low && value <= range->high);
  }
};

struct Output {
  std::string name;  // Such as "return", "error" or "y[3]".
  const Format* format;
};

/// The inputs that a function may be given.
struct InputDomain {
  std::vector<Input> inputs{};
  std::size_t words = 0;
  std::function<bool(WordSpan)> precondition{};  // Beyond the ranges.
  std::vector<double> constants{};               // That the source mentions.
  std::vector<Words> examples{};
  bool has_guessed_length = false;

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
  void trim(std::span<std::uint64_t> point) const;
  bool admits(WordSpan point) const;
  /// Whether any value is not finite, or so far from 1 that products may overflow or underflow.
  bool is_extreme(WordSpan point) const;
};

/// What the user says of the parameters.
struct DomainRequest {
  std::vector<std::string> ranges{};                         // NAME=LO:HI, or LO:HI for all.
  std::vector<std::string> lengths{};                        // NAME=N, NAME=n or NAME=n*m.
  std::vector<std::pair<std::string, std::size_t>> given{};  // The lengths of arrays in points.
};

/// Also sets how many elements each of the declaration's arrays has room for.
InputDomain domain_of(CDeclaration& declaration, const DomainRequest& request);

std::vector<Output> outputs_of(const Signature& signature);

}  // namespace ulpscope
