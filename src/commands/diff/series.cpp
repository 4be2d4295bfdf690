#include "src/commands/diff/series.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "src/arrays/text/number.h"
#include "src/commands/diff/continuum.h"
#include "src/commands/diff/folders.h"
#include "src/commands/diff/growth.h"
#include "src/commands/diff/record/words.h"

namespace ulpscope::diff {
namespace {

using Members = std::vector<std::uint64_t>;

std::string without_digits(std::string name) {
  std::erase_if(name, is_digit);
  return name;
}

/// One variable through numbered files, or else the numbered variables of one file.
std::vector<Members> numbered_groups(const std::vector<DiffResult>& results) {
  std::map<std::pair<std::string, std::string>, Members> groups;
  for (std::uint64_t index = 0; index < results.size(); ++index) {
    const DiffResult& result = results[index];
    const auto file = result.file.value_or("");
    if (holds_floats(result) && result.name.find('@') == std::string::npos) {
      groups[{without_digits(file),
              std::ranges::any_of(file, is_digit) ? result.name : without_digits(result.name)}]
          .push_back(index);
    }
  }
  std::vector<Members> found;
  for (auto& [name, members] : groups) {
    if (members.size() >= 4) {
      std::ranges::sort(members, [&](std::uint64_t a, std::uint64_t b) {
        return results[a].file == results[b].file
                   ? comes_before(results[a].name, results[b].name)
                   : comes_before(results[a].file.value_or(""), results[b].file.value_or(""));
      });
      found.push_back(std::move(members));
    }
  }
  return found;
}

/// The first rise that is large, leaves rounding behind, and dwarfs the rises around it.
std::optional<Jump> first_jump(const std::vector<DiffResult>& results, const Members& members,
                               const std::vector<double>& errors, double step) {
  constexpr double least_factor = 10;
  constexpr double lead = 4;
  double highest = errors.front();
  double steepest = 1;
  for (std::size_t index = 1; index < members.size(); ++index) {
    const double rise = errors[index] / std::max(highest, step);
    const double next = index + 1 < members.size() ? errors[index + 1] / errors[index] : 1;
    if (results[members[index]].assessment != rounding_sized &&
        rise >= std::max({least_factor, lead * steepest, lead * next})) {
      return Jump{members[index], highest, errors[index]};
    }
    highest = std::max(highest, errors[index]);
    steepest = std::max(steepest, rise);
  }
  return std::nullopt;
}

/// After a jump the errors are inherited, so their size says nothing of the later members' types.
void drop_inherited_hints(std::vector<DiffResult>& results, const Members& members,
                          std::uint64_t jump) {
  for (auto later = std::ranges::find(members, jump) + 1; later != members.end(); ++later) {
    std::erase_if(results[*later].hints, [&](const DiffHint& hint) {
      return hint.kind.ends_with("-sized") && !has_hint(results[jump], hint.kind);
    });
  }
}

void excuse_growth(std::vector<DiffResult>& results, const Members& members) {
  for (const auto index : members) {
    DiffResult& result = results[index];
    std::erase_if(result.hints, [](const DiffHint& hint) { return hint.kind.ends_with("-sized"); });
    if (result.assessment == beyond_rounding && result.evidence &&
        result.evidence->kind != "class-change") {
      result.assessment = unclear;
      result.evidence->kind = "growth";
      result.evidence->text =
          "they start at the size of rounding and grow by degrees along the series, as rounding "
          "errors do in a system that amplifies them";
    }
  }
}

}  // namespace

void trace_series(Record& record) {
  auto& results = record.results;
  const auto is_ahead = [&](const Series& one, const Series& other) {
    if (one.jump && other.jump) {
      return comes_before(label_of(results[one.jump->result]),
                          label_of(results[other.jump->result]));
    }
    return one.jump || (!other.jump && one.results.size() > other.results.size());
  };
  const auto is_in_continuum = excuse_continuum(results);
  for (const Members& members : numbered_groups(results)) {
    const auto first = std::ranges::find_if(
        members, [&](std::uint64_t index) { return results[index].max_scaled_error > 0; });
    if (first == members.end()) {
      continue;
    }
    const DiffResult& start = results[*first];
    const Format* format = find_format(start.evidence ? start.evidence->format.value_or("") : "");
    const double step = std::ldexp(1.0, -(format != nullptr ? format : &f64)->fraction_bits);
    std::vector<double> errors;
    for (const auto index : members) {
      errors.push_back(results[index].max_scaled_error);
    }
    Series series{members, first_jump(results, members, errors, step)};
    // Among errors of every size, some follow much smaller ones by chance.
    if (series.jump && is_in_continuum[series.jump->result] &&
        series.jump->after < 100 * series.jump->before) {
      series.jump.reset();
    }
    if (series.jump) {
      drop_inherited_hints(results, members, series.jump->result);
    } else if (start.assessment == rounding_sized && rises_by_degrees(errors, step)) {
      excuse_growth(results, members);
    }
    if (!record.series || is_ahead(series, *record.series)) {
      record.series = std::move(series);
    }
  }
}

}  // namespace ulpscope::diff
