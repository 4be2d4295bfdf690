#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <type_traits>

#include "src/output/json.h"
#include "src/output/json_value.h"
#include "src/output/key_rules.h"
#include "src/output/members.h"

// Writes and reads any plain struct, with the keys that key_rules.h describes. Reading ignores keys
// that it does not know, which a later release may have added.

namespace ulpscope {

/// On one line, or else with one result a line, so that records compare well as text.
std::string json_text(const std::function<void(const JsonOut&)>& write, bool on_one_line);

/// Throws unless `text` is JSON, and if `command` is given, a record of our schema that this
/// command or one of its subcommands wrote.
void read_json_text(const std::string& text, std::string_view name, std::string_view command,
                    const std::function<void(const JsonIn&)>& read);

template <class T>
inline constexpr bool is_list = false;
template <class T>
inline constexpr bool is_list<std::vector<T>> = true;
template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
constexpr KeyRule rule_for_member(std::string_view member) {
  if constexpr (requires { T::key_rules; }) {
    static_assert(std::ranges::all_of(T::key_rules,
                                      [](const KeyRule& rule) {
                                        return std::ranges::count(member_names<T>, rule.member) ==
                                               1;
                                      }),
                  "a rule names no member");
    if (const auto rule = std::ranges::find(T::key_rules, member, &KeyRule::member);
        rule != T::key_rules.end()) {
      return *rule;
    }
  }
  return {member};
}

/// One for each member of `T`.
template <class T>
inline constexpr auto rules_of = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array{rule_for_member<T>(member_names<T>[index])...};
}(std::make_index_sequence<member_count<T>>());

/// Calls `visit(rule, member)` for each member. A struct that has a base overloads this.
template <class T, class Visit>
void for_each_key(T& object, const Visit& visit) {
  with_members(object, [&](auto&... member) {
    const KeyRule* rule = rules_of<T>.data();
    (visit(*rule++, member), ...);
  });
}

template <class T>
void write_json(const JsonOut& out, const T& value);
template <class T>
void read_json(const JsonIn& in, T& value);

/// Whether `T` is written as an object with a key for each member.
template <class T>
concept Struct = std::is_aggregate_v<T> && !requires { T::has_own_json; };

struct KeyWriter {
  const JsonOut& object;

  template <class T>
  void operator()(const KeyRule& rule, const T& value) const {
    if constexpr (is_optional<T>) {
      if (value) {
        (*this)(rule, *value);
      }
    } else if (rule.kind != KeyRule::Kind::not_stored) {
      if constexpr (Struct<T>) {
        if (rule.kind == KeyRule::Kind::flattened) {
          return for_each_key(const_cast<T&>(value), *this);
        }
      } else if constexpr (std::is_same_v<T, double>) {
        if (rule.kind == KeyRule::Kind::whole_number && value < 0x1p64) {
          return object.add_member(rule.key).put(static_cast<std::uint64_t>(value));
        }
      }
      write_json(object.add_member(rule.key), value);
    }
  }
};

struct KeyReader {
  const JsonIn& object;

  template <class T>
  void operator()(const KeyRule& rule, std::optional<T>& value) const {
    std::string_view key = rule.key;
    if constexpr (Struct<T>) {
      key = rule.kind == KeyRule::Kind::flattened ? rules_of<T>.front().key : key;
    }
    if (object.has(key)) {
      (*this)(rule, value.emplace());
    }
  }

  template <class T>
  void operator()(const KeyRule& rule, T& value) const {
    if constexpr (Struct<T>) {
      if (rule.kind == KeyRule::Kind::flattened) {
        return for_each_key(value, *this);
      }
    }
    if (rule.kind != KeyRule::Kind::not_stored &&
        (rule.kind != KeyRule::Kind::may_be_missing || object.has(rule.key))) {
      read_json(object.member(rule.key), value);
    }
  }
};

template <class T>
void write_json(const JsonOut& out, const T& value) {
  if constexpr (Struct<T>) {
    out.make_object();
    for_each_key(const_cast<T&>(value), KeyWriter{out});
  } else if constexpr (is_list<T>) {
    out.make_list();
    for (const auto& element : value) {
      write_json(out.add_element(), element);
    }
  } else {
    out.put(value);
  }
}

template <class T>
void read_json(const JsonIn& in, T& value) {
  if constexpr (Struct<T>) {
    for_each_key(value, KeyReader{in});
  } else if constexpr (is_list<T>) {
    // One at a time, so that a long list of the wrong things fails before it has taken memory.
    value.clear();
    for (std::size_t index = 0, length = in.length(); index < length; ++index) {
      read_json(in.element(index), value.emplace_back());
    }
  } else {
    in.get(value);
  }
}

template <class T>
std::string json_line(const T& value) {
  return json_text([&](const JsonOut& out) { write_json(out, value); }, true);
}

}  // namespace ulpscope
