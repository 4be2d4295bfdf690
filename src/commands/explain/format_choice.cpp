#include "src/commands/explain/format_choice.h"

#include <algorithm>

#include "src/program/expression/named_numbers.h"
#include "support/text.h"

namespace ulpscope::explain {
namespace {

/// Such as 0.1 or pi, but not 2, which in C takes the type of the operand beside it.
bool is_double_in_c(const Node& node) {
  const Constant* constant = find_constant(node.text);
  return node.kind == Node::Kind::number && !node.is_single && node.value.is_finite() &&
         (constant == nullptr || constant->format == nullptr) &&
         as_literal(node.text).find_first_not_of("-0123456789") != std::string::npos;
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

}  // namespace ulpscope::explain
