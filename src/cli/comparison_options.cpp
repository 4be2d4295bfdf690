#include "src/cli/comparison_options.h"

#include <algorithm>

#include "src/commands/diff/record/words.h"
#include "src/targets/format_names.h"
#include "src/targets/names.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Takes = Option::Takes;

/// The place of `text` among `words`, in any letter case.
std::size_t choice_in(const char* option, const std::string& text,
                      const std::vector<std::string>& words) {
  const auto found = std::ranges::find(words, lower_case(trim(text)), lower_case);
  if (found == words.end()) {
    throw Error("{} takes {}, not '{}'", option, join(words, " or "), excerpt(text));
  }
  return static_cast<std::size_t>(found - words.begin());
}

const Format& stated_format(const std::string& name) {
  const auto word = own_format_name(name);
  if (word == i16.name) {
    return i16;
  }
  return word == u16.name ? u16 : format_named(name);
}

Shape shape_in(const std::string& text) {
  Shape shape;
  for (const auto& extent : split(text, ",xX() ")) {
    shape.push_back(whole_number_in("--shape", extent, 1, any_count));
  }
  if (shape.empty() || shape.size() > 64) {
    throw Error("--shape takes 1 to 64 sizes, as in --shape 100,200");
  }
  element_count(shape);
  return shape;
}

void add_tolerance(Options& options, diff::Options& diff,
                   std::optional<double> diff::Tolerance::* limit, const char* description) {
  const char* name = diff::option_for(limit);
  options.add({name, Takes::repeated, "[NAME=]X", description, [=, &diff](const std::string& text) {
                 const auto equals = text.rfind('=');
                 diff.tolerances.push_back({limit,
                                            equals == text.npos ? "" : text.substr(0, equals),
                                            amount_in(name, text.substr(equals + 1))});
               }});
}

}  // namespace

void add_limit_options(Options& options, diff::Options& diff) {
  add_tolerance(options, diff, &diff::Tolerance::max_ulp,
                "Pass values up to X floating-point steps (ULPs) apart; NAME may be a glob");
  add_tolerance(options, diff, &diff::Tolerance::abs, "Pass values with |a - b| <= X");
  add_tolerance(options, diff, &diff::Tolerance::rel,
                "Pass values with |a - b| <= X max(|a|, |b|)");
  add_tolerance(options, diff, &diff::Tolerance::rtol,
                "Pass values with |a - b| <= atol + rtol |b|, as numpy does");
  add_tolerance(options, diff, &diff::Tolerance::atol,
                "The other part of that limit; a part that is not given is 0");
}

void add_reference_limit(Options& options, diff::Options& diff) {
  add_tolerance(options, diff, &diff::Tolerance::ref_factor,
                "Pass if B's error against --ref is at most X times A's largest at that size");
}

void add_variable_options(Options& options, diff::Options& diff) {
  options.values("--only", Takes::repeated, "GLOB", diff.only, "Compare only these variables");
  options.values("--skip", Takes::repeated, "GLOB", diff.skip, "Leave out these variables");
}

void add_reading_options(Options& options, diff::Options& diff) {
  using Setter = std::function<void(ReadOptions&, const std::string&)>;
  const auto for_both = [&](const char* name, Takes takes, const char* value_name,
                            const char* description, const Setter& set) -> Option& {
    return options.add(
        {name, takes, value_name, description, [set, &diff](const std::string& text) {
           set(diff.reading[0], text);
           set(diff.reading[1], text);
         }});
  };
  const auto for_each_side = [&](const char* name, const std::string& value_name,
                                 const char* description, const Setter& set) -> Option& {
    return options.add(
        {name, Takes::one, value_name, description, [=, &diff](const std::string& text) {
           const auto values = split(text, ",");
           if (values.empty() || values.size() > 2) {
             throw Error("{} takes one value, or one for A and one for B", name);
           }
           set(diff.reading[0], values.front());
           set(diff.reading[1], values.back());
         }});
  };
  for_both(
      "--format", Takes::one, "NAME",
      "The type of raw values, or the one that text was printed from, such as f32",
      [](ReadOptions& reading, const std::string& text) { reading.format = &stated_format(text); })
      .offer(format_choices);
  for_each_side("--as", "KIND", "Read as raw, fortran, table or log (default: as it looks)",
                [](ReadOptions& reading, const std::string& text) {
                  reading.container = std::array{
                      Container::raw, Container::fortran, Container::table,
                      Container::log}[choice_in("--as", text, {"raw", "fortran", "table", "log"})];
                })
      .offer(among("raw fortran table log"));
  for_both("--shape", Takes::one, "N,N...",
           "The shape of raw values, records or a log (default: the other file's)",
           [](ReadOptions& reading, const std::string& text) { reading.shape = shape_in(text); });
  for_each_side("--order", "C|F", "Whether those are stored by rows (C) or by columns (F)",
                [](ReadOptions& reading, const std::string& text) {
                  reading.column_major = choice_in("--order", text, {"C", "F"}) == 1;
                });
  for_each_side("--offset", "BYTES", "Bytes to pass over before raw values or records",
                [](ReadOptions& reading, const std::string& text) {
                  reading.offset = whole_number_in("--offset", text, 0, INT64_MAX);
                });
  for_each_side("--endian", "little|big", "Byte order of raw values (default: little)",
                [](ReadOptions& reading, const std::string& text) {
                  reading.big_endian = choice_in("--endian", text, {"little", "big"}) == 1;
                });
  for_each_side("--decimal", "point|comma", "The decimal mark of text (default: as it looks)",
                [](ReadOptions& reading, const std::string& text) {
                  reading.decimal_mark = ".,"[choice_in("--decimal", text, {"point", "comma"})];
                });
  for_both("--ignore", Takes::repeated, "REGEX", "Leave out the lines of text that match",
           [](ReadOptions& reading, const std::string& text) { reading.ignore.push_back(text); });
}

}  // namespace ulpscope
