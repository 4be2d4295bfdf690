#include "src/commands/explain/format_choice.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/program/expression/named_numbers.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

/// The type that C gives a variable or a number. Null for an integer.
const Format* type_of_leaf(const Node& node, const std::vector<Assignment>& assignments) {
  if (node.kind == Node::Kind::variable) {
    const TypedValue& value =
        std::ranges::find(assignments, node.text, &Assignment::name)->values.front();
    if (value.own_format != nullptr || is_integer_in_c(value.text)) {
      return value.own_format;
    }
    return &f64;
  }
  if (node.is_single || is_double_in_c(node)) {
    return node.is_single ? &f32 : &f64;
  }
  const Constant* constant = find_constant(node.text);
  return constant != nullptr ? constant->format : nullptr;
}

Real result_of(const Step& step) {
  return decode(*find_any_format(step.delivery.format), *from_hex(step.delivery.bits));
}

const Format& format_of_pattern(const TypedValue& value) {
  const auto likely = value.likely_formats();
  if (likely.size() != 1) {
    throw Error("the {} bits of {} do not tell its format; name it with --format",
                value.pattern_width, excerpt(value.text));
  }
  return *likely.front();
}

}  // namespace

Formats named_formats(const Request& request) {
  Formats formats;
  for (const auto& name : request.formats) {
    formats.push_back(&any_format_named(name));
  }
  return formats;
}

Formats formats_for(const TypedValue& value) {
  if (!value.pattern && (value.own_format == nullptr || value.as_typed)) {
    return {&f32, &f64, &tf32, &f16, &bf16, &e5m2, &e4m3};
  }
  auto formats = value.likely_formats();
  if (formats.empty()) {
    throw Error("no usual format has {} bits, as {} does; name one with --format",
                value.pattern_width, excerpt(value.text));
  }
  return formats;
}

const Format& named_format(const Request& request, const Format& usual) {
  const auto named = named_formats(request);
  if (named.size() > 1) {
    throw Error("an expression takes one --format");
  }
  return named.empty() ? usual : *named.front();
}

FormatChoice format_for(const Request& request, const Expression& expression,
                        const std::vector<Assignment>& assignments) {
  if (!request.formats.empty()) {
    return {&named_format(request, f32), false};
  }
  Formats implied;
  for (const auto& assignment : assignments) {
    for (const auto& value : assignment.values) {
      if (value.pattern) {
        return {&format_of_pattern(value), false};
      }
      implied.push_back(value.own_format);
    }
  }
  for (const Node& node : expression.nodes) {
    const Constant* constant = find_constant(node.text);
    implied.push_back(constant != nullptr ? constant->format : nullptr);
    implied.push_back(node.is_single ? &f32 : nullptr);
  }
  std::erase(implied, nullptr);
  if (implied.empty()) {
    return {&f32, true};
  }
  const Format* widest = std::ranges::max(implied, {}, &Format::precision);
  return {widest, *widest == f32 && std::ranges::any_of(expression.nodes, is_double_in_c)};
}

void require_same_as_c(const Expression& expression, const std::vector<Assignment>& assignments,
                       const Workings& narrow, const Workings& wide) {
  std::vector<const Format*> types;
  std::size_t step = 0;
  for (const Node& node : expression.nodes) {
    if (node.kind != Node::Kind::call) {
      types.push_back(type_of_leaf(node, assignments));
      continue;
    }
    const auto takes = [&](const Format& format) {
      return std::ranges::any_of(node.operands,
                                 [&](std::size_t one) { return types[one] == &format; });
    };
    const Format* type = takes(f32) ? &f32 : nullptr;
    types.push_back(takes(f64) || !is_operator(node) ? &f64 : type);
    if (types.back() == &f32 && node.operation->family != Family::comparison &&
        !same_but_for_payload(f64, encode(f64, result_of(narrow.steps[step])),
                              encode(f64, result_of(wide.steps[step])))) {
      throw error_at(expression.text, node.column,
                     "C does this step in float but takes numbers without f as double, and an "
                     "expression has one format; put to_f64() around the part in float, or give "
                     "every number an f");
    }
    ++step;
  }
}

}  // namespace ulpscope::explain
