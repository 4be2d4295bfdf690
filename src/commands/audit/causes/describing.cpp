#include "src/commands/audit/causes/describing.h"

#include <algorithm>

#include "reference/decimal.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::uint32_t most_lines = 400;

/// The name to show for a file that a compiler names so, and its text.
std::pair<std::string, std::string> file_of(const FunctionText& function, const std::string& name) {
  if (name.empty() || std::filesystem::absolute(name).lexically_normal() ==
                          std::filesystem::absolute(function.for_cpu->file).lexically_normal()) {
    return {function.file, function.shown_source};
  }
  try {
    return {std::filesystem::proximate(name).string(), read_file(name)};
  } catch (const Error&) {
    return {name, ""};  // A #line directive can name anything.
  }
}

std::string line_of(std::string_view text, std::uint32_t line) {
  for (; line > 1; --line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return std::string(text.substr(0, text.find_first_of("\r\n")));
}

std::string direction_of(const Parameter& parameter) {
  if (!parameter.is_output || !parameter.is_seen_written) {
    return "in";
  }
  return parameter.is_input && parameter.is_seen_read ? "in-out" : "out";
}

std::string length_text(const InputDomain& domain, const Input& input) {
  std::vector<std::string> factors;
  if (input.fixed_length != 1 || input.length_words.empty()) {
    factors.push_back(std::to_string(input.fixed_length));
  }
  for (const auto word : input.length_words) {
    factors.push_back(std::ranges::find(domain.inputs, word, &Input::first)->name);
  }
  return join(factors, "*");
}

/// Such as "N is 4 on gcc:-DN=4 and not defined on gcc".
std::string macros_text(const Pair& pair, const std::vector<std::string>& names) {
  std::vector<std::string> clauses;
  for (const auto& name : names) {
    const auto on = [&](Build& build) {
      const MacroValues& macros = build.macros();
      return (macros.contains(name) ? excerpt(macros.at(name)) : "not defined") + " on " +
             build.name();
    };
    clauses.push_back(
        name.starts_with('-')
            ? "they do not have the same option " + name
            : fmt::format("{} is {} and {}", name, on(*pair.builds[1]), on(*pair.builds[0])));
  }
  return join(clauses, "; ");
}

/// The type to which a number is converted there.
std::optional<std::string> integer_at(const ir::Program& program, const ir::Site& site) {
  for (const ir::Function& function : program.functions) {
    for (const ir::Instruction& one : function.instructions) {
      if (one.opcode == ir::Opcode::to_integer &&
          std::tie(one.site.file, one.site.line, one.site.column) ==
              std::tie(site.file, site.line, site.column)) {
        return fmt::format("{}{}", one.is_signed ? 'i' : 'u', one.width);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<SourcePlace> place_of(const AuditedFunction& function, const ir::Site& site,
                                    const ir::Program* program) {
  if (site.line == 0) {
    return std::nullopt;
  }
  const auto [name, text] =
      file_of(function, (program != nullptr ? *program : *function.program).files[site.file]);
  // The columns of an FPCore benchmark are those of its translation.
  const bool has_columns = name != function.file || function.file == function.for_cpu->file;
  return SourcePlace{name, site.line, has_columns ? site.column : 0, line_of(text, site.line)};
}

SourcePlace place_at(const FunctionText& function, const FileLine& line) {
  const auto [name, text] = file_of(function, line.file);
  return {name, line.line, 0, line_of(text, line.line)};
}

std::vector<SourcePlace> lines_of(const AuditedFunction& function, const ReplayTrace& trace) {
  std::map<std::uint32_t, std::pair<std::uint32_t, std::uint32_t>> spans;
  for (const auto& traced : trace.values) {
    if (const auto [file, line, column] = traced.step.site; line != 0) {
      auto& [first, last] = spans.try_emplace(file, line, line).first->second;
      first = std::min(first, line);
      last = std::max(last, line);
    }
  }
  std::vector<SourcePlace> lines;
  for (const auto& [file, span] : spans) {
    const auto [name, text] = file_of(function, function.program->files[file]);
    const auto count =
        static_cast<std::uint32_t>(std::ranges::count(text, '\n') + (text.ends_with('\n') ? 0 : 1));
    constexpr std::uint32_t margin = 2;
    for (auto line = std::max(span.first, margin + 1) - margin;
         line <= std::min(span.second + margin, count) && lines.size() < most_lines; ++line) {
      lines.push_back({name, line, 0, line_of(text, line)});
    }
  }
  return lines;
}

std::vector<AuditedParameter> parameters_of(const AuditedFunction& function) {
  std::vector<AuditedParameter> parameters;
  for (const auto& parameter : function.signature().parameters) {
    // A global that keeps its initial value acts as a constant, and is not listed.
    if (parameter.passing == Parameter::Passing::global && !parameter.is_input) {
      continue;
    }
    auto& made = parameters.emplace_back(AuditedParameter{
        parameter.name, std::string(parameter.format->name), direction_of(parameter), {}, {}});
    const auto input = std::ranges::find(function.domain.inputs, parameter.name, &Input::name);
    if (input == function.domain.inputs.end()) {
      made.length = parameter.elements == 1 ? std::nullopt
                                            : std::optional(std::to_string(parameter.elements));
      continue;
    }
    made.length =
        input->is_array ? std::optional(length_text(function.domain, *input)) : std::nullopt;
    if (input->range) {
      const auto end = [&](double value) {
        return to_decimal(*input->format, word_of(*input->format, value));
      };
      made.range = end(input->range->low) + ":" + end(input->range->high);
    }
  }
  return parameters;
}

BitsByName inputs_at(const InputDomain& domain, WordSpan point) {
  BitsByName values;
  for (const Input& input : domain.inputs) {
    if (input.goes_unsaid(point)) {
      continue;
    }
    auto& named = values.all.emplace_back(NamedBits{input.name, {}, input.is_array});
    for (const auto word : point.subspan(input.first, input.length(point))) {
      named.bits.push_back(to_hex(*input.format, word));
    }
  }
  return values;
}

AuditNote note_of(const AuditedFunction& function, const ir::Remark& remark) {
  using enum ir::Remark::Kind;
  const auto place = function.program ? place_of(function, remark.site) : std::nullopt;
  switch (remark.kind) {
    case undefined:
      return {"undefined", "The language defines no answer: " + remark.text + ".", place};
    case unspecified:
      return {"unspecified", "The language allows more than one answer: " + remark.text + ".",
              place};
    case too_long:
      return {"no-exact-value", "There is no exact value: it takes " + remark.text + ".",
              std::nullopt};
    default:
      return {"no-exact-value",
              "There is no exact value, since ulpscope cannot follow " + remark.text + ".", place};
  }
}

AuditedTarget summary_of(const Build& build, const BuildTally& comparison) {
  const auto failure = build.failure();
  AuditedTarget summary{
      build.name(),
      std::string(name_of(build.description().origin)),
      comparison.cases,
      comparison.differing,
      comparison.beyond_tolerance,
      comparison.class_changes,
      comparison.max_ulp_distance,
      comparison.ordinary_cases,
      comparison.ordinary_beyond_tolerance,
      comparison.crashes,
      comparison.timeouts,
      comparison.uncertain == 0 ? std::nullopt : std::optional(comparison.uncertain),
      failure.empty() ? std::nullopt : std::optional(failure)};
  if (comparison.integer_changes != 0) {
    summary.integer_changes = comparison.integer_changes;
  }
  if (const auto& spec = comparison.spec) {
    summary.spec = SpecErrors{spec->cases, spec->beyond_tolerance, spec->max_ulp_error};
  }
  return summary;
}

CauseExplanation explanation_of(Cause cause) {
  const CauseFacts& facts = facts_of(cause);
  CauseExplanation made;
  made.kind = name_of(facts.kind);
  made.variant = facts.name;
  made.description = facts.description;
  made.standard = name_of(facts.standing);
  made.clause = facts.clause;
  return made;
}

CauseExplanation& add_explanation(std::vector<CauseExplanation>& explanations, const Pair& pair,
                                  const Reason& reason) {
  CauseExplanation made = explanation_of(reason.cause);
  made.call = reason.call.empty() ? std::nullopt : std::optional(reason.call);
  made.place = reason.site ? place_of(pair.function, *reason.site, reason.program) : std::nullopt;
  if (reason.site && facts_of(reason.cause).kind == Kind::integer_conversion) {
    made.integer = integer_at(reason.program != nullptr ? *reason.program : *pair.function.program,
                              *reason.site);
  }
  if (reason.cause == Cause::different_source) {
    made.shown_by.emplace_back("preprocessor");
    made.macros = reason.macros;
    made.description += ", because " + macros_text(pair, reason.macros);
  }
  if (reason.is_replayed) {
    made.shown_by.emplace_back("replay");
  }
  if (const auto& flag_switch = reason.flag_switch) {
    if (reason.cause != Cause::unexplained) {
      made.shown_by.emplace_back("switch");
    }
    made.flag = flag_switch->flag.empty() ? std::nullopt : std::optional(flag_switch->flag);
    made.switched_off_by = describe(flag_switch->off);
    if (!flag_switch->routines.empty()) {
      made.routines = flag_switch->routines;
      made.description = fmt::format(
          "the compiler calls the C library's vector routine {}, which rounds otherwise than the "
          "ordinary function",
          join(flag_switch->routines, " or "));
      made.switched_off_by = "answer the same calls with the ordinary function";
    } else if (reason.cause == Cause::fast_function &&
               pair.builds[reason.side]->recipe().is_cpu()) {
      made.description =
          "the compiler rewrites calls of the math library, as with exp(x + y) for exp(x) * exp(y)";
    }
  }
  const auto identity = [](const CauseExplanation& one) {
    return std::tuple(one.description, one.call, one.flag, one.shown_by,
                      one.place ? one.place->line : 0);
  };
  const auto same = std::ranges::find(explanations, identity(made), identity);
  auto& kept = same == explanations.end() ? explanations.emplace_back(made) : *same;
  const auto& name = pair.builds[reason.side]->name();
  add_once(kept.targets, name);
  return kept;
}

}  // namespace ulpscope::audit
