#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "src/cli/choices.h"

namespace ulpscope {

struct Option {
  enum class Takes : std::uint8_t {
    nothing,
    attached,  // Nothing, or a value joined to it by "=".
    one,
    repeated,    // One value each time that it is given.
    several,     // Every value up to the next option.
    comma_list,  // As `several`, and commas separate values too.
  };

  std::string names;  // Such as "-t,--target". Without a dash, a positional argument.
  Takes takes;
  std::string value_name;
  std::string description;
  std::function<void(const std::string&)> store;  // Called for each value; may throw `Error`.
  bool required = false;
  /// For completion. A value that is named FILE, PATH, RECORD, FOLDER or like a|b needs none.
  Choices choices{};

  bool is_positional() const { return !names.starts_with('-'); }
  bool needs_value() const { return takes != Takes::nothing && takes != Takes::attached; }
  bool takes_many() const { return takes == Takes::several || takes == Takes::comma_list; }
  Option& offer(Choices values) {
    choices = std::move(values);
    return *this;
  }
};

inline constexpr auto any_count = std::numeric_limits<std::uint64_t>::max();

// Both throw `Error`, naming the option, for anything else than such a number.
std::uint64_t whole_number_in(const std::string& names, const std::string& text,
                              std::uint64_t least, std::uint64_t most);
double amount_in(const std::string& names, const std::string& text);

/// A command's options as data. Each refers to a destination that must outlive the parsing.
class Options {
 public:
  using Name = const std::string&;

  Option& add(Option option) { return all_.emplace_back(std::move(option)); }

  Option& flag(Name names, bool& destination, Name description);
  Option& values(Name names, Option::Takes takes, Name value_name,
                 std::vector<std::string>& destination, Name description);
  Option& list(Name names, std::vector<std::string>& destination, Name description);
  /// A finite number that is not negative.
  Option& amount(Name names, std::optional<double>& destination, Name description);

  template <class Text>
  Option& text(Name names, Name value_name, Text& destination, Name description) {
    return add({names, Option::Takes::one, value_name, description,
                [&destination](const std::string& value) { destination = value; }});
  }

  template <class Number>
  Option& whole_number(Name names, Number& destination, std::uint64_t least, std::uint64_t most,
                       Name description) {
    return add(
        {names, Option::Takes::one, "N", description, [=, &destination](const std::string& value) {
           destination = whole_number_in(names, value, least, most);
         }});
  }

  // Those that several commands share.
  void targets(std::vector<std::string>& destination, Name by_default);
  void config(std::optional<std::string>& destination);
  void threads(unsigned& destination);

  template <class Number>
  void seed(Number& destination) {
    whole_number("--seed", destination, 0, any_count, "Seed of the drawn cases (default 1)");
  }

  const std::vector<Option>& all() const { return all_; }

 private:
  std::vector<Option> all_;
};

}  // namespace ulpscope
