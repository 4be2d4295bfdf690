#include "src/commands/diff/pairing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/arrays/text/remarks.h"
#include "src/commands/diff/record/words.h"
#include "src/commands/diff/shapes.h"
#include "src/output/phrases.h"

namespace ulpscope::diff {
namespace {

/// For each array of `a`, the index of the array with the same name in `b`.
std::vector<std::optional<std::size_t>> partners_by_name(const ArrayFile& a, const ArrayFile& b) {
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
  // The keys of JSON and the words of a log are part of what is compared.
  if (a.container == b.container && a.container > Container::table && a.has_names && b.has_names) {
    return false;
  }
  const auto is_a_whole = [&](const ArrayFile& file, const ArrayFile& other) {
    return file.arrays.size() == 1 &&
           (other.arrays.size() == 1 || (shared_names == 0 && !(file.is_text() && file.has_names)));
  };
  return is_a_whole(a, b) || is_a_whole(b, a);
}

/// MATLAB has no lists and no single numbers, only matrices of one row or column.
void drop_axes_of_matlab(Array& matrix, const Array& other) {
  if (matrix.shape.size() == 2 && std::ranges::count(matrix.shape, 1) > 0 &&
      other.shape.size() < 2 && element_count(matrix.shape) == element_count(other.shape)) {
    matrix.shape = other.shape;
  }
}

/// Brackets tell a row from a column, as a binary file does and a table does not.
bool brackets_disagree(const ArrayFile& a, const ArrayFile& b, const ArrayPair& pair) {
  const auto has_axes = [](const ArrayFile& file, const Array& array) {
    return (!file.is_text() || file.container == Container::nested) && array.has_shape &&
           array.shape.size() > 1;
  };
  if (!has_axes(a, pair.a) || !has_axes(b, pair.b) || pair.a.shape == pair.b.shape) {
    return false;
  }
  ArrayPair fitted = pair;  // Shapes that cannot be fitted are reported with hints, later.
  return agree_on_shape(fitted.a, fitted.b);
}

Pairing pair_as_stored(const ArrayFile& a, const ArrayFile& b) {
  Pairing pairing;
  auto partners = partners_by_name(a, b);
  const auto shared = partners.size() - static_cast<std::size_t>(std::ranges::count(
                                            partners, std::optional<std::size_t>{}));
  if (pair_as_wholes(a, b, shared)) {
    if (const auto x = as_one_array(a), y = as_one_array(b); x && y) {
      std::string name = "array";
      if (!x->name.empty() && a.has_names) {
        name = x->name;
      } else if (!y->name.empty() && b.has_names) {
        name = y->name;
      }
      pairing.pairs.push_back({name, *x, *y, true});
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

}  // namespace

Pairing pair_arrays(const ArrayFile& a, const ArrayFile& b) {
  Pairing pairing = pair_as_stored(a, b);
  for (ArrayPair& pair : pairing.pairs) {
    if (a.container == Container::matlab) {
      drop_axes_of_matlab(pair.a, pair.b);
    }
    if (b.container == Container::matlab) {
      drop_axes_of_matlab(pair.b, pair.a);
    }
  }
  std::erase_if(pairing.pairs, [&](const ArrayPair& pair) {
    if (!brackets_disagree(a, b, pair)) {
      return false;
    }
    pairing.missing.push_back(
        {"shape", pair.name,
         fmt::format("'{}' has different shapes: {} in {}, and {} in {}", pair.name,
                     describe_shape(pair.a), a.name, describe_shape(pair.b), b.name)});
    return true;
  });
  return pairing;
}

Counterparts::Counterparts(const ArrayFile& file) : file_(file) {
  for (const Array& array : file.arrays) {
    by_name_.emplace(array.name, &array);
  }
}

std::optional<Array> Counterparts::of(const ArrayPair& pair) const {
  auto array = stored_for(pair);
  if (array && file_.container == Container::matlab) {
    drop_axes_of_matlab(*array, pair.a);
  }
  return array;
}

std::optional<Array> Counterparts::stored_for(const ArrayPair& pair) const {
  for (const auto& name : {pair.a.name, pair.b.name}) {
    if (const auto found = by_name_.find(name); found != by_name_.end()) {
      return *found->second;
    }
  }
  return pair.is_whole ? as_one_array(file_) : std::nullopt;
}

}  // namespace ulpscope::diff
