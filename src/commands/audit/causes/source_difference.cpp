#include "src/commands/audit/causes/source_difference.h"

#include <algorithm>

#include "reference/measures.h"
#include "src/program/replay/trace_reading.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t most_macros_tried = 8;

/// The arithmetic behind one output as written, in terms that hold from one program to another.
class WrittenSteps {
 public:
  WrittenSteps(const AuditedFunction& function, WordSpan point, std::size_t output)
      : format_(*function.outputs[output].format) {
    const ReplayTrace trace = function.replay(point);
    if (!trace.run.stop) {
      result_ = trace.run.outputs[output];
    }
    const Ancestry ancestry(trace, output);
    for (const TracedValue* step : ancestry.steps()) {
      const auto& [instruction, site] = step->step;
      std::vector<Bits> literals;
      for (const auto operand : step->inputs()) {
        if (trace.values[operand].is_constant) {
          literals.push_back(encode(f128, trace.values[operand].value));
        }
      }
      const auto file = site.line == 0 ? "" : function.program->files[site.file];
      steps_.try_emplace({file, site.line, instruction->opcode, instruction->operation,
                          instruction->format, literals},
                         site);
    }
  }

  bool gives_other_result_than(const WrittenSteps& other) const {
    return result_ && other.result_ && !same_but_for_payload(format_, *result_, *other.result_);
  }

  std::set<ir::Site> sites_missing_from(const WrittenSteps& other) const {
    std::set<ir::Site> sites;
    for (const auto& [step, site] : steps_) {
      if (!other.steps_.contains(step)) {
        sites.insert(site);
      }
    }
    return sites;
  }

  bool differs_from(const WrittenSteps& other) const {
    return gives_other_result_than(other) || !sites_missing_from(other).empty() ||
           !other.sites_missing_from(*this).empty();
  }

 private:
  using Step = std::tuple<std::string, std::uint32_t, ir::Opcode, const Operation*, const Format*,
                          std::vector<Bits>>;

  const Format& format_;
  std::optional<Bits> result_;
  std::map<Step, ir::Site> steps_;
};

/// Those that change the first build's arithmetic when they alone take the second build's value. If
/// none does so alone, all that differ.
std::vector<std::string> deciding_macros(const std::array<Build*, 2>& builds,
                                         const WrittenSteps& first, WordSpan point,
                                         std::size_t output) {
  const MacroValues& others = builds[1]->macros();
  const auto names = differing_macros(builds[0]->macros(), others);
  std::vector<std::string> deciding;
  for (const auto& name : names) {
    if (names.size() == 1 || names.size() > most_macros_tried) {
      break;
    }
    MacroValues mixed = builds[0]->macros();
    mixed.erase(name);
    if (others.contains(name)) {
      mixed[name] = others.at(name);
    }
    const AuditedFunction& changed = builds[0]->source_under(mixed);
    if (changed.program && WrittenSteps(changed, point, output).differs_from(first)) {
      deciding.push_back(name);
    }
  }
  return deciding.empty() ? std::vector(names.begin(), names.end()) : deciding;
}

}  // namespace

SourceComparison compare_sources(const AuditedFunction& function,
                                 const std::array<Build*, 2>& builds, WordSpan point,
                                 std::size_t output) {
  if (!function.program || builds[0]->macros() == builds[1]->macros()) {
    return {{&function, &function}};
  }
  SourceComparison found{{&builds[0]->source_under(builds[0]->macros()),
                          &builds[1]->source_under(builds[1]->macros())}};
  if (!found.functions[0]->program || !found.functions[1]->program) {
    return found;
  }
  const WrittenSteps first(*found.functions[0], point, output);
  const WrittenSteps second(*found.functions[1], point, output);
  if (!first.differs_from(second)) {
    return {{found.functions[0], found.functions[0]}};
  }
  found.changes_result = first.gives_other_result_than(second);
  found.own_sites = {first.sites_missing_from(second), second.sites_missing_from(first)};
  const int side = found.own_sites[1].empty() && !found.own_sites[0].empty() ? 0 : 1;
  found.reason = {.cause = Cause::different_source,
                  .side = side,
                  .macros = deciding_macros(builds, first, point, output),
                  .program = &*found.functions[side]->program};
  if (!found.own_sites[side].empty()) {
    found.reason->site = *found.own_sites[side].begin();
  }
  return found;
}

}  // namespace ulpscope::audit
