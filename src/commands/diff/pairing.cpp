#include "src/commands/diff/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/arrays/text/remarks.h"
#include "src/commands/diff/record/diff_words.h"
#include "src/output/layout.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

/// For each array of `a`, the index of its namesake in `b`.
std::vector<std::optional<std::size_t>> namesakes(const ArrayFile& a, const ArrayFile& b) {
  std::vector<std::optional<std::size_t>> partners(a.arrays.size());
  std::vector<bool> is_taken(b.arrays.size());
  for (const bool any_case : {false, true}) {
    const auto key = [&](const Array& array) {
      return any_case ? folded_name(array.name) : array.name;
    };
    std::multimap<std::string, std::size_t> free;
    for (std::size_t index = 0; index < b.arrays.size(); ++index) {
      if (!is_taken[index]) {
        free.emplace(key(b.arrays[index]), index);
      }
    }
    for (std::size_t index = 0; index < a.arrays.size(); ++index) {
      const auto name = key(a.arrays[index]);
      if (const auto found = free.lower_bound(name);
          !partners[index] && found != free.end() && found->first == name) {
        partners[index] = found->second;
        is_taken[found->second] = true;
        free.erase(found);
      }
    }
  }
  return partners;
}

/// A lone array may stand for all of another file's columns or records, unless it is one of them.
bool pair_as_wholes(const ArrayFile& a, const ArrayFile& b, std::size_t shared_names) {
  const auto is_a_whole = [&](const ArrayFile& file, const ArrayFile& other) {
    return file.arrays.size() == 1 &&
           (other.arrays.size() == 1 || (shared_names == 0 && !(file.is_text() && file.has_names)));
  };
  return is_a_whole(a, b) || is_a_whole(b, a);
}

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

std::string describe(const ArrayFile& file, const std::optional<LogToken>& token) {
  return token ? fmt::format(
                     "{}:{}:{} has '{}'", file.name, token->place.line, token->place.column,
                     excerpt(token->is_number || token->doubt.empty() ? token->text : token->doubt))
               : file.name + (file.words ? " has no more" : " has none");
}

std::string doubt_at(const std::optional<LogToken>& token) {
  if (!token || token->doubt.empty()) {
    return "";
  }
  return token->doubt.starts_with('\t')
             ? "the tabs before it are ambiguous: give --as table if they leave a cell empty, or "
               "--as log if they only align"
             : "the comma is ambiguous: give --decimal comma, or --decimal point if it parts two "
               "numbers (comma,point if only A has decimal commas); digits may not be grouped";
}

}  // namespace

Pairing pair_arrays(const ArrayFile& a, const ArrayFile& b) {
  Pairing pairing;
  auto partners = namesakes(a, b);
  const auto shared = partners.size() - static_cast<std::size_t>(std::ranges::count(
                                            partners, std::optional<std::size_t>{}));
  if (pair_as_wholes(a, b, shared)) {
    if (const auto x = as_one_array(a), y = as_one_array(b); x && y) {
      pairing.pairs.push_back({!x->name.empty() && a.has_names   ? x->name
                               : !y->name.empty() && b.has_names ? y->name
                                                                 : "array",
                               *x, *y, true});
      for (const ArrayFile* file : {&a, &b}) {
        for (const auto& column : file->arrays) {
          if (column.holds_strings && file->arrays.size() > 1) {
            pairing.missing.push_back(
                {"missing", column.name,
                 fmt::format("the column of words '{}' is only in {}; leave it out with --skip",
                             column.name, file->name)});
          }
        }
      }
      return pairing;
    }
  }
  const auto is_nameless = [](const ArrayFile& file) {
    return !file.has_names || file.names_are_guessed;
  };
  if (shared < partners.size() && partners.size() == b.arrays.size() &&
      (is_nameless(a) || is_nameless(b))) {
    for (std::size_t index = 0; index < partners.size(); ++index) {
      partners[index] = index;
    }
    pairing.notes.emplace_back(
        "the variables are paired by position, since one file does not name them");
  }
  for (const auto& [lone, other] : {std::pair(&a, &b), {&b, &a}}) {
    if (lone->arrays.size() == 1 && lone->arrays[0].name.empty() && other->arrays.size() > 1) {
      std::vector<std::string> names(other->arrays.size());
      std::ranges::transform(other->arrays, names.begin(), &Array::name);
      pairing.missing.push_back(
          {"nothing-compared", "",
           fmt::format("{} holds one array, and {} holds {}; choose one with --only", lone->name,
                       other->name, some_of(names))});
      return pairing;
    }
  }
  const auto note_missing = [&](const Array& array, const ArrayFile& in, const ArrayFile& other) {
    pairing.missing.push_back(
        {"missing", array.name,
         fmt::format("'{}' is in {} and missing from {}", array.name.empty() ? "array" : array.name,
                     in.name, other.name)});
  };
  std::vector<bool> is_paired(b.arrays.size());
  for (std::size_t index = 0; index < partners.size(); ++index) {
    if (const Array& own = a.arrays[index]; const auto partner = partners[index]) {
      pairing.pairs.push_back({(is_nameless(a) && !is_nameless(b) ? b.arrays[*partner] : own).name,
                               own, b.arrays[*partner]});
      is_paired[*partner] = true;
    } else {
      note_missing(own, a, b);
    }
  }
  for (std::size_t index = 0; index < is_paired.size(); ++index) {
    if (!is_paired[index]) {
      note_missing(b.arrays[index], b, a);
    }
  }
  return pairing;
}

Counterparts::Counterparts(const ArrayFile& file) : file_(file) {
  for (const Array& array : file.arrays) {
    by_name_.emplace(array.name, &array);
  }
}

std::optional<Array> Counterparts::of(const ArrayPair& pair) const {
  for (const auto& name : {pair.a.name, pair.b.name}) {
    if (const auto found = by_name_.find(name); found != by_name_.end()) {
      return *found->second;
    }
  }
  return pair.is_whole ? as_one_array(file_) : std::nullopt;
}

bool agree_on_shape(Array& a, Array& b) {
  Array& loose = !a.has_shape || (b.has_shape && a.printing && !b.printing) ? a : b;
  const Array& firm = &loose == &a ? b : a;
  // Text cannot tell a list from a matrix of one row or column.
  const bool agree = !loose.has_shape
                         ? loose.values() == firm.values()
                         : loose.is_complex == firm.is_complex &&
                               (loose.shape == firm.shape ||
                                (loose.printing && squeezed(loose.shape) == squeezed(firm.shape)));
  if (agree) {
    loose.shape = firm.shape;
    loose.is_complex = firm.is_complex;
  }
  return agree;
}

std::string describe_shape(const Array& array) {
  return !array.has_shape
             ? counted(array.values(), fmt::format("{}{}", array.printing ? "" : array.format->name,
                                                   array.printing ? "number" : " value"))
             : (array.is_complex ? "complex " : "") + (array.shape.size() == 1
                                                           ? counted(array.shape[0], "element")
                                                           : shape_text(array.shape));
}

DiffProblem UnlikeWords::problem(const std::string& name, std::string_view start,
                                 const std::string& remedy) const {
  return {doubt.empty() ? "words" : "unreadable", name,
          fmt::format("{} where {}; {}", start, where, doubt.empty() ? remedy : doubt)};
}

std::optional<UnlikeWords> first_unlike_words(const ArrayFile& a, const ArrayFile& b) {
  if (a.words && b.words && a.words->digest == b.words->digest) {
    return std::nullopt;
  }
  const auto tokens_of = [](const ArrayFile& file) -> std::function<std::optional<LogToken>()> {
    return file.words ? file.words->read() : [] { return std::optional<LogToken>{}; };
  };
  const auto next_of_a = tokens_of(a);
  const auto next_of_b = tokens_of(b);
  for (auto x = next_of_a(), y = next_of_b(); x || y; x = next_of_a(), y = next_of_b()) {
    const bool is_unlike =
        !x || !y || x->is_number != y->is_number || (!x->is_number && x->text != y->text);
    if (is_unlike || x->doubt != y->doubt) {
      // Tabs do not make a word of a number.
      const auto doubt_in = [&](const auto& token) {
        return is_unlike && token && token->is_number ? "" : doubt_at(token);
      };
      return UnlikeWords{describe(a, x) + " and " + describe(b, y),
                         std::max(doubt_in(x), doubt_in(y))};
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::diff
