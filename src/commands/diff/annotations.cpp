#include "src/commands/diff/annotations.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "src/arrays/text/remarks.h"
#include "src/commands/diff/inputs.h"
#include "src/commands/diff/log_words.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

constexpr std::string_view dates_excused = "dates or clock times differ, and are excused";

std::set<std::string> names_in(const ArrayFile& file) {
  std::set<std::string> names;
  for (const Array& array : file.arrays) {
    names.insert(folded_name(array.name));
  }
  return names;
}

/// Whether pairing the columns by name is sure to show any difference between two headers.
bool pairing_compares_headers(const ArrayFile& a, const ArrayFile& b) {
  const auto in_a = names_in(a);
  const auto in_b = names_in(b);
  return (!a.names_are_guessed && !b.names_are_guessed && (in_a.size() > 1 || in_b.size() > 1)) ||
         std::ranges::includes(in_a, in_b) || std::ranges::includes(in_b, in_a);
}

/// A line such as "OK" may be a header or just words. It counts as part of the title unless the
/// pairing of columns already compares it.
std::array<Remarks, 2> titles_of(const ArrayFile& a, const ArrayFile& b) {
  if (a.has_names && b.has_names) {
    return pairing_compares_headers(a, b) ? std::array{a.title, b.title}
                                          : std::array{a.heading, b.heading};
  }
  return {a.names_are_certain ? a.title : a.heading, b.names_are_certain ? b.title : b.heading};
}

void add_remarks(const std::string& name, const std::array<const ArrayFile*, 2>& files,
                 const std::array<Remarks, 2>& remarks, const Format* stated, Annotations& into) {
  const auto read = [&](const Format* format) {
    std::array<ArrayFile, 2> logs;
    for (std::size_t side = 0; side < logs.size(); ++side) {
      logs[side] = remarks[side].read ? remarks[side].read(format) : ArrayFile{};
      logs[side].name = files[side]->name;
    }
    return logs;
  };
  auto logs = read(stated);
  if (const auto difference = first_word_difference(logs[0], logs[1])) {
    into.problems.push_back(
        difference->problem(name, name == "@title" ? "the titles differ" : "the comments differ",
                            how_to_set_aside(name, true)));
    return;
  }
  if (!logs[0].words || !logs[1].words || logs[0].arrays[0].values() == 0) {
    return;
  }
  if (stated == nullptr && std::ranges::any_of(logs, exceeds_binary64)) {
    logs = read(&f128);
  }
  for (auto& log : logs) {
    if (const auto& defect = log.arrays[0].defect; !defect.empty()) {
      into.problems.push_back({"unreadable", name, with_name(log.name, defect)});
    }
  }
  into.pairs.push_back({name, logs[0].arrays[0], logs[1].arrays[0]});
}

/// A line that looks like a row is not excused as a title that only one file has.
void add_doubtful_row(const ArrayFile& a, const ArrayFile& b, Annotations& into) {
  if (a.doubtful_row.empty() != b.doubtful_row.empty()) {
    const ArrayFile& file = a.doubtful_row.empty() ? b : a;
    into.problems.push_back(
        {"unreadable", "@title",
         fmt::format("{}, and only this file has it; {}", with_name(file.name, file.doubtful_row),
                     how_to_set_aside("@title", true))});
  }
}

void add_blank_lines(const ArrayFile& a, const ArrayFile& b, Annotations& into) {
  const auto [x, y] = std::ranges::mismatch(a.blank_lines, b.blank_lines);
  const bool is_in_a = x != a.blank_lines.end() && (y == b.blank_lines.end() || *x < *y);
  if (a.is_text() && b.is_text() && (is_in_a || y != b.blank_lines.end())) {
    const ArrayFile& file = is_in_a ? a : b;
    into.problems.push_back(
        {"unreadable", "",
         fmt::format("{}:{}: the blank line above is ambiguous in a table of one column: write NA "
                     "for a missing value, or give --ignore '^\\s*$'",
                     file.name, file.arrays.front().place_of(is_in_a ? *x : *y).line)});
  }
}

/// Whether dates in an attribute must match. They must if they give the values an epoch or a unit,
/// and in a link, where they are part of a name.
bool holds_dates_as_data(const std::string& key) {
  return std::ranges::any_of(
      std::array{"unit", "epoch", "origin", "reference_", "base_", "link"},
      [lower = lower_case(key)](const char* part) { return lower.find(part) != lower.npos; });
}

bool have_same_text(const Attribute& a, const Attribute& b) {
  if (a.text == b.text) {
    return true;
  }
  // Axes may be renamed, but not exchanged.
  if (a.key == dimensions_key) {
    return !std::ranges::is_permutation(split(a.text, ", "), split(b.text, ", "));
  }
  return !holds_dates_as_data(a.key) &&
         split(without_dates(a.text)) == split(without_dates(b.text));
}

/// Quotes the attribute's text, from a little before its first difference from the `other`.
std::string quote_near_difference(const Attribute& attribute, const Attribute& other) {
  if (attribute.numbers) {
    return "numbers";
  }
  constexpr std::ptrdiff_t lead = 24;
  const auto& text = attribute.text;
  const auto start = std::max<std::ptrdiff_t>(
      0, std::ranges::mismatch(text, other.text).in1 - text.begin() - lead);
  return fmt::format("'{}{}'", start > 0 ? "..." : "",
                     excerpt(text.substr(static_cast<std::size_t>(start))));
}

/// NetCDF-4 is HDF5, and has the attributes of classic NetCDF.
Container family_of(const ArrayFile& file) {
  return file.container == Container::netcdf ? Container::hdf5 : file.container;
}

std::string name_of(const Attribute& attribute) { return attribute.owner + "@" + attribute.key; }

void add_attributes(const Attribute& x, const ArrayFile& a, const Attribute& y, const ArrayFile& b,
                    Annotations& into) {
  const auto name = name_of(x);
  const auto remedy = how_to_set_aside(name, a.is_text());
  for (const auto& [attribute, file] : {std::pair(&x, &a), {&y, &b}}) {
    if (attribute->numbers && !attribute->numbers->defect.empty()) {
      into.problems.push_back(
          {"unreadable", name, with_name(file->name, attribute->numbers->defect) + "; " + remedy});
      return;
    }
  }
  if (x.numbers && y.numbers) {
    into.pairs.push_back({name, *x.numbers, *y.numbers});
  } else if (x.numbers || y.numbers || !have_same_text(x, y)) {
    into.problems.push_back(
        {x.numbers || y.numbers ? "type" : "words", name,
         fmt::format("'{}' holds {} in {} and {} in {}; {}", name, quote_near_difference(x, y),
                     a.name, quote_near_difference(y, x), b.name, remedy)});
  } else if (x.key != dimensions_key && split(x.text) != split(y.text)) {
    into.notes.emplace_back(dates_excused);
  }
}

}  // namespace

std::string how_to_set_aside(const std::string& name, bool is_text) {
  return fmt::format("--skip '{}' sets this aside{}", name,
                     is_text ? ", and --ignore REGEX leaves out single lines" : "");
}

Annotations pair_remarks(const ArrayFile& a, const ArrayFile& b, const Format* stated,
                         const IsWanted& is_wanted, bool reads_equal_ones) {
  Annotations found;
  const auto add = [&](const std::string& name, const std::array<Remarks, 2>& remarks,
                       bool may_be_in_one) {
    const auto& [x, y] = remarks;
    if ((!x.read && !y.read) || !is_wanted(name, "")) {
      return;
    }
    if ((!x.read || !y.read) && may_be_in_one) {
      found.notes.push_back(fmt::format("only {} has {}, so there is nothing to compare with",
                                        x.read ? "A" : "B",
                                        name == "@title" ? "a title" : "comments"));
    } else if (x.digest != y.digest || reads_equal_ones) {
      add_remarks(name, {&a, &b}, remarks, stated, found);
    }
  };
  const auto titles = titles_of(a, b);
  const bool has_two = titles[0].read && titles[1].read;
  add("@title", has_two ? titles : std::array{a.title, b.title}, true);
  if (found.problems.empty() && is_wanted("@title", "")) {
    add_doubtful_row(a, b, found);
  }
  add("@comments", {a.comments, b.comments}, !a.is_text() || !b.is_text());
  add_blank_lines(a, b, found);
  if (a.dates != b.dates && a.dates != 0 && b.dates != 0) {
    found.notes.emplace_back(dates_excused);
  }
  return found;
}

Annotations pair_attributes(const ArrayFile& a, const ArrayFile& b, const Pairing& variables,
                            const IsWanted& is_wanted) {
  Annotations found;
  if (family_of(a) != family_of(b)) {
    if (!a.attributes.empty() || !b.attributes.empty()) {
      found.notes.emplace_back("attributes and units are compared only between files of one kind");
    }
    return found;
  }
  std::map<std::string, std::string> names_in_b;
  for (const ArrayPair& pair : variables.pairs) {
    names_in_b[pair.a.name] = pair.b.name;
  }
  std::set<std::string> missing;
  for (const DiffProblem& problem : variables.missing) {
    missing.insert(problem.name);
  }
  const auto add_unpaired = [&](const Attribute& lone, const ArrayFile& in,
                                const ArrayFile& other) {
    const auto name = name_of(lone);
    if (!lone.may_be_absent && !missing.contains(lone.owner) && is_wanted(name, lone.owner)) {
      found.problems.push_back({"missing", name,
                                fmt::format("'{}' is in {} and missing from {}; {}", name, in.name,
                                            other.name, how_to_set_aside(name, false))});
    }
  };
  std::multimap<std::pair<std::string, std::string>, const Attribute*> unpaired;
  for (const Attribute& attribute : b.attributes) {
    unpaired.emplace(std::pair(attribute.owner, lower_case(attribute.key)), &attribute);
  }
  for (const Attribute& own : a.attributes) {
    const auto renamed = names_in_b.find(own.owner);
    const auto partner = unpaired.extract(
        {renamed == names_in_b.end() ? own.owner : renamed->second, lower_case(own.key)});
    if (partner.empty()) {
      add_unpaired(own, a, b);
    } else if (is_wanted(name_of(own), own.owner)) {
      add_attributes(own, a, *partner.mapped(), b, found);
    }
  }
  for (const auto& [key, attribute] : unpaired) {
    add_unpaired(*attribute, b, a);
  }
  return found;
}

}  // namespace ulpscope::diff
