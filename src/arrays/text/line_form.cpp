#include "src/arrays/text/line_form.h"

#include <algorithm>

#include "src/arrays/text/number.h"

namespace ulpscope {
namespace {

/// Takes a number such as -12, 1.5 or 1.5e-07 from the start of `text`.
bool take_plain_number(std::string_view& text) {
  const char* at = text.begin();
  const auto take = [&](char one, char other) {
    const bool is_there = at != text.end() && (*at == one || *at == other);
    at += is_there ? 1 : 0;
    return is_there;
  };
  const auto take_digits = [&](std::ptrdiff_t most) {
    const char* const start = at;
    while (at != text.end() && is_digit(*at)) {
      ++at;
    }
    return at != start && at - start <= most;
  };
  take('-', '+');
  const bool is_plain = take_digits(40) && (!take('.', '.') || take_digits(40)) &&
                        (!take('e', 'E') || (take('-', '+') && take_digits(3)));
  text = {at, text.end()};
  return is_plain;
}

bool may_precede_number(std::string_view gap) {
  return !gap.empty() && std::string_view(" \t=([{:,|").find(gap.back()) != gap.npos;
}

bool may_follow_number(std::string_view gap) {
  return gap != ":" && gap.find_first_of(" \t,;)]}:|") == 0;
}

}  // namespace

std::optional<LineForm> LineForm::of(std::string_view line,
                                     std::span<const std::string_view> numbers) {
  if (line.size() > 1024 || line.find("***") != line.npos) {
    return std::nullopt;
  }
  LineForm form;
  const char* start = line.begin();
  for (const auto number : numbers) {
    std::string_view gap(start, number.begin());
    if (!may_precede_number(gap) || (!form.gaps_.empty() && !may_follow_number(gap))) {
      return std::nullopt;
    }
    while (gap.ends_with("  ")) {
      gap.remove_suffix(1);
    }
    form.gaps_.emplace_back(gap);
    start = number.end();
  }
  form.end_.assign(start, line.end());
  return (form.end_.empty() || may_follow_number(form.end_)) && form.fits(line)
             ? std::optional(std::move(form))
             : std::nullopt;
}

std::string_view LineForm::start_of(std::string_view line) {
  std::string_view start(line.begin(), std::ranges::find_if(line, is_digit));
  while (!start.empty() && (is_sign(start.back()) || start.back() == ' ')) {
    start.remove_suffix(1);
  }
  return start;
}

bool LineForm::fits(std::string_view line) const {
  for (const std::string& gap : gaps_) {
    if (!line.starts_with(gap)) {
      return false;
    }
    line.remove_prefix(gap.size());
    while (gap.back() == ' ' && line.starts_with(' ')) {
      line.remove_prefix(1);
    }
    if (!take_plain_number(line)) {
      return false;
    }
  }
  return line == end_;
}

}  // namespace ulpscope
