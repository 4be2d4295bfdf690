#include "src/cli/options.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "src/targets/platforms.h"
#include "support/error.h"

namespace ulpscope {
namespace {

template <class Number>
std::optional<Number> number_in(const std::string& text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

}  // namespace

std::uint64_t whole_number_in(const std::string& names, const std::string& text,
                              std::uint64_t least, std::uint64_t most) {
  const auto value = number_in<std::uint64_t>(text);
  if (!value || *value < least || *value > most) {
    throw Error("{} takes a whole number from {} to {}, not '{}'", names, least, most, text);
  }
  return *value;
}

double amount_in(const std::string& names, const std::string& text) {
  const auto value = number_in<double>(text);
  if (!value || !std::isfinite(*value) || *value < 0) {
    throw Error("{} takes a number of 0 or more, not '{}'", names, text);
  }
  return *value;
}

Option& Options::flag(Name names, bool& destination, Name description) {
  return add({names, Option::Takes::nothing, "", description,
              [&destination](const std::string& /*value*/) { destination = true; }});
}

Option& Options::values(Name names, Option::Takes takes, Name value_name,
                        std::vector<std::string>& destination, Name description) {
  return add({names, takes, value_name, description,
              [&destination](const std::string& value) { destination.push_back(value); }});
}

Option& Options::list(Name names, std::vector<std::string>& destination, Name description) {
  return values(names, Option::Takes::comma_list, "NAME,", destination, description);
}

Option& Options::amount(Name names, std::optional<double>& destination, Name description) {
  return add(
      {names, Option::Takes::one, "X", description,
       [names, &destination](const std::string& value) { destination = amount_in(names, value); }});
}

void Options::targets(std::vector<std::string>& destination, Name by_default) {
  values("-t,--target", Option::Takes::repeated, "TARGET", destination,
         "Such as host, cuda:fast-math, sm_90 or 'gcc:-O3 -march=native';\nrepeatable. 'ulpscope "
         "check --help' lists the names.\nDefault: " +
             by_default)
      .offer(target_choices)
      .store = [&destination](const std::string& text) {
    std::ranges::move(expand_target(text), std::back_inserter(destination));
  };
}

void Options::config(std::optional<std::string>& destination) {
  text("--config", "FILE", destination,
       "Your own targets (default ulpscope.toml, where a target's name needs it)");
}

void Options::threads(unsigned& destination) {
  whole_number("-j,--threads", destination, 1, 1024,
               "Threads (default: one a core); results do not depend on it");
}

}  // namespace ulpscope
